"""Named entities in the MISC column, as `NE=B-PERSON` and `NE=I-PERSON`.

`spacy convert` reads this notation too.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .sentence import Row
from .spacing import replace_attributes

_KEY = "NE="
_TAG = re.compile(rf"(?:^|\|){_KEY}([BI])-([^|]+)")


class Entity(NamedTuple):
    label: str
    places: range  # among the sentence's words, from 0


def entities_in(words: Sequence[Row]) -> list[Entity]:
    """The entities in the words' MISC. A tag in another scheme, or one that continues no entity, is
    passed over."""
    entities: list[Entity] = []
    for place, word in enumerate(words):
        if _KEY not in word.misc or not (tag := _TAG.search(word.misc)):
            continue
        if tag[1] == "B":
            entities.append(Entity(tag[2], range(place, place + 1)))
        elif entities and (entities[-1].label, entities[-1].places.stop) == (tag[2], place):
            entities[-1] = Entity(tag[2], range(entities[-1].places.start, place + 1))
    return entities


def with_entities(words: Sequence[Row], entities: Sequence[Entity]) -> list[Row]:
    """The words with these entities, in place of those that they had."""
    if (old := entities_in(words)) == entities:
        return list(words)
    tags: dict[int, list[str]] = {place: [] for entity in old for place in entity.places}
    for label, places in entities:
        plain = re.sub(r"[|\s]", "_", label)
        tags |= {place: [f"{_KEY}{'I' if place > places[0] else 'B'}-{plain}"] for place in places}
    return [
        word._replace(misc=replace_attributes(word.misc, (_KEY,), tags[place]))
        if place in tags
        else word
        for place, word in enumerate(words)
    ]
