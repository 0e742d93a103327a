"""AdamW with rates by parameter group, warm-up, and stochastic weight averaging."""

import re
from dataclasses import dataclass, field
from typing import Any

import torch
from spacy import registry
from thinc.api import Optimizer, xp2torch
from torch import Tensor
from torch.optim.adamw import adamw


@dataclass(frozen=True)
class _Group:
    pattern: str  # searched for in a parameter's name
    learn_rate: float
    warmup: float
    averaging_rate: float | None


@dataclass
class _State:
    group: _Group
    mean: Tensor
    variance: Tensor
    updates: Tensor
    average: Tensor | None = None
    averaged: int = field(default=0)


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
    """`warmup` and `averaging_start` are shares of `total_steps`; without it, rates are constant.

    A rate rises over the warm-up and then falls linearly to `final_share` of itself. From
    `averaging_start` on it is `averaging_rate`, if that is set, and the weights of all later steps
    are averaged. A group has a `pattern` and its own `learn_rate`, `warmup` or `averaging_rate`.
    """
    rates: dict[str, Any] = {
        "learn_rate": learn_rate,
        "warmup": warmup,
        "averaging_rate": averaging_rate,
    }
    for name, group in groups.items():
        if "pattern" not in group or set(group) - {"pattern", *rates}:
            raise ValueError(f"The group {name!r} takes a pattern, and any of: {', '.join(rates)}.")
    all_groups = [_Group(**(rates | group)) for group in [*groups.values(), {"pattern": ""}]]
    optimizer = _AdamW(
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


class _AdamW(Optimizer):
    """The last step puts the average in place of the weights.

    Thinc's own `averages` never reach PyTorch weights, and this way works for any layer.
    """

    def plan(
        self, groups: list[_Group], total_steps: int, final_share: float, averaging_start: float
    ) -> None:
        self._groups = groups
        self._total_steps = total_steps
        self._final_share = final_share
        self._averaging_start = averaging_start
        self._step = 0
        self._states: dict[tuple[int, str], _State] = {}

    def step_schedules(self) -> None:
        self._step += 1

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if not gradient.size:
            return weights, gradient
        # Both share their memory with the arrays.
        parameter, grad = xp2torch(weights), xp2torch(gradient)
        if key not in self._states:
            group = next(group for group in self._groups if re.search(group.pattern, key[1]))
            self._states[key] = _State(
                group,
                torch.zeros_like(parameter),
                torch.zeros_like(parameter),
                parameter.new_zeros(()),
            )
        state = self._states[key]
        # The fused step divides the gradient by `grad_scale`.
        excess = (
            (grad.flatten().dot(grad.flatten()).sqrt() / self.grad_clip).clamp(min=1)
            if self.grad_clip
            else None
        )
        adamw(
            [parameter],
            [grad],
            [state.mean],
            [state.variance],
            [],
            [state.updates],
            fused=True,
            grad_scale=excess,
            amsgrad=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=self._rate(state.group) * lr_scale,
            weight_decay=self.L2 if parameter.ndim > 1 else 0.0,
            eps=self.eps,
            maximize=False,
        )
        grad.zero_()
        if self._is_averaging:
            state.averaged += 1
            state.average = (
                parameter.clone()
                if state.average is None
                else state.average.lerp_(parameter, 1 / state.averaged)
            )
            if self._step == self._total_steps:
                parameter.copy_(state.average)
        return weights, gradient

    @property
    def _is_averaging(self) -> bool:
        return (
            bool(self._total_steps)
            and self._averaging_start * self._total_steps < self._step <= self._total_steps
        )

    def _rate(self, group: _Group) -> float:
        if not self._total_steps:
            return group.learn_rate
        if self._is_averaging and group.averaging_rate is not None:
            return group.averaging_rate
        progress = min((self._step + 1) / (self._total_steps + 2), 1.0)
        if progress < group.warmup:
            return group.learn_rate * progress / group.warmup
        left = (1 - progress) / max(1 - group.warmup, 1e-9)
        return group.learn_rate * (self._final_share + (1 - self._final_share) * left)
