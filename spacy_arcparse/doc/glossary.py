"""Explanations of UD's relations, for `spacy.explain`."""

from collections.abc import Iterable

from spacy.glossary import GLOSSARY

# Where spaCy explains one of these labels already, its explanation stays.
_RELATIONS = {
    "acl:relcl": "relative clause modifier",
    "advcl:relcl": "relative clause on a whole clause",
    "aux:pass": "passive auxiliary",
    "cc:preconj": "first part of a paired conjunction",
    "compound:prt": "particle of a phrasal verb",
    "csubj:outer": "clausal subject of a copula whose predicate is a clause",
    "csubj:pass": "clausal subject of a passive",
    "csubj:xsubj": "clausal subject that an open complement shares",
    "det:predet": "predeterminer",
    "expl:pass": "reflexive pronoun that marks a passive",
    "expl:pv": "reflexive pronoun that belongs to its verb",
    "nmod:desc": "title or descriptor of a name",
    "nmod:poss": "possessor",
    "nmod:unmarked": "nominal modifier without a preposition",
    "nsubj:outer": "subject of a copula whose predicate is a clause",
    "nsubj:pass": "subject of a passive",
    "nsubj:xsubj": "subject that an open complement shares",
    "obl:agent": "doer of a passive",
    "obl:arg": "oblique argument",
    "obl:unmarked": "oblique nominal without a preposition",
    "ref": "relative pronoun that refers to this word",
}


def add_to_glossary(labels: Iterable[str] = _RELATIONS) -> None:
    """Make `spacy.explain` know these labels.

    A label that is not listed here is explained by what precedes its last colon, as `obl:in` is by
    `obl`.
    """
    for label in labels:
        start, _, subtype = label.rpartition(":")
        if start and start not in GLOSSARY:
            add_to_glossary([start])
        if label in _RELATIONS:
            GLOSSARY.setdefault(label, _RELATIONS[label])
        elif start in GLOSSARY:
            GLOSSARY.setdefault(label, f"{GLOSSARY[start]} ({subtype.replace('_', ' ')})")
