"""Sentences that hold a pipeline in place while it learns a few corrections.

On a few hundred sentences alone, a pipeline would learn their words by heart, and give a new label
to any word that resembles one of them. So it also reads copies in which words are replaced by
others with the same tags, and it is held to its own parse of those.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spacy.language import Language

from ..jobs.annotator import Annotator
from ..lemmas.tagged import TaggedForm
from ..pipeline.tagger.pipe import TreebankTagger
from ..treebank.sentence import BLANK, Row, Sentence
from .corrections import without_graph

_OPEN_CLASSES = ("ADJ", "NOUN", "PROPN", "VERB")
_REPLACED_SHARE = 0.5  # the chance that a word of those classes is replaced in a copy
_Forms = Mapping[tuple[str, str], Sequence[str]]  # by UPOS and finer tags


def parsed_anew(nlp: Language, sentences: Sequence[Sentence], *given: str) -> list[Sentence]:
    """The pipeline's parses of the sentences, from their words and the `given` columns alone."""
    words = (sentence.only("misc", *given) for sentence in sentences)
    return list(Annotator(nlp).annotate(words, sentences[0].source))


def rehearsals(
    nlp: Language, gold: Sequence[Sentence], parses: Sequence[Sentence], copies: int, *given: str
) -> Iterator[Sentence]:
    """This many reworded `copies` of each `gold` sentence. `parses` are the pipeline's own parses
    of the gold sentences."""
    rng, forms = random.Random(0), _forms_by_tag(nlp, parses)
    for _ in range(copies):
        changed = [_reworded(*pair, forms, rng) for pair in zip(gold, parses, strict=True)]
        yield from map(_held_in_place, changed, parses, parsed_anew(nlp, changed, *given))


def _forms_by_tag(nlp: Language, parses: Sequence[Sentence]) -> _Forms:
    words = {_tagged(word) for sentence in parses for word in sentence.words}
    for _, pipe in nlp.pipeline:
        words.update(pipe.known_words() if isinstance(pipe, TreebankTagger) else ())
    forms = defaultdict(list)
    for word in sorted(word for word in words if word.upos in _OPEN_CLASSES):
        forms[word.upos, word.details].append(word.form)
    return forms


def _tagged(word: Row) -> TaggedForm:
    feats = "|".join(sorted(word.feats.split("|")))
    return TaggedForm.of(word.form, word.upos, word.xpos.replace(BLANK, ""), feats)


def _reworded(gold: Sentence, parse: Sentence, forms: _Forms, rng: random.Random) -> Sentence:
    """A copy of the gold sentence with some words replaced. A word that was corrected stays, since
    the correction may be about that very word."""
    replaced = {}
    for token, _ in gold.tokens():
        if token.is_word and rng.random() < _REPLACED_SHARE:
            guess = parse.words[int(token.id) - 1]
            alike = forms.get(_tagged(guess)[1:])
            if alike and agrees(token, guess) and token.upos in (BLANK, guess.upos):
                replaced[token.id] = token._replace(form=rng.choice(alike), lemma=BLANK)
    return replace(gold, rows=[replaced.get(row.id, row) for row in gold.rows])


def _held_in_place(changed: Sentence, before: Sentence, after: Sentence) -> Sentence:
    """The targets for a reworded sentence, given the pipeline's parses `before` and `after` the
    rewording.

    A new word gets the pipeline's own tags. A word whose parse has moved loses its gold head, so
    that the parser's anchor holds it instead, and the sentence then loses its graph.
    """
    words, has_moved = {}, False
    for word, old, new in zip(changed.words, before.words, after.words, strict=True):
        if word.form != old.form and word.upos != BLANK:
            word = word._replace(upos=new.upos, xpos=new.xpos, feats=new.feats)
        if (old.head, old.deprel) != (new.head, new.deprel):
            word, has_moved = word._replace(head=BLANK, deprel=BLANK), True
        words[word.id] = word
    held = replace(changed, rows=[words.get(row.id, row) for row in changed.rows])
    return without_graph(held) if has_moved else held


def agrees(given: Row, guess: Row) -> bool:
    """Whether the guess has the given head and relation, as far as those are not blank."""
    return given.head in (BLANK, guess.head) and given.deprel in (BLANK, guess.deprel)
