"""The pipelines that a pipe is in.

A factory is told its pipeline, but a sourced pipe is not, and spaCy has no hook for it. Yet the
pipe must give that pipeline's vocab the noun chunks, and see whether it stores its encoder.
"""

import sys
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language


class Membership:
    """The pipelines that one pipe has joined, held by weak references so that none is kept alive.

    An unpickled pipe knows no pipeline, and so saves its own encoder.
    """

    def __init__(self) -> None:
        self._joined: WeakKeyDictionary[Language, None] = WeakKeyDictionary()

    def __reduce__(self) -> Any:
        return Membership, ()

    def add(self, nlp: Language) -> None:
        self._joined[nlp] = None

    def pipelines_of(self, pipe: object) -> list[Language]:
        """The pipelines that still have the pipe, in the order in which it joined them."""
        return [nlp for nlp in self._joined if any(pipe is own for _, own in nlp.components)]


def naming_pipeline() -> Language | None:
    """The pipeline that is setting a pipe's name, or None if something else is setting it.

    This looks two frames up the stack, so only the name's setter may call it.
    """
    caller = sys._getframe(2).f_locals.get("self")
    return caller if isinstance(caller, Language) else None
