"""Reading the prose of a Markdown file, as passages to parse."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from ..errors import InputError
from ..treebank.sentence import Lines
from .text import Passage, cut_passage

# The Markdown parser silently drops what is nested deeper, so such a file is refused. A list takes
# two levels, one for itself and one for its item.
_MAX_NESTING = 200
# Prose may also stand between two `---` lines at the top. Front matter starts with a key.
_YAML_START = re.compile(r"---[ \t]*\n(?:\s*#.*\n)*\s*[\w\"'][^\s:]*:\s")
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+[ \t]*\n.*?^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
# These HTML tags separate words, so each becomes a space.
_PARTING_TAG = re.compile(r"(?i)</?(?:br|div|hr|li|p|td|th|tr)\b")
_TEXTS = ("text", "text_special", "code_inline")  # the second is an entity or an escaped mark
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def read_prose(lines: Lines, source: str) -> Iterator[Passage]:
    """Each heading, paragraph, list item, table cell and footnote, without its marks.

    Blocks of code and of HTML are left out. Code inside a sentence stays, as one of its words.
    """
    text = "".join(line.rstrip("\r\n") + "\n" for _, line in lines)
    text = _TOML_FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"]).use(footnote_plugin, move_to_end=False)
    if _YAML_START.match(text):
        parser.use(front_matter_plugin)
    line = 1
    found: dict[str, Any] = {}
    for block in parser.parse(text, found):
        line = block.map[0] + 1 if block.map else line
        if block.level >= _MAX_NESTING - 1:
            raise InputError.at(
                source, line, f"lists and quotes nest over {_MAX_NESTING // 2 - 1} deep"
            )
        for prose in _with_inline_notes(block.children or (), found):
            if prose := prose.strip():
                yield from cut_passage(Passage(prose + "\n\n", line))


def _with_inline_notes(tokens: Iterable[Token], found: dict[str, Any]) -> Iterator[str]:
    """A block's text, and then that of each `^[footnote]` in it."""
    yield "".join(map(_text_of, tokens))
    for token in (token for token in tokens if token.type == "footnote_ref"):
        note = found["footnotes"]["list"][token.meta["id"]]
        yield "".join(map(_text_of, note.get("tokens", ())))


def _text_of(token: Token) -> str:
    if token.type == "html_inline":
        return " " if _PARTING_TAG.match(token.content) else ""
    return token.content if token.type in _TEXTS else _BREAKS.get(token.type, "")
