"""Workers that are processes of this machine, and how many of them it has room for.

Each process has a pipe of its own, which its death closes. The standard pool shares one, and
waits for ever if a worker dies while it sends a result.
"""

import math
import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Self

from ..runtime.threads import count_threads

_CONTROL_GROUP = Path("/sys/fs/cgroup")  # where Linux states a container's limits


class Processes:
    """The `Workers` of this machine. Leaving the `with` statement kills all of its processes."""

    name = "this machine"

    def __init__(self, work: Callable[[Any], Any], count: int) -> None:
        self._work, self._count = work, count
        self._processes: list[BaseProcess] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    def count_wanted(self) -> int:
        return self._count

    def start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._work))
        process.start()
        self._processes.append(process)
        theirs.close()
        return ours

    def send(self, worker: Connection, task: Any) -> None:
        with suppress(ConnectionError):  # `receive` will find that the worker has died
            worker.send(task)

    def receive(self, workers: list[Any]) -> tuple[Any, Any]:
        worker: Any = wait(workers)[0]
        try:
            return worker, worker.recv()
        except (EOFError, OSError):
            return worker, None


def count_affordable(megabytes_each: int) -> int:
    """One process for each core that this program may use, as far as the free memory goes.

    OMP_NUM_THREADS, if it is set, stands for the number of cores. The result is at least 1.
    """
    import psutil

    cores, free = count_threads(), psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        quota, period = map(int, (_CONTROL_GROUP / "cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    with suppress(OSError, ValueError):
        limit = int((_CONTROL_GROUP / "memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return max(min(cores, free // (megabytes_each * 10**6)), 1)


def _serve(connection: Connection, work: Callable[[Any], Any]) -> None:
    """The main loop of a worker. Its first reply says that it has started."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    with suppress(EOFError, ConnectionError):
        connection.send(True)
        while True:
            connection.send(work(connection.recv()))
