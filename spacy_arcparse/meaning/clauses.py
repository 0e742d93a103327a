"""Who did what to whom: a `Clause` for each predicate, with its arguments as whole phrases."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .function_words import MEASURE, TO
from .mood import Mood, mood_of
from .phrases import dictionary_form, extent, marker_words, topmost, written
from .plain import marked_as_dicts, span_as_dict
from .predicates import (
    AGENTS,
    OF_A_CLAUSE,
    agreement,
    governor,
    is_negated,
    is_passive,
    is_predicate,
    modal,
    subjects,
)
from .word import Word
from .word_graph import NEGATES, WordGraph


class Clause(NamedTuple):
    """A predicate with its arguments. A passive has the roles that its active would have."""

    predicate: Span  # a verb up to its particle, or the phrase that a copula predicates
    subject: Span | None  # of a passive, the doer
    object: Span | None
    indirect_object: Span | None
    obliques: list[tuple[str, Span]]  # each after its marker, such as "in", or ""
    negated: bool
    lemma: str  # of the predicate's head with its particle, as a dictionary has it
    copula: Span | None
    parent: "Clause | None"  # the one that it depends on
    modal: Span | None
    mood: Mood
    person: int | None  # of the grammatical subject, written or not
    number: str | None  # as in UD: "Sing", "Plur"

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain JSON values. A Span is its text with its character offsets in the
        Doc, and the parent is its predicate."""
        fields = self._asdict() | {"parent": self.parent and self.parent.predicate}
        plain = {
            name: span_as_dict(value) if isinstance(value, Span) else value
            for name, value in fields.items()
        }
        return plain | {"obliques": marked_as_dicts(self.obliques)}


def clauses(doclike: Doc | Span) -> list[Clause]:
    """A clause for each predicate, in the order of the text. It reads the enhanced graph.

    The arguments of a Span's predicates may lie outside it.
    """
    graph = WordGraph(doclike)
    found: dict[Word | None, Clause] = {}
    predicates = []
    for predicate in filter(is_predicate, graph.top_down):  # a parent is there before its clauses
        if (word := written(predicate)) is not None:
            found[predicate] = _clause(graph, predicate, word, found.get(governor(predicate)))
            predicates.append(predicate)
    predicates.sort(key=lambda own: (own.index, own.is_elided))
    return [found[predicate] for predicate in predicates if predicate.index in graph.asked]


def _clause(graph: WordGraph, predicate: Word, word: Word, parent: Clause | None) -> Clause:
    """The predicate's clause. `word` is the predicate, or if that is elided, the one it repeats."""
    passive = is_passive(predicate) or "Voice=Pass" in word.traits
    doers = subjects(predicate)
    recipients: Sequence[Word] = _recipients(predicate, passive or predicate.has("obj", "ccomp"))
    objects: Sequence[Word] = [own for own in predicate.dependents("obj") if own not in recipients]
    objects = objects or predicate.dependents("ccomp")
    if passive:
        # In "she was given a book", the subject is the one who receives.
        objects, recipients = (objects, recipients or doers) if objects else (doers, recipients)
        doers = _agents(predicate)
    obliques = [
        (
            " ".join(marker.form for marker in marker_words(head, predicate)),
            _argument(graph, head, predicate),
        )
        for head in topmost(predicate.dependents("obl"))
        if head not in doers and head not in recipients
    ]
    particles = predicate.dependents("compound:prt")
    mood, person = mood_of(predicate), agreement(predicate, "Person")
    if mood == "command" and person != "1" and not doers:
        person = "2"  # also where the form is a polite third person
    return Clause(
        predicate=_predicate_span(graph, word, particles),
        subject=_role(graph, doers, predicate),
        object=_role(graph, objects, predicate),
        indirect_object=_role(graph, recipients, predicate),
        obliques=obliques,
        negated=is_negated(predicate),
        lemma=dictionary_form(word, particles, graph.language),
        copula=graph.word_span(next(iter(predicate.dependents("cop")), None)),
        parent=parent,
        modal=graph.word_span(modal(predicate)),
        mood=mood,
        person=int(person) if person and person.isdecimal() else None,
        number=agreement(predicate, "Number"),
    )


def _agents(predicate: Word) -> list[Word]:
    """The doers of a passive, without amounts such as that of "reduced by 50%", which English
    treebanks also label as agents."""
    return [
        word
        for word in predicate.dependents(*AGENTS)
        if not (word.pos in ("NUM", "SYM") or MEASURE in word.traits) or word.has("nmod")
    ]


def _recipients(predicate: Word, has_object: bool) -> list[Word]:
    """The indirect objects, with pronouns last. Treebanks differ on whether a dative is an `iobj`,
    an `obj` or an `obl:arg`."""
    found = list(predicate.dependents("iobj"))
    if len(objects := topmost(predicate.dependents("obj"))) > 1:
        found += [word for word in objects if "Case=Dat" in word.traits][: len(objects) - 1]
    for word in predicate.dependents("obl:arg"):
        markers = word.dependents("case")
        is_dative = "Case=Dat" in word.traits or word.has_dependent("Case=Dat", "det")
        if (TO in markers[0].traits and (has_object or is_dative)) if markers else is_dative:
            found.append(word)
    # In Spanish "le di el libro a María", the pronoun only doubles the name.
    return sorted(found, key=lambda word: word.pos == "PRON")


def _predicate_span(graph: WordGraph, word: Word, particles: Sequence[Word]) -> Span:
    """The Span from a verb to its particles, or the phrase that a copula predicates."""
    if word.pos in ("VERB", "AUX") or not (word.pos or word.has("cop")):
        indices = [part.index for part in (word, *particles)]
        return graph.span(range(min(indices), max(indices) + 1))
    left_out = [
        child
        for child in word.children
        if child.relation in OF_A_CLAUSE
        or (child.relation == "advmod" and NEGATES in child.traits and child.index < word.index)
    ]
    return graph.span(extent(graph, word, left_out))


def _role(graph: WordGraph, heads: Sequence[Word], predicate: Word) -> Span | None:
    """The phrase of the first of the words that may fill a role, or None if there are none."""
    return _argument(graph, topmost(heads)[0], predicate) if heads else None


def _argument(graph: WordGraph, head: Word, predicate: Word) -> Span:
    """The whole phrase of an argument, without its preposition.

    If the predicate is in a relative clause on `head`, that clause is left out. So are the subject
    and copula of `head`: "Acme is a firm that sells fans" gives "a firm".
    """
    branch = head.branch_to(predicate)
    without = {"cc"}
    if branch is not None or not is_predicate(head):
        without |= {"case", "mark"}
    if branch is not None:
        without |= {"ref", *(OF_A_CLAUSE if head.has("cop") else ())}
    left_out = [
        child
        for child in head.children
        if child is branch or (child.relation in without and not child.label.startswith("cc:pre"))
    ]
    return graph.span(extent(graph, head, left_out))
