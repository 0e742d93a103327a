"""What `clauses` and `triples` share: parse the inputs, and write records for each sentence."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import PipelineError
from ..files import writing
from ..jobs.pipelines import language_of
from ..jobs.results import to_sentence
from ..jobs.routing import LANGUAGE_COMMENT
from ..pretrained.catalogue import LANGUAGES
from ..reports.terminal import print_table
from ..treebank.documents import fields_in, id_in, spell, starts_document
from ..treebank.sentence import Sentence, comment_value
from . import outputs, parse

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

Record = dict[str, Any]
# Makes the records of one sentence, from its Doc and the offset of its text in its document.
RecordsOf = Callable[["Doc", int], Iterable[Record]]
_FORMATS = ("jsonl", "csv")
# A table is printed only once its columns' widths are known, so a long output comes as several.
_TABLE_ROWS = 200


class Layout(NamedTuple):
    """The columns of a command's records."""

    columns: Sequence[str]
    marked: str  # the column that lists phrases with their markers
    in_terminal: Sequence[str]  # the columns that a terminal shows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parse.add_options(parser)
    outputs.add_output_format_option(parser, _FORMATS)


def write(arguments: argparse.Namespace, layout: Layout, records_of: RecordsOf) -> None:
    output_format = writing.format_of(arguments.output, arguments.output_format, _FORMATS)
    has_confidence = "confidence" in layout.columns
    with closing(parse.parsed(arguments, confidence=has_confidence, keeps_graphs=True)) as parses:
        records = _records(map(to_sentence, parses), arguments.model, layout, records_of)
        flat = (_flat(record, layout.marked) for record in records)
        if outputs.is_terminal(arguments.output) and not arguments.output_format:
            _print_tables(flat, layout.in_terminal)
        elif output_format == "jsonl":
            writing.write_json_lines(records, arguments.output)
        else:
            writing.write_csv_records(layout.columns, flat, arguments.output)


def _print_tables(records: Iterator[Record], columns: Sequence[str]) -> None:
    """A table whose rows come from several documents says which document each is from."""
    page = list(islice(records, _TABLE_ROWS))
    while True:
        has_several = len({record["document"] for record in page}) > 1
        header = ["document", *columns] if has_several else columns
        print_table(header, ([record[name] for name in header] for record in page))
        if not (page := list(islice(records, _TABLE_ROWS))):
            return
        print()


def _records(
    sentences: Iterable[Sentence], model: str | None, layout: Layout, records_of: RecordsOf
) -> Iterator[Record]:
    """Each record has the layout's columns, and then its document's fields as `document.NAME`."""
    from ..doc.from_treebank import restore_doc

    language = model_language = language_of(model)
    document, fields, offset = None, {}, 0
    for sentence in sentences:
        if starts_document(sentence):
            document, offset = id_in(sentence.comments), 0
            fields = {f"document.{name}": own for name, own in fields_in(sentence.comments).items()}
            given = comment_value(sentence.comments, LANGUAGE_COMMENT)
            language = given if given and given in LANGUAGES else model_language
        if not sentence.rows:
            continue
        if not sentence.has_graph:
            raise PipelineError("this command needs a pipeline that predicts the enhanced graph")
        with (vocab := _vocab(language)).memory_zone():
            doc = restore_doc(vocab, [sentence], exact=False)
            shared = {"document": document, "sentence": sentence.id, "text": doc.text.strip()}
            found = [shared | record for record in records_of(doc, offset)]
        offset += len(next(spell([sentence])).text)
        yield from ({name: record[name] for name in layout.columns} | fields for record in found)


@cache
def _vocab(language: str) -> "Vocab":
    from spacy.util import get_lang_class
    from spacy.vocab import create_vocab

    return create_vocab(language, get_lang_class(language).Defaults)


def _flat(record: Record, marked: str) -> Record:
    """The record with its list of marked phrases as one cell: "in: May | for: a dollar"."""
    phrases = (f"{own['marker']}: {own['text']}".removeprefix(": ") for own in record[marked])
    return record | {marked: " | ".join(phrases)}
