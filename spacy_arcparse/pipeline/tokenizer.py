"""The language's tokenizer, corrected by a treebank, with multiword tokens."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy import registry
from spacy.lang.lex_attrs import word_shape
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from ..layers.shim import MODEL_FORMAT, check_format
from ..layers.words import plain_typography
from ..treebank.sentence import Row
from .multiword import form_of, mark_multiword, multiword_at, slice_token
from .token_classifiers import (
    APART,
    JOINED,
    MULTIWORD,
    Perceptron,
    Sample,
    context_features,
    junctions,
)

# A longer run without whitespace is one word: spaCy's rules take quadratic time on it.
_MAX_CHUNK_CHARACTERS = 1000
_CACHED_CHUNKS = 100_000
_CHUNKS = re.compile(r"(\S+)")
_PUNCTUATED_WORD = re.compile(r'([("“]*)([A-Za-z]{2,})([,.;:!?)"”]+)')
_AS_IT_IS = ""
# A rarer misspelling teaches no expansion: one "bakers" for "baker's" would cut the plural.
_LEAST_TYPOS = 6

_Token = tuple[str, ...]  # a surface token, in one piece for each of its words
# A chunk's tokens, and their texts unless one of them may stand for several words.
_Cut = tuple[tuple[_Token, ...], tuple[str, ...]]


class _GoldToken(NamedTuple):
    pieces: _Token
    forms: _Token
    ends_chunk: bool
    is_typo: bool


@registry.tokenizers("spacy_arcparse.TreebankTokenizer.v1")
def create_treebank_tokenizer() -> Callable[[Language], "TreebankTokenizer"]:
    return TreebankTokenizer


class TreebankTokenizer:
    """Until it is initialized with examples, it cuts as the language's tokenizer, `base`, does."""

    _cache: dict[str, _Cut]

    def __init__(self, nlp: Language) -> None:
        self.vocab = nlp.vocab
        settings = {"tokenizer": type(nlp).default_config["nlp"]["tokenizer"]}
        self.base = registry.resolve(settings)["tokenizer"](nlp)
        self._junctions = Perceptron()
        # By lower-cased token, the forms that it may stand for, with tabs between them.
        self._expansions: dict[str, list[str]] = {}
        self._contexts = Perceptron()
        self._reset()

    def __call__(self, text: str) -> Doc:
        leading, *rest = _CHUNKS.split(text)
        cuts = [self._cache.get(chunk) or self._cut(chunk) for chunk in rest[::2]]
        words, spaces = ([leading], [False]) if leading else ([], [])
        multiwords = []
        for place, ((_, plain), gap) in enumerate(zip(cuts, rest[1::2], strict=True)):
            words += plain
            for surface, forms in () if plain else self._expand_chunk(cuts, place):
                if len(forms) > 1:
                    multiwords.append((len(words), forms, Row("", surface)))
                words += slice_token(surface, forms) if len(forms) > 1 else [surface]
            spaces += [False] * (len(words) - len(spaces) - 1)
            spaces.append(is_space := gap[:1] == " ")
            if len(gap) > is_space:
                words.append(gap[is_space:])
                spaces.append(False)
        doc = Doc(self.vocab, words=words, spaces=spaces)
        for multiword in multiwords:
            mark_multiword(doc, *multiword)
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        texts = [
            _gold_tokens(example.reference)
            for example in get_examples()
            if not example.reference.has_unknown_spaces
        ]
        self._learn_junctions(texts)
        self._learn_expansions(texts)
        self._reset()

    def to_bytes(self, **kwargs: Any) -> bytes:
        return srsly.msgpack_dumps(
            {
                "format": MODEL_FORMAT,
                "base": self.base.to_bytes(exclude=["vocab"]),
                "junctions": self._junctions.weights,
                "expansions": self._expansions,
                "contexts": self._contexts.weights,
            }
        )

    def from_bytes(self, data: bytes, **kwargs: Any) -> "TreebankTokenizer":
        stored = srsly.msgpack_loads(data)
        check_format(stored["format"])
        self.base.from_bytes(stored["base"], exclude=["vocab"])
        self._junctions, self._contexts = (
            Perceptron(stored["junctions"]),
            Perceptron(stored["contexts"]),
        )
        self._expansions = stored["expansions"]
        self._reset()
        return self

    def to_disk(self, path: Path | str, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: Path | str, **kwargs: Any) -> "TreebankTokenizer":
        return self.from_bytes(Path(path).read_bytes())

    def _is_huge(self, chunk: str) -> bool:
        # Languages that write no spaces have tokenizers of another kind.
        return len(chunk) > _MAX_CHUNK_CHARACTERS and isinstance(self.base, Tokenizer)

    def _junctions_of(self, chunk: str) -> Iterator[tuple[int, list[str], str]]:
        chunk = plain_typography(chunk)
        if chunk.isalpha() and isinstance(self.base, Tokenizer) and chunk not in self.base.rules:
            return iter(())  # most new chunks, and making a Doc of each is slow
        return junctions(chunk, {token.idx for token in self.base(chunk)})

    def _cut(self, chunk: str) -> _Cut:
        if self._is_huge(chunk):
            return ((chunk,),), (chunk,)
        tokens = self._by_analogy(chunk) or self._by_junctions(chunk)
        is_plain = all(len(own) == 1 and _key(own[0]) not in self._expansions for own in tokens)
        if len(self._cache) >= _CACHED_CHUNKS:
            self._cache = {}
        cut = self._cache[chunk] = tokens, tuple(own[0] for own in tokens) if is_plain else ()
        return cut

    def _by_junctions(self, chunk: str) -> tuple[_Token, ...]:
        tokens: list[_Token] = [()]
        start = 0
        for offset, features, default in self._junctions_of(chunk):
            choice = self._junctions.choose(features, (JOINED, APART, MULTIWORD), default)
            if choice != JOINED:
                tokens[-1] += (chunk[start : (start := offset)],)
                tokens += [()] if choice == APART else []
        tokens[-1] += (chunk[start:],)
        return tuple(tokens)

    def _by_analogy(self, chunk: str) -> tuple[_Token, ...]:
        """A word that no rule or weight knows parts from its punctuation as any of its shape."""
        match = isinstance(self.base, Tokenizer) and _PUNCTUATED_WORD.fullmatch(chunk)
        if not match or match[2].lower() in self._known_words:
            return ()
        opening, word, closing = match.groups()
        stand_in = word_shape(word).replace("x", "q").replace("X", "Q")
        if stand_in == word:
            return ()
        example = opening + stand_in + closing
        tokens, _ = self._cache.get(example) or self._cut(example)
        if not any(stand_in in piece for own in tokens for piece in own):
            return ()  # a rule cuts inside the word
        return tuple(tuple(piece.replace(stand_in, word) for piece in own) for own in tokens)

    def _reset(self) -> None:
        self._cache = {}
        texts = [*self._junctions.weights, *getattr(self.base, "rules", ())]
        self._known_words = set(re.findall("[a-z]+", " ".join(texts).lower()))

    def _expand_chunk(self, cuts: list[_Cut], place: int) -> Iterator[tuple[str, _Token]]:
        """Each token of one chunk with its words, which may depend on two tokens to each side."""
        before = [token for own, _ in cuts[max(place - 2, 0) : place] for token in own]
        context = before + [token for own, _ in cuts[place : place + 3] for token in own]
        for index, pieces in enumerate(cuts[place][0], len(before)):
            yield "".join(pieces), self._expand(context, index)

    def _expand(self, tokens: list[_Token], index: int) -> _Token:
        """The words of a token."""
        surface = "".join(tokens[index])
        options = self._expansions.get(_key(surface), [_AS_IT_IS])
        choice = options[0]
        if len(options) > 1:
            choice = self._contexts.choose(context_features(tokens, index), options, choice)
        forms = choice.split("\t")
        if choice == _AS_IT_IS or len(forms) > len(surface):
            return tokens[index]
        if "".join(forms) == _key(surface):
            return tuple(slice_token(surface, forms))
        if surface.isupper():
            return tuple(form.upper() for form in forms)
        return (forms[0].capitalize() if surface[0].isupper() else forms[0], *forms[1:])

    def _learn_junctions(self, texts: list[list[_GoldToken]]) -> None:
        samples: list[Sample] = []
        found: dict[str, list[tuple[int, list[str], str]]] = {}
        chunk, gold = "", {}
        for token in (token for text in texts for token in text):
            for piece in token.pieces:
                chunk += piece
                # Where the words are not the slices, an expansion cuts the token.
                gold[len(chunk)] = MULTIWORD if token.pieces == token.forms else JOINED
            gold[len(chunk)] = APART
            if token.ends_chunk:
                if chunk not in found:
                    is_plain = _CHUNKS.fullmatch(chunk) and not self._is_huge(chunk)
                    found[chunk] = list(self._junctions_of(chunk)) if is_plain else []
                samples += [
                    (features, (JOINED, APART, MULTIWORD), default, gold.get(offset, JOINED))
                    for offset, features, default in found[chunk]
                ]
                chunk, gold = "", {}
        self._junctions = Perceptron.trained(samples)

    def _learn_expansions(self, texts: list[list[_GoldToken]]) -> None:
        def reading(token: _GoldToken) -> str:
            return _key("\t".join(token.forms)) if len(token.forms) > 1 else _AS_IT_IS

        seen = Counter(
            (_key("".join(token.pieces)), reading(token), token.is_typo)
            for text in texts
            for token in text
        )
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (surface, option, is_typo), count in seen.items():
            counts[surface][_AS_IT_IS if is_typo and count < _LEAST_TYPOS else option] += count
        self._expansions = {
            surface: [option for option, _ in own.most_common()]
            for surface, own in counts.items()
            if any(own)
        }
        samples: list[Sample] = []
        for text in texts:
            tokens = [token.pieces for token in text]
            for index, token in enumerate(text):
                options = self._expansions.get(_key("".join(token.pieces)), [])
                if len(options) > 1 and reading(token) in options:
                    samples.append(
                        (context_features(tokens, index), options, options[0], reading(token))
                    )
        self._contexts = Perceptron.trained(samples)


def _key(text: str) -> str:
    return plain_typography(text).lower()


def _gold_tokens(doc: Doc) -> list[_GoldToken]:
    tokens = []
    index = 0
    while index < len(doc):
        words = list(multiword_at(doc[index]) or [doc[index]])
        index += len(words)
        if not words[0].text.isspace():
            ends_chunk = (
                bool(words[-1].whitespace_) or index == len(doc) or doc[index].text.isspace()
            )
            pieces, forms = tuple(word.text for word in words), tuple(map(form_of, words))
            is_typo = any("Typo=Yes" in word.morph for word in words)
            tokens.append(_GoldToken(pieces, forms, ends_chunk, is_typo))
    return tokens
