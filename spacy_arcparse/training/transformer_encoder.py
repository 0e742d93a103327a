"""What we take from Hugging Face's models: TransformerEncoder.v1, and the table of wordpieces.

spacy-transformers loads and stores the model, but the forward pass is ours. Theirs tokenizes text
rather than words, cuts long spans off, and passes gradients through the last layer only.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from ..arrays import Array, Floats, Indices
from ..doc.words import Words
from ..encoders.pieces import Pieces, ids_and_positions, plain_tokenizer, word_pieces
from ..encoders.vectors import Encoder
from ..encoders.windows import Reader, encode_docs
from ..errors import PipelineError
from ..nn.precision import autocast
from ..nn.tensors import as_indices
from ..nn.transformer import mean_by_word
from ..runtime.layout import Layout
from .transformer_shim import TransformerShim


def build_encoder(
    name: str,
    width: int | None,
    mean_of_layers: int,
    frozen_layers: int | None,
    mixed_precision: bool,
) -> Encoder:
    return Model(
        "arcparse_transformer_encoder",
        partial(encode_docs, partial(_prepare, mean_of_layers, frozen_layers, mixed_precision)),
        init=partial(_initialize, name),
        dims={"nO": width},
        shims=[TransformerShim.empty()],
    )


def fetch_table(name: str, width: int) -> tuple[Floats, str]:
    """The model's input embeddings cut to `width` by PCA, and its tokenizer as JSON."""
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float()
    table = table - table.mean(dim=0)
    table = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -width:]
    tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    return (table * (0.5 / table.std())).numpy(), tokenizer.to_str()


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
    mixed_precision: bool,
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
    # RoBERTa keeps two of its positions for padding.
    positions = transformer.config.max_position_embeddings - 2
    pieces = Pieces(_plain(tokenizer), words.forms, positions)

    def encode(chosen: Indices, lengths: list[int]) -> Array:
        windows = pieces.windows(words.types[chosen], lengths)
        layout = Layout([len(window.ids) for window in windows])
        ids = ids_and_positions(windows)[0][layout.padding.slots]
        padded = as_indices(np.where(layout.mask, ids, tokenizer.pad_token_id or 0), device)
        mask = torch.from_numpy(layout.mask).to(device)
        with torch.set_grad_enabled(is_train), autocast(device, is_train and mixed_precision):
            output = transformer(input_ids=padded, attention_mask=mask, output_hidden_states=True)
        states = torch.stack(output.hidden_states[-mean_of_layers:]).mean(dim=0)
        vectors = mean_by_word(states[mask], *word_pieces(windows))
        return vectors if is_train else vectors.numpy(force=True)

    return Reader(encode, pieces.costs(words.types), pieces.limit, pieces.margin)


@lru_cache(maxsize=2)
def _plain(tokenizer: Any) -> Tokenizer:
    return plain_tokenizer(tokenizer.backend_tokenizer.to_str())


def _freeze(transformer: torch.nn.Module, layers: int) -> None:
    for name, parameter in transformer.named_parameters():
        depth = next((int(part) for part in name.split(".") if part.isdigit()), None)
        if "embeddings" in name or (depth is not None and depth < layers):
            parameter.requires_grad_(False)
