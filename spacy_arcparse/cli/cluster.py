"""Ray Data, started and stopped."""

import logging
import os
import site
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..errors import InputError


def has_ray() -> bool:
    return bool(find_spec("ray") and find_spec("pyarrow"))


def map_on_cluster(
    worker: type, worker_arguments: tuple, rows: list[dict[str, str]], address: str | None
) -> Iterator[dict[str, Any]]:
    """One task a row, on one `worker` for each CPU. Results come as they are ready."""
    if not has_ray():
        raise InputError("--address needs Ray Data: install spacy_arcparse's `ray` extra")
    with tempfile.TemporaryDirectory() as home:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        if not address:
            _stay_on_loopback(home)
        import ray

        try:
            ray.init(
                address or "local",
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.CRITICAL,
            )
        except (ConnectionError, ValueError) as error:
            raise InputError(f"{address or 'local'}: cannot reach Ray: {error}") from None
        try:
            ray.data.DataContext.get_current().enable_progress_bars = False
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)
            count = min(max(int(ray.cluster_resources().get("CPU", 1)), 1), len(rows))
            pool = ray.data.ActorPoolStrategy(
                min_size=1, initial_size=count, max_size=count, max_tasks_in_flight_per_actor=1
            )
            tasks = ray.data.from_items(rows, override_num_blocks=len(rows))
            results = tasks.map(
                worker, fn_constructor_args=worker_arguments, compute=pool, num_cpus=1
            )
            yield from results.iter_rows()
        finally:
            ray.shutdown()


def _stay_on_loopback(home: str) -> None:
    """Even with reporting off, Ray asks the clouds' metadata servers where it runs, unless it finds
    a cluster file in its home folder. So it gets a home with an empty one."""
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        PYTHONUSERBASE=site.getuserbase(),
        HOME=home,
        USERPROFILE=home,
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on any system, this means loopback
    )
