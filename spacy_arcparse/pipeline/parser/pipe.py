"""The `arc_parser` pipe: its options, and how it predicts.

A batch is encoded once. The parser cuts it into sentences, keeping to the boundaries and arcs that
the user has fixed, and decodes a labelled tree for each. It writes the trees and their confidences
to the Docs, and hands them over to the splitter. How the pipe learns is in learning.py.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ...arrays import Indices
from ...doc.tokens import Tokens
from ...doc.trees import Trees, write_trees
from ...errors import InputError
from ...meaning.noun_chunks import offer_ud_noun_chunks, ud_noun_chunks
from ...runtime.network import network_of
from ..base import Scorer, check_choice, check_max_length
from ..handover import PARSED, ParsedBatch
from ..head import Encoded, Head
from ..segmentation import Probabilities, after_final_marks, binding_flags, by_punctuation, segment
from . import decoding
from .constraints import Constraints, constraints_by_doc
from .conventions import TOLERATED
from .forest import Decoding, Parse, Request, UnsatisfiableError
from .gaps import line_starts
from .learning import LearningParser
from .results import ScoredTree, scored_tree, write_confidences
from .screening import UdChecker

# The key in `cfg["calibration"]` of the probability above which a sentence starts, stored as a list
# of one number. The option of this name overrules it.
BOUNDARY_THRESHOLD = "boundary_threshold"
# Until training has shown this many boundaries inside Docs, punctuation decides on sentences.
_BOUNDARIES_TO_LEARN = 200


class _Parsed(NamedTuple):
    """What `predict` passes to `set_annotations`."""

    tokens: Tokens
    trees: Trees
    parse: Parse
    handed_over: dict[str, Any]


class ArcParser(LearningParser):
    """A graph-based dependency parser that also finds sentence boundaries."""

    def __init__(
        self,
        nlp: Language,
        model: Head,
        name: str,
        *,
        decoder: str | None,
        loss: str | None,
        filter_loss: bool,
        mbr: bool,
        pseudo_projective: bool,
        unique_arguments: bool,
        max_length: int,
        noun_chunks: bool,
        layout: bool,
        lines_are_paragraphs: bool,
        boundary_threshold: float | None,
        valid_ud: bool | None,
        scorer: Scorer | None,
    ) -> None:
        self.max_length = check_max_length(max_length)
        chosen = _choose_decoding(
            model,
            decoder=decoder,
            loss=loss,
            filter_loss=filter_loss,
            mbr=mbr,
            unique_arguments=unique_arguments,
        )
        if boundary_threshold is not None and not 0 < boundary_threshold < 1:
            raise ValueError(f"boundary_threshold lies between 0 and 1, not {boundary_threshold}.")
        self._boundary_threshold = boundary_threshold
        self._lines_are_paragraphs, self._valid_ud = lines_are_paragraphs, valid_ud
        self.ud_noun_chunks = noun_chunks  # `_join` reads it while the base class is set up
        super().__init__(
            nlp,
            model,
            name,
            decoding=chosen,
            pseudo_projective=pseudo_projective,
            layout=layout,
            scorer=scorer,
        )

    def predict(self, docs: Iterable[Doc]) -> _Parsed | None:
        """The batch's sentences with their parses, or None if it has no words."""
        if not (batch := self._encode(docs)):
            return None
        tokens = batch.tokens
        constraints = constraints_by_doc(tokens)
        sentences = self._find_sentences(batch, tokens, constraints)
        fixed = _requests(tokens, sentences, constraints)
        labels = self._labels.including(
            label for own in constraints.values() for label in own.labels.values()
        )
        checker = self._checker(tokens)
        try:
            parse = decoding.parse(batch, sentences, fixed, labels, self._decoding, checker)
        except UnsatisfiableError as error:
            number, _ = tokens.locate(error.request.rows[0])
            raise constraints[number].unsatisfiable(error.request, tokens.bounds[number]) from None
        trees = Trees(sentences, parse.heads, parse.labels, labels.written)
        return _Parsed(tokens, trees, parse, batch.handed_over)

    def set_annotations(self, docs: Iterable[Doc], scores: _Parsed | None) -> None:
        """Write the sentences, trees and confidences that `predict` has found to the Docs."""
        docs = list(docs)
        if self.ud_noun_chunks:
            for doc in docs:
                doc.noun_chunks_iterator = ud_noun_chunks
        if scores is None:
            return
        tokens, trees, parse, handed_over = scores
        tokens = tokens if tokens.docs == docs else Tokens(docs)
        syntax = write_trees(tokens, trees, tokens.flags)
        confidences = write_confidences(tokens, trees.sentences, parse, self.cfg["calibration"])
        sizes = [len(doc.user_data) for doc in docs]
        handed_over[PARSED] = ParsedBatch(trees, confidences, syntax, sizes)

    def best_trees(self, sentence: Span | Doc, k: int = 3) -> list[ScoredTree]:
        """The `k` best trees of a sentence, or as many as it has. The first is the normal parse.

        A score is the tree's log probability; with `mbr`, its expected number of right heads.
        """
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}.")
        span = sentence[:] if isinstance(sentence, Doc) else sentence
        tokens = Tokens([span.doc])
        is_inside = (span.start <= tokens.words.rows) & (tokens.words.rows < span.end)
        if (binding_flags(tokens)[is_inside][1:] == 1).any():
            raise ValueError("best_trees takes one sentence: call it for each of doc.sents.")
        if not len(words := tokens.words.rows[is_inside]):
            return []
        if len(words) > self._word_limit:
            raise InputError(f"the sentence is longer than the limit of {self._word_limit:,} words")
        constraints, batch = Constraints(span.doc), self._encode([span.doc])
        assert batch is not None
        request = constraints.request(words, first_row=0)
        labels, checker = self._labels.including(request.labels.values()), self._checker(tokens)
        try:
            parses = decoding.best_parses(batch, request, labels, self._decoding, checker, k)
        except UnsatisfiableError:
            raise constraints.unsatisfiable(request, first_row=0) from None
        return [
            scored_tree(span, words.tolist(), parse.heads, labels.to_names(parse.labels), score)
            for score, parse in parses
        ]

    def boundary_probabilities(self, docs: Sequence[Doc]) -> Probabilities | None:
        """The probability [words] that a sentence starts at each word.

        The result is None if the Docs have no words, or if training has shown the network too few
        boundaries for it to decide on them.
        """
        if self.cfg["boundaries_seen"] < _BOUNDARIES_TO_LEARN or not (batch := self._encode(docs)):
            return None
        return decoding.boundary_probabilities(batch)

    def _join(self, nlp: Language) -> None:
        super()._join(nlp)
        if self.ud_noun_chunks:
            offer_ud_noun_chunks(nlp)

    def _find_sentences(
        self, batch: Encoded, tokens: Tokens, constraints: dict[int, Constraints]
    ) -> list[Indices]:
        """The rows of each sentence's words. Where the Docs leave a boundary open, the network
        decides, or punctuation if the network has not learned boundaries."""
        rows, flags, threshold = tokens.words.rows, binding_flags(tokens), 0.5
        if flags.all():
            probabilities: Probabilities = np.zeros(len(rows))
        elif self.cfg["boundaries_seen"] < _BOUNDARIES_TO_LEARN:
            probabilities = by_punctuation(tokens)
        else:
            probabilities = decoding.boundary_probabilities(batch)
            probabilities[after_final_marks(tokens)] = 1
            [threshold] = self.cfg["calibration"].get(BOUNDARY_THRESHOLD, [threshold])
            threshold = self._option("boundary_threshold", self._boundary_threshold, threshold)
        for number, fixed in constraints.items():
            first, end = tokens.bounds[number : number + 2]
            words = slice(*rows.searchsorted([first, end]))
            fixed.bind_boundaries(rows[words] - first, flags[words], probabilities[words])
        if self._lines_are_paragraphs:
            probabilities[list(line_starts(tokens))] = 1
        return segment(tokens, flags, probabilities, self.max_length, self._word_limit, threshold)

    def _checker(self, tokens: Tokens) -> UdChecker | None:
        """The checker of UD's rules for these tokens, or None if `valid_ud` is off."""
        if not self._option("valid_ud", self._valid_ud, False):
            return None
        return UdChecker.read(tokens, self.cfg["copulas"], self.cfg[TOLERATED])


