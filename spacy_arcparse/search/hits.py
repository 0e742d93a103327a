"""A match in its sentence's text."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..treebank.documents import spell
from ..treebank.sentence import Sentence, unblank

_COLUMNS = ("document", "sentence", "left", "match", "right", "ids")
_OF_NAMED_WORDS = ("form", "lemma")


class Hit(NamedTuple):
    document: str | None
    fields: dict[str, Any]
    sentence: Sentence
    ids: list[int]  # of the matched words, in the pattern's order

    def pieces(self) -> list[str]:
        """The text in pieces, of which every second one is a matched word, starting with the
        second. A word such as the `de` of French `du` marks its whole token."""
        [(_, text, offsets)] = spell([self.sentence])
        places = sorted({offsets[word - 1] for word in self.ids})
        cuts = [0, *(cut for place in places for cut in place), len(text)]
        pieces = [text[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]
        return [pieces[0].lstrip(), *pieces[1:-1], pieces[-1].rstrip()]


def record_columns(names: Iterable[str], fields: Iterable[str]) -> list[str]:
    of_words = (f"{name}.{column}" for name in names for column in _OF_NAMED_WORDS)
    return [*_COLUMNS, *of_words, *(f"document.{field}" for field in fields)]


def to_record(hit: Hit, names: Mapping[str, int], fields: list[str]) -> dict[str, Any]:
    """`match` runs from the first matched word to the last. `names` has their places."""
    left, *inside, right = hit.pieces()
    words = [hit.sentence.words[hit.ids[place] - 1] for place in names.values()]
    cells = [
        *(hit.document, hit.sentence.id, left, "".join(inside), right, hit.ids),
        *(cell for word in words for cell in (word.form, unblank(word.lemma))),
        *map(hit.fields.get, fields),
    ]
    return dict(zip(record_columns(names, fields), cells, strict=True))
