"""Morphological features in a Vocab."""

from spacy.vocab import Vocab


def add_features(vocab: Vocab, feats: str) -> int:
    """The key of a FEATS column, as `Doc.from_array` takes it.

    The morphology table outlives a memory zone, so the string behind each of its keys must too.
    """
    key = vocab.morphology.add(feats)
    if key not in vocab.strings:  # a zone had met it first, as a word or from a stored Doc
        vocab.strings.add(vocab.morphology.normalize_features(feats), allow_transient=False)
    return key