def _choose_decoding(
    model: Head,
    *,
    decoder: str | None,
    loss: str | None,
    filter_loss: bool,
    mbr: bool,
    unique_arguments: bool,
) -> Decoding:
    """Check the pipe's options against its architecture, which also supplies their defaults."""
    settings = network_of(model).settings
    second_order, has_filter = "sibling_width" in settings, "kept_heads" in settings
    decoders = ["eisner"] if second_order else ["chu_liu_edmonds", "eisner"]
    losses = ["crf"] if second_order else ["local", "crf"]
    check_choice("decoder for this architecture", decoder := decoder or decoders[0], decoders)
    check_choice("loss for this architecture", loss := loss or losses[0], losses)
    if not filter_loss and not has_filter:
        raise ValueError("This architecture has no filter, so remove filter_loss = false.")
    return Decoding(
        projective=decoder == "eisner",
        crf=loss == "crf",
        second_order=second_order,
        mbr=mbr,
        unique_arguments=unique_arguments,
        filter_loss=filter_loss and has_filter,
    )


def _requests(
    tokens: Tokens, sentences: list[Indices], constraints: dict[int, Constraints]
) -> dict[int, Request]:
    """By its number, a request for each sentence in which the user has fixed something.
    `constraints` are by Doc."""
    requests: dict[int, Request] = {}
    if not constraints:
        return requests
    for sentence, rows in enumerate(sentences):
        if (number := tokens.locate(rows[0])[0]) in constraints:
            first = tokens.bounds[number]
            request = constraints[number].request(rows - first, first)
            if request.heads or request.labels:
                requests[sentence] = request
    return requests
