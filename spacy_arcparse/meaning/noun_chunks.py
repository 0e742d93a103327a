"""Base noun phrases from UD's labels, for `doc.noun_chunks`.

spaCy's English rules expect ClearNLP's labels, and many languages have no rules. So a pipeline that
writes UD's labels puts these rules on its Vocab. A chunk is a noun or pronoun with the modifiers
before it and the rest of its name. In most languages it also takes short modifiers that follow the
noun directly.
"""

from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakSet

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from ..doc.multiword import written_word
from ..eud.tree import universal
from ..lang import facts_of

_NOUNS = frozenset({"NOUN", "PROPN", "PRON"})
# The relations by which a word before the noun joins its chunk, as a possessor also does.
_BEFORE_NOUN = frozenset({"det", "amod", "compound", "nummod", "clf"})
_NAME_PARTS = frozenset({"flat", "fixed", "goeswith"})
_MODIFIERS_AFTER_NOUN = frozenset({"amod", "det", "nummod"})
# A modifier after the noun joins the chunk only if all words below it have one of these relations.
_WITHIN_MODIFIER = frozenset({"advmod", "cc", "compound", "conj", "det", "fixed", "flat", "punct"})
_Rules = Callable[[Doc | Span], Iterator[tuple[int, int, int]]]


def offer_ud_noun_chunks(nlp: Language) -> None:
    """Put the UD rules on the vocab, from which each new, copied or received Doc takes its own."""
    if not isinstance(nlp.vocab.get_noun_chunks, _RulesByPipeline):
        nlp.vocab.get_noun_chunks = _RulesByPipeline(nlp.vocab.get_noun_chunks)
    nlp.vocab.get_noun_chunks.pipelines.add(nlp)


class _RulesByPipeline:
    """Chooses the rules for noun chunks anew at each call, as pipes come and go.

    The UD rules apply while a pipeline on this Vocab asks for them, or if none of its pipelines is
    left. Otherwise the language's own rules apply, if spaCy has any.
    """

    def __init__(self, of_language: _Rules | None) -> None:
        self.of_language = of_language
        self.pipelines: WeakSet[Language] = WeakSet()

    def __call__(self, doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
        rules = ud_noun_chunks if self._is_wanted() else self.of_language or ud_noun_chunks
        return rules(doclike)

    def __reduce__(self) -> Any:
        """A pickled Doc takes its vocab along, but must not take a pipeline."""
        return _RulesByPipeline, (None if self._is_wanted() else self.of_language,)

    def _is_wanted(self) -> bool:
        return not self.pipelines or any(map(_ends_with_ud_labels, self.pipelines))


def _ends_with_ud_labels(nlp: Language) -> bool:
    """Whether the last pipe that writes dependency labels asks for the UD rules.

    A disabled pipe counts only if no such pipe is enabled.
    """
    for pipes in (nlp.pipeline, nlp.components):
        if wishes := [pipe.ud_noun_chunks for _, pipe in pipes if hasattr(pipe, "ud_noun_chunks")]:
            return wishes[-1]
    return False


def ud_noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """The start, end and label of each noun chunk, as spaCy's syntax iterators give them."""
    doc = doclike.doc
    if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        if doc.text.strip():
            raise ValueError(
                "noun_chunks needs a parse and UPOS tags: add a morphologizer and a parser."
            )
        return
    label = doc.vocab.strings.add("NP")
    spans = filter(None, (_bounds(token) for token in doclike if _heads_a_phrase(token)))
    covered = 0
    # A phrase that lies in another, such as a possessor, is no chunk of its own.
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= covered:
            covered = end
            yield start, end, label


def _heads_a_phrase(token: Token) -> bool:
    return token.pos_ in _NOUNS and not token.is_space and universal(token.dep_) not in _NAME_PARTS


def _bounds(noun: Token) -> tuple[int, int] | None:
    """The start and end of the noun's chunk, which never cuts a written word.

    So `du billet` gives `billet`, and the pronoun in `Envíame` gives no chunk.
    """
    start, end = _start(noun), _end(noun)
    own, first, last = (written_word(noun.doc[index]) for index in (noun.i, start, end - 1))
    if len(own) > 1 and noun.pos_ == "PRON":
        return None
    if first.start < start:
        start = own.start if first == own else first.stop
    if end < last.stop:
        end = own.stop if last == own else last.start
    return start, end


def _end(noun: Token) -> int:
    """The index after the noun's name, and after the short modifiers that follow it directly."""
    name_parts = (child.i for child in noun.rights if universal(child.dep_) in _NAME_PARTS)
    end = max(name_parts, default=noun.i) + 1
    if facts_of(noun.doc.lang_).chunks_end_at_noun:
        return end
    for child in (child for child in noun.rights if child.i >= end and not child.is_space):
        words = [word for word in child.subtree if not word.is_space]
        indices = [word.i for word in words]
        is_next = (
            not noun.doc[end : min(indices)].text.strip() and noun.doc[min(indices)].pos_ != "PUNCT"
        )
        is_short = all(universal(word.dep_) in _WITHIN_MODIFIER for word in words if word != child)
        if not (universal(child.dep_) in _MODIFIERS_AFTER_NOUN and is_next and is_short):
            break
        end = max(indices) + 1
    return end


def _start(noun: Token) -> int:
    """The index of the first word of the noun's determiners, modifiers and possessor."""
    modifiers = [
        child
        for child in noun.lefts
        if not child.is_space
        and (universal(child.dep_) in _BEFORE_NOUN or child.dep_ == "nmod:poss")
    ]
    return min(
        [noun.i, *(word.i for child in modifiers for word in child.subtree if not word.is_space)]
    )
