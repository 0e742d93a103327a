"""Copy a trained pipeline with its weights in half precision, and its tables in int8."""

import argparse
import tempfile
from pathlib import Path

from ..errors import InputError
from . import inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR", help="a folder to be made")


def run(arguments: argparse.Namespace) -> None:
    if arguments.output.exists():
        raise InputError(f"{arguments.output}: this exists already; name a new folder")

    from ..training.compression import save_compressed

    nlp = inputs.load_pipeline(arguments.model)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.output.parent, prefix=".arcparse-") as folder:
        save_compressed(nlp, draft := Path(folder, "model"))
        draft.rename(arguments.output)
