"""A graph-based dependency parser and Enhanced Universal Dependencies for spaCy."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .doc.files import from_token_list, read_conllu, to_token_lists, write_conllu
    from .errors import InputError
    from .meaning.clauses import clauses
    from .meaning.triples import triples
    from .pretrained.catalogue import pipelines
    from .pretrained.loading import load
    from .reports.drawing import render
    from .search.corpus import Corpus
    from .search.matcher import EnhancedMatcher

__all__ = [
    "Corpus",
    "EnhancedMatcher",
    "InputError",
    "clauses",
    "from_token_list",
    "load",
    "pipelines",
    "read_conllu",
    "render",
    "to_token_lists",
    "triples",
    "write_conllu",
]

# The module of each public name. It is imported when the name is first used, so that the lower
# layers can be imported without spaCy.
_MODULES = {
    "Corpus": "search.corpus",
    "EnhancedMatcher": "search.matcher",
    "InputError": "errors",
    "clauses": "meaning.clauses",
    "from_token_list": "doc.files",
    "load": "pretrained.loading",
    "pipelines": "pretrained.catalogue",
    "read_conllu": "doc.files",
    "render": "reports.drawing",
    "to_token_lists": "doc.files",
    "triples": "meaning.triples",
    "write_conllu": "doc.files",
}

# Importing this package registers its extensions. If spaCy is imported later, then our entry point,
# `spacy_arcparse_factories`, registers them.
if "spacy" in sys.modules:
    import_module(f"{__name__}.doc")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
