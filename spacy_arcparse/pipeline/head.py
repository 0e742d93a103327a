"""A PyTorch network on top of any spaCy tok2vec layer or listener."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor, nn

from ..arrays import Indices, slices
from ..doc.tokens import Tokens
from ..doc.words import Words, read_words
from ..encoders.sharing import MISSING_ENCODER
from ..encoders.vectors import DocVectors, Encoder
from ..errors import PipelineError
from ..nn.layout import Layout
from ..runtime.batching import batches_by_cost
from ..runtime.shim import SizedShim, shim_of
from ..runtime.tensors import as_array, as_indices, as_tensor, device_of
from ..runtime.tracing import CompiledSteps, running

_MAX_PADDED_WORDS = 2048
# Of length² and of length³: arc vectors take n²·r memory, and sibling scores n³.
_MAX_COST = {2: 400_000, 3: 8_000_000}
# A larger network gains more from PyTorch's threads than from fewer calls.
_MOST_COMPILED_WEIGHTS = 2_000_000


@dataclass
class Encoded:
    """A batch of Docs in the network. A sentence is its words' rows in `vectors`."""

    docs: Sequence[Doc] = field(repr=False)
    words: Words = field(repr=False)
    module: Any
    vectors: Tensor  # [tokens, width]
    steps: CompiledSteps | None = None

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.docs, self.words)

    def predicting(self) -> AbstractContextManager[None]:
        return running(self.steps)

    def indices(self, values: ArrayLike) -> Tensor:
        return as_indices(values, self.vectors.device)

    def select(self, rows: Indices) -> Tensor:
        """[rows, width]."""
        if self.vectors.is_cpu and not self.vectors.requires_grad:  # NumPy is quicker to call
            return torch.from_numpy(self.vectors.numpy().take(rows, axis=0))
        return self.vectors.index_select(0, self.indices(rows))

    def chunks(self, sentences: Sequence[Indices], power: int = 2) -> Iterator["Chunk"]:
        """The sentences by length, in batches of bounded memory."""
        lengths = [len(rows) for rows in sentences]
        for members in batches_by_cost(
            lengths, max_words=_MAX_PADDED_WORDS, power=power, max_cost=_MAX_COST[power]
        ):
            rows = np.concatenate([sentences[index] for index in members])
            layout = Layout([lengths[index] for index in members], self.vectors.device)
            yield Chunk(members, rows, self.select(rows), layout, slices(layout.lengths))


@dataclass
class Chunk:
    members: list[int]  # which of the batch's sentences
    rows: Indices  # [words]
    words: Tensor  # [words, width]
    layout: Layout
    spans: list[slice]  # where each member's words lie

    def indices(self, values: ArrayLike) -> Tensor:
        return as_indices(values, self.words.device)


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
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=docs)
    width = tok2vec.get_dim("nO") if tok2vec.has_dim("nO") else tok2vec.predict(docs)[0].shape[1]
    shim_of(model).build(n_in=width, **sizes)


def require_at_least(least: int, **settings: int) -> None:
    for name, value in settings.items():
        if value < least:
            raise ValueError(f"{name} must be at least {least}, not {value}.")


def _forward(
    model: Head, docs: list[Doc], is_train: bool
) -> tuple[Encoded, Callable[[Tensor], Any]]:
    shim = shim_of(model)
    module, width = shim.module(is_train), shim.sizes["n_in"]
    by_doc, backprop_encoder = model.get_ref("tok2vec")(docs, is_train)
    if isinstance(by_doc, DocVectors) and by_doc.flat.shape[1] == width:
        flat, words = by_doc.flat, by_doc.words
    else:
        flat, words = _join(model, docs, by_doc, width), read_words(docs)
    device, steps = shim.derived("steps", partial(_device_and_steps, module))
    vectors = as_tensor(flat).to(device).requires_grad_(is_train)

    def backprop(loss: Tensor) -> Any:
        if loss.requires_grad:
            loss.backward()
        # Even a zero gradient goes back: a shared encoder waits for its last listener.
        gradient = as_array(torch.zeros_like(vectors) if vectors.grad is None else vectors.grad)
        return backprop_encoder([gradient[rows] for rows in slices(map(len, docs))])

    return Encoded(docs, words, module, vectors, steps), backprop


def _device_and_steps(module: nn.Module) -> tuple[torch.device, CompiledSteps | None]:
    device, size = device_of(module), sum(weights.numel() for weights in module.parameters())
    is_compiled = device.type == "cpu" and size <= _MOST_COMPILED_WEIGHTS
    return device, CompiledSteps() if is_compiled else None


def _join(model: Head, docs: list[Doc], by_doc: list[Floats2d], width: int) -> Floats2d:
    """[tokens, width]. spaCy's listeners give zeros when their encoder has not run."""
    for doc, vectors in zip(docs, by_doc, strict=True):
        if len(doc) and not (vectors.shape[1:] == (width,) and (vectors.any() or _is_blank(doc))):
            raise PipelineError(MISSING_ENCODER)
    arrays = [model.ops.asarray(vectors) for vectors in by_doc if len(vectors)]
    return model.ops.xp.concatenate(arrays)


def _is_blank(doc: Doc) -> bool:
    # A wordpiece tokenizer also drops invisible characters.
    text = doc.text.replace("\ufffd", "")
    return not any(unicodedata.category(character)[0] in "LNPS" for character in text)
