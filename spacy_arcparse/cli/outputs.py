"""The options for output that several commands share, and saving a new pipeline safely."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..files.streams import STANDARD_STREAM, drafts_in


def add_output_option(
    parser: argparse.ArgumentParser, hint: str = "default: standard output"
) -> None:
    parser.add_argument("-o", "--output", default=STANDARD_STREAM, metavar="PATH", help=hint)


def is_terminal(output: str) -> bool:
    """Whether a person reads the output as it comes. A pipe or a file is for a program."""
    return output == STANDARD_STREAM and sys.stdout.isatty()


def add_output_format_option(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument(
        "--output-format", choices=formats, help=f"default: by the extension, else {formats[0]}"
    )


def add_pipeline_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR", help="a folder to be made")
    parser.add_argument("--force", action="store_true", help="replace a pipeline that is there")


@contextmanager
def new_pipeline(output: Path, force: bool) -> Iterator[Path]:
    """A path in a scratch folder. What is saved there takes the output's place once it is whole."""
    is_replaced = force and (output / "config.cfg").is_file()
    if output.exists() and not is_replaced:
        raise InputError(f"{output}: this exists already; --force replaces a pipeline")
    output.parent.mkdir(parents=True, exist_ok=True)
    with drafts_in(output.parent) as folder:
        yield (draft := Path(folder, "model"))
        if is_replaced:
            output.rename(Path(folder, "old"))
        draft.rename(output)
