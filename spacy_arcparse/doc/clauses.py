"""Who did what to whom."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from .excerpts import excerpt
from .graph import EmptyNode, Node, require_graph
from .multiword import form_of, written_word
from .phrases import Phrases, has_relation

_SUBJECTS = ("nsubj", "csubj")
_CLAUSES = ("root", "conj", "parataxis", "ccomp", "xcomp", "csubj", "advcl", "acl")
_AGENTS = ("obl:agent", "nmod:agent")
# What a noun or an adjective has because it is a predicate.
_OF_A_CLAUSE = (
    *_SUBJECTS,
    *("aux", "cop", "mark", "cc", "expl", "obl", "advcl", "ccomp", "conj"),
    *("discourse", "dislocated", "parataxis", "vocative"),
)
# For words without features, and for treebanks that give these none.
_NEGATIONS = frozenset(
    """
    not n't n’t never neither nor nicht nie niet nooit ikke inte ei ne n' n’ pas jamais no nunca não
    non nu не ні δεν לא tidak không değil 不 没 没有 未 ない ず 않 안
    """.split()  # noqa: SIM905
)
# Their dictionaries have `abstürzen` where an English one has `give up`.
_PARTICLE_FIRST = ("af", "de", "hu", "lb", "nl")
_COMPOUND_MARK = re.compile("[#_]")
_NOT_ONLY = frozenset({"only", "nur", "seulement", "solo", "sólo", "só", "alleen", "только"})


class Clause(NamedTuple):
    predicate: Span  # a verb up to its particle, or the phrase that a copula predicates
    subject: Span | None  # of a passive, the doer
    object: Span | None
    indirect_object: Span | None
    obliques: list[tuple[str, Span]]  # each after its marker, such as "in", or ""
    negated: bool
    lemma: str  # of the predicate's head with its particle, as a dictionary has it
    copula: Span | None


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
        self._dependents = self._phrases.dependents

    def clauses(self) -> Iterator[Clause]:
        for node in self._graph.nodes:
            place = self._start + (node.anchor.i if isinstance(node, EmptyNode) else node.i)
            is_inside = self._span.start <= place < self._span.end
            if is_inside and self._is_predicate(node) and (word := self._word_of(node)) is not None:
                yield self._clause(node, word)

    def _is_predicate(self, node: Node) -> bool:
        if self._dependents(node, *_SUBJECTS, "obj", "iobj", "cop"):
            return True
        return node.pos_ == "VERB" and has_relation(self._label_of(node), *_CLAUSES)

    def _word_of(self, node: Node | None) -> Token | None:
        """An elided predicate repeats the one that it hangs on."""
        while isinstance(node, EmptyNode):
            node = self._head_of(node)
        return node

    def _clause(self, node: Node, word: Token) -> Clause:
        agents = self._dependents(node, *_AGENTS)
        subjects = self._subjects(node)
        objects = self._dependents(node, "obj") or self._dependents(node, "ccomp")
        indirect = self._dependents(node, "iobj")
        if self._is_passive(node, word):
            # In "she was given a book", the subject is the one who receives.
            objects, indirect = (objects, indirect or subjects) if objects else (subjects, indirect)
            subjects = agents
        obliques = [
            (self._marker(head, node), self._argument(head, node))
            for head in self._topmost(self._dependents(node, "obl"))
            if head not in subjects
        ]
        copulas = self._dependents(node, "cop")
        particles = self._dependents(node, "compound:prt")
        return Clause(
            self._predicate(word, particles),
            self._role(subjects, node),
            self._role(objects, node),
            self._role(indirect, node),
            obliques,
            self._is_negated(node),
            _dictionary_form(word, particles, self._span.doc.lang_),
            self._as_span(range(copulas[0].i, copulas[0].i + 1)) if copulas else None,
        )

    def _subjects(self, node: Node) -> list[Token]:
        """In "the problem is that she left", the outer subject is not the one who left."""
        outer = self._dependents(node, "nsubj:outer", "csubj:outer")
        subjects = [word for word in self._dependents(node, *_SUBJECTS) if word not in outer]
        # A participle, as in "a book written by Ada", has no edge to its noun.
        is_participle = self._label_of(node) == "acl" and not self._dependents(node, "mark")
        if not subjects and is_participle and isinstance(noun := self._head_of(node), Token):
            return [noun]
        return subjects

    def _is_passive(self, node: Node, word: Token) -> bool:
        signs = self._dependents(
            node, "aux:pass", "expl:pass", "nsubj:pass", "csubj:pass", *_AGENTS
        )
        return bool(signs) or "Voice=Pass" in word.morph

    def _is_negated(self, node: Node) -> bool:
        if isinstance(node, Token) and "Polarity=Neg" in node.morph:
            return True
        if any(map(_negates, self._dependents(node, "advmod", "aux", "cop", "det", "cc"))):
            return True
        longer = (word for word in self._dependents(node, "advmod") if word.lower_ == "longer")
        if any(map(self._is_negated, longer)):
            return True
        first = self._head_of(node)
        return (
            first is not None and self._shares_auxiliaries(node, first) and self._is_negated(first)
        )

    def _shares_auxiliaries(self, node: Node, first: Node) -> bool:
        """In "did not sing or dance", all that stands before the first verb holds for both."""
        own, of_first = (set(self._dependents(verb, "aux", "cop")) for verb in (node, first))
        return (
            has_relation(self._label_of(node), "conj")
            and bool(of_first)
            and own <= of_first
            and self._subjects(node) == self._subjects(first)
            and not (isinstance(node, Token) and "VerbForm=Fin" in node.morph)
            and not any(word.lower_ == "but" for word in self._dependents(node, "cc"))
        )

    def _predicate(self, word: Token, particles: list[Token]) -> Span:
        if word.pos_ in ("VERB", "AUX") or not (word.pos_ or self._dependents(word, "cop")):
            indices = [part.i for part in (word, *particles)]
            return self._as_span(range(min(indices), max(indices) + 1))
        extent = self._phrases.extent(word, _OF_A_CLAUSE)
        adverbs = self._dependents(word, "advmod")
        negations = [own.i for own in adverbs if own.i < word.i and _negates(own)]
        return self._as_span(range(max([extent.start, *(i + 1 for i in negations)]), extent.stop))

    def _role(self, heads: list[Token], predicate: Node) -> Span | None:
        return self._argument(self._topmost(heads)[0], predicate) if heads else None

    def _topmost(self, heads: list[Token]) -> list[Token]:
        """A conjunct is part of the phrase of the one before it."""
        return [
            head
            for head in heads
            if not (has_relation(self._label_of(head), "conj") and self._head_of(head) in heads)
        ] or heads

    def _argument(self, head: Token, predicate: Node) -> Span:
        """The noun of a relative clause comes without that clause, and without its own."""
        is_outside = self._phrases.branch_to(head, predicate) is not None
        without = ["cc"]
        if is_outside or not self._is_predicate(head):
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

    def _label_of(self, node: Node) -> str:
        edge = self._phrases.attachments.get(node)
        return edge.label if edge else ""

    def _head_of(self, node: Node) -> Node | None:
        edge = self._phrases.attachments.get(node)
        return edge.head if edge else None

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
    if language not in _PARTICLE_FIRST:
        return " ".join(["".join(parts), *others])
    forms = (form_of(particle).lower() for particle in particles)
    return "".join(
        [*(form for form in forms if not lemma.startswith((f"{form}_", f"{form}#"))), *parts]
    )


def _negates(word: Token) -> bool:
    is_negative = "Polarity=Neg" in word.morph or "PronType=Neg" in word.morph
    following = word.doc[word.i + 1 : word.i + 2].text.lower()
    return (is_negative or form_of(word).lower() in _NEGATIONS) and following not in _NOT_ONLY
