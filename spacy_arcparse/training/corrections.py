"""Finding enhanced graphs that are out of date.

People often correct our output in HEAD and DEPREL, and leave DEPS as it was. Learning that DEPS
would undo their correction.
"""

from ..eud.tree import universal
from ..treebank.sentence import BLANK, Row, Sentence

_KEPT_COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "misc")


def has_stale_graph(sentence: Sentence, parse: Sentence) -> bool:
    """Whether DEPS follows another tree than the sentence's. `parse` is the pipeline's own."""
    if not sentence.has_graph:
        return False
    return any(
        _repeats_old_parse(word, guess)
        or not (_has_basic_edge(word) or _is_rewired(word, sentence))
        for word, guess in zip(sentence.words, parse.words, strict=True)
    )


def without_graph(sentence: Sentence) -> Sentence:
    return sentence.only(*_KEPT_COLUMNS)


def _repeats_old_parse(word: Row, guess: Row) -> bool:
    """Whether the word's basic edge was corrected, while its DEPS is still the pipeline's guess."""
    is_corrected = word.head != BLANK and (word.head, word.deprel) != (guess.head, guess.deprel)
    return is_corrected and word.deps == guess.deps and _has_basic_edge(guess)


def _has_basic_edge(word: Row) -> bool:
    """Whether DEPS has the word's basic edge, or that edge is blank. The subtype is ignored, since
    some treebanks leave it out of DEPS."""
    edges = (f"{edge}:" for edge in word.deps.split("|"))
    return BLANK in (word.head, word.deprel) or any(
        edge.startswith(f"{word.head}:{universal(word.deprel)}:") for edge in edges
    )


def _is_rewired(word: Row, sentence: Sentence) -> bool:
    """Whether a sound graph may lack the word's basic edge, as it does around an empty node or a
    relative pronoun."""
    pronouns = {other.id for other in sentence.words if ":ref" in other.deps}
    has_empty_head = any("." in edge.partition(":")[0] for edge in word.deps.split("|"))
    return has_empty_head or word.id in pronouns or word.head in pronouns
