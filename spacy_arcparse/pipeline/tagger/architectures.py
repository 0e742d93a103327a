"""The tagger's registered architectures."""

from spacy import registry
from torch import nn

from ...encoders.vectors import Encoder
from ...nn.tag_parts import TagPartsClassifier
from ..head import Head, build_head


@registry.architectures("spacy_arcparse.TagClassifier.v1")
def build_tag_classifier(tok2vec: Encoder) -> Head:
    return build_head("tag_classifier", tok2vec, _make_tag_classifier)


def _make_tag_classifier(*, n_in: int, n_tags: int) -> nn.Module:
    return nn.Linear(n_in, n_tags)


@registry.architectures("spacy_arcparse.TagPartsClassifier.v1")
def build_tag_parts_classifier(tok2vec: Encoder) -> Head:
    """It scores a tag by its UPOS, features and XPOS, and so can learn several treebanks."""
    return build_head("tag_parts_classifier", tok2vec, TagPartsClassifier, reads_parts=True)
