"""The studies of configs/studies.yml, and the file that holds their scores, a run a row."""

import csv
import io
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from filelock import FileLock

from spacy_arcparse.files.streams import open_output

STUDIES = Path(__file__).parent.parent / "configs" / "studies.yml"
ON_GOLD_WORDS = "on gold words"  # the study's metric, where the other scores are from raw text
KEPT = "gold heads kept"  # the percentage that is among the filter's best ten, on dev
FIGURES = (
    "training words",
    "parameters",
    "UAS",
    "LAS",
    "ELAS",
    "words a second",
    ON_GOLD_WORDS,
    KEPT,
)


class Run(NamedTuple):
    study: str
    max_words: int  # of the training split; 0 for all
    language: str
    system: str
    seed: int


Scores = dict[Run, dict[str, float]]


def read_study(path: Path, name: str) -> dict[str, Any]:
    if name not in (studies := srsly.read_yaml(path)):
        raise SystemExit(f"{path}: there is no study {name!r}, only: {', '.join(studies)}")
    return studies[name]


def read_scores(path: Path) -> Scores:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {
        Run(*(kind(row[field]) for field, kind in Run.__annotations__.items())): {
            name: float(row[name]) for name in FIGURES if row.get(name)
        }
        for row in csv.DictReader(lines)
    }


def add_scores(path: Path, run: Run, figures: dict[str, float]) -> None:
    """Several processes may do so at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        scores = read_scores(path)
        scores[run] = scores.get(run, {}) | figures
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow([*Run._fields, *FIGURES])
        for key, own in sorted(scores.items()):
            writer.writerow(
                [*key, *(f"{own[name]:.10g}" if name in own else "" for name in FIGURES)]
            )
        with open_output(path) as file:
            file.write(text.getvalue().encode())
