"""Gold annotation, carried over to the tokens that a pipe sees.

In training, the predicted Doc may be tokenized differently from the gold one. `align` matches their
words by position in the text. The keys by which a corpus reader tells the pipes about an Example
are here too.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc
from spacy.training import Example

from ..arrays import Indices
from .sentences import cut, word_flags, word_indices
from .tokens import NO_HEAD, Tokens

UNALIGNED = -1
# A key in `Example.reference.user_data`: learn the trees, but not where the sentences end.
UNSURE_BOUNDARIES = "arcparse_unsure_boundaries"
# A key in `Example.predicted.user_data`: training will read this text again, so keep its vectors.
IS_TRAINING_TEXT = "arcparse_is_training_text"
# A key in `Example.reference.user_data`: the text is a variant that we made of the treebank's, so
# it is no evidence of how words are spelled.
IS_VARIANT = "arcparse_is_variant"
# A key in `Example.predicted.user_data`: the name of its treebank, where training has several.
TREEBANK = "arcparse_treebank"
ANY_LANGUAGE = "xx"  # also the name of the treebank that has universal labels alone


class AlignedExample(NamedTuple):
    """An Example's gold sentence starts and heads, on the tokens of its predicted Doc."""

    words: Indices  # [words]: the predicted tokens that are not whitespace
    flags: Indices  # [words]: the gold sentence starts, as in `Tokens.flags`
    to_gold: Indices  # [tokens]: the one gold token with the same text, or UNALIGNED
    heads: Indices  # [tokens]: the gold head as a predicted token, or NO_HEAD

    @property
    def sentences(self) -> list[Indices]:
        return cut(self.words, self.flags == 1)


def align(example: Example) -> AlignedExample:
    """Carry the gold sentence starts and heads over to the predicted tokens.

    A token that is part of a gold token, or covers several, gets no head and is the head of no
    other token.
    """
    predicted, reference = example.predicted, example.reference
    words = word_indices(predicted)
    gold_tokens = Tokens([reference])
    gold_flags, gold_heads = gold_tokens.flags, gold_tokens.heads
    if np.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        return AlignedExample(
            words, word_flags(gold_flags, words), np.arange(len(predicted)), gold_heads
        )

    example.alignment  # noqa: B018 (raises spaCy's own error if the texts differ)
    gold_words = word_indices(reference)
    spans, gold_spans = word_spans(predicted, words), word_spans(reference, gold_words)
    gold_at = dict(zip(gold_spans, gold_words.tolist(), strict=True))
    to_gold = np.full(len(predicted), UNALIGNED)
    to_gold[words] = [gold_at.get(span, UNALIGNED) for span in spans]
    gold_starts = (start for start, _ in gold_spans)
    flag_at = dict(zip(gold_starts, word_flags(gold_flags, gold_words).tolist(), strict=True))
    flags = np.array([flag_at.get(start, -1) for start, _ in spans], np.int64)
    return AlignedExample(words, flags, to_gold, _carry_heads(gold_heads, to_gold.tolist()))


def _carry_heads(gold_heads: Indices, to_gold: list[int]) -> Indices:
    from_gold = {gold: index for index, gold in enumerate(to_gold) if gold != UNALIGNED}
    heads = [
        NO_HEAD if gold == UNALIGNED else from_gold.get(gold_heads[gold], NO_HEAD)
        for gold in to_gold
    ]
    return np.array(heads, np.int64)


def original_references(examples: Iterable[Example]) -> Iterator[Doc]:
    """The gold Docs as the treebank has them, without the variants that we made of them."""
    references = (example.reference for example in examples)
    return (doc for doc in references if IS_VARIANT not in doc.user_data)


def word_spans(doc: Doc, words: Indices) -> list[tuple[int, int]]:
    """The start and end of each word, counted in the text with all whitespace taken out."""
    ends = np.cumsum([len("".join(doc[index].text.split())) for index in words.tolist()]).tolist()
    return list(zip([0, *ends], ends, strict=False))
