"""Compare the speed of pipelines on one thread, by letting them take short turns on new text.

A shared machine's speed drifts by more than the differences that we look for. So each pipeline
stays loaded in a process of its own, and all parse the same few thousand words before any goes on.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from speed import environment

TURN_WORDS = 10_000
SHORT_WORDS = range(5, 13)
SHORT_SENTENCES, SHORT_TURN = 700, 20


def serve(model: str) -> None:
    """The body of a pipeline's process: for each request on standard input, a line of figures."""
    import onnxruntime
    import spacy

    import spacy_arcparse

    is_ours = not (os.path.exists(model) or spacy.util.is_package(model))
    nlp = spacy_arcparse.load(model) if is_ours else spacy.load(model)
    nlp("She wanted to leave.")
    run, inside = onnxruntime.InferenceSession.run, [0.0]

    def timed_run(*arguments):
        start = time.perf_counter()
        results = run(*arguments)
        inside[0] += time.perf_counter() - start
        return results

    onnxruntime.InferenceSession.run = timed_run
    print(flush=True)
    for request in map(json.loads, sys.stdin):
        times, inside[0] = [], 0.0
        for texts in request:
            start = time.perf_counter()
            tokens = sum(map(len, nlp.pipe(texts))) if texts[1:] else len(nlp(texts[0]))
            times.append(time.perf_counter() - start)
        print(json.dumps({"times": times, "inside": inside[0], "tokens": tokens}), flush=True)


def start(model: str) -> subprocess.Popen:
    name, _, source = model.partition("@")
    variables = environment(threads=1) | ({"PYTHONPATH": source} if source else {})
    command = [sys.executable, __file__, "--serve", name]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables)
    process.stdout.readline()
    return process


def ask(process: subprocess.Popen, batches: list[list[str]]) -> dict:
    print(json.dumps(batches), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def turns(paragraphs: list[str], words: int) -> Iterator[list[str]]:
    turn, in_turn = [], 0
    for paragraph in paragraphs:
        turn.append(paragraph)
        in_turn += len(paragraph.split())
        if in_turn >= TURN_WORDS:
            yield turn
            if (words := words - in_turn) <= 0:
                return
            turn, in_turn = [], 0


def main() -> None:
    from spacy_arcparse.files.streams import read_lines

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="a paragraph a line")
    parser.add_argument(
        "models", nargs="+", help="names or folders; MODEL@DIR runs the package's code in DIR"
    )
    parser.add_argument("--words", type=int, default=150_000, help="counted between spaces")
    arguments = parser.parse_args()
    paragraphs = [line.strip() for _, line in read_lines(arguments.text) if line.strip()]
    random.Random(0).shuffle(paragraphs)
    processes = list(map(start, arguments.models))
    long = [[ask(own, [turn]) for own in processes] for turn in turns(paragraphs, arguments.words)]
    short = [[text] for text in reversed(paragraphs) if len(text.split()) in SHORT_WORDS]
    alone = [
        [ask(own, short[first : first + SHORT_TURN])["times"] for own in processes]
        for first in range(0, min(len(short), SHORT_SENTENCES), SHORT_TURN)
    ]
    words = sum(turn[0]["tokens"] for turn in long)
    print(f"{words:,} words, as the first pipeline cuts them\n")
    print("| Pipeline | Words a second | Outside ÷ inside ONNX Runtime | One short sentence, ms |")
    print("|---|---|---|---|")
    for place, model in enumerate(arguments.models):
        total = sum(turn[place]["times"][0] for turn in long)
        inside = sum(turn[place]["inside"] for turn in long)
        ratio = f"{(total - inside) / inside:.2f}" if inside else ""
        latency = statistics.median(taken for turn in alone for taken in turn[place])
        print(f"| {model} | {words / total:,.0f} | {ratio} | {1000 * latency:.2f} |")
    for process in processes:
        process.communicate()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2])
    else:
        main()
