"""Give a treebank three new labels by rule, adapt on its first sentences, and score the others."""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from accuracy import parse

from spacy_arcparse import load
from spacy_arcparse.cli import main as arcparse
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.treebank.sentence import BLANK, Row, Sentence

NEW_LABELS = ("neg", "nsubj:pron", "obl:loc")
TAUGHT_SENTENCES = 300


def new_label(word: Row, sentence: Sentence) -> str:
    markers = [own.lemma for own in sentence.words if (own.head, own.deprel) == (word.id, "case")]
    if word.deprel == "advmod" and word.lemma in ("not", "never"):
        return "neg"
    if word.deprel == "nsubj" and word.upos == "PRON":
        return "nsubj:pron"
    return "obl:loc" if word.deprel == "obl" and "in" in markers else word.deprel


def relabelled(sentence: Sentence) -> Sentence:
    rows = [
        row._replace(deprel=new_label(row, sentence), deps=BLANK)
        for row in sentence.rows
        if not row.is_empty_node
    ]
    return replace(sentence, rows=rows)


def scores(model: str, gold: list[Sentence]) -> dict[str, float]:
    """F1 for each new label, and accuracy for all other words. Head and whole label count."""
    right, given, found = Counter[str](), Counter[str](), Counter[str]()
    for sentence, parsed in zip(gold, parse(load(model), gold, "words"), strict=True):
        for word, guess in zip(sentence.words, parsed.words, strict=True):
            kind = word.deprel if word.deprel in NEW_LABELS else "others"
            given[kind] += 1
            found[guess.deprel] += 1
            right[kind] += (word.head, word.deprel) == (guess.head, guess.deprel)
    figures = {label: 2 * right[label] / (given[label] + found[label]) for label in NEW_LABELS}
    figures["others"] = right["others"] / given["others"]
    return {name: round(100 * figure, 2) for name, figure in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="after it, options for `arcparse adapt`")
    arguments, options = parser.parse_known_args()
    sentences = list(map(relabelled, read_sentences(arguments.treebank)))
    taught, scored = sentences[:TAUGHT_SENTENCES], sentences[TAUGHT_SENTENCES:]
    with tempfile.TemporaryDirectory() as folder:
        write_sentences(taught, own := Path(folder, "own.conllu"))
        arcparse(["adapt", str(own), adapted := f"{folder}/adapted", *options])
        print(json.dumps({"before": scores("en", scored), "after": scores(adapted, scored)}))


if __name__ == "__main__":
    main()
