"""The fast encoder as a spaCy tok2vec layer.

It works in two steps. `embed` makes a vector of each word form without context, so in prediction
those vectors are cached by form. `read` then runs BiLSTMs over them, by default in int8.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..arrays import Array, Indices
from ..doc.examples import ANY_LANGUAGE, TREEBANK
from ..doc.words import Words
from ..extras import from_train_extra
from ..runtime.layout import Layout, layout_of
from ..runtime.network import Network, network_of
from ..runtime.onnx_model import Session
from .form_cache import FormCache
from .form_features import FormFeatures, count_hints
from .inputs import upos_ids
from .int8_lstm import INT8_READ, int8_weights
from .registration import remembered_architecture
from .treebanks import Group, types_by_treebank
from .vectors import Encoder
from .windows import Reader, encode_docs

# The most words that are read together, and how many of them are context on each side.
_WINDOW, _MARGIN = 192, 16
# In ONNX Runtime a batch has few words, so that it stays in the processor's cache, and a window is
# padded by at most about a tenth.
_ONNX_BATCH_COST, _ONNX_PADDING = 384, 0.1


class _Settings(NamedTuple):
    """The settings that are no arguments of the PyTorch module."""

    wordpieces: str | None
    wordpiece_width: int
    mixed_precision: bool
    int8: bool
    treebank: str
    dictionary: bool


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
    treebank: str = ANY_LANGUAGE,
    dictionary: bool = False,
) -> Encoder:
    """An encoder of hashed word features under a residual BiLSTM.

    `wordpieces` names a Hugging Face model, whose embedding table is fetched once, at
    initialization. With `int8`, the LSTMs' ONNX model runs in that precision, and the stored
    weights stay as they are. A network that has learned several treebanks reads a text as one of
    this `treebank`. With `dictionary`, it is told what the language's dictionary has for each word.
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
    settings = _Settings(wordpieces, wordpiece_width, mixed_precision, int8, treebank, dictionary)
    return Model(
        "arcparse_fast_encoder",
        partial(encode_docs, partial(_prepare, settings)),
        init=partial(_initialize, settings),
        dims={"nO": width},
        shims=[network],
        attrs={"reads_upos": upos},
    )


def _initialize(settings: _Settings, model: Encoder, X: Any = None, Y: Any = None) -> None:
    network, treebanks = network_of(model), model.attrs.pop(TREEBANK, [])
    n_hints = count_hints(has_treebank=_are_several(treebanks), has_dictionary=settings.dictionary)
    sizes = {"treebanks": treebanks, "n_clues": n_hints}  # the stored name of the hints
    if not settings.wordpieces:
        network.build(**sizes)
        return
    fetch_table = from_train_extra("training.transformer_encoder.fetch_table")
    table, network.cfg["tokenizer"] = fetch_table(settings.wordpieces, settings.wordpiece_width)
    network.build(table_rows=len(table), table_width=table.shape[1], **sizes)
    network.set_weights({"table": table})


def _prepare(
    settings: _Settings, model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool
) -> Reader:
    network, costs = network_of(model), np.ones_like(words.rows)
    run = network.runner(is_train, settings.mixed_precision)
    known = network.sizes.get("treebanks", [])
    # A network that reads no tags ignores this argument, so any array [words] will do.
    upos = upos_ids(docs)[words.rows] if network.settings["upos"] else costs
    groups, types, _ = types_by_treebank(docs, words, known, settings.treebank)

    def features_of(group: Group) -> FormFeatures:
        return FormFeatures(
            tokenizer=network.cfg.get("tokenizer", ""),
            treebank=group.treebank if _are_several(known) else "",
            dictionary=group.language if settings.dictionary else "",
        )

    if is_train:
        features = np.vstack([_feature_cache(features_of(own))(own.forms) for own in groups])

        def learn(chosen: Indices, lengths: list[int]) -> Array:
            """Each word is embedded by itself, so that it has its own dropout."""
            forms, places = run("embed", features[types[chosen]]), np.arange(len(chosen))
            return run("read", forms, places, upos[chosen], Layout(lengths).padding)

        return Reader(learn, costs, _WINDOW, _MARGIN)

    def cache_for(group: Group) -> FormCache:
        def new_cache() -> FormCache:
            features = features_of(group)
            return FormCache(lambda forms: run("embed", features(forms)), np.float32)

        return network.derived(f"forms {group.treebank} {group.language}", new_cache)

    if len(groups) == 1 and network.has_onnx_model("read"):  # it reads the table without a copy
        forms, places = cache_for(groups[0]).locate(groups[0].forms)
        types = places[types]
    else:
        forms = np.vstack([cache_for(group)(group.forms) for group in groups])
    is_int8 = settings.int8 and network.has_onnx_model(INT8_READ)
    read = (
        network.derived(INT8_READ, partial(_open_int8, network))
        if is_int8
        else partial(run, "read")
    )

    def predict(chosen: Indices, lengths: list[int]) -> Array:
        return read(forms, types[chosen], upos[chosen], layout_of(lengths).padding)

    if not network.has_onnx_model("read"):
        return Reader(predict, costs, _WINDOW, _MARGIN)
    return Reader(
        predict, costs, _WINDOW, _MARGIN, _ONNX_BATCH_COST, _ONNX_PADDING, uses_threads=False
    )


def _are_several(treebanks: Sequence[str]) -> bool:
    """Whether the encoder learns several treebanks. Only then is a word's treebank a hint."""
    return len(set(treebanks) - {ANY_LANGUAGE}) > 1


def _open_int8(network: Network) -> Session:
    return Session(network.onnx_models[INT8_READ], int8_weights(network).__getitem__)


@lru_cache(maxsize=16)
def _feature_cache(features: FormFeatures) -> FormCache:
    return FormCache(features, np.int64)
