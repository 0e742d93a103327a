"""The tagger's registered architecture."""

from spacy import registry
from torch import nn

from ...encoders.vectors import Encoder
from ..head import Head, build_head


@registry.architectures("spacy_arcparse.TagClassifier.v1")
def build_tag_classifier(tok2vec: Encoder) -> Head:
    return build_head("tag_classifier", tok2vec, _make_tag_classifier)


def _make_tag_classifier(*, n_in: int, n_tags: int) -> nn.Module:
    return nn.Linear(n_in, n_tags)
