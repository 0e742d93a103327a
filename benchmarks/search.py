"""Time `arcparse count` on a large corpus, beside udapi, and our matcher beside spaCy's.

A parsed CoNLL-U file is repeated to each size of --words. A Parquet file is timed as it is, and
without the other programs. Each program is timed from its start to its end.
"""

import argparse
import csv
import math
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from multiprocessing import Process
from pathlib import Path
from statistics import median
from typing import NamedTuple

ARCPARSE = [sys.executable, "-m", "spacy_arcparse"]
PATTERN = "{upos:VERB}=verb >nsubj {upos:PRON} >obj {upos:NOUN}"  # the other programs count it too
# What `arcparse count` is given, besides the corpus.
QUESTIONS = {
    "three words, by verb": [PATTERN, "--by", "verb.lemma"],
    "three words with an order": ["{upos:VERB} >obj ({}=o $++ {}=s) >nsubj {}=s"],
    "a path of any length": ["{upos:VERB} >> {upos:NOUN}"],
}
SPACY_PATTERN = [
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}},
    *(
        {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": dep, "RIGHT_ATTRS": {"DEP": dep, "POS": pos}}
        for dep, pos in (("nsubj", "PRON"), ("obj", "NOUN"))
    ),
]
RUNS = 5  # the median counts
GROUP_WORDS = 100_000  # in a row group of the files that `arcparse` writes
HEADER = "| Words | Program | Question | File, MB | Seconds | Peak MB | Matches |\n|" + "---|" * 7


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its memory
    matches: int


def count_with_udapi(path: str) -> None:
    """Print PATTERN's count for each verb, as CSV. It reads 1,000 sentences at a time."""
    from udapi.block.read.conllu import Conllu
    from udapi.core.document import Document

    reader, counts = Conllu(files=path, bundles_per_doc=1000), Counter[str]()
    while not reader.finished:
        reader.process_document(document := Document())
        for tree in document.trees:
            found: dict[str, Counter] = {"nsubj PRON": Counter(), "obj NOUN": Counter()}
            for word in (word for word in tree.descendants if word.upos in ("PRON", "NOUN")):
                for edge in word.deps:
                    if (role := f"{edge['deprel']} {word.upos}") in found:
                        found[role][edge["parent"]] += 1
            for verb, objects in found["obj NOUN"].items():
                if verb.upos == "VERB" and not verb.is_empty():
                    counts[verb.lemma] += objects * found["nsubj PRON"][verb]
    csv.writer(sys.stdout).writerows([("verb.lemma", "count"), *counts.items()])


