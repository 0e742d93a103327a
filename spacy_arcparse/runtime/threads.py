"""Several batches at a time. ONNX Runtime's own threads would not survive a fork."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

THREADS = "OMP_NUM_THREADS"  # which PyTorch and NumPy obey too
_Result = TypeVar("_Result")


def count_threads() -> int:
    """As the variable says. Else a child process has one, and any other has one for each core."""
    if (asked := os.environ.get(THREADS, "")).isdecimal() and int(asked):
        return int(asked)
    if multiprocessing.parent_process():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(function: Callable[..., _Result], *arguments: Sequence[Any]) -> list[_Result]:
    if len(arguments[0]) <= 1 or (threads := min(count_threads(), len(arguments[0]))) == 1:
        return list(map(function, *arguments))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, *arguments))
