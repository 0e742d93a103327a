"""Fetch and convert a pipeline's transformer now, so that it then runs without a network."""

import argparse

from ..jobs.pipelines import load_pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")


def run(arguments: argparse.Namespace) -> None:
    nlp = load_pipeline(arguments.model)

    from ..encoders.frozen.network import transformers_of

    networks = [network for network in transformers_of(nlp) if not network.is_embedded]
    for network in networks:
        print(f"{arguments.model} is ready, and reads {network.converted_file()}")
    if not networks:
        print(f"{arguments.model} needs no download")
