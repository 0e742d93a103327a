"""Make a pipeline for each treebank that one network has learned, and `xx` for other languages."""

import argparse
from functools import cache, partial
from pathlib import Path

from ..errors import InputError
from ..jobs.pipelines import loading
from . import outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL_DIR")
    parser.add_argument(
        "treebanks", type=Path, metavar="TREEBANKS", help="the folder that it was trained on"
    )
    parser.add_argument(
        "output", type=Path, metavar="OUTPUT_DIR", help="gets a folder for each pipeline"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="default: all with a dev split")
    parser.add_argument("--force", action="store_true", help="replace pipelines that are there")


def run(arguments: argparse.Namespace) -> None:
    (arguments.model / "config.cfg").stat()  # a missing file is told before any slow work

    from ..training.carried_over import carried_over_calibration
    from ..training.specialization import load_for, pipeline_names, specialize

    names = pipeline_names(arguments.treebanks)
    for name in arguments.only or ():
        if name not in names:
            raise InputError(f"{arguments.treebanks / name}: there is no dev.conllu here")
    load = partial(load_for, arguments.model)
    carried_over = cache(partial(carried_over_calibration, arguments.treebanks, load))
    for name in arguments.only or names:
        with outputs.new_pipeline(arguments.output / name, arguments.force) as draft:
            with loading(str(arguments.model)):
                nlp = load(name)
            specialize(nlp, arguments.treebanks, name, draft, carried_over)
        print(arguments.output / name)
