"""A verb's lemma with a particle that stands apart, as Dutch `bel ... op` has `op_bellen`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..lang.dictionary import Dictionary
from ..ranker import Choice, Features, Ranker
from .tagged import GoldText, TaggedForm

_WORDS_BEFORE, _WORDS_AFTER = 5, 30
_LEAST_PARTED_VERBS = 5
_SENTENCE_ENDS = frozenset(".!?;")


class PartedVerb(NamedTuple):
    particles: list[str]
    verb: str  # the rest of the lemma


def part_verb(text: GoldText, index: int, mark: str) -> PartedVerb:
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
        for text in texts if mark else ():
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
        """The lemmas of one paragraph, with the particles that it has."""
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
            f"a {particle.details}",
            f"b {particle.details} {is_listed}",
            f"c {is_listed} {particle.upos}",
            f"d {form}",
            f"e {form} {verb}",
            f"f {way}",
            f"g {way} {particle.details}",
            f"h {side} {word.details}",
            f"i {side} {following} {particle.upos}",
            f"j {self.mark in verb}",
        ]
