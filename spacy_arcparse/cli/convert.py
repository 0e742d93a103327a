"""Convert between CoNLL-U, JSON Lines, Parquet and .spacy files without loss, or to CSV."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import chain

from ..files import writing
from ..files.reading import Reading
from ..jobs.faults import Skipped, check_first
from ..parse_files import parse_files_in
from ..parses import SENTENCE_FORMATS, read_treebank, write_treebank
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file or folder, or - for standard input")
    parser.add_argument("output", metavar="OUTPUT", help="a file, or - for standard output")
    options.add_input_format_option(parser)
    outputs.add_output_format_option(parser, SENTENCE_FORMATS)
    options.add_skip_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output, reading = arguments.output, options.reading_of(arguments)
    output_format = writing.format_of(output, arguments.output_format, SENTENCE_FORMATS)
    paths = parse_files_in(arguments.input, reading, but=output)
    skipped = Skipped(arguments.skip_invalid)
    for path in paths:
        if reading.format_of(path) != "spacy" and not arguments.skip_invalid:
            check_first(path, partial(read_treebank, path, reading))
    if output_format == "spacy":
        _write_docs(paths, reading, skipped, output)
    else:
        files = (read_treebank(path, reading, skipped.handler) for path in paths)
        write_treebank(chain.from_iterable(files), output, output_format)
    skipped.report()


def _write_docs(paths: list[str], reading: Reading, skipped: Skipped, output: str) -> None:
    """Docs from a `.spacy` file stay as they are. Any other file gives a Doc for each sentence."""
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    from ..doc.files import read_doc_bin, restore_docs, write_doc_bin

    def read(path: str) -> Iterator[Doc]:
        if reading.format_of(path) == "spacy":
            return read_doc_bin(path, vocab)
        return restore_docs(vocab, read_treebank(path, reading, skipped.handler))

    vocab = Vocab()
    write_doc_bin(chain.from_iterable(map(read, paths)), output)
