"""What the UD guidelines forbid in a basic tree, beyond its being a tree. Words count from 1.

The rules say which UPOS may bear a relation, which dependents a function word may have, and which
relations point rightwards. They also forbid a second subject or object, and punctuation that
crosses an arc. pipeline/parser/screening.py has a quick test for the same rules, which must learn
of any rule that is added here.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..eud.tree import universal
from ..trees.properties import ancestors


class WordFacts(NamedTuple):
    """What the rules ask about one word."""

    upos: str  # "" if it is unknown, and then any relation suits the word
    feats: frozenset[str]  # such as "Poss=Yes"
    may_be_copula: bool
    may_go_with: bool  # it has no analysis of its own, and a space parts it from the word before

    @property
    def external_upos(self) -> str:
        """The UPOS by which the word attaches. A fixed expression gives that in its ExtPos."""
        return next((feat[7:] for feat in self.feats if feat.startswith("ExtPos=")), self.upos)


# Only features that start with one of these reach `WordFacts.feats`, so a rule sees no others.
FEATURES = ("ExtPos=", "Polarity=Neg", "Poss=Yes", "Typo=Yes")


class Fault(NamedTuple):
    """One violation of a rule."""

    words: tuple[int, ...]  # another head or label for one of them may mend it
    # Such as "NOUN as advmod". A trained parser stores the kinds that are common in its treebank
    # and tolerates them, so their wording must not change. A fault of kind "" is never tolerated.
    kind: str = ""


def _sets(**lists: str) -> dict[str, frozenset[str]]:
    return {key: frozenset(text.split()) for key, text in lists.items()}


_ALLOWED_UPOS = _sets(
    advmod="ADJ ADV CCONJ DET PART SYM",
    aux="AUX",
    case="ADP ADV CCONJ INTJ NOUN PART SCONJ SYM VERB X",
    cc="ADP ADV CCONJ PART SCONJ SYM X",
    cop="AUX DET PRON SYM",
    det="DET PRON",
    expl="DET PART PRON",
    mark="ADP ADV CCONJ PART SCONJ SYM VERB X",
    nummod="NOUN NUM SYM",
    punct="PUNCT",
)
_ON_ANY_WORD = "conj goeswith punct reparandum"
# Function words take only these dependents.
_ALLOWED_CHILDREN = _sets(
    aux=f"{_ON_ANY_WORD} cc fixed",
    cop=f"{_ON_ANY_WORD} cc fixed",
    case=f"{_ON_ANY_WORD} advmod cc fixed obl",
    mark=f"{_ON_ANY_WORD} advmod cc fixed obl",
    clf=f"{_ON_ANY_WORD} advmod cc fixed obl",
    det=f"{_ON_ANY_WORD} advmod case cc clf compound det discourse fixed flat obl parataxis",
    cc=f"{_ON_ANY_WORD} fixed",
    fixed=_ON_ANY_WORD,
    goeswith="",
    punct="punct",
)
_ON_POSSESSIVES = ("acl", "appos", "nmod")  # further dependents that a possessive `det` may have
HEAD_FIRST = ("appos", "conj", "fixed", "flat", "goeswith")  # the head stands before the dependent
_NOMINALS = ("NOUN", "PRON", "PROPN")
_NOMINAL_RELATIONS = ("dislocated", "expl", "iobj", "nmod", "nsubj", "obj", "obl", "vocative")
_ARGUMENTS = frozenset({"csubj", "nsubj", "obj"})  # the relations that may have a `role`
# A nominal may have an `obl` only as the predicate of a clause, which these dependents show.
_SIGNS_OF_A_CLAUSE = {"cop", "csubj", "nsubj"}


def find_faults(
    words: Sequence[WordFacts], heads: list[int], labels: list[str], tolerated: Container[str] = ()
) -> list[Fault]:
    """The tree's violations of UD's rules, except the kinds in `tolerated`."""
    relations = list(map(universal, labels))
    children: dict[int, list[int]] = defaultdict(list)
    for word, head in enumerate(heads, 1):
        children[head].append(word)
    children.pop(0, None)
    faults: list[Fault] = []
    for head, family in children.items():
        of_head = relations[head - 1]
        of_family = [relations[word - 1] for word in family]
        for word, relation in zip(family, of_family, strict=True):
            facts = words[word - 1]
            if not suits(facts, relation):
                faults.append(Fault((word,), f"{facts.upos} as {relation}"))
            if word < head and relation in HEAD_FIRST:
                faults.append(Fault((word,), f"{relation} before its head"))
            if always_heads(of_head, relation):
                continue
            if not _may_head(words[head - 1], of_head, facts, relation, of_family):
                role_of_head = of_head if of_head in _ALLOWED_CHILDREN else "a content word"
                faults.append(Fault((word, head), f"{relation} on {role_of_head}"))
            if relation == "goeswith" and set(range(head + 1, word)) - _goeswith_parts(
                family, of_family
            ):
                faults.append(Fault((word,)))
        if len(family) > 1 and sum(map(_ARGUMENTS.__contains__, of_family)) > 1:
            faults += _doubled_arguments(family, labels)
    faults += _crossing_punctuation(heads, relations)
    return [fault for fault in faults if fault.kind not in tolerated]


@lru_cache(maxsize=4096)
def suits(word: WordFacts, relation: str) -> bool:
    """Whether the word may bear this universal relation."""
    upos = word.external_upos
    if relation == "goeswith":
        return word.may_go_with
    if relation == "cop" and not word.may_be_copula:
        return False
    if upos == "PUNCT" or (upos == "PROPN" and relation == "fixed"):
        return relation == "punct"
    return not upos or upos in _ALLOWED_UPOS.get(relation, [upos])


@lru_cache(maxsize=4096)
def always_heads(of_head: str, relation: str) -> bool:
    """Whether a word with the relation `of_head` may have such a dependent, whatever their tags.

    The quick test skips the pairs for which this holds, so it must be False wherever `_may_head`
    can be.
    """
    if relation not in _ALLOWED_CHILDREN.get(of_head, [relation]):
        return False
    is_on_nominal = relation == "obl" and of_head in _NOMINAL_RELATIONS
    return not is_on_nominal and relation not in ("fixed", "goeswith")


def _may_head(
    head: WordFacts, of_head: str, word: WordFacts, relation: str, of_family: list[str]
) -> bool:
    """Whether `head`, whose relation is `of_head`, may have `word` as a dependent by `relation`.
    `of_family` has the relations of all the head's dependents."""
    if of_head in _ALLOWED_CHILDREN and relation not in _ALLOWED_CHILDREN[of_head]:
        is_negation = (
            relation == "advmod" and word.upos in ("ADV", "PART") and "Polarity=Neg" in word.feats
        )
        is_on_possessive = relation in _ON_POSSESSIVES and "Poss=Yes" in head.feats
        return (is_negation and of_head != "punct") or (is_on_possessive and of_head == "det")
    if relation == "obl" and head.upos in _NOMINALS and of_head in _NOMINAL_RELATIONS:
        return not _SIGNS_OF_A_CLAUSE.isdisjoint(of_family)
    if relation == "goeswith":
        return "Typo=Yes" in head.feats or not head.upos
    return relation != "fixed" or head.external_upos != "PROPN"


