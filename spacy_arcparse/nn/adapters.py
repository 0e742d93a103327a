"""Low-rank adapters (Hu et al. 2021) for a frozen transformer.

They are a module apart from it, so that they are saved and trained without it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn

from .transformer import Transformer, TransformerSizes


class Adapter(nn.Module):
    """A change of low rank to a linear layer. It starts at zero."""

    def __init__(self, *, n_in: int, n_out: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Linear(n_in, rank, bias=False)
        self.up = nn.Linear(rank, n_out, bias=False)
        nn.init.zeros_(self.up.weight)

    def add_to_output(self, layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        return output + self.up(self.down(inputs[0]))

    def change(self) -> Tensor:
        """[n_out, n_in]. From half precision, so that a compressed pipeline gives the same."""
        return self.up.weight.half().float().cpu() @ self.down.weight.half().float().cpu()


class Adapters(nn.ModuleList):
    """One for each linear layer in the transformer's top `layers`."""

    def __init__(self, sizes: TransformerSizes, *, layers: int, rank: int) -> None:
        self.n_layers = layers
        with torch.device("meta"):
            shapes = Transformer(sizes)
        super().__init__(
            Adapter(n_in=layer.in_features, n_out=layer.out_features, rank=rank)
            for layer in self._adapted(shapes)
        )

    @contextmanager
    def attached(self, transformer: Transformer) -> Iterator[None]:
        """While this lasts, the transformer runs with the adapters, and they get gradients."""
        with ExitStack() as hooks:
            for layer, adapter in self._pairs(transformer):
                hooks.enter_context(layer.register_forward_hook(adapter.add_to_output))
            yield

    @torch.no_grad()
    def merge_into(self, transformer: Transformer) -> None:
        for layer, adapter in self._pairs(transformer):
            layer.weight.data = layer.weight + adapter.change()

    def _pairs(self, transformer: Transformer) -> Iterator[tuple[nn.Linear, Adapter]]:
        return zip(self._adapted(transformer), self, strict=True)  # type: ignore[arg-type]

    def _adapted(self, transformer: Transformer) -> list[nn.Linear]:
        top = transformer.layers[len(transformer.layers) - self.n_layers :]
        return [layer for layer in top.modules() if isinstance(layer, nn.Linear)]
