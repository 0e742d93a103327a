"""spaCy keeps `is_stop` and `like_num` by a token's text. These follow its form too."""

from collections.abc import Container, Iterable

from spacy.attrs import IS_STOP, LIKE_NUM
from spacy.vocab import Vocab

from ..doc.multiword import slice_token
from ..lang.facts import Pieces

_LONGEST_SCRAP = 2


def take_flags(
    vocab: Vocab, text: str, form: str, flags: Iterable[int] = (IS_STOP, LIKE_NUM)
) -> None:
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
                take_flags(vocab, cased, form, flags)
