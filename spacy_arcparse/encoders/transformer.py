"""A pretrained transformer as a spaCy tok2vec layer.

spacy-transformers loads and stores the model. The forward pass is ours: the stock one tokenizes
text rather than words, cuts long spans off, and drops the gradient of all layers but the last.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import torch
from spacy.tokens import Doc
from thinc.api import Model
from tokenizers import Tokenizer
from torch import Tensor

from ..arrays import Indices
from ..doc.words import Words
from ..errors import PipelineError
from ..nn.layout import Layout
from ..runtime.tensors import as_indices
from .pieces import Pieces, mean_by_word, plain_tokenizer
from .registration import remembered_architecture
from .transformer_shim import TransformerShim
from .vectors import Encoder
from .windows import Reader, encode_docs


@remembered_architecture("spacy_arcparse.TransformerEncoder.v1")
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
    # RoBERTa keeps two of its positions for padding.
    positions = transformer.config.max_position_embeddings - 2
    pieces = Pieces(_plain(tokenizer), words.forms, positions)

    def encode(chosen: Indices, lengths: list[int]) -> Tensor:
        windows = pieces.windows(words.types[chosen], lengths)
        layout = Layout([len(window.ids) for window in windows], device)
        ids = as_indices([piece for window in windows for piece in window.ids], device)
        mask = layout.tensor(layout.mask)
        padded = layout.pad(ids).masked_fill(~mask, tokenizer.pad_token_id or 0)
        output = transformer(input_ids=padded, attention_mask=mask, output_hidden_states=True)
        states = torch.stack(output.hidden_states[-mean_of_layers:]).mean(dim=0)
        return mean_by_word(layout.unpad(states), windows)

    return Reader(encode, device, pieces.costs(words.types), pieces.limit, pieces.margin)


@lru_cache(maxsize=2)
def _plain(tokenizer: Any) -> Tokenizer:
    return plain_tokenizer(tokenizer.backend_tokenizer.to_str())


def _freeze(transformer: torch.nn.Module, layers: int) -> None:
    for name, parameter in transformer.named_parameters():
        depth = next((int(part) for part in name.split(".") if part.isdigit()), None)
        if "embeddings" in name or (depth is not None and depth < layers):
            parameter.requires_grad_(False)
