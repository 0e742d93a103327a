"""Saving a pipeline in few bytes, for shipping."""

from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.strings import StringStore

from ..export.pipelines import export_pipeline
from ..pipeline.base import HeadPipe
from ..runtime.network import networks_in


def save_compressed(nlp: Language, path: Path) -> None:
    """Save the pipeline with its ONNX models, rounded weights, and no training paths. The pipeline
    in memory is changed in the same way."""
    export_pipeline(nlp)
    for network in networks_in(nlp):
        network.compress()
    pipes = [pipe for _, pipe in nlp.components]
    ours = [pipe for pipe in pipes if isinstance(pipe, HeadPipe | Tok2Vec)]
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.to_disk(path)
    # Every word of the training data is among the strings, and our pipes need none of them.
    if ours == pipes and not nlp.vocab.vectors.size:
        StringStore().to_disk(path / "vocab" / "strings.json")
