"""How many processes or actors a run takes. These tests start none."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from spacy_arcparse.files.text import Passage
from spacy_arcparse.jobs import parsing, processes
from spacy_arcparse.jobs.cluster import RayWorkers
from spacy_arcparse.jobs.reading import Job
from spacy_arcparse.jobs.runner import run_tasks
from spacy_arcparse.jobs.worker import Settings

GIGABYTE = 10**9


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Eight cores and plenty of memory. Files in `limits` stand for those of a container."""
    machine = SimpleNamespace(cores=8, available=100 * GIGABYTE, limits=tmp_path)
    monkeypatch.setattr(processes, "count_threads", lambda: machine.cores)
    monkeypatch.setattr(processes, "_CONTROL_GROUP", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: machine)
    monkeypatch.setattr("psutil.Process.memory_info", lambda _: SimpleNamespace(rss=GIGABYTE))
    return machine


@pytest.fixture
def processes_for(monkeypatch, machine):
    """The number of processes that parse a text of so many thousand words."""
    counts, handed_on = [], []

    def note(jobs, settings, count=1):
        counts.append(count)
        handed_on[:] = jobs
        yield from ()

    monkeypatch.setattr(parsing, "_here", note)
    monkeypatch.setattr(parsing, "_in_processes", note)

    def run(thousands, given=None, has_many_languages=False, model=None, **settings):
        jobs = [Job("a.txt", "text", [Passage("word " * 1000, line)]) for line in range(thousands)]
        settings = Settings(model, **settings)
        list(parsing.parse_jobs(iter(jobs), settings, given, has_many_languages=has_many_languages))
        assert handed_on == jobs  # also those that were read to decide
        return counts.pop()

    return run


def test_only_a_large_input_takes_every_core(processes_for):
    assert [processes_for(thousands) for thousands in (0, 1, 20, 200)] == [1, 1, 1, 8]


def test_the_users_choice_comes_first(processes_for):
    assert (processes_for(200, given=1), processes_for(1, given=3)) == (1, 3)
    assert processes_for(200, threads=2) == processes_for(200, gpu_id=0) == 1


def test_a_language_column_takes_one_process(processes_for):
    assert processes_for(200, has_many_languages=True) == 1


def test_processes_fit_the_free_memory(processes_for, machine):
    machine.available = 4 * GIGABYTE
    assert 1 < processes_for(200, model="en_accurate") < processes_for(200) < 8
    machine.available = 0
    assert processes_for(200) == 1


@pytest.mark.parametrize(
    ("name", "limit", "expected"),
    [
        ("cpu.max", "max 100000", 8),
        ("cpu.max", "250000 100000", 3),
        ("memory.max", "max", 8),
        ("memory.max", str(3 * GIGABYTE), 2),
    ],
)
def test_processes_fit_a_containers_limits(machine, name, limit, expected):
    (machine.limits / name).write_text(f"{limit}\n")
    assert processes.count_affordable(1000) == expected


def mock_ray(cpus):
    """Its actors are ready at once, and each reply is "done"."""
    ray = MagicMock()
    ray.cluster_resources.return_value = {"CPU": cpus} if cpus else {}
    ray.new_actor = ray.remote.return_value.return_value.remote
    ray.new_actor.side_effect = lambda *_: MagicMock()
    ray.wait.side_effect = lambda calls: (calls[:1], calls[1:])
    ray.get.return_value = "done"
    return ray


@pytest.mark.parametrize(
    ("address", "cpus", "n_tasks", "expected"),
    [("cluster", 0, 40, 16), ("cluster", 0, 3, 3), ("cluster", 12, 40, 24), (None, 2, 40, 2)],
)
def test_a_cluster_that_can_grow_is_asked_for_more_than_it_has(address, cpus, n_tasks, expected):
    workers = RayWorkers(ray := mock_ray(cpus), str, {}, address, n_tasks)
    assert len(list(run_tasks(workers, range(n_tasks), in_order=False))) == n_tasks
    assert ray.new_actor.call_count == expected
