"""The dictionary's veto on a verb's lemma.

Some treebanks have lemmas that a program invented. A verb's lemma that is no word is not learned,
if the dictionary has a better one, and the guesser avoids such lemmas too. The veto applies only if
the treebank mostly cites verbs as the dictionary does.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ..lang.dictionary import Dictionary
from .tagged import TaggedForm

VERBS = ("AUX", "VERB")
# The treebank cites verbs as the dictionary does if this many agree, and this share of the listed.
_LEAST_VERBS, _LEAST_AGREEING_SHARE = 50, 0.75
_LEAST_ENDING_SHARE = 0.01  # a last letter is a verb's ending if this share of the lemmas have it


@dataclass
class VerbLemmas:
    """Judges whether a lemma can be a verb's. All text is in lower case."""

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
        """False if the word is a verb whose form is listed, and the lemma is no listed verb. The
        form may be listed as another word, as French `bois` is as a noun.
        """
        if not (word.upos in VERBS and self.endings and word.form in self.dictionary):
            return True
        return lemma[-1] in self.endings and lemma in self.dictionary

    def is_sound(self, word: TaggedForm, lemma: str) -> bool:
        """False if the dictionary has a lemma for this verb, and the given one is no word at all,
        or is an inflected form that stands as its own lemma.
        """
        if not self.listed(word):
            return True
        if self.dictionary.headwords(lemma):
            return lemma != word.form or lemma[-1] in self.endings
        if lemma == word.form:
            return "VerbForm=Inf" in word.details
        return bool(self.dictionary.similar(lemma))
