"""Score pipelines on short everyday sentences, each in a Doc of its own, as a user would type it.

The words are gold. LAS ignores punctuation and subtypes. A sentence's core is right if its root,
subjects, objects and copulas all are. The files are named LANG-dev.conllu.
"""

import argparse
import json
from pathlib import Path

from spacy.language import Language

from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.doc.from_treebank import words_to_doc
from spacy_arcparse.doc.to_treebank import doc_to_sentences
from spacy_arcparse.eud.tree import universal
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.jobs.pipelines import load_pipeline
from spacy_arcparse.treebank.sentence import Sentence

CORE = {"root", "nsubj", "csubj", "obj", "iobj", "cop"}


def arcs(sentence: Sentence) -> set[tuple[str, str, str]]:
    return {(word.id, word.head, universal(word.deprel)) for word in sentence.words}


def score(nlp: Language, gold: list[Sentence]) -> dict[str, float]:
    docs = [words_to_doc(nlp.vocab, [sentence])[0] for sentence in gold]
    words = right_words = right_cores = 0
    for sentence, doc in zip(gold, nlp.pipe(docs), strict=True):
        [parsed] = doc_to_sentences(doc)
        wanted, found = arcs(sentence), arcs(parsed)
        counted = {arc for arc in wanted if arc[2] != "punct"}
        words, right_words = words + len(counted), right_words + len(counted & found)
        right_cores += not any(relation in CORE for _, _, relation in wanted ^ found)
    shares = {"LAS": right_words / words, "core": right_cores / len(gold)}
    return {name: round(100 * share, 1) for name, share in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, required=True, help="gets LANG/everyday.json")
    parser.add_argument("--pipelines", type=Path, help="their folder; default: those of `load`")
    arguments = parser.parse_args(unquoted())
    for file in sorted(
        file for folder in arguments.folders for file in folder.glob("*-dev.conllu")
    ):
        name = file.name.partition("-")[0]
        if arguments.pipelines and not (arguments.pipelines / name).is_dir():
            continue
        nlp = load_pipeline(str(Path(arguments.pipelines or "", name)))
        report = json.dumps(score(nlp, list(read_sentences(file))))
        (arguments.output / name).mkdir(parents=True, exist_ok=True)
        (arguments.output / name / "everyday.json").write_text(report)
        print(name, report, flush=True)


if __name__ == "__main__":
    main()
