"""`TreebankTokenizer.v1`: the language's own spaCy tokenizer, corrected by a treebank.

At each junction of a chunk, a perceptron may overrule the language's tokenizer. It joins the two
sides, parts them, or makes them words of one multiword token. Unlike v2, this tokenizer has no
grammar or dictionary, never joins across whitespace, and has no `add_special_case`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from spacy import registry
from spacy.lang.lex_attrs import word_shape
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from ... import formats
from ...doc.multiword import Multiword, mark_multiwords, slice_token
from ...doc.words import plain_typography
from ...errors import PipelineError, check_unicode
from ...lang.facts import Pieces
from ...treebank.sentence import Row
from ..expansions import Expansions, recased
from ..word_classes import WordClasses
from .junctions import APART, CHOICES, JOINED, Junction, junctions
from .perceptron import Perceptron

# A longer run without whitespace is one word: spaCy's rules take quadratic time on it.
_MAX_CHUNK_CHARACTERS = 1000
_CACHED_CHUNKS = 100_000
_CONTEXT_CHUNKS = 2  # on each side of a token that has several readings
_CHUNKS = re.compile(r"(\S+)")
_PUNCTUATED_WORD = re.compile(r'([("“]*)([A-Za-z]{2,})([,.;:!?)"”]+)')


class _Cut(NamedTuple):
    """A chunk, which is a run of text between whitespace, in tokens."""

    tokens: tuple[Pieces, ...]
    words: tuple[str, ...]  # the tokens' texts, or () if one of them may stand for several words


@registry.tokenizers("spacy_arcparse.TreebankTokenizer.v1")
def create_treebank_tokenizer() -> Callable[[Language], "TreebankTokenizer"]:
    return TreebankTokenizer


class TreebankTokenizer:
    """The tokenizer of pipelines in format 1, which keep it so that their output stays the same."""

    def __init__(self, nlp: Language) -> None:
        self.vocab = nlp.vocab
        settings = {"tokenizer": type(nlp).default_config["nlp"]["tokenizer"]}
        self._base = registry.resolve(settings)["tokenizer"](nlp)
        self._learned(Perceptron(), Expansions.learn([]))

    def __call__(self, text: str) -> Doc:
        check_unicode(text)
        if self._is_replaced:
            return self._base(text)
        leading, *rest = _CHUNKS.split(text)
        cuts, gaps = list(map(self._cut, rest[::2])), rest[1::2]
        words, spaces = ([leading], [False]) if leading else ([], [])
        multiwords = []
        for place, (cut, gap) in enumerate(zip(cuts, gaps, strict=True)):
            words += cut.words
            if not cut.words:
                for surface, forms in self._expand(cuts, place):
                    if len(forms) > 1:
                        multiwords.append((len(words), forms, Row("", surface)))
                    words += slice_token(surface, forms) if len(forms) > 1 else [surface]
            has_space = gap.startswith(" ")
            spaces += [False] * (len(words) - len(spaces) - 1) + [has_space]
            if whitespace := gap.removeprefix(" "):
                words.append(whitespace)
                spaces.append(False)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        mark_multiwords(doc, (Multiword(start, forms, row[1:]) for start, forms, row in multiwords))
        return doc

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_cut"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._cut = lru_cache(_CACHED_CHUNKS)(self._cut_anew)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        raise PipelineError(
            "TreebankTokenizer.v1 opens, but no longer learns. Train with "
            "spacy_arcparse.TreebankTokenizer.v2."
        )

    def to_bytes(self, **kwargs: Any) -> bytes:
        base = self._base.to_bytes(exclude=["vocab"])
        if self._is_replaced:
            return base
        return formats.pack(
            {
                "base": base,
                "junctions": self._junctions.weights,
                "expansions": self._expansions.readings,
                "contexts": self._expansions.by_context.weights,
            }
        )

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        stored = formats.unpack(data, "The tokenizer")
        # A tokenizer that is put in our place is saved under our name in the config.
        if is_replaced := "junctions" not in stored:
            stored = {"base": data, "junctions": {}, "expansions": {}, "contexts": {}}
        self._base.from_bytes(stored["base"], exclude=["vocab"])
        expansions = Expansions.stored(
            stored["expansions"], stored["contexts"], WordClasses("", {})
        )
        self._learned(Perceptron(stored["junctions"]), expansions)
        self._is_replaced = is_replaced
        return self

    def to_disk(self, path: Path | str, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: Path | str, **kwargs: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())

    def _learned(self, junctions: Perceptron, expansions: Expansions) -> None:
        self._junctions, self._expansions, self._is_replaced = junctions, expansions, False
        features_and_rules = " ".join([*junctions.weights, *getattr(self._base, "rules", ())])
        self._known_words = set(re.findall("[a-z]+", features_and_rules.lower()))
        self._cut = lru_cache(_CACHED_CHUNKS)(self._cut_anew)

    def _is_huge(self, chunk: str) -> bool:
        # Languages that write no spaces have tokenizers of another kind.
        return len(chunk) > _MAX_CHUNK_CHARACTERS and isinstance(self._base, Tokenizer)

    def _junctions_of(self, chunk: str) -> Iterator[Junction]:
        chunk = plain_typography(chunk)
        if chunk.isalpha() and isinstance(self._base, Tokenizer) and chunk not in self._base.rules:
            return iter(())  # most new chunks, and making a Doc of each is slow
        return junctions(chunk, {token.idx for token in self._base(chunk)})

    def _cut_anew(self, chunk: str) -> _Cut:
        if self._is_huge(chunk):
            return _Cut(((chunk,),), (chunk,))
        tokens = self._by_analogy(chunk) or self._by_junctions(chunk)
        if any(len(pieces) > 1 or pieces[0] in self._expansions for pieces in tokens):
            return _Cut(tokens, ())
        return _Cut(tokens, tuple(pieces[0] for pieces in tokens))

    def _by_junctions(self, chunk: str) -> tuple[Pieces, ...]:
        tokens: list[Pieces] = [()]
        start = 0
        for offset, features, default in self._junctions_of(chunk):
            choice = self._junctions.choose(features, CHOICES, default)
            if choice != JOINED:
                tokens[-1] += (chunk[start:offset],)
                start = offset
            if choice == APART:
                tokens.append(())
        tokens[-1] += (chunk[start:],)
        return tuple(tokens)

    def _by_analogy(self, chunk: str) -> tuple[Pieces, ...]:
        """Cut an unknown word with punctuation as a cached stand-in of the same shape is cut.

        The result is () if the chunk is of another kind, or if a rule or a weight knows the word.
        """
        match = isinstance(self._base, Tokenizer) and _PUNCTUATED_WORD.fullmatch(chunk)
        if not match or match[2].lower() in self._known_words:
            return ()
        opening, word, closing = match.groups()
        stand_in = word_shape(word).replace("x", "q").replace("X", "Q")
        if stand_in == word:
            return ()
        tokens = self._cut(opening + stand_in + closing).tokens
        if not any(stand_in in piece for pieces in tokens for piece in pieces):
            return ()  # a rule cuts inside the word
        return tuple(tuple(piece.replace(stand_in, word) for piece in pieces) for pieces in tokens)

    def _expand(self, cuts: list[_Cut], place: int) -> Iterator[tuple[str, Pieces]]:
        """Each token of one chunk, with its words."""
        earlier = cuts[max(place - _CONTEXT_CHUNKS, 0) : place]
        context = [token for cut in earlier for token in cut.tokens]
        first = len(context)
        context += [
            token for cut in cuts[place : place + 1 + _CONTEXT_CHUNKS] for token in cut.tokens
        ]
        for index, pieces in enumerate(cuts[place].tokens, start=first):
            surface, words = "".join(pieces), self._expansions.reading_of(context, index)
            yield surface, recased(surface, words) if words else pieces
