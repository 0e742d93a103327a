"""A graph-based dependency parser and Enhanced Universal Dependencies for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError
    from .pipeline.files import from_token_list, read_conllu, to_token_lists, write_conllu
    from .pipeline.matcher import EnhancedMatcher
    from .pretrained import load
    from .reports.drawing import render

__all__ = [
    "EnhancedMatcher",
    "InputError",
    "from_token_list",
    "load",
    "read_conllu",
    "render",
    "to_token_lists",
    "write_conllu",
]

# Imported on first use, so that the lower layers import without spaCy.
_MODULES = {
    "EnhancedMatcher": "pipeline.matcher",
    "InputError": "errors",
    "from_token_list": "pipeline.files",
    "load": "pretrained",
    "read_conllu": "pipeline.files",
    "render": "reports.drawing",
    "to_token_lists": "pipeline.files",
    "write_conllu": "pipeline.files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
