"""The dictionary's veto on a verb's lemma. Some treebanks have lemmas that a program invented."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ..lang.dictionary import Dictionary
from .tagged import TaggedForm

VERBS = ("AUX", "VERB")
_LEAST_VERBS, _LEAST_AGREEING_SHARE = 50, 0.75
_LEAST_ENDING_SHARE = 0.01


@dataclass
class VerbLemmas:
    """All is in lower case."""

    dictionary: Dictionary
    endings: list[str]  # of a verb's lemma; none if the treebank cites verbs in a way of its own

    @classmethod
    def learn(cls, seen: Mapping[TaggedForm, str], dictionary: Dictionary) -> "VerbLemmas":
        verbs = [word for word in seen if word.upos == "VERB" and dictionary.lemmas(word.form)]
        agreeing = [seen[word] for word in verbs if seen[word] in dictionary.lemmas(word.form)]
        if len(agreeing) < max(_LEAST_VERBS, _LEAST_AGREEING_SHARE * len(verbs)):
            return cls(dictionary, [])
        counts = Counter(lemma[-1] for lemma in set(agreeing))
        least = _LEAST_ENDING_SHARE * counts.total()
        return cls(dictionary, sorted(ending for ending in counts if counts[ending] >= least))

    def listed(self, word: TaggedForm) -> list[str]:
        """The dictionary's lemmas for the word, if it is a verb and they look like a verb's."""
        lemmas = self.dictionary.lemmas(word.form) if word.upos in VERBS and self.endings else ()
        return [lemma for lemma in lemmas if lemma[-1] in self.endings and lemma != word.form]

    def is_likely(self, word: TaggedForm, lemma: str) -> bool:
        """A verb that is listed as another word, as `bois` is as a noun, wants a listed verb."""
        if not (word.upos in VERBS and self.endings and word.form in self.dictionary):
            return True
        return lemma[-1] in self.endings and lemma in self.dictionary

    def is_sound(self, word: TaggedForm, lemma: str) -> bool:
        """False for no word at all, and for an inflected form that stands as its own lemma."""
        if not self.listed(word):
            return True
        if self.dictionary.headwords(lemma):
            return lemma != word.form or lemma[-1] in self.endings
        if lemma == word.form:
            return "VerbForm=Inf" in word.details
        return bool(self.dictionary.similar(lemma))
