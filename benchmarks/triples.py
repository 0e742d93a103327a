"""Score `triples` on CaRB (Bhardwaj et al. 2019), and time it beside the parse.

The gold file is `data/gold/dev.tsv` of github.com/dair-iitd/CaRB. A line has a sentence, a relation
and its arguments. All triples count, with no threshold, and context counts as part of the object.
Set OMP_NUM_THREADS=1 for the timing.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

import spacy_arcparse

FORMS_OF_BE = {"be", "is", "am", "are", "was", "were", "been", "being"}
# CaRB takes the two arguments of these in either order.
SAYING = ("said", "told", "added", "adds", "says")


class Extraction(NamedTuple):
    relation: list[str]
    subject: list[str] | None
    rest: list[str] | None  # the words of all further arguments

    @classmethod
    def of(cls, relation: str, arguments: list[str]) -> "Extraction":
        subject = arguments[0].split() if arguments else None
        return cls(
            relation.split(), subject, " ".join(arguments[1:]).split() if arguments[1:] else None
        )


def read_gold(path: Path) -> dict[str, list[Extraction]]:
    gold = defaultdict(list)
    for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
        sentence, relation, *arguments = line.strip().split("\t")
        # An argument after "C: " is the context of a claim, which the measure leaves out.
        gold[sentence.strip()].append(
            Extraction.of(relation, [own for own in arguments if "C: " not in own])
        )
    return gold


def word_overlap(gold: Extraction, found: Extraction) -> tuple[float, float]:
    """The precision and recall of the words, part by part. The relations must share one."""
    pairs = [(wanted, own) for wanted, own in zip(gold, found, strict=True) if wanted is not None]
    shared = [(Counter(wanted) & Counter(own)).total() for wanted, own in pairs]
    has_spare_be = found.relation.count("be") > gold.relation.count("be")
    if has_spare_be and not FORMS_OF_BE.isdisjoint(gold.relation):
        shared[0] += 1
    if not shared[0]:
        return 0, 0
    n_gold, n_found = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    return sum(shared) / n_found, sum(shared) / n_gold


def match(gold: Extraction, found: Extraction) -> tuple[float, float]:
    orders = [found]
    if any(verb in " ".join(gold.relation) for verb in SAYING):
        orders.append(Extraction(found.relation, found.rest, found.subject))
    return max(word_overlap(gold, order) for order in orders)


def score(gold: list[Extraction], found: list[Extraction]) -> tuple[float, float]:
    """One sentence's sums. For precision, extractions pair off with gold ones, the best first.
    For recall, each gold one takes its best match."""
    table = {
        (row, column): match(wanted, own)
        for row, wanted in enumerate(gold)
        for column, own in enumerate(found)
    }
    recall = sum(
        max((table[row, column][1] for column in range(len(found))), default=0)
        for row in range(len(gold))
    )
    precision = 0.0
    while table:
        best = max(table, key=lambda cell: table[cell][0])
        precision += table[best][0]
        table = {
            cell: own for cell, own in table.items() if cell[0] != best[0] and cell[1] != best[1]
        }
    return precision, recall


def extractions(doc: Doc) -> list[Extraction]:
    return [
        Extraction.of(
            triple.relation,
            [
                triple.subject.text,
                triple.object.text,
                *(f"{marker} {span}" for marker, span in triple.context),
            ],
        )
        for triple in spacy_arcparse.triples(doc)
    ]


def time_beside_parse(nlp, text: Path) -> None:
    """In turns of a hundred paragraphs, so that a drift in the machine's speed cancels."""
    paragraphs = list(filter(str.strip, text.read_text(encoding="utf-8").splitlines()))
    parsing = reading = 0.0
    for start in range(0, len(paragraphs), 100):
        began = time.process_time()
        docs = list(nlp.pipe(paragraphs[start : start + 100]))
        parsed = time.process_time()
        for doc in docs:
            spacy_arcparse.triples(doc)
        parsing, reading = parsing + parsed - began, reading + time.process_time() - parsed
    print(f"triples take {reading / parsing:.0%} of the time of parsing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--model", default="en")
    parser.add_argument("--text", type=Path, help="paragraphs to time it on, one a line")
    arguments = parser.parse_args()
    nlp, gold = spacy_arcparse.load(arguments.model), read_gold(arguments.gold)
    docs = (
        Doc(nlp.vocab, words, sent_starts=[place == 0 for place in range(len(words))])
        for words in map(str.split, gold)
    )
    found = list(map(extractions, nlp.pipe(docs)))
    sums = list(map(sum, zip(*map(score, gold.values(), found), strict=True)))
    precision, recall = sums[0] / sum(map(len, found)), sums[1] / sum(map(len, gold.values()))
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {100 * precision:.1f}, recall {100 * recall:.1f}, F1 {100 * f1:.1f}")
    if arguments.text:
        time_beside_parse(nlp, arguments.text)


if __name__ == "__main__":
    main()
