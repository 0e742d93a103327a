"""Scores from the official scorer, which is GPL and never imported by the package."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from udtools import udeval

from spacy_arcparse.eud.empty_nodes import collapse
from spacy_arcparse.treebank.sentence import BLANK, Sentence


def official_scores(gold: Path, parsed: Path, metrics: Sequence[str]) -> dict[str, float]:
    scores = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, parsed)))
    return {name: round(100 * scores[name].f1, 2) for name in metrics}


def with_tree_as_graph(sentence: Sentence) -> Sentence:
    return _with_deps(
        sentence, {word.id: [f"{word.head}:{word.deprel}"] for word in sentence.words}
    )


def with_paths(sentence: Sentence) -> Sentence:
    """Empty nodes collapsed, as IWPT 2021 had them. The scorer would drop their edges."""
    edges: dict[str, list[str]] = {word.id: [] for word in sentence.words}
    for arc in collapse(sentence.graph()):
        edges[str(arc.dependent)].append(f"{arc.head}:{arc.label}")
    return _with_deps(sentence, edges)


def _with_deps(sentence: Sentence, edges: dict[str, list[str]]) -> Sentence:
    rows = [
        row._replace(deps="|".join(edges[row.id]) or BLANK) if row.is_word else row
        for row in sentence.rows
        if not row.is_empty_node
    ]
    return replace(sentence, rows=rows)
