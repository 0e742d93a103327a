"""The prose of a Markdown file."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .files import Lines
from .text import Passage, cut_passage

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n\w[^\n]*[:=].*?\n\1(?=\n|\Z)", re.DOTALL)
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}


def read_prose(lines: Lines) -> Iterator[Passage]:
    """Each heading, paragraph, list item and table cell, without its marks.

    Blocks of code and of HTML are left out. Code inside a sentence stays, as one of its words.
    """
    text = "".join(line.rstrip("\r\n") + "\n" for _, line in lines)
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    line = 1
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        line = block.map[0] + 1 if block.map else line
        if prose := "".join(map(_text_of, block.children or ())).strip():
            yield from cut_passage(Passage(prose + "\n\n", line))


def _text_of(token: Token) -> str:
    return token.content if token.type in ("text", "code_inline") else _BREAKS.get(token.type, "")
