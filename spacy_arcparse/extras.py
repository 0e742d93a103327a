"""Reaching the code that needs an optional extra, with a clear error if that is not installed.

The code that parses imports none of `nn`, `export` and `training`. It asks for their functions
here, by name, when a network is trained or has no ONNX model.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .errors import PipelineError


def require_corpus_extra(purpose: str) -> None:
    if not find_spec("pyarrow"):
        raise PipelineError(f"{purpose} needs PyArrow: install spacy_arcparse[corpus]")


def require_train_extra(purpose: str, *packages: str) -> None:
    for package in packages:
        if not find_spec(package):
            raise PipelineError(f"{purpose} needs {package}: install spacy_arcparse[train]")


def from_train_extra(path: str) -> Any:
    """The function or class at this path in the package, such as `nn.body.Body`."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), name)
