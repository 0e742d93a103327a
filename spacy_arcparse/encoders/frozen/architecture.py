"""The frozen transformer and its small network as a spaCy tok2vec layer."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.tokens import Doc
from thinc.api import Model

from ... import formats
from ...arrays import Array, Indices, slices
from ...doc.examples import ANY_LANGUAGE, IS_TRAINING_TEXT, TREEBANK
from ...doc.words import Words
from ...errors import PipelineError
from ...files.cache import cache_folder
from ...lang.spelling import Spelling
from ...runtime.layout import Layout
from ...runtime.network import stored_weights
from ..inputs import hashed, hashed_parts
from ..look_up import look_up
from ..pieces import Context, Pieces, PieceWindow
from ..registration import remembered_architecture
from ..treebanks import Group, types_by_treebank
from ..vectors import Encoder
from ..windows import Reader, encode_docs
from .network import FrozenNetwork
from .source import Identity, read_source
from .stored_vectors import stored_vectors


class _Settings(NamedTuple):
    layers: list[int]
    trains_adapters: bool
    mixed_precision: bool
    treebank: str
    dictionary: bool


@remembered_architecture("spacy_arcparse.FrozenTransformerEncoder.v1")
def build_frozen_transformer_encoder(
    name: str,
    revision: str | None = None,
    layers: list[int] = [5, 7, 9],  # noqa: B006 (a config needs a plain default)
    width: int = 320,
    depth: int = 2,
    hash_rows: int = 0,
    dropout: float = 0.25,
    adapter_rank: int = 0,
    adapted_layers: int = 6,
    adapters_from: str | None = None,
    mixed_precision: bool = False,
    treebank: str = ANY_LANGUAGE,
    dictionary: bool = False,
    context: dict[str, list[str]] | None = None,
) -> Encoder:
    """An encoder whose BiLSTM reads a mix of these `layers` of a transformer. No higher one runs.

    With `adapter_rank`, adapters in the top `adapted_layers` are trained too, or else taken as
    they are from the pipeline in the folder `adapters_from`. `mixed_precision` trains in bfloat16.
    A network that has learned several treebanks reads a text as one of this `treebank`.
    With `dictionary`, it is told what the language's dictionary has for each word, and the
    transformer reads words in capitals or without accents in their usual spelling.

    A transformer reads a short input badly. `context` has two sentences for each language, between
    which it then reads such an input. Training takes those that are missing from the treebank.
    """
    trains_adapters = bool(adapter_rank) and not adapters_from
    if not layers or min(layers) < 1:
        raise ValueError(f"layers are numbers from 1 on, not {layers}.")
    if adapter_rank and not 1 <= adapted_layers <= max(layers):
        raise ValueError(f"adapted_layers must be from 1 to {max(layers)}, not {adapted_layers}.")
    if adapters_from and not adapter_rank:
        raise ValueError("adapters_from needs the adapter_rank that they were trained with.")
    if dictionary and not hash_rows:
        raise ValueError("dictionary needs hash_rows.")
    for language, sentences in (context or {}).items():
        if len(sentences) != 2:
            raise ValueError(f"context needs two sentences for {language}, not {sentences}.")
    network = FrozenNetwork(
        "nn.frozen_encoder.FrozenEncoder",
        mixed_layers=len(layers),
        width=width,
        depth=depth,
        hash_rows=hash_rows,
        dropout=dropout,
        adapter_rank=adapter_rank,
        adapted_layers=adapted_layers,
    )
    settings = _Settings(list(layers), trains_adapters, mixed_precision, treebank, dictionary)
    return Model(
        "arcparse_frozen_encoder",
        partial(encode_docs, partial(_prepare, settings)),
        init=partial(_initialize, Identity(name, max(layers), revision), adapters_from),
        dims={"nO": width},
        shims=[network],
    )


def _initialize(
    wanted: Identity, adapters_from: str | None, model: Encoder, X: Any = None, Y: Any = None
) -> None:
    network, source = model.shims[0], read_source(wanted)
    network.cfg = {"transformer": source.identity._asdict()}
    network.build(transformer=list(source.sizes), treebanks=model.attrs.pop(TREEBANK, []))
    if adapters_from:
        _take_adapters(network, Path(adapters_from, "tok2vec", "model"))


def _take_adapters(network: FrozenNetwork, path: Path) -> None:
    """Copy the adapters from a saved encoder, which must have the same transformer and sizes."""
    own = network.weights(lambda name: name.startswith("adapters."))
    try:
        stored = formats.unpack(srsly.read_msgpack(path)["shims"][0][0], "The model")
        weights = stored_weights(stored)
        adapters = {name: weights[name] for name in weights if name.startswith("adapters.")}
        network.set_weights(adapters)
        is_same_transformer = stored["cfg"]["transformer"]["checksum"] == network.identity.checksum
    except (OSError, ValueError, LookupError, RuntimeError):
        is_same_transformer = False
    if not is_same_transformer or adapters.keys() != own.keys():
        raise PipelineError(
            f"{path}: there are no adapters here for this transformer, with these layers, "
            "adapted_layers and adapter_rank"
        )


def _prepare(
    settings: _Settings, model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool
) -> Reader:
    network = model.shims[0]
    types = types_by_treebank(docs, words, network.sizes.get("treebanks", []), settings.treebank)
    is_training_text = is_train or all(IS_TRAINING_TEXT in doc.user_data for doc in docs)
    if is_training_text and settings.trains_adapters:
        transformer = network.adaptable(settings.mixed_precision)
        adapters = network.body().module.adapters
        by_layer = partial(transformer.word_vectors, adapters=adapters, is_train=is_train)
    else:
        transformer = network.converted()
        by_layer = partial(_frozen_vectors, network, is_training_text)
    forms, hashes = _forms_and_hashes(types.groups, docs[0].lang_, settings.dictionary)
    pieces = Pieces(transformer.tokenizer, forms, len(transformer.positions))
    run = network.runner(is_train, settings.mixed_precision)
    sentences = model.attrs["config"].get("context") or {}
    of_types: list[Context] = []
    for group in types.groups:
        context = Context.of(transformer.tokenizer, sentences.get(group.language, ()))
        of_types += [context] * len(group.forms)

    def encode(chosen: Indices, lengths: list[int]) -> Array:
        own = types.of_words[chosen]
        contexts = [of_types[own[window.start]] for window in slices(lengths)]
        vectors = by_layer(pieces.windows(own, lengths, contexts), settings.layers)
        vectors = vectors.reshape(len(chosen), len(settings.layers), -1)
        return run("read", vectors, hashes[own], types.treebanks[chosen], Layout(lengths).padding)

    return Reader(encode, pieces.costs(types.of_words), pieces.limit, pieces.margin)


def _forms_and_hashes(
    groups: list[Group], language: str, dictionary: bool
) -> tuple[list[str], Indices]:
    """The forms as the transformer reads them, and their hashes [forms, parts]. In a pipeline for
    any `language`, each treebank's forms are spelt as its own language has them."""
    forms: list[str] = []
    for group in groups:
        spelling = Spelling(group.language if language == ANY_LANGUAGE else language)
        forms += map(spelling.as_read, group.forms)
    if not dictionary:
        return forms, hashed_parts(forms)
    languages = (group.language for group in groups for _ in group.forms)
    found = list(map(look_up, forms, languages))
    hints = hashed([own.parts for own in found])
    return [own.spelling for own in found], np.hstack([hashed_parts(forms), hints])


def _frozen_vectors(
    network: FrozenNetwork, is_kept: bool, windows: list[PieceWindow], layers: list[int]
) -> Array:
    """The int8 transformer's vectors for these windows. With `is_kept` they are stored on disk, so
    that later epochs need not compute them."""
    compute = partial(network.converted().word_vectors, layers=layers)
    if not is_kept:
        return np.concatenate(compute(windows))
    name = "-".join(map(str, [network.conversion_name, *layers]))
    store = (network.vector_folder or cache_folder() / "vectors") / f"{name}.sqlite"
    return np.concatenate(stored_vectors(store, windows, compute))
