"""From the parser's scores to labelled trees."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...arrays import Indices
from ...doc.tokens import Tokens
from ...encoders.inputs import upos_ids
from ...nn.scores import ArcScores
from ...trees.properties import is_tree
from ..head import Chunk, Encoded
from .forest import MAX_PROBABILITY, Decoding, Forest, Parse, Request
from .labels import LabelSet
from .layout import layout_features
from .repair import Repairer, is_valid

_HEADS_AT_A_TIME = 32  # bounds the memory for labelling every arc


def score_boundaries(batch: Encoded, before: Indices, after: Indices) -> Tensor:
    """The rows of neighbouring words [pairs] each -> logits [pairs, 2]."""
    layout = None
    if batch.module.layout is not None:
        features = layout_features(Tokens(batch.docs, batch.words))
        layout = torch.from_numpy(features[batch.words.rows.searchsorted(after)]).to(batch.vectors)
    return batch.module.score_boundaries(
        batch.vectors, batch.indices(before), batch.indices(after), layout
    )


def score_arcs(
    batch: Encoded, sentences: Sequence[Indices], decoding: Decoding
) -> Iterator[tuple[Chunk, ArcScores]]:
    upos = upos_ids(batch.docs) if batch.module.upos else None
    for chunk in batch.chunks(sentences, power=3 if decoding.second_order else 2):
        words = chunk.words
        if upos is not None:
            words = batch.module.with_tags(words, batch.indices(upos[chunk.rows]))
        yield chunk, batch.module.scorer(words, chunk.layout)


@torch.inference_mode()
def boundary_probabilities(batch: Encoded) -> NDArray[np.float32]:
    """[words]: that a sentence starts at each word."""
    rows = batch.words.rows
    logits = score_boundaries(batch, rows[np.arange(-1, len(rows) - 1)], rows).numpy(force=True)
    return 0.5 + 0.5 * np.tanh((logits[:, 1] - logits[:, 0]) / 2)


@torch.inference_mode()
def parse(
    batch: Encoded, requests: Sequence[Request], labels: LabelSet, decoding: Decoding
) -> Parse:
    """Of all the requests' words, in the order of their rows."""
    rows, parses = [], []
    for chunk, scores in score_arcs(batch, [request.rows for request in requests], decoding):
        rows.append(chunk.rows)
        parses.append(_ChunkDecoder(chunk, scores, requests, labels, decoding).parse())
    order = np.concatenate(rows).argsort()
    return Parse(*(np.concatenate(field)[order] for field in zip(*parses, strict=True)))


@torch.inference_mode()
def best_parses(
    batch: Encoded, request: Request, labels: LabelSet, decoding: Decoding, count: int
) -> list[tuple[float, Parse]]:
    """Up to `count` parses with distinct heads, best first."""
    [(chunk, scores)] = score_arcs(batch, [request.rows], decoding)
    decoder = _ChunkDecoder(chunk, scores, [request], labels, decoding)
    [forest] = decoder.forests([0]).values()
    found: dict[bytes, tuple[float, Parse]] = {}
    for score, heads in forest.ranked():
        labelled = forest.label(heads, by_label := decoder.label_probabilities(np.array(heads)))
        if request.facts:
            labelled = Repairer(forest, labelled, by_label).repaired()
        # Two trees may be restored or repaired to the same one.
        found.setdefault(labelled.heads.tobytes(), (score, labelled))
        if len(found) == count:
            break
    return list(found.values())


class _ChunkDecoder:
    """A sentence is its place in the chunk here."""

    def __init__(
        self,
        chunk: Chunk,
        scores: ArcScores,
        requests: Sequence[Request],
        labels: LabelSet,
        decoding: Decoding,
    ) -> None:
        self.chunk, self.scores, self.labels, self.decoding = chunk, scores, labels, decoding
        self.requests = [requests[member] for member in chunk.members]
        if not decoding.crf:
            scores.heads = scores.heads.log_softmax(dim=1)

    def parse(self) -> Parse:
        """Each word takes its best head and label. Only sentences that need more get a forest."""
        by_head, spans = self.scores.heads.numpy(force=True), self.chunk.spans
        heads = by_head.argmax(axis=1)
        head_probabilities = np.exp(by_head[np.arange(len(heads)), heads], dtype=np.float64)
        forests = self.forests(self._not_greedy(heads.tolist()))
        for sentence, forest in forests.items():
            heads[spans[sentence]] = forest.best()
        probabilities = self.label_probabilities(heads)
        parse = Parse(
            heads,
            self.labels.by_id[probabilities.argmax(axis=1)],
            np.minimum(head_probabilities, MAX_PROBABILITY),
            np.minimum(probabilities.max(axis=1), MAX_PROBABILITY),
        )
        for sentence, forest in forests.items():
            span = spans[sentence]
            parse.put(span, forest.label(heads[span].tolist(), probabilities[span]))
        self._repair(parse, probabilities)
        return parse

    def forests(self, sentences: Sequence[int]) -> dict[int, Forest]:
        if not sentences:
            return {}
        scores = self.scores.by_sentence(self.chunk.layout, sentences)
        forests = {
            sentence: Forest(arcs, siblings, self.requests[sentence], self.labels, self.decoding)
            for sentence, (arcs, siblings) in zip(sentences, scores, strict=True)
        }
        self._favour_suitable_heads(forests)
        return forests

    def label_probabilities(self, heads: Indices) -> NDArray[np.float64]:
        """heads [words] -> [words, label]. Label 0 is the root's, and only the root's."""
        logits = self.scores.label(self.chunk.indices(heads[:, None])).numpy(force=True)
        logits = logits[:, 0].astype(np.float64)
        logits[heads == 0, 1:] = logits[heads != 0, 0] = -np.inf
        if self.labels.untrained:
            logits[:, self.labels.untrained] = -np.inf
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def _repair(self, parse: Parse, by_label: NDArray[np.float64]) -> None:
        """In place."""
        spans = self.chunk.spans
        invalid = [
            sentence
            for sentence, request in enumerate(self.requests)
            if request.facts and not is_valid(parse.part(spans[sentence]), request.facts)
        ]
        for sentence, forest in self.forests(invalid).items():
            span = spans[sentence]
            parse.put(span, Repairer(forest, parse.part(span), by_label[span]).repaired())

    def _not_greedy(self, best_heads: list[int]) -> list[int]:
        may_be_greedy = self.decoding.may_be_greedy and not self.labels.is_marked
        sentences = enumerate(zip(self.requests, self.chunk.spans, strict=True))
        return [
            sentence
            for sentence, (request, span) in sentences
            if request.heads or request.labels or not (may_be_greedy and is_tree(best_heads[span]))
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
        parts = [
            self.scores.label(heads).log_softmax(dim=2)[rows, :, label_ids]
            for heads in self.chunk.layout.all_heads().split(_HEADS_AT_A_TIME, dim=1)
        ]
        return torch.cat(parts, dim=1).numpy(force=True)
