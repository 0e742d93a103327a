"""Sending each row of a table to the pipeline for the language that `--language-column` gives."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from ..errors import InputError
from ..files.text import Passage
from ..pretrained.catalogue import LANGUAGES, language_code, why_unknown
from ..treebank.reader import OnInvalid, map_valid

LANGUAGE_COMMENT = "lang"  # the CoNLL-U comment that records a document's language


def routed(
    passages: Iterable[Passage],
    source: str,
    model_language: str | None,
    on_invalid: OnInvalid | None,
) -> Iterator[Passage]:
    """The passages, with the name of a pipeline in place of the language as it was written.

    None stands for the pipeline of `--model`. That pipeline parses the rows in its own language,
    `model_language`, and the rows whose language is blank.
    """

    def route(row: list[Passage]) -> list[Passage]:
        if (written := row[0].language) is None:
            return row
        code = language_code(written) or model_language
        if code is None or code not in (*LANGUAGES, model_language):
            cause = why_unknown(code) if code else "it is blank; --model would parse such rows"
            raise InputError.at(source, row[0].line, f"the language {written[:40]!r}: {cause}")
        row[0] = row[0]._replace(comments=(*row[0].comments, f"# {LANGUAGE_COMMENT} = {code}"))
        pipeline = None if code == model_language else code
        return [passage._replace(language=pipeline) for passage in row]

    rows = (list(row) for _, row in groupby(passages, attrgetter("line")))
    return (passage for row in map_valid(route, rows, on_invalid) for passage in row)
