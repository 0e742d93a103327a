"""What each language's dictionary adds to loading its pipeline, once its index is in the cache."""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from spacy_arcparse.lang.dictionary import dictionary_of


def held_megabytes() -> float:
    """It needs Linux."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def cost_of_loading(language: str) -> tuple[float, float]:
    """Seconds and megabytes."""
    start, before = time.perf_counter(), held_megabytes()
    dictionary_of(language)
    return time.perf_counter() - start, held_megabytes() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+", metavar="LANGUAGE")
    context = multiprocessing.get_context("fork")
    for language in parser.parse_args().languages:
        for _ in range(2):  # the first fills the cache
            with ProcessPoolExecutor(1, context) as pool:
                seconds, megabytes = pool.submit(cost_of_loading, language).result()
        print(f"{language}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
