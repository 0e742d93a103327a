"""Giving a pipeline's networks their ONNX models, in memory or in the pipeline's folder."""

from pathlib import Path

from spacy.language import Language
from thinc.api import Model

from ..encoders.frozen.network import FrozenNetwork
from ..encoders.int8_lstm import INT8_READ
from ..files.streams import drafts_in
from ..nn.encoder import FastEncoder
from ..runtime.layout import Layout
from ..runtime.network import Network, networks_in
from .int8_lstm import lstm_onnx_model
from .int8_transformer import transformer_onnx_models
from .samples import sample_calls
from .tracing import check, trace

# The sentence lengths of two sample batches. They differ in every dimension, so that the check
# finds any size that the trace has taken for a constant.
_TRACED_LENGTHS, _CHECKED_LENGTHS = [7, 5], [13, 9, 4, 1]


def export_pipeline(nlp: Language) -> None:
    """Make ONNX models for the networks that have none. The pipeline saves them from now on.

    A network that has some keeps just those, even if its module has gained a function since.
    """
    for network in networks_in(nlp):
        if not network.onnx_models:
            export_network(network)
        if isinstance(network, FrozenNetwork):
            network.keep_channels()


def export_folder(nlp: Language, folder: Path) -> None:
    """Export a pipeline, and write the result into the folder that it was loaded from.

    Only the files of components with our networks change, and each file is replaced whole.
    """
    export_pipeline(nlp)
    for name, pipe in nlp.components:
        model = getattr(pipe, "model", None)
        layers = model.walk() if isinstance(model, Model) else ()
        if any(isinstance(shim, Network) for layer in layers for shim in layer.shims):
            with drafts_in(folder) as drafts:
                pipe.to_disk(drafts / name, exclude=["vocab"])
                for file in sorted((drafts / name).iterdir(), reverse=True):  # model, then cfg
                    file.replace(folder / name / file.name)


def export_network(network: Network) -> None:
    """Make all of the network's ONNX models anew, in place of any that it has."""
    module, onnx_models = network.body().module, {}
    other_calls = sample_calls(module, network, Layout(_CHECKED_LENGTHS))
    for function, arguments in sample_calls(module, network, Layout(_TRACED_LENGTHS)).items():
        onnx_models[function] = trace(network, function, arguments)
        check(network, function, onnx_models[function], other_calls[function])
    if isinstance(module, FastEncoder):
        onnx_models[INT8_READ] = lstm_onnx_model(network)
    if isinstance(network, FrozenNetwork):
        onnx_models |= transformer_onnx_models(network.transformer_sizes)
    network.onnx_models = onnx_models
