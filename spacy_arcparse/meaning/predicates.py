"""What grammar says of a predicate: its subjects, and whether it is passive, negated or modal."""

from collections.abc import Iterator, Sequence
from typing import Literal

from .function_words import BUT, DO_HAVE_BE, NEGATIVE_PRONOUN, NEITHER, WITHOUT
from .word import Word
from .word_graph import NEGATES

SUBJECTS = ("nsubj", "csubj")
AGENTS = ("obl:agent", "nmod:agent")
SIDE_BY_SIDE = ("conj", "parataxis")
# The dependents that a noun or an adjective has as a predicate. They are no part of its own phrase.
OF_A_CLAUSE = frozenset(
    [
        "nsubj",
        "csubj",
        "aux",
        "cop",
        "mark",
        "cc",
        "expl",
        "obl",
        "advcl",
        "ccomp",
        "conj",
        "discourse",
        "dislocated",
        "parataxis",
        "vocative",
    ]
)
# A verb with one of these relations heads a clause, even if it has no arguments.
_CLAUSES = frozenset(["root", "conj", "parataxis", "ccomp", "xcomp", "csubj", "advcl", "acl"])


def is_predicate(word: Word) -> bool:
    """Whether the word heads a clause, as any word with a subject, an object or a copula does."""
    if word.pos == "VERB" and word.relation in _CLAUSES:
        return True
    return word.has("nsubj", "csubj", "obj", "iobj", "cop")


def is_participle_with_doer(word: Word) -> bool:
    """Whether it is like "founded by Ada", which some treebanks tag as an adjective."""
    return word.pos == "ADJ" and word.relation in ("acl", "advcl") and word.has(*AGENTS)


def governor(word: Word) -> Word | None:
    """The predicate that this word depends on. Clauses side by side share their governor."""
    while (head := word.head) is not None:
        if word.relation not in SIDE_BY_SIDE and is_predicate(head):
            return head
        word = head
    return None


def subjects(predicate: Word) -> Sequence[Word]:
    """The predicate's grammatical subjects, or the noun that a participle describes.

    An outer subject does not count: in "the problem is that she left", the problem did not leave.
    """
    found = predicate.dependents(*SUBJECTS)
    if outer := predicate.dependents("nsubj:outer", "csubj:outer"):
        found = [word for word in found if word not in outer]
    # A participle, as in "a book written by Ada", has no edge to its noun.
    is_participle = not found and predicate.label == "acl" and not predicate.has("mark")
    if is_participle and (noun := predicate.head) is not None and not noun.is_elided:
        return [noun]
    return found


def is_passive(predicate: Word) -> bool:
    signs = ("aux:pass", "expl:pass", "nsubj:pass", "csubj:pass", *AGENTS)
    return "Voice=Pass" in predicate.traits or predicate.has(*signs)


def negations(predicate: Word) -> list[Word]:
    """The words beside the predicate that negate it, such as "not", "no longer" and "without"."""
    found = []
    for verb in sharing_auxiliaries(predicate):
        for word in verb.dependents("advmod", "aux", "cop", "det", "cc"):
            if NEGATES in word.traits or NEITHER in word.traits:
                found.append(word)
            elif word.form == "longer" and word.has_dependent(NEGATES, "advmod"):
                found += [*word.dependents("advmod"), word]
    markers = predicate.dependents("mark", "case")
    if not markers and predicate.relation == "conj" and not is_finite(predicate):
        markers = first_conjunct(predicate).dependents("mark")
    return found + [marker for marker in markers if WITHOUT in marker.traits]


def is_negated(predicate: Word) -> bool:
    """Whether a word negates the predicate, or an argument such as "nobody" does."""
    if negations(predicate):
        return True
    if any("Polarity=Neg" in verb.traits for verb in sharing_auxiliaries(predicate)):
        return True
    # A controlled or relative clause only borrows its "nobody".
    holders = [predicate, *earlier_conjuncts(predicate)]
    arguments = predicate.dependents("nsubj", "obj", "iobj", "obl")
    return any(word.head in holders and is_nobody(word) for word in arguments)


