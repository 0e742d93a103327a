"""A verb's lemma with a particle that stands apart, as Dutch `bel ... op` has `op_bellen`.

Such particles are taken out of the treebank's lemmas before the rest is learned, so that a verb
gets one only if its sentence has it. For each verb, a linear model chooses one of the words around
it, or none. This happens only for a treebank that marks the parts of its lemmas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..lang.dictionary import Dictionary
from ..ranker import Choice, Features, Group, Ranker, features_of
from .tagged import GoldText

_WORDS_BEFORE, _WORDS_AFTER = 5, 30  # how far from its verb a particle is looked for
_LEAST_PARTED_VERBS = 5  # with fewer examples in the treebank, no model is trained
_SENTENCE_ENDS = frozenset(".!?;")
_PARTICLE_CLASSES = frozenset({"ADP", "ADV", "ADJ", "NOUN", "PART"})
_CLAUSE_CLASSES = frozenset({"AUX", "CCONJ", "PUNCT", "SCONJ", "VERB"})  # they may part the two
Word = tuple[str, str, str]  # the fields of a TaggedForm; a plain tuple is quicker to make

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
                choices.append(Choice([(), *map(features_of, options.values())], gold))
        if sum(choice.gold > 0 for choice in choices) >= _LEAST_PARTED_VERBS:
            particles.model = Ranker.trained(choices)
        return particles

    def whole_lemma(self, words: Sequence[Word], index: int, verb: str) -> str:
        """The lemma `verb` of a paragraph's word at `index`, with its particle if it has one."""
        whole, best = verb, 0  # the score of having no particle
        for place, groups in self._options(words, index, verb):
            if (score := self.model.score_groups(groups)) > best:
                particle, _, _ = words[place]
                whole, best = particle.lower() + self.mark + verb, score
        return whole

    def _options(
        self, words: Sequence[Word], index: int, verb: str
    ) -> Iterator[tuple[int, list[Group]]]:
        """The place and features of each word that may be the particle of the verb at `index`."""
        before = range(index - 1, max(index - _WORDS_BEFORE, 0) - 1, -1)
        after = range(index + 1, min(index + _WORDS_AFTER + 1, len(words)))
        (_, _, verb_details), plain_verb = words[index], verb.replace(self.mark, "")
        for side, places in (("before", before), ("after", after)):
            of_verb = _verb_features, (side, verb_details, self.mark in verb)
            between: tuple[str, ...] = ()
            for place in places:
                form, upos, details = words[place]
                if form in _SENTENCE_ENDS:
                    break
                if upos in _PARTICLE_CLASSES:
                    form = form.lower()
                    is_listed = form + plain_verb in self.dictionary
                    following = words[place + 1][1] if place + 1 < len(words) else "PUNCT"
                    of_way = _way_features, (side, between, upos, details, following, is_listed)
                    yield place, [of_verb, of_way, (_form_features, (form, verb))]
                elif upos in _CLAUSE_CLASSES and upos not in between:
                    between = tuple(sorted((*between, upos)))


def _verb_features(side: str, details: str, has_mark: bool) -> Features:
    return [f"{_SIDE_AND_VERB_TAGS} {side} {details}", f"{_VERB_HAS_MARK} {has_mark}"]


def _way_features(
    side: str, between: tuple[str, ...], upos: str, details: str, following: str, is_listed: bool
) -> Features:
    """The particle's tags, and what lies between it and the verb."""
    way = f"{side} {list(between)}"
    return [
        f"{_PARTICLE_TAGS} {details}",
        f"{_LISTED_AND_TAGS} {details} {is_listed}",
        f"{_LISTED_AND_UPOS} {is_listed} {upos}",
        f"{_WAY} {way}",
        f"{_WAY_AND_TAGS} {way} {details}",
        f"{_SIDE_AND_FOLLOWING} {side} {following} {upos}",
    ]


def _form_features(form: str, verb: str) -> Features:
    return [f"{_PARTICLE} {form}", f"{_PARTICLE_AND_VERB} {form} {verb}"]
