"""From the slots of a batch to its enhanced edges.

In most sentences each slot is simply an edge whose label takes a marker or a case, or the `ref` of
a relative pronoun. Those are labelled for the whole batch at once. Any other sentence goes through
its split's `collate`, which alone defines the result: the quick way must give what `collate` would.
"""

from collections.abc import Collection
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices, map_distinct
from ...eud.case_labels import RELATION, label_with_marker, needs_one_word
from ...eud.known_labels import shortened, with_known_labels
from ...eud.roots import with_one_root
from ...eud.shared_objects import OBJECT
from ...eud.split import REFERENT, modifies_antecedent
from ...eud.tree import Arc, Split, Tree, universal
from .full import FullSplit
from .labelled import Labelled, Slots
from .paper import PaperSplit

Flags = NDArray[np.bool_]


class Changes(NamedTuple):
    """The edges of the words that have more than their unchanged basic edge. Each field is [edges],
    and a word's edges are in the order in which they are to be stored."""

    words: Indices  # through the batch
    heads: Indices  # in the sentence
    labels: list[str]
    probabilities: NDArray[np.float64]


class Collator:
    """Collates the predictions of one pipe."""

    def __init__(
        self, split: FullSplit | PaperSplit, *, shares_root: bool, known_labels: Collection[str]
    ) -> None:
        """Labels are cut down to the `known_labels`, unless there are none."""
        self._split, self._shares_root, self._known_labels = split, shares_root, known_labels
        is_full = isinstance(split, FullSplit)
        self._is_plain = np.array([is_full and _is_plain(own) for own in split.templates])
        self._is_referent = np.array(split.templates) == REFERENT
        self._shares_objects = isinstance(split, FullSplit) and split.shares_objects

    def changes(self, batch: Labelled) -> Changes:
        if len(batch.sentences) == 1:  # then arrays cost more than they save
            return self._collated(batch, [0])
        sizes = np.diff(batch.bounds)
        sentence_of = np.arange(len(sizes)).repeat(sizes)  # [words]
        before_first = (np.array(batch.bounds) - 1)[sentence_of]  # [words]
        slots = batch.slots._replace(heads=self._edge_heads(batch, before_first))
        is_involved = np.zeros(len(sizes), bool)
        is_involved[sentence_of[self._involved_words(batch, slots, before_first)]] = True
        is_plain = ~is_involved[sentence_of[slots.words]]
        plain_slots = Slots._make(column[is_plain] for column in slots)
        plain = self._plain_changes(batch, plain_slots, before_first)
        rest = self._collated(batch, is_involved.nonzero()[0].tolist())
        return Changes(
            np.concatenate([plain.words, rest.words]),
            np.concatenate([plain.heads, rest.heads]),
            plain.labels + rest.labels,
            np.concatenate([plain.probabilities, rest.probabilities]),
        )

    def _collated(self, batch: Labelled, sentences: list[int]) -> Changes:
        """The edges of these sentences, one sentence at a time."""
        edges = [
            (batch.bounds[sentence] + dependent - 1, head, label, confidence)
            for sentence in sentences
            for head, dependent, label, confidence in self.arcs(
                batch.split(sentence), batch.tree(sentence), batch.kept[batch.span(sentence)]
            )
        ]
        words, heads, labels, probabilities = zip(*edges, strict=True) if edges else [()] * 4
        return Changes(
            np.array(words, np.int64),
            np.array(heads, np.int64),
            list(labels),
            np.array(probabilities),
        )

    def arcs(self, split: Split, tree: Tree, kept: NDArray[np.float64]) -> list[Arc]:
        """The arcs of one sentence. `kept` is the sentence's part of `Labelled.kept`."""
        arcs = self._split.collate(split if self._shares_root else with_one_root(split), tree, kept)
        return with_known_labels(arcs, tree, self._known_labels) if self._known_labels else arcs

    def _edge_heads(self, batch: Labelled, before_first: Indices) -> Indices:
        """The head of each slot's edge. For a `ref` that is what `split.referent` finds, which lies
        above the word in the basic tree. So such an edge cuts no word off from the root."""
        pronouns = self._is_referent[batch.slots.templates].nonzero()[0]
        is_clause = _deprel_traits(batch.deprel_names).modifies_antecedent[batch.deprels]
        at, heads = batch.slots.words[pronouns], batch.slots.heads.copy()
        while (climbs := ~is_clause[at] & (batch.heads[at] > 0)).any():
            at = np.where(climbs, before_first[at] + batch.heads[at], at)
        heads[pronouns] = batch.heads[at]  # 0 if no clause lies above the word
        return heads

    def _involved_words(self, batch: Labelled, slots: Slots, before_first: Indices) -> Indices:
        """Words that make their sentence need `collate`. Some of them may not."""
        traits = _deprel_traits(batch.deprel_names)
        words, first = slots.words, before_first[slots.words]
        deprels = batch.deprels
        is_involved = ~self._is_plain[slots.templates] | traits.is_odd[deprels[words]]
        is_involved |= (slots.heads == 0) | (first + slots.heads == words)
        # A word's slots are neighbours, and two with one head may give the same edge.
        for step in (1, 2, 3):
            is_same = (words[step:] == words[:-step]) & (slots.heads[step:] == slots.heads[:-step])
            is_involved[step:] |= is_same
        above = before_first + batch.heads  # [words]; right for all but the roots
        has_fixed_parts = np.zeros(len(above), bool)
        has_fixed_parts[above[traits.is_fixed[deprels]]] = True
        is_involved |= has_fixed_parts[first + slots.markers[:, 0]] & (slots.markers[:, 0] > 0)
        if not self._shares_objects:
            return words[is_involved]
        conjuncts = traits.is_conjunct[deprels].nonzero()[0]
        objects = traits.is_object[deprels].nonzero()[0]
        first_conjunct = np.full(len(above), len(above))
        np.minimum.at(first_conjunct, above[conjuncts], conjuncts)
        shared = objects[first_conjunct[above[objects]] < objects]
        return np.concatenate([words[is_involved], shared])

    def _plain_changes(self, batch: Labelled, slots: Slots, before_first: Indices) -> Changes:
        """An edge for each of these slots, which need no more than their label."""
        words, first_markers = slots.words, slots.markers[:, 0]
        # For a slot without a marker this is any word, on which its label does not depend.
        markers = np.where(first_markers, before_first[words] + first_markers, 0)
        strings = batch.tokens.docs[0].vocab.strings
        facts = zip(
            slots.templates.tolist(),
            map(batch.deprel_names.__getitem__, batch.deprels[words].tolist()),
            batch.cases[words].tolist() if self._split.reads_cases else repeat(""),
            map(batch.tokens.words.forms.__getitem__, batch.tokens.words.types[markers].tolist()),
            map_distinct(strings.__getitem__, batch.lemmas[markers].tolist()),
            strict=False,
        )
        labels = map_distinct(lambda own: self._plain_label(*own), list(facts))
        return Changes(words, slots.heads, labels, slots.confidences)

    def _plain_label(self, template: int, deprel: str, case: str, form: str, lemma: str) -> str:
        if (split := self._split).templates[template] == REFERENT:
            return "ref"
        label = label_with_marker(
            split.templates[template], deprel, case, form, lemma, split.lexicon
        )
        return shortened(label, deprel, self._known_labels) if self._known_labels else label


def _is_plain(template: str) -> bool:
    """Whether the template always gives a legal label for an edge between two words, from no more
    than one marker."""
    relation = universal(template)
    is_legal = relation in (RELATION, REFERENT) or (relation.isalpha() and "root" not in relation)
    return is_legal and needs_one_word(template)


class _DeprelTraits(NamedTuple):
    """Each field is [deprels]."""

    is_odd: Flags  # a label that is made from it may be illegal, or a path
    is_fixed: Flags
    modifies_antecedent: Flags
    is_conjunct: Flags
    is_object: Flags


@lru_cache(maxsize=32)
def _deprel_traits(names: tuple[str, ...]) -> _DeprelTraits:
    relations = np.array(list(map(universal, names)))
    return _DeprelTraits(
        is_odd=np.array([not universal(name) or "root" in name or ">" in name for name in names]),
        is_fixed=relations == "fixed",
        modifies_antecedent=np.array(list(map(modifies_antecedent, names))),
        is_conjunct=relations == "conj",
        is_object=np.array(names) == OBJECT,
    )
