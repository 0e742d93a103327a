"""What a pipe needs to know about the shipped weights that it may have.

Finding and loading those weights is the job of pretrained/, which lies in a higher layer.
"""

from typing import Any, NamedTuple

from spacy import registry

from .head import Head

# The key under which a pipe with shipped weights has the fields of Origin in its `cfg`.
ORIGIN = "shipped"


class Origin(NamedTuple):
    """Where a pipe's shipped weights came from. It is saved in `cfg`, so that loading the pipe can
    build the network that fits them."""

    name: str  # of the shipped pipeline
    model: dict[str, Any]  # the config of its network
    options: dict[str, Any]  # the pipe's options in the shipped pipeline

    def build_model(self) -> Head:
        return registry.resolve({"model": self.model})["model"]


class Weights(NamedTuple):
    """A model with the `cfg` that belongs to it."""

    model: Head
    cfg: dict[str, Any]
