"""Write who did what to whom, a clause a line, as JSON Lines or CSV."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, Any

from ..errors import PipelineError
from ..files import writing
from ..jobs.language import LANGUAGE_COMMENT
from ..jobs.pipelines import language_of
from ..jobs.results import to_sentence
from ..pretrained.catalogue import LANGUAGES
from ..treebank.documents import id_in, starts_document
from ..treebank.sentence import Sentence, comment_value
from . import outputs, parse

if TYPE_CHECKING:
    from spacy.vocab import Vocab

    from ..meaning.clauses import Clause

_FORMATS = ("jsonl", "csv")
_SPANS = ("subject", "copula", "predicate", "object", "indirect_object")
_COLUMNS = (
    *("document", "sentence", *_SPANS, "obliques", "negated", "lemma", "text"),
    *("modal", "mood", "person", "number", "parent", "clause", "parent_clause"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parse.add_options(parser)
    outputs.add_format_option(parser, _FORMATS)


def run(arguments: argparse.Namespace) -> None:
    output_format = writing.format_of(arguments.output, arguments.output_format, _FORMATS)
    with closing(parse.parsed(arguments, keeps_graphs=True)) as blocks:
        records = _records(map(to_sentence, blocks), arguments.model)
        if output_format == "jsonl":
            writing.write_json_lines(records, arguments.output)
        else:
            writing.write_csv(_COLUMNS, map(_row, records), arguments.output)


def _records(sentences: Iterable[Sentence], model: str | None) -> Iterator[dict[str, Any]]:
    from ..doc.from_treebank import restore_doc
    from ..meaning.clauses import clauses

    language = of_model = language_of(model)
    document = None
    for sentence in sentences:
        if starts_document(sentence):
            document = id_in(sentence.comments)
            given = comment_value(sentence.comments, LANGUAGE_COMMENT)
            language = given if given and given in LANGUAGES else of_model
        if sentence.rows and not sentence.has_graph:
            raise PipelineError("clauses needs a pipeline that predicts the enhanced graph")
        with (vocab := _vocab(language)).memory_zone():
            doc = restore_doc(vocab, [sentence] if sentence.rows else [], exact=False)
            found = clauses(doc)
            numbers = {id(clause): number for number, clause in enumerate(found, 1)}
            shared = {"document": document, "sentence": sentence.id, "text": doc.text.strip()}
            records = [shared | _fields(clause, numbers) for clause in found]
        yield from ({name: record[name] for name in _COLUMNS} for record in records)


@cache
def _vocab(language: str) -> "Vocab":
    from spacy.util import get_lang_class
    from spacy.vocab import create_vocab

    return create_vocab(language, get_lang_class(language).Defaults)


def _fields(clause: "Clause", numbers: dict[int, int]) -> dict[str, Any]:
    """`numbers` has those of the sentence's clauses, by their identity."""
    texts = {name: (span := getattr(clause, name)) and span.text for name in (*_SPANS, "modal")}
    return {
        **clause._asdict(),
        **texts,
        "obliques": [{"marker": marker, "text": span.text} for marker, span in clause.obliques],
        "parent": clause.parent and clause.parent.predicate.text,
        "clause": numbers[id(clause)],
        "parent_clause": numbers.get(id(clause.parent)),
    }


def _row(record: dict[str, Any]) -> list[object]:
    obliques = (f"{own['marker']}: {own['text']}".removeprefix(": ") for own in record["obliques"])
    return list((record | {"obliques": " | ".join(obliques)}).values())
