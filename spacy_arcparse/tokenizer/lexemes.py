"""Making `is_stop` and `like_num` follow a word's form, and not only its text.

spaCy keeps both flags on the lexeme, which all tokens with one text share. So a flag that is set
for the slice `m` of German `im` also holds for the `m` of `5 m`.
"""

from collections.abc import Callable, Container, Iterable
from functools import partial

from spacy.attrs import IS_STOP, LIKE_NUM
from spacy.vocab import Vocab

from ..doc.multiword import slice_token
from ..doc.words import normalize
from ..lang.facts import Pieces
from ..lang.spelling import Spelling

_LONGEST_SCRAP = 2  # a slice of this length may become a stop word though it is also a word


def flag_other_spellings(vocab: Vocab, spelling: Spelling) -> None:
    """Make Romanian `şase` a number as `șase` is, and `48 500` as `48500` is.

    The vocab does it for each word that it meets, so also for Docs that another process has made.
    """
    for flag in (IS_STOP, LIKE_NUM):
        has_flag = vocab.lex_attr_getters.get(flag)
        if has_flag and getattr(has_flag, "func", None) is not _in_any_spelling:
            vocab.lex_attr_getters[flag] = partial(_in_any_spelling, has_flag, spelling)


def _in_any_spelling(has_flag: Callable[[str], bool], spelling: Spelling, text: str) -> bool:
    if text.isalpha() and text.isascii():
        return has_flag(text)
    standard = "".join(text.split()) if text[:1].isdigit() else spelling.standard(normalize(text))
    return has_flag(text) or (standard != text and has_flag(standard))


def _take_flags(vocab: Vocab, text: str, form: str, flags: Iterable[int]) -> None:
    """Give the form's flags to every token with this text, in any Doc of the vocab."""
    for flag in flags:
        if (has_flag := vocab.lex_attr_getters.get(flag)) and has_flag(form):
            vocab[text].set_flag(flag, True)


def flag_slices(
    vocab: Vocab, readings: Iterable[tuple[str, Pieces]], words: Container[str]
) -> None:
    """Give the slices of multiword tokens the flags of the words that they stand for.

    German `im` is sliced into `i` and `m`, which become stop words as `in` and `dem` are. A slice
    that is also one of the treebank's `words` takes only `is_stop`, and only if it is very short.
    """
    for token, forms in readings:
        if "".join(forms) == token:
            continue
        for text, form in zip(slice_token(token, forms), forms, strict=True):
            if text == form or (text in words and len(text) > _LONGEST_SCRAP):
                continue
            flags = [IS_STOP] if text in words else [IS_STOP, LIKE_NUM]
            for cased in {text, text.capitalize(), text.upper()}:
                _take_flags(vocab, cased, form, flags)
