"""Give a trained pipeline its ONNX models, in place, so that it parses without PyTorch."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..jobs.pipelines import loading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL_DIR")


def run(arguments: argparse.Namespace) -> None:
    for folder in arguments.models:
        if not (folder / "config.cfg").is_file():
            raise InputError(f"{folder}: this is not the folder of a trained pipeline")

    import spacy

    from ..export.pipelines import export_folder
    from ..runtime.network import needs_torch

    for folder in arguments.models:
        with loading(str(folder)):
            nlp = spacy.load(folder)
        export_folder(nlp, folder)
        needs = (
            "an encoder that has no ONNX model, and so needs"
            if needs_torch(nlp)
            else "its ONNX models, and needs no"
        )
        print(f"{folder} has {needs} PyTorch")
