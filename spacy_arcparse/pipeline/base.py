"""The base class of our pipes, which trains, saves and loads them.

It also swaps shipped weights in and out. A pipe that a factory has given shipped weights keeps the
untrained model of its config aside, and goes back to that model when it is initialized for
training, or when other weights are loaded.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, Self, TypeVar

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe, TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from .. import formats
from ..arrays import Array
from ..encoders.saving import link_saved, restore_link
from ..encoders.sharing import link_upstream
from ..errors import PipelineError
from ..runtime.network import network_of
from ..treebank.sentence import MAX_SENTENCE_WORDS
from .head import Encoded, Head, initialize_head
from .membership import Membership, naming_pipeline
from .shipped import ORIGIN, Origin, Weights

Scorer = Callable[..., dict[str, Any]]
GetExamples = Callable[[], Iterable[Example]]
# During an update, the parser leaves its guesses under this key in `Example.predicted.user_data`.
GUESSED_TREES = "arcparse_guessed_trees"
_SAMPLE_DOCS = 10  # how many Docs an encoder is shown when it is initialized
_Value = TypeVar("_Value")


class HeadPipe(TrainablePipe):
    """A pipe whose model is a head: a network over an encoder's word vectors.

    `cfg` holds the pipe's labels and calibration, and is stored beside the model. A subclass
    supplies `initialize`, `predict`, `set_annotations`, `_loss`, `_read_cfg` and `_sizes`.
    """

    def __init__(self, nlp: Language, model: Head, name: str, scorer: Scorer | None) -> None:
        self.vocab: Vocab = nlp.vocab
        self.model = model
        self._membership = Membership()
        self._join(nlp)
        self.name = name
        self.scorer = scorer
        self.cfg: dict[str, Any] = {"format": formats.PIPELINE_FORMAT, "calibration": {}}
        # If the factory has found no shipped weights: the message for a user who tries to predict.
        self.why_untrained: str | None = None
        self._untrained: Weights | None = None  # the model and cfg that shipped weights replaced
        link_upstream(model, nlp)

    @property
    def name(self) -> str:
        return Pipe.name.__get__(self)

    @name.setter
    def name(self, name: str) -> None:
        """spaCy names each pipe that it adds. Only so does a sourced pipe learn its pipeline."""
        Pipe.name.__set__(self, name)  # the field that spaCy's compiled code reads
        if nlp := naming_pipeline():
            self._join(nlp)

    @property
    def is_built(self) -> bool:
        """Whether the network has weights, from `initialize` or from loading."""
        return network_of(self.model).is_built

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

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        with link_saved(self, self._membership.pipelines_of(self)):
            return super().to_bytes(exclude=exclude)

    def to_disk(self, path: Path | str, *, exclude: Sequence[str] = ()) -> None:
        with link_saved(self, self._membership.pipelines_of(self)):
            super().to_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Sequence[str] = ()) -> Self:
        with self._loading(f"The pipe {self.name}"):
            if cfg := srsly.msgpack_loads(bytes_data).get("cfg"):
                self._prepare_for(srsly.json_loads(cfg))
            return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: Path | str, *, exclude: Sequence[str] = ()) -> Self:
        for part in ("cfg", "model"):
            if part not in exclude and not Path(path, part).is_file():
                raise formats.damaged(str(path), f"its file {part} is missing")
        with self._loading(str(path)):
            if "cfg" not in exclude:
                self._prepare_for(srsly.read_json(Path(path, "cfg")))
            return super().from_disk(path, exclude=exclude)

    def take_weights(self, weights: Weights) -> None:
        """Use shipped weights in place of the config's untrained model, which `initialize`
        restores."""
        self._untrained = Weights(self.model, self.cfg)
        self.model, self.cfg = weights
        self._set_cfg()

    def extend_labels(self, examples: Sequence[Example]) -> None:
        """Add the examples' new labels to a trained pipe. The examples' predicted Docs must hold
        the pipe's predictions, which decide where a new label's weights start."""
        raise NotImplementedError

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        """Restrict a pipe that has learned several treebanks to the labels of one, given all the
        examples of that treebank."""
        raise NotImplementedError

    def widen(self, narrowed: Sequence[Self], examples: Sequence[Example]) -> None:
        """Undo `narrow` by taking the weights of pipes that were narrowed from one network.

        This pipe has been initialized with the examples, and keeps a class for each of their
        labels.
        """
        raise NotImplementedError

    def follow(self, teacher: Self) -> None:
        """Copy from this pipe's teacher what no network holds, and distillation thus cannot
        teach."""
        raise NotImplementedError

    def _join(self, nlp: Language) -> None:
        """Note that this pipe is now in `nlp`."""
        self._membership.add(nlp)

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        """The batch's loss, as a scalar tensor."""
        raise NotImplementedError

    def _read_cfg(self) -> None:
        """Rebuild what the pipe derives from `cfg`. `_set_cfg` calls this after every change."""
        raise NotImplementedError

    def _sizes(self) -> dict[str, Any]:
        """The sizes that `cfg` asks of the network."""
        raise NotImplementedError

    def _take_network(self, trained: Self) -> None:
        """Copy the sizes and weights of a trained pipe. The caller makes `cfg` agree with them."""
        network, theirs = network_of(self.model), network_of(trained.model)
        network.build(**theirs.sizes)
        network.set_weights(theirs.weights())

    def _set_cfg(self, **entries: Any) -> None:
        self.cfg |= entries
        self._read_cfg()

    def _option(self, name: str, value: _Value | None, default: _Value) -> _Value:
        """The option's `value` if that is set. Otherwise its value in the shipped pipeline whose
        weights the pipe has, if there is one, and otherwise `default`."""
        shipped = self.cfg[ORIGIN]["options"] if ORIGIN in self.cfg else {}
        return shipped.get(name, default) if value is None else value

    def _prepare_for(self, stored_cfg: dict[str, Any]) -> None:
        """Put the right model in place before weights are loaded. A pipe that was saved with
        shipped weights needs their network, and not the one in the pipeline's config."""
        self._give_back_shipped_weights()
        if ORIGIN in stored_cfg:
            self._untrained = Weights(self.model, deepcopy(self.cfg))
            self.model = Origin(**stored_cfg[ORIGIN]).build_model()

    def _give_back_shipped_weights(self) -> None:
        if self._untrained:
            (self.model, self.cfg), self._untrained = self._untrained, None
            self._set_cfg()

    def _initialize_model(self, get_examples: GetExamples, nlp: Language | None) -> None:
        if nlp is not None:  # the encoder may have been added after this pipe
            link_upstream(self.model, nlp)
        docs = [example.predicted for example in islice(get_examples(), _SAMPLE_DOCS)]
        initialize_head(self.model, docs, **self._sizes())

    def _encode(self, docs: Iterable[Doc]) -> Encoded | None:
        """The batch with its word vectors, or None if it has no words."""
        docs = list(docs)
        if self.why_untrained and not self.is_built:
            raise PipelineError(self.why_untrained)
        batch = self.model.predict(docs) if any(docs) else None
        return batch if batch and len(batch.words.rows) else None

    @contextmanager
    def _loading(self, source: str) -> Iterator[None]:
        """Surround the loading of a pipe: report a damaged or too new `source` as such, check that
        `cfg` fits the network, and restore the link to a shared encoder."""
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
            formats.check_format(self.cfg["format"])
            if isinstance(error, PipelineError):
                raise PipelineError(f"{source}: {error}") from None
            raise formats.damaged(source, f"it cannot be read ({error!r:.80})") from error
        formats.check_format(self.cfg["format"])
        self._set_cfg(format=formats.PIPELINE_FORMAT)
        network = network_of(self.model)
        if network.is_built and any(
            network.sizes.get(name, 0) != size for name, size in self._sizes().items()
        ):
            raise formats.damaged(source, "its cfg does not fit its model")
        restore_link(self, next(reversed(self._membership.pipelines_of(self)), None))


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
