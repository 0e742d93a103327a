"""Azerbaijani."""

from .facts import Facts

FACTS = Facts(
    has_dotless_i=True,
)
