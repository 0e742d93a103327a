"""Convert between CoNLL-U and .spacy files, through Docs and without loss."""

import argparse

from . import inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file, or - for standard input")
    parser.add_argument(
        "output", metavar="OUTPUT", help="a .spacy file, a CoNLL-U file, or - for standard output"
    )
    inputs.add_format_option(parser)
    inputs.add_skip_option(parser)


def run(arguments: argparse.Namespace) -> None:
    input_format = inputs.format_of(arguments.input, arguments.input_format)
    if input_format != "spacy" and not arguments.skip_invalid:
        inputs.check_first(
            arguments.input, lambda: inputs.read_treebank(arguments.input, input_format)
        )

    from spacy.vocab import Vocab

    from ..doc.files import read_doc_bin, write_conllu, write_doc_bin
    from ..doc.from_treebank import sentences_to_doc

    vocab, skipped = Vocab(), inputs.Skipped(arguments.skip_invalid)
    if input_format == "spacy":
        docs = read_doc_bin(arguments.input, vocab)
    else:
        sentences = inputs.read_treebank(arguments.input, input_format, skipped.handler)
        docs = (sentences_to_doc(vocab, [sentence]) for sentence in sentences)
    write = write_doc_bin if inputs.format_of(arguments.output, None) == "spacy" else write_conllu
    write(docs, arguments.output)
    skipped.report()