def is_nobody(word: Word) -> bool:
    """Whether the argument is like "nobody", "no receipt" or "neither Ada nor Bob"."""
    if word.has_dependent(NEITHER, "cc", "advmod", "det"):
        return True
    if word.relation == "obl":  # "he left with nothing" says that he left
        return False
    is_pronoun = "PronType=Neg" in word.traits or NEGATIVE_PRONOUN in word.traits
    return is_pronoun or word.has_dependent(NEGATES, "det")


def modal(predicate: Word) -> Word | None:
    """The predicate's modal verb, such as "can", if it has one.

    UD has no universal mark for a modal. So besides those with `VerbType=Mod`, an auxiliary counts
    if it goes with an infinitive and does more than mark tense, voice, a question or negation.
    """
    for verb in sharing_auxiliaries(predicate):
        if auxiliaries := verb.dependents("aux"):
            has_infinitive = any("VerbForm=Inf" in word.traits for word in verbs_of(verb))
            of_form = verb.dependents("aux:pass", "aux:tense", "aux:caus", "aux:q")
            for word in auxiliaries:
                is_plain = word in of_form or DO_HAVE_BE in word.traits or NEGATES in word.traits
                if "VerbType=Mod" in word.traits or (has_infinitive and not is_plain):
                    return word
    return None


def agreement(predicate: Word, feature: Literal["Person", "Number"]) -> str | None:
    """The person or number of the grammatical subject, which the verb may show in its place."""
    for verb in _sharing_subject(predicate):
        found = subjects(verb)
        is_joined = any(word.has("conj") for word in found)
        nouns = [] if is_joined else [word for word in found if not is_predicate(word)]
        pronouns = [word for word in nouns if word.feature("Person")]
        for word in (*pronouns, *filter(is_finite, verbs_of(verb)), *nouns):
            if len(values := word.feature(feature)) == 1:
                return values[0]
        if found:
            return "3" if feature == "Person" else "Plur" if is_joined else None
    return None


def is_finite(verb: Word) -> bool:
    """Whether the verb is marked as finite or has a person, and so agrees with its subject."""
    return not verb.traits.isdisjoint(("VerbForm=Fin", "Person=1", "Person=2", "Person=3"))


def verbs_of(predicate: Word) -> Sequence[Word]:
    """The predicate's auxiliaries and copula, and itself unless it has a copula or is elided."""
    helpers = predicate.dependents("aux", "cop")
    return helpers if predicate.is_elided or predicate.has("cop") else [*helpers, predicate]


def earlier_conjuncts(word: Word) -> Iterator[Word]:
    """The conjuncts that the word hangs on, nearest first."""
    while word.relation == "conj" and word.head is not None:
        yield (word := word.head)


def first_conjunct(word: Word) -> Word:
    while word.relation == "conj" and word.head is not None:
        word = word.head
    return word


def sharing_auxiliaries(predicate: Word) -> list[Word]:
    """The predicate, and the conjuncts before it whose auxiliaries and negation hold for it too,
    as in "did not sing or dance"."""
    found = [predicate]
    if predicate.relation != "conj":
        return found
    for earlier in earlier_conjuncts(predicate):
        later = found[-1]
        own, shared = later.dependents("aux", "cop"), earlier.dependents("aux", "cop")
        if (
            not (shared and set(own) <= set(shared))
            or list(subjects(later)) not in ([], list(subjects(earlier)))
            or "VerbForm=Fin" in later.traits
            or later.has_dependent(BUT, "cc", "advmod")
        ):
            break
        found.append(earlier)
    return found


def _sharing_subject(predicate: Word) -> Iterator[Word]:
    """The predicate, and the verbs above it that have its subject if it has none of its own."""
    yield predicate
    while (head := predicate.head) is not None:
        # In "asked her to come", the object is the one who comes.
        is_controlled = predicate.relation == "xcomp" and not head.has("obj", "iobj", "obl:arg")
        if not (is_controlled or predicate.relation == "conj"):
            return
        yield (predicate := head)
