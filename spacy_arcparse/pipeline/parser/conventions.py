"""What a treebank settles for the rules of UD: its copulas, and the rules that it sets aside."""

from collections import Counter
from collections.abc import Iterable

from spacy.tokens import Doc
from spacy.util import minibatch

from ...doc.sentences import given_sentences
from ...doc.tokens import NO_HEAD, Tokens
from ...doc.trees import read_trees
from ...trees.properties import is_tree
from .screening import Facts

_LEAST_COPULA_USES = 2
# A fault is a habit if it is this common, and else an annotator's slip.
_LEAST_HABIT_USES, _LEAST_HABIT_SHARE = 10, 0.002
_DOCS_AT_A_TIME = 256


def learn_conventions(references: Iterable[Doc]) -> dict[str, list[str]]:
    """Entries for the parser's `cfg`."""
    docs = [doc for doc in references if doc.has_annotation("DEP")]
    return {"copulas": _copulas(docs), "habits": _habits(docs)}


def _copulas(docs: list[Doc]) -> list[str]:
    lemmas = Counter(token.lemma_ for doc in docs for token in doc if token.dep_ == "cop")
    return sorted(lemma for lemma in lemmas if lemma and lemmas[lemma] >= _LEAST_COPULA_USES)


def _habits(docs: list[Doc]) -> list[str]:
    """Such as Korean-GSD's nouns as `advmod`. To mend them would only depart from the treebank."""
    counts = Counter[str]()
    for batch in minibatch(docs, _DOCS_AT_A_TIME):
        tokens = Tokens(batch)
        facts, sentences = Facts.read(tokens, copulas=()), given_sentences(tokens)
        for rows, tree in zip(sentences, read_trees(tokens, sentences), strict=True):
            if NO_HEAD not in tree.heads and is_tree(tree.heads):
                faults = facts.fault_finder(rows)(list(tree.heads), list(tree.deprels))
                counts.update(fault.habit for fault in faults if fault.habit)
    least = max(_LEAST_HABIT_USES, _LEAST_HABIT_SHARE * sum(map(len, docs)))
    return sorted(habit for habit, count in counts.items() if count >= least)
