"""Tasks on the workers of a Ray cluster."""

import logging
import os
import site
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_Variables = Mapping[str, str | None]
_SWITCHED_OFF = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, it would upload the current folder
}


def has_ray() -> bool:
    return bool(find_spec("ray"))


def map_on_cluster(
    work: Callable[[_Task], _Result], tasks: Sequence[_Task], address: str | None
) -> Iterator[tuple[_Task, _Result | None]]:
    """Each task with its result as that is ready, or with None if its worker died.

    Each CPU has one worker, with a copy of `work` of its own.
    """
    if not has_ray():
        raise InputError("--address needs Ray: install spacy_arcparse's `ray` extra")
    with _connected(address) as (ray, users_variables):
        # Ray repeats nothing, since the file may be what kills a worker.
        remote = ray.remote(num_cpus=1, max_restarts=0)(_Worker)
        waiting = deque(tasks)
        starting: dict[Any, Any] = {}  # by the reference to a call, its worker
        running: dict[Any, tuple[Any, _Task]] = {}

        def start() -> None:
            worker = remote.remote(work, users_variables)
            starting[worker.is_ready.remote()] = worker

        for _ in range(min(max(int(ray.cluster_resources().get("CPU", 1)), 1), len(tasks))):
            start()
        # Only a worker that has started gets a task: others may hold the rest of the CPUs.
        while running or (waiting and starting):
            [call], _ = ray.wait([*running, *starting])
            try:
                result = ray.get(call)
            except ray.exceptions.RayError:
                result = None
            if call in running:
                worker, task = running.pop(call)
                yield task, result
                if result is None and waiting:
                    start()
            else:
                worker = starting.pop(call)
            if result is not None and waiting:
                task = waiting.popleft()
                running[worker.run.remote(task)] = worker, task
        if waiting:
            raise InputError(f"{address or 'local'}: Ray's workers do not start")


class _Worker:
    def __init__(self, work: Callable[[Any], Any], variables: _Variables) -> None:
        _set_variables(variables)
        self._work = work

    def is_ready(self) -> bool:
        return True

    def run(self, task: Any) -> Any:
        return self._work(task)


@contextmanager
def _connected(address: str | None) -> Iterator[tuple[Any, _Variables]]:
    """Ray, and the user's variables that its local processes were started without."""
    with tempfile.TemporaryDirectory() as home:
        changed = _SWITCHED_OFF | ({} if address else _local_variables(home))
        before = {name: os.environ.get(name) for name in changed}
        _set_variables(changed)
        try:
            import ray

            settings = {"log_to_driver": False, "logging_level": logging.CRITICAL}
            ray.init(
                address or "local", **settings, **({} if address else {"include_dashboard": False})
            )
        except (ConnectionError, ValueError, ImportError) as error:
            raise InputError(f"{address or 'local'}: cannot reach Ray: {error}") from None
        finally:
            _set_variables(before)
        try:
            yield ray, {name: before[name] for name in ("HOME", "USERPROFILE") if name in before}
        finally:
            ray.shutdown()


def _local_variables(home: str) -> dict[str, str]:
    """Even with reporting off, Ray asks the clouds' metadata servers where it runs, unless it finds
    a cluster file in its home folder. So its own processes get a home with an empty one."""
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": home,
        "USERPROFILE": home,
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_worker_niceness": "0",  # at Ray's 15, any other busy program starves the workers
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means loopback
    }


def _set_variables(variables: _Variables) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
