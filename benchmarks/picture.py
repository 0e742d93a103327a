"""Draw docs/accuracy-and-speed.svg from the README's table of figures. It needs matplotlib."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

REPOSITORY = Path(__file__).parent.parent
ACCURACY, SPEED = "LAS, raw text", "Words a second"
PUBLISHED = ("UDPipe 2", "Stanza 1.5.1", "UDPipe 1.2")  # their speed was not measured here
OURS, THEIRS = "#1f5fbf", "#666666"


def read_table() -> dict[str, dict[str, str]]:
    """By the system's name, which is its cell up to the first comma."""
    lines = (REPOSITORY / "README.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    header = next(row for row in rows if SPEED in row)
    return {
        row[0].partition(",")[0].strip("*"): dict(zip(header, row, strict=True))
        for row in rows[rows.index(header) + 2 :]
        if len(row) == len(header)
    }


def draw(table: dict[str, dict[str, str]]) -> Figure:
    figure = Figure(figsize=(6.4, 3.1), layout="constrained")
    axes = figure.subplots()
    for name, row in table.items():
        if name in PUBLISHED:
            axes.axhline(las := float(row[ACCURACY]), color=THEIRS, linestyle=":", linewidth=1)
            place = axes.get_yaxis_transform()
            axes.text(0.01, las - 0.2, f"{name}, as published", transform=place, va="top", size=8)
        elif row[SPEED]:
            point = float(row[SPEED].replace(",", "")), float(row[ACCURACY])
            color = OURS if name.startswith("`") else THEIRS
            axes.scatter(*point, color=color, s=60)
            label = name.strip("`")
            axes.annotate(
                label, point, (-9, 0), textcoords="offset points", ha="right", va="center"
            )
    axes.set(xscale="log", xlim=(300, 25_000), ylim=(75, 93))
    axes.set(xlabel="Words a second, on one thread", ylabel="LAS from raw text, English-EWT")
    ticks = [500, 1000, 2000, 5000, 10_000, 20_000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "picture"})
    file = REPOSITORY / "docs" / "accuracy-and-speed.svg"
    draw(read_table()).savefig(file, metadata={"Date": None, "Creator": None})
