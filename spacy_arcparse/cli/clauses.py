"""Write who did what to whom, a clause a line, as JSON Lines or CSV."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from ..errors import PipelineError
from ..files import writing
from ..treebank.documents import starts_document
from ..treebank.sentence import Sentence, comment_value
from . import inputs, jobs, outputs, parse

_FORMATS = ("jsonl", "csv")
_SPANS = ("subject", "copula", "predicate", "object", "indirect_object")
_COLUMNS = ("document", "sentence", *_SPANS, "obliques", "negated", "lemma", "text")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parse.add_options(parser)
    outputs.add_format_option(parser, _FORMATS)


def run(arguments: argparse.Namespace) -> None:
    output_format = writing.format_of(arguments.output, arguments.output_format, _FORMATS)
    with closing(parse.parsed(arguments, keeps_graphs=True)) as blocks:
        records = _records(map(jobs.to_sentence, blocks), arguments.model)
        if output_format == "jsonl":
            writing.write_json_lines(records, arguments.output)
        else:
            writing.write_csv(_COLUMNS, map(_row, records), arguments.output)


def _records(sentences: Iterable[Sentence], model: str | None) -> Iterator[dict[str, Any]]:
    from spacy.util import get_lang_class
    from spacy.vocab import create_vocab

    from ..doc.clauses import clauses
    from ..doc.from_treebank import restore_doc

    language = inputs.language_of(model)
    vocab, document = create_vocab(language, get_lang_class(language).Defaults), None
    for sentence in sentences:
        if starts_document(sentence):
            document = comment_value(sentence.comments, "newdoc id")
        if sentence.rows and not sentence.has_graph:
            raise PipelineError("clauses needs a pipeline that predicts the enhanced graph")
        with vocab.memory_zone():
            doc = restore_doc(vocab, [sentence] if sentence.rows else [], exact=False)
            records = [
                {"document": document, "sentence": sentence.id}
                | {name: (span := getattr(clause, name)) and span.text for name in _SPANS}
                | {
                    "obliques": [
                        {"marker": own, "text": span.text} for own, span in clause.obliques
                    ],
                    "negated": clause.negated,
                    "lemma": clause.lemma,
                    "text": doc.text.strip(),
                }
                for clause in clauses(doc)
            ]
        yield from records


def _row(record: dict[str, Any]) -> list[object]:
    obliques = (f"{own['marker']}: {own['text']}".removeprefix(": ") for own in record["obliques"])
    return list((record | {"obliques": " | ".join(obliques)}).values())
