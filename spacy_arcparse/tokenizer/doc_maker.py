"""Making a Doc from the tokens that the tokenizer has found.

The Doc's text is exactly the input. As in spaCy, one space after a token is its `whitespace_`, and
any other whitespace is a Token. A multiword token is sliced into one Token for each word, and the
words' forms are stored beside them (`doc/multiword.py`). A fused token, such as Portuguese `à`, is
too short to slice and stays one Token (`doc/fused.py`).
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, cast

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..doc.fused import mark_fused
from ..doc.multiword import Multiword, mark_multiwords, slice_token
from ..doc.words import is_paragraph_break, normalize
from ..lang.facts import Pieces
from ..lang.spelling import Spelling
from ..treebank.sentence import Row
from .expansions import recased

_BLANKS = Row("")[2:]  # the columns after FORM
_PLAIN_GAPS = frozenset({"", " "})  # any other whitespace makes a Token
_Fused = Mapping[str, list[list[str]]]  # see `fused_tokens`


class RichToken(NamedTuple):
    """A token of which more is known than its text."""

    text: str
    reason: str  # for `explain`
    forms: Pieces | None = ()  # of its words if it has several; None if the context decides
    norm: str = ""
    continues_sentence: bool = False  # as after `Dr.`
    standard: str = ""  # its usual spelling, if the text has another or the token is fused


# An ordinary token is only its text. The cache of chunks then holds plain tuples of strings, which
# the garbage collector stops watching.
AnyToken = RichToken | str


class DocMaker:
    def __init__(self, vocab: Vocab, spelling: Spelling, norms: Mapping[Pieces, list[str]]) -> None:
        """`norms` are those of spaCy's special cases for the language, by their tokens' texts."""
        self.vocab, self._spelling = vocab, spelling
        self._norms, self._clitic_norms = norms, _clitic_norms(norms)

    def make(self, leading: str, tokens: list[AnyToken], gaps: list[str], fused: _Fused) -> Doc:
        """The Doc of these tokens. `leading` is the whitespace before the first, and `gaps` has the
        whitespace after each.
        """
        words, spaces = ([leading], [False]) if leading else ([], [])
        marked = []  # the tokens that are more than their text, with their first word and their gap
        # Most tokens are a plain string before one space or none, and are copied a run at a time.
        has_space, done = [gap == " " for gap in gaps], 0
        irregular = [at for at, token in enumerate(tokens) if type(token) is not str]
        if not _PLAIN_GAPS.issuperset(gaps):
            odd_gaps = (at for at, gap in enumerate(gaps) if gap not in _PLAIN_GAPS)
            irregular = sorted({*irregular, *odd_gaps})
        for place in irregular:
            words += cast("list[str]", tokens[done:place])
            spaces += has_space[done:place]
            token, gap, done = tokens[place], gaps[place], place + 1
            if isinstance(token, str):
                words.append(token)
            else:
                if token.forms or token.norm or token.continues_sentence or token.standard:
                    marked.append((token, len(words), gap))
                words += slice_token(token.text, token.forms) if token.forms else [token.text]
                spaces += [False] * (len(words) - len(spaces) - 1)
            spaces.append(gap.startswith(" "))
            if whitespace := gap.removeprefix(" "):
                words.append(whitespace)
                spaces.append(False)
        words += cast("list[str]", tokens[done:])
        spaces += has_space[done:]
        doc = Doc(self.vocab, words=words, spaces=spaces)
        if multiwords := [
            Multiword(start, token.forms, (token.text, *_BLANKS))
            for token, start, _ in marked
            if token.forms
        ]:
            mark_multiwords(doc, multiwords)
        for token, start, gap in marked:
            self._mark(doc, token, start, gap, fused)
        return doc

    def _mark(self, doc: Doc, token: RichToken, start: int, gap: str, fused: _Fused) -> None:
        """Set the norms of the token whose first word is at `start`, the words of a fused token,
        and whether the sentence must go on after it.
        """
        norms = [token.norm]
        if token.forms:
            norms = self._norms_of_words(tuple(map(normalize, token.forms)))
        elif rows := fused.get(normalize(token.text).lower()):
            (form, *first), second = rows
            mark_fused(doc[start], [recased(token.text, (form,))[0], *first], second)
        elif token.standard:
            norms = [token.norm or self._spelling.lower(token.standard)]
        for index, norm in enumerate(norms, start):
            if norm:
                doc[index].norm_ = norm
        if token.continues_sentence and not is_paragraph_break(gap):
            for following in doc[start + 1 : start + 2 + bool(gap.removeprefix(" "))]:
                following.is_sent_start = False

    def _norms_of_words(self, forms: Pieces) -> list[str]:
        """The norms of spaCy's special case for these words, or else each clitic's usual norm."""
        lower = tuple(form.lower() for form in forms)
        if norms := self._norms.get(forms) or self._norms.get(lower):
            return norms
        return ["", *(self._clitic_norms.get(form, "") for form in lower[1:])]


def _clitic_norms(norms: Mapping[tuple[str, ...], list[str]]) -> dict[str, str]:
    """The commonest norm of each later token of a special case, as `'ll` has `will`."""
    counts = Counter(
        pair for texts in norms for pair in zip(texts[1:], norms[texts][1:], strict=True)
    )
    return {text: norm for (text, norm), _ in reversed(counts.most_common())}
