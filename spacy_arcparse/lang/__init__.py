"""What we know of each language without a treebank.

A language has one file, named by spaCy's code for it, which defines `FACTS`. `facts.py` lists the
kinds of fact. `spelling.py` and `dictionary.py` serve every language.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from .facts import Facts

# A code has two letters, and the other modules have longer names.
CODES = frozenset(module.name for module in iter_modules(__path__) if len(module.name) == 2)


@cache
def facts_of(language: str) -> Facts:
    """The facts in the language's file, or the defaults if it has none."""
    return import_module(f"{__name__}.{language}").FACTS if language in CODES else Facts()
