"""Low-rank adapters (Hu et al. 2021) for a frozen transformer.

They are a module apart from the transformer, so that they can be saved and trained without it. We
do not use `peft`, which would wrap a Hugging Face model: we run the layers ourselves, without
padding.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, cast

import torch
from torch import Tensor, nn

from ..runtime.transformer_layout import TransformerSizes, linear_layers
from .transformer import Transformer


class Adapter(nn.Module):
    """A change of low rank to a linear layer. It starts at zero."""

    def __init__(self, *, n_in: int, n_out: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Linear(n_in, rank, bias=False)
        self.up = nn.Linear(rank, n_out, bias=False)
        nn.init.zeros_(self.up.weight)

    def add_to_output(self, layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + self.up(self.down(inputs[0]))


class Adapters(nn.ModuleList):
    """An adapter for each linear layer in the transformer's top `layers`."""

    def __init__(self, sizes: TransformerSizes, *, layers: int, rank: int) -> None:
        self.layer_names = linear_layers(sizes, top=layers)
        with torch.device("meta"):
            shapes: Any = dict(Transformer(sizes).named_modules())
        super().__init__(
            Adapter(n_in=shapes[name].in_features, n_out=shapes[name].out_features, rank=rank)
            for name in self.layer_names
        )

    @contextmanager
    def attached(self, transformer: Transformer) -> Iterator[None]:
        """While this lasts, the transformer runs with the adapters, and they get gradients."""
        with ExitStack() as hooks:
            for name, adapter in zip(self.layer_names, self, strict=True):
                hook = cast(Adapter, adapter).add_to_output
                hooks.enter_context(transformer.get_submodule(name).register_forward_hook(hook))
            yield
