"""Copy a trained pipeline with its weights in half precision, and its tables in int8."""

import argparse
import tempfile
from pathlib import Path

from ..errors import InputError
from . import inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR", help="a folder to be made")
    parser.add_argument("--force", action="store_true", help="replace a pipeline that is there")


def run(arguments: argparse.Namespace) -> None:
    is_replaced = arguments.force and (arguments.output / "config.cfg").is_file()
    if arguments.output.exists() and not is_replaced:
        raise InputError(f"{arguments.output}: this exists already; --force replaces a pipeline")

    from ..training.compression import save_compressed

    nlp = inputs.load_pipeline(arguments.model)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.output.parent, prefix=".arcparse-") as folder:
        save_compressed(nlp, draft := Path(folder, "model"))
        if is_replaced:
            arguments.output.rename(Path(folder, "old"))
        draft.rename(arguments.output)
