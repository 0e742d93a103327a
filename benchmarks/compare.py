"""Train configs over seeds, and print one table. A rerun skips the runs that are finished.

Arguments that are not known here go to `spacy train`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from accuracy import parse
from spacy.language import Language
from spacy.util import minibatch

from spacy_arcparse.doc.sentences import local_heads, word_indices
from spacy_arcparse.doc.tokens import Tokens
from spacy_arcparse.export.pipelines import export_pipeline
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.files.streams import open_output
from spacy_arcparse.jobs.calibration import reads_gold_upos
from spacy_arcparse.pipeline.base import HeadPipe, first_rows
from spacy_arcparse.pipeline.parser.decoding import least_heads, score_arcs
from spacy_arcparse.runtime.network import network_of
from spacy_arcparse.training.corpus import create_conllu_corpus
from spacy_arcparse.treebank.alignment import Analysis
from spacy_arcparse.treebank.metrics import Comparison

CONFIGS = Path(__file__).parent.parent / "configs"
KEPT_HEADS = (1, 2, 3, 5, 10)


def filter_oracle(nlp: Language, path: Path) -> dict[str, float]:
    """For each k, the percentage of words whose gold head is among the filter's best k."""
    if "arc_parser" not in nlp.pipe_names:
        return {}
    parser: Any = nlp.get_pipe("arc_parser")
    if not least_heads(network_of(parser.model).settings):
        return {}
    corpus = create_conllu_corpus(path, gold_sentences=True, gold_upos=reads_gold_upos(nlp))
    ranks = []
    for examples in minibatch(corpus(nlp), 128):
        docs = list(nlp.pipe(example.predicted for example in examples))
        words = [word_indices(doc) for doc in docs]
        gold = [
            local_heads(Tokens([example.reference]).heads, [rows])[0]
            for example, rows in zip(examples, words, strict=True)
        ]
        rows = [indices + first for indices, first in zip(words, first_rows(docs), strict=True)]
        for chunk, scores in score_arcs(parser.model.predict(docs), rows, parser._decoding):
            heads = np.array([head for member in chunk.members for head in gold[member]])
            of_gold = np.take_along_axis(scores.filter, heads[:, None], axis=1)
            ranks += (scores.filter > of_gold).sum(axis=1)[heads >= 0].tolist()
    return {str(k): 100 * statistics.mean(rank < k for rank in ranks) for k in KEPT_HEADS}


def parameters_above_the_encoder(nlp: Language) -> int:
    pipes = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, HeadPipe))
    heads = (network_of(pipe.model).body().module for pipe in pipes)
    return sum(weights.numel() for head in heads for weights in head.parameters())


def measure(model: Path, data: Path) -> dict[str, Any]:
    export_pipeline(nlp := spacy.load(model))
    gold = Analysis(read_sentences(data / "test.conllu"), "test")
    parse(nlp, gold.sentences[:50], "words")  # Numba compiles
    start = time.perf_counter()
    parsed = parse(nlp, gold.sentences, "words")
    speed = len(gold.words) / (time.perf_counter() - start)
    write_sentences(parsed, model.parent / "test.conllu")
    scores = Comparison(gold, Analysis(parsed, "parsed")).scores()
    return {
        "parameters": parameters_above_the_encoder(nlp),
        "UAS": scores["UAS"],
        "LAS": scores["LAS"],
        "ELAS": scores["ELAS"] if "eud_tree_splitter" in nlp.pipe_names else None,
        "speed": speed,
        "oracle": filter_oracle(nlp, data / "dev.conllu"),
    }


def run(system: str, seed: str, data: Path, output: Path, overrides: list[str]) -> dict[str, Any]:
    folder = output / system / f"seed-{seed}"
    result = folder / "result.json"
    if not result.exists():
        paths = ["--paths.train", data / "train.conllu", "--paths.dev", data / "dev.conllu"]
        command = [
            "spacy",
            "train",
            CONFIGS / f"{system}.cfg",
            "--output",
            folder,
            "--system.seed",
            seed,
        ]
        if subprocess.run(
            [sys.executable, "-m", *command, *paths, *overrides], stdout=sys.stderr
        ).returncode:
            sys.exit(f"{system}: training with seed {seed} failed")
        figures = measure(folder / "model-best", data)
        with open_output(result) as file:
            file.write(json.dumps(figures).encode())
    return json.loads(result.read_text())


def table_row(system: str, runs: list[dict[str, Any]]) -> list[str]:
    def mean(name: str) -> str:
        values = [figures[name] for figures in runs]
        if None in values:
            return ""
        spread = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
        return f"{statistics.mean(values):.2f}{spread}"

    oracle = " / ".join(
        f"{statistics.mean(figures['oracle'][k] for figures in runs):.2f}"
        for k in runs[0]["oracle"]
    )
    speed = f"{statistics.mean(figures['speed'] for figures in runs):,.0f}"
    return [
        system,
        f"{runs[0]['parameters']:,}",
        mean("UAS"),
        mean("LAS"),
        mean("ELAS"),
        speed,
        oracle,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "data", type=Path, help="a folder with train.conllu, dev.conllu and test.conllu"
    )
    parser.add_argument("output", type=Path)
    parser.add_argument(
        "--systems", required=True, help="names under configs/, with commas between"
    )
    parser.add_argument("--seeds", default="0", help="with commas between")
    arguments, overrides = parser.parse_known_args()
    oracle = "Filter oracle on dev, k = " + " / ".join(map(str, KEPT_HEADS))
    header = [
        "System",
        "Parameters above the encoder",
        "UAS",
        "LAS",
        "ELAS",
        "Words a second",
        oracle,
    ]
    rows = [header, ["---"] * len(header)]
    for system in arguments.systems.split(","):
        runs = [
            run(system, seed, arguments.data, arguments.output, overrides)
            for seed in arguments.seeds.split(",")
        ]
        rows.append(table_row(system, runs))
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
