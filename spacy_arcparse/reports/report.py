"""The error analysis as one self-contained page."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..treebank.metrics import Comparison
from .analysis import SMALLEST_GROUP, find_errors
from .drawing import caption, figure, page
from .plots import confusion_matrix, error_bars
from .svg import draw_legend, draw_sentence, escape

_STYLE = (
    "body{font-family:sans-serif;color:#222;max-width:75em;margin:2em auto;padding:0 1em}"
    "table{border-collapse:collapse;margin:.7em 0;font-size:.9em;display:block;overflow-x:auto}"
    "img{max-width:100%}th{white-space:nowrap}"
    "td,th{padding:.25em .7em;text-align:right;border-bottom:1px solid #ddd}"
    "td:first-child,th:first-child{text-align:left}summary{cursor:pointer}"
)


def write_report(numbers: dict[str, Any], comparisons: Mapping[str, Comparison]) -> str:
    """The HTML page for the `numbers` that `analyze` computed from these comparisons."""
    sections = (
        _overview(numbers),
        _errors(numbers),
        _details(numbers),
        _worst(numbers, comparisons),
    )
    return page(
        "Error analysis", "\n".join(part for section in sections for part in section), _STYLE
    )


def _overview(numbers: dict[str, Any]) -> Iterator[str]:
    yield "<h1>Error analysis</h1>"
    yield (
        f"<p>Against {escape(numbers['gold'])}, {numbers['words']:,} words. A word is wrong if its "
        "head or its universal relation is. Groups follow the gold file, and one of fewer than "
        f"{SMALLEST_GROUP} words is not tested. No p-value is corrected for multiple tests.</p>"
    )
    scores = numbers["scores"]
    yield _table(
        ["system", *next(iter(scores.values()))],
        ([name, *figures.values()] for name, figures in scores.items()),
    )
    if numbers["bootstrap"]:
        yield "<h2>Paired bootstrap over sentences</h2>"
        yield _table(
            ["systems", "difference in LAS", "95% interval", "p"],
            (
                [
                    " − ".join(test["systems"]),
                    test["las_difference"],
                    " to ".join(map(str, test.get("interval_95", []))),
                    _p(test),
                ]
                for test in numbers["bootstrap"]
            ),
        )


def _errors(numbers: dict[str, Any]) -> Iterator[str]:
    systems = list(numbers["scores"])
    pairs = [" / ".join(test["systems"]) for test in numbers["bootstrap"]]
    for title, groups in numbers["errors_by"].items():
        yield f"<h2>Errors by {title}</h2>{error_bars(title, groups, systems)}"
        rows = (
            [name, group["words"], *group["error_rate"].values()]
            + ([_p(group["kruskal_wallis"])] if pairs else [])
            for name, group in groups.items()
        )
        table = _table([title, "words", *systems, *(["Kruskal-Wallis p"] if pairs else [])], rows)
        state = " open" if len(groups) < 10 else ""
        yield f"<details{state}><summary>Error rates in percent</summary>{table}</details>"
        if pairs:
            rows = ([name, *map(_p, group["mann_whitney"])] for name, group in groups.items())
            table = _table([title, *pairs], rows)
            yield f"<details><summary>Mann-Whitney p for each pair</summary>{table}</details>"


def _details(numbers: dict[str, Any]) -> Iterator[str]:
    yield "<h2>Confusion of relations</h2>"
    for name, confusion in numbers["confusion"].items():
        yield f"<h3>{escape(name)}</h3>{confusion_matrix(confusion)}"
    if words := numbers["differing_words"]:
        yield "<h2>The words on which the systems differ most</h2>"
        header = ["word", "count", *(f"errors: {name}" for name in numbers["scores"])]
        yield _table(
            header, ([word["word"], word["count"], *word["errors"].values()] for word in words)
        )
    rows = [
        [kind, name, *figures.values()]
        for name, kinds in numbers["enhancements"].items()
        for kind, figures in kinds.items()
    ]
    if rows:
        yield "<h2>ELAS by kind of enhancement</h2>"
        yield _table(
            ["kind", "system", "gold edges", "precision", "recall", "F1"],
            sorted(rows, key=lambda row: row[0]),
        )


def _worst(numbers: dict[str, Any], comparisons: Mapping[str, Comparison]) -> Iterator[str]:
    yield f"<h2>The worst sentences</h2><p>Wrong arcs are red.</p>{draw_legend().svg}"
    for name, comparison in comparisons.items():
        gold, system = comparison.gold, comparison.system
        errors = find_errors(comparison)
        for worst in numbers["worst_sentences"][name]:
            sentence = gold.sentences[worst["index"]]
            yield f"<h3>{escape(name)}: {worst['errors']} errors at line {worst['line']}</h3>"
            yield figure(draw_sentence(sentence), f"Gold: {caption(sentence)}")
            start, end = gold.sentence_spans[worst["index"]]
            for index, (own_start, own_end) in enumerate(system.sentence_spans):
                if own_start < end and start < own_end:
                    predicted = system.sentences[index]
                    aligned = (
                        comparison.gold_node(index, int(word.id)) for word in predicted.words
                    )
                    wrong = {
                        word.id
                        for word, at in zip(predicted.words, aligned, strict=True)
                        if at < 0 or errors[at]
                    }
                    yield figure(draw_sentence(predicted, wrong), "Predicted")


def _p(test: dict[str, Any]) -> str:
    return test["note"] if test["p"] is None else f"{test['p']:.2g}"


def _table(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    def line(tag: str, cells: Iterable[Any]) -> str:
        texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell)[:120] for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    return "<table>" + line("th", header) + "".join(line("td", row) for row in rows) + "</table>"
