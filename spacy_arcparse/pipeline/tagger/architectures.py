"""The tagger's registered architectures."""

from spacy import registry

from ...encoders.registration import remembered_architecture
from ...encoders.vectors import Encoder
from ...runtime.network import Network
from ..head import Head, build_head


@remembered_architecture("spacy_arcparse.TagClassifier.v1")
def build_tag_classifier(tok2vec: Encoder) -> Head:
    """A classifier with separate weights for each whole tag, which serves one treebank."""
    return build_head("tag_classifier", tok2vec, Network("nn.tags.TagClassifier"))


@registry.architectures("spacy_arcparse.TagPartsClassifier.v1")
def build_tag_parts_classifier(tok2vec: Encoder) -> Head:
    """A classifier that scores a tag by its UPOS, features and XPOS, and so can learn several
    treebanks."""
    network = Network("nn.tags.TagPartsClassifier")
    return build_head("tag_parts_classifier", tok2vec, network, reads_parts=True)
