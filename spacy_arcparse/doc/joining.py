"""Keeps `Doc.from_docs` from spreading one Doc's annotations over its neighbours.

`Span.as_doc(copy_user_data=True)` copies the entries of every token, also those outside the span.
`Doc.from_docs` then moves them onto the neighbouring Docs, in place of theirs. Neither has a hook,
and the joined Doc no longer shows whose entry is whose, so the method itself is wrapped.
"""

import ctypes
import gc
from collections.abc import Iterable
from functools import wraps
from typing import Any

from spacy.tokens import Doc

from . import storage


def guard_from_docs() -> None:
    unguarded = Doc.from_docs

    @wraps(unguarded)
    def from_docs(docs: Iterable[Doc], *arguments: Any, **settings: Any) -> Doc | None:
        docs = list(docs or ())
        for doc in docs:
            storage.forget_outside(doc)
        return unguarded(docs, *arguments, **settings)

    # A compiled class takes no new attribute by assignment.
    [attributes] = gc.get_referents(vars(Doc))
    attributes["from_docs"] = staticmethod(from_docs)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(Doc))
