"""The kinds of fact that a language's file may state. Each has a default that says nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .dictionary import Dictionary

Pieces = tuple[str, ...]  # a surface token, in one piece for each of its words
ENDING_AFTER_COLON = r"(?<![\p{Ll}\p{Lu}\d])[\p{Lu}\d]+:\p{Ll}{1,5}\b"  # as in EU:s


class Abbreviations(NamedTuple):
    """Words that keep their full stop, by what follows them. They add to spaCy's lists.

    Each field has words parted by spaces and written without the final stop, as `z.B` is. An entry
    in lower case also matches the word with capitals, but `Dr` does not match `dr`.
    """

    titles: str = ""  # a name or an example follows, and never the end of a sentence
    references: str = ""  # a number follows; without one it may be an ordinary word, as "art" is
    others: str = ""  # anything may follow, also the end of a sentence


class Likeness(NamedTuple):
    """Common words that stand in the same contexts as one reading of an ambiguous token.

    The tokenizer learns from their contexts too, since they are far commoner than the token. French
    `des` is a plain article wherever `les` or `ces` could stand.
    """

    token: str
    words: Pieces  # the reading, which is () for the token as one plain word
    upos: str  # the UPOS that the common words must have
    others: tuple[str, ...]  # the common words
    next_upos: str = ""  # the UPOS that must follow them, if any


class FunctionWords(NamedTuple):
    """Closed classes that UD has no feature for, or that some treebanks give none.

    Each field has single words in lower case, parted by spaces, which match a form or a lemma. A
    phrase such as "according to" is listed by the word that heads it.

    They count in a Doc of any language, since a treebank may be read without its language being
    named. A word with a `*` after it means something else in another language, and counts only in
    its own. `meaning/function_words.py` has the names by which the rules ask for these classes.
    """

    negations: str = ""
    negative_pronouns: str = ""
    only: str = ""  # a negation before one of these does not negate, as in "not only"
    conditions: str = ""  # "if", "unless"
    plain_auxiliaries: str = ""  # they stand with an infinitive, and still say that it happens
    recipient_markers: str = ""  # prepositions that can mark a recipient, as French "à" does
    measures: str = ""  # after "by", these name an amount and not the agent of a passive
    negative_conjunctions: str = ""  # "neither", "nor"
    negative_markers: str = ""  # "without"
    additions: str = ""  # "and": what is said of the whole is said of each conjunct
    contrasts: str = ""  # "but": a negation before it does not reach past it
    between: str = ""  # prepositions after which conjuncts stay one argument of a triple
    together: str = ""  # adverbs and pronouns that make one party of a verb's conjuncts
    mutual_predicates: str = ""  # verbs and adjectives that do so by themselves, as "meet" does
    attitudes: str = ""  # words of saying, thinking and wishing, whose subject is a source
    implicatives: str = ""  # verbs whose infinitive has happened, as that of "began to" has
    hedges: str = ""  # adverbs, auxiliaries and adjectives that cast doubt: "allegedly", "planned"
    source_markers: str = ""  # "according to"
    factual_markers: str = ""  # before a participle or an infinitive, these say that it happened
    unreal_markers: str = ""  # before a finite clause, these leave open whether it happens
    honorifics: str = ""  # titles that say nothing of their bearer, such as "Mr."


class Facts(NamedTuple):
    """All that we know of a language without a treebank."""

    # Words and tokens.
    abbreviations: Abbreviations = Abbreviations()
    # Patterns of the `regex` package, by name, for what is common in text and rare in treebanks.
    # The tokenizer keeps a match of `whole` in one piece, and cuts one of `apart` off at both ends.
    whole: Mapping[str, str] = {}
    apart: Mapping[str, str] = {}
    contractions: Mapping[str, Pieces] = {}  # regular multiword tokens, with their words
    likenesses: Sequence[Likeness] = ()
    # From a token in lower case to its verb and pronouns, or to () if it is a plain word.
    split_clitics: "Callable[[str, Dictionary], Pieces] | None" = None

    # Marks that end a sentence but are too rare in the treebank to be learned, and a pattern that
    # the next word must start with for them to count.
    final_marks: str = ""
    after_final_mark: str = ""

    # Spelling.
    stand_ins: Mapping[int, int] = {}  # letters that keyboards have in place of the standard ones
    has_dotless_i: bool = False  # `I` and `İ` are the capitals of `ı` and `i`, as in Turkish
    # Gives a word the accent that its final apostrophe stands for, if any.
    with_typed_accent: Callable[[str], str] = str

    # Meaning.
    words: FunctionWords = FunctionWords()
    cites_particle_first: bool = False  # a dictionary has `abstürzen`, and not `give up`
    particles: str = ""  # the particles of phrasal verbs, in a language that has few
    chunks_end_at_noun: bool = False  # as spaCy's own noun chunks of the language do

    # The language's code in other libraries, where it differs from spaCy's.
    dictionary_code: str = ""  # simplemma
    identifier_code: str = ""  # py3langid


def contraction_table(pairs: str) -> dict[str, Pieces]:
    """A table of tokens and their words, from entries such as `im=in+dem`."""
    entries = (pair.partition("=") for pair in pairs.split())
    return {token: tuple(words.split("+")) for token, _, words in entries}
