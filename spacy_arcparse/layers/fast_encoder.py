"""The small encoder as a spaCy tok2vec layer."""

import sys
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.lang.lex_attrs import word_shape
from spacy.strings import hash_string
from spacy.tokens import Doc
from thinc.api import Model
from tokenizers import Tokenizer
from torch import Tensor

from ..nn.encoder import FastEncoder
from ..nn.layout import Layout
from .shim import SizedShim, shim_of
from .windowed import Encoder, Reader, clip, encode_docs, on_device
from .words import Indices, Words, upos_ids

_WINDOW, _MARGIN = 192, 16
_INT8_BATCH_COST = 16384  # it pads in smaller runs of its own


@registry.architectures("spacy_arcparse.FastEncoder.v1")
def build_fast_encoder(
    width: int = 256,
    depth: int = 4,
    embed_width: int = 96,
    word_rows: int = 50000,
    part_rows: int = 12000,
    dropout: float = 0.2,
    upos: bool = False,
    wordpieces: str | None = None,
    wordpiece_width: int = 256,
    mixed_precision: bool = False,
    int8: bool = True,
) -> Encoder:
    """`wordpieces` names a Hugging Face model. Its table is fetched once, at initialization.

    With `int8`, the LSTMs predict in that precision on a CPU. The stored weights stay as they are.
    """
    make_module = partial(
        FastEncoder,
        width=width,
        depth=depth,
        embed_width=embed_width,
        word_rows=word_rows,
        part_rows=part_rows,
        dropout=dropout,
        upos=upos,
    )
    return Model(
        "arcparse_fast_encoder",
        partial(encode_docs, partial(_prepare, int8)),
        init=partial(_initialize, wordpieces, wordpiece_width),
        dims={"nO": width},
        attrs={"mixed_precision": mixed_precision},
        shims=[SizedShim(make_module)],
    )


def _initialize(
    wordpieces: str | None, width: int, model: Encoder, X: Any = None, Y: Any = None
) -> None:
    shim = shim_of(model)
    if not wordpieces:
        shim.build()
        return
    table, shim.cfg["tokenizer"] = _fetch_table(wordpieces, width)
    shim.build(table_rows=len(table), table_width=table.shape[1]).get_buffer("table").copy_(table)


def _fetch_table(name: str, width: int) -> tuple[Tensor, str]:
    """The model's input embeddings cut to `width` by PCA, and its tokenizer as JSON."""
    from transformers import AutoModel, AutoTokenizer  # slow to import

    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float()
    table = table - table.mean(dim=0)
    table = table @ torch.linalg.eigh(table.T @ table).eigenvectors[:, -width:]
    return table * (0.5 / table.std()), AutoTokenizer.from_pretrained(
        name
    ).backend_tokenizer.to_str()


def _prepare(
    int8: bool, model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool
) -> Reader:
    shim = shim_of(model)
    module = shim.module(is_train)
    # Interned, so that the caches below compare it by identity.
    tokenizer = shim.cfg["tokenizer"] = sys.intern(shim.cfg.get("tokenizer", ""))
    features = np.array([_features(form, tokenizer) for form in map(clip, words.forms)])
    upos = upos_ids(docs)[words.rows] if module.upos else np.zeros_like(words.rows)

    def encode(chosen: Indices, lengths: list[int]) -> Tensor:
        used, types = np.unique(words.types[chosen], return_inverse=True)
        layout = Layout(lengths, module.table.device)
        return module(on_device(features[used]), on_device(types), on_device(upos[chosen]), layout)

    reader = Reader(encode, np.ones_like(words.rows), _WINDOW, _MARGIN)
    if is_train or not int8 or module.table.device.type != "cpu":
        return reader
    stack, embedded = shim.compiled(_compile), module.embed_exactly(on_device(features))

    def encode_in_int8(chosen: Indices, lengths: list[int]) -> Tensor:
        vectors = embedded.index_select(0, on_device(words.types[chosen]))
        return stack(module.add_tags(vectors, on_device(upos[chosen])), lengths)

    return reader._replace(encode=encode_in_int8, batch_cost=_INT8_BATCH_COST)


def _compile(module: FastEncoder) -> Callable[[Tensor, list[int]], Tensor]:
    from ..nn.int8_lstm import Int8Stack  # every spaCy program loads this module

    return Int8Stack(list(module.norms), list(module.lstms))


@lru_cache(maxsize=65536)
def _features(form: str, tokenizer: str) -> Indices:
    """The columns that FastEncoder reads."""
    lower = form.lower()
    parts = (
        lower,
        lower,
        form[:1],
        lower[:3],
        lower[-1:],
        lower[-2:],
        lower[-3:],
        lower[-4:],
        word_shape(form),
    )
    columns = [hash_string(f"{seed}{part}") >> 1 for seed, part in enumerate(parts)]
    if tokenizer:
        # The space makes byte-level tokenizers see the start of a word.
        pieces = _load_tokenizer(tokenizer).encode(" " + form, add_special_tokens=False).ids or [0]
        columns += [pieces[0], pieces[-1]]
    return np.array(columns, np.int64)


@lru_cache(maxsize=4)
def _load_tokenizer(serialized: str) -> Tokenizer:
    tokenizer = Tokenizer.from_str(serialized)
    tokenizer.no_padding()
    return tokenizer
