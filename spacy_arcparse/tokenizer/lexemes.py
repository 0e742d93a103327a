"""spaCy keeps `is_stop` and `like_num` by a token's text. These follow its form too."""

from collections.abc import Callable, Container, Iterable
from functools import partial

from spacy.attrs import IS_STOP, LIKE_NUM
from spacy.vocab import Vocab

from ..doc.multiword import slice_token
from ..doc.words import normalize
from ..lang.facts import Pieces
from ..lang.spelling import Spelling

_LONGEST_SCRAP = 2


def flag_other_spellings(vocab: Vocab, spelling: Spelling) -> None:
    """Make Romanian `şase` a number as `șase` is, and `48 500` as `48500` is.

    The vocab does it for each word that it meets, so also for Docs that another process has made.
    """
    for flag in (IS_STOP, LIKE_NUM):
        has_flag = vocab.lex_attr_getters.get(flag)
        if has_flag and getattr(has_flag, "func", None) is not _in_any_spelling:
            vocab.lex_attr_getters[flag] = partial(_in_any_spelling, has_flag, spelling)


def _in_any_spelling(has_flag: Callable[[str], bool], spelling: Spelling, text: str) -> bool:
    standard = "".join(text.split()) if text[:1].isdigit() else spelling.standard(normalize(text))
    return has_flag(text) or (standard != text and has_flag(standard))


def _take_flags(vocab: Vocab, text: str, form: str, flags: Iterable[int]) -> None:
    """For every token with this text, in any Doc of the vocab."""
    for flag in flags:
        if (has_flag := vocab.lex_attr_getters.get(flag)) and has_flag(form):
            vocab[text].set_flag(flag, True)


def flag_slices(
    vocab: Vocab, readings: Iterable[tuple[str, Pieces]], words: Container[str]
) -> None:
    """German `im` is `i` and `m`, which are stop words as `in` and `dem` are.

    A slice that is also one of the `words` stays as it is, unless it is as short as that `m`.
    """
    for token, forms in readings:
        if "".join(forms) == token:
            continue
        for text, form in zip(slice_token(token, forms), forms, strict=True):
            flags = (
                [IS_STOP] * (len(text) <= _LONGEST_SCRAP) if text in words else [IS_STOP, LIKE_NUM]
            )
            for cased in {text, text.capitalize(), text.upper()} if text != form else ():
                _take_flags(vocab, cased, form, flags)
