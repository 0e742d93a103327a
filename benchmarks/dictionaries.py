"""What each language's dictionary adds to loading its pipeline, once its index is in the cache."""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import spacy

from spacy_arcparse.pretrained.catalogue import folder_of, overlay_of
from spacy_arcparse.pretrained.overlays import assembled
from spacy_arcparse.words import dictionary


def cost_of_loading(name: str, with_dictionary: bool) -> tuple[float, float]:
    """Seconds, and the megabytes that the process then holds. It needs Linux."""
    if not with_dictionary:
        dictionary.SUPPORTED_LANGUAGES = frozenset()
    overlay = overlay_of(name)
    with assembled(folder_of(name), overlay) if overlay else nullcontext(folder_of(name)) as folder:
        start = time.perf_counter()
        nlp = spacy.load(folder)
        nlp.make_doc("a b")
        seconds = time.perf_counter() - start
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return seconds, pages * resource.getpagesize() / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    names = parser.parse_args().names
    spacy.blank("en").add_pipe("arc_parser")  # so that no run pays for an import
    context = multiprocessing.get_context("fork")
    for name in names:
        costs = []
        for with_dictionary in (True, True, False):  # the first fills the cache
            with ProcessPoolExecutor(1, context) as pool:
                costs.append(pool.submit(cost_of_loading, name, with_dictionary).result())
        seconds, megabytes = (one - other for one, other in zip(*costs[1:], strict=True))
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
