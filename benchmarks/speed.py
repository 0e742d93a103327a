"""Speed and memory from raw text to finished Docs, for several pipelines in one run.

Each measurement has a process of its own, so no cache has seen the text, and the pipelines take
turns. The figures are medians over the rounds.
"""

import argparse
import gc
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate
from typing import Any

FIRST_TEXT = "She wanted to leave."
SHORT_WORDS = range(5, 13)
SENTENCE_LENGTHS = (10, 40, 160, 640)
Figures = dict[str, float]
Sample = dict[str, Any]


def seconds(work: Callable[[], Iterable[object]]) -> float:
    gc.collect()
    start = time.perf_counter()
    for _ in work():
        pass
    return time.perf_counter() - start


def peak_megabytes() -> float:
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def throughput(nlp: Any, sample: Sample) -> Figures:
    first, second = (
        sample["words"] / seconds(partial(nlp.pipe, sample["paragraphs"])) for _ in range(2)
    )
    times = []
    for sentence in sample["short"]:
        start = time.perf_counter()
        nlp(sentence)
        times.append(time.perf_counter() - start)
    return {
        "Words a second": first,
        "Words a second, known words": second,
        "One short sentence, ms": 1000 * statistics.median(times),
        "Peak memory, MB": peak_megabytes(),
    }


def stages(nlp: Any, sample: Sample) -> Figures:
    docs: list[Any] = []
    works = {"tokenizer": lambda: [docs.extend(map(nlp.make_doc, sample["paragraphs"]))]}
    for name, pipe in nlp.pipeline:
        works[name] = partial(pipe.pipe, docs, batch_size=nlp.batch_size)
    return {
        f"µs a word in {name}": 1e6 * seconds(work) / sample["words"]
        for name, work in works.items()
    }


def words_and_lemmas(nlp: Any, sample: Sample) -> Figures:
    """The two parts that have no network, with cold caches. The lemmatizer gets gold tags."""
    if not (lemmatizer := getattr(dict(nlp.pipeline).get("treebank_tagger"), "_lemmatizer", None)):
        return {}
    tags = list(map(tuple, sample["tags"]))
    total = seconds(lambda: map(nlp.make_doc, sample["paragraphs"]))
    total += seconds(lambda: lemmatizer.lemmas(sample["forms"], tags, [(0, len(tags))]))
    return {"µs a word in the tokenizer and the lemmatizer": 1e6 * total / sample["words"]}


def lengths(nlp: Any, sample: Sample) -> Figures:
    from spacy.tokens import Doc

    figures = {}
    words = sample["forms"][: 5 * SENTENCE_LENGTHS[-1]]
    nlp(Doc(nlp.vocab, words))  # every length then meets known words
    for length in SENTENCE_LENGTHS:
        starts = [True] + [False] * (length - 1)
        docs = [
            Doc(nlp.vocab, words[first : first + length], sent_starts=list(starts))
            for first in range(0, len(words) - length + 1, length)
        ]
        if docs:
            speed = len(docs) * length / seconds(partial(nlp.pipe, docs))
            figures[f"Words a second in sentences of {length}"] = speed
    return figures


def growth(nlp: Any, sample: Sample) -> Figures:
    figures = {}
    for name, texts in sample["growth"].items():
        words = sum(len(text.split()) for text in texts)
        figures[f"Words a second on {name}"] = words / seconds(partial(nlp.pipe, texts))
        figures[f"Peak memory after {name}, MB"] = peak_megabytes()
    return figures


def measure(model: str, task: str, launched: str) -> None:
    """The body of a measuring process."""
    import spacy

    nlp = spacy.load(model)
    nlp(FIRST_TEXT)
    figures = {"Start to first parse, s": time.time() - float(launched)}
    print(json.dumps(figures | globals()[task](nlp, json.load(sys.stdin))))


def environment(threads: int) -> dict[str, str]:
    """Each library has a variable of its own, and an inherited one would overrule OpenMP's."""
    names = ("OMP", "MKL", "OPENBLAS", "BLIS")
    return os.environ | {f"{name}_NUM_THREADS": str(threads) for name in names}


def read_sample(treebank: str, text: str | None) -> Sample:
    from accuracy import paragraphs

    from spacy_arcparse.reports.drawing import caption
    from spacy_arcparse.treebank.files import read_lines
    from spacy_arcparse.treebank.reader import read_sentences

    sentences = list(read_sentences(treebank))
    forms = [word.form for sentence in sentences for word in sentence.words]
    sample = {
        "paragraphs": [passage.text.rstrip() for passage in paragraphs(sentences)],
        "words": len(forms),
        "forms": forms,
        "tags": [(w.upos, w.xpos, w.feats) for sentence in sentences for w in sentence.words],
        "short": [caption(short) for short in sentences if len(short.words) in SHORT_WORDS][:200],
    }
    if text:
        lines = [line.strip() for _, line in read_lines(text)]
        totals = list(accumulate(len(line.split()) for line in lines))
        tenth = sum(total <= totals[-1] / 11 for total in totals)
        sample["growth"] = {"some text": lines[:tenth], "ten times as much": lines[tenth:]}
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="its text is parsed, paragraph by paragraph")
    parser.add_argument("models", nargs="+", help="names or folders")
    parser.add_argument("--text", help="a paragraph a line, to see how time and memory grow")
    parser.add_argument("--rounds", type=int, default=3, help="of the figures for one thread")
    parser.add_argument(
        "--brief", action="store_true", help="only those, which suits slow pipelines"
    )
    arguments = parser.parse_args()
    sample = json.dumps(read_sample(arguments.treebank, arguments.text))
    plan = [("throughput", 1), ("words_and_lemmas", 1)] * arguments.rounds
    if not arguments.brief:
        plan += [("throughput", 2), ("stages", 1), ("lengths", 1)]
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task, threads in plan + [("growth", 1)] * bool(arguments.text):
        for model in arguments.models:
            command = [sys.executable, __file__, "--measure", model, task, str(time.time())]
            output = subprocess.check_output(
                command, input=sample, text=True, env=environment(threads)
            )
            for name, value in json.loads(output).items():
                table[name if threads == 1 else f"{name}, {threads} threads"][model].append(value)
    print("| | " + " | ".join(arguments.models) + " |\n|" + "---|" * (1 + len(arguments.models)))
    for name, row in table.items():
        cells = (
            f"{statistics.median(row[model]):,.1f}" if row[model] else ""
            for model in arguments.models
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main()
