"""Copy a trained pipeline with its weights in half precision, and its tables in int8."""

import argparse

from ..jobs.pipelines import load_pipeline
from . import outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")
    outputs.add_pipeline_output(parser)


def run(arguments: argparse.Namespace) -> None:
    with outputs.new_pipeline(arguments.output, arguments.force) as draft:
        from ..training.compression import save_compressed

        save_compressed(load_pipeline(arguments.model), draft)
