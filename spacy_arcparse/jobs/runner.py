"""Handing tasks to workers, which are processes of this machine or actors of a Ray cluster.

A worker gets a task only once it has started, and one task at a time. So a slow start holds up
nothing, and the death of a worker is the fault of a known task.
"""

from collections.abc import Generator, Iterable
from typing import Any, Protocol, TypeVar

from ..errors import InputError

_Task = TypeVar("_Task")
_TASKS_AHEAD = 2  # for each worker, this many results may wait for an earlier one


class Workers(Protocol):
    """A place where workers run. Each worker has its own copy of the function to run."""

    name: str

    def count_wanted(self) -> int:
        """How many workers to have now."""

    def start(self) -> Any:
        """A new worker, whose first reply says that it has started."""

    def send(self, worker: Any, task: Any) -> None: ...

    def receive(self, workers: list[Any]) -> tuple[Any, Any]:
        """The first of these workers to reply, and its reply, which is None if it has died."""


def run_tasks(
    workers: Workers, tasks: Iterable[_Task], *, in_order: bool
) -> Generator[tuple[_Task, Any], None, None]:
    """Each task with its result, or with None if its worker died. A dead worker is replaced."""
    numbered = enumerate(tasks)
    waiting = next(numbered, None)
    starting: list[Any] = []
    idle: list[Any] = []
    running: dict[Any, tuple[int, _Task]] = {}
    finished: dict[int, tuple[_Task, Any]] = {}
    n_given_back = n_failed_starts = 0
    while waiting or running:
        wanted = workers.count_wanted() - n_failed_starts
        # Results that wait for an earlier one take memory, so the workers must not run far ahead.
        while waiting and idle and len(finished) < _TASKS_AHEAD * max(wanted, 1):
            running[worker := idle.pop()] = waiting
            workers.send(worker, waiting[1])
            waiting = next(numbered, None)
        while waiting and len(starting) + len(idle) + len(running) < wanted:
            starting.append(workers.start())
        if not (running or starting):
            raise InputError(f"{workers.name}: the workers do not start")
        worker, reply = workers.receive([*running, *starting])
        if worker in running:
            number, task = running.pop(worker)
            finished[number if in_order else n_given_back] = task, reply
        else:
            starting.remove(worker)
            n_failed_starts += reply is None
        if reply is not None:
            idle.append(worker)
        while n_given_back in finished:
            yield finished.pop(n_given_back)
            n_given_back += 1
