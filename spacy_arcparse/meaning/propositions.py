"""What a predicate states, as words of the graph. `triples.py` turns this into Spans.

The relation has the verb with its auxiliaries, particle and negation, the verbs that govern it
("tried to buy"), and the preposition of its object ("works for"). The object is the direct object
or the complement, and failing those the first oblique after the verb. Other obliques are context.
"""

from collections.abc import Sequence
from typing import NamedTuple

from .function_words import ACCORDING_TO, HEDGE, ONLY
from .phrases import dictionary_form, follows_copula, is_measure_of, marker_words, topmost, written
from .predicates import (
    AGENTS,
    first_conjunct,
    governor,
    is_finite,
    is_negated,
    is_passive,
    is_predicate,
    modal,
    negations,
    sharing_auxiliaries,
    subjects,
    verbs_of,
)
from .word import Word, in_text_order
from .word_graph import NEGATES

BE = "be"  # in every language, it stands for a copula in a lemma, and for a relation with no verb
_VERBS = ("VERB", "AUX")


class Marked(NamedTuple):
    """An argument's head, with the preposition or conjunction that introduces it."""

    markers: Sequence[Word]  # such as "because of", or none
    head: Word


class Proposition(NamedTuple):
    """A statement as words of the graph. It gives several triples if its conjuncts are split."""

    predicate: Word  # the word that states it, whose stance it has
    subjects: Sequence[Word]
    relation: Sequence[Word]  # in the order of the text, without the object's markers
    lemma: str  # the relation's dictionary form, also without the object's markers
    object: Marked
    context: Sequence[Marked] = ()
    negated: bool = False
    modal: Word | None = None


def of_predicate(predicate: Word, language: str) -> Proposition | None:
    """What the predicate states, or None if it lacks a subject or anything to serve as an object.

    The "tried" of "tried to buy Globex" also gives None, since it joins the relation of "buy".
    """
    if not _is_verbal(predicate) and first_conjunct(predicate).relation == "xcomp":
        return None  # the "CEO" of "became the CEO" is the object of its verb
    chain = _chain_to(predicate)
    if not (found_subjects := _subjects(chain[0])) or not (arguments := _arguments(chain)):
        return None
    if (its_object := arguments[0].head) in found_subjects:
        return None
    relation, lemmas, negated = set(), [], False
    for verb in chain:
        relation.update(_relation_words(verb, verb is not chain[0], its_object))
        lemmas.append(_lemma(verb, verb is not chain[0], its_object, language))
        negated |= is_negated(verb)
    return Proposition(
        predicate,
        found_subjects,
        sorted(relation - {its_object}, key=in_text_order),
        " ".join(lemmas),
        arguments[0],
        arguments[1:],
        negated,
        modal(chain[0]),
    )


def _is_verbal(predicate: Word) -> bool:
    """Whether it is a verb, or has a copula of its own or of a conjunct."""
    if predicate.pos in _VERBS:
        return True
    return any(word.has("cop") for word in sharing_auxiliaries(predicate))


def _chain_to(predicate: Word) -> list[Word]:
    """The verbs that govern the predicate and have its subject, from the top down, and then the
    predicate itself. "Wants to buy" gives "wants" and "buy"."""
    chain = [predicate]
    while (first := first_conjunct(chain[0])).relation == "xcomp" and first.head is not None:
        if first.head.has("obj", "iobj") or not is_predicate(first.head):
            break
        chain.insert(0, first.head)
    return chain


def _subjects(predicate: Word) -> Sequence[Word]:
    """The predicate's own subjects, or else those that it borrows from another predicate."""
    while not (found := topmost(subjects(predicate))):
        if (lender := _lender_of_subject(predicate)) is None:
            return ()
        predicate = _chain_to(lender)[0]
    # The subject of "which worried him" is the whole clause before it, and so no node.
    nouns = (word for word in found if word.pos != "VERB" or word.branch_to(predicate) is None)
    return [_antecedent(word, predicate) for word in nouns]


def _lender_of_subject(predicate: Word) -> Word | None:
    """The predicate whose subject this one has too, if it has none of its own."""
    if predicate.relation == "conj":
        return predicate.head if predicate.head and is_predicate(predicate.head) else None
    # In a language that drops subjects, that of a finite clause may be anyone.
    if first_conjunct(predicate).relation != "advcl" or any(map(is_finite, verbs_of(predicate))):
        return None
    main = governor(predicate)
    # In "it is made by adding salt", the one who adds is the unnamed maker.
    if main and is_passive(main) and predicate.has("mark") and not is_passive(predicate):
        return None
    return main


def _antecedent(word: Word, predicate: Word) -> Word:
    """What an argument stands for: a relative pronoun for its noun, and a noun that only describes
    another, as in "Globex, a firm that sells fans", for that other."""
    clause = first_conjunct(predicate)
    if clause.relation != "acl" or (noun := clause.head) is None or noun.is_elided:
        return word
    if word is not noun and ("PronType=Rel" not in word.traits or word.pos == "ADV"):
        return word
    if noun.pos == "NOUN" and noun.relation == "appos" and noun.head and not noun.head.is_elided:
        return noun.head
    if noun.has("cop") and not noun.has("case") and not is_negated(noun):
        return next((own for own in subjects(noun) if own.pos != "PRON"), noun)
    return noun