def run(command: Sequence[object]) -> Run:
    """Run a program that prints CSV with a column `count`."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        matches = sum(int(row["count"]) for row in csv.DictReader(process.stdout or ()))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, matches)


def words_in(parquet: Path) -> int:
    return run([*ARCPARSE, "count", "{}", parquet]).matches


def repeat(parquet: Path, times: int, target: Path) -> None:
    """Write the file so many times over, much sooner than `convert` would. As in a file that
    `arcparse` wrote, the pages have checksums, and each row group ends with a sentence."""
    import numpy as np
    import pyarrow.compute
    from pyarrow.parquet import ParquetWriter, read_table

    table = read_table(parquet)
    numbers, place = table["sentence"], table.column_names.index("sentence")
    whole = pyarrow.concat_tables(
        table.set_column(place, "sentence", pyarrow.compute.add(numbers, copy * len(table)))
        for copy in range(times)
    )
    bounds = np.append(np.flatnonzero(whole["id"].to_numpy() == 1), len(whole))
    cuts = bounds[bounds.searchsorted(range(0, len(whole), GROUP_WORDS))].tolist()
    with ParquetWriter(target, table.schema, compression="zstd", write_page_checksum=True) as out:
        for start, end in pairwise(sorted({*cuts, len(whole)})):
            out.write_table(whole.slice(start, end - start))


def write_corpus(parsed: Path, size: int, target: Path) -> int:
    """Repeat the CoNLL-U file as Parquet to at least `size` words. Gives the number of copies."""
    with tempfile.TemporaryDirectory() as folder:
        once = Path(folder, "once.parquet")
        subprocess.run([*ARCPARSE, "convert", str(parsed), str(once)], check=True)
        times = math.ceil(size / words_in(once))
        # In a process of its own, since a child's peak memory starts from its parent's.
        (copier := Process(target=repeat, args=(once, times, target))).start()
        copier.join()
    return times


def print_row(words: int, program: str, question: str, file: Path, result: Run) -> None:
    figures = f"{file.stat().st_size / 1e6:.0f} | {result.seconds:.2f} | {result.megabytes:.0f}"
    print(f"| {words:,} | {program} | {question} | {figures} | {result.matches:,} |", flush=True)


def time_questions(parquet: Path, words: int) -> None:
    for question, (pattern, *options) in QUESTIONS.items():
        runs = sorted(run([*ARCPARSE, "count", pattern, parquet, *options]) for _ in range(RUNS))
        print_row(words, "arcparse count", question, parquet, runs[RUNS // 2])


def compare_programs(parsed: Path, sizes: list[int], folder: Path) -> None:
    parquet, conllu = folder / "all.parquet", folder / "all.conllu"
    for size in sizes:
        times = write_corpus(parsed, size, parquet)
        time_questions(parquet, words := words_in(parquet))
        with conllu.open("wb") as file:
            file.writelines([parsed.read_bytes()] * times)
        result = run([sys.executable, __file__, conllu, "--udapi"])
        print_row(words, "udapi", next(iter(QUESTIONS)), conllu, result)


def compare_matchers(parsed: Path) -> None:
    import spacy
    from spacy.matcher import DependencyMatcher

    from spacy_arcparse import EnhancedMatcher, read_conllu

    def seconds(work: Callable[[], object]) -> float:
        return median(timeit.repeat(work, number=1, repeat=RUNS))

    def match_all(matcher: Callable, docs: list) -> None:
        for doc in docs:
            matcher(doc)

    vocab = spacy.blank("xx").vocab
    print("\n| Sentences in a Doc | Work | Microseconds a word |\n|---|---|---|")
    for size in (1, 10):
        read = partial(read_conllu, parsed, vocab, sentences_per_doc=size)
        docs = list(read())
        times = {"read_conllu": seconds(lambda read=read: sum(1 for _ in read()))}
        for name, matcher, pattern in (
            ("DependencyMatcher", DependencyMatcher(vocab), SPACY_PATTERN),
            ("EnhancedMatcher", EnhancedMatcher(vocab), SPACY_PATTERN),
            ("EnhancedMatcher, with a string", EnhancedMatcher(vocab), PATTERN),
        ):
            matcher.add("rule", [pattern])
            times[name] = seconds(partial(match_all, matcher, docs))
        for name, taken in times.items():
            print(f"| {size} | {name} | {1e6 * taken / sum(map(len, docs)):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsed", type=Path, help="a CoNLL-U or a Parquet file")
    parser.add_argument("--words", type=int, nargs="+", default=[10**6, 10**7])
    parser.add_argument("--write", type=Path, help="only write the largest corpus, to this file")
    parser.add_argument("--udapi", action="store_true", help="only count with udapi")
    arguments = parser.parse_args()
    parsed = arguments.parsed
    if arguments.udapi:
        count_with_udapi(str(parsed))
    elif arguments.write:
        write_corpus(parsed, max(arguments.words), arguments.write)
    elif parsed.suffix == ".parquet":
        print(HEADER)
        time_questions(parsed, words_in(parsed))
    else:
        print(HEADER)
        with tempfile.TemporaryDirectory() as folder:
            compare_programs(parsed, arguments.words, Path(folder))
        compare_matchers(parsed)


if __name__ == "__main__":
    main()
