"""Beginning a run with the weights of trained pipelines.

Pipelines that share a network have each been narrowed to their own treebank's labels. Given all of
them, a run on the same treebanks puts the network together again, and adds the labels that are new.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from ..doc.examples import ANY_LANGUAGE
from ..encoders.sharing import our_encoders
from ..errors import InputError
from ..nn.encoder import FastEncoder
from ..pipeline.base import HeadPipe
from ..runtime.network import Network, network_of


def take_weights(
    nlp: Language, starts: Sequence[Language], source: str, examples: Sequence[Example] = ()
) -> list[str]:
    """Give an initialized pipeline the weights of those pipes that fit, and name those pipes.

    `starts` share one network. `examples` are those that the pipeline was initialized with.
    Layers that the starts lack, such as adapters, stay new, and those that `nlp` lacks are dropped.
    """
    first, taken = starts[0], []
    _check_shared(starts, source)
    has_their_treebanks = all(_has_treebank_of(nlp, start) for start in starts)
    for name in (name for name in nlp.pipe_names if name in first.pipe_names):
        pipe, trained = nlp.get_pipe(name), first.get_pipe(name)
        if has_their_treebanks and _have_like_settings(pipe, trained):
            if isinstance(pipe, HeadPipe):
                pipe.widen([start.get_pipe(name) for start in starts], examples)
            else:
                _take_encoder(network_of(pipe.model), network_of(trained.model))
            taken.append(name)
        elif nlp.pipe_labels.get(name) == first.pipe_labels.get(name) and _copy(pipe, trained):
            taken.append(name)
        elif name in our_encoders(nlp):
            raise InputError(f"{source}: its {name} has other sizes than this run's")
    if not taken:
        raise InputError(f"{source}: none of its pipes has the name, labels and sizes of one here")
    return taken


def _check_shared(starts: Sequence[Language], source: str) -> None:
    weights = {
        b"".join(start.get_pipe(name).model.shims[0].to_bytes() for name in our_encoders(start))
        for start in starts
    }
    if len(weights) > 1:
        raise InputError(f"{source}: these pipelines do not share one network")


def _has_treebank_of(nlp: Language, start: Language) -> bool:
    """Whether `start` was narrowed to one of the treebanks that `nlp` is about to learn."""
    for name in set(our_encoders(nlp)) & set(our_encoders(start)):
        treebank = start.get_pipe(name).model.attrs["config"].get("treebank", ANY_LANGUAGE)
        sizes = nlp.get_pipe(name).model.shims[0].cfg.get("sizes", {})
        return treebank in sizes.get("treebanks", ()) and treebank != ANY_LANGUAGE
    return False


def _have_like_settings(pipe: Any, trained: Any) -> bool:
    shims = [own.model.shims[0] for own in (pipe, trained) if getattr(own, "model", None)]
    networks = [shim for shim in shims if isinstance(shim, Network)]
    return len(networks) == 2 and networks[0].shape_settings() == networks[1].shape_settings()


def _take_encoder(network: Network, trained: Network) -> None:
    """Copy a trained encoder with its wordpieces and its treebanks, and add this run's new
    treebanks."""
    known = trained.sizes["treebanks"]
    new = [name for name in network.sizes["treebanks"] if name not in known]
    network.cfg = deepcopy(trained.cfg)
    network.build(**trained.sizes)
    network.set_weights(trained.weights())
    if new:
        network.grow(treebanks=known + new)


def _copy(pipe: Any, trained: Any) -> bool:
    """Copy the weights that both pipes have, if their sizes are the same, and say if they were."""
    ours, theirs = _modules(pipe), _modules(trained)
    if len(ours) != len(theirs) or not all(map(_have_like_sizes, ours, theirs)):
        return False
    for module, other in zip(ours, theirs, strict=True):
        module.load_state_dict(_offered(other, module), strict=False)
        if isinstance(module, FastEncoder) and isinstance(other, FastEncoder):
            # At any depth, the pipes read what the last norm gives.
            module.norms[-1].load_state_dict(other.norms[-1].state_dict())
    return True


def _have_like_sizes(module: torch.nn.Module, other: torch.nn.Module) -> bool:
    ours, theirs = module.state_dict(), _offered(other, module)
    return all(ours[name].shape == theirs[name].shape for name in ours.keys() & theirs.keys())


def _offered(trained: torch.nn.Module, new: torch.nn.Module) -> dict[str, Any]:
    """The trained weights that the new module may take.

    A finished student's table has lost most of its wordpieces. That table is never trained, so the
    new module keeps its own whole one.
    """
    weights = trained.state_dict()
    is_fast = isinstance(trained, FastEncoder) and isinstance(new, FastEncoder)
    if is_fast and len(weights["table"]) < len(new.get_buffer("table")):
        del weights["table"]
    return weights


def _modules(pipe: Any) -> list[torch.nn.Module]:
    model = getattr(pipe, "model", None)
    layers = model.walk() if isinstance(model, Model) else ()
    return [shim.body().module for layer in layers for shim in layer.shims]
