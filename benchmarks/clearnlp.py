"""How far `clearnlp_labels` and en_core_web_sm agree with en_core_web_trf, on text of your choice.

Agreement is the share of the reference's words, punctuation aside, that get its head and label. A
word that a system cuts otherwise counts as wrong. It needs both of spaCy's pipelines, and textacy.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Token
from textacy.extract import subject_verb_object_triples

import spacy_arcparse

Place = tuple[int, int]


def in_place_of_the_parser(name: str) -> Language:
    """The recipe in docs/switching.md."""
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.add_pipe("arc_parser", after="tagger", config={"pretrained": name})
    nlp.add_pipe("clearnlp_labels", after="arc_parser")
    return nlp


def with_our_words(name: str) -> Language:
    nlp = spacy_arcparse.load(name, exclude=["eud_tree_splitter"])
    nlp.add_pipe("clearnlp_labels")
    return nlp


SYSTEMS: dict[str, Callable[[], Language]] = {
    "en_core_web_sm": lambda: spacy.load("en_core_web_sm", exclude=["ner"]),
    "en, in en_core_web_sm": lambda: in_place_of_the_parser("en"),
    "en, with its own words": lambda: with_our_words("en"),
    "en_accurate, in en_core_web_sm": lambda: in_place_of_the_parser("en_accurate"),
}


def place(token: Token) -> Place:
    return token.idx, token.idx + len(token)


def arcs(doc: Doc) -> set[tuple]:
    words = (token for token in doc if not token.is_space and token.dep_ != "punct")
    return {(place(token), place(token.head), token.dep_) for token in words}


def triples(doc: Doc) -> set[tuple]:
    found = subject_verb_object_triples(doc)
    return {tuple(tuple(map(place, part)) for part in triple) for triple in found}


def chunks(doc: Doc) -> set[tuple]:
    return {(span.start_char, span.end_char) for span in doc.noun_chunks}


def found_of(read: Callable[[Doc], set[tuple]], reference: Iterable[Doc], docs: list[Doc]) -> str:
    pairs = [(read(expected), read(doc)) for expected, doc in zip(reference, docs, strict=True)]
    found, total = sum(len(a & b) for a, b in pairs), sum(len(a) for a, _ in pairs)
    return f"{100 * found / max(total, 1):.1f} ({found:,} of {total:,})"


def reference_of(path: Path) -> list[Doc]:
    """It is slow to make, so it is kept beside the text."""
    if not (stored := path.with_suffix(".trf.spacy")).exists():
        nlp = spacy.load("en_core_web_trf", exclude=["ner"])
        lines = sorted(filter(None, path.read_text(encoding="utf-8").split("\n")), key=len)
        DocBin(docs=nlp.pipe(lines, batch_size=16)).to_disk(stored)
    return list(DocBin().from_disk(stored).get_docs(spacy.blank("en").vocab))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="a paragraph a line")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    arguments = parser.parse_args()
    references = {path.stem: reference_of(path) for path in arguments.texts}
    print("| Text | System | Agreement | Triples | Noun chunks |\n|---|---|---|---|---|")
    for system in arguments.systems:
        nlp = SYSTEMS[system]()
        for name, reference in references.items():
            docs = list(nlp.pipe(doc.text for doc in reference))
            cells = (found_of(read, reference, docs) for read in (arcs, triples, chunks))
            print(f"| {name} | {system} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
