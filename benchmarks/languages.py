"""Score a pipeline for each treebank on its test split, by the official scorer."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from accuracy import parse
from official import official_scores, with_tree_as_graph

from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.errors import InputError
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.jobs.pipelines import load_pipeline
from spacy_arcparse.training.corpus import count_words
from spacy_arcparse.training.mixture import read_split, treebanks_in
from spacy_arcparse.treebank.documents import spell
from spacy_arcparse.treebank.editing import followed_by, naturally_spaced
from spacy_arcparse.treebank.sentence import Sentence

INPUTS = ("words", "text")
METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
GRAPH_METRICS = ("EULAS", "ELAS")


def respaced(sentence: Sentence) -> Sentence:
    sentence = followed_by(naturally_spaced(sentence), " ")
    comments = [line for line in sentence.comments if not line.startswith("# text")]
    return Sentence([*comments, f"# text = {next(spell([sentence])).text.strip()}"], sentence.rows)


def score(model: str, gold_file: Path, output: Path, inputs: Sequence[str]) -> dict:
    """For each kind of input. Where there are gold graphs, also for the tree alone as a graph."""
    nlp, gold = load_pipeline(model), list(read_sentences(gold_file))
    has_graphs = any(sentence.has_graph for sentence in gold)
    output.mkdir(parents=True, exist_ok=True)
    report = {}
    for given in inputs:
        is_natural, file = given == "natural", output / f"{given}.conllu"
        parsed = (
            parse(nlp, list(map(respaced, gold)), "text") if is_natural else parse(nlp, gold, given)
        )
        write_sentences(parsed, file)
        report[given] = official_scores(gold_file, file, METRICS + GRAPH_METRICS * has_graphs)
        if has_graphs and given == "words":
            write_sentences(map(with_tree_as_graph, parsed), file := output / "tree.conllu")
            report["tree alone"] = official_scores(gold_file, file, GRAPH_METRICS)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="a folder with a subfolder for each")
    parser.add_argument("--output", type=Path, required=True, help="a folder for parses and scores")
    parser.add_argument("--pipelines", type=Path, help="their folder; default: those of `load`")
    parser.add_argument("--model", help="one pipeline for all the treebanks, such as xx")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--inputs", nargs="+", choices=(*INPUTS, "natural"), default=INPUTS)
    arguments = parser.parse_args(unquoted())
    for name in arguments.only or treebanks_in(arguments.treebanks, arguments.split):
        treebank, output = arguments.treebanks / name, arguments.output / name
        model = arguments.model or str(Path(arguments.pipelines or "", name))
        report = score(model, treebank / f"{arguments.split}.conllu", output, arguments.inputs)
        if (treebank / "train.conllu").exists():
            report["training words"] = count_words(read_split(treebank, "train"))
        (output / "scores.json").write_text(json.dumps(report))
        print(name, json.dumps(report), flush=True)


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(str(error))
