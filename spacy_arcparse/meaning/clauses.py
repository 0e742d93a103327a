"""Who did what to whom."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..doc.excerpts import excerpt
from ..doc.graph import EmptyNode, Node, require_graph
from ..doc.multiword import form_of, written_word
from ..lang import facts_of
from .function_words import MEASURES, TO
from .phrases import Phrases, has_relation
from .predicates import SUBJECTS, Mood, Predicates, negates

_AGENTS = ("obl:agent", "nmod:agent")
# What a noun or an adjective has because it is a predicate.
_OF_A_CLAUSE = (
    *SUBJECTS,
    *("aux", "cop", "mark", "cc", "expl", "obl", "advcl", "ccomp", "conj"),
    *("discourse", "dislocated", "parataxis", "vocative"),
)
_COMPOUND_MARK = re.compile("[#_]")


class Clause(NamedTuple):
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


def clauses(doclike: Doc | Span) -> list[Clause]:
    """A clause for each predicate, in the order of the text. It reads the enhanced graph.

    The arguments of a Span's predicates may lie outside it.
    """
    span = doclike[:] if isinstance(doclike, Doc) else doclike
    return list(_Reader(span).clauses())


class _Reader:
    def __init__(self, span: Span) -> None:
        self._span = span
        doc, self._start = excerpt(span)
        self._graph = require_graph(doc, span.doc)
        self._phrases = Phrases(self._graph)
        self._predicates = Predicates(self._phrases)
        self._dependents = self._phrases.dependents

    def clauses(self) -> Iterator[Clause]:
        found: dict[Node | None, Clause] = {}
        # From the root down, so that a clause's parent is there before it.
        for node in dict.fromkeys([*self._phrases.attachments, *self._graph.nodes]):
            if self._predicates.is_predicate(node) and (word := self._word_of(node)) is not None:
                found[node] = self._clause(node, word, found.get(self._predicates.governor(node)))
        for node in filter(found.__contains__, self._graph.nodes):
            place = self._start + (node.anchor.i if isinstance(node, EmptyNode) else node.i)
            if self._span.start <= place < self._span.end:
                yield found[node]

    def _word_of(self, node: Node | None) -> Token | None:
        """An elided predicate repeats the one that it hangs on."""
        while isinstance(node, EmptyNode):
            node = self._phrases.head_of(node)
        return node

    def _clause(self, node: Node, word: Token, parent: Clause | None) -> Clause:
        predicates, is_passive = self._predicates, self._is_passive(node, word)
        subjects = predicates.subjects(node)
        indirect = self._recipients(
            node, is_passive or bool(self._dependents(node, "obj", "ccomp"))
        )
        objects = [own for own in self._dependents(node, "obj") if own not in indirect]
        objects = objects or self._dependents(node, "ccomp")
        if is_passive:
            # In "she was given a book", the subject is the one who receives.
            objects, indirect = (objects, indirect or subjects) if objects else (subjects, indirect)
            subjects = self._doers(node)
        obliques = [
            (self._marker(head, node), self._argument(head, node))
            for head in self._topmost(self._dependents(node, "obl"))
            if head not in subjects and head not in indirect
        ]
        particles = self._dependents(node, "compound:prt")
        mood, person = predicates.mood(node), predicates.agreement(node, "Person")
        if mood == "command" and person != "1" and not subjects:
            person = "2"  # also where the form is a polite third person
        return Clause(
            predicate=self._predicate(word, particles),
            subject=self._role(subjects, node),
            object=self._role(objects, node),
            indirect_object=self._role(indirect, node),
            obliques=obliques,
            negated=predicates.is_negated(node),
            lemma=_dictionary_form(word, particles, self._span.doc.lang_),
            copula=self._word(next(iter(self._dependents(node, "cop")), None)),
            parent=parent,
            modal=self._word(predicates.modal(node)),
            mood=mood,
            person=int(person) if person and person.isdecimal() else None,
            number=predicates.agreement(node, "Number"),
        )

    def _doers(self, node: Node) -> list[Token]:
        """In "reduced by 50%", English treebanks have an agent."""
        return [
            word
            for word in self._dependents(node, *_AGENTS)
            if not (word.pos_ in ("NUM", "SYM") or word in MEASURES)
            or self._dependents(word, "nmod")
        ]

    def _recipients(self, node: Node, has_object: bool) -> list[Token]:
        """Treebanks differ on whether a dative is an `iobj`, an `obj` or an `obl:arg`."""
        found = self._dependents(node, "iobj")
        if len(objects := self._topmost(self._dependents(node, "obj"))) > 1:
            found += [word for word in objects if "Case=Dat" in word.morph][: len(objects) - 1]
        for word in self._dependents(node, "obl:arg"):
            markers = self._dependents(word, "case")
            is_dative = any(
                "Case=Dat" in own.morph for own in (word, *self._dependents(word, "det"))
            )
            if (markers[0] in TO and (has_object or is_dative)) if markers else is_dative:
                found.append(word)
        # In Spanish "le di el libro a María", the pronoun only doubles the name.
        return sorted(found, key=lambda word: word.pos_ == "PRON")

    def _is_passive(self, node: Node, word: Token) -> bool:
        signs = self._dependents(
            node, "aux:pass", "expl:pass", "nsubj:pass", "csubj:pass", *_AGENTS
        )
        return bool(signs) or "Voice=Pass" in word.morph

    def _predicate(self, word: Token, particles: list[Token]) -> Span:
        if word.pos_ in ("VERB", "AUX") or not (word.pos_ or self._dependents(word, "cop")):
            indices = [part.i for part in (word, *particles)]
            return self._as_span(range(min(indices), max(indices) + 1))
        extent = self._phrases.extent(word, _OF_A_CLAUSE)
        adverbs = self._dependents(word, "advmod")
        negations = [own.i for own in adverbs if own.i < word.i and negates(own)]
        return self._as_span(range(max([extent.start, *(i + 1 for i in negations)]), extent.stop))

    def _role(self, heads: list[Token], predicate: Node) -> Span | None:
        return self._argument(self._topmost(heads)[0], predicate) if heads else None

    def _topmost(self, heads: list[Token]) -> list[Token]:
        """A conjunct is part of the phrase of the one before it."""
        return [
            head
            for head in heads
            if not (
                has_relation(self._phrases.label_of(head), "conj")
                and self._phrases.head_of(head) in heads
            )
        ] or heads

    def _argument(self, head: Token, predicate: Node) -> Span:
        """The noun of a relative clause comes without that clause, and without its own."""
        is_outside = self._phrases.branch_to(head, predicate) is not None
        without = ["cc"]
        if is_outside or not self._predicates.is_predicate(head):
            without += ["case", "mark"]
        if is_outside:
            without.append("ref")
        if is_outside and self._dependents(head, "cop"):
            without += _OF_A_CLAUSE
        return self._as_span(self._phrases.extent(head, without, beside=predicate))

    def _marker(self, head: Token, predicate: Node) -> str:
        """In "the house in which she lives", it stands on the pronoun."""
        marked = [head]
        if self._phrases.branch_to(head, predicate) is not None:
            marked = self._dependents(head, "ref")[:1]
        markers = [marker for word in marked for marker in self._dependents(word, "case")]
        words = [word for one in markers for word in (one, *self._dependents(one, "fixed"))]
        return " ".join(form_of(word).lower() for word in words)

    def _word(self, word: Token | None) -> Span | None:
        return None if word is None else self._as_span(range(word.i, word.i + 1))

    def _as_span(self, indices: range) -> Span:
        """In whole written words, since half of `du` is no text that a reader knows. Only a pronoun
        that is written onto its verb stands alone."""
        span = self._span.doc[self._start + indices.start : self._start + indices.stop]
        if all(word.pos_ == "PRON" and word.text == form_of(word) for word in span):
            return span
        return span.doc[written_word(span[0]).start : written_word(span[-1]).stop]


def _dictionary_form(word: Token, particles: list[Token], language: str) -> str:
    """Without the marks that a treebank puts between the parts of a compound."""
    lemma, *others = (part.lemma_ or form_of(part).lower() for part in (word, *particles))
    parts = _COMPOUND_MARK.split(lemma) if word.text.isalpha() else [lemma]
    if not facts_of(language).cites_particle_first:
        return " ".join(["".join(parts), *others])
    forms = (form_of(particle).lower() for particle in particles)
    return "".join(
        [*(form for form in forms if not lemma.startswith((f"{form}_", f"{form}#"))), *parts]
    )
