"""What serves short everyday sentences: context for the transformer, and repeated files."""

import shutil

import numpy as np
from helpers import SAMPLE
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from spacy_arcparse.encoders.pieces import Context, Pieces
from spacy_arcparse.training.corpus import count_words
from spacy_arcparse.training.mixture import create_treebank_mixture


def test_only_a_short_window_is_read_between_its_context():
    ids = {"[UNK]": 0, "<s>": 1, "</s>": 2, "before": 3, "after": 4, "a": 5}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 1))
    context = Context.of(tokenizer, ["before", "after"])
    short, long = Pieces(tokenizer, ["a"], 512).windows(np.zeros(52, int), [2, 50], [context] * 2)
    assert (short.ids, short.first, short.counts) == ([1, 3, 5, 5, 4, 2], 2, [1, 1])
    assert long.ids == [1, *[5] * 50, 2]


def test_a_named_file_is_read_several_times(tmp_path):
    (tmp_path / "en").mkdir()
    for name in ("train", "train-everyday"):
        shutil.copy(SAMPLE, tmp_path / "en" / f"{name}.conllu")

    def words(repeats):
        mixture = create_treebank_mixture(tmp_path, even_words=1, repeats=repeats)
        return sum(count_words(run) for _, run in mixture.runs())

    assert words({"train-everyday": 3}) == 2 * words(None)
