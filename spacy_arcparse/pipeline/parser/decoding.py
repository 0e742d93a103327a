"""From the parser's scores to labelled trees.

Sentences are scored in chunks of similar length. In most sentences the words' best heads already
make a tree, so heads and labels are first chosen for the whole chunk by argmax. A sentence gets a
`Forest` and a real decoder only if that gives no tree, if the user has fixed something in it, or if
the pipe's options ask for more. Last, trees that break a rule of UD may be repaired.

The losses call `score_boundaries` and `score_arcs` too, and then the arrays are PyTorch tensors.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import MASKED, Array, Indices, Run, log_softmax, softmax
from ...encoders.inputs import upos_ids
from ...runtime.arc_scores import ArcScores
from ...runtime.layout import ArcIndex
from ...trees.properties import is_tree
from ..head import Chunk, Encoded
from .forest import MAX_PROBABILITY, Decoding, Forest, Parse, Request
from .gaps import layout_features
from .labels import LabelSet
from .repair import Repairer
from .screening import Screen, UdChecker

_HEADS_AT_A_TIME = 32  # bounds the memory for labelling every arc


def score_boundaries(batch: Encoded, before: Indices, after: Indices) -> Array:
    """Score the gaps between the words in the rows `before` and `after`, [pairs] each. The logits
    [pairs, 2] are for no boundary and for a boundary."""
    layout = np.zeros((len(after), 0), np.float32)
    if batch.network.sizes.get("n_layout"):
        features = layout_features(batch.tokens)
        is_all = len(after) == len(features)
        layout = features if is_all else features[batch.words.places(after)]
    return batch.run("score_boundaries", batch.vectors, before, after, layout)


def score_arcs(
    batch: Encoded, sentences: Sequence[Indices], decoding: Decoding
) -> Iterator[tuple[Chunk, ArcScores]]:
    """Score every arc of the sentences, a chunk at a time."""
    settings = batch.network.settings
    upos = upos_ids(batch.docs) if settings["upos_width"] else None
    for chunk in batch.chunks(sentences, power=3 if decoding.second_order else 2):
        words = chunk.words, chunk.rows if upos is None else upos[chunk.rows]
        index = chunk.layout.arcs(least_heads(settings))
        scores, filter_scores, *state = batch.run("score_arcs", *words, index)
        label = partial(_label_arcs, batch.run, index, tuple(state))
        siblings = _score_siblings(batch.run, words, chunk, index) if decoding.second_order else []
        yield chunk, ArcScores(chunk.spans, scores, filter_scores, label, siblings)


def least_heads(settings: Mapping[str, Any]) -> int:
    """How many heads of a word a scorer with these settings keeps, however short the sentence."""
    return max(settings.get("kept_heads", 0), settings.get("kept_in_prediction", 0))


def _label_arcs(run: Run, index: ArcIndex, state: tuple[Array, ...], heads: Array) -> Array:
    return run("label_arcs", heads, index, state)


def _score_siblings(run: Run, words: tuple, chunk: Chunk, index: ArcIndex) -> list[Array]:
    nodes, dependents, siblings = run("read_siblings", *words)
    return [
        nodes[heads[: 1 + span.stop - span.start]] @ (dependents[span] @ siblings[span].T)
        for heads, span in zip(index.node_slots, chunk.spans, strict=True)
    ]


def boundary_probabilities(batch: Encoded) -> NDArray[np.float32]:
    """The probability [words] that a sentence starts at each word."""
    rows = batch.words.rows
    logits = score_boundaries(batch, np.concatenate([rows[-1:], rows[:-1]]), rows)
    return 0.5 + 0.5 * np.tanh((logits[:, 1] - logits[:, 0]) / 2)


def parse(
    batch: Encoded,
    sentences: Sequence[Indices],
    fixed: Mapping[int, Request],
    labels: LabelSet,
    decoding: Decoding,
    checker: UdChecker | None = None,
) -> Parse:
    """The parse of all the sentences' words, in the order of their rows.

    `fixed` has a request for each sentence in which the user has fixed something, by its number.
    With a `checker`, trees that break a rule of UD are repaired.
    """
    # One sentence is checked sooner than it is screened.
    screen = Screen(checker, labels.written) if checker and len(sentences) > 1 else None
    rows, parses = [], []
    for chunk, scores in score_arcs(batch, sentences, decoding):
        rows.append(chunk.rows)
        parses.append(_ChunkDecoder(chunk, scores, fixed, labels, decoding).parse(checker, screen))
    if len(sentences) == 1:
        return parses[0]
    order = np.concatenate(rows).argsort()
    return Parse(*(np.concatenate(field)[order] for field in zip(*parses, strict=True)))


def best_parses(
    batch: Encoded,
    request: Request,
    labels: LabelSet,
    decoding: Decoding,
    checker: UdChecker | None,
    count: int,
) -> list[tuple[float, Parse]]:
    """Up to `count` parses of one sentence with distinct heads, each with its score, best first."""
    found: dict[bytes, tuple[float, Parse]] = {}
    [(chunk, scores)] = score_arcs(batch, [request.rows], decoding)
    decoder = _ChunkDecoder(chunk, scores, {0: request}, labels, decoding)
    [forest] = decoder.forests([0]).values()
    for score, heads in forest.ranked():
        labelled = forest.label(heads, by_label := decoder.label_probabilities(np.array(heads)))
        if checker:
            find_faults = checker.fault_finder(request.rows)
            faults = find_faults(labelled.heads.tolist(), labels.to_names(labelled.labels))
            labelled = Repairer(forest, find_faults, labelled, by_label).repaired(faults)
        # Two trees may be restored or repaired to the same one.
        found.setdefault(labelled.heads.tobytes(), (score, labelled))
        if len(found) == count:
            break
    return list(found.values())


class _ChunkDecoder:
    """Decodes one chunk. Its methods name a sentence by its place in the chunk."""

    def __init__(
        self,
        chunk: Chunk,
        scores: ArcScores,
        fixed: Mapping[int, Request],
        labels: LabelSet,
        decoding: Decoding,
    ) -> None:
        self.chunk, self.scores, self.labels, self.decoding = chunk, scores, labels, decoding
        self.fixed = {at: fixed[one] for at, one in enumerate(chunk.members) if one in fixed}
        if not decoding.crf:
            scores.heads = log_softmax(scores.heads)

    def parse(self, checker: UdChecker | None, screen: Screen | None) -> Parse:
        """Each word takes its best head and label. Only sentences that need more get a forest."""
        by_head, spans = self.scores.heads, self.chunk.spans
        heads = by_head.argmax(axis=1)
        words = np.arange(len(heads))
        head_probabilities = np.exp(by_head[words, heads], dtype=np.float64)
        forests = self.forests(self._not_greedy(heads.tolist()))
        for sentence, forest in forests.items():
            heads[spans[sentence]] = forest.best()
        probabilities = self.label_probabilities(heads)
        labels = probabilities.argmax(axis=1)
        parse = Parse(
            heads,
            labels,  # if the network's labels are marked, every sentence has a forest
            np.minimum(head_probabilities, MAX_PROBABILITY),
            np.minimum(probabilities[words, labels], MAX_PROBABILITY),
        )
        for sentence, forest in forests.items():
            span = spans[sentence]
            parse.put(span, forest.label(heads[span].tolist(), probabilities[span]))
        if checker:
            rows, layout = self.chunk.rows, self.chunk.layout
            suspects = screen.suspects(rows, heads, labels, layout) if screen else range(len(spans))
            self._repair(checker, suspects, parse, probabilities)
        return parse

    def forests(self, sentences: Sequence[int]) -> dict[int, Forest]:
        if not sentences:
            return {}
        forests = {
            at: Forest(*self.scores.of_sentence(at), self._request(at), self.labels, self.decoding)
            for at in sentences
        }
        self._favour_suitable_heads(forests)
        return forests

    def label_probabilities(self, heads: Indices) -> NDArray[np.float64]:
        """heads [words] -> [words, label]. Label 0 is the root's, and only the root's."""
        logits = self.scores.label(heads[:, None])[:, 0].astype(np.float64)
        logits[:, 0] = np.where(heads, MASKED, -MASKED)
        if self.labels.untrained:
            logits[:, self.labels.untrained] = -np.inf
        return softmax(logits)

    def _repair(
        self,
        checker: UdChecker,
        suspects: Iterable[int],
        parse: Parse,
        by_label: NDArray[np.float64],
    ) -> None:
        """Mend, in place, those of the suspect sentences of `parse` that break a rule of UD."""
        rows, spans = self.chunk.rows, self.chunk.spans
        invalid = {}
        for sentence in suspects:
            span = spans[sentence]
            find_faults = checker.fault_finder(rows[span])
            labels = self.labels.to_names(parse.labels[span])
            if faults := find_faults(parse.heads[span].tolist(), labels):
                invalid[sentence] = find_faults, faults
        for sentence, forest in self.forests(list(invalid)).items():
            span, (find_faults, faults) = spans[sentence], invalid[sentence]
            repairer = Repairer(forest, find_faults, parse.part(span), by_label[span])
            parse.put(span, repairer.repaired(faults))

    def _request(self, sentence: int) -> Request:
        return self.fixed.get(sentence) or Request(self.chunk.rows[self.chunk.spans[sentence]])

    def _not_greedy(self, best_heads: list[int]) -> list[int]:
        """The sentences whose parse cannot simply be each word's best head and label."""
        may_be_greedy = self.decoding.may_be_greedy and not self.labels.is_marked
        return [
            sentence
            for sentence, span in enumerate(self.chunk.spans)
            if sentence in self.fixed or not (may_be_greedy and is_tree(best_heads[span]))
        ]

    def _favour_suitable_heads(self, forests: dict[int, Forest]) -> None:
        """A word with a fixed label and a free head prefers the heads that suit the label."""
        words, rows, label_ids = [], [], []
        for sentence, forest in forests.items():
            for word, name in forest.request.labels.items():
                if word not in forest.request.heads and name in self.labels.ids:
                    words.append((forest, word))
                    rows.append(self.chunk.spans[sentence].start + word - 1)
                    label_ids.append(self.labels.ids[name])
        for (forest, word), by_head in zip(words, self._suitability(rows, label_ids), strict=True):
            forest.favour(word, by_head)

    def _suitability(self, rows: list[int], label_ids: list[int]) -> Iterable[NDArray[np.float32]]:
        """[rows, head]: the log probability of each row's label under each head."""
        if not rows:
            return []
        n_words, n_heads = self.scores.heads.shape
        heads = np.tile(np.arange(n_heads), (n_words, 1))
        blocks = np.array_split(heads, 1 + n_heads // _HEADS_AT_A_TIME, axis=1)
        parts = (self.scores.label(block.copy())[rows] for block in blocks)
        return np.hstack([log_softmax(part)[np.arange(len(rows)), :, label_ids] for part in parts])
