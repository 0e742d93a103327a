"""What the two pipes share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate
from torch import Tensor

from ..layers.head import Encoded, Head
from ..layers.shim import MODEL_FORMAT
from ..treebank.sentence import MAX_SENTENCE_WORDS

Scorer = Callable[..., dict[str, Any]]
# During an update, the parser leaves its guesses under this key in `Example.predicted.user_data`.
GUESSED_TREES = "arcparse_guessed_trees"


class HeadPipe(TrainablePipe):
    """A pipe whose model is a PyTorch network over word vectors."""

    def __init__(
        self, vocab: Vocab, model: Head, name: str, scorer: Scorer | None, max_length: int
    ) -> None:
        if not 1 <= max_length <= MAX_SENTENCE_WORDS:
            raise ValueError(
                f"max_length must be from 1 to {MAX_SENTENCE_WORDS}, not {max_length}."
            )
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.max_length = max_length
        self.cfg: dict[str, Any] = {"format": MODEL_FORMAT, "calibration": {}}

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
        set_dropout_rate(self.model, drop)
        batch, backprop = self.model.begin_update([example.predicted for example in examples])
        loss = self._loss(batch, examples)
        backprop(loss)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss.item()
        return losses

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        raise NotImplementedError


def first_rows(docs: Sequence[Doc]) -> list[int]:
    """Where each Doc's tokens start among those of the batch."""
    return np.cumsum([0, *map(len, docs)])[:-1].tolist()


def check_choice(name: str, value: object, allowed: Sequence[object]) -> None:
    if value not in allowed:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(map(str, allowed))}.")