def _arguments(chain: list[Word]) -> list[Marked]:
    """The object and then the context, or nothing if there is no object."""
    predicate = chain[-1]
    objects = [*topmost(predicate.dependents("obj")), *topmost(predicate.dependents("iobj"))]
    core = [Marked((), _antecedent(word, predicate)) for word in objects]
    if len(core) > 1:
        core.sort(key=lambda own: "Case=Dat" in own.head.traits)
    for complement in topmost(predicate.dependents("xcomp")):
        if not core and _is_verbal(complement) and _arguments([complement]):
            return []  # the complement has the triple, with this verb in its relation
        core.append(Marked(complement.dependents("mark", "case"), complement))
    core += [Marked((), word) for word in topmost(predicate.dependents("ccomp"))]
    obliques = [own for verb in reversed(chain) for own in _obliques(verb)]
    if not core and not (core := _stand_in_object(predicate, obliques)):
        return []
    context = [own for own in obliques if own not in core]
    # In "in May she sold it and left", the time holds for both, unless the second has its own.
    if chain[0].relation == "conj" and all(own.head is not chain[0] for own in subjects(chain[0])):
        first = first_conjunct(chain[0])
        taken = {marker.form for own in obliques for marker in own.markers}
        for own in _obliques(first):
            if own.head.index < first.index and own.markers and own.markers[0].form not in taken:
                context.append(own)
    return core + context


def _obliques(verb: Word) -> list[Marked]:
    """The verb's obliques, without a source ("according to X") or a measure ("a mile long")."""
    found = []
    for word in topmost(verb.dependents("obl", "nmod:agent")):
        markers = marker_words(word, verb)
        # In "the way whereby it works", no preposition says what the noun is to the verb.
        is_unclear = not markers and word.branch_to(verb) is not None
        if not (
            is_unclear or word.has_dependent(ACCORDING_TO, "case") or is_measure_of(word, verb)
        ):
            found.append(Marked(markers, _antecedent(word, verb)))
    return found


def _stand_in_object(predicate: Word, obliques: list[Marked]) -> list[Marked]:
    """What serves as the object of a predicate that has none, if anything does."""
    agents = predicate.dependents(*AGENTS)
    following = [own for own in obliques if own.head.index > predicate.index and own.markers]
    if predicate.pos not in _VERBS and not predicate.is_elided:
        if predicate.pos == "ADJ" and (doers := [own for own in obliques if own.head in agents]):
            return doers[:1]
        if predicate.pos == "ADJ" and following:  # "is famous for ovens"
            return following[:1]
        return [Marked(marker_words(predicate, predicate), predicate)]
    if found := [own for own in obliques if own.head in agents] or following or obliques:
        return found[:1]
    if predicate.has("expl"):  # "there is still hope"
        return []
    for word in predicate.dependents("advmod", "advcl"):
        if word.index < predicate.index or not word.traits.isdisjoint((NEGATES, HEDGE)):
            continue
        # A clause that borrows the subject, as in "grew by acquiring Globex", has its own triple.
        if word.relation == "advmod" or (word.has("mark") and not _lender_of_subject(word)):
            return [Marked(word.dependents("mark"), word)]
    return [Marked((), predicate)] if predicate.has("aux:pass") else []  # "was sold"


def _relation_words(verb: Word, is_governed: bool, its_object: Word) -> list[Word]:
    """The words that one verb of a chain adds to the relation, in no order."""
    words = [written(verb) or verb, *negations(verb)]
    words += verb.dependents("compound:prt", "expl:pv", "expl:pass", "compound:lvc")
    for holder in sharing_auxiliaries(verb):
        words += holder.dependents("aux", "cop")
    if verb.pos not in _VERBS and not _is_verbal(verb):
        words += first_conjunct(verb).dependents("cop")
    for adverb in verb.dependents("advmod"):
        is_inside = _is_inside(adverb, verb) if verb is not its_object else follows_copula(adverb)
        if HEDGE in adverb.traits or is_inside:
            words.append(adverb)
    if is_governed:
        words += verb.dependents("mark") or first_conjunct(verb).dependents("mark")
    return words


def _is_inside(adverb: Word, verb: Word) -> bool:
    """Whether a plain adverb stands right beside the verb, as in "rarely sells"."""
    is_plain = adverb.pos == "ADV" and not adverb.children and not adverb.feature("PronType")
    # The "not" of "not only" is left out of the relation, so the "only" must go too.
    return is_plain and ONLY not in adverb.traits and abs(adverb.index - verb.index) == 1


def _lemma(verb: Word, is_governed: bool, its_object: Word, language: str) -> str:
    """What one verb of a chain adds to the relation's lemma.

    A passive keeps its participle, so that "founded by" and "found" are two relations.
    """
    markers = [word.form for word in verb.dependents("mark")] if is_governed else []
    word, particles = written(verb) or verb, verb.dependents("compound:prt")
    if verb is its_object:
        own = [BE]
    elif is_passive(verb):
        own = [word.form, *(particle.form for particle in particles)]
    elif word.pos not in _VERBS:
        own = [BE, dictionary_form(word, particles, language)]
    else:
        own = [dictionary_form(word, particles, language)]
    return " ".join([*markers, *own])
