"""A frozen transformer's linear layers in int8, forward and backward.

These layers take most of the time when adapters learn, and a CPU multiplies integers twice as fast
as floats. The adapters then also learn under the rounding that they will meet in prediction.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Floats
from ..encoders.frozen.conversion import Channels, to_int8
from ..encoders.frozen.source import Source
from ..export.channels import excess, measure_channels, root_mean_square
from ..export.int8_transformer import linear_session
from ..nn.transformer import Transformer
from ..runtime.onnx_model import Session
from ..runtime.transformer_layout import linear_layers


class Int8Layer(nn.Module):
    def __init__(self, weight: Floats, channels: Channels) -> None:
        """`weight` is [n_out, n_in], and `channels` describes the layer's input."""
        super().__init__()
        self._onward = linear_session(to_int8(weight, channels))
        # A few rows are far larger than the rest, and would take up the range of every column.
        gain = excess(root_mean_square(torch.from_numpy(weight), dim=1)).numpy()
        of_gradient = Channels(np.zeros_like(gain), gain, np.zeros_like(weight[0]))
        self._back = linear_session(to_int8(weight.T, of_gradient))

    def forward(self, rows: Tensor) -> Tensor:
        """[rows, n_in] -> [rows, n_out]."""
        return _Product.apply(rows, self._onward, self._back)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, onward: Session, back: Session) -> Tensor:
        context.back = back
        return _run(onward, rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _run(context.back, gradients[0]), None, None


def use_int8_layers(transformer: Transformer, source: Source) -> None:
    channels = measure_channels(source)
    for name in linear_layers(source.sizes):
        layer = Int8Layer(source.weights[f"{name}.weight"], Channels.of(channels, name))
        transformer.set_submodule(name, layer)


def _run(session: Session, rows: Tensor) -> Tensor:
    return torch.from_numpy(session(rows.detach().contiguous().numpy()))
