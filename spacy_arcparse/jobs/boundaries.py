"""Choosing the probability above which the parser starts a new sentence.

Held-out sentences are joined into paragraphs, and each candidate threshold is scored by the F1 of
the sentences that it cuts them into.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch

from ..doc.from_treebank import words_to_doc
from ..pipeline.parser.pipe import ArcParser
from ..treebank.editing import followed_by
from ..treebank.sentence import Sentence

_CANDIDATES = np.arange(-4.5, 2.1, 0.25)  # in log odds: from about 0.01 to 0.9
# A dev split has few doubtful boundaries, and its very best threshold is mostly chance. So each
# candidate is judged together with those within about this distance in log odds.
_SMOOTHING = 0.75
# A hundred sentences still often favour an extreme by chance. So a candidate pays this many wrong
# sentences for each squared step from the log odds near which large dev splits have their best.
_USUAL, _COST_OF_DISTANCE = -1.0, 0.25
_LEAST_BOUNDARIES = 50  # with fewer inside the paragraphs, no threshold is chosen
_MOST_PARAGRAPH_SENTENCES = 100  # a treebank that marks no paragraphs would be a single one
_PARAGRAPHS_AT_A_TIME = 32  # limits the memory of a batch


def choose_threshold(parser: ArcParser, sentences: Sequence[Sentence]) -> float | None:
    """The threshold with the best F1 of sentences, or None if they hold too few boundaries."""
    probabilities, is_start, is_first = [], [], []
    for paragraphs in minibatch(_paragraphs(sentences), _PARAGRAPHS_AT_A_TIME):
        docs = [words_to_doc(parser.vocab, paragraph)[0] for paragraph in paragraphs]
        if (found := parser.boundary_probabilities(docs)) is None:
            return None
        probabilities += found.tolist()
        for paragraph in paragraphs:
            starts = [word.id == "1" for sentence in paragraph for word in sentence.words]
            is_start += starts
            is_first += [True] + [False] * (len(starts) - 1)
    if sum(is_start) - sum(is_first) < _LEAST_BOUNDARIES:
        return None
    thresholds = 1 / (1 + np.exp(-_CANDIDATES))
    cuts = (np.array(probabilities) > thresholds[:, None]) | is_first  # [thresholds, words]
    scores = [_sentence_f1(np.array(is_start), own) for own in cuts]
    weights = np.exp(-0.5 * ((_CANDIDATES[:, None] - _CANDIDATES) / _SMOOTHING) ** 2)
    smoothed = weights @ scores / weights.sum(axis=1)
    costs = _COST_OF_DISTANCE * (_CANDIDATES - _USUAL) ** 2 / len(sentences)
    return round(float(thresholds[(smoothed - costs).argmax()]), 3)


def _paragraphs(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """The sentences by paragraph, each followed by a space so that no line break gives it away."""
    paragraph: list[Sentence] = []
    for sentence in sentences:
        if paragraph and (sentence.starts_paragraph or len(paragraph) == _MOST_PARAGRAPH_SENTENCES):
            yield paragraph
            paragraph = []
        paragraph.append(followed_by(sentence, " "))
    yield paragraph


def _sentence_f1(gold: NDArray[np.bool_], found: NDArray[np.bool_]) -> float:
    """`gold` and `found` say of each word whether it starts a sentence. A sentence counts as right
    only if both of its ends are."""
    expected, guessed = (
        set(zip(starts, [*starts[1:], len(gold)], strict=True))
        for starts in (gold.nonzero()[0].tolist(), found.nonzero()[0].tolist())
    )
    return 2 * len(expected & guessed) / (len(expected) + len(guessed))
