"""A head: a pipe's network on top of any spaCy tok2vec layer or listener, as a Thinc model.

"Head" here is the part of a model above its encoder, and not a word's head in a tree. The model's
forward pass runs only the encoder, and returns an `Encoded` batch. The pipe then calls the
network's functions by name through `Encoded.run`, because what it asks next depends on what it has
decoded so far. A row is a token's place among all the tokens of the batch.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model, to_numpy
from thinc.types import Floats2d

from ..arrays import Array, Indices, Run, slices
from ..doc.tokens import Tokens
from ..doc.words import Words
from ..encoders.sharing import MISSING_ENCODER, link_of
from ..encoders.vectors import DocVectors, Encoder
from ..errors import PipelineError
from ..runtime.batching import batches_by_cost
from ..runtime.layout import Layout, layout_of
from ..runtime.network import Network, network_of

# These bound a chunk's memory. The first is on its words, padding included. The second is on its
# cost in length² or length³, since arc vectors take n²·r memory, and sibling scores n³.
_MAX_PADDED_WORDS = 2048
_MAX_COST = {2: 100_000, 3: 8_000_000}


@dataclass
class Encoded:
    """A batch of Docs with their vectors, and the network that is to read them."""

    tokens: Tokens = field(repr=False)
    network: Network
    run: Run  # calls a function of the network, in the mode for prediction or for training
    vectors: Array  # [tokens, width]
    handed_over: dict[str, Any] = field(default_factory=dict, repr=False)  # as in DocVectors

    @property
    def docs(self) -> Sequence[Doc]:
        return self.tokens.docs

    @property
    def words(self) -> Words:
        return self.tokens.words

    def vectors_of(self, rows: Indices) -> Array:
        """The vectors [rows, width] of these tokens."""
        is_numpy = isinstance(self.vectors, np.ndarray)  # whose `take` is quicker than an index
        return self.vectors.take(rows, axis=0) if is_numpy else self.vectors[rows]

    def chunks(
        self, sentences: Sequence[Indices], power: int = 2, scale: int = 1
    ) -> Iterator["Chunk"]:
        """Group the sentences by length, in chunks of bounded memory.

        Each sentence is given as its words' rows, and needs memory in its length to this `power`.
        A network that needs little of it may take chunks that are `scale` times as large.
        """
        lengths = list(map(len, sentences))
        max_words, max_cost = scale * _MAX_PADDED_WORDS, scale * _MAX_COST[power]
        for members in batches_by_cost(
            lengths, max_words=max_words, power=power, max_cost=max_cost
        ):
            rows = np.concatenate([sentences[index] for index in members])
            layout = layout_of([lengths[index] for index in members])
            yield Chunk(members, rows, self.vectors_of(rows), layout, slices(layout.lengths))


@dataclass
class Chunk:
    """Some sentences of similar length, which the network reads together, end to end."""

    members: list[int]  # which of the batch's sentences
    rows: Indices  # [words]
    words: Array  # [words, width]: their vectors from the encoder
    layout: Layout
    spans: list[slice]  # where each member's words lie


# A head's backward pass takes no gradient but the loss, a scalar computed from the Encoded batch.
Head: TypeAlias = Model[list[Doc], Encoded]


def build_head(name: str, tok2vec: Encoder, network: Network, **attrs: Any) -> Head:
    return Model(
        name, _forward, layers=[tok2vec], refs={"tok2vec": tok2vec}, shims=[network], attrs=attrs
    )


def initialize_head(model: Head, docs: list[Doc], **sizes: Any) -> None:
    """Initialize the encoder on sample Docs, and build the network for the encoder's width."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=docs)
    width = tok2vec.get_dim("nO") if tok2vec.has_dim("nO") else tok2vec.predict(docs)[0].shape[1]
    network_of(model).build(n_in=width, **sizes)


def require_at_least(least: int, **settings: int) -> None:
    for name, value in settings.items():
        if value < least:
            raise ValueError(f"{name} must be at least {least}, not {value}.")


def _forward(model: Head, docs: list[Doc], is_train: bool) -> tuple[Encoded, Callable]:
    network = network_of(model)
    width = network.sizes["n_in"]
    tokens, link = Tokens(docs), link_of(model)
    if link and not is_train:  # so that one reading of the Docs serves the cache and the pipe
        by_doc = link.vectors_of(tokens)
    else:
        by_doc, backprop_encoder = model.get_ref("tok2vec")(docs, is_train)
    if isinstance(by_doc, DocVectors) and by_doc.flat.shape[1] == width:
        flat, tokens.words, handed_over = by_doc.flat, by_doc.words, by_doc.handed_over
    else:
        flat, handed_over = _concatenated(model, docs, by_doc, width), {}
    if not is_train:
        return Encoded(tokens, network, network.run, to_numpy(flat), handed_over), lambda _: []
    vectors, gradient_of = network.body().track(flat)

    def backprop(loss: Array) -> Any:
        # Even a zero gradient goes back: a shared encoder waits for its last listener.
        gradient = gradient_of(loss)
        return backprop_encoder([gradient[rows] for rows in slices(map(len, docs))])

    return Encoded(tokens, network, network.runner(is_train), vectors), backprop


def _concatenated(model: Head, docs: list[Doc], by_doc: list[Floats2d], width: int) -> Floats2d:
    """The Docs' vectors as one array [tokens, width]. All zeros are refused, since that is what
    spaCy's listeners give when their encoder has not run."""
    for doc, vectors in zip(docs, by_doc, strict=True):
        if len(doc) and not (vectors.shape[1:] == (width,) and (vectors.any() or _is_blank(doc))):
            raise PipelineError(MISSING_ENCODER)
    arrays = [model.ops.asarray(vectors) for vectors in by_doc if len(vectors)]
    return model.ops.xp.concatenate(arrays)


def _is_blank(doc: Doc) -> bool:
    """Whether the Doc has no visible text, so that an encoder may rightly give it zeros."""
    # A wordpiece tokenizer also drops invisible characters.
    text = doc.text.replace("\ufffd", "")
    return not any(unicodedata.category(character)[0] in "LNPS" for character in text)
