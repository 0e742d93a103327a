"""Training in several processes, which update one copy of the weights without locks.

The steps of a small network are too short for threads to share, and here no process waits for
another's step. Each process goes through the same steps, and takes those that no other has claimed.
The extra processes are forked after each evaluation, and have ended before the next.
"""

import mmap
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import torch
from spacy.language import Language
from thinc.api import Model, get_current_ops

from ..errors import InputError, PipelineError
from .optimizer import AdamW

_Step = TypeVar("_Step")


def check_shareable(nlp: Language) -> None:
    if (
        "fork" not in multiprocessing.get_all_start_methods()
        or get_current_ops().device_type != "cpu"
        or any(layer.param_names for layer in layers_of(nlp))
        or not all(hasattr(shim, "body") for layer in layers_of(nlp) for shim in layer.shims)
    ):
        raise InputError("--processes needs a CPU, a system that forks, and only our networks")


def layers_of(nlp: Language) -> Iterator[Model]:
    for _, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield from model.walk()


def share_steps(
    nlp: Language,
    optimizer: AdamW,
    steps: Iterator[_Step],
    count: int,
    helpers: int,
    learn: Callable[[_Step, bool], None],
) -> Iterator[tuple[_Step, bool]]:
    """Yield the next `count` steps, each with whether this process has claimed it.

    `helpers` processes are forked. Each calls `learn` with every step, and whether it has claimed
    it.
    """
    _share_memory(nlp, optimizer)
    context = multiprocessing.get_context("fork")
    taken: Any = context.Value("q", 0)

    def claims() -> Iterator[tuple[_Step, bool]]:
        for number, step in enumerate(islice(steps, count)):
            with taken.get_lock():
                taken.value += (is_free := taken.value == number)
            yield step, is_free

    def serve() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its helpers
        for step, is_ours in claims():
            learn(step, is_ours)

    processes = [context.Process(target=serve, daemon=True) for _ in range(helpers)]
    for process in processes:
        process.start()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield from claims()
        for process in processes:
            process.join()
    finally:
        torch.set_num_threads(threads)
        for process in processes:
            process.kill()
    if any(process.exitcode for process in processes):
        raise PipelineError("a training process died; the same command resumes the run")


def _share_memory(nlp: Language, optimizer: AdamW) -> None:
    """Move all that training changes to anonymous memory, which a fork shares. torch's own
    sharing would hold a file open for each tensor, and a transformer has too many."""
    shims = (shim for layer in layers_of(nlp) for shim in layer.shims)
    weights = [
        tensor
        for shim in shims
        for tensor in shim.body().module.parameters()
        if tensor.requires_grad
    ]
    moments = [tensor for state in optimizer.snapshot().values() for tensor in state.values()]
    for tensor in weights + moments:
        if tensor.numel():
            shared = torch.frombuffer(mmap.mmap(-1, tensor.nbytes), dtype=tensor.dtype)
            tensor.data = shared.view(tensor.shape).copy_(tensor.detach())
