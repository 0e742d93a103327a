"""All that a training run needs to go on, in one file that is replaced whole."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from spacy.language import Language
from thinc.api import Model

from ..encoders.sharing import our_encoders
from ..errors import InputError
from ..files.streams import open_output
from ..nn.encoder import FastEncoder
from .optimizer import AdamW, Key
from .parallel import layers_of

# The score and all the scores of each evaluation so far.
_Evaluations = list[tuple[float, dict[str, Any]]]


class Checkpoint:
    def __init__(self, path: Path, nlp: Language, optimizer: AdamW, settings: str) -> None:
        """A run resumes only from a checkpoint with the same `settings`."""
        self.path, self.nlp, self.optimizer, self.settings = path, nlp, optimizer, settings

    def save(self, evaluations: _Evaluations) -> None:
        places = {layer: place for place, layer in enumerate(self._layer_ids())}
        tensors = {
            f"{places[layer]} {parameter} {name}": tensor
            for (layer, parameter), state in self.optimizer.snapshot().items()
            for name, tensor in state.items()
        }
        tensors["pipeline"] = torch.frombuffer(bytearray(self.nlp.to_bytes()), dtype=torch.uint8)
        metadata = {"settings": self.settings, "evaluations": json.dumps(evaluations)}
        with open_output(self.path) as file:
            file.write(safetensors.torch.save(tensors, metadata))

    def restore(self) -> _Evaluations:
        if not self.path.exists():
            return []
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                metadata = file.metadata()
            tensors = safetensors.torch.load(self.path.read_bytes())
        except safetensors.SafetensorError as error:
            raise InputError(f"{self.path}: the checkpoint is damaged: {error}") from None
        if metadata["settings"] != self.settings:
            raise InputError(
                f"{self.path}: this run began with other settings or data; give the same ones, or "
                "another output folder"
            )
        self.nlp.from_bytes(tensors.pop("pipeline").numpy().tobytes())
        ids = self._layer_ids()
        snapshot: dict[Key, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in tensors.items():
            place, parameter, name = key.split(" ")
            snapshot[ids[int(place)], parameter][name] = tensor
        self.optimizer.restore(dict(snapshot))
        return [(score, scores) for score, scores in json.loads(metadata["evaluations"])]

    def _layer_ids(self) -> list[int]:
        """The optimizer knows layers by IDs that differ from one process to the next."""
        return [part.id for layer in layers_of(self.nlp) for part in (layer, *layer.shims)]


def take_weights(nlp: Language, trained: Language, source: str) -> list[str]:
    """Copy the weights of the pipes that have the same name, labels and sizes, and name those.

    Layers that `trained` lacks, such as adapters, stay new, and those that `nlp` lacks are dropped.
    """
    labels, their_labels, taken = nlp.pipe_labels, trained.pipe_labels, []
    for name in (name for name in nlp.pipe_names if name in trained.pipe_names):
        ours, theirs = _modules(nlp, name), _modules(trained, name)
        fits = len(ours) == len(theirs) and all(map(_have_like_sizes, ours, theirs))
        if fits and labels.get(name) == their_labels.get(name):
            for module, other in zip(ours, theirs, strict=True):
                module.load_state_dict(_offered(other, module), strict=False)
                if isinstance(module, FastEncoder) and isinstance(other, FastEncoder):
                    # At any depth, the pipes read what the last norm gives.
                    module.norms[-1].load_state_dict(other.norms[-1].state_dict())
            taken.append(name)
        elif name in our_encoders(nlp):
            raise InputError(f"{source}: its {name} has other sizes than this run's")
    if not taken:
        raise InputError(f"{source}: none of its pipes has the name, labels and sizes of one here")
    return taken


def _have_like_sizes(module: torch.nn.Module, other: torch.nn.Module) -> bool:
    ours, theirs = module.state_dict(), _offered(other, module)
    return all(ours[name].shape == theirs[name].shape for name in ours.keys() & theirs.keys())


def _offered(trained: torch.nn.Module, new: torch.nn.Module) -> dict[str, Any]:
    """A finished student's table lacks most wordpieces. It was never trained, so the new stays."""
    weights = trained.state_dict()
    is_fast = isinstance(trained, FastEncoder) and isinstance(new, FastEncoder)
    if is_fast and len(weights["table"]) < len(new.get_buffer("table")):
        del weights["table"]
    return weights


def _modules(nlp: Language, name: str) -> list[torch.nn.Module]:
    model = getattr(nlp.get_pipe(name), "model", None)
    layers = model.walk() if isinstance(model, Model) else ()
    return [shim.body().module for layer in layers for shim in layer.shims]
