"""Time and peak memory of `arcparse parse`: on a tenth of a text, on all of it, and in parallel.

Arguments that are not known here go to `arcparse parse`.
"""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def parse(text: Path, output: Path, processes: int, options: list[str]) -> str:
    command = [sys.executable, "-m", "spacy_arcparse", "parse", str(text), "--output", str(output)]
    start = time.perf_counter()
    child = subprocess.Popen([*command, "--threads", "1", "--processes", str(processes), *options])
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("arcparse parse failed")
    with output.open(encoding="utf-8") as lines:
        words = sum(line.partition("\t")[0].isdigit() for line in lines)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"| {words:,} | {processes} | {seconds:.1f} | {megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("text", type=Path)
    parser.add_argument("--processes", type=int, default=2)
    arguments, options = parser.parse_known_args()
    lines = arguments.text.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        tenth, alone, parallel = (Path(folder, name) for name in ("tenth", "alone", "parallel"))
        tenth.write_bytes(b"".join(lines[: len(lines) // 10]))
        print("| Words | Processes | Seconds | Peak MB of a process |\n|---|---|---|---|")
        print(parse(tenth, alone, 1, options))
        print(parse(arguments.text, alone, 1, options))
        print(parse(arguments.text, parallel, arguments.processes, options))
        if not filecmp.cmp(alone, parallel, shallow=False):
            sys.exit("The outputs differ.")
        print("The outputs are identical.")


if __name__ == "__main__":
    main()
