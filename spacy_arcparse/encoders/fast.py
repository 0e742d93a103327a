"""The small encoder as a spaCy tok2vec layer."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from ..arrays import Array, Indices
from ..doc.words import Words
from ..extras import from_train_extra
from ..runtime.graph import Session
from ..runtime.layout import Layout
from ..runtime.network import Network, network_of
from .form_cache import FormCache
from .inputs import clip, hashed_parts, upos_ids
from .int8_lstm import INT8_READ, int8_weights
from .registration import remembered_architecture
from .vectors import Encoder
from .windows import Reader, encode_docs

_WINDOW, _MARGIN = 192, 16
_GRAPH_BATCH_COST, _GRAPH_PADDING = 384, 0.1  # a batch stays in the processor's cache


@remembered_architecture("spacy_arcparse.FastEncoder.v1")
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

    With `int8`, the LSTMs' graph runs in that precision. The stored weights stay as they are.
    """
    network = Network(
        "nn.encoder.FastEncoder",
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
        partial(encode_docs, partial(_prepare, int8, mixed_precision)),
        init=partial(_initialize, wordpieces, wordpiece_width),
        dims={"nO": width},
        shims=[network],
        attrs={"reads_upos": upos},
    )


def _initialize(
    wordpieces: str | None, width: int, model: Encoder, X: Any = None, Y: Any = None
) -> None:
    network = network_of(model)
    if not wordpieces:
        network.build()
        return
    fetch_table = from_train_extra("training.transformer_encoder.fetch_table")
    table, network.cfg["tokenizer"] = fetch_table(wordpieces, width)
    network.build(table_rows=len(table), table_width=table.shape[1])
    network.set_weights({"table": table})


def _prepare(
    int8: bool,
    mixed_precision: bool,
    model: Encoder,
    docs: Sequence[Doc],
    words: Words,
    is_train: bool,
) -> Reader:
    network, costs = network_of(model), np.ones_like(words.rows)
    run, tokenizer = network.runner(is_train, mixed_precision), network.cfg.get("tokenizer", "")
    upos = upos_ids(docs)[words.rows] if network.settings["upos"] else costs
    if is_train:
        features = _feature_cache(tokenizer)(words.forms)

        def learn(chosen: Indices, lengths: list[int]) -> Array:
            """Each word is embedded by itself, so that it has its own dropout."""
            forms, types = run("embed", features[words.types[chosen]]), np.arange(len(chosen))
            return run("read", forms, types, upos[chosen], Layout(lengths).padding)

        return Reader(learn, costs, _WINDOW, _MARGIN)

    def embed(forms: list[str]) -> Array:
        return run("embed", _features(tokenizer, forms))

    forms = network.derived("forms", lambda: FormCache(embed, np.float32))(words.forms)
    is_int8 = int8 and network.has_graph(INT8_READ)
    read = (
        network.derived(INT8_READ, partial(_open_int8, network))
        if is_int8
        else partial(run, "read")
    )

    def predict(chosen: Indices, lengths: list[int]) -> Array:
        return read(forms, words.types[chosen], upos[chosen], Layout(lengths).padding)

    if not network.has_graph("read"):
        return Reader(predict, costs, _WINDOW, _MARGIN)
    return Reader(predict, costs, _WINDOW, _MARGIN, _GRAPH_BATCH_COST, _GRAPH_PADDING, False)


def _open_int8(network: Network) -> Session:
    return Session(network.graphs[INT8_READ], int8_weights(network).__getitem__)


@lru_cache(maxsize=4)
def _feature_cache(tokenizer: str) -> FormCache:
    return FormCache(partial(_features, tokenizer), np.int64)


def _features(tokenizer: str, forms: list[str]) -> Indices:
    """[forms, columns], as FastEncoder reads them."""
    columns = hashed_parts(forms)
    return np.hstack([columns, _end_pieces(tokenizer, forms)]) if tokenizer else columns


def _end_pieces(tokenizer: str, forms: list[str]) -> Indices:
    """[forms, 2]: the first and the last wordpiece, or 0."""
    loaded, forms = _load_tokenizer(tokenizer), list(map(clip, forms))
    ends = np.zeros((len(forms), 2), np.int64)
    if isinstance(loaded.model, WordPiece):  # it keeps a word whole that it has, and most it has
        find = loaded.token_to_id
        ends.T[:] = [(form.isascii() and form.isalpha() and find(form)) or 0 for form in forms]
    others = (ends[:, 0] == 0).nonzero()[0].tolist()
    # The space makes byte-level tokenizers see the start of a word.
    words = [" " + forms[other] for other in others]
    encoding = loaded.encode(words, is_pretokenized=True, add_special_tokens=False)
    pieces = list(zip(encoding.word_ids, encoding.ids, strict=True))
    for column, by_word in enumerate((dict(reversed(pieces)), dict(pieces))):
        ends[others, column] = [by_word.get(word, 0) for word in range(len(others))]
    return ends


@lru_cache(maxsize=4)
def _load_tokenizer(serialized: str) -> Tokenizer:
    tokenizer = Tokenizer.from_str(serialized)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
