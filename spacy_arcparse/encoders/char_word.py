"""The encoder of Anderson and Gómez-Rodríguez (2021) as a spaCy tok2vec layer.

It reads word vectors and characters with BiLSTMs. It has no ONNX model, so it needs PyTorch.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from spacy.strings import hash_string
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, to_numpy

from ..arrays import Array, Indices
from ..doc.words import Words
from ..errors import PipelineError
from ..runtime.layout import Layout
from ..runtime.network import Network, network_of
from .inputs import clip
from .registration import remembered_architecture
from .vectors import Encoder
from .windows import Reader, encode_docs

# The most words that are read together, and how many of them are context on each side.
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
    """An encoder that reads the pipeline's static vectors, or learns `word_rows` hashed vectors if
    there are none.

    The outputs of `copies` independent encoders are concatenated.
    """
    network = Network(
        "nn.paper_labeller.CharWordEncoders",
        copies=copies,
        width=width,
        depth=depth,
        word_width=word_width,
        word_rows=word_rows,
        char_width=char_width,
        dropout=dropout,
    )
    return Model(
        "arcparse_char_word_encoder",
        partial(encode_docs, _prepare),
        init=_initialize,
        dims={"nO": width * copies},
        shims=[network],
    )


def _initialize(model: Encoder, X: list[Doc] | None = None, Y: Any = None) -> None:
    network_of(model).build(vector_width=X[0].vocab.vectors_length if X else 0)


def _prepare(model: Encoder, docs: Sequence[Doc], words: Words, is_train: bool) -> Reader:
    network = network_of(model)
    vocab, vector_width = docs[0].vocab, network.sizes["vector_width"]
    if vector_width and vocab.vectors_length != vector_width:
        raise PipelineError(
            f"The encoder was trained on static vectors of width {vector_width}, and this pipeline "
            "does not have them. Load it with its own vocab."
        )

    def encode(chosen: Indices, lengths: list[int]) -> Array:
        # By length, so that the character BiLSTM pads little.
        used = sorted(set(words.types[chosen].tolist()), key=lambda type_: len(words.forms[type_]))
        place = {type_: index for index, type_ in enumerate(used)}
        types = np.array([place[type_] for type_ in words.types[chosen].tolist()])
        forms = [clip(words.forms[type_]) for type_ in used]
        if vector_width:
            inputs = np.array([_static_vector(vocab, form) for form in forms], np.float32)
        else:
            inputs = np.array([hash_string(form.lower()) >> 1 for form in forms])
        characters = np.array([ord(character) for form in forms for character in form])
        spellings = characters, np.array(list(map(len, forms)))
        return network.runner(is_train)("read", inputs, *spellings, types, Layout(lengths).padding)

    return Reader(encode, np.ones_like(words.rows), _WINDOW, _MARGIN)


def _static_vector(vocab: Vocab, form: str) -> Array:
    return to_numpy(vocab.get_vector(form if vocab.has_vector(form) else form.lower()))
