"""What workers give back, and how their results are joined into one output.

A parsed sentence travels as a string of CoNLL-U, which can be sent between processes and written to
a CoNLL-U file as it is.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InputError
from ..files.streams import PathLike, open_output
from ..parses import write_treebank
from ..treebank.documents import id_in
from ..treebank.reader import OnInvalid
from ..treebank.sentence import Row, Sentence
from ..treebank.spacing import ending_document

_SENT_ID = re.compile(r"^# sent_id = \d+", re.MULTILINE)
_OPENINGS = ("# newdoc", "# newpar")


class Result(NamedTuple):
    sentences: list[str]  # as CoNLL-U; an empty document is a sentence with only comments
    is_from_text: bool  # if so, the sent_ids start anew in each job
    skipped: list[InputError]
    warning: str | None = None  # says that the text seems to be in another language


def join_results(results: Iterable[Result], on_invalid: OnInvalid | None) -> Iterator[str]:
    """Each sentence as CoNLL-U. Sentences from text are numbered here, through all the jobs."""
    number, has_warned = 0, False
    held = ""  # a sentence from text, until the next shows whether it ends its document
    for sentences, is_from_text, skipped, warning in results:
        if warning and not has_warned:
            print(warning, file=sys.stderr)
            has_warned = True
        if on_invalid:
            for error in skipped:
                on_invalid(error)
        for conllu in sentences:
            if held:
                yield ending_document(held) if _starts_anew(conllu) else held
            number += _has_rows(conllu)
            held = _SENT_ID.sub(f"# sent_id = {number}", conllu, count=1) if is_from_text else ""
            if not is_from_text:
                yield conllu
    if held:
        yield held


def to_sentence(conllu: str) -> Sentence:
    """Read a sentence that a worker has written, without checking it again."""
    lines = conllu.rstrip("\n").split("\n")
    rows = [Row._make(line.split("\t")) for line in lines if not line.startswith("#")]
    return Sentence(lines[: len(lines) - len(rows)], rows)


def write_parses(parses: Iterable[str], path: PathLike, output_format: str) -> None:
    if output_format != "conllu":
        write_treebank(map(to_sentence, parses), path, output_format)
        return
    with open_output(path) as file:
        for conllu in parses:
            if _has_rows(conllu):
                file.write(conllu.encode())
            else:
                name = id_in(conllu.split("\n"))
                print(f"warning: document {name} has no words, and is left out", file=sys.stderr)


def _starts_anew(conllu: str) -> bool:
    """Whether the sentence is the first of a document or of a paragraph."""
    return conllu.startswith(_OPENINGS) or any(f"\n{opening}" in conllu for opening in _OPENINGS)


def _has_rows(conllu: str) -> bool:
    return "\t" in conllu
