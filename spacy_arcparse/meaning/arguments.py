"""The arguments of triples: phrases that are short enough to be the nodes of a graph.

An argument ends where an apposition, a relative clause or an aside begins, at any depth. It never
ends inside a named entity. Conjuncts become arguments of their own where the text says its
predicate of each.
"""

from collections.abc import Sequence

from spacy.attrs import ENT_IOB
from spacy.tokens import Span

from .function_words import AND, BETWEEN, HEDGE, MUTUAL, NEITHER, TOGETHER
from .phrases import extent, follows_copula, is_measure_of
from .predicates import OF_A_CLAUSE, first_conjunct, is_negated
from .word import Word, in_text_order
from .word_graph import NEGATES, WordGraph

_INSIDE_ENTITY = 1  # spaCy's code for a token that continues an entity
# A phrase with one of these relations is always an aside.
_ASIDES = frozenset(["parataxis", "dislocated", "vocative", "discourse", "ref", "list"])
_RELATIVES = ("acl:relcl", "advcl:relcl")
# A phrase with one of these is an aside only if punctuation sets it off.
_MODIFIERS = frozenset(["acl", "advcl", "amod", "advmod", "nmod"])
_OPENS_ASIDE = frozenset([",", ":", "(", "-", "--", "–", "—"])
# Prepositions and conjunctions tie an argument to its sentence, and are no part of it.
_LINKS = frozenset(["case", "mark", "cc"])
_PAIRED = frozenset([*'()[]“”„«»"', "``", "''"])


class Arguments:
    """Finds the Span of the argument that a word heads, and the conjuncts that it splits into."""

    def __init__(self, graph: WordGraph) -> None:
        self._graph = graph
        self._inside: frozenset[int] = frozenset()  # the words that continue an entity
        if graph.doc.has_annotation("ENT_IOB"):
            part = graph.doc[graph.start : graph.start + len(graph.tokens)]
            codes = part.to_array([ENT_IOB]).ravel()
            self._inside = frozenset((codes == _INSIDE_ENTITY).nonzero()[0].tolist())

    def phrase(self, head: Word, predicate: Word | None = None, *, alone: bool = False) -> Span:
        """The Span of the argument that `head` heads.

        It leaves out the clause of `predicate` if that hangs on `head`, as a relative clause does.
        With `alone`, it also leaves out the conjuncts of `head`.
        """
        if not head.children:
            return self._span(range(head.index, head.index + 1))
        branch = None if predicate is None else head.branch_to(predicate)
        if branch is None and head is not predicate and _is_clause(head):
            return self._span(extent(self._graph, head, head.dependents("mark", "cc")))
        without = _LINKS | OF_A_CLAUSE if head is predicate or head.has("cop") else _LINKS
        left_out = []
        for child in head.children:
            if child is branch or (alone and child.relation == "conj"):
                left_out.append(child)
            elif child.relation in without:
                if not (
                    is_measure_of(child, head) or (not alone and _opens_pair(child, predicate))
                ):
                    left_out.append(child)
            elif head is predicate and _is_in_relation(child):
                left_out.append(child)
            elif child.index > head.index:
                self._add_asides(child, left_out)
            elif child.relation == "acl" and self._ends_in_comma(child):  # "Founded by Ada, Acme"
                left_out.append(child)
        return self._span(extent(self._graph, head, left_out))

    def name(self, head: Word, title: Word) -> Span:
        """The name around `head`, after its title."""
        left_out = [
            title,
            *(own for own in head.children if own.relation not in ("flat", "compound")),
        ]
        return self._graph.span(extent(self._graph, head, left_out))

    def conjuncts(self, head: Word, predicate: Word) -> Sequence[Word]:
        """The conjuncts of an argument, `head` among them, if the predicate holds for each.

        It does after "and", and after "or" if it is negated, unless the conjuncts act jointly or
        share a phrase. The result is empty if the argument has to stay whole.
        """
        others = [child for child in head.children if child.relation == "conj"]
        if (
            not others
            or _is_clause(head)
            or head is predicate
            or head.branch_to(predicate) is not None
        ):
            return ()
        for conjunct in others:
            others += [child for child in conjunct.children if child.relation == "conj"]
        links = [link for word in (head, *others) for link in word.dependents("cc")]
        if any(NEITHER in link.traits or NEGATES in link.traits for link in links):
            return ()  # the negation has to stay in sight
        is_sum = bool(links) and all(AND in link.traits for link in links)
        if not (is_sum or (links and is_negated(predicate))) or _acts_jointly(head, predicate):
            return ()
        # In "the founder and CEO of Acme", the last phrase may belong to both.
        for child in head.children:
            is_shared = child.relation not in ("conj", "punct") and not self._is_aside(child)
            if is_shared and child.index > others[0].index:
                return ()
        if any(link.index in self._inside for link in links) or head.has_dependent(NEGATES, "det"):
            return ()
        markers = [marker.form for marker in head.dependents("case")]
        for conjunct in others:
            own_markers = [marker.form for marker in conjunct.dependents("case")]
            if own_markers not in ([], markers) or conjunct.has_dependent(NEGATES, "advmod"):
                return ()
        return sorted([head, *others], key=in_text_order)

    def _add_asides(self, word: Word, asides: list[Word]) -> None:
        """Add the word if it is an aside, and else the asides under it that follow their heads."""
        frontier = [word]
        for own in frontier:
            if self._is_aside(own):
                asides.append(own)
            elif own.relation != "conj" or own.last == own.head.last:  # type: ignore[union-attr]
                # An aside in the middle of a list stays, or the later conjuncts would go with it.
                frontier += [child for child in own.children if child.index > own.index]

    def _ends_in_comma(self, word: Word) -> bool:
        """Whether a comma is the last token of the word's phrase, or the next one after it."""
        return any(own.form == "," for own in self._graph.tokens[word.last : word.last + 2])

    def _is_aside(self, word: Word) -> bool:
        """Whether an argument ends before this word's phrase, as before a relative clause."""
        if word.is_elided or word.relation == "punct":
            return word.is_elided
        opening, before = (
            self._graph.tokens[word.first].form,
            self._graph.tokens[word.first - 1].form,
        )
        if word.relation in _ASIDES or word.label.startswith(_RELATIVES) or opening == "(":
            return True
        if word.relation == "appos":  # "the poet Ada Lee" is one name
            return (
                word.head is None
                or word.head.pos != "NOUN"
                or not _OPENS_ASIDE.isdisjoint((opening, before))
            )
        is_set_off = opening in _OPENS_ASIDE or before == ","
        return is_set_off and word.relation in _MODIFIERS and word.label != "nmod:unmarked"

    def _span(self, indices: range) -> Span:
        """The Span of these words, widened to whole entities.

        Round brackets around the whole are dropped. So is a lone quote or bracket at either end,
        while one in the middle takes in its partner if that is among the next two tokens.
        """
        start, stop, tokens = indices.start, indices.stop, self._graph.tokens
        marks = [word for word in tokens[start:stop] if word.form in _PAIRED]
        if [word.index for word in marks] == [start, stop - 1] and marks[0].form == "(":
            start, stop = start + (stop - start > 2), stop - (stop - start > 2)
        elif len(marks) % 2 and stop - start > 1:
            ahead = [word for word in tokens[stop : stop + 2] if word.pos in ("PUNCT", "")]
            if marks[0].index == start:
                start += 1
            elif marks[-1].index == stop - 1:
                stop -= 1
            elif closer := next((word for word in ahead if word.form in _PAIRED), None):
                stop = closer.index + 1
        while start in self._inside and start:
            start -= 1
        while stop in self._inside:
            stop += 1
        return self._graph.span(range(start, stop))


