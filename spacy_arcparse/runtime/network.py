"""A network: a set of named functions from arrays to arrays, which can be computed in two ways.

On a CPU, each function predicts through its ONNX model. The network's PyTorch module (its "body")
trains, runs on a GPU, and stands in for a function that has no ONNX model. The ONNX models hold no
weights and read those of the module, so they stay valid after an update. A network is a Thinc shim,
which is how it gets saved, loaded and updated with a spaCy pipe.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from thinc.api import Model, Optimizer, Shim, get_current_ops

from .. import formats
from ..arrays import Floats, Run
from ..errors import PipelineError
from ..extras import from_train_extra, require_train_extra
from .compression import compress, decompressed, weight_names
from .onnx_model import OnnxModel, Session

if TYPE_CHECKING:
    from spacy.language import Language

    from ..nn.body import Body

_Derived = TypeVar("_Derived")


class CachingShim(Shim):
    """A Thinc shim with a cache for values that are derived from its weights."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._derived: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_derived": {}}

    def copy(self) -> Self:
        copied = super().copy()
        copied.renew_id()
        return copied

    def renew_id(self) -> None:
        """Start afresh in every optimizer, which keeps its state by the shim's ID."""
        self.id = Shim(None).id

    def derived(self, name: str, derive: Callable[[], _Derived]) -> _Derived:
        """What `derive` returns, kept until the weights change."""
        derived = self._derived
        if name not in derived:
            derived[name] = derive()
        return derived[name]

    def forget_derived(self) -> None:
        self._derived = {}


