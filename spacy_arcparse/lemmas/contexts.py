"""The words that have several lemmas under the same tags, as `'s` has. Their neighbours decide."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ..lang.spelling import Spelling
from ..ranker import Choice, Features, Ranker
from .tagged import GoldText, TaggedForm

FOLLOWING_WORDS = 3
_LEAST_USES = 3  # of a word's second lemma


def ambiguous_words(
    counts: Counter[tuple[TaggedForm, str]], spelling: Spelling
) -> dict[TaggedForm, list[str]]:
    """Each with its lemmas, in lower case."""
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
            if (lower := spelling.lower(lemma)) in (
                lemmas := ambiguous.get(word.lowered(spelling), [])
            ):
                choices.append(Choice(context_features(words, index, lemmas), lemmas.index(lower)))
    return Ranker.trained(choices)


def context_features(words: Sequence[TaggedForm], index: int, lemmas: list[str]) -> list[Features]:
    nothing = TaggedForm("", "", "")
    before = words[index - 1] if index else nothing
    following = words[index + 1 : index + 1 + FOLLOWING_WORDS]
    after = next(iter(following), nothing)
    verb = next((word for word in following if word.upos in ("VERB", "AUX")), nothing)
    views = ["", before.form.lower(), before.upos, after.form.lower(), after.upos, after.details]
    views += [verb.form.lower(), verb.details]
    return [[f"{lemma} {number} {view}" for number, view in enumerate(views)] for lemma in lemmas]
