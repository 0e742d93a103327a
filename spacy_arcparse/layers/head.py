"""A PyTorch network on top of any spaCy tok2vec layer or listener."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..errors import PipelineError
from ..nn.layout import Layout
from .batching import batches_by_cost
from .shim import SizedShim, shim_of
from .windowed import Encoder, on_device
from .words import Indices

MISSING_ENCODER = (
    "This pipe got no word vectors from the encoder that it was trained with. Keep that component "
    "(tok2vec or transformer) in the pipeline and run it first. To save a sourced pipe, source the "
    "encoder too, or give the pipe a copy with replace_listeners."
)
_MAX_PADDED_WORDS = 1536
# Of length² and of length³: arc vectors take n²·r memory, and sibling scores n³.
_MAX_COST = {2: 400_000, 3: 8_000_000}


@dataclass
class Encoded:
    """A batch of Docs in the network. A sentence is its words' rows in `vectors`."""

    docs: Sequence[Doc]
    module: Any
    vectors: Tensor  # [tokens, width]

    def select(self, rows: Indices) -> Tensor:
        """[rows, width]."""
        if len(rows) and (rows[1:] - rows[:-1] == 1).all():
            return self.vectors[rows[0] : rows[-1] + 1]
        return self.vectors.index_select(0, on_device(rows))

    def chunks(self, sentences: Sequence[Indices], power: int = 2) -> Iterator["Chunk"]:
        """The sentences by length, in batches of bounded memory."""
        lengths = [len(rows) for rows in sentences]
        for members in batches_by_cost(
            lengths, max_words=_MAX_PADDED_WORDS, power=power, max_cost=_MAX_COST[power]
        ):
            rows = np.concatenate([sentences[index] for index in members])
            layout = Layout([lengths[index] for index in members], self.vectors.device)
            yield Chunk(members, rows, self.select(rows), layout)


@dataclass
class Chunk:
    members: list[int]  # which of the sentences
    rows: Indices  # [words]
    words: Tensor  # [words, width]
    layout: Layout

    def spans(self) -> Iterator[tuple[int, slice]]:
        """Each sentence with its place among the chunk's words."""
        start = 0
        for member, length in zip(self.members, self.layout.lengths, strict=True):
            yield member, slice(start, start := start + length)


# Its backward pass takes the loss, a scalar computed from the Encoded batch.
Head: TypeAlias = Model[list[Doc], Encoded]


def build_head(
    name: str, tok2vec: Encoder, make_module: Callable[..., nn.Module], **attrs: Any
) -> Head:
    return Model(
        name,
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[SizedShim(make_module)],
        attrs=attrs,
    )


def initialize_head(model: Head, docs: list[Doc], **sizes: Any) -> None:
    tok2vec = model.layers[0]
    tok2vec.initialize(X=docs)
    width = tok2vec.get_dim("nO") if tok2vec.has_dim("nO") else tok2vec.predict(docs)[0].shape[1]
    shim_of(model).build(n_in=width, **sizes)


def _forward(
    model: Head, docs: list[Doc], is_train: bool
) -> tuple[Encoded, Callable[[Tensor], Any]]:
    shim = shim_of(model)
    module = shim.module(is_train)
    by_doc, backprop_encoder = model.layers[0](docs, is_train)
    for doc, own in zip(docs, by_doc, strict=True):
        _check_vectors(doc, own, shim.cfg["sizes"]["n_in"])
    flat = model.ops.xp.concatenate([model.ops.asarray(own) for own in by_doc if len(own)])
    vectors = xp2torch(flat, requires_grad=is_train)

    def backprop(loss: Tensor) -> Any:
        if loss.requires_grad:
            loss.backward()
        # Even a zero gradient goes back: a shared encoder waits for its last listener.
        gradient = torch2xp(torch.zeros_like(vectors) if vectors.grad is None else vectors.grad)
        return backprop_encoder(
            model.ops.xp.split(gradient, np.cumsum([len(doc) for doc in docs])[:-1].tolist())
        )

    return Encoded(docs, module, vectors), backprop


def _check_vectors(doc: Doc, vectors: Floats2d, width: int) -> None:
    """A listener without its encoder gives zeros, or another encoder's vectors, and no error."""
    if not len(doc) or (vectors.shape == (len(doc), width) and (vectors.any() or _is_blank(doc))):
        return
    raise PipelineError(MISSING_ENCODER)


def _is_blank(doc: Doc) -> bool:
    # A wordpiece tokenizer also drops invisible characters.
    visible = (
        unicodedata.category(character)[0] in "LNPS" for character in doc.text.replace("\ufffd", "")
    )
    return not any(visible)
