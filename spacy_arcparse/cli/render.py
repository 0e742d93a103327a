"""Draw parses, or a text's parse, as a self-contained HTML page or SVG picture."""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ..errors import InputError
from ..files.reading import TEXT_FORMATS, TREEBANK_FORMATS
from ..files.streams import STANDARD_STREAM, extension_of, open_output, source_name
from ..jobs.parsing import parse_jobs
from ..jobs.reading import GIVEN_TEXT, read_jobs, text_jobs
from ..jobs.results import to_sentence
from ..jobs.worker import Settings
from ..parses import read_treebank
from ..reports.drawing import draw_page, draw_picture
from ..treebank.sentence import Sentence
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        metavar="INPUT",
        help="parses, or text to parse; default: standard input",
    )
    options.add_given_text_option(parser)
    options.add_model_option(parser)
    outputs.add_output_option(parser, ".html or .svg; default: HTML to standard output")
    parser.add_argument(
        "--sentences", type=_ranges, metavar="LIST", help="draw only these, such as 1-3,7"
    )
    parser.add_argument(
        "--sent-id",
        action="append",
        default=[],
        metavar="ID",
        help="draw this one; may be repeated",
    )
    options.add_input_format_option(parser, (*TREEBANK_FORMATS, *TEXT_FORMATS))


def run(arguments: argparse.Namespace) -> None:
    if (extension := extension_of(arguments.output)) not in ("", "html", "htm", "svg"):
        raise InputError(f"{arguments.output}: the output must end in .html or .svg")
    options.check_inputs([arguments.input] if arguments.input else [], arguments.text)
    path = arguments.input or STANDARD_STREAM
    sentences = _sentences(path, arguments)
    if arguments.sentences or arguments.sent_id:
        source = source_name(path) if arguments.text is None else GIVEN_TEXT
        sentences = _chosen(sentences, arguments.sentences or [], arguments.sent_id, source)
    drawing = draw_picture(sentences) if extension == "svg" else draw_page(sentences)
    with open_output(arguments.output) as file:
        file.write(drawing.encode())


def _sentences(path: str, arguments: argparse.Namespace) -> Iterator[Sentence]:
    """Parses are drawn as they are, and text is parsed first."""
    reading = options.reading_of(arguments)
    named_format = reading.format_of(path, "text" if extension_of(path) == "txt" else "")
    if arguments.text is not None:
        jobs = text_jobs(arguments.text, reading)
    elif named_format in TEXT_FORMATS:
        jobs = read_jobs(path, reading, None)
    elif arguments.model:
        cause = "--model is for text, and this is read as parses; give --input-format text"
        raise InputError(f"{source_name(path)}: {cause}")
    else:
        sentences = read_treebank(path, reading)
        return sentences if named_format else _with_hint_at_text(sentences)
    settings = Settings(arguments.model, checks_language=True)
    return (sentence for sentence in map(to_sentence, parse_jobs(jobs, settings)) if sentence.rows)


def _with_hint_at_text(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """An input of no known format is read as CoNLL-U. If its very start is not, it may be text."""
    try:
        yield from islice(sentences, 1)
    except InputError as error:
        raise InputError(f"{error}; if this is text, give --input-format text") from None
    yield from sentences


def _chosen(
    sentences: Iterable[Sentence], ranges: list[range], ids: list[str], source: str
) -> Iterator[Sentence]:
    """The sentences with these numbers or IDs. Asking for one that is not there is an error."""
    missing, number = dict.fromkeys(ids), 0
    for number, sentence in enumerate(sentences, 1):
        if sentence.id in ids or any(number in numbers for numbers in ranges):
            missing.pop(sentence.id or "", None)
            yield sentence
    if missing:
        raise InputError(f"{source}: no sentence has the sent_id {next(iter(missing))!r}")
    for numbers in ranges:
        if numbers.start > number:
            raise InputError(f"{source}: there is no sentence {numbers.start}, only {number}")


def _ranges(text: str) -> list[range]:
    found = [re.fullmatch(r"\s*([1-9]\d*)(?:-(\d+))?\s*", part) for part in text.split(",")]
    ranges = [range(int(own[1]), int(own[2] or own[1]) + 1) if own else range(0) for own in found]
    if not all(ranges):
        raise argparse.ArgumentTypeError("must be numbers from 1 and ranges, such as 1-3,7")
    return ranges
