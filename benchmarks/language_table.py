"""Write the table in docs/languages.md, from the shipped scores and the peers' published ones."""

import csv
import json
import re
from pathlib import Path
from statistics import mean

from spacy_arcparse.pretrained.catalogue import MULTILINGUAL

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "languages.md"
TABLE = re.compile(r"^\| Name \| Treebank .*?\n\n", re.MULTILINE | re.DOTALL)
# Each column's input and metric.
OURS = {
    "Words": ("text", "Words"),
    "Sentences": ("text", "Sentences"),
    "Lemmas": ("words", "Lemmas"),
    "LAS, raw": ("text", "LAS"),
    "LAS, gold": ("words", "LAS"),
    "ELAS": ("words", "ELAS"),
}
PEERS = {
    "UDPipe, raw": "udpipe_raw",
    "UDPipe, gold": "udpipe_gold",
    "Stanza, raw": "stanza_raw",
    "Trankit, raw": "trankit_raw",
}


def figures_of(report: dict, published: dict[str, str]) -> list[float | None]:
    ours = [report[given].get(metric) for given, metric in OURS.values()]
    return ours + [float(published[key]) if published[key] else None for key in PEERS.values()]


def row(cells: list[str], figures: list[float | None]) -> str:
    scores = ("" if figure is None else f"{figure:.1f}" for figure in figures)
    return "| " + " | ".join([*cells, *scores]) + " |"


def table() -> str:
    entries = json.loads((MULTILINGUAL / "languages.json").read_bytes())
    with (FOLDER / "published.csv").open(encoding="utf-8") as file:
        published = {peers["language"]: peers for peers in csv.DictReader(file)}
    heading = ["Name", "Treebank", "Licence", "Training words", *OURS, *PEERS]
    lines, by_language = [row(heading, []), "|---" * len(heading) + "|"], []
    for name, peers in published.items():
        source, report = entries[name]["source"], entries[name]["report"]
        credit = f"[{source['name'].removeprefix('UD ')}]({source['url']})"
        licence = source["license"].replace("-4.0", "").replace("CC-", "").replace(" AND ", ", ")
        by_language.append(figures_of(report, peers))
        cells = [f"`{name}`", credit, licence, f"{report['training words']:,}"]
        lines.append(row(cells, by_language[-1]))
    columns = ([f for f in column if f is not None] for column in zip(*by_language, strict=True))
    return "\n".join([*lines, row(["**mean**", "", "", ""], list(map(mean, columns)))]) + "\n\n"


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text(encoding="utf-8")), encoding="utf-8")
