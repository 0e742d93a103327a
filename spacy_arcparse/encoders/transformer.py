"""A pretrained transformer as a spaCy tok2vec layer.

spacy-transformers loads and stores the model. The forward pass is ours: the stock one tokenizes
text rather than words, cuts long spans off, and drops the gradient of all layers but the last.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ..arrays import Indices, slices
from ..doc.words import Words
from ..errors import PipelineError
from ..nn.layout import Layout
from ..runtime.tensors import as_indices
from .inputs import clip
from .transformer_shim import TransformerShim
from .registration import encoder_architecture
from .vectors import Encoder
from .windows import Reader, encode_docs

_MAX_WORD_PIECES = 8
_WINDOW, _MARGIN = 254, 24


@encoder_architecture("spacy_arcparse.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    width: int | None = None,
    mean_of_layers: int = 4,
    frozen_layers: int | None = None,
    mixed_precision: bool = False,
) -> Encoder:
    """Each word is the mean of its pieces over the last layers.

    With `frozen_layers`, the embeddings and that many layers from the bottom are not trained.
    """
    return Model(
        "arcparse_transformer_encoder",
        partial(
            encode_docs,
            partial(_prepare, mean_of_layers, frozen_layers),
            mixed_precision=mixed_precision,
        ),
        init=partial(_initialize, name),
        dims={"nO": width},
        shims=[TransformerShim.empty()],
    )


def _initialize(name: str, model: Encoder, X: Any = None, Y: Any = None) -> None:
    if model.shims[0]._model is not None:
        return
    shim = TransformerShim.pretrained(name)
    width = shim._model.config.hidden_size
    if model.has_dim("nO") and model.get_dim("nO") != width:
        raise ValueError(
            f"{name} has width {width}, not {model.get_dim('nO')}: set width to {width}."
        )
    model.set_dim("nO", width)
    model.shims[0] = shim


def _prepare(
    mean_of_layers: int,
    frozen_layers: int | None,
    model: Encoder,
    docs: Sequence[Doc],
    words: Words,
    is_train: bool,
) -> Reader:
    loaded = model.shims[0]._hfmodel
    if loaded.transformer is None:
        raise PipelineError(
            "The transformer is not loaded. Call nlp.initialize, or use spacy.load."
        )
    transformer, tokenizer = loaded.transformer.train(is_train), loaded.tokenizer
    if is_train and frozen_layers is not None:
        _freeze(transformer, frozen_layers)
    device = transformer.device
    pieces = _pieces(tokenizer, words.forms)
    opening, closing = _special_pieces(tokenizer)

    def encode(chosen: Indices, sizes: list[int]) -> Tensor:
        ids, owners, lengths = [], [], []  # an owner is a word; special pieces have an extra one
        for span in slices(sizes):
            window = [(piece, len(chosen)) for piece in opening]
            for word in range(span.start, span.stop):
                window += [(piece, word) for piece in pieces[words.types[chosen[word]]]]
            window += [(piece, len(chosen)) for piece in closing]
            ids += [piece for piece, _ in window]
            owners += [owner for _, owner in window]
            lengths.append(len(window))
        windows = Layout(lengths, device)
        mask = windows.tensor(windows.mask)
        padded = windows.pad(as_indices(ids, device)).masked_fill(
            ~mask, tokenizer.pad_token_id or 0
        )
        output = transformer(input_ids=padded, attention_mask=mask, output_hidden_states=True)
        states = windows.unpad(torch.stack(output.hidden_states[-mean_of_layers:]).mean(dim=0))
        sums = states.new_zeros(len(chosen) + 1, states.shape[1]).index_add(
            0, as_indices(owners, device), states
        )
        return sums[:-1] / as_indices(costs[chosen], device)[:, None]

    costs = np.array(list(map(len, pieces)))[words.types]
    # RoBERTa keeps two of its positions for padding.
    room = transformer.config.max_position_embeddings - 2 - len(opening) - len(closing)
    limit = min(_WINDOW, room)
    return Reader(encode, device, costs, limit, min(_MARGIN, limit // 4))


def _pieces(tokenizer: Any, forms: list[str]) -> list[list[int]]:
    """At least one piece for each form, and of a long word only the first and the last."""
    half = _MAX_WORD_PIECES // 2
    # The space makes byte-level tokenizers see the start of a word.
    split = tokenizer(
        [" " + clip(form) for form in forms], add_special_tokens=False, split_special_tokens=True
    )
    return [
        ids[:half] + ids[half:][-half:] or [tokenizer.unk_token_id] for ids in split["input_ids"]
    ]


def _special_pieces(tokenizer: Any) -> tuple[list[int], list[int]]:
    sample = tokenizer("a", return_special_tokens_mask=True)
    ids, is_special = sample["input_ids"], sample["special_tokens_mask"]
    return ids[: is_special.index(0)], ids[len(ids) - is_special[::-1].index(0) :]


def _freeze(transformer: torch.nn.Module, layers: int) -> None:
    for name, parameter in transformer.named_parameters():
        depth = next((int(part) for part in name.split(".") if part.isdigit()), None)
        if "embeddings" in name or (depth is not None and depth < layers):
            parameter.requires_grad_(False)
