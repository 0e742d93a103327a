import numpy as np

from spacy_arcparse.runtime.batching import batches_by_cost, cut_windows


def test_windows_cover_each_word_once_within_their_limit():
    rng = np.random.default_rng(0)
    for length in range(1, 120, 7):
        costs = rng.integers(1, 9, length)
        windows = list(cut_windows(costs, 40, 10))
        assert [word for window in windows for word in window.kept] == list(range(length))
        for start, end, kept in windows:
            assert start <= kept.start < kept.stop <= end
            assert costs[start:end].sum() <= 40


def test_batches_are_bounded_by_cost():
    assert list(batches_by_cost([2, 30, 10, 10, 3], max_words=40, power=2, max_cost=200)) == [
        [1],
        [2, 3],
        [4, 0],
    ]
