"""Train and score each system of a study on each of its treebanks. A rerun skips finished runs.

Arguments that are not known here go to `spacy train`.
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import spacy
from accuracy import parse
from compare import CONFIGS, filter_oracle, parameters_above_the_encoder
from official import official_scores, with_paths
from spacy.language import Language
from spacy.tokens import Doc
from study_scores import KEPT, ON_GOLD_WORDS, STUDIES, Run, add_scores, read_scores, read_study

from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.doc.examples import IS_TRAINING_TEXT
from spacy_arcparse.errors import InputError
from spacy_arcparse.export.pipelines import export_pipeline
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.jobs.pipelines import use_gpu
from spacy_arcparse.runtime.threads import THREADS
from spacy_arcparse.training.corpus import count_words, cut_runs
from spacy_arcparse.treebank.sentence import Sentence

sys.path.append(str(Path(__file__).parent.parent / "scripts"))
from fetch import fetch, find_split, is_remote  # noqa: E402

DEFAULT_RELEASE = "r2.16"
DEFAULT_MAX_WORDS = 30_000
DEV_SHARE = 6  # the dev split that training sees has at most a sixth of max_words
SAMPLED_RUN = 8  # sentences stay in runs of up to this many, so that boundaries can be learned
TIMED_SENTENCES, TIMED_ROUNDS = 500, 9
PAPER_KEPT_HEADS = 10


@Language.component("keep_vectors")
def keep_vectors(doc: Doc) -> Doc:
    """The transformer then reads a test split once for all systems."""
    doc.user_data[IS_TRAINING_TEXT] = True
    return doc


@dataclass
class Runner:
    study: dict[str, Any]
    arguments: argparse.Namespace
    overrides: list[str]

    def data(self, run: Run) -> Path:
        return self.arguments.output / f"{run.study}-{run.max_words}" / run.language

    def folder(self, run: Run) -> Path:
        return self.data(run) / f"{run.system}-{run.seed}"

    def prepare(self, run: Run) -> None:
        """Copy the treebank, and write the parts of it that training sees."""
        treebank, data = self.study["treebanks"][run.language], self.data(run)
        name, release = treebank["name"], treebank.get("release", DEFAULT_RELEASE)
        source = source_of(self.arguments.sources.split(","), name, run.language)
        fetch(source, release, name, run.language, data)
        for split, limit in (("train", run.max_words), ("dev", run.max_words // DEV_SHARE)):
            sentences = list(read_sentences(data / f"{split}.conllu"))
            write_sentences(sample(sentences, limit), data / f"{split}-part.conllu")

    def train(self, run: Run) -> None:
        system, data = self.study["systems"][run.system], self.data(run)
        settings = self.study.get("set", {}) | system.get("set", {})
        settings |= {
            f"paths.{split}": str(data / f"{split}-part.conllu") for split in ("train", "dev")
        }
        settings["system.seed"] = run.seed
        # The networks read nothing from a language's class, and some need further packages.
        settings["nlp.lang"] = "xx"
        command = [sys.executable, "-m", "spacy", "train", CONFIGS / f"{system['config']}.cfg"]
        command += ["--output", self.folder(run), "--gpu-id", str(self.arguments.gpu_id)]
        command += [f"--{key}={json.dumps(value)}" for key, value in settings.items()]
        self.folder(run).mkdir(exist_ok=True)
        with open(log := self.folder(run) / "log.txt", "wb") as file:
            if subprocess.run(command + self.overrides, stdout=file, stderr=file).returncode:
                raise InputError(f"{log}: training failed; this file says why")

    def load(self, run: Run) -> tuple[Language, list[Sentence]]:
        use_gpu(self.arguments.gpu_id)
        nlp = spacy.load(self.folder(run) / "model-best")
        nlp.add_pipe("keep_vectors", first=True)
        return nlp, list(read_sentences(self.data(run) / f"{self.study['scored']}.conllu"))

    def train_and_score(self, run: Run) -> None:
        self.train(run)
        nlp, gold = self.load(run)
        write_sentences(map(with_paths, gold), gold_file := self.folder(run) / "gold.conllu")
        metrics = ["UAS", "LAS"] + ["ELAS"] * ("eud_tree_splitter" in nlp.pipe_names)

        def score(given: str) -> dict[str, float]:
            file = self.folder(run) / f"from-{given}.conllu"
            write_sentences(map(with_paths, parse(nlp, gold, given)), file)
            return official_scores(gold_file, file, metrics)

        figures = score(self.study["input"]) | {
            "training words": count_words(read_sentences(self.data(run) / "train-part.conllu")),
            "parameters": parameters_above_the_encoder(nlp),
        }
        if self.study["input"] == "text":
            figures[ON_GOLD_WORDS] = score("words")[self.study["metric"]]
        elif kept := filter_oracle(nlp, self.data(run) / "dev-part.conllu"):
            figures[KEPT] = round(kept[str(PAPER_KEPT_HEADS)], 2)
        add_scores(self.arguments.scores, run, figures)
        print(*run, figures, flush=True)

    def time(self, runs: list[Run]) -> None:
        """In turns, on one thread. The transformer's vectors are stored: they cost all the same."""
        os.environ[THREADS] = "1"
        loaded = {run: self.load(run) for run in runs}
        speeds: dict[Run, list[float]] = {run: [] for run in runs}
        for nlp, _ in loaded.values():
            export_pipeline(nlp)
        for run in runs * TIMED_ROUNDS:
            nlp, gold = loaded[run]
            start = time.perf_counter()
            parse(nlp, timed := gold[:TIMED_SENTENCES], self.study["input"])
            speeds[run].append(count_words(timed) / (time.perf_counter() - start))
        for run in runs:
            add_scores(self.arguments.scores, run, {"words a second": round(median(speeds[run]))})


