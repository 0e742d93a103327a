"""Write the manual's tables of languages, from the shipped scores and the published ones."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from spacy_arcparse.pretrained.catalogue import FAST, MULTILINGUAL, languages_in

FOLDER = Path(__file__).parent
ENTRIES = languages_in(MULTILINGUAL)
FAST_ENTRIES = languages_in(FAST)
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
OF_FAST = {name: OURS[name] for name in OURS if name != "Words"} | {"LAS, raw": ("text", "LAS")}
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
    reports = [FAST_ENTRIES.get(name, {}).get("report", {}), report]
    figures = [own.get(given, {}).get("LAS") for given in ("text", "everyday") for own in reports]
    return Row([f"`{name}`", credit, graph], figures)


def on_everyday_sentences(name: str) -> Row:
    reports = (entries[name]["report"]["everyday"] for entries in (FAST_ENTRIES, ENTRIES))
    return Row([f"`{name}`"], [report["core"] for report in reports])


def beside_the_teacher(name: str) -> Row:
    fast, accurate = (entries[name]["report"] for entries in (FAST_ENTRIES, ENTRIES))
    figures = [fast[given].get(metric) for given, metric in OF_FAST.values()]
    return Row([f"`{name}`"], [*figures, accurate["text"]["LAS"] - fast["text"]["LAS"]])


def beside_the_peers(name: str) -> Row:
    report, peers = ENTRIES[name]["report"], PUBLISHED[name]
    ours = [report[given].get(metric) for given, metric in OURS.values()]
    theirs = [float(peers[key]) if peers[key] else None for key in PEERS.values()]
    return Row([f"`{name}`", f"{report['training words']:,}"], ours + theirs)


def table(heading: list[str], rows: Iterable[Row], *, with_means: bool = True) -> str:
    """A mean is over the rows that have a figure, so columns of different languages get none."""
    rows = list(rows)
    if with_means:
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
    heading = ["Name", "Language and treebank", "Graph", "Treebank, fast", "Treebank, accurate"]
    heading += ["Everyday, fast", "Everyday, accurate"]
    yield docs / "languages.md", table(heading, map(to_choose_from, PUBLISHED), with_means=False)
    heading = ["Name", "Cores right, fast", "Cores right, accurate"]
    yield docs / "benchmarks.md", table(heading, map(on_everyday_sentences, sorted(FAST_ENTRIES)))
    heading = ["Name", "Training words", *OURS, *PEERS]
    yield docs / "benchmarks.md", table(heading, map(beside_the_peers, PUBLISHED))
    heading = ["Name", *OF_FAST, "Under the accurate"]
    yield docs / "benchmarks.md", table(heading, map(beside_the_teacher, sorted(FAST_ENTRIES)))


if __name__ == "__main__":
    for page, new in tables():
        start = re.escape("|".join(new.split("|")[:3]))
        old = re.compile(rf"^{start}.*?\n(?=\n)", re.MULTILINE | re.DOTALL)
        page.write_text(old.sub(new, page.read_text(encoding="utf-8")), encoding="utf-8")
