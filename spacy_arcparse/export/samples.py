"""The functions of each module that become ONNX models, with arguments to trace them on.

Only the types and shapes of the arguments matter. To export a new function of a module, add a call
of it here. Each argument must be an array or a tuple of arrays. An axis whose size varies in use
should get its size from `layout`, so that the check on a second layout covers it.
"""

from functools import singledispatch
from typing import Any

import numpy as np
from torch import nn

from ..arrays import Floats
from ..nn.encoder import FastEncoder
from ..nn.frozen_encoder import FrozenEncoder
from ..nn.paper_labeller import PlainLabeller
from ..nn.parser import ParserNetwork
from ..nn.tags import TagClassifier, TagPartsClassifier
from ..nn.tree_labeller import TreeLabeller
from ..pipeline.parser.decoding import least_heads
from ..runtime.layout import PART_HASHES, WORD_HASHES, Layout
from ..runtime.network import Network
from ..runtime.tree_index import TreeIndex

Calls = dict[str, tuple[Any, ...]]


@singledispatch
def sample_calls(module: nn.Module, network: Network, layout: Layout) -> Calls:
    """Sample arguments for a batch of this layout, by the name of each function to export.

    A module that is not registered below has none, and so always runs in PyTorch.
    """
    return {}


@sample_calls.register
def _(module: FastEncoder, network: Network, layout: Layout) -> Calls:
    words = np.arange(len(layout.position))
    columns = WORD_HASHES + PART_HASHES + 2 * module.has_pieces + module.n_hints
    features = np.add.outer(words % 2, np.arange(columns))
    forms = _random(layout, module.mix.out_features)
    return {"embed": (features,), "read": (forms, words, words % 2, layout.padding)}


@sample_calls.register
def _(module: FrozenEncoder, network: Network, layout: Layout) -> Calls:
    by_layer = _random(layout, len(module.shares), network.sizes["transformer"][0])
    hashes = np.add.outer(layout.position, np.arange(WORD_HASHES + PART_HASHES))
    return {"read": (by_layer.astype(np.float16), hashes, 0 * layout.position, layout.padding)}


@sample_calls.register(TagClassifier)
@sample_calls.register(TagPartsClassifier)
def _(module: nn.Module, network: Network, layout: Layout) -> Calls:
    return {"score_tags": (_random(layout, network.sizes["n_in"]),)}


@sample_calls.register
def _(module: ParserNetwork, network: Network, layout: Layout) -> Calls:
    words, upos = _random(layout, network.sizes["n_in"]), layout.position % 2
    index = layout.arcs(least_heads(network.settings))
    _, _, *state = network.body().predict("score_arcs", words, upos, index)
    heads = layout.position[:, None] * (np.arange(len(layout.lengths)) % 2)
    calls: Calls = {"score_arcs": (words, upos, index), "label_arcs": (heads, index, tuple(state))}
    if module.boundaries is not None:
        rows, features = np.arange(len(words)), _random(layout, network.sizes.get("n_layout", 0))
        calls["score_boundaries"] = words, rows[:-1], rows[1:], features[1:]
    if network.settings.get("sibling_width"):
        calls["read_siblings"] = words, upos
    return calls


@sample_calls.register
def _(module: PlainLabeller, network: Network, layout: Layout) -> Calls:
    return {"score_trees": (_random(layout, network.sizes["n_in"]),)}


@sample_calls.register
def _(module: TreeLabeller, network: Network, layout: Layout) -> Calls:
    words, heads = _random(layout, network.sizes["n_in"]), (layout.position + 1) // 2
    tree = TreeIndex(heads, 0 * heads, network.sizes["n_deprels"], layout)
    states, _ = network.body().predict("read_tree", words, tree.nodes)
    some = np.arange(0, len(words), 2)
    edges = _random(layout, module.width)[some]
    return {
        "score_basic_brackets": (words,),
        "score_cases": (words,),
        "score_deprels": (words, tree.nodes.sources[tree.nodes.parents[: len(words)]]),
        "read_tree": (words, tree.nodes),
        "label_edges": (states, tree.edges(some, heads[some])),
        "score_heads": (states, *tree.candidates(some, some % 3 + 1)),
        "score_markers": (states, edges, tree.markers(some, heads[some])),
    }


def _random(layout: Layout, *shape: int) -> Floats:
    """Random floats [words, *shape], the same at every call."""
    return np.random.default_rng(0).standard_normal((len(layout.position), *shape), np.float32)
