"""The limit on a pattern's work, past which it is refused."""

from ..errors import InputError

_TRIES_FOR_ANY_TEXT, _TRIES_FOR_EACH_WORD = 1_000_000, 200


class Budget:
    """Each loose relation multiplies the matches by the length of the sentence."""

    def __init__(self, n_words: int) -> None:
        self._left = _TRIES_FOR_ANY_TEXT + _TRIES_FOR_EACH_WORD * n_words

    def spend(self, partial_matches: int) -> None:
        self._left -= partial_matches
        if self._left < 0:
            raise InputError(
                f"pattern: it has over {_TRIES_FOR_EACH_WORD} partial matches for each word of the "
                "text; give its words attributes, or its relations labels"
            )
