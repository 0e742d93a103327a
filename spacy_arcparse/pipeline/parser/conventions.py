"""What a treebank settles about the rules of UD: its copulas, and the faults that it tolerates.

Some treebanks break a rule as a matter of course, as Korean-GSD does with nouns as `advmod`. To
mend such a fault would only depart from the treebank, so `valid_ud` leaves it in the parse.
"""

from collections import Counter
from collections.abc import Iterable

from spacy.tokens import Doc
from spacy.util import minibatch

from ...doc.sentences import given_sentences
from ...doc.tokens import NO_HEAD, Tokens
from ...doc.trees import read_trees
from ...trees.properties import is_tree
from .screening import UdChecker

# The key of the tolerated faults in the parser's `cfg`, as stored pipelines and the docs have it.
TOLERATED = "habits"
# A lemma that stands as `cop` only once may be an annotator's slip.
_LEAST_COPULA_USES = 2
# A kind of fault is tolerated if it occurs this often, both in all and as a share of the tokens
# (once in 500). A rarer one counts as a slip.
_LEAST_TOLERATED_USES, _LEAST_TOLERATED_SHARE = 10, 0.002
_DOCS_AT_A_TIME = 256  # bounds the size of the arrays that are read from the Docs


def learn_conventions(references: Iterable[Doc]) -> dict[str, list[str]]:
    """The copulas and the tolerated faults of these gold Docs, as entries for the parser's
    `cfg`."""
    docs = [doc for doc in references if doc.has_annotation("DEP")]
    return {"copulas": _copulas(docs), TOLERATED: _tolerated(docs)}


def _copulas(docs: list[Doc]) -> list[str]:
    lemmas = Counter(token.lemma_ for doc in docs for token in doc if token.dep_ == "cop")
    return sorted(lemma for lemma in lemmas if lemma and lemmas[lemma] >= _LEAST_COPULA_USES)


def _tolerated(docs: list[Doc]) -> list[str]:
    """The kinds of fault that are common in the Docs' complete trees."""
    counts = Counter[str]()
    for batch in minibatch(docs, _DOCS_AT_A_TIME):
        tokens = Tokens(batch)
        checker, sentences = UdChecker.read(tokens, copulas=()), given_sentences(tokens)
        for rows, tree in zip(sentences, read_trees(tokens, sentences), strict=True):
            if NO_HEAD not in tree.heads and is_tree(tree.heads):
                faults = checker.fault_finder(rows)(list(tree.heads), list(tree.deprels))
                counts.update(fault.kind for fault in faults if fault.kind)
    least = max(_LEAST_TOLERATED_USES, _LEAST_TOLERATED_SHARE * sum(map(len, docs)))
    return sorted(kind for kind, count in counts.items() if count >= least)
