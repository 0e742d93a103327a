"""Parse text or CoNLL-U, and write CoNLL-U."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import chain

from ..treebank.reader import OnInvalid, write_sentences
from ..treebank.sentence import Sentence
from ..treebank.text import Passage, check_length, read_paragraphs, read_sentence_lines
from . import inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", default=["-"], metavar="INPUT", help="default: standard input"
    )
    parser.add_argument("--model", required=True, metavar="NAME_OR_DIR", help="a trained pipeline")
    inputs.add_format_option(parser, ("text", "lines", *inputs.TREEBANK_FORMATS))
    parser.add_argument("--output", default="-", metavar="PATH", help="default: standard output")
    parser.add_argument(
        "--threads", type=inputs.positive, metavar="N", help="default: PyTorch's choice"
    )
    inputs.add_skip_option(parser)
    parser.add_argument(
        "--keep-heads", action="store_true", help="build on the given HEAD and DEPREL"
    )
    parser.add_argument("--confidence", action="store_true", help="write confidences to MISC")


def run(arguments: argparse.Namespace) -> None:
    formats = {
        path: inputs.format_of(path, arguments.input_format, "text") for path in arguments.inputs
    }
    if not arguments.skip_invalid:
        for path, input_format in formats.items():
            inputs.check_first(path, partial(_read, path, input_format, None))

    import torch
    from tqdm import tqdm

    from ..pipeline.annotator import Annotator

    if arguments.threads:
        torch.set_num_threads(arguments.threads)
    skipped = inputs.Skipped(arguments.skip_invalid)
    annotator = Annotator(
        inputs.load_pipeline(arguments.model),
        keep_heads=arguments.keep_heads,
        confidence=arguments.confidence,
        on_invalid=skipped.handler,
    )
    sentences = chain.from_iterable(
        annotator.annotate(
            _read(path, formats[path], skipped.handler), path, by_line=formats[path] == "lines"
        )
        for path in arguments.inputs
    )
    with tqdm(sentences, unit=" sentences", disable=None, leave=False, delay=1) as progress:
        write_sentences(progress, arguments.output)
    skipped.report()


def _read(
    path: str, input_format: str, on_invalid: OnInvalid | None
) -> Iterator[Sentence | Passage]:
    if input_format == "text":
        yield from read_paragraphs(path)
    elif input_format == "lines":
        for passage in read_sentence_lines(path):
            if on_invalid is None:  # else the annotator skips it
                check_length(len(passage.text.split()), path, passage.line)
            yield passage
    else:
        yield from inputs.read_treebank(path, input_format, on_invalid)
