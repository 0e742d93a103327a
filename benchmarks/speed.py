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
PARAGRAPH_SENTENCES = 4
SENTENCE_LENGTHS = (10, 40, 160, 640)
TASKS = ("throughput", "with_graphs_read", "stages", "lengths")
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
    speed = sample["words"] / seconds(partial(nlp.pipe, sample["paragraphs"]))
    times = []
    for sentence in sample["short"]:
        start = time.perf_counter()
        nlp(sentence)
        times.append(time.perf_counter() - start)
    return {
        "Words a second": speed,
        "One short sentence, ms": 1000 * statistics.median(times),
        "Peak memory, MB": peak_megabytes(),
    }


def with_graphs_read(nlp: Any, sample: Sample) -> Figures:
    if "eud_tree_splitter" not in nlp.pipe_names:
        return {}
    docs = nlp.pipe(sample["paragraphs"])
    taken = seconds(lambda: (token._.enhanced_heads for doc in docs for token in doc))
    return {"Words a second, with every enhanced_heads read": sample["words"] / taken}


def stages(nlp: Any, sample: Sample) -> Figures:
    docs: list[Any] = []
    works = {"tokenizer": lambda: [docs.extend(map(nlp.make_doc, sample["paragraphs"]))]}
    for name, pipe in nlp.pipeline:
        works[name] = partial(pipe.pipe, docs, batch_size=nlp.batch_size)
    return {
        f"µs a word in {name}": 1e6 * seconds(work) / sample["words"]
        for name, work in works.items()
    }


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

    name, *added = model.split("+")
    name, *excluded = name.split(",no:")
    if os.path.exists(name) or spacy.util.is_package(name):
        nlp = spacy.load(name, exclude=excluded)
    else:
        import spacy_arcparse

        nlp = spacy_arcparse.load(name, exclude=excluded)
    for pipe in added:
        nlp.add_pipe(pipe)
    nlp(FIRST_TEXT)
    figures = {
        "Start to first parse, s": time.time() - float(launched),
        "Memory by then, MB": peak_megabytes(),
    }
    print(json.dumps(figures | globals()[task](nlp, json.load(sys.stdin))))


def environment(threads: int) -> dict[str, str]:
    """Each library has a variable of its own, and an inherited one would overrule OpenMP's."""
    names = ("OMP", "MKL", "OPENBLAS", "BLIS")
    return os.environ | {f"{name}_NUM_THREADS": str(threads) for name in names}


def read_sample(treebank: str, text: str | None) -> Sample:
    from accuracy import paragraphs

    from spacy_arcparse.files.conllu import read_sentences
    from spacy_arcparse.files.streams import read_lines
    from spacy_arcparse.reports.drawing import caption

    sentences = list(read_sentences(treebank))
    forms = [word.form for sentence in sentences for word in sentence.words]
    passages = list(paragraphs(sentences))
    if len(sentences) > 10 * PARAGRAPH_SENTENCES * len(passages):  # the treebank marks hardly any
        starts = range(0, len(sentences), PARAGRAPH_SENTENCES)
        runs = (sentences[start : start + PARAGRAPH_SENTENCES] for start in starts)
        passages = [passage for run in runs for passage in paragraphs(run)]
    sample = {
        "paragraphs": [passage.text.rstrip() for passage in passages],
        "words": len(forms),
        "forms": forms,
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
    parser.add_argument(
        "models",
        nargs="+",
        help="names or folders. MODEL+PIPE adds a pipe, MODEL,no:PIPE leaves one out, and "
        "MODEL@PYTHON uses that interpreter",
    )
    parser.add_argument("--text", help="a paragraph a line, to see how time and memory grow")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--tasks", nargs="+", choices=TASKS, default=["throughput"], help="what to measure"
    )
    arguments = parser.parse_args()
    sample = json.dumps(read_sample(arguments.treebank, arguments.text))
    plan = arguments.tasks * arguments.rounds + ["growth"] * bool(arguments.text)
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task in plan:
        for model in arguments.models:
            name, _, python = model.partition("@")
            command = [
                python or sys.executable,
                __file__,
                "--measure",
                name,
                task,
                str(time.time()),
            ]
            output = subprocess.check_output(
                command, input=sample, text=True, env=environment(arguments.threads)
            )
            for figure, value in json.loads(output).items():
                table[figure][model].append(value)
    print("| | " + " | ".join(arguments.models) + " |\n|" + "---|" * (1 + len(arguments.models)))
    for name, row in table.items():
        cells = (
            f"{statistics.median(row[model]):,.2f}" if row[model] else ""
            for model in arguments.models
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main()
