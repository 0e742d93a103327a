"""Running several batches at a time in threads.

Each ONNX Runtime session has one thread, because its own thread pool would not survive a fork.
"""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

THREADS = "OMP_NUM_THREADS"  # which PyTorch and NumPy obey too
_Result = TypeVar("_Result")


def count_threads() -> int:
    """How many threads to use: the value of OMP_NUM_THREADS, if it is set. Otherwise a child
    process uses one, and a main process one for each core."""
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
