"""AdamW with rates by parameter group, warm-up, stochastic weight averaging, and Muon's steps.

It is a Thinc optimizer, so spaCy can use it for any layer. Our networks hand it all their tensors
at once, which lets PyTorch update them in one fused call.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from spacy import registry
from thinc.api import Optimizer
from torch import Tensor
from torch.optim.adamw import adamw

from ..nn.precision import has_bfloat16
from ..nn.tensors import as_tensor

Key = tuple[int, str]  # a layer's or a shim's ID, and the name of its parameter
# The share of each rate that holds until `step_schedules` is first called. A user's own loop may
# never call it, and would otherwise stay at the very start of the warm-up.
_UNSCHEDULED_SHARE = 0.1
# Muon (Jordan et al. 2024): the polynomial that draws singular values towards 1, and its rounds.
_POLYNOMIAL, _ROUNDS = (3.4445, -4.7750, 2.0315), 4
# The root mean square of Adam's usual step. Muon's is scaled to it, so that both can use one rate.
_ADAM_STEP_SIZE = 0.2


@dataclass(frozen=True)
class _Group:
    pattern: str  # searched for in a parameter's name
    learn_rate: float
    warmup: float
    averaging_rate: float | None
    orthogonal: bool = False


@dataclass
class _State:
    group: _Group
    weights: Tensor
    tensors: dict[str, Tensor]  # mean, variance and updates; later also average and averaged


@registry.optimizers("spacy_arcparse.AdamW.v1")
def create_adamw(
    learn_rate: float = 0.004,
    total_steps: int = 0,
    warmup: float = 0.04,
    final_share: float = 0.0,
    averaging_start: float = 1.0,
    averaging_rate: float | None = None,
    groups: dict[str, dict[str, Any]] = {},  # noqa: B006 (a config needs a plain default)
    beta1: float = 0.9,
    beta2: float = 0.98,
    eps: float = 1e-8,
    weight_decay: float = 0.05,
    grad_clip: float = 1.0,
) -> Optimizer:
    """AdamW with a schedule over `total_steps`. If that is 0, the rates are constant.

    `warmup` and `averaging_start` are shares of `total_steps`. A rate rises over the warm-up and
    then falls linearly to `final_share` of itself. From `averaging_start` on it is
    `averaging_rate`, if that is set, and the weights of all later steps are averaged.

    Each of `groups` has a `pattern` for the names of its parameters, and may have its own
    `learn_rate`, `warmup` and `averaging_rate`. With `orthogonal`, the group's matrices take Muon's
    steps instead, which teach more in a short run.
    """
    rates: dict[str, Any] = {
        "learn_rate": learn_rate,
        "warmup": warmup,
        "averaging_rate": averaging_rate,
    }
    keys = [*rates, "orthogonal"]
    for name, group in groups.items():
        if "pattern" not in group or set(group) - {"pattern", *keys}:
            raise ValueError(f"The group {name!r} takes a pattern, and any of: {', '.join(keys)}.")
    all_groups = [_Group(**(rates | group)) for group in [*groups.values(), {"pattern": ""}]]
    optimizer = AdamW(
        learn_rate,
        L2=weight_decay,
        beta1=beta1,
        beta2=beta2,
        eps=eps,
        grad_clip=grad_clip,
        use_averages=False,
    )
    optimizer.plan(all_groups, total_steps, final_share, averaging_start)
    return optimizer


class AdamW(Optimizer):
    """The optimizer that `create_adamw` configures.

    Its last step puts the average in place of the weights. Thinc's own `averages` never reach
    PyTorch weights, and this way works for any layer.
    """

    def plan(
        self, groups: list[_Group], total_steps: int, final_share: float, averaging_start: float
    ) -> None:
        """Set the schedule, before any step. A parameter belongs to the first of `groups` whose
        pattern is found in its name, and the last group takes all the rest."""
        self._groups = groups
        self._total_steps = total_steps
        self._final_share = final_share
        self._averaging_start = averaging_start
        self._step = 0
        self._states: dict[Key, _State] = {}
        self._restored: dict[Key, dict[str, Tensor]] = {}
        self.learn_rate = self._scheduled_rate(groups[-1])

    def snapshot(self) -> dict[Key, dict[str, Tensor]]:
        return self._restored | {key: state.tensors for key, state in self._states.items()}

    def restore(self, snapshot: dict[Key, dict[str, Tensor]]) -> None:
        self._states, self._restored = {}, snapshot

    def step_schedules(self) -> None:
        """Go on to the next step's rates. At `total_steps`, the weights become their average."""
        if self._step == self._total_steps:
            for state in self._states.values():
                state.weights.copy_(state.tensors.get("average", state.weights))
        self._step += 1
        if self._total_steps:
            self.learn_rate = self._scheduled_rate(self._groups[-1])

    def __call__(
        self, key: Key, weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if gradient.size:
            # The tensors share their memory with the arrays.
            self.update_tensors({key: (as_tensor(weights), as_tensor(gradient))}, lr_scale)
            gradient.fill(0)
        return weights, gradient

    def update_tensors(self, due: Mapping[Key, tuple[Tensor, Tensor]], scale: float = 1.0) -> None:
        """One step for each pair of weights and gradient. Each gradient is clipped by itself."""
        alike = defaultdict(list)
        for key, (weights, gradient) in due.items():
            state = self._states.get(key) or self._start(key, weights)
            state.weights = weights
            if self.grad_clip:
                flat = gradient.flatten()
                gradient.div_(flat.dot(flat).sqrt_().div_(self.grad_clip).clamp_(min=1))
            if state.group.orthogonal and weights.ndim == 2:
                self._step_orthogonally(state, gradient, self._rate(state.group) * scale)
            else:
                alike[state.group, weights.ndim > 1].append((state, gradient))
        for (group, decays), members in alike.items():
            states = [state for state, _ in members]
            adamw(
                [state.weights for state in states],
                [gradient for _, gradient in members],
                [state.tensors["mean"] for state in states],
                [state.tensors["variance"] for state in states],
                [],
                [state.tensors["updates"] for state in states],
                fused=True,
                amsgrad=False,
                beta1=self.b1,
                beta2=self.b2,
                lr=self._rate(group) * scale,
                weight_decay=self.L2 if decays else 0.0,
                eps=self.eps,
                maximize=False,
            )
        if self._is_averaging:
            for key in due:
                _add_to_average(self._states[key])

    def _step_orthogonally(self, state: _State, gradient: Tensor, rate: float) -> None:
        momentum = state.tensors["mean"].lerp_(gradient, 1 - self.b1)
        step = orthogonalized(gradient.lerp(momentum, self.b1))
        size = _ADAM_STEP_SIZE * max(step.shape) ** 0.5
        state.weights.mul_(1 - rate * self.L2).sub_(step, alpha=rate * size)

    def _start(self, key: Key, weights: Tensor) -> _State:
        group = next(group for group in self._groups if re.search(group.pattern, key[1]))
        restored = self._restored.pop(key, {})
        tensors = {name: tensor.to(weights) for name, tensor in restored.items()} or {
            "mean": torch.zeros_like(weights),
            "variance": torch.zeros_like(weights),
            "updates": weights.new_zeros(()),
        }
        return self._states.setdefault(key, _State(group, weights, tensors))

    @property
    def _is_averaging(self) -> bool:
        return (
            bool(self._total_steps)
            and self._averaging_start * self._total_steps < self._step <= self._total_steps
        )

    def _rate(self, group: _Group) -> float:
        """The rate that the group's weights move at. `self.learn_rate` shows the scheduled rate of
        the last group, and a user who overwrites it scales all groups alike."""
        planned = self._scheduled_rate(self._groups[-1])
        return self._scheduled_rate(group) * (self.learn_rate / planned if planned else 1.0)

    def _scheduled_rate(self, group: _Group) -> float:
        """The schedule itself: the group's rate at this step. Thinc's schedules are not used."""
        if not self._total_steps:
            return group.learn_rate
        if not self._step:
            return group.learn_rate * _UNSCHEDULED_SHARE
        if self._is_averaging and group.averaging_rate is not None:
            return group.averaging_rate
        progress = min((self._step + 1) / (self._total_steps + 2), 1.0)
        if progress < group.warmup:
            return group.learn_rate * progress / group.warmup
        left = (1 - progress) / max(1 - group.warmup, 1e-9)
        return group.learn_rate * (self._final_share + (1 - self._final_share) * left)


def orthogonalized(matrix: Tensor) -> Tensor:
    """A matrix with the same singular vectors, and singular values near 1.

    PyTorch's own version always computes in bfloat16, which is slow on a processor that lacks it.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    dtype, matrix = matrix.dtype, matrix / matrix.norm().clamp(min=1e-12)
    matrix = matrix.bfloat16() if has_bfloat16(matrix.device) else matrix
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix.to(dtype)


def _add_to_average(state: _State) -> None:
    if "average" not in state.tensors:
        state.tensors |= {"average": state.weights.clone(), "averaged": state.weights.new_zeros(())}
    state.tensors["average"].lerp_(state.weights, 1 / state.tensors["averaged"].add_(1))
