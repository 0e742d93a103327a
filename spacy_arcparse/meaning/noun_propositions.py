"""What a noun phrase states without a verb: by an apposition, a title or a nominalisation."""

from .function_words import HONORIFIC
from .phrases import dictionary_form, marker_words, topmost
from .propositions import BE, Marked, Proposition
from .word import Word, in_text_order

_NOMINAL = ("NOUN", "PROPN")


def of_apposition(apposition: Word) -> Proposition | None:
    """What an apposition says of its noun, or None if it does not say what that noun is.

    "Ada Lee, the CEO" and "the CEO, Ada Lee" both say that Ada Lee is the CEO.
    """
    if (noun := apposition.head) is None or noun.is_elided or apposition.pos not in _NOMINAL:
        return None
    if noun.pos not in _NOMINAL or apposition.has("case", "cop", "nsubj"):
        return None
    if apposition.pos == "PROPN" and not apposition.has("det", "nmod"):
        if noun.pos == "PROPN" and not noun.has("det"):
            return None  # "Paris, France" is no statement of identity
        if noun.pos == "NOUN":
            return Proposition(apposition, [apposition], (), BE, Marked((), noun))
    return Proposition(apposition, [noun], (), BE, Marked((), apposition))


def title_of(name: Word) -> Word | None:
    """The "President" of "President Lee", where the treebank marks it as `nmod:desc`."""
    if name.pos != "PROPN":
        return None
    for word in reversed(name.children):
        if word.label == "nmod:desc" and word.index < name.index and HONORIFIC not in word.traits:
            return word
    return None


def of_nominalisation(noun: Word, language: str) -> Proposition | None:
    """The proposition that relates a noun's owner to the noun's complement.

    "Acme's acquisition of Globex" gives (Acme, acquisition of, Globex). The noun need not come from
    a verb, but it needs both parts, so a plain "the acquisition of Globex" gives None. `triples.py`
    asks only about words that have an owner.
    """
    owners = [word for word in noun.dependents("nmod:poss") if word.pos in ("PROPN", "NOUN")]
    if not owners or noun.pos != "NOUN":
        return None
    complements = [
        Marked(markers, word)
        for word in topmost(noun.dependents("nmod"))
        if word.index > noun.index and (markers := marker_words(word, noun))
    ]
    if not complements:
        return None
    modifiers = noun.dependents("amod", "compound", "nummod")
    relation = sorted(
        [noun, *(word for own in modifiers if own.index < noun.index for word in own.subtree())],
        key=in_text_order,
    )
    lemma = dictionary_form(noun, (), language)
    return Proposition(noun, topmost(owners), relation, lemma, complements[0], complements[1:])
