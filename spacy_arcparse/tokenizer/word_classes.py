"""A rough word class for any form, which helps the tokenizer before there are tags.

A form of the treebank has its commonest UPOS there. Any other has that of its lemma in the
dictionary, or else counts as a verb or a noun by how many forms that lemma has.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..lang.dictionary import dictionary_of
from .gold_tokens import GoldToken

# The dictionary has no word classes, but it lists far more forms of a verb than of a noun.
_LEAST_FORMS_OF_A_VERB = 20


@dataclass
class WordClasses:
    language: str
    forms: dict[str, list[str]]  # by UPOS, the treebank's tokens that mostly have it, in lower case

    @classmethod
    def learn(cls, language: str, tokens: Iterable[GoldToken]) -> "WordClasses":
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for token in (token for token in tokens if token.upos):
            counts["".join(token.pieces).lower()][token.upos] += 1
        forms = defaultdict(list)
        for form in sorted(counts):
            forms[counts[form].most_common(1)[0][0]].append(form)
        return cls(language, dict(forms))

    def describe(self, form: str) -> tuple[str, str]:
        """The likely UPOS and lemma of a lower-case form."""
        if not self.forms:
            return "", ""
        dictionary = dictionary_of(self.language)
        # A clitic, as in `avez -vous`, stands where its verb would.
        if form.startswith("-") and form[1:].isalpha():
            return "VERB", form
        lemma = next(iter(dictionary.lemmas(form)), form)
        if form in self._upos:
            return self._upos[form], lemma
        is_verb = dictionary.n_forms(lemma) >= _LEAST_FORMS_OF_A_VERB
        guess = self._upos.get(lemma) or ("VERB" if is_verb else "NOUN" if form else "PUNCT")
        return guess, lemma

    @cached_property
    def _upos(self) -> dict[str, str]:
        return {form: upos for upos, forms in self.forms.items() for form in forms}
