"""Mending a parse that the UD guidelines forbid, one cheap change at a time."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LEMMA, MORPH, POS, SPACY
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.tokens import Doc

from ...doc.tokens import Tokens
from ...treebank.sentence import BLANK
from ...treebank.validity import Fault, WordFacts, find_faults
from ...trees.properties import ancestors, nonprojective_words
from .forest import MAX_PROBABILITY, Forest, Parse

_TRIED_HEADS, _TRIED_LABELS = 8, 8
# Each try reads the whole sentence. This bounds the time for an endless one of random words.
_MOST_WORDS_READ = 100_000
_LEAST_COPULA_USES = 2


class _Change(NamedTuple):
    cost: float  # in log probability
    word: int
    head: int
    label: str


def learn_copulas(references: Iterable[Doc]) -> list[str]:
    lemmas = Counter(token.lemma_ for doc in references for token in doc if token.dep_ == "cop")
    return sorted(lemma for lemma in lemmas if lemma and lemmas[lemma] >= _LEAST_COPULA_USES)


def read_facts(tokens: Tokens, copulas: Collection[str]) -> list[WordFacts]:
    """[rows]. Without `copulas`, any word may be one."""
    vocab, columns = tokens.docs[0].vocab, tokens.read([POS, MORPH, LEMMA, SPACY])
    copula_keys = {0, *map(vocab.strings.__getitem__, copulas)}
    facts = []
    follows_space = False
    for upos, morph, lemma, has_space in columns.tolist():
        feats = _features(vocab.morphology.get(morph) if morph else "")
        is_bare = POS_NAMES[upos] in ("", "X") and not feats and not lemma
        may_be_copula = not copulas or lemma in copula_keys
        facts.append(WordFacts(POS_NAMES[upos], feats, may_be_copula, is_bare and follows_space))
        follows_space = bool(has_space)
    return facts


@lru_cache(maxsize=4096)
def _features(feats: str) -> frozenset[str]:
    return frozenset(feats.split("|")) - {"", BLANK}


def is_valid(parse: Parse, facts: Sequence[WordFacts]) -> bool:
    return not find_faults(facts, parse.heads.tolist(), parse.labels.tolist())


class Repairer:
    """What the user has fixed stays, and so does the root, even where a fault then remains."""

    def __init__(self, forest: Forest, parse: Parse, by_label: NDArray[np.float64]) -> None:
        """by_label [word, label]: the probabilities under the parse's heads, which stand in for
        those under any other head."""
        self._forest, self._parse = forest, parse
        self._by_label = forest.labels.merge_marked(by_label)
        self._heads: list[int] = parse.heads.tolist()
        self._labels: list[str] = parse.labels.tolist()
        self._tries_left = _MOST_WORDS_READ // len(self._heads)
        self._stays_projective = forest.decoding.projective and not nonprojective_words(self._heads)

    def repaired(self) -> Parse:
        faults = self._faults(self._heads, self._labels)
        hopeless: set[Fault] = set()
        while self._tries_left > 0 and (
            fault := next((f for f in faults if f not in hopeless), ())
        ):
            if (fewer := self._mend(fault, len(faults))) is None:
                hopeless.add(fault)
            else:
                faults, hopeless = fewer, set()
        return self._as_parse()

    def _mend(self, fault: Fault, n_faults: int) -> list[Fault] | None:
        """Make the cheapest change that leaves fewer faults, and return those."""
        for _, word, head, label in sorted(
            change for part in fault for change in self._changes(part)
        ):
            heads, labels = list(self._heads), list(self._labels)
            heads[word - 1], labels[word - 1] = head, label
            if len(faults := self._faults(heads, labels)) < n_faults and not (
                self._stays_projective and nonprojective_words(heads)
            ):
                self._heads, self._labels = heads, labels
                return faults
        return None

    def _faults(self, heads: list[int], labels: list[str]) -> list[Fault]:
        self._tries_left -= 1
        return find_faults(self._forest.request.facts, heads, labels)

    def _changes(self, word: int) -> Iterator[_Change]:
        request, names = self._forest.request, self._forest.labels.plain
        head, label = self._heads[word - 1], self._labels[word - 1]
        if not head:
            return
        by_head = np.log(self._forest.probabilities[word] + 1e-30)
        by_label = dict(zip(names[1:], np.log(self._by_label[word - 1, 1:] + 1e-30), strict=True))
        heads = [head] if word in request.heads else self._likely_heads(word, by_head)
        labels = [label]
        if word not in request.labels:
            labels += sorted(by_label, key=by_label.__getitem__, reverse=True)[:_TRIED_LABELS]
            labels += {"dep", "punct"} & by_label.keys()  # one of them suits any word
        for new_head in heads:
            for new_label in set(labels):
                loss = by_head[head] - by_head[new_head]
                loss += by_label.get(label, 0) - by_label.get(new_label, 0)
                yield _Change(loss, word, new_head, new_label)

    def _likely_heads(self, word: int, by_head: NDArray[np.floating]) -> list[int]:
        """With the present one, and the neighbours, to which no arc crosses another."""
        likeliest = np.argsort(-by_head)[:_TRIED_HEADS].tolist()
        return [
            head
            for head in {self._heads[word - 1], word - 1, word + 1, *likeliest} - {word}
            if 0 < head <= len(self._heads) and word not in ancestors(self._heads, head)
        ]

    def _as_parse(self) -> Parse:
        heads, labels, old = np.array(self._heads), np.array(self._labels, object), self._parse
        of_heads, of_labels = old.head_probabilities.copy(), old.label_probabilities.copy()
        for word in np.flatnonzero(heads != old.heads):
            of_heads[word] = min(self._forest.probabilities[word + 1, heads[word]], MAX_PROBABILITY)
        for word in np.flatnonzero(labels != old.labels):
            label = self._forest.labels.plain_ids[labels[word]]
            of_labels[word] = min(self._by_label[word, label], MAX_PROBABILITY)
        return Parse(heads, labels, of_heads, of_labels)
