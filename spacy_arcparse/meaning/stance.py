"""Whether the writer asserts a clause, and if someone else does, who.

A clause has the stance of the one that it hangs in, and may weaken that: by its mood, by a word
such as "allegedly", or by being a complement, a purpose or a condition. When in doubt it is not
asserted, since a missing fact does less harm than a false one.
"""

from typing import NamedTuple

from .function_words import ACCORDING_TO, ACHIEVING, AFTER, HEDGE, IF, SAYING, SO_THAT, WITHOUT
from .mood import mood_of
from .predicates import (
    AGENTS,
    is_finite,
    is_negated,
    is_nobody,
    is_passive,
    is_predicate,
    subjects,
    verbs_of,
)
from .word import Word


class Stance(NamedTuple):
    """Whether the writer vouches for a clause, and to whom the text ascribes it, if to anyone."""

    asserted: bool
    source: Word | None  # the head of the phrase that names who says or thinks it


_ASSERTED = Stance(True, None)


class Stances:
    """The stances of one graph's words, each worked out once."""

    def __init__(self) -> None:
        self._known: dict[Word | None, Stance] = {None: _ASSERTED}

    def at(self, word: Word | None) -> Stance:
        """The stance of a predicate, or of the clause in which any other word stands."""
        unknown = []
        while word not in self._known:
            unknown.append(word)
            word = word.head  # type: ignore[union-attr]
        stance = self._known[word]
        for lower in reversed(unknown):
            if lower is not None and is_predicate(lower):
                stance = _weakened(lower, self._inherited(lower, stance))
            self._known[lower] = stance
        return stance

    def _inherited(self, predicate: Word, of_head: Stance) -> Stance:
        """The stance that a predicate starts from, which is usually that of its head.

        In "she left, he said", the saying hangs on the report, and takes the stance above that.
        """
        if _is_reporting(predicate) and predicate.head is not None:
            return self._known[predicate.head.head]
        return of_head


def _weakened(predicate: Word, stance: Stance) -> Stance:
    """The stance of a predicate that stands where `stance` holds."""
    if source := _named_source(predicate):
        return Stance(False, source)
    for other in predicate.dependents("parataxis", "advcl"):
        if _is_reporting(other):
            return Stance(False, _speaker(other) or stance.source)
    head = predicate.head
    if head is not None and _is_complement(predicate, head):
        has_source = predicate.relation == "ccomp" or SAYING in head.traits
        return Stance(False, (has_source and _speaker(head)) or stance.source)
    if stance.asserted and _is_uncertain(predicate):
        return Stance(False, stance.source)
    return stance


def _is_complement(predicate: Word, head: Word) -> bool:
    """Whether it is the content of its head, which need not come true: what is said or wanted."""
    if predicate.relation == "xcomp":
        is_verbal = predicate.pos in ("VERB", "AUX") or predicate.has("cop")
        return is_verbal and not _is_achieved(head)
    if predicate.relation == "acl":  # "the claim that", "a plan to"
        return predicate.has("mark") and not predicate.label.startswith("acl:relcl")
    return predicate.relation in ("ccomp", "csubj") or predicate.has("nsubj:outer")


def _is_achieved(verb: Word) -> bool:
    """Whether its infinitive has happened, as that of "began to" has."""
    return ACHIEVING in verb.traits and not is_negated(verb)


def _is_uncertain(predicate: Word) -> bool:
    """Whether a hedge, a mood, a condition, a negated noun or a purpose leaves the clause open."""
    if predicate.has_dependent(HEDGE, "advmod", "aux") or mood_of(predicate) != "statement":
        return True
    if any(clause.has_dependent(IF, "mark") for clause in predicate.dependents("advcl")):
        return True
    if predicate.relation == "acl" and (noun := predicate.head) is not None:
        return is_nobody(noun) or (noun.has("cop") and is_negated(noun))  # "no firm that sells"
    if predicate.relation != "advcl" or not (markers := predicate.dependents("mark")):
        return False
    if any(map(is_finite, verbs_of(predicate))):
        return any(SO_THAT in marker.traits for marker in markers)
    # "After buying" has happened, and "to buy" or "accused of buying" need not have.
    return all(marker.traits.isdisjoint((AFTER, WITHOUT)) for marker in markers)


def _is_reporting(clause: Word) -> bool:
    """Whether it is like "he said" or "as he claims", beside the clause that it reports."""
    is_beside = clause.relation in ("parataxis", "advcl") and SAYING in clause.traits
    return is_beside and clause.has("nsubj") and not clause.has("ccomp", "obj", "xcomp")


def _named_source(predicate: Word) -> Word | None:
    """The X of an "according to X" that hangs on the predicate, if there is one."""
    for word in predicate.dependents("obl"):
        if word.has_dependent(ACCORDING_TO, "case"):
            return word
    return None


def _speaker(saying: Word) -> Word | None:
    """Who says or thinks: the subject of an active verb, or the owner of a noun like "claim"."""
    if saying.pos == "NOUN" and not saying.has("cop"):
        found = saying.dependents("nmod:poss")
    elif is_passive(saying):
        found = saying.dependents(*AGENTS)
    elif saying.has("expl"):
        return None
    else:
        found = subjects(saying)
    return found[0] if found and found[0].relation != "csubj" else None
