"""Deciding which of a lemma's letters are capitals. This step changes no letter.

Up to five casings are proposed: lower case, an initial capital, the form's own capitals, the
lemma's usual casing in the treebank, and the dictionary's. A linear model scores each from the tags
and the form's shape. Casings that give the same string add up their scores.

An acronym keeps its capitals without the model, unless the treebank writes its lemmas in lower
case. A word of letters and digits in mixed case, such as `mRNA` or `iPhone`, keeps them too, unless
the treebank has its lemma under the same UPOS. Other names, such as `Coca-Cola`, go to the model.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..lang.dictionary import Dictionary, Headword
from ..lang.spelling import difference
from ..ranker import Choice, Features, Ranker
from .tagged import TaggedForm
from .word_list import WordList

_MIXED = "aA"  # the shape of a word such as `mRNA`
_RETYPED_SHARE = 0.3  # of the training words, this share is shown again in capitals
_LONGEST_ACRONYM = 6  # in characters
# Acronyms keep their capitals if this share of the treebank's short words in capitals do.
_LEAST_KEPT_SHARE = 0.15
# The names of the casings. They are the keys of the stored features, so they must not change.
_CASINGS = ("lower", "capital", "form", "usual", "listed")
# The arguments of `_features` after the casing's name, which are the same for all casings.
_Context = tuple[str, str, str, bool, bool, bool, str | None]
_KEPT_CONTEXTS = 16_000


class Casing:
    def __init__(
        self, seen: Mapping[TaggedForm, str], words: WordList, dictionary: Dictionary, model: Ranker
    ) -> None:
        self.words, self.dictionary, self.model = words, dictionary, model
        self._lower, self._has_dictionary = dictionary.spelling.lower, bool(dictionary)
        self._scores: dict[_Context, dict[str, int]] = {}
        self._in_treebank: dict[tuple[str, str], list[tuple[TaggedForm, str]]] = defaultdict(list)
        for word, lemma in seen.items():
            self._in_treebank[word.upos, self._lower(lemma)].append((word, lemma))
        # Some treebanks write every lemma in lower case.
        kept = [seen[word].isupper() for word in seen if _is_short_in_capitals(word.form)]
        self._keeps_acronyms = sum(kept) >= _LEAST_KEPT_SHARE * len(kept)

    @classmethod
    def learn(
        cls, seen: Mapping[TaggedForm, str], words: WordList, dictionary: Dictionary
    ) -> "Casing":
        """Train on each word of the treebank as if the treebank lacked it."""
        casing, choices, rng = cls(seen, words, dictionary, Ranker()), [], random.Random(0)
        for original, lemma in seen.items():
            for word in (original, *casing._retyped(original, lemma, rng)):
                candidates = casing._candidates(word, casing._lower(lemma), original)
                if lemma in candidates:
                    choices.append(Choice(list(candidates.values()), list(candidates).index(lemma)))
        casing.model = Ranker.trained(choices, penalty=1.0)
        return casing

    def restore(self, word: TaggedForm, lower_lemma: str) -> str:
        """The word's lemma with its capitals."""
        casings, context = self._choice(word, lower_lemma, word)
        if context is None:
            return casings["form"]
        by_name = self._scores.get(context) or self._score(context)
        scores: dict[str, int] = {}
        for name, cased in casings.items():
            scores[cased] = scores.get(cased, 0) + by_name[name]
        return max(scores, key=scores.__getitem__)

    def _score(self, context: _Context) -> dict[str, int]:
        """Each casing's score by its name, which is kept for the next word in this context."""
        if len(self._scores) >= _KEPT_CONTEXTS:
            self._scores.clear()
        by_name = {name: self.model.score(_features(name, *context)) for name in _CASINGS}
        self._scores[context] = by_name
        return by_name

    def _retyped(self, word: TaggedForm, lemma: str, rng: random.Random) -> Iterator[TaggedForm]:
        """Further training examples: the word in capitals and in lower case, where the dictionary
        still shows how its lemma is written.
        """
        headwords = self.dictionary.headwords(self._lower(lemma))
        if any(listed == lemma for listed, _ in headwords) and not word.form.isupper():
            if rng.random() < _RETYPED_SHARE:
                yield word.spelt(self.dictionary.spelling.upper(word.form))
            if len(headwords) == 1 and not lemma.islower():
                yield word.lowered(self.dictionary.spelling)

    def _candidates(
        self, word: TaggedForm, lower_lemma: str, left_out: TaggedForm
    ) -> dict[str, Features]:
        casings, context = self._choice(word, lower_lemma, left_out)
        candidates: dict[str, list[str]] = defaultdict(list)
        for name, cased in casings.items():
            candidates[cased] += _features(name, *context) if context else ()
        return dict(candidates)

    def _choice(
        self, word: TaggedForm, lower_lemma: str, left_out: TaggedForm
    ) -> tuple[dict[str, str], _Context | None]:
        """The possible casings of the lemma by their names in `_CASINGS`, and what the model needs
        to choose among them. If that is None, the only casing is "form".

        The treebank's entry for `left_out` is ignored.
        """
        form, upos, details = word
        shape, as_form = _shape(form), self._as_form(form, lower_lemma)
        entries = self._in_treebank.get((upos, lower_lemma))
        usual = [lemma for other, lemma in entries if other != left_out] if entries else []
        if shape == _MIXED and not usual:  # as in `GPUs` and `mRNA`
            return {"form": as_form}, None
        if self._keeps_acronyms and form.isupper() and self._is_acronym(word, lower_lemma, usual):
            return {"form": as_form}, None
        capital = self.dictionary.spelling.capitalize(lower_lemma)
        casings = {"lower": lower_lemma, "capital": capital, "form": as_form}
        if usual:
            casings["usual"] = max(usual, key=usual.count)
        if len(headwords := self.dictionary.headwords(lower_lemma)) == 1:
            [(casings["listed"], _)] = headwords
        is_word = lower_lemma in self.words.rarities or self.words.has(lower_lemma, upos)
        listed = _shapes_of(headwords) if self._has_dictionary else None
        return casings, (upos, details, shape, bool(usual), is_word, form.isalpha(), listed)

    def _as_form(self, form: str, lower_lemma: str) -> str:
        """The lemma with the form's capitals, as far as they have the same letters."""
        if (lower_form := self._lower(form)) == form:
            return lower_lemma
        kept = len(lower_lemma) - len(difference(lower_form, lower_lemma)[1])
        as_form = form[:kept] + lower_lemma[kept:]
        # A letter such as İ has a longer lower case, and then the lengths differ.
        return as_form if self._lower(as_form) == lower_lemma else lower_lemma

    def _is_acronym(self, word: TaggedForm, lower_lemma: str, usual: list[str]) -> bool:
        """Whether the form is a few capitals that spell no known noun, or a name that is not known
        only with an initial capital.
        """
        if not _is_short_in_capitals(word.form) or self._lower(word.form) != lower_lemma:
            return False
        listed = [lemma for lemma, _ in self.dictionary.headwords(lower_lemma)]
        if word.upos == "PROPN":
            return word.form in listed + usual or not any(map(str.istitle, listed + usual))
        is_word = usual or lower_lemma in self.dictionary or self.words.has(lower_lemma, word.upos)
        return word.upos == "NOUN" and bool(self.dictionary) and not is_word


