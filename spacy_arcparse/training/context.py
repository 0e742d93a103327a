"""Choosing the two sentences between which a frozen transformer reads a short input.

They have to be in the input's language: English ones cost other languages ten points of LAS.
"""

from collections.abc import Sequence

from spacy.language import Language

from ..treebank.documents import spell
from ..treebank.sentence import Sentence

_IDEAL_WORDS = 10  # longer sentences only cost time


def takes_context(nlp: Language) -> list[str]:
    """The names of the components whose encoder has the setting `context`, and not as null."""
    models = ((name, getattr(pipe, "model", None)) for name, pipe in nlp.components)
    configs = ((name, getattr(model, "attrs", {}).get("config", {})) for name, model in models)
    return [name for name, config in configs if config.get("context") is not None]


def choose_context(nlp: Language, language: str, treebank: Sequence[Sentence]) -> None:
    """Give each encoder that wants a context, and has none for the language, two plain sentences
    of the treebank. They become part of the pipeline's config."""
    plainest = sorted(treebank, key=_oddness)[:2]
    texts = [next(spell([sentence])).text.strip() for sentence in plainest]
    for name in takes_context(nlp):
        settings = nlp.get_pipe(name).model.attrs["config"]
        settings["context"] = {language: [texts[0], texts[-1]]} | settings["context"]
        nlp.get_pipe_config(name)["model"]["context"] = settings["context"]


def _oddness(sentence: Sentence) -> tuple[bool, bool, int]:
    """A sort key that puts plain sentences first: clauses of about ten words, with no punctuation
    but at the end."""
    *words, last = sentence.words
    is_clause = any(word.deprel == "nsubj" for word in words) and last.deprel == "punct"
    has_marks = not all(word.form[0].isalpha() for word in words)
    return has_marks, not is_clause, abs(len(words) - _IDEAL_WORDS)
