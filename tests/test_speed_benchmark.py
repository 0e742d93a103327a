import runpy
import subprocess
import sys

from helpers import REPOSITORY

SCRIPT = REPOSITORY / "benchmarks/speed.py"


def test_inherited_limits_do_not_change_the_threads_that_are_measured(monkeypatch):
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.setenv(name, "2")
    environment = runpy.run_path(str(SCRIPT))["environment"](1)
    command = [sys.executable, "-c", "import torch; print(torch.get_num_threads())"]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "1"