def _shapes_of(headwords: tuple[Headword, ...]) -> str:
    """The distinct shapes of the dictionary's spellings of a lemma, in short."""
    if len(headwords) == 1:
        return _shape(headwords[0][0])[:2]
    return "".join(sorted({_shape(lemma)[:2] for lemma, _ in headwords}))


def _features(
    name: str,
    upos: str,
    details: str,
    form_shape: str,
    is_in_treebank: bool,
    is_in_word_list: bool,
    is_letters: bool,
    listed_shapes: str | None,
) -> list[str]:
    """The features of the casing of this name. `listed_shapes` is None without a dictionary."""
    shape = f"{form_shape} {is_in_treebank:d}{is_in_word_list:d}{is_letters:d}"
    if listed_shapes is not None:
        shape += f" {listed_shapes}"
    views = shape[:2], shape, f"{details} {shape}", f"{shape[:1]}:{shape.rpartition(' ')[2]}"
    return [f"{name} {upos} {view}" for view in views] + [f"{name} {views[-1]}"]


def _is_short_in_capitals(form: str) -> bool:
    return form.isupper() and 1 < len(form) <= _LONGEST_ACRONYM


def _shape(form: str) -> str:
    if form.islower():
        return "aa"
    if form.isupper():
        return f"A{min(len(form), 5)}"
    if form[1:] == form[1:].lower():
        return "Aa" if form[:1].isupper() else "aa"
    return _MIXED if form.isalnum() else "A-"
