"""What a pipe needs to know of the shipped weights that it may take."""

from typing import Any, NamedTuple, Protocol

from spacy import registry

from .head import Head

# In a pipe's `cfg`, once it has taken shipped weights: the fields of Origin.
ORIGIN = "shipped"


class Origin(NamedTuple):
    name: str  # of the shipped pipeline
    model: dict[str, Any]  # the config of the network, which the pipeline's own config lacks
    options: dict[str, Any]  # those of the pipe there

    def build_model(self) -> Head:
        return registry.resolve({"model": self.model})["model"]


class Weights(NamedTuple):
    model: Head  # linked to its encoder
    cfg: dict[str, Any]  # with ORIGIN


class Supplier(Protocol):
    """The factories give one to each pipe that may run without having been trained."""

    def has_weights(self) -> bool: ...

    def weights(self) -> Weights: ...
