"""Facts as triples of a subject, a relation and an object.

`propositions.py` and `noun_propositions.py` find what each word states, `arguments.py` gives the
Spans, and `stance.py` says whether the writer asserts it. The rules read UD's universal labels and
the word lists in `lang`, so they serve every language.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .arguments import Arguments
from .function_words import HEDGE
from .noun_propositions import of_apposition, of_nominalisation, title_of
from .plain import marked_as_dicts, span_as_dict
from .predicates import is_participle_with_doer, is_predicate
from .propositions import BE, Proposition, of_predicate
from .stance import Stances
from .word import Word, in_text_order
from .word_graph import WordGraph


class Triple(NamedTuple):
    """One statement of the text. Its fields `negated`, `modal` and `asserted` qualify it."""

    subject: Span
    relation: str  # its words in lower case, or "be" where the text has no verb
    object: Span
    lemma: str  # the relation as a key for a graph: "buy", "work for", "founded by"
    context: list[tuple[str, Span]]  # further arguments, each after its marker, such as "in", or ""
    negated: bool
    modal: Span | None
    source: Span | None  # who says or thinks it
    asserted: bool  # false under a question, command, condition, wish, plan, report or hedge
    confidence: float  # the product of those of the edges to its predicate, subject and object

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain JSON values. A Span is its text with its character offsets."""
        plain = {
            name: span_as_dict(value) if isinstance(value, Span) else value
            for name, value in self._asdict().items()
        }
        return plain | {"context": marked_as_dicts(self.context)}


def triples(doclike: Doc | Span) -> list[Triple]:
    """The facts that the text states, in its order. It reads the enhanced graph.

    A Span gives the triples whose relation stands in it. Their arguments may lie outside it.
    """
    return list(_Reader(WordGraph(doclike)).triples())


class _Reader:
    """Asks each word of a graph what it states, and turns the answers into triples."""

    def __init__(self, graph: WordGraph) -> None:
        self._graph = graph
        self._arguments = Arguments(graph)
        self._stances = Stances()

    def triples(self) -> Iterator[Triple]:
        graph = self._graph
        stating = [word for word in graph.top_down if word.children or word.relation == "appos"]
        for word in sorted(stating, key=in_text_order):
            if word.index not in graph.asked:
                continue
            if "nmod:desc" in word.by_relation and (title := title_of(word)):
                yield self._of_title(word, title)
            if word.relation == "appos":
                yield from self._spelled_out(of_apposition(word))
            if "nmod:poss" in word.by_relation:
                yield from self._spelled_out(of_nominalisation(word, graph.language))
            if is_predicate(word) or is_participle_with_doer(word):
                yield from self._spelled_out(of_predicate(word, graph.language))

    def _spelled_out(self, proposition: Proposition | None) -> Iterator[Triple]:
        """A triple for each pair of a subject and an object, once their conjuncts are split."""
        if proposition is None:
            return
        predicate, (markers, main_object) = proposition.predicate, proposition.object
        marker = self._text(markers)
        relation = f"{self._text(proposition.relation) or BE} {marker}".rstrip()
        lemma = f"{proposition.lemma} {marker}".rstrip()
        context = [
            (self._text(markers), self._arguments.phrase(head, predicate))
            for markers, head in proposition.context
        ]
        modal = self._graph.word_span(proposition.modal)
        asserted, source = self._stance(predicate)
        asserted &= not predicate.has_dependent(HEDGE, "amod")  # "Acme's planned sale of Globex"
        objects = self._nodes(main_object, predicate)
        for head in proposition.subjects:
            for subject, subject_confidence in self._nodes(head, predicate):
                for its_object, object_confidence in objects:
                    confidence = _confidence(predicate) * subject_confidence * object_confidence
                    yield Triple(
                        *(subject, relation, its_object, lemma, list(context)),
                        *(proposition.negated, modal, source, asserted, confidence),
                    )

    def _of_title(self, name: Word, title: Word) -> Triple:
        asserted, source = self._stance(name)
        subject, its_object = self._arguments.name(name, title), self._arguments.phrase(title)
        confidence = _confidence(title)
        return Triple(subject, BE, its_object, BE, [], False, None, source, asserted, confidence)

    def _nodes(self, head: Word, predicate: Word) -> list[tuple[Span, float]]:
        """The argument, or each of its conjuncts, with the confidence of the edges to it."""
        confidence = 1.0 if head is predicate else _confidence(head, predicate)
        if not (conjuncts := self._arguments.conjuncts(head, predicate)):
            return [(self._arguments.phrase(head, predicate), confidence)]
        return [
            (
                self._arguments.phrase(conjunct, predicate, alone=True),
                confidence * (1.0 if conjunct is head else _confidence(conjunct)),
            )
            for conjunct in conjuncts
        ]

    def _stance(self, word: Word) -> tuple[bool, Span | None]:
        asserted, source = self._stances.at(word)
        return asserted, None if source is None else self._arguments.phrase(source, word)

    def _text(self, words: Sequence[Word]) -> str:
        """The words' forms with spaces between, except where the text joins them: "didn't"."""
        if len(words) < 2:
            return words[0].form if words else ""
        pieces = [words[0].form]
        for previous, word in pairwise(words):
            is_joined = word.index == previous.index + 1 and self._graph.is_joined(previous)
            pieces.append(word.form if is_joined else f" {word.form}")
        return "".join(pieces)


def _confidence(word: Word, head: Word | None = None) -> float:
    """The confidence of the edge from `head` to the word if there is one, and else of the word's
    attachment. An edge that was given and not predicted counts as certain."""
    confidence = word.confidence
    if head is not None and word.head is not head:
        confidence = next((edge[2] for edge in head.edges if edge[0] is word), confidence)
    return 1.0 if confidence is None else confidence
