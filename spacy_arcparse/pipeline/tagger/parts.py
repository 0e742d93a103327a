"""The parts of a tag: its UPOS, each feature, and the pieces of its XPOS.

`TagPartsClassifier.v1` has weights for each part, which all the tags with that part share.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ...treebank.sentence import BLANK
from .tags import Tag

# Only a treebank's commonest XPOS pieces become parts, since a positional tag set has a thousand.
_MOST_XPOS_PARTS = 64


def learn_parts(counts: Mapping[Tag, int]) -> set[str]:
    """The parts of one treebank's tags. An XPOS needs no part if the other columns imply it."""
    alike = Counter((tag.upos, tag.feats) for tag in counts)
    of_xpos: Counter[str] = Counter()
    for tag in sorted(counts):
        if alike[tag.upos, tag.feats] > 1:
            of_xpos.update(dict.fromkeys(_xpos_parts(tag), counts[tag]))
    common = {part for part, _ in of_xpos.most_common(_MOST_XPOS_PARTS)}
    return common | {part for tag in counts for part in _plain_parts(tag)}


def index_parts(tags: Iterable[Tag], parts: Sequence[str]) -> list[list[int]]:
    """For each tag, the places in `parts` of those that it has."""
    places = {part: place for place, part in enumerate(parts)}
    return [
        [places[part] for part in [*_plain_parts(tag), *_xpos_parts(tag)] if part in places]
        for tag in tags
    ]


def _plain_parts(tag: Tag) -> list[str]:
    return [part for part in [tag.upos, *tag.feats.split("|")] if part not in ("", BLANK)]


def _xpos_parts(tag: Tag) -> list[str]:
    """The pieces of an XPOS between `+` or `|`. The last piece is kept distinct from the same piece
    in an earlier place, because in Korean it is the word's ending."""
    *earlier, last = re.split(r"(?<=.)[+|]", tag.xpos)
    return [*(f"xpos {piece}+" for piece in earlier), f"xpos {last}"] if tag.xpos else []
