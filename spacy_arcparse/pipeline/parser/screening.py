"""Finding, for a whole batch at once, the few sentences that may break a rule of UD.

The rules themselves are in treebank/validity.py, which checks one sentence in plain Python. To
spare most sentences that check, `Screen` turns the rules into tables by label, and looks up all the
words of a chunk together.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LEMMA, MORPH, POS, SPACY
from spacy.parts_of_speech import NAMES as POS_NAMES

from ...arrays import Indices, number_distinct
from ...doc.tokens import Tokens
from ...eud.tree import universal
from ...runtime.layout import Layout
from ...treebank import validity
from ...treebank.validity import Fault, WordFacts

Flags = NDArray[np.bool_]
FindFaults = Callable[[list[int], list[str]], list[Fault]]  # from a sentence's heads and labels
_ROLES = {"": 0, "subject": 1, "object": 2}


class UdChecker(NamedTuple):
    """Checks the trees of a batch against UD's rules. It holds what they ask about each token."""

    word_facts: list[WordFacts]  # shared by the tokens that are alike
    ids: Indices  # [rows], into `word_facts`
    tolerated: Collection[str] = ()  # the kinds of fault that the treebank makes as a rule

    @classmethod
    def read(
        cls, tokens: Tokens, copulas: Collection[str], tolerated: Collection[str] = ()
    ) -> "UdChecker":
        """Read the tokens' tags, features and lemmas from their Docs.

        `copulas` are the lemmas that may stand as `cop`. If there are none, any word may.
        """
        vocab = tokens.docs[0].vocab
        tags, morphs, lemmas, spaces = tokens.read([POS, MORPH, LEMMA, SPACY]).T.tolist()
        # Of a lemma, only this matters: None if it is unknown, and else whether it is a copula.
        as_copula = {0: None} | dict.fromkeys(map(vocab.strings.__getitem__, copulas), True)
        of_lemmas = map(as_copula.get, lemmas, repeat(not copulas))
        keys, ids = number_distinct(zip(tags, morphs, of_lemmas, [0, *spaces], strict=False))
        word_facts = [
            _word_facts(
                upos, vocab.morphology.get(morph) if morph else "", is_copula, follows_space
            )
            for upos, morph, is_copula, follows_space in keys
        ]
        return cls(word_facts, ids, tolerated)

    def fault_finder(self, rows: Indices) -> FindFaults:
        """A function that finds the faults in any tree over the words in these rows."""
        words = list(map(self.word_facts.__getitem__, self.ids[rows].tolist()))
        return partial(validity.find_faults, words, tolerated=self.tolerated)


class _LabelRules(NamedTuple):
    """The rules as tables by label."""

    needs_a_look: Flags  # [the head's label, the word's]
    is_head_first: Flags
    is_punctuation: Flags
    roles: Indices


class Screen:
    """A quick test that names every sentence with a fault, and some without one. `find_faults` then
    decides on the sentences that it names."""

    def __init__(self, checker: UdChecker, labels: Sequence[str]) -> None:
        self.checker, names = checker, tuple(labels)
        self._rules = _label_rules(names)
        # [distinct word facts, label]
        self._unsuited = np.array([_unsuited(facts, names) for facts in checker.word_facts])

    def suspects(self, rows: Indices, heads: Indices, ids: Indices, layout: Layout) -> list[int]:
        """The numbers of the layout's sentences that may have a fault. The other arguments are
        [words], and `ids` count into the screen's labels."""
        rules, positions = self._rules, layout.position + 1
        # The place of each word's head in the chunk. A root stands in for its own head.
        above = np.arange(len(heads)) - positions + np.where(heads, heads, positions)
        is_suspect = (
            self._unsuited[self.checker.ids[rows], ids] | rules.needs_a_look[ids[above], ids]
        )
        is_suspect |= rules.is_head_first[ids] & (positions < heads)
        roles = rules.roles[ids]
        places = above * len(_ROLES) + roles  # equal for two subjects, or two objects, of one head
        is_suspect |= (np.bincount(places)[places] > 1) & (roles > 0)
        marks = (rules.is_punctuation[ids] & (abs(heads - positions) > 1)).nonzero()[0]
        is_suspect[marks] |= _is_crossed(marks, heads, layout)
        return sorted(set(layout.sentence[is_suspect].tolist()))


def _is_crossed(words: Indices, heads: Indices, layout: Layout) -> Flags:
    """For each of `words`, whether another arc of its sentence crosses the arc to its head."""
    positions = layout.position + 1
    starts, ends = np.minimum(heads, positions), np.maximum(heads, positions)
    others = layout.padding.slots[layout.sentence[words]]  # [words, position]
    start, end, left, right = starts[words, None], ends[words, None], starts[others], ends[others]
    # Two arcs cross if the one that starts first also ends first, but after the other's start.
    is_staggered = (left - start) * (right - end) > 0
    return (is_staggered & (left < end) & (start < right)).any(axis=1)


@lru_cache(maxsize=4096)
def _word_facts(upos: int, feats: str, is_copula: bool | None, follows_space: int) -> WordFacts:
    is_bare = POS_NAMES[upos] in ("", "X") and feats in ("", "_") and is_copula is None
    telling = frozenset(feat for feat in feats.split("|") if feat.startswith(validity.FEATURES))
    return WordFacts(
        POS_NAMES[upos], telling, is_copula is not False, is_bare and follows_space > 0
    )


@lru_cache(maxsize=4096)
def _unsuited(word: WordFacts, labels: tuple[str, ...]) -> Flags:
    """Whether the word may not bear each label."""
    relations = map(universal, labels)
    return np.array([r != "ROOT" and not validity.suits(word, r) for r in relations])


@lru_cache(maxsize=32)
def _label_rules(labels: tuple[str, ...]) -> _LabelRules:
    relations = list(map(universal, labels))
    pairs = [[not validity.always_heads(head, word) for word in relations] for head in relations]
    return _LabelRules(
        needs_a_look=np.array(pairs),
        is_head_first=np.isin(relations, validity.HEAD_FIRST),
        is_punctuation=np.array(relations) == "punct",
        roles=np.array([_ROLES[validity.role(label)] for label in labels]),
    )
