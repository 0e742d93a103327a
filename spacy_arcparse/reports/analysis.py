"""Where systems go wrong, in numbers. A word is wrong if its head or its relation is.

The gold words are grouped in several ways, such as by tag or by depth in the tree, and each system
gets an error rate in each group. With several systems, their differences are tested too.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ..eud.tree import universal
from ..treebank.alignment import Analysis
from ..treebank.metrics import Comparison, same_relation
from ..trees.properties import ancestors
from .enhancements import scores_by_kind

# Below this many words, or sentences for the bootstrap, a test's approximation does not hold.
SMALLEST_GROUP = 20
_BOOTSTRAP_SAMPLES = 2000  # so the smallest p that the bootstrap can give is about 0.0005
_LISTED_WORDS, _WORST_SENTENCES = 25, 5  # the lengths of the report's two lists
# The bins of a measure: each one's name, and the highest value in it.
_FREQUENCIES = {"1-5": 5, "6-10": 10, "11-15": 15, ">15": np.inf}
_DISTANCES = {"root": 0, "1": 1, "2": 2, "3": 3, "4-6": 6, "7-10": 10, ">10": np.inf}
_DEPTHS = {**{str(depth): depth for depth in range(8)}, ">7": np.inf}
Errors = NDArray[np.bool_]  # by gold word


def analyze(gold: Analysis, comparisons: Mapping[str, Comparison]) -> dict[str, Any]:
    """All numbers of the analysis, as plain JSON values. `comparisons` is by system name."""
    errors = {name: find_errors(comparison) for name, comparison in comparisons.items()}
    return {
        "gold": gold.source,
        "words": len(gold.words),
        "scores": {name: comparison.scores() for name, comparison in comparisons.items()},
        "bootstrap": _bootstrap(gold, comparisons, errors),
        "errors_by": {
            title: {group: _group_report(words, errors) for group, words in groups.items()}
            for title, groups in _groupings(gold).items()
        },
        "confusion": {name: _confusion(comparison) for name, comparison in comparisons.items()},
        "differing_words": _differing_words(gold, errors),
        "enhancements": {
            name: scores_by_kind(comparison)
            for name, comparison in comparisons.items()
            if any(sentence.has_graph for sentence in comparison.system.sentences)
        },
        "worst_sentences": {name: _worst_sentences(gold, wrong) for name, wrong in errors.items()},
    }


def find_errors(comparison: Comparison) -> Errors:
    """Whether the system has each gold word wrong. A word that it lacks is wrong too."""
    errors = np.ones(len(comparison.gold.words), bool)
    for ours, theirs in comparison.to_gold.items():
        rows = comparison.gold.words[theirs].row, comparison.system.words[ours].row
        errors[theirs] = not (comparison.has_right_head(ours) and same_relation(*rows))
    return errors


def _groupings(gold: Analysis) -> dict[str, dict[str, list[int]]]:
    """For each way to group the gold words, the indices of the words in each group."""
    frequency = Counter(word.form for word in gold.words)
    heads = [[head or 0 for head in sentence.heads] for sentence in gold.sentences]

    def distance(word: Any) -> int:
        head = heads[word.sentence][int(word.row.id) - 1]
        return abs(head - int(word.row.id)) if head else 0

    def binned(bins: Mapping[str, float], measure: Callable[[Any], int]) -> dict[str, list[int]]:
        groups = named(
            lambda word: next(name for name, most in bins.items() if measure(word) <= most)
        )
        return {name: groups[name] for name in bins if name in groups}

    def named(key: Callable[[Any], str]) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for index, word in enumerate(gold.words):
            groups[key(word)].append(index)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    return {
        "word frequency": binned(_FREQUENCIES, lambda word: frequency[word.form]),
        "attachment distance": binned(_DISTANCES, distance),
        "UPOS": named(lambda word: word.row.upos),
        "relation": named(lambda word: universal(word.row.deprel)),
        "depth": binned(
            _DEPTHS, lambda word: sum(1 for _ in ancestors(heads[word.sentence], int(word.row.id)))
        ),
    }


def _group_report(words: list[int], errors: Mapping[str, Errors]) -> dict[str, Any]:
    samples = {name: wrong[words].astype(float) for name, wrong in errors.items()}
    report: dict[str, Any] = {
        "words": len(words),
        "error_rate": {
            name: round(100 * float(sample.mean()), 2) for name, sample in samples.items()
        },
    }
    if len(samples) > 1:
        report["kruskal_wallis"] = _test(stats.kruskal, list(samples.values()))
        report["mann_whitney"] = [
            {"systems": list(pair), **_test(stats.mannwhitneyu, [samples[name] for name in pair])}
            for pair in itertools.combinations(samples, 2)
        ]
    return report


def _test(test: Callable[..., Any], samples: Sequence[NDArray[np.float64]]) -> dict[str, Any]:
    """The result of one of SciPy's tests, or a note that says why it does not apply."""
    if len(samples[0]) < SMALLEST_GROUP:
        return {"p": None, "note": "too few words"}
    if np.ptp(np.concatenate(samples)) == 0:
        return {"p": None, "note": "no variation"}
    result = test(*samples)
    # Rounding can take the statistic of identical samples just below zero, and p to NaN.
    return {"statistic": float(result.statistic), "p": float(np.nan_to_num(result.pvalue, nan=1.0))}


