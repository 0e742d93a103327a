"""What workers give back, and how those results become one output in the input's order."""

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
_STARTS_ANEW = re.compile("^# new(?:doc|par)", re.MULTILINE)


class Result(NamedTuple):
    sentences: list[str]  # as CoNLL-U; that of an empty document has only comments
    is_from_text: bool  # then their sent_ids count only within the job
    skipped: list[InputError]
    warning: str | None = None  # that the text is in another language


def to_blocks(results: Iterable[Result], on_invalid: OnInvalid | None) -> Iterator[str]:
    """Each sentence as CoNLL-U. Those from text are numbered here, through all the jobs."""
    number, has_warned = 0, False
    held = ""  # a sentence from text, until the next shows whether it ends its document
    for sentences, is_from_text, skipped, warning in results:
        if warning and not has_warned:
            print(warning, file=sys.stderr)
            has_warned = True
        for error in skipped:
            if on_invalid:
                on_invalid(error)
        for block in sentences:
            if held:
                yield ending_document(held) if _STARTS_ANEW.search(block) else held
            number += _has_rows(block)
            held = _SENT_ID.sub(f"# sent_id = {number}", block, count=1) if is_from_text else ""
            if not is_from_text:
                yield block
    if held:
        yield held


def to_sentence(block: str) -> Sentence:
    lines = block.rstrip("\n").split("\n")
    rows = [Row._make(line.split("\t")) for line in lines if not line.startswith("#")]
    return Sentence(lines[: len(lines) - len(rows)], rows)


def write_blocks(blocks: Iterable[str], path: PathLike, output_format: str) -> None:
    if output_format != "conllu":
        write_treebank(map(to_sentence, blocks), path, output_format)
        return
    with open_output(path) as file:
        for block in blocks:
            if _has_rows(block):
                file.write(block.encode())
            else:
                name = id_in(block.split("\n"))
                print(f"warning: document {name} has no words, and is left out", file=sys.stderr)


def _has_rows(block: str) -> bool:
    return "\t" in block
