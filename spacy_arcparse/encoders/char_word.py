"""The splitting paper's encoder as a spaCy tok2vec layer."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.strings import hash_string
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor, nn

from ..arrays import Indices
from ..doc.words import Words
from ..errors import PipelineError
from ..nn.layout import Layout
from ..nn.paper_labeller import CharWordEncoder
from ..runtime.shim import SizedShim, shim_of
from ..runtime.tensors import as_indices, as_tensor, device_of
from .inputs import clip
from .registration import remembered_architecture
from .vectors import Encoder
from .windows import Reader, encode_docs

_WINDOW, _MARGIN = 192, 16


@remembered_architecture("spacy_arcparse.CharWordEncoder.v1")
def build_char_word_encoder(
    width: int = 1000,
    depth: int = 3,
    word_width: int = 300,
    word_rows: int = 50000,
    char_width: int = 100,
    dropout: float = 0.33,
    copies: int = 1,
) -> Encoder:
    """It reads the pipeline's static vectors, or learns `word_rows` hashed ones if there are none.

    The outputs of `copies` independent encoders stand side by side.
    """
    settings = {
        "width": width,
        "depth": depth,
        "word_width": word_width,
        "word_rows": word_rows,
        "char_width": char_width,
        "dropout": dropout,
    }
    return Model(
        "arcparse_char_word_encoder",
        partial(encode_docs, _prepare),
        init=_initialize,
        dims={"nO": width * copies},
        shims=[SizedShim(partial(_make_copies, copies, **settings))],
    )


def _make_copies(copies: int, **settings: Any) -> nn.Module:
    return nn.ModuleList(CharWordEncoder(**settings) for _ in range(copies))


def _initialize(model: Encoder, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim_of(model).build(vector_width=X[0].vocab.vectors_length if X else 0)


def _prepare(model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool) -> Reader:
    shim = shim_of(model)
    encoders = shim.module(is_train)
    device = device_of(encoders)
    vocab, vector_width = docs[0].vocab, shim.sizes["vector_width"]
    if vector_width and vocab.vectors_length != vector_width:
        raise PipelineError(
            f"The encoder was trained on static vectors of width {vector_width}, and this pipeline "
            "does not have them. Load it with its own vocab."
        )

    def encode(chosen: Indices, lengths: list[int]) -> Tensor:
        # By length, so that the character BiLSTM pads little.
        used = sorted(set(words.types[chosen].tolist()), key=lambda type_: len(words.forms[type_]))
        place = {type_: index for index, type_ in enumerate(used)}
        types = as_indices([place[type_] for type_ in words.types[chosen].tolist()], device)
        forms = [clip(words.forms[type_]) for type_ in used]
        if vector_width:
            inputs = as_tensor(
                model.ops.asarray2f([_static_vector(vocab, form) for form in forms])
            ).to(device)
        else:
            inputs = as_indices([hash_string(form.lower()) >> 1 for form in forms], device)
        characters = as_indices([ord(character) for form in forms for character in form], device)
        layout = Layout(lengths, device)
        spellings = Layout([len(form) for form in forms], device)
        return torch.cat(
            [encoder(inputs, characters, spellings, types, layout) for encoder in encoders], dim=1
        )

    return Reader(encode, device, np.ones_like(words.rows), _WINDOW, _MARGIN)


def _static_vector(vocab: Vocab, form: str) -> Any:
    return vocab.get_vector(form if vocab.has_vector(form) else form.lower())