class Network(CachingShim):
    """The weights of one network, with the module and the ONNX models that compute with them.

    Its `settings` come from the config. Its `sizes`, such as the number of labels, come from the
    training data or from saved bytes. Together they are the arguments of the module's class.
    """

    def __init__(self, module_class: str, **settings: Any) -> None:
        """`module_class` is a path in the package, such as `nn.tags.TagClassifier`."""
        super().__init__(None)
        self.module_class, self.settings = module_class, settings
        self.onnx_models: dict[str, OnnxModel] = {}
        self._body: Body | None = None
        self._stored: dict[str, NDArray] | None = None  # the weights as saved, until they change

    @property
    def is_built(self) -> bool:
        return "sizes" in self.cfg

    @property
    def sizes(self) -> dict[str, Any]:
        if not self.is_built:
            raise PipelineError(
                "The model is not trained. Load a trained pipeline with spacy.load, or call "
                "nlp.initialize with examples and train it."
            )
        return self.cfg["sizes"]

    @property
    def is_on_cpu(self) -> bool:
        return self._body is None or self._body.device.type == "cpu"

    def shape_settings(self) -> dict[str, Any]:
        """The settings that the weights and ONNX models depend on, which are all but dropout."""
        return {name: value for name, value in self.settings.items() if "dropout" not in name}

    def has_onnx_model(self, function: str) -> bool:
        """Whether the function runs in ONNX Runtime."""
        return function in self.onnx_models and self.is_on_cpu

    def run(self, function: str, *arguments: Any) -> Any:
        """Predict with one of the network's functions. It takes NumPy arrays and records of them,
        and returns an array or a tuple of arrays."""
        return (self._derived.get(function) or self._open(function))(*arguments)

    def runner(self, is_train: bool, mixed_precision: bool = False) -> Run:
        """The way to call the network's functions: `run` for prediction, and for training a
        function with the same arguments that returns tensors with gradients."""
        return partial(self.body().learn, mixed_precision=mixed_precision) if is_train else self.run

    def body(self) -> "Body":
        """The PyTorch module, which is made when it is first needed."""
        if self._body is None:
            self._body = self._new_body(self.weights())
        return self._body

    def weight(self, name: str) -> Floats:
        return decompressed(self._current(), name)

    def weights(self, wanted: Callable[[str], bool] = bool) -> dict[str, Floats]:
        """The weights in float32, by the module's names for them, if the name is `wanted`. The
        arrays may share the module's memory."""
        current = self._current()
        return {name: decompressed(current, name) for name in filter(wanted, weight_names(current))}

    def checksum(self) -> int:
        """A checksum of the compressed weights, so that compressing does not change it."""

        def compute() -> int:
            stored, checksum = compress(self._current()), 0
            for name in sorted(stored):
                checksum = zlib.crc32(np.ascontiguousarray(stored[name]).data, checksum)
            return checksum

        return self.derived("checksum", compute)

    def set_weights(self, weights: Mapping[str, NDArray]) -> None:
        """Replace the given weights, and keep the others."""
        self.body().load(self.weights() | dict(weights))
        self._weights_changed()

    def build(self, **sizes: Any) -> None:
        """Make a module of these sizes with random weights, and drop the ONNX models."""
        self.cfg["sizes"], self.onnx_models = sizes, {}
        self._body = self._new_body(None)
        self._weights_changed()

    def grow(self, like: Sequence[int] = (), **sizes: Any) -> None:
        """Rebuild the network with larger sizes, and keep what it has learned.

        `like` has, for each new class, the index of the old class that it starts as a copy of.
        Other new rows and columns start at zero. The ONNX models are dropped, as in `build`.
        """
        weights = self.weights()
        self.build(**self.sizes | sizes)
        for name, new in self.weights().items():
            learned = weights[name]
            for axis, size in enumerate(learned.shape):
                if like and new.shape[axis] == size + len(like):
                    learned = learned.take([*range(size), *like], axis)
            weights[name] = np.zeros_like(new)
            weights[name][tuple(map(slice, learned.shape))] = learned
        self.set_weights(weights)
        self.renew_id()

    def compress(self) -> None:
        """Round the weights, so that they take few bytes until they are trained again."""
        self._stored, self._body = compress(self._current()), None
        self.forget_derived()

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._body is not None:
            self._body.update(self.id, optimizer)
            self._weights_changed()

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built and (device_type != "cpu" or not self.is_on_cpu):
            self.body().module.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self.forget_derived()

    def to_bytes(self) -> bytes:
        weights = safetensors.numpy.save(self._current()) if self.is_built else None
        onnx_models = {name: onnx_model._asdict() for name, onnx_model in self.onnx_models.items()}
        settings = self.shape_settings() if onnx_models else None
        # The format calls ONNX models "graphs".
        return formats.pack(
            {"cfg": self.cfg, "weights": weights, "graphs": onnx_models, "graph_settings": settings}
        )

    def from_bytes(self, bytes_data: bytes) -> Self:
        stored = formats.unpack(bytes_data, "The model")
        self.cfg, self._stored, self._body = stored["cfg"], stored_weights(stored), None
        self.forget_derived()
        # The config may have been changed or overridden since the ONNX models were made.
        onnx_models = (
            stored["graphs"] if stored.get("graph_settings") == self.shape_settings() else {}
        )
        self.onnx_models = {
            name: OnnxModel(**onnx_model) for name, onnx_model in onnx_models.items()
        }
        if self.is_built and (not self.onnx_models or get_current_ops().name in ("cupy", "mps")):
            self.body()
        return self

    def _open(self, function: str) -> Callable[..., Any]:
        if self.has_onnx_model(function):
            return self.derived(function, lambda: Session(self.onnx_models[function], self.weight))
        return partial(self.body().predict, function)

    def _new_body(self, weights: Mapping[str, NDArray] | None) -> "Body":
        sizes = self.sizes
        require_train_extra(
            "Training, a GPU, or a pipeline without ONNX models (see `arcparse export`)", "torch"
        )
        make_module = partial(from_train_extra(self.module_class), **self.settings, **sizes)
        return from_train_extra("nn.body.make_body")(make_module, weights)

    def _current(self) -> dict[str, NDArray]:
        """The weights as they stand, which may be compressed."""
        if self._stored is not None or self._body is None:
            return self._stored or {}
        return self.derived("weights", self._body.weights)

    def _weights_changed(self) -> None:
        self._stored = None
        self.forget_derived()


def stored_weights(stored: Mapping[str, Any]) -> dict[str, NDArray]:
    """The weights in a record that `Network.to_bytes` has packed, which may be compressed."""
    try:
        return safetensors.numpy.load(stored["weights"]) if stored["weights"] else {}
    except safetensors.SafetensorError as error:
        raise formats.damaged("The model", error) from None


def network_of(model: Model) -> Network:
    network = model.shims[0]
    assert isinstance(network, Network)
    return network


def layers_in(nlp: "Language") -> Iterator[Model]:
    """Each Thinc layer of the pipeline's components once, including the layers of encoders that are
    no component and are held only by a pipe's link."""
    models = [getattr(pipe, "model", None) for _, pipe in nlp.components]
    layers = [layer for model in models if isinstance(model, Model) for layer in model.walk()]
    linked = [layer.component.model for layer in layers if getattr(layer, "component", None)]
    return iter(dict.fromkeys([*layers, *linked]))


def networks_in(nlp: "Language") -> list[Network]:
    """The pipeline's networks that have weights."""
    shims = (shim for layer in layers_in(nlp) for shim in layer.shims)
    return [shim for shim in shims if isinstance(shim, Network) and shim.is_built]


def needs_torch(nlp: "Language") -> bool:
    """Whether any of the pipeline's models has no ONNX models, and so needs PyTorch to parse."""
    shims = (shim for layer in layers_in(nlp) for shim in layer.shims)
    return not all(isinstance(shim, Network) and shim.onnx_models for shim in shims)
