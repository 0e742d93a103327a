"""Build a pipeline's wheel, which pip installs and spacy.load opens."""

import argparse
import re
import sys
from pathlib import Path

from ..jobs.pipelines import is_in_catalogue, load_pipeline
from ..pretrained.catalogue import model_card


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="NAME_OR_DIR")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("packages"),
        metavar="DIR",
        help="default: packages",
    )
    parser.add_argument(
        "--with-transformer",
        action="store_true",
        help="put the int8 transformer inside, so that the wheel needs no network",
    )
    parser.add_argument("--name", type=_name, help="the language is put before it, as in fr_NAME")
    parser.add_argument("--version", type=_version, help="default: the pipeline's own")
    parser.add_argument("--license", metavar="SPDX", help="default: the pipeline's own")


def run(arguments: argparse.Namespace) -> None:
    nlp = load_pipeline(arguments.model)

    from ..pretrained.wheel import build_wheel, include_transformers
    from ..runtime.network import needs_torch

    if needs_torch(nlp):
        from ..export.pipelines import export_pipeline

        export_pipeline(nlp)

    for key in ("name", "version", "license"):
        nlp.meta[key] = getattr(arguments, key) or nlp.meta[key]
    if arguments.with_transformer:
        include_transformers(nlp)
    is_ours = is_in_catalogue(arguments.model)
    print(build_wheel(nlp, arguments.output, model_card(arguments.model) if is_ours else None))
    if not nlp.meta["license"]:
        print("The wheel names no licence. Give its treebank's with --license.", file=sys.stderr)


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", text, re.ASCII):
        raise argparse.ArgumentTypeError("must be letters, digits and underscores, as a module's")
    return text


def _version(text: str) -> str:
    if not re.fullmatch(r"\d+(\.\d+)*((a|b|rc|\.post|\.dev)\d+)?", text):
        raise argparse.ArgumentTypeError("must be a version such as 1.2.0")
    return text
