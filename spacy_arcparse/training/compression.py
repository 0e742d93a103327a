"""A pipeline in as few bytes as will do, for shipping."""

from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.strings import StringStore

from ..pipeline.base import HeadPipe
from ..runtime.shim import SizedShim


def save_compressed(nlp: Language, path: Path) -> None:
    pipes = [pipe for _, pipe in nlp.components]
    ours = [pipe for pipe in pipes if isinstance(pipe, HeadPipe | Tok2Vec)]
    for layer in (layer for pipe in ours for layer in pipe.model.walk()):
        for shim in layer.shims:
            if isinstance(shim, SizedShim):
                shim.cfg["compressed"] = True
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.to_disk(path)
    # Every word of the training data is among the strings, and our pipes need none of them.
    if ours == pipes and not nlp.vocab.vectors.size:
        StringStore().to_disk(path / "vocab" / "strings.json")
