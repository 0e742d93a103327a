"""The places in a chunk of text where TreebankTokenizer.v1 may cut, and their features."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

import regex
from spacy.lang.lex_attrs import word_shape

from ...caches import cached_by_word

CHOICES = JOINED, APART, MULTIWORD = "joined", "apart", "multiword"
# A chunk may be cut where the kind of character changes, and between any two symbols.
_ATOMS = regex.compile(r"[\p{L}\p{M}]+|\d+|\X", regex.DOTALL)
_CONTEXT_CHARACTERS = 12  # of the chunk, on each side of a junction
_shape = cached_by_word(4096)(word_shape)


class Junction(NamedTuple):
    offset: int
    features: list[str]
    default: str  # what the language's own tokenizer does there


def junctions(chunk: str, base_cuts: Collection[int]) -> Iterator[Junction]:
    """The chunk's junctions. `base_cuts` are the offsets where the language's tokenizer cuts.

    Pipelines store weights by these feature strings, so the strings must not change.
    """
    cuts = sorted({*base_cuts, *(atom.start() for atom in _ATOMS.finditer(chunk)), 0, len(chunk)})
    if len(cuts) == 2:
        return
    padding = ["", ""]
    atoms = [*padding, *(chunk[start:end] for start, end in pairwise(cuts)), *padding]
    shapes = list(map(_shape, atoms))
    texts = [atom.lower() for atom in atoms]
    is_address = "@" in chunk or "://" in chunk or "www." in chunk
    for right, offset in enumerate(cuts[1:-1], 3):
        left = right - 1
        default = APART if offset in base_cuts else JOINED
        before = chunk[max(offset - _CONTEXT_CHARACTERS, 0) : offset]
        after = chunk[offset : offset + _CONTEXT_CHARACTERS]
        text_before, text, next_text, text_after = texts[left - 1 : right + 2]
        shape_before, shape, next_shape, shape_after = shapes[left - 1 : right + 2]
        features = [
            f"0 {default} {is_address}",
            f"1 {default} {text}",
            f"2 {default} {next_text}",
            f"3 {text} {next_text}",
            f"4 {text_before} {text}",
            f"5 {next_text} {text_after}",
            f"6 {default} {shape} {next_shape} {is_address}",
            f"7 {shape_before} {shape} {next_shape}",
            f"8 {shape} {next_shape} {shape_after}",
            f"9 {shape} {next_text} {shape_after}",
            f"10 {default} {shape_before} {shape} {next_shape} {shape_after}",
            f"11 {_shape(before)} {_shape(after)}",
            f"12 {before.lower()} {next_text}",
            f"13 {text} {after.lower()}",
            f"14 {before} {after}",
        ]
        yield Junction(offset, features, default)
