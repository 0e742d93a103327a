"""The analysis report's plots, as images that stand inside the page."""

import base64
import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .svg import escape

_MOST_LABELS = 40  # along an axis; the rarest are left out
# Labels are the user's text: no `$` starts a formula.
_SETTINGS: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@matplotlib.rc_context(_SETTINGS)
def error_bars(title: str, groups: dict[str, Any], systems: list[str]) -> str:
    """An `<img>` with a bar for each system's error rate in each group of words."""
    names = list(groups)[:_MOST_LABELS]
    figure = Figure(figsize=(min(4 + 0.45 * len(names), 12), 3), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(systems)
    bars = [
        axes.bar(
            np.arange(len(names)) + (index + 0.5) * width - 0.4,
            [groups[name]["error_rate"][system] for name in names],
            width,
        )
        for index, system in enumerate(systems)
    ]
    axes.set_xticks(
        range(len(names)), [name[:20] for name in names], rotation=60 if len(names) > 9 else 0
    )
    axes.set_ylabel("errors, %")
    figure.legend(bars, systems, loc="outside right upper", frameon=False)
    return _image(figure, f"Errors by {title}")


@matplotlib.rc_context(_SETTINGS)
def confusion_matrix(confusion: dict[str, dict[str, int]]) -> str:
    """An `<img>` of how often each relation was taken for each other one.

    The right answers are left out, since their numbers would drown the mistakes.
    """
    seen = {*confusion, *(label for row in confusion.values() for label in row)}
    by_frequency = sorted(seen, key=lambda label: (-sum(confusion.get(label, {}).values()), label))
    labels = sorted(by_frequency[:_MOST_LABELS])
    counts = np.array(
        [
            [confusion.get(gold, {}).get(found, 0) * (gold != found) for found in labels]
            for gold in labels
        ]
    )
    if not counts.any():
        return "<p>No relation was mistaken.</p>"
    figure = Figure(figsize=(7.5, 6.5), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(
        np.ma.masked_equal(counts, 0), cmap="YlOrRd", norm=LogNorm(1, max(counts.max(), 10))
    )
    shown = [label[:20] for label in labels]
    axes.set_xticks(range(len(labels)), shown, rotation=90)
    axes.set_yticks(range(len(labels)), shown)
    axes.set(xlabel="predicted", ylabel="gold")
    figure.colorbar(image, label="words", shrink=0.6, format="%d").minorticks_off()
    return _image(figure, "Confusion of relations")


def _image(figure: Figure, description: str) -> str:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="svg", metadata={"Date": None})
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
