"""The checkpoint from which a training run resumes.

It is one safetensors file with the pipeline, the optimizer's state and the scores so far. The file
is replaced whole, so an interrupted run never leaves half of one.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from spacy.language import Language

from ..errors import InputError
from ..files.streams import open_output
from .optimizer import AdamW, Key
from .parallel import layers_of

# For each evaluation so far, its weighted score and its separate scores.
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
        """Load the pipeline and the optimizer, and return the evaluations so far. Without a
        checkpoint, nothing changes and there are none."""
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
        """The IDs by which the optimizer knows the layers. They differ from one process to the
        next, so the file stores a layer's place in this list instead."""
        return [part.id for layer in layers_of(self.nlp) for part in (layer, *layer.shims)]
