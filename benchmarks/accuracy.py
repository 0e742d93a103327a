"""Score a pipeline on a treebank, from gold words, from gold trees and from raw text."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.errors import InputError
from spacy_arcparse.files.conllu import write_sentences
from spacy_arcparse.files.text import Passage
from spacy_arcparse.jobs.annotator import Annotator
from spacy_arcparse.jobs.calibration import outcomes, reads_gold_upos
from spacy_arcparse.jobs.pipelines import load_pipeline
from spacy_arcparse.parses import read_treebank
from spacy_arcparse.reports.drawing import caption
from spacy_arcparse.reports.enhancements import scores_by_kind
from spacy_arcparse.treebank.alignment import Analysis
from spacy_arcparse.treebank.metrics import Comparison
from spacy_arcparse.treebank.sentence import Sentence

INPUTS = ("words", "trees", "text")


def paragraphs(sentences: list[Sentence]) -> Iterator[Passage]:
    """The `# text` lines joined by a space, with a blank line at each new document or paragraph."""
    texts: list[str] = []
    for sentence in sentences:
        if texts and any(line.startswith(("# newdoc", "# newpar")) for line in sentence.comments):
            yield Passage(" ".join(texts) + "\n\n", sentence.line)
            texts = []
        texts.append(caption(sentence))
    yield Passage(" ".join(texts) + "\n", sentences[-1].line)


def parse(nlp: Language, gold: list[Sentence], given: str) -> list[Sentence]:
    """No column reaches the pipeline but FORM and those that `given` names."""
    columns = ["upos"] * reads_gold_upos(nlp) + ["head", "deprel"] * (given == "trees")
    items = paragraphs(gold) if given == "text" else (sentence.only(*columns) for sentence in gold)
    return list(Annotator(nlp, keep_heads=given == "trees").annotate(items, gold[0].source))


def confidence_figures(right: np.ndarray, confidence: np.ndarray) -> dict[str, float]:
    """Expected calibration error over 15 bins of equal width, in percent, and AUROC."""
    bins = np.minimum(confidence * 15, 14).astype(int)
    error = np.abs(np.bincount(bins, right - confidence)).sum() / len(right)
    wrong = np.sort(confidence[~right])
    beaten = (
        sum(np.searchsorted(wrong, confidence[right], side).sum() for side in ("left", "right")) / 2
    )
    return {
        "ece": round(100 * error, 2),
        "auroc": round(beaten / max(len(wrong) * right.sum(), 1), 4),
    }


def confidence_report(nlp: Language, gold: list[Sentence]) -> dict[str, Any]:
    found = {
        name: (np.array(judged.right), np.array(judged.probabilities)[:, 0])
        for name, judged in outcomes(nlp, gold, gold[0].source).items()
    }
    report: dict[str, Any] = {name: confidence_figures(*pair) for name, pair in found.items()}
    if "dep" in found and len(found["dep"][0]) == len(found["head"][0]):
        (right_head, head), (right_label, label) = found["head"], found["dep"]
        ranked = (right_head & right_label)[np.argsort(-head * label)]
        report["las_with_subtypes_by_share_kept"] = {
            share: round(100 * ranked[: max(len(ranked) * share // 100, 1)].mean(), 2)
            for share in (100, 90, 80, 70, 50)
        }
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("gold")
    parser.add_argument("--output", type=Path, required=True, help="a folder for parses and scores")
    parser.add_argument(
        "--inputs", nargs="+", choices=(*INPUTS, "confidence"), default=[*INPUTS, "confidence"]
    )
    arguments = parser.parse_args(unquoted())
    gold = Analysis(read_treebank(arguments.gold), arguments.gold)
    nlp = load_pipeline(arguments.model)
    arguments.output.mkdir(parents=True, exist_ok=True)
    has_graphs = "eud_tree_splitter" in nlp.pipe_names
    report: dict[str, Any] = {}
    for given in arguments.inputs:
        if given == "confidence":
            report[given] = confidence_report(nlp, gold.sentences)
        elif {"text": not reads_gold_upos(nlp), "trees": has_graphs}.get(given, True):
            parsed = parse(nlp, gold.sentences, given)
            write_sentences(parsed, arguments.output / f"{given}.conllu")
            comparison = Comparison(gold, Analysis(parsed, given))
            report[given] = comparison.scores()
            if has_graphs:
                report[f"{given}, by kind"] = scores_by_kind(comparison)
    (arguments.output / "scores.json").write_text(json.dumps(report, indent=1))
    for name, figures in report.items():
        print(f"{name}: {json.dumps(figures)}")


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(str(error))
