"""`TreebankTokenizer.v2`: from a text to its tokens, behind the interface of spaCy's Tokenizer.

The package's docstring lists the steps. Most of the work depends only on one chunk and on how the
next starts, and is cached. Two steps see more of the neighbours: choosing among the readings of a
multiword token, and joining across a space. `doc_maker.py` then turns the tokens into a Doc.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Self

import regex
from spacy import registry
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from .. import formats
from ..doc.examples import original_references
from ..doc.multiword import slice_token
from ..doc.words import is_paragraph_break, normalize
from ..errors import check_unicode
from ..lang.facts import Pieces
from ..lang.spelling import Spelling
from .abbreviations import TITLE, abbreviations, kind_of
from .conventions import MARKS
from .cutting import ONE_WORD, Cut, has_unspaced_script
from .doc_maker import AnyToken, DocMaker, RichToken
from .expansions import recased
from .lexemes import flag_other_spellings, flag_slices
from .model import TokenModel
from .user_rules import Setting, apply_user_rules, norms_of

# A longer run without whitespace is one word, unless its script has no spaces.
_MAX_CHUNK_CHARACTERS = 1000
_MAX_MULTIWORD_CHARACTERS = 40  # neither grammar nor affixes split a longer token
# The cache's entries, and the characters of a chunk in it. Together they bound its memory.
_CACHED_CHUNKS, _LONGEST_CACHED = 100_000, 40
_CACHED_TOKENS = 2048  # for punctuation and the commonest words, which many chunks share
_CACHES = ("_cut", "_token")  # the attributes that are not pickled
_CONTEXT_TOKENS = 2  # on each side of a token that has several readings
_ORDINARY_REASONS = frozenset({"", "model", *MARKS})
_CHUNKS = re.compile(r"(\S+)")
_JOINING_SPACES = (" ", "\u00a0", "\u202f", "\u2009")
_GRAPHEMES = regex.compile(r"\X")
# Parts of a long chunk in a script without spaces. They end at a mark where they can.
_PARTS = regex.compile(r"\X{1,500}(?<=[。！？，、])|\X{1,500}")


def _as_rich(token: AnyToken) -> RichToken:
    return RichToken(token, "TOKEN") if isinstance(token, str) else token


def _may_join(token: AnyToken) -> bool:
    return isinstance(token, str) or (token.reason == "TOKEN" and not token.forms)


def _text(token: AnyToken) -> str:
    return token if isinstance(token, str) else token.text


@registry.tokenizers("spacy_arcparse.TreebankTokenizer.v2")
def create_treebank_tokenizer() -> Callable[[Language], "TreebankTokenizer"]:
    return TreebankTokenizer


class TreebankTokenizer:
    """A tokenizer that is learned from a treebank, for any script, with multiword tokens.

    It has the settings of spaCy's Tokenizer. They start empty, and overrule what was learned.
    """

    rules, token_match, url_match = Setting(), Setting(), Setting()
    prefix_search, suffix_search, infix_finditer = Setting(), Setting(), Setting()

    def __init__(self, nlp: Language) -> None:
        self.vocab, self._language = nlp.vocab, nlp.lang
        self._spelling = Spelling(nlp.lang)
        flag_other_spellings(nlp.vocab, self._spelling)
        self.user_rules = Tokenizer(nlp.vocab, rules={})
        special_cases = nlp.Defaults.tokenizer_exceptions or {}
        self._norms = norms_of(special_cases)
        self._doc_maker = DocMaker(nlp.vocab, self._spelling, self._norms)
        self._abbreviations = abbreviations(nlp.lang, special_cases)
        self._model = TokenModel.learn([], self._language, self._abbreviations)
        self._is_replaced = False  # True once a plain spaCy Tokenizer is loaded; see `from_bytes`
        self.forget_cuts()

    def __call__(self, text: str) -> Doc:
        check_unicode(text)
        if self._is_replaced:
            return self.user_rules(text)
        return self._doc_maker.make(*self._tokens(text), self._model.fused)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in _CACHES}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.forget_cuts()

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def add_special_case(self, string: str, substrings: Iterable[dict]) -> None:
        """Add a special case, as for spaCy's Tokenizer. Of its attributes, ORTH and NORM count.

        A special case that ends in a full stop also keeps the sentence from ending there.
        """
        self.user_rules.add_special_case(string, list(substrings))
        self.forget_cuts()

    def explain(self, text: str) -> list[tuple[str, str]]:
        """A pair for each word: the rule or convention that cut it, and its text. The rule is
        "TOKEN" for an ordinary cut, and "MULTIWORD" inside a multiword token.
        """
        if self._is_replaced:
            return self.user_rules.explain(text)
        return [
            ("MULTIWORD" if token.forms else token.reason, word)
            for token in map(_as_rich, self._tokens(text)[1])
            for word in (slice_token(token.text, token.forms) if token.forms else [token.text])
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = "default",
    ) -> None:
        """Learn from the examples' reference Docs, except those whose spaces are unknown.

        spaCy adds the `pkuseg` arguments to every Chinese config, for a tokenizer of its own.
        """
        if pkuseg_model or pkuseg_user_dict not in (None, "default"):
            raise ValueError(
                "TreebankTokenizer learns from the treebank, and takes no pkuseg model."
            )
        references = original_references(get_examples())
        docs = [doc for doc in references if not doc.has_unknown_spaces]
        self._model = TokenModel.learn(docs, self._language, self._abbreviations)
        self._is_replaced = False
        self.forget_cuts()

    def forget_cuts(self) -> None:
        """Empty the caches, and renew what follows from the model and the user's rules."""
        self._cut = lru_cache(_CACHED_CHUNKS)(self._cut_anew)
        self._token = lru_cache(_CACHED_TOKENS)(self._token_anew)
        settings = (
            name for name, value in vars(TreebankTokenizer).items() if isinstance(value, Setting)
        )
        self._has_user_rules = any(getattr(self, name) for name in settings)
        self._special_norms = norms_of(self.rules or {})
        flag_slices(self.vocab, self._model.contractions(), self._model.vocabulary)
        self._phrases = [text for text in self.rules or () if len(text.split()) > 1]

    def to_bytes(self, **kwargs: Any) -> bytes:
        user_rules = self.user_rules.to_bytes(exclude=["vocab"])
        if self._is_replaced:
            return user_rules
        return formats.pack({"habits": user_rules, "model": self._model.to_dict()}, compress=True)

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        stored = formats.unpack(data, "The tokenizer")
        # A spaCy Tokenizer that a user has put in our place is saved under our name in the config.
        # Its bytes lack "habits", the key of the user's rules, and it then does all the work.
        self._is_replaced = "habits" not in stored
        self.user_rules = Tokenizer(self.vocab, rules={})
        self.user_rules.from_bytes(stored.get("habits", data), exclude=["vocab"])
        if not self._is_replaced:
            self._model = TokenModel.from_dict(stored["model"], self._language)
        self.forget_cuts()
        return self

    def to_disk(self, path: Path | str, **kwargs: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: Path | str, **kwargs: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())

    def _tokens(self, text: str) -> tuple[str, list[AnyToken], list[str]]:
        """The leading whitespace, the tokens, and the whitespace after each."""
        leading, chunks, after_chunks = self._split(text)
        cut_of, cut_before = self._cut, self._cut_before
        cuts = [
            cut_of(chunk)
            if chunk[-1] != "." and len(chunk) <= _LONGEST_CACHED
            else cut_before(chunk, after_chunks[place], chunks[place + 1 : place + 2])
            for place, chunk in enumerate(chunks)
        ]
        tokens: list[AnyToken] = list(chain.from_iterable(cuts))
        gaps = [""] * (len(tokens) + 1)  # before each token, and after the last
        for end, gap in zip(accumulate(map(len, cuts)), after_chunks, strict=True):
            gaps[end] = gap
        del gaps[0]
        for index, token in enumerate(tokens):
            if type(token) is RichToken and token.forms is None:
                tokens[index] = token._replace(forms=self._forms_in_context(tokens, gaps, index))
        if self._model.joiner.kinds:
            self._join(tokens, gaps)
        return leading, tokens, gaps

    def _split(self, text: str) -> tuple[str, list[str], list[str]]:
        """The leading whitespace, the chunks, and the whitespace after each. A special case with
        spaces in it stays in one chunk."""
        if self._phrases:
            phrases = "|".join(map(re.escape, sorted(self._phrases, key=len, reverse=True)))
            parts = re.split(rf"([^\w\s]*(?:{phrases})[^\w\s]*(?!\S)|\S+)", text)
        elif text and " ".join(chunks := text.split()) == text:  # it is so in most texts
            return "", chunks, [*[" "] * (len(chunks) - 1), ""]
        else:
            parts = _CHUNKS.split(text)
        return parts[0], parts[1::2], parts[2::2]

    def _cut_before(self, chunk: str, gap: str, following: list[str]) -> tuple[AnyToken, ...]:
        """The tokens of any chunk, given the whitespace after it and the next chunk, if any."""
        is_last = not following or (gap != " " and is_paragraph_break(gap))
        ahead = self._model.cutter.lookahead(chunk, "" if is_last else normalize(following[0]))
        return (self._cut if len(chunk) <= _LONGEST_CACHED else self._cut_anew)(chunk, ahead)

    def _cut_anew(self, chunk: str, ahead: str = "") -> tuple[AnyToken, ...]:
        """The tokens of one chunk. `_cut` is this method behind a cache."""
        if len(chunk) > _MAX_CHUNK_CHARACTERS:
            return self._cut_long(chunk, ahead)
        token_of = self._token if len(chunk) <= _LONGEST_CACHED else self._token_anew
        is_one_word = ONE_WORD.fullmatch(chunk)
        if is_one_word and not self._has_user_rules:
            return (token_of(chunk, ""),)
        cuts: list[Cut] = []
        fixed: dict[int, str] = {}
        if not is_one_word:
            cuts = _at_original_offsets(chunk, self._model.cutter.cuts(normalize(chunk), ahead))
        if self._has_user_rules:
            cuts, fixed = apply_user_rules(self.user_rules, chunk, cuts)
        tokens: list[AnyToken] = []
        start, opening = 0, ""
        for end, closing in [*cuts, (len(chunk), "")]:
            text, reason = chunk[start:end], opening or closing
            tokens.append(
                RichToken(text, fixed[start]) if start in fixed else token_of(text, reason)
            )
            start, opening = end, closing
        return tuple(
            self._with_special_attributes(list(map(_as_rich, tokens))) if fixed else tokens
        )

    def _cut_long(self, chunk: str, ahead: str) -> tuple[AnyToken, ...]:
        """Keep a very long chunk as one token, or cut it part by part if its script has no spaces.
        The time to cut it at once can grow with the square of its length.
        """
        parts = _PARTS.findall(chunk) if has_unspaced_script(chunk) else [chunk]
        if len(parts) == 1:
            return (chunk,)
        return tuple(token for part in parts for token in self._cut_anew(part, ahead))

    def _token_anew(self, text: str, reason: str) -> AnyToken:
        """All that follows from a token's text alone. `_token` is this method behind a cache."""
        model, plain = self._model, normalize(text)
        lower, forms = plain.lower(), self._forms(text, plain)
        [norm] = self._norms.get((plain,), [""])
        is_title = text[-1] == "." and kind_of(plain[:-1], model.cutter.abbreviations) == TITLE
        standard = self._spelling.standard(plain) if text[0].isalpha() else text
        standard = standard if standard != text or lower in model.fused else ""
        reason = "TOKEN" if reason in _ORDINARY_REASONS else reason
        if reason == "TOKEN" and forms == () and not (norm or is_title or standard):
            return text
        return RichToken(text, reason, forms, norm, is_title, standard)

    def _forms(self, text: str, plain: str) -> Pieces | None:
        """The words of a multiword token, () for a plain word, or None if the context decides.

        `plain` is the text as the model reads it.
        """
        model, lower = self._model, plain.lower()
        if lower in model.fused:  # it stays one Token, also if its accent is a character apart
            return ()
        if readings := model.expansions.readings.get(lower):
            if len(readings) > 1:
                return None
            words = model.expansions.reading_of([(plain,)], 0)
            return recased(text, words) if words else ()
        if len(text) > _MAX_MULTIWORD_CHARACTERS:
            return ()
        if words := model.grammar.words_of(lower):
            may_be_name = plain.istitle() and lower not in model.grammar.contractions
            return None if may_be_name else recased(text, words)
        if lower not in model.vocabulary:
            words = model.affixes.words_of(lower, model.vocabulary)
        return recased(text, words) if 1 < len(words) <= len(text) else ()

    def _with_special_attributes(self, tokens: list[RichToken]) -> list[RichToken]:
        """Number the tokens of a special case as spaCy does, and give them its norms."""
        special = [index for index, token in enumerate(tokens) if token.reason == "SPECIAL"]
        norms = self._special_norms.get(tuple(tokens[index].text for index in special))
        for number, index in enumerate(special):
            text = tokens[index].text
            norm = norms[number] if norms else ""
            tokens[index] = RichToken(text, f"SPECIAL-{number + 1}", (), norm, text.endswith("."))
        return tokens

    def _forms_in_context(self, tokens: list[AnyToken], gaps: list[str], index: int) -> Pieces:
        """The words of the token at `index`, for which `_forms` needed the context."""
        start = max(index - _CONTEXT_TOKENS, 0)
        texts = [_text(token) for token in tokens[start : index + _CONTEXT_TOKENS + 1]]
        context, place = [(normalize(text),) for text in texts], index - start
        [token] = context[place]
        if token in self._model.expansions:
            words = self._model.expansions.reading_of(context, place)
        else:
            # The grammar would split this capitalized token, as a verb with clitics. Straight after
            # a word on the same line, it is taken for a name and stays whole.
            is_inside = index and texts[place - 1][-1].isalnum() and "\n" not in gaps[index - 1]
            words = () if is_inside else self._model.grammar.words_of(token.lower())
        return recased(texts[place], words) if words else ()

    def _join(self, tokens: list[AnyToken], gaps: list[str]) -> None:
        """Merge the tokens that make one word across a space. Both lists are changed in place."""
        syllables = [normalize(_text(token)) for token in tokens]
        candidates = [
            gap
            for gap in self._model.joiner.possible_gaps(syllables)
            if gaps[gap] in _JOINING_SPACES
            and _may_join(tokens[gap])
            and _may_join(tokens[gap + 1])
        ]
        for gap in reversed(
            list(self._model.joiner.joins(syllables, candidates, self._model.vocabulary))
        ):
            text = _text(tokens[gap]) + gaps.pop(gap) + _text(tokens.pop(gap + 1))
            standard = "".join(text.split()) if text[0].isdigit() else ""
            tokens[gap] = RichToken(text, "TOKEN", standard=standard)


def _at_original_offsets(chunk: str, cuts: Iterable[Cut]) -> list[Cut]:
    """Move cuts from the normalized chunk to the original, whose accents may be decomposed."""
    if chunk.isascii() or unicodedata.is_normalized("NFC", chunk):
        return list(cuts)
    graphemes = _GRAPHEMES.findall(chunk)
    composed = accumulate(len(normalize(grapheme)) for grapheme in graphemes)
    original = dict(zip(composed, accumulate(map(len, graphemes)), strict=True))
    return [cut._replace(offset=original[cut.offset]) for cut in cuts if cut.offset in original]
