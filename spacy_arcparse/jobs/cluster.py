"""Workers that are actors of a Ray cluster."""

import logging
import os
import site
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import InputError

_LEAST_ASKED = 16  # a cluster that has no machine yet is still asked for this many workers
_Variables = Mapping[str, str | None]
_SWITCHED_OFF = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, it would upload the current folder
}


def has_ray() -> bool:
    return bool(find_spec("ray"))


@contextmanager
def ray_workers(
    work: Callable[[Any], Any], address: str | None, most_workers: int
) -> Iterator["RayWorkers"]:
    """Workers on the cluster at the address. Without an address, Ray starts on this machine."""
    if not has_ray():
        raise InputError("--address needs Ray: install spacy_arcparse's `ray` extra")
    with _connected(address) as (ray, users_variables):
        yield RayWorkers(ray, work, users_variables, address, most_workers)


class RayWorkers:
    """The `Workers` of a Ray cluster. Each is an actor that takes one CPU."""

    def __init__(
        self,
        ray: Any,
        work: Callable[[Any], Any],
        variables: _Variables,
        address: str | None,
        most_workers: int,
    ) -> None:
        self.name, self._may_grow = address or "local", bool(address)
        self._ray, self._arguments, self._most_workers = ray, (work, variables), most_workers
        # Ray must not restart an actor, since its task may be what has killed it.
        self._actors = ray.remote(num_cpus=1, max_restarts=0)(_Actor)
        self._calls: dict[Any, Any] = {}  # by worker, the reference to its latest call

    def count_wanted(self) -> int:
        """A cluster grows only while actors wait for a CPU, so more are asked for than it has."""
        cpus = max(int(self._ray.cluster_resources().get("CPU", 0)), 1)
        return min(max(2 * cpus, _LEAST_ASKED) if self._may_grow else cpus, self._most_workers)

    def start(self) -> Any:
        worker = self._actors.remote(*self._arguments)
        self._calls[worker] = worker.is_ready.remote()
        return worker

    def send(self, worker: Any, task: Any) -> None:
        self._calls[worker] = worker.run.remote(task)

    def receive(self, workers: list[Any]) -> tuple[Any, Any]:
        by_call = {self._calls[worker]: worker for worker in workers}
        [call], _ = self._ray.wait(list(by_call))
        try:
            return by_call[call], self._ray.get(call)
        except self._ray.exceptions.RayError:
            return by_call[call], None


class _Actor:
    def __init__(self, work: Callable[[Any], Any], variables: _Variables) -> None:
        _set_variables(variables)
        self._work = work

    def is_ready(self) -> bool:
        return True

    def run(self, task: Any) -> Any:
        return self._work(task)


@contextmanager
def _connected(address: str | None) -> Iterator[tuple[Any, _Variables]]:
    """The connected `ray` module, and the environment variables that an actor has to restore,
    because a local Ray was started with another home folder."""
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
