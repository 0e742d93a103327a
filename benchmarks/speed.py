"""Words a second from raw text to finished Docs, for several pipelines in one run."""

import argparse
import time

import spacy
import torch
from accuracy import paragraphs

from spacy_arcparse.treebank.reader import read_sentences

# Nonsense, so that the decoder has to run and Numba is loaded before the clock starts.
WARM_UP = "of and , the to ( that is which a " * 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", help="its text is parsed, paragraph by paragraph")
    parser.add_argument(
        "models", nargs="+", help="the first is the peer that the others are compared with"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    sentences = list(read_sentences(arguments.treebank))
    texts = [passage.text.rstrip() for passage in paragraphs(sentences)]
    words = sum(len(sentence.words) for sentence in sentences)
    best = dict.fromkeys(arguments.models, 0.0)
    # The pipelines take turns, and are loaded anew so that no tokenizer has seen the text.
    for _ in range(arguments.rounds):
        for name in arguments.models:
            nlp = spacy.load(name)
            nlp(WARM_UP)
            start = time.perf_counter()
            for _ in nlp.pipe(texts):
                pass
            best[name] = max(best[name], words / (time.perf_counter() - start))
    for name, speed in best.items():
        print(f"{speed:8,.0f} words/s {speed / best[arguments.models[0]]:5.2f}x  {name}")


if __name__ == "__main__":
    main()
