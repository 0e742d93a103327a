"""Registering an architecture whose models remember their config."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from spacy import registry
from thinc.api import Model, deserialize_attr, serialize_attr

_Build = Callable[..., Model]


class _Config(dict[str, Any]):
    """A model's config block. It is left out of the model's bytes, so that the same weights can be
    loaded with other settings."""


serialize_attr.register(_Config, lambda *_: b"")
deserialize_attr.register(_Config, lambda config, *_: config)


def remembered_architecture(name: str) -> Callable[[_Build], _Build]:
    """Register an architecture as `registry.architectures` does, and keep its config block in
    `model.attrs["config"]`.

    A pipe needs that block to save its encoder, and to tell whether it is the default one.
    """

    def register(build: _Build) -> _Build:
        @wraps(build)
        def build_and_remember(*arguments: Any, **settings: Any) -> Model:
            model = build(*arguments, **settings)
            named = dict(zip(build.__code__.co_varnames, arguments, strict=False)) | settings
            model.attrs["config"] = _Config({"@architectures": name, **named})
            return model

        return registry.architectures(name)(build_and_remember)

    return register


def is_our_encoder(model: Model) -> bool:
    return model.attrs.get("config", {}).get("@architectures", "").startswith("spacy_arcparse.")
