"""Print a study's tables from a file of scores, beside the published figures."""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from scipy import stats
from study_scores import KEPT, ON_GOLD_WORDS, STUDIES, Run, Scores, read_scores, read_study

from spacy_arcparse.cli.options import unquoted

PUBLISHED = Path(__file__).parent / "published_studies.csv"
Rows = Iterator[Sequence[str]]


def published_figures(study: str) -> dict[str, dict[str, str]]:
    """By system and language."""
    rows = csv.DictReader(PUBLISHED.read_text(encoding="utf-8").splitlines())
    return {row["system"]: row for row in rows if row["study"] == study}


def by_language(study: dict[str, Any], scores: Scores) -> Rows:
    """Seed 0, for the languages in which every system has finished."""
    some = next(iter(scores))
    published, systems = published_figures(some.study), list(study["systems"])
    yield ["Treebank", "Training words", *systems, *(f"Published: {name}" for name in published)]
    table = []
    for language, treebank in study["treebanks"].items():
        runs = [some._replace(language=language, system=system, seed=0) for system in systems]
        if all(run in scores for run in runs):
            ours = [scores[run][study["metric"]] for run in runs]
            table.append(ours + [float(own.get(language) or "nan") for own in published.values()])
            words = f"{scores[runs[0]]['training words']:,.0f}"
            yield [treebank["name"], words, *map(cell, table[-1])]
    if table[1:]:
        yield ["**mean**", "", *(cell(mean(column)) for column in zip(*table, strict=True))]


def by_system(study: dict[str, Any], scores: Scores) -> Rows:
    """Means over the runs."""
    metric, seeded = study["metric"], list(study.get("seeds", ()))
    noise = [f"{metric} over seeds, {study['treebanks'][language]['name']}" for language in seeded]
    columns = {
        "parameters": ("Parameters above the encoder", ",.0f"),
        "words a second": ("Words a second", ",.0f"),
        ON_GOLD_WORDS: (f"{metric} on gold words", ".2f"),
        KEPT: ("Gold heads in the filter's best ten, %", ".1f"),
    }
    yield ["System", *(title for title, _ in columns.values()), *noise]
    for system in study["systems"]:
        if own := {run: figures for run, figures in scores.items() if run.system == system}:
            cells = [system]
            for figure, (_, style) in columns.items():
                values = [row[figure] for row in own.values() if figure in row]
                cells.append(format(mean(values), style) if values else "")
            for language in seeded:
                cells.append(spread([own[run][metric] for run in own if run.language == language]))
            yield cells


def differences(study: dict[str, Any], scores: Scores) -> Rows:
    """Each language counts once. In a study of one language, each seed does."""
    metric, is_one_language = study["metric"], len(study["treebanks"]) == 1
    yield [f"Difference in {metric}", "Mean", "95% interval", "Ahead in", "Wilcoxon's p"]
    for first, second in study.get("pairs", ()):
        gains: dict[str | int, list[float]] = defaultdict(list)
        for run in (run for run in scores if run.system == first):
            if other := scores.get(run._replace(system=second)):
                unit = run.seed if is_one_language else run.language
                gains[unit].append(scores[run][metric] - other[metric])
        means = [mean(own) for own in gains.values()]
        if len(set(means)) > 1:
            interval = stats.ttest_1samp(means, 0).confidence_interval()
            yield [
                f"{first} less {second}",
                f"{mean(means):+.2f}",
                f"{interval.low:+.2f} to {interval.high:+.2f}",
                f"{sum(gain > 0 for gain in means)} of {len(means)}",
                f"{stats.wilcoxon(means).pvalue:.2g}",
            ]


def cell(value: float) -> str:
    return f"{value:.2f}".replace("nan", "")


def spread(values: list[float]) -> str:
    return f"{mean(values):.2f} ± {stdev(values):.2f}" if values[1:] else ""


def markdown(rows: Rows) -> str:
    """Without the columns that are blank, and empty if there is only a header."""
    columns = ([title, "---", *cells] for title, *cells in zip(*rows, strict=True) if any(cells))
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*columns, strict=True))


def tables(study: dict[str, Any], scores: Scores) -> Iterable[str]:
    kinds = by_language, by_system, differences
    return filter(None, (markdown(table(study, scores)) for table in kinds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("scores", type=Path)
    parser.add_argument("--studies", type=Path, default=STUDIES)
    arguments = parser.parse_args(unquoted())
    study = read_study(arguments.studies, arguments.study)
    by_size: dict[int, dict[Run, dict[str, float]]] = defaultdict(dict)
    for run, figures in read_scores(arguments.scores).items():
        if run.study == arguments.study:
            by_size[run.max_words][run] = figures
    if not by_size:
        raise SystemExit(f"{arguments.scores}: there are no scores of {arguments.study}")
    for max_words, scores in by_size.items():
        print(f"Up to {max_words:,} training words:\n" if max_words else "All training words:\n")
        print(*tables(study, scores), sep="\n")


if __name__ == "__main__":
    main()
