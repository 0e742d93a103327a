"""Fetch and convert a pipeline's transformer now, so that it then runs without a network."""

import argparse

from . import inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")


def run(arguments: argparse.Namespace) -> None:
    nlp = inputs.load_pipeline(arguments.model)

    from ..encoders.frozen.shim import transformers_of

    shims = [shim for shim in transformers_of(nlp) if not shim.is_embedded]
    for shim in shims:
        print(f"{arguments.model} is ready, and reads {shim.converted_file()}")
    if not shims:
        print(f"{arguments.model} needs no download")
