import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from contextlib import nullcontext

import pytest
from helpers import SAMPLE, case, tree_of

from spacy_arcparse import InputError
from spacy_arcparse.files.reading import Reading
from spacy_arcparse.jobs import folder
from spacy_arcparse.jobs import reading as jobs
from spacy_arcparse.jobs.parsing import parse_jobs
from spacy_arcparse.jobs.worker import Settings, Worker

TEXT = "The baker kneads the dough. She can't sing.\n\nA dog sleeps in barn {}.\n\n"


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("".join(map(TEXT.format, range(12))))
    return path


def test_jobs_zones_and_processes_change_no_byte(arcparse, model_dir, text, monkeypatch):
    command = ["parse", text, SAMPLE, text, "--model", model_dir]
    whole = arcparse(*command)
    assert whole.code == 0
    monkeypatch.setattr(jobs, "_JOB_WORDS", 10)
    assert arcparse(*command).out == whole.out
    assert arcparse(*command, "--processes", 2).out == whole.out


def test_a_worker_forgets_old_words(model_dir, text, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.jobs.worker._JOBS_IN_ZONE", 1)
    worker = Worker(Settings(str(model_dir), None, False, False, False))
    for word in ("xylophones", "zeppelins"):
        text.write_text(f"She likes {word}.")
        worker(*jobs.read_jobs(str(text), Reading(), None))
    strings = worker.pipeline().vocab.strings
    assert ("xylophones" in strings, "zeppelins" in strings) == (False, True)


class Fatal:
    def __reduce__(self):
        return os._exit, (9,)


def test_a_dead_process_is_told_and_none_is_left(model_dir, text):
    def work():
        yield from jobs.read_jobs(str(text), Reading(), None)
        yield next(jobs.read_jobs(str(text), Reading(), None))._replace(input_format=Fatal())

    with pytest.raises(InputError, match="text.txt:1: the worker .* died"):
        list(parse_jobs(work(), Settings(str(model_dir), 1, False, False, False), 2))
    assert not multiprocessing.active_children()


def test_n_process_works_after_torch_has_started_its_threads(nlp, model_dir, text):
    program = (
        "import spacy, sys, torch; torch.set_num_threads(2); nlp = spacy.load(sys.argv[1]);"
        "texts = [open(sys.argv[2]).read()] * 40; list(nlp.pipe(texts));"
        "print({len(doc._.enhanced_graph.edges) for doc in nlp.pipe(texts, n_process=2)})"
    )
    command = [sys.executable, "-c", program, model_dir, text]
    output = subprocess.check_output(command, text=True, timeout=180)
    assert output.strip() == str({len(nlp(text.read_text())._.enhanced_graph.edges)})


def test_a_used_pipeline_can_be_sent_to_a_spawned_process(nlp):
    expected = tree_of(nlp(TEXT))
    assert tree_of(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_parse_corpus_survives_bad_files_and_dead_workers_and_resumes(
    arcparse, model_dir, text, tmp_path
):
    corpus, output, hooks = tmp_path / "corpus", tmp_path / "parsed", tmp_path / "hooks"
    (corpus / "inner").mkdir(parents=True)
    for name in ("a.txt", "inner/b.txt", "inner/b.rst", "fatal.txt", ".hidden"):
        shutil.copy(text, corpus / name)
    shutil.copy(case("12a"), corpus / "cycle.conllu")
    (corpus / "binary.txt").write_bytes(bytes(range(9)) * 9)
    (corpus / "gone.txt").symlink_to(tmp_path / "nothing")
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(
        "import os, sys\n"
        "is_worker = 'parse-corpus' not in sys.orig_argv\n"
        "sys.addaudithook(lambda event, args: is_worker and "
        "event == 'open' and str(args[0]).endswith('fatal.txt') and os._exit(9))"
    )
    command = ["parse-corpus", corpus, output, "--model", model_dir]
    first = subprocess.run(
        [sys.executable, "-m", "spacy_arcparse", *command],
        capture_output=True,
        text=True,
        timeout=400,
        env=os.environ | {"PYTHONPATH": str(hooks)},
    )
    assert first.returncode == 1
    assert "Traceback" not in first.stderr
    assert "restart" not in first.stderr
    for fault in (
        "cycle.conllu:12:",
        "binary.txt:1:",
        "gone.txt: No such",
        "fatal.txt: the worker",
    ):
        assert fault in first.stderr
    written = {
        str(path.relative_to(output)): path.read_text()
        for path in output.rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }
    expected = arcparse("parse", text, "--model", model_dir).out
    names = {"a.conllu": "a.txt", "inner/b.rst.conllu": "inner/b.rst"}
    names["inner/b.txt.conllu"] = "inner/b.txt"
    assert written == {target: expected.replace(str(text), names[target]) for target in names}

    for name in ("cycle.conllu", "binary.txt", "gone.txt", "fatal.txt"):
        (corpus / name).unlink()
    again = arcparse(*command)
    assert (again.code, again.err) == (0, "0 parsed, 3 done before, 0 failed\n")


def test_parse_corpus_refuses_to_write_among_its_input(arcparse, tmp_path):
    assert "must not hold the input" in arcparse("parse-corpus", tmp_path, tmp_path).err
    assert "no such folder" in arcparse("parse-corpus", tmp_path / "x", tmp_path / "y").err


def test_rays_workers_have_the_users_home_and_priority_and_ray_uploads_nothing(tmp_path):
    (tmp_path / "program.py").write_text(
        "import os\n"
        "from spacy_arcparse.jobs.cluster import ray_workers\n"
        "from spacy_arcparse.jobs.runner import run_tasks\n"
        "def look(path): return f'{os.path.expanduser(path)} {os.nice(0) - NICE}'\n"
        "NICE = os.nice(0)\n"
        "with ray_workers(look, None, 1) as workers:\n"
        "    [(_, home)] = run_tasks(workers, ['~'], in_order=False)\n"
        "from ray._private import ray_constants\n"
        "print(home, os.path.expanduser('~'), ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV)"
    )
    environment = os.environ | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    command = [sys.executable, tmp_path / "program.py"]
    output = subprocess.check_output(command, text=True, env=environment, timeout=400)
    assert output.split() == [str(tmp_path), "0", str(tmp_path), "False"]


def test_a_local_ray_gets_no_more_workers_than_memory_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(folder, "has_ray", lambda: True)
    monkeypatch.setattr(folder, "count_affordable", lambda _: 3)
    monkeypatch.setattr(folder, "ray_workers", lambda *given: nullcontext(asked.append(given[-1])))
    monkeypatch.setattr(folder, "run_tasks", lambda *_, **__: [])
    for address in (None, "ray://cluster"):
        list(folder._outcomes(print, list(range(10)), "en", address))
    assert asked == [3, 10]
