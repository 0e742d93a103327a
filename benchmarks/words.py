"""Train the tokenizer alone on a treebank, and parse the raw text of another split into words."""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

import spacy
from accuracy import parse

from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.training.corpus import create_conllu_corpus
from spacy_arcparse.treebank.alignment import Analysis
from spacy_arcparse.treebank.metrics import Comparison
from spacy_arcparse.treebank.sentence import Sentence


def with_chain(sentence: Sentence) -> Sentence:
    """Each word hangs on the one before, since the official scorer insists on a tree."""
    rows = [
        row._replace(head=str(int(row.id) - 1), deprel="dep") if row.is_word else row
        for row in sentence.rows
    ]
    return replace(sentence, rows=rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--lang", default="xx")
    parser.add_argument("--output", type=Path, help="for the words, as CoNLL-U")
    arguments = parser.parse_args()
    tokenizer = {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v2"}
    nlp = spacy.blank(arguments.lang, config={"nlp": {"tokenizer": tokenizer}})
    start = time.perf_counter()
    corpus = create_conllu_corpus(arguments.train, max_sentences=4)
    nlp.initialize(lambda: corpus(nlp))
    seconds = time.perf_counter() - start
    nlp.add_pipe("sentencizer")
    gold = Analysis(read_sentences(arguments.gold), str(arguments.gold))
    parsed = parse(nlp, gold.sentences, "text")
    if arguments.output:
        write_sentences(map(with_chain, parsed), arguments.output)
    scores = Comparison(gold, Analysis(parsed, "parsed")).scores()
    figures = {name: scores[name] for name in ("Tokens", "Words")}
    print(json.dumps(figures | {"seconds": round(seconds), "bytes": len(nlp.tokenizer.to_bytes())}))


if __name__ == "__main__":
    main()
