"""Precision and recall of `clauses` on a system's graphs and on its trees, against gold graphs.

Both files have the same words. A fact is a predicate with one of its roles and that role's phrase.
"""

import argparse
from collections.abc import Iterator

from official import with_tree_as_graph
from spacy.vocab import Vocab

from spacy_arcparse import clauses
from spacy_arcparse.doc.from_treebank import sentences_to_doc
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.treebank.metrics import Counts
from spacy_arcparse.treebank.sentence import Sentence

ROLES = ("subject", "object", "indirect_object")


def facts(vocab: Vocab, sentence: Sentence) -> Iterator[tuple]:
    doc = sentences_to_doc(vocab, [sentence], exact=False)
    words_before = [sum(not token.is_space for token in doc[:i]) for i in range(len(doc) + 1)]
    for clause in clauses(doc):
        predicate = words_before[clause.predicate.start], words_before[clause.predicate.end]
        for role, span in [*((role, getattr(clause, role)) for role in ROLES), *clause.obliques]:
            if span is not None:
                yield predicate, role, words_before[span.start], words_before[span.end]
        if clause.negated:
            yield predicate, "negated"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("systems", nargs="+")
    arguments = parser.parse_args()
    vocab = Vocab()
    gold = [set(facts(vocab, sentence)) for sentence in read_sentences(arguments.gold)]
    print("| File | Read from | Precision | Recall | Recall of subjects |\n|---|---|---|---|---|")
    for path in arguments.systems:
        graphs = list(read_sentences(path))
        for name, sentences in (("graph", graphs), ("tree", map(with_tree_as_graph, graphs))):
            every, subjects = Counts(), Counts()
            for expected, sentence in zip(gold, sentences, strict=True):
                every.add(expected, found := set(facts(vocab, sentence)))
                subjects.add(*({f for f in own if f[1] == "subject"} for own in (expected, found)))
            shares = every.precision, every.recall, subjects.recall
            print(f"| {path} | {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")


if __name__ == "__main__":
    main()
