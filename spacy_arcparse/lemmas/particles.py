"""A verb's lemma with a particle that stands apart, as Dutch `bel ... op` has `op_bellen`.

Such particles are taken out of the treebank's lemmas before the rest is learned, so that a verb
gets one only if its sentence has it. For each verb, a linear model chooses one of the words around
it, or none. This happens only for a treebank that marks the parts of its lemmas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..lang.dictionary import Dictionary
from ..ranker import Choice, Features, Ranker
from .tagged import GoldText, TaggedForm

_WORDS_BEFORE, _WORDS_AFTER = 5, 30  # how far from its verb a particle is looked for
_LEAST_PARTED_VERBS = 5  # with fewer examples in the treebank, no model is trained
_SENTENCE_ENDS = frozenset(".!?;")

# The keys of the model's features. Pipelines store them, so the values must not change.
_PARTICLE_TAGS = "a"
_LISTED_AND_TAGS = "b"  # whether the dictionary has the particle and the verb as one word
_LISTED_AND_UPOS = "c"
_PARTICLE = "d"
_PARTICLE_AND_VERB = "e"
_WAY = "f"  # the side of the verb, and the word classes between the two
_WAY_AND_TAGS = "g"
_SIDE_AND_VERB_TAGS = "h"
_SIDE_AND_FOLLOWING = "i"
_VERB_HAS_MARK = "j"


class PartedVerb(NamedTuple):
    particles: list[str]
    verb: str  # the rest of the lemma


def part_verb(text: GoldText, index: int, mark: str) -> PartedVerb:
    """Divide the lemma at `index` into the particles that stand apart in the text, and the rest."""
    word, lemma = text[index]
    if not mark or word.upos != "VERB":
        return PartedVerb([], lemma)
    parts, form = lemma.split(mark), word.form.lower()
    others = {other.form.lower() for other, _ in text}
    apart = 0
    while apart < len(parts) - 1 and parts[apart] in others and not form.startswith(parts[apart]):
        apart += 1
    return PartedVerb(parts[:apart], mark.join(parts[apart:]))


@dataclass
class Particles:
    mark: str
    dictionary: Dictionary
    model: Ranker

    @classmethod
    def learn(cls, texts: Sequence[GoldText], mark: str, dictionary: Dictionary) -> "Particles":
        particles, choices = cls(mark, dictionary, Ranker()), []
        if not mark:
            return particles
        for text in texts:
            words = [word for word, _ in text]
            for index in (index for index, word in enumerate(words) if word.upos == "VERB"):
                apart, verb = part_verb(text, index, mark)
                options = dict(particles._options(words, index, verb))
                places = [place for place in options if [words[place].form.lower()] == apart[-1:]]
                places = [place for place in places if place > index] or places
                gold = list(options).index(places[0]) + 1 if places else 0
                choices.append(Choice([(), *options.values()], gold))
        if sum(choice.gold > 0 for choice in choices) >= _LEAST_PARTED_VERBS:
            particles.model = Ranker.trained(choices)
        return particles

    def add(self, words: Sequence[TaggedForm], lemmas: list[str]) -> list[str]:
        """The lemmas of one paragraph, with each verb's particle put before its lemma."""
        whole = lemmas.copy()
        for index in (index for index, word in enumerate(words) if word.upos == "VERB"):
            options = dict(self._options(words, index, lemmas[index]))
            if best := self.model.best([(), *options.values()]):
                particle = words[list(options)[best - 1]]
                whole[index] = particle.form.lower() + self.mark + lemmas[index]
        return whole

    def _options(
        self, words: Sequence[TaggedForm], index: int, verb: str
    ) -> Iterator[tuple[int, Features]]:
        """The place and features of each word that may be the particle of the verb at `index`."""
        before = range(index - 1, max(index - _WORDS_BEFORE, 0) - 1, -1)
        after = range(index + 1, min(index + _WORDS_AFTER + 1, len(words)))
        for side, places in (("before", before), ("after", after)):
            between: set[str] = set()
            for place in places:
                word = words[place]
                if word.form in _SENTENCE_ENDS:
                    break
                if word.upos in ("ADP", "ADV", "ADJ", "NOUN", "PART"):
                    way = f"{side} {sorted(between & {'AUX', 'CCONJ', 'PUNCT', 'SCONJ', 'VERB'})}"
                    following = words[place + 1].upos if place + 1 < len(words) else "PUNCT"
                    yield place, self._features(word, following, words[index], verb, way)
                between.add(word.upos)

    def _features(
        self, particle: TaggedForm, following: str, word: TaggedForm, verb: str, way: str
    ) -> Features:
        form, side = particle.form.lower(), way.partition(" ")[0]
        is_listed = form + verb.replace(self.mark, "") in self.dictionary
        return [
            f"{_PARTICLE_TAGS} {particle.details}",
            f"{_LISTED_AND_TAGS} {particle.details} {is_listed}",
            f"{_LISTED_AND_UPOS} {is_listed} {particle.upos}",
            f"{_PARTICLE} {form}",
            f"{_PARTICLE_AND_VERB} {form} {verb}",
            f"{_WAY} {way}",
            f"{_WAY_AND_TAGS} {way} {particle.details}",
            f"{_SIDE_AND_VERB_TAGS} {side} {word.details}",
            f"{_SIDE_AND_FOLLOWING} {side} {following} {particle.upos}",
            f"{_VERB_HAS_MARK} {self.mark in verb}",
        ]