def _bootstrap(
    gold: Analysis, comparisons: Mapping[str, Comparison], errors: Mapping[str, Errors]
) -> list[dict[str, Any]]:
    """For each pair of systems, the difference in LAS, with a paired bootstrap over sentences."""
    starts = [span[0] for span in gold.sentence_spans]
    right, sizes = {}, {}
    for name, comparison in comparisons.items():
        right[name] = np.add.reduceat((~errors[name]).astype(int), gold.first_words)
        # LAS is an F1, so a sentence's size is its gold words and the system's words together.
        offsets = [word.span[0] for word in gold.words + comparison.system.words]
        sentence_of = np.searchsorted(starts, offsets, "right") - 1
        sizes[name] = np.bincount(sentence_of, minlength=len(starts))

    def difference(pair: tuple[str, str], sentences: NDArray[np.int64]) -> float:
        first, second = (
            200 * right[name][sentences].sum() / sizes[name][sentences].sum() for name in pair
        )
        return float(first - second)

    results = []
    for pair in itertools.combinations(comparisons, 2):
        observed = difference(pair, np.arange(len(starts)))
        result: dict[str, Any] = {"systems": list(pair), "las_difference": round(observed, 2)}
        if len(starts) < SMALLEST_GROUP:
            results.append(result | {"p": None, "note": "too few sentences"})
            continue
        rng = np.random.default_rng(0)
        drawn = np.array(
            [
                difference(pair, rng.integers(len(starts), size=len(starts)))
                for _ in range(_BOOTSTRAP_SAMPLES)
            ]
        )
        as_extreme = int((np.abs(drawn - observed) >= abs(observed)).sum())
        interval = np.percentile(drawn, [2.5, 97.5]).round(2).tolist()
        results.append(result | {"interval_95": interval, "p": (as_extreme + 1) / (len(drawn) + 1)})
    return results


def _confusion(comparison: Comparison) -> dict[str, dict[str, int]]:
    """By gold relation, how often each relation was predicted."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for ours, theirs in comparison.to_gold.items():
        expected, found = comparison.gold.words[theirs].row, comparison.system.words[ours].row
        counts[universal(expected.deprel)][universal(found.deprel)] += 1
    return {label: dict(row) for label, row in sorted(counts.items())}


def _differing_words(gold: Analysis, errors: Mapping[str, Errors]) -> list[dict[str, Any]]:
    """The forms with the widest gap in errors between the best system and the worst."""
    places = defaultdict(list)
    for index, word in enumerate(gold.words):
        places[word.form].append(index)
    counts = {
        form: {name: int(wrong[indices].sum()) for name, wrong in errors.items()}
        for form, indices in places.items()
    }
    gaps = Counter(
        {
            form: max(by_system.values()) - min(by_system.values())
            for form, by_system in counts.items()
        }
    )
    return [
        {"word": form, "count": len(places[form]), "errors": counts[form]}
        for form, gap in gaps.most_common(_LISTED_WORDS)
        if gap
    ]


def _worst_sentences(gold: Analysis, errors: Errors) -> list[dict[str, int]]:
    counts = Counter(
        word.sentence for word, is_wrong in zip(gold.words, errors, strict=True) if is_wrong
    )
    return [
        {"index": index, "line": gold.sentences[index].line, "errors": count}
        for index, count in counts.most_common(_WORST_SENTENCES)
    ]