def _opens_pair(word: Word, predicate: Word | None) -> bool:
    """Whether it is the "neither" of an argument such as "neither Ada nor Bob"."""
    head = word.head
    if word.relation != "cc" or head is None or head is predicate:
        return False
    return head.relation != "conj" and head.has("conj")


def _is_in_relation(word: Word) -> bool:
    """Whether a word under a noun or an adjective goes with its copula, as "not" does."""
    if word.relation != "advmod":
        return False
    return NEGATES in word.traits or HEDGE in word.traits or follows_copula(word)


def _is_clause(head: Word) -> bool:
    """Whether the argument is a whole clause, as what is said is. It then stays whole."""
    return (
        head.pos in ("VERB", "AUX")
        or first_conjunct(head).relation in ("ccomp", "csubj", "advcl")
        or head.has("cop")
        and head.relation == "xcomp"
    )


def _acts_jointly(head: Word, predicate: Word) -> bool:
    """Whether the conjuncts are one party, as in "Ada and Bob met" or "between X and Y".

    The words that show this are listed in `lang/` as `between`, `together` and `mutual_predicates`.
    """
    if head.has_dependent(BETWEEN, "case") or predicate.has_dependent(TOGETHER, "advmod"):
        return True
    is_subject = head not in predicate.dependents("obj", "obl")
    if MUTUAL in predicate.traits:
        # "Ada and Bob met Eve" has its second party in the object.
        return not is_subject or all(word.pos == "PRON" for word in predicate.dependents("obj"))
    if not is_subject:
        return False
    if predicate.pos == "NOUN":  # "are cousins", "are a couple"
        return True
    return any(
        not word.traits.isdisjoint(("PronType=Rcp", TOGETHER))
        or word.has_dependent("PronType=Rcp", "det")
        for word in predicate.dependents("obj", "iobj", "obl", "expl")
    )
