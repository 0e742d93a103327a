"""The limit on a string pattern's work, past which it is refused. spaCy's notation has none.

Each loose relation, such as `.. {}`, multiplies the matches by the length of the sentence, so a
short pattern could run for hours.
"""

from ..errors import InputError

# A try is a partial match. The fixed allowance lets a loose pattern run on a short text.
_TRIES_FOR_ANY_TEXT, _TRIES_FOR_EACH_WORD = 1_000_000, 200


class Budget:
    """The partial matches that a pattern may still try, in one Doc or one part of a corpus."""

    def __init__(self, n_words: int) -> None:
        self._left = _TRIES_FOR_ANY_TEXT + _TRIES_FOR_EACH_WORD * n_words

    def spend(self, partial_matches: int) -> None:
        self._left -= partial_matches
        if self._left < 0:
            raise InputError(
                f"pattern: it has over {_TRIES_FOR_EACH_WORD} partial matches for each word of the "
                "text; give its words attributes, or its relations labels"
            )
