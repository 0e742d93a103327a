"""The small encoder as a spaCy tok2vec layer."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from thinc.api import Model
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from torch import Tensor

from ..arrays import Indices
from ..doc.words import Words
from ..nn.encoder import FastEncoder
from ..nn.layout import Layout
from ..runtime.int8_lstm import Int8Stack, RowwiseLinear
from ..runtime.onnx_graph import if_supported
from ..runtime.shim import SizedShim, shim_of
from ..runtime.tensors import as_indices, device_of
from .form_cache import FormCache
from .inputs import clip, hashed_parts, upos_ids
from .registration import remembered_architecture
from .vectors import Encoder
from .windows import Reader, encode_docs

_WINDOW, _MARGIN = 192, 16
_INT8_BATCH_COST, _INT8_PADDING = 384, 0.1  # a batch stays in the processor's cache


class _Int8Encoder(NamedTuple):
    embed: FormCache  # forms -> [forms, width]
    lstms: Int8Stack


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
        partial(encode_docs, partial(_prepare, int8), mixed_precision=mixed_precision),
        init=partial(_initialize, wordpieces, wordpiece_width),
        dims={"nO": width},
        shims=[SizedShim(make_module)],
        attrs={"reads_upos": upos},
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
    tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    return table * (0.5 / table.std()), tokenizer.to_str()


def _prepare(
    int8: bool, model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool
) -> Reader:
    shim = shim_of(model)
    module = shim.module(is_train)
    tokenizer = shim.cfg.get("tokenizer", "")
    device = shim.derived("device", partial(device_of, module))
    upos = upos_ids(docs)[words.rows] if module.upos else np.zeros_like(words.rows)
    costs = np.ones_like(words.rows)
    if int8 and not is_train and device.type == "cpu":
        build = partial(_compile, tokenizer, module)
        if compiled := shim.derived("int8", partial(if_supported, build)):
            in_int8 = partial(
                _encode_in_int8, module, compiled, compiled.embed(words.forms), words, upos
            )
            batching = _INT8_BATCH_COST, _INT8_PADDING
            return Reader(in_int8, device, costs, _WINDOW, _MARGIN, *batching, is_threaded=False)
    encode = partial(_encode_in_torch, module, _feature_cache(tokenizer)(words.forms), words, upos)
    return Reader(encode, device, costs, _WINDOW, _MARGIN)


def _encode_in_torch(
    module: FastEncoder,
    features: Indices,
    words: Words,
    upos: Indices,
    chosen: Indices,
    lengths: list[int],
) -> Tensor:
    device = device_of(module)
    used, types = np.unique(words.types[chosen], return_inverse=True)
    inputs = (as_indices(array, device) for array in (features[used], types, upos[chosen]))
    return module(*inputs, Layout(lengths, device))


def _encode_in_int8(
    module: FastEncoder,
    compiled: _Int8Encoder,
    embedded: NDArray[np.float32],
    words: Words,
    upos: Indices,
    chosen: Indices,
    lengths: list[int],
) -> NDArray[np.float32]:
    if not module.upos:
        return compiled.lstms(embedded, words.types[chosen], lengths)
    vectors, tags = torch.from_numpy(embedded[words.types[chosen]]), torch.from_numpy(upos[chosen])
    tagged = module.add_tags(vectors, tags).numpy(force=True)
    return compiled.lstms(tagged, np.arange(len(chosen)), lengths)


def _compile(tokenizer: str, module: FastEncoder) -> _Int8Encoder:
    mix = RowwiseLinear(module.mix)

    def embed(forms: list[str]) -> NDArray[np.float32]:
        return mix(module.views(torch.from_numpy(_features(tokenizer, forms))))

    lstms = Int8Stack(list(module.norms), list(module.lstms))
    return _Int8Encoder(FormCache(embed, np.float32), lstms)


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
