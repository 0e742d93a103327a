"""Parse text for the fast pipeline to learn from, with en_accurate. Its second tree goes in MISC.

Each FILE.txt in the folder has a paragraph a line, and gives FILE.conllu. A rerun skips the files
that are finished.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from clearnlp import with_trees_of
from spacy.language import Language
from spacy.tokens import Doc

import spacy_arcparse
from spacy_arcparse.doc.to_treebank import doc_to_sentences
from spacy_arcparse.files.conllu import write_sentences
from spacy_arcparse.treebank.sentence import Sentence

UD_SENTENCES = "ud_sentences"


@Language.component("keep_ud_sentences")
def keep_ud_sentences(doc: Doc) -> Doc:
    """`clearnlp_labels` comes next, and overwrites the UD tree."""
    doc.user_data[UD_SENTENCES] = doc_to_sentences(doc)
    return doc


def parsed(nlp: Language, path: Path) -> Iterator[Sentence]:
    paragraphs = filter(str.strip, path.read_text(encoding="utf-8").split("\n"))
    for doc in nlp.pipe(paragraphs):
        sentences = doc.user_data[UD_SENTENCES]
        sentences[0].comments.insert(0, "# newpar")
        yield from with_trees_of(doc, sentences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    nlp = spacy_arcparse.load("en_accurate")
    nlp.add_pipe("keep_ud_sentences")
    nlp.add_pipe("clearnlp_labels")
    for path in sorted(arguments.folder.glob("*.txt")):
        if not (output := path.with_suffix(".conllu")).exists():
            write_sentences(parsed(nlp, path), output)


if __name__ == "__main__":
    main()