def source_of(sources: list[str], treebank: str, language: str) -> str:
    """The first that has the treebank."""
    for source in sources:
        if is_remote(source):
            return f"{source}/UD_{treebank}"
        if find_split(Path(source), treebank.rpartition("-")[2].lower(), language, "train"):
            return source
    raise InputError(f"{', '.join(sources)}: found no training split of {treebank}")


def sample(sentences: list[Sentence], max_words: int) -> list[Sentence]:
    """Runs of sentences from all over the file, in its order."""
    rng, chosen, room = random.Random(0), [], max_words or count_words(sentences)
    runs = cut_runs(sentences, SAMPLED_RUN, rng)
    for run in rng.sample(runs, len(runs)):
        if (words := count_words(run)) <= room or not chosen:
            chosen, room = chosen + run, room - words
    return sorted(chosen, key=lambda sentence: sentence.line)


def read_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("study")
    parser.add_argument(
        "--sources",
        default="https://github.com/UniversalDependencies",
        help="where the repositories UD_* are, or folders of treebanks with commas between",
    )
    parser.add_argument("--max-words", type=int, help="of each training split; 0 takes all")
    parser.add_argument("--only", nargs="+", metavar="LANGUAGE")
    parser.add_argument("--jobs", type=int, default=1, help="how many runs train at once")
    parser.add_argument("--gpu-id", type=int, default=-1)
    parser.add_argument("--studies", type=Path, default=STUDIES)
    parser.add_argument("--output", type=Path, default=Path("training/studies"))
    parser.add_argument("--scores", type=Path, default=Path("metrics/studies.csv"))
    return parser.parse_known_args(unquoted())


def main() -> None:
    arguments, overrides = read_arguments()
    study = read_study(arguments.studies, arguments.study)
    for unknown in set(arguments.only or ()) - set(study["treebanks"]):
        raise InputError(f"{arguments.studies}: {arguments.study} has no treebank for {unknown}")
    runner = Runner(study, arguments, overrides)
    if (max_words := arguments.max_words) is None:
        max_words = study.get("max_words", DEFAULT_MAX_WORDS)
    runs = [
        Run(arguments.study, max_words, language, system, seed)
        for language in arguments.only or study["treebanks"]
        for seed in study.get("seeds", {}).get(language, [0])
        for system in study["systems"]
    ]
    finished = read_scores(arguments.scores)
    due = [run for run in runs if run not in finished]
    for run in {run.language: run for run in due}.values():
        runner.prepare(run)
    with ProcessPoolExecutor(arguments.jobs, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(runner.train_and_score, due))
    timed = [run for run in runs if (run.language, run.seed) == (study.get("timed"), 0)]
    if any("words a second" not in finished.get(run, {}) for run in timed):
        runner.time(timed)  # last, when nothing else runs


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(str(error))
