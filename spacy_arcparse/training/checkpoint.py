"""All that a training run needs to go on, in one file that is replaced whole."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from spacy.language import Language
from thinc.api import Model

from ..errors import InputError
from ..treebank.files import open_output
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
    """Copy the weights of the pipes that have the same name and labels, and return those names.

    Layers that `trained` lacks, such as adapters, stay new, and those that `nlp` lacks are dropped.
    """
    labels, their_labels = nlp.pipe_labels, trained.pipe_labels
    names = [
        name
        for name in nlp.pipe_names
        if name in trained.pipe_names and labels.get(name) == their_labels.get(name)
    ]
    try:
        for name in names:
            for ours, theirs in zip(_modules(nlp, name), _modules(trained, name), strict=True):
                ours.load_state_dict(theirs.state_dict(), strict=False)
    except (ValueError, RuntimeError):
        raise InputError(f"{source}: its {name} has other sizes than this run's") from None
    if not names:
        raise InputError(f"{source}: it has no pipe with the name and labels of one of this run")
    return names


def _modules(nlp: Language, name: str) -> list[torch.nn.Module]:
    model = getattr(nlp.get_pipe(name), "model", None)
    layers = model.walk() if isinstance(model, Model) else ()
    return [shim._model for layer in layers for shim in layer.shims]
