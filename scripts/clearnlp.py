"""Add a spaCy pipeline's trees to the MISC column of CoNLL-U files, for `clearnlp_labels` to learn.

The pipeline gets each file's own words and sentences.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.pipeline.clearnlp.scheme import HEAD_KEY, LABEL_KEY
from spacy_arcparse.treebank.sentence import Sentence
from spacy_arcparse.treebank.spacing import read_spacing, replace_attributes


def with_trees(nlp: Language, path: Path) -> Iterator[Sentence]:
    paragraphs: list[list[Sentence]] = []
    for sentence in read_sentences(path):
        if sentence.starts_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    for paragraph in paragraphs:  # one at a time, since a batch would be mostly padding
        yield from with_trees_of(nlp(words_of(nlp, paragraph)), paragraph)


def with_trees_of(doc: Doc, sentences: list[Sentence]) -> Iterator[Sentence]:
    """The Doc has the words of these sentences, and perhaps whitespace between them."""
    tokens = (token for token in doc if not token.is_space)
    for sentence in sentences:
        pairs = list(zip(sentence.words, tokens, strict=False))
        ids, rows = {token.i: word.id for word, token in pairs}, {}
        for word, token in pairs:
            head = 0 if token.head == token else ids[token.head.i]
            arc = [f"{HEAD_KEY}={head}", f"{LABEL_KEY}={token.dep_}"]
            misc = replace_attributes(word.misc, (HEAD_KEY, LABEL_KEY), arc)
            rows[word.id] = word._replace(misc=misc)
        yield replace(sentence, rows=[rows.get(row.id, row) for row in sentence.rows])


def words_of(nlp: Language, paragraph: list[Sentence]) -> Doc:
    words = [word for sentence in paragraph for word in sentence.words]
    return Doc(
        nlp.vocab,
        words=[word.form for word in words],
        spaces=[bool(read_spacing(word.misc)[1]) for word in words],
        sent_starts=[word.id == "1" for word in words],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="each is changed in place")
    parser.add_argument("--model", default="en_core_web_trf")
    parser.add_argument("--int8", action="store_true", help="for its transformer: twice as fast")
    arguments = parser.parse_args()
    nlp = spacy.load(arguments.model, exclude=["tagger", "attribute_ruler", "lemmatizer", "ner"])
    if arguments.int8:
        for layer in nlp.get_pipe("transformer").model.walk():
            for shim in layer.shims:
                torch.ao.quantization.quantize_dynamic(shim._model, {torch.nn.Linear}, inplace=True)
    for path in arguments.files:
        write_sentences(with_trees(nlp, path), path)


if __name__ == "__main__":
    main()
