"""The frozen transformer and its small network as a spaCy tok2vec layer."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ...arrays import Indices
from ...doc.examples import ANY_LANGUAGE, IS_TRAINING_TEXT, TREEBANK
from ...doc.words import Words
from ...errors import PipelineError
from ...files.cache import cache_folder
from ...nn.frozen_encoder import FrozenEncoder
from ...nn.layout import Layout
from ...runtime.precision import autocast, training_dtype
from ...runtime.shim import read_shim
from ...runtime.tensors import as_indices, device_of
from ...words.spelling import Spelling
from ..inputs import hashed_parts
from ..pieces import Pieces, PieceWindow
from ..registration import remembered_architecture
from ..vectors import Encoder
from ..windows import Reader, encode_docs
from .shim import FrozenShim
from .source import Identity, read_source
from .stored_vectors import stored_vectors


class _Settings(NamedTuple):
    layers: list[int]
    trains_adapters: bool
    mixed_precision: bool
    treebank: str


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
) -> Encoder:
    """A BiLSTM reads a mix of these `layers` of the transformer. Those above them are left out.

    With `adapter_rank`, adapters in the top `adapted_layers` are trained too, or else taken as
    they are from the pipeline in the folder `adapters_from`. `mixed_precision` trains in bfloat16.
    A network that has learned several treebanks reads a text as one of this `treebank`.
    """
    trains_adapters = bool(adapter_rank) and not adapters_from
    if not layers or min(layers) < 1:
        raise ValueError(f"layers are numbers from 1 on, not {layers}.")
    if adapter_rank and not 1 <= adapted_layers <= max(layers):
        raise ValueError(f"adapted_layers must be from 1 to {max(layers)}, not {adapted_layers}.")
    if adapters_from and not adapter_rank:
        raise ValueError("adapters_from needs the adapter_rank that they were trained with.")
    make_module = partial(
        FrozenEncoder,
        mixed_layers=len(layers),
        width=width,
        depth=depth,
        hash_rows=hash_rows,
        dropout=dropout,
        adapter_rank=adapter_rank,
        adapted_layers=adapted_layers,
    )
    settings = _Settings(list(layers), trains_adapters, mixed_precision, treebank)
    return Model(
        "arcparse_frozen_encoder",
        partial(encode_docs, partial(_prepare, settings)),
        init=partial(_initialize, Identity(name, max(layers), revision), adapters_from),
        dims={"nO": width},
        shims=[FrozenShim(make_module)],
    )


def _initialize(
    wanted: Identity, adapters_from: str | None, model: Encoder, X: Any = None, Y: Any = None
) -> None:
    shim, source = model.shims[0], read_source(wanted)
    shim.cfg = {"transformer": source.identity._asdict()}
    shim.build(transformer=list(source.sizes), treebanks=model.attrs.pop(TREEBANK, []))
    if adapters_from:
        _take_adapters(shim, Path(adapters_from, "tok2vec", "model"))


def _take_adapters(shim: FrozenShim, path: Path) -> None:
    try:
        cfg, weights = read_shim(srsly.read_msgpack(path)["shims"][0][0])
        is_same_transformer = cfg["transformer"]["checksum"] == shim.identity.checksum
        adapters = {name: weights[name] for name in weights if name.startswith("adapters.")}
        module = shim.module(is_train=False)
        module.adapters.load_state_dict(
            {name.partition(".")[2]: adapters[name] for name in adapters}
        )
    except (OSError, ValueError, LookupError, RuntimeError):
        is_same_transformer = False
    if not is_same_transformer:
        raise PipelineError(
            f"{path}: there are no adapters here for this transformer, with these layers, "
            "adapted_layers and adapter_rank"
        )


def _prepare(
    settings: _Settings, model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool
) -> Reader:
    shim = model.shims[0]
    module = shim.module(is_train)
    device = device_of(module)
    is_training_text = is_train or all(IS_TRAINING_TEXT in doc.user_data for doc in docs)
    by_layer: Callable[[list[PieceWindow]], Tensor]
    if is_training_text and settings.trains_adapters:
        transformer = shim.adaptable(training_dtype(device, settings.mixed_precision))
        by_layer = partial(
            transformer.word_vectors, layers=settings.layers, adapters=module.adapters
        )
    else:
        transformer = shim.converted()
        by_layer = partial(_frozen_vectors, shim, settings.layers, is_training_text)
    spelling = Spelling(docs[0].lang_)
    forms = [spelling.with_typed_accent(spelling.standard(form)) for form in words.forms]
    pieces = Pieces(transformer.tokenizer, forms, len(transformer.positions))
    hashes = hashed_parts(forms) if module.hashes else np.zeros((len(forms), 0))
    treebanks = _treebank_ids(docs, shim.sizes.get("treebanks", []), settings.treebank)[words.rows]

    def encode(chosen: Indices, lengths: list[int]) -> Tensor:
        types = words.types[chosen]
        vectors = by_layer(pieces.windows(types, lengths)).to(device).float()
        vectors = vectors.view(len(chosen), len(settings.layers), -1)
        ids = as_indices(hashes[types], device), as_indices(treebanks[chosen], device)
        with autocast(device) if is_train and settings.mixed_precision else nullcontext():
            return module(vectors, *ids, Layout(lengths, device))

    return Reader(encode, device, pieces.costs(words.types), pieces.limit, pieces.margin)


def _treebank_ids(docs: Sequence[Doc], known: list[str], default: str) -> Indices:
    """[tokens]. In training, each Doc names its own treebank."""
    known = known or [ANY_LANGUAGE]
    names = [doc.user_data.get(TREEBANK, default) if known[1:] else default for doc in docs]
    for name in set(names) - set(known):
        raise PipelineError(f"The encoder knows no treebank {name!r}, only: {', '.join(known)}.")
    return np.repeat(list(map(known.index, names)), list(map(len, docs)))


def _frozen_vectors(
    shim: FrozenShim, layers: list[int], is_kept: bool, windows: list[PieceWindow]
) -> Tensor:
    compute = partial(shim.converted().word_vectors, layers=layers)
    name = "-".join(map(str, [shim.conversion_name, *layers]))
    store = (shim.vector_folder or cache_folder() / "vectors") / f"{name}.sqlite"
    return torch.cat(stored_vectors(store, windows, compute) if is_kept else compute(windows))