def _goeswith_parts(family: list[int], relations: list[str]) -> set[int]:
    return {
        word for word, relation in zip(family, relations, strict=True) if relation == "goeswith"
    }


def _doubled_arguments(family: list[int], labels: list[str]) -> Iterator[Fault]:
    """One fault for each subject or object too many."""
    roles = [role(labels[word - 1]) for word in family]
    for wanted in ("subject", "object"):
        if (count := roles.count(wanted)) > 1:
            rivals = (word for word, own in zip(family, roles, strict=True) if own == wanted)
            yield from [Fault(tuple(rivals))] * (count - 1)


@lru_cache(maxsize=1024)
def role(label: str) -> str:
    """The role that a head may fill only once: "subject", "object", or "" for any other label."""
    relation, _, subtype = label.partition(":")
    if relation in ("csubj", "nsubj") and subtype != "outer":
        return "subject"
    return "object" if relation == "obj" else ""


def _crossing_punctuation(heads: list[int], relations: list[str]) -> Iterator[Fault]:
    for word, head in enumerate(heads, 1):
        if relations[word - 1] == "punct" and abs(head - word) > 1 and _crosses(word, heads):
            yield Fault((word,))


def _crosses(mark: int, heads: list[int]) -> bool:
    """Whether the arc to this punctuation mark crosses another arc, and the mark is to blame.

    It is to blame if the other arc passes over the mark, or if the mark's arc passes over a word
    that does not descend from the mark's head. Any other crossing is allowed.
    """
    head = heads[mark - 1]
    start, end = sorted((mark, head))
    # A quick test that most marks pass: no arc leads in or out under this one, but from its head.
    under = set(range(start + 1, end))
    is_closed = under.isdisjoint(heads[:start] + heads[end - 1 :])
    if is_closed and under.union([head]).issuperset(heads[start : end - 1]):
        return False
    for word, own in enumerate(heads, 1):
        is_under, has_head_under = start < word < end, start < own < end
        if is_under != has_head_under and word != head and own != head:
            if min(word, own) < mark < max(word, own):
                return True
            if is_under and head not in ancestors(heads, word):
                return True
    return False
