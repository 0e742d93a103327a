"""spacy_arcparse's registered pipes and their default configs.

Every spaCy program imports this module, as an entry point. It stands outside the package so that
nothing of ours is loaded or registered until a program imports the package or asks for a pipe.
"""

import sys
from collections.abc import Callable
from importlib import import_module

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

# If the package was imported before spaCy, it has left its extensions to be registered now.
if "spacy_arcparse" in sys.modules:
    import_module("spacy_arcparse.doc")

# By default, a pipe has an encoder of its own, and so depends on no other component.
_UNSHARED_ENCODER = {"@architectures": "spacy_arcparse.FastEncoder.v1"}


@Language.factory(
    "arc_parser",
    assigns=["token.head", "token.dep", "token.is_sent_start", "doc.sents"],
    default_config={
        "model": {"@architectures": "spacy_arcparse.ArcVectors.v2", "tok2vec": _UNSHARED_ENCODER},
        "decoder": None,
        "loss": None,
        "filter_loss": True,
        "mbr": False,
        "pseudo_projective": False,
        "unique_arguments": False,
        "max_length": 200,
        "noun_chunks": True,
        "layout": False,
        "lines_are_paragraphs": False,
        "boundary_threshold": None,
        "valid_ud": None,
        "pretrained": None,
        "scorer": {"@scorers": "spacy_arcparse.tree_scorer.v1"},
    },
    default_score_weights={
        "dep_uas": 0.5,
        "dep_las": 0.5,
        "dep_las_per_type": None,
        "sents_p": None,
        "sents_r": None,
        "sents_f": 0.0,
    },
)
def make_arc_parser(
    nlp: Language,
    name: str,
    model: Model,
    decoder: str | None,
    loss: str | None,
    filter_loss: bool,
    mbr: bool,
    pseudo_projective: bool,
    unique_arguments: bool,
    max_length: int,
    noun_chunks: bool,
    layout: bool,
    lines_are_paragraphs: bool,
    boundary_threshold: float | None,
    valid_ud: bool | None,
    pretrained: str | None,
    scorer: Callable | None,
) -> TrainablePipe:
    """The pipe that finds sentences and their basic trees."""
    from spacy_arcparse.pipeline.parser.pipe import ArcParser
    from spacy_arcparse.pretrained.supply import with_shipped_weights

    pipe = ArcParser(
        nlp,
        model,
        name,
        decoder=decoder,
        loss=loss,
        filter_loss=filter_loss,
        mbr=mbr,
        pseudo_projective=pseudo_projective,
        unique_arguments=unique_arguments,
        max_length=max_length,
        noun_chunks=noun_chunks,
        layout=layout,
        lines_are_paragraphs=lines_are_paragraphs,
        boundary_threshold=boundary_threshold,
        valid_ud=valid_ud,
        scorer=scorer,
    )
    return with_shipped_weights(pipe, "arc_parser", nlp, pretrained)


@Language.factory(
    "eud_tree_splitter",
    assigns=["token._.enhanced_heads", "token._.enhanced_children", "doc._.enhanced_graph"],
    default_config={
        "model": {
            "@architectures": "spacy_arcparse.FourTreeLabeller.v1",
            "tok2vec": _UNSHARED_ENCODER,
        },
        "split": "full",
        "predicted_trees": 0.3,
        "max_length": 200,
        "valid_ud": None,
        "pretrained": None,
        "scorer": {"@scorers": "spacy_arcparse.graph_scorer.v1"},
    },
    default_score_weights={
        "euas": 0.0,
        "eulas": 0.0,
        "elas": 1.0,
        "eud_basic": 0.0,
        "eud_relative": 0.0,
        "eud_conjunct": 0.0,
        "eud_control": 0.0,
    },
)
def make_eud_tree_splitter(
    nlp: Language,
    name: str,
    model: Model,
    split: str,
    predicted_trees: float,
    max_length: int,
    valid_ud: bool | None,
    pretrained: str | None,
    scorer: Callable | None,
) -> TrainablePipe:
    """The pipe that adds the Enhanced UD graph."""
    from spacy_arcparse.pipeline.splitter.pipe import EudTreeSplitter
    from spacy_arcparse.pretrained.supply import with_shipped_weights

    pipe = EudTreeSplitter(
        nlp,
        model,
        name,
        split=split,
        predicted_trees=predicted_trees,
        max_length=max_length,
        valid_ud=valid_ud,
        scorer=scorer,
    )
    return with_shipped_weights(
        pipe, "eud_tree_splitter", nlp, pretrained, is_usual=split == "full"
    )


@Language.factory(
    "treebank_tagger",
    assigns=["token.pos", "token.tag", "token.morph", "token.lemma"],
    default_config={
        "model": {
            "@architectures": "spacy_arcparse.TagClassifier.v1",
            "tok2vec": _UNSHARED_ENCODER,
        },
        "pretrained": None,
        "scorer": {"@scorers": "spacy_arcparse.tag_scorer.v1"},
    },
    default_score_weights={"pos_acc": 1.0, "tag_acc": 0.0, "morph_acc": 0.0, "lemma_acc": 0.0},
)
def make_treebank_tagger(
    nlp: Language, name: str, model: Model, pretrained: str | None, scorer: Callable | None
) -> TrainablePipe:
    """The pipe that adds UPOS, XPOS, features and lemmas."""
    from spacy_arcparse.pipeline.tagger.pipe import TreebankTagger
    from spacy_arcparse.pretrained.supply import with_shipped_weights

    pipe = TreebankTagger(nlp, model, name, scorer=scorer)
    return with_shipped_weights(pipe, "treebank_tagger", nlp, pretrained)


@Language.factory(
    "clearnlp_labels",
    assigns=["token.head", "token.dep"],
    requires=["token.is_sent_start"],
    default_config={
        "model": {"@architectures": "spacy_arcparse.ArcVectors.v2", "tok2vec": _UNSHARED_ENCODER},
        "pretrained": None,
    },
)
def make_clearnlp_labels(
    nlp: Language, name: str, model: Model, pretrained: str | None
) -> TrainablePipe:
    """The pipe that replaces the UD tree with one in the scheme of spaCy's English pipelines."""
    from spacy_arcparse.pipeline.clearnlp.pipe import ClearNlpLabels
    from spacy_arcparse.pretrained.supply import with_shipped_weights

    return with_shipped_weights(
        ClearNlpLabels(nlp, model, name), "clearnlp_labels", nlp, pretrained
    )
