"""The whitespace around a token, as MISC records it."""

import re
from collections.abc import Sequence

from .sentence import BLANK

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[strn]|\\u[0-9A-Fa-f]{4}")
_LAST_WORD = re.compile(r".*^(\d+)\t", re.MULTILINE | re.DOTALL)  # the ID of a sentence's last word
_OPENING_MARKS, _CLOSING_MARKS = tuple("([{“‘«"), ".,;:!?…%)]}”’»"
# UD forbids `SpaceAfter=No` before a new document, so there it is spelt in a way of our own.
NO_SPACE, NO_SPACE_AT_END = "SpaceAfter=No", "SpaceAtEnd=No"
_KEYS = ("SpaceAfter=", "SpaceAtEnd=", "SpacesAfter=", "SpacesBefore=")


def read_spacing(misc: str) -> tuple[str, str]:
    """The whitespace before and after the token."""
    before, after = "", " "
    if "Space" in misc:
        for attribute in misc.split("|"):
            key, _, value = attribute.partition("=")
            if attribute in (NO_SPACE, NO_SPACE_AT_END):
                after = ""
            elif key == "SpacesAfter":
                after = _unescape(value) or after
            elif key == "SpacesBefore":
                before = _unescape(value)
    return before, after


def write_spacing(misc: str, before: str, after: str) -> str:
    """`misc`, made to record this whitespace. If it does already, it stays as it is."""
    if read_spacing(misc) == (before, after):
        return misc
    attributes = []
    if after != " ":
        attributes.append(f"SpacesAfter={_escape(after)}" if after else NO_SPACE)
    if before:
        attributes.append(f"SpacesBefore={_escape(before)}")
    return replace_attributes(misc, _KEYS, attributes)


def replace_attributes(misc: str, prefixes: tuple[str, ...], attributes: list[str]) -> str:
    """`misc` without the attributes that have these prefixes, and with the new ones at its end."""
    kept = [old for old in misc.split("|") if old != BLANK and not old.startswith(prefixes)]
    return "|".join(kept + attributes) or BLANK


def _escape(whitespace: str) -> str:
    return "".join(
        _ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in whitespace
    )


def _unescape(value: str) -> str:
    """The whitespace that `value` spells, or "" if it spells anything else."""
    text = _ESCAPE.sub(lambda found: _UNESCAPES.get(found[0]) or chr(int(found[0][2:], 16)), value)
    return text if text.isspace() else ""


def natural_gaps(forms: Sequence[str]) -> list[bool]:
    """Whether people put a space after each token, in a language that writes spaces between
    words."""
    gaps, in_quotes = [True] * len(forms), False
    for index, form in enumerate(forms):
        in_quotes ^= form == '"'
        if form in _OPENING_MARKS or (form == '"' and in_quotes):
            gaps[index] = False
        elif index and (form == '"' or not form.strip(_CLOSING_MARKS)):
            gaps[index - 1] = False
    return gaps


def ending_document(conllu: str) -> str:
    """A sentence's CoNLL-U, made fit to stand before `# newdoc`: `SpaceAfter=No` on its last token
    becomes `SpaceAtEnd=No`."""
    if not (last_word := _LAST_WORD.match(conllu)):
        return conllu
    start = last_word.start(1)
    # If the last word ends a multiword token, the spacing stands on that token's range.
    if f"-{last_word[1]}\t" in conllu:
        token = re.search(rf"^\d+-{last_word[1]}\t", conllu, re.MULTILINE)
        start = token.start() if token else start
    row, line_break, rest = conllu[start:].partition("\n")
    columns, _, misc = row.rpartition("\t")
    return f"{conllu[:start]}{columns}\t{misc.replace(NO_SPACE, NO_SPACE_AT_END)}{line_break}{rest}"
