"""The words that have several lemmas under the same tags, as `'s` has *be* and *have*.

A linear model chooses among them, from the word before, the word after, and the next verb.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ..lang.spelling import Spelling
from ..ranker import Choice, Features, Ranker
from .tagged import GoldText, TaggedForm

FOLLOWING_WORDS = 3  # how far ahead the model looks for a verb
_LEAST_USES = 3  # a lemma that a word has less often than this is not one of its choices


def ambiguous_words(
    counts: Counter[tuple[TaggedForm, str]], spelling: Spelling
) -> dict[TaggedForm, list[str]]:
    """The words with several common lemmas, each with those lemmas, all in lower case."""
    by_word: dict[TaggedForm, Counter[str]] = defaultdict(Counter)
    for (word, lemma), count in counts.items():
        by_word[word.lowered(spelling)][spelling.lower(lemma)] += count
    common = {
        word: [lemma for lemma, count in lemmas.most_common() if count >= _LEAST_USES]
        for word, lemmas in by_word.items()
    }
    return {word: lemmas for word, lemmas in common.items() if len(lemmas) > 1}


def learn_contexts(
    texts: Sequence[GoldText], ambiguous: Mapping[TaggedForm, list[str]], spelling: Spelling
) -> Ranker:
    choices = []
    for text in texts:
        words = [word for word, _ in text]
        for index, (word, lemma) in enumerate(text):
            lower, lemmas = spelling.lower(lemma), ambiguous.get(word.lowered(spelling), [])
            if lower in lemmas:
                choices.append(Choice(context_features(words, index, lemmas), lemmas.index(lower)))
    return Ranker.trained(choices)


def context_features(words: Sequence[TaggedForm], index: int, lemmas: list[str]) -> list[Features]:
    """The features of each lemma that the word at `index` may have.

    A view's number is its stored key, so a new view goes at the end.
    """
    nothing = TaggedForm("", "", "")
    before = words[index - 1] if index else nothing
    following = words[index + 1 : index + 1 + FOLLOWING_WORDS]
    after = next(iter(following), nothing)
    verb = next((word for word in following if word.upos in ("VERB", "AUX")), nothing)
    views = ["", before.form.lower(), before.upos, after.form.lower(), after.upos, after.details]
    views += [verb.form.lower(), verb.details]
    return [[f"{lemma} {number} {view}" for number, view in enumerate(views)] for lemma in lemmas]
