"""Draw docs/accuracy-and-speed.svg from the README's table of figures. It needs matplotlib."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

REPOSITORY = Path(__file__).parent.parent
ACCURACY, SPEED = "LAS, raw text", "Words a second"
PUBLISHED = ("UDPipe 2", "Stanza 1.5.1", "UDPipe 1.2")  # their speed was not measured here
LANGUAGES = ("English", "Swedish")
TICKS = (500, 2000, 5000, 20_000)
OURS, THEIRS = "#1f5fbf", "#666666"
Row = dict[str, str]  # by column


def read_table() -> list[Row]:
    lines = (REPOSITORY / "README.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    header = next(row for row in rows if SPEED in row)
    body = rows[rows.index(header) + 2 :]
    return [dict(zip(header, row, strict=True)) for row in body if len(row) == len(header)]


def draw(table: list[Row]) -> Figure:
    figure = Figure(figsize=(8, 3.1), layout="constrained")
    panels = figure.subplots(ncols=len(LANGUAGES), sharey=True)
    for axes, language in zip(panels, LANGUAGES, strict=True):
        for row in table:
            if row["Test split"].startswith(language):
                draw_system(axes, row)
        axes.set(xscale="log", xlim=(400, 30_000), ylim=(75, 93), title=language)
        axes.set_xticks(TICKS, [f"{tick:,}" for tick in TICKS])
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("LAS from raw text")
    figure.supxlabel("Words a second, on one thread. The ratios depend on the processor.", size=10)
    return figure


def draw_system(axes: Axes, row: Row) -> None:
    name = row["System"].partition(",")[0].strip("*`")
    if name in PUBLISHED:
        axes.axhline(las := float(row[ACCURACY]), color=THEIRS, linestyle=":", linewidth=1)
        place = axes.get_yaxis_transform()
        axes.text(0.01, las - 0.2, f"{name}, as published", transform=place, va="top", size=8)
    elif row[SPEED]:
        point = float(row[SPEED].replace(",", "")), float(row[ACCURACY])
        axes.scatter(*point, color=OURS if row["System"].startswith("**") else THEIRS, s=60)
        axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center")


if __name__ == "__main__":
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "picture"})
    file = REPOSITORY / "docs" / "accuracy-and-speed.svg"
    draw(read_table()).savefig(file, metadata={"Date": None, "Creator": None})
