"""What a pipe needs to know of the shipped weights that it may have."""

from typing import Any, NamedTuple

from spacy import registry

from .head import Head

# In the `cfg` of a pipe with shipped weights: the fields of Origin.
ORIGIN = "shipped"


class Origin(NamedTuple):
    name: str  # of the shipped pipeline
    model: dict[str, Any]  # the config of its network
    options: dict[str, Any]  # those of the pipe there

    def build_model(self) -> Head:
        return registry.resolve({"model": self.model})["model"]


class Weights(NamedTuple):
    model: Head
    cfg: dict[str, Any]
