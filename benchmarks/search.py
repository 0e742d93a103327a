"""Time `arcparse count` beside udapi on one question, and our matcher beside spaCy's.

The corpus is a parsed CoNLL-U file, repeated. Each program is timed from its start to its end.
"""

import argparse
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
from multiprocessing import Process
from pathlib import Path
from statistics import median

PATTERN = "{upos:VERB}=verb >nsubj {upos:PRON} >obj {upos:NOUN}"
SPACY_PATTERN = [
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}},
    *(
        {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": dep, "RIGHT_ATTRS": {"DEP": dep, "POS": pos}}
        for dep, pos in (("nsubj", "PRON"), ("obj", "NOUN"))
    ),
]
RUNS = 5


def count_with_udapi(path: str) -> None:
    """Prints what `arcparse count` does, less the scores. It reads 1,000 sentences at a time."""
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
    print("verb.lemma,count", *(f"_,{count}" for count in counts.values()), sep="\n")


def run(command: Sequence[object]) -> tuple[float, float, int]:
    """Its seconds, its peak megabytes, and the sum of the counts that it prints."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        rows = process.stdout.read().splitlines()[1:] if process.stdout else []
        usage = os.wait4(process.pid, 0)[2]
    matches = sum(int(row.split(",")[1]) for row in rows)
    return time.perf_counter() - start, usage.ru_maxrss / 1000, matches


def repeat(parquet: Path, times: int, target: Path) -> None:
    """Quicker than converting the repeated file, and with row groups of the same size."""
    import pyarrow.compute
    from pyarrow.parquet import ParquetWriter, read_table

    table = read_table(parquet)
    numbers, place = table["sentence"], table.column_names.index("sentence")
    copies = (
        table.set_column(place, "sentence", pyarrow.compute.add(numbers, copy * len(table)))
        for copy in range(times)
    )
    with ParquetWriter(target, table.schema, compression="zstd") as writer:
        writer.write_table(pyarrow.concat_tables(copies), row_group_size=100_000)


def compare_programs(parsed: Path, sizes: list[int], folder: Path) -> None:
    arcparse = [sys.executable, "-m", "spacy_arcparse"]
    once, parquet, conllu = folder / "once.parquet", folder / "all.parquet", folder / "all.conllu"
    subprocess.run([*arcparse, "convert", str(parsed), str(once)], check=True)
    words = sum(line.partition(b"\t")[0].isdigit() for line in parsed.read_bytes().split(b"\n"))
    print("| Words | Program | File, MB | Seconds | Peak MB | Matches |\n|---|---|---|---|---|---|")
    for times in (math.ceil(size / words) for size in sizes):
        # In a process of its own, since a child's peak memory starts from its parent's.
        (copier := Process(target=repeat, args=(once, times, parquet))).start()
        copier.join()
        with conllu.open("wb") as file:
            file.writelines([parsed.read_bytes()] * times)
        ours = [*arcparse, "count", PATTERN, parquet, "--by", "verb.lemma"]
        for name, file_used, (seconds, memory, matches) in (
            ("arcparse count", parquet, sorted(run(ours) for _ in range(RUNS))[RUNS // 2]),
            ("udapi", conllu, run([sys.executable, __file__, conllu, "--udapi"])),
        ):
            figures = f"{file_used.stat().st_size / 1e6:.0f} | {seconds:.2f} | {memory:.0f}"
            print(f"| {times * words:,} | {name} | {figures} | {matches:,} |", flush=True)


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
    parser.add_argument("parsed", type=Path)
    parser.add_argument("--words", type=int, nargs="*", default=[10**6, 10**7])
    parser.add_argument("--udapi", action="store_true", help="only run the peer on this file")
    arguments = parser.parse_args()
    if arguments.udapi:
        count_with_udapi(str(arguments.parsed))
        return
    with tempfile.TemporaryDirectory() as folder:
        compare_programs(arguments.parsed, arguments.words, Path(folder))
    compare_matchers(arguments.parsed)


if __name__ == "__main__":
    main()
