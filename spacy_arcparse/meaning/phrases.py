"""Phrases in the graph: how far one reaches, which word marks it, and how a dictionary cites it."""

import re
from collections.abc import Collection, Sequence

from ..lang import facts_of
from .word import Word
from .word_graph import WordGraph

# These marks are trimmed from the ends of a phrase. Quotes and brackets belong to it, and stay.
_SEPARATORS = ",.;:!?-–—…，。、；：！？¿¡"
_COMPOUND_MARK = re.compile("[#_]")


def extent(graph: WordGraph, head: Word, left_out: Collection[Word]) -> range:
    """The indices of the unbroken phrase around `head`, without separators at its ends.

    On each side it stops at the nearest subtree of a word in `left_out`, so what lies beyond that
    subtree is left out too.
    """
    index, start, end = head.index, head.first, head.last
    if left_out:
        start = end = index
        for child in head.children:
            if child not in left_out:
                start, end = min(start, child.first), max(end, child.last)
    for top in left_out:
        if top.last < index:
            start = max(start, top.last + 1)
        elif top.first > index:
            end = min(end, top.first - 1)
        else:  # arcs cross, and it has words on both sides
            others = [word.index for word in top.subtree() if not word.is_elided]
            start = max([start, *(other + 1 for other in others if other < index)])
            end = min([end, *(other - 1 for other in others if other > index)])
    tokens = graph.tokens
    while start < index and not tokens[start].form.strip().strip(_SEPARATORS):
        start += 1
    while end > index and not tokens[end].form.strip().strip(_SEPARATORS):
        end -= 1
    return range(start, end + 1)


def topmost(heads: Sequence[Word]) -> Sequence[Word]:
    """These words without the later conjuncts among them, which lie in the first one's phrase."""
    if len(heads) < 2:
        return heads
    return [word for word in heads if word.relation != "conj" or word.head not in heads] or heads


def marker_words(head: Word, predicate: Word) -> list[Word]:
    """The preposition of an argument. In "the house in which she lives" it is on the pronoun."""
    marked: Sequence[Word] = [head]
    if head.branch_to(predicate) is not None:
        marked = head.dependents("ref")[:1]
    markers = [marker for word in marked for marker in word.dependents("case")]
    return [word for marker in markers for word in (marker, *marker.dependents("fixed"))]


def is_measure_of(word: Word, predicate: Word) -> bool:
    """Whether it is like the "nine inches" of "nine inches long", a part of its adjective."""
    is_beside = word.relation == "obl" and word.last + 1 == predicate.index
    return is_beside and predicate.pos == "ADJ" and not word.has("case")


def follows_copula(adverb: Word) -> bool:
    """Whether it is like the "also" of "is also the CEO", which is no part of the noun phrase."""
    noun = adverb.head
    if noun is None or noun.pos not in ("NOUN", "PROPN") or adverb.children:
        return False
    return any(copula.index == adverb.index - 1 for copula in noun.dependents("cop"))


def written(word: Word) -> Word | None:
    """The word itself, or if it is elided, the nearest written word above it, which it repeats."""
    found: Word | None = word
    while found is not None and found.is_elided:
        found = found.head
    return found


def dictionary_form(word: Word, particles: Sequence[Word], language: str) -> str:
    """The lemma with its particles, without the marks that a treebank puts inside a compound."""
    lemma = word.lemma or word.form
    joined = _COMPOUND_MARK.sub("", lemma) if word.form.isalpha() else lemma
    if not particles:
        return joined
    if not facts_of(language).cites_particle_first:
        return " ".join([joined, *(particle.lemma or particle.form for particle in particles)])
    forms = (particle.form for particle in particles)
    return "".join(own for own in forms if not lemma.startswith((f"{own}_", f"{own}#"))) + joined
