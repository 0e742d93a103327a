"""Calibrate a trained pipeline's confidences and sentence ends on held-out trees, in place."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from ..files.streams import open_output
from ..jobs.faults import Skipped
from ..jobs.pipelines import load_pipeline
from ..parses import read_treebank
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL_DIR")
    parser.add_argument(
        "dev", metavar="DEV", help="a treebank that the pipeline was not trained on"
    )
    options.add_input_format_option(parser)
    options.add_skip_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if not Path(arguments.model).is_dir():
        raise InputError(f"{arguments.model}: this is not the folder of a trained pipeline")
    skipped = Skipped(arguments.skip_invalid)
    sentences = list(read_treebank(arguments.dev, options.reading_of(arguments), skipped.handler))

    from ..jobs.calibration import calibrate

    for pipe in calibrate(load_pipeline(arguments.model), sentences, arguments.dev):
        with open_output(Path(arguments.model, pipe.name, "cfg")) as file:
            file.write(json.dumps(pipe.cfg, indent=2).encode())
        print(f"calibrated {pipe.name}")
    skipped.report()
