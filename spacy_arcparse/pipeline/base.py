"""What our pipes share."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, TypeVar

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate
from torch import Tensor

from ..errors import PipelineError
from ..layers.head import MISSING_ENCODER, Encoded, Head
from ..layers.readings import recall_or_encode
from ..layers.shim import MODEL_FORMAT, shim_of
from ..layers.windowed import Encoder, is_windowed
from ..layers.words import Words, read_words
from ..treebank.sentence import MAX_SENTENCE_WORDS

Scorer = Callable[..., dict[str, Any]]
_Derived = TypeVar("_Derived")
# During an update, the parser leaves its guesses under this key in `Example.predicted.user_data`.
GUESSED_TREES = "arcparse_guessed_trees"


class HeadPipe(TrainablePipe):
    """A pipe whose model is a PyTorch network over word vectors."""

    def __init__(self, vocab: Vocab, model: Head, name: str, scorer: Scorer | None) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"format": MODEL_FORMAT, "calibration": {}}
        self._encoder: Encoder | None = None
        self._derivations: dict[str, tuple[Any, Any]] = {}

    def _remember_encoder(self, nlp: Language) -> None:
        """So that the pipe still has its encoder after it is sourced into another pipeline."""
        listener = self.model.layers[0]
        if not isinstance(listener, Tok2VecListener):
            return
        ours = {
            name: pipe.model
            for name, pipe in nlp.components
            if isinstance(pipe, Tok2Vec) and is_windowed(pipe.model)
        }
        # A sourced encoder may have been given another name.
        self._encoder = ours.get(listener.upstream_name, next(reversed(ours.values()), None))
        if ours and listener.upstream_name in (*ours, "*"):
            self.cfg["has_our_encoder"] = True

    def _encode(self, docs: list[Doc]) -> tuple[Encoded, Words]:
        if not (
            isinstance(self.model.layers[0], Tok2VecListener) and "has_our_encoder" in self.cfg
        ):
            return self.model.predict(docs), read_words(docs)
        if self._encoder is None:  # the pipe was saved or loaded without it
            raise PipelineError(MISSING_ENCODER)
        module = shim_of(self.model).module(is_train=False)
        vectors, words = recall_or_encode(self._encoder, docs)
        return Encoded(docs, module, vectors), words

    def _derived(self, key: str, derive: Callable[[Any], _Derived]) -> _Derived:
        """`derive(self.cfg[key])`, kept until that entry is replaced."""
        stored = self.cfg[key]
        if key not in self._derivations or self._derivations[key][0] is not stored:
            self._derivations[key] = stored, derive(stored)
        return self._derivations[key][1]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        if not any(len(example.predicted) for example in examples):
            return losses
        # From here on, its encoder is whichever one this pipeline trains.
        self.cfg.pop("has_our_encoder", None)
        set_dropout_rate(self.model, drop)
        batch, backprop = self.model.begin_update([example.predicted for example in examples])
        loss = self._loss(batch, examples)
        backprop(loss)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss.item()
        return losses

    def _extend_labels(self, examples: Sequence[Example]) -> None:
        """Add the examples' new labels to a trained pipe. Their Docs hold its predictions."""
        raise NotImplementedError

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        raise NotImplementedError


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many short-lived objects. Those that live through two collections count
    towards a full one, which walks all of torch and spaCy."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def first_rows(docs: Sequence[Doc]) -> list[int]:
    """Where each Doc's tokens start among those of the batch."""
    return [0, *accumulate(map(len, docs))][:-1]


def check_max_length(max_length: int) -> int:
    if not 1 <= max_length <= MAX_SENTENCE_WORDS:
        raise ValueError(f"max_length must be from 1 to {MAX_SENTENCE_WORDS}, not {max_length}.")
    return max_length


def check_choice(name: str, value: object, allowed: Sequence[object]) -> None:
    if value not in allowed:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(map(str, allowed))}.")
