"""Write the manual's two tables of languages, from the shipped scores and the published ones."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from spacy_arcparse.pretrained.catalogue import MULTILINGUAL

FOLDER = Path(__file__).parent
ENTRIES = json.loads((MULTILINGUAL / "languages.json").read_bytes())
with (FOLDER / "published.csv").open(encoding="utf-8") as file:
    PUBLISHED = {peers["language"]: peers for peers in csv.DictReader(file)}
# Each column's input and metric.
OURS = {
    "Words": ("text", "Words"),
    "Sentences": ("text", "Sentences"),
    "Lemmas": ("words", "Lemmas"),
    "ELAS": ("words", "ELAS"),
    "LAS, gold": ("words", "LAS"),
}
PEERS = {
    "UDPipe, gold": "udpipe_gold",
    "UDPipe, raw": "udpipe_raw",
    "Stanza, raw": "stanza_raw",
    "Trankit, raw": "trankit_raw",
}


class Row(NamedTuple):
    cells: list[str]
    figures: list[float | None]


def to_choose_from(name: str) -> Row:
    source, report = ENTRIES[name]["source"], ENTRIES[name]["report"]
    credit = f"[{source['name'].removeprefix('UD ').partition(',')[0]}]({source['url']})"
    graph = "learned" if report["words"].get("ELAS") else "carried"
    return Row([f"`{name}`", credit, graph], [report["text"]["LAS"]])


def beside_the_peers(name: str) -> Row:
    report, peers = ENTRIES[name]["report"], PUBLISHED[name]
    ours = [report[given].get(metric) for given, metric in OURS.values()]
    theirs = [float(peers[key]) if peers[key] else None for key in PEERS.values()]
    return Row([f"`{name}`", f"{report['training words']:,}"], ours + theirs)


def table(heading: list[str], rows: Iterable[Row]) -> str:
    rows = list(rows)
    columns = zip(*(row.figures for row in rows), strict=True)
    means = [mean(figure for figure in column if figure is not None) for column in columns]
    rows.append(Row(["**mean**", *[""] * len(rows[0].cells[1:])], [*means]))
    lines = [heading, ["---"] * len(heading)]
    lines += [
        [*cells, *("" if own is None else f"{own:.1f}" for own in figures)]
        for cells, figures in rows
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables() -> Iterator[tuple[Path, str]]:
    """Each after its page."""
    docs = FOLDER.parent / "docs"
    heading = ["Name", "Language and treebank", "Graph", "LAS"]
    yield docs / "languages.md", table(heading, map(to_choose_from, PUBLISHED))
    heading = ["Name", "Training words", *OURS, *PEERS]
    yield docs / "benchmarks.md", table(heading, map(beside_the_peers, PUBLISHED))


if __name__ == "__main__":
    for page, new in tables():
        old = re.compile(r"^\| Name \| (?:Language|Training).*?\n(?=\n)", re.MULTILINE | re.DOTALL)
        page.write_text(old.sub(new, page.read_text(encoding="utf-8")), encoding="utf-8")
