"""The features of a junction, from which the model in `cutting.py` decides whether to cut there.

The four atoms around a junction are called `before`, `left`, `right` and `after`.
"""

import unicodedata

import regex

from ..caches import cached_by_word
from .vocabulary import Vocabulary

_SCRIPTS = regex.compile(r"(\p{Han})|(\p{Hiragana})|(\p{Katakana}|ー)")
_LONGEST_KNOWN_WORD = 6  # in atoms; it limits the look-ups around a junction
_CONTEXT_CHARACTERS = 12  # of the chunk, on each side of a junction

# The keys of the features. Pipelines store them, so the values must not change.
# At every junction: the atoms around it, and their shapes.
_LEFT = "a"
_RIGHT = "b"
_LEFT_RIGHT = "c"
_BEFORE_LEFT = "d"
_RIGHT_AFTER = "e"
_BEFORE_LEFT_RIGHT = "f"
_LEFT_RIGHT_AFTER = "g"
_TWO_SHAPES = "h"
_THREE_SHAPES_LEFT = "i"
_THREE_SHAPES_RIGHT = "j"
_FOUR_SHAPES = "k"
_SIX_SHAPES = "l"
_RIGHT_IN_SHAPES = "m"
_LEFT_IN_SHAPES = "n"
# In a script with spaces: the characters around the junction, and the words around a symbol.
_CHARACTERS = "o"
_WORD_SYMBOL = "p"
_SYMBOL_WORD = "q"
_WORD_SYMBOL_WORD = "r"
_KNOWN_AROUND_SYMBOL = "s"
# In a script without spaces: the lengths of known words that end, start or go on at the junction.
_ENDING = "t"
_STARTING = "u"
_SPANNING = "v"
_THREE_LENGTHS = "w"
_ENDING_AND_RIGHT = "x"
_STARTING_AND_LEFT = "y"
_BEFORE = "z"
_AFTER = "A"
# Between a word and a full stop: the kind of abbreviation, the word, and what follows the stop.
_KIND = "B"
_KIND_FOLLOWER = "C"
_KNOWN_FOLLOWER = "D"
_LOOKS_FOLLOWER = "E"
_LOOKS_KNOWN = "F"
_WORD_FOLLOWER = "G"


def class_of(character: str) -> str:
    """`X` for a capital, `x` for another letter, `d` for a digit, and else the script, the ASCII
    symbol itself, or the Unicode category.
    """
    if character.isalpha():
        script = _SCRIPTS.match(character)
        return f"script{script.lastindex}" if script else "X" if character.isupper() else "x"
    if character.isdigit():
        return "d"
    return character if character.isascii() else unicodedata.category(character)


@cached_by_word(4096)
def shape_of(atom: str) -> str:
    """The atom's case or its class of character, with a hint of its length."""
    if atom.isdigit():
        return "d" * min(len(atom), 5)
    if len(atom) > 1 and atom[0].isalpha():
        case = "XX" if atom.isupper() else "Xx" if atom[0].isupper() else "xx"
        return case + "x" * (len(atom) > 3)
    return class_of(atom[0])


def atom_features(atoms: list[str], shapes: list[str]) -> list[str]:
    """The features of the junction in the middle of six atoms, given with their shapes."""
    _, before, left, right, after, _ = atoms
    far_left, shape_before, left_shape, right_shape, shape_after, far_right = shapes
    both, pair = f"{left} {right}", f"{left_shape} {right_shape}"
    four = f"{shape_before} {pair} {shape_after}"
    return [
        "bias",
        f"{_LEFT} {left}",
        f"{_RIGHT} {right}",
        f"{_LEFT_RIGHT} {both}",
        f"{_BEFORE_LEFT} {before} {left}",
        f"{_RIGHT_AFTER} {right} {after}",
        f"{_BEFORE_LEFT_RIGHT} {before} {both}",
        f"{_LEFT_RIGHT_AFTER} {both} {after}",
        f"{_TWO_SHAPES} {pair}",
        f"{_THREE_SHAPES_LEFT} {shape_before} {pair}",
        f"{_THREE_SHAPES_RIGHT} {pair} {shape_after}",
        f"{_FOUR_SHAPES} {four}",
        f"{_SIX_SHAPES} {far_left} {four} {far_right}",
        f"{_RIGHT_IN_SHAPES} {left_shape} {right} {shape_after}",
        f"{_LEFT_IN_SHAPES} {shape_before} {left} {right_shape}",
    ]


def chunk_features(chunk: str, offset: int, atoms: list[str], vocabulary: Vocabulary) -> list[str]:
    """Further features for a script with spaces. `atoms` are the six around `offset`."""
    _, before, left, right, after, _ = atoms
    head = chunk[max(offset - _CONTEXT_CHARACTERS, 0) : offset].lower()
    tail = chunk[offset : offset + _CONTEXT_CHARACTERS].lower()
    # Across a symbol such as a hyphen, both junctions see the same two words.
    first, symbol, second = (left, right, after) if left.isalnum() else (before, left, right)
    known = f"{first in vocabulary} {second in vocabulary} {first + symbol + second in vocabulary}"
    return [
        f"{_CHARACTERS} {head} {tail}",
        f"{_WORD_SYMBOL} {first} {symbol}",
        f"{_SYMBOL_WORD} {symbol} {second}",
        f"{_WORD_SYMBOL_WORD} {first} {symbol} {second}",
        f"{_KNOWN_AROUND_SYMBOL} {symbol[:1]} {known} {bool(second)}",
    ]


def known_word_features(atoms: list[str], place: int, vocabulary: Vocabulary) -> list[str]:
    """Further features for a script without spaces, at the junction before the atom at `place`.

    They give the lengths of the longest known words that end there, start there, and span it.
    """
    ending = starting = spanning = 0
    for start in range(max(place - _LONGEST_KNOWN_WORD, 0), place + 1):
        word = ""
        for end, atom in enumerate(atoms[start : start + _LONGEST_KNOWN_WORD], start + 1):
            word += atom.lower()
            if end >= place and word in vocabulary:
                if end == place:
                    ending = max(ending, end - start)
                elif start == place:
                    starting = end - start
                else:
                    spanning = max(spanning, end - start)
    left, right = atoms[place - 1], atoms[place]
    before = "".join(atoms[max(place - 2, 0) : place - 1])
    after = "".join(atoms[place + 1 : place + 2])
    return [
        f"{_ENDING} {ending}",
        f"{_STARTING} {starting}",
        f"{_SPANNING} {spanning}",
        f"{_THREE_LENGTHS} {ending} {starting} {spanning}",
        f"{_ENDING_AND_RIGHT} {ending} {spanning} {right}",
        f"{_STARTING_AND_LEFT} {starting} {spanning} {left}",
        f"{_BEFORE} {before}",
        f"{_AFTER} {after}",
    ]


def stop_features(word: str, kind: str, follower: str, vocabulary: Vocabulary) -> list[str]:
    """Further features for the junction between a word and a full stop."""
    lower = word.lower()
    known = f"{lower in vocabulary} {lower + '.' in vocabulary}"
    has_vowel = any(letter in "aeiouy" for letter in lower) or not lower.isascii()
    looks = f"{shape_of(word)} {min(len(word), 5)} {has_vowel}"
    return [
        f"{_KIND} {kind}",
        f"{_KIND_FOLLOWER} {kind} {follower}",
        f"{_KNOWN_FOLLOWER} {known} {follower}",
        f"{_LOOKS_FOLLOWER} {looks} {follower}",
        f"{_LOOKS_KNOWN} {looks} {known}",
        f"{_WORD_FOLLOWER} {lower} {follower}",
    ]
