"""Results that must not depend on the cache, on the process, or on where in a file a text is."""

import errno
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from spacy_arcparse import load
from spacy_arcparse.files.markdown import read_prose
from spacy_arcparse.lang import dictionary


@pytest.mark.parametrize("unreadable", ["folder", "index"])
def test_a_cache_that_cannot_be_read_does_not_stop_loading(unreadable, tmp_path, monkeypatch):
    """The refusals are mocked, since permissions do not hold for root or on Windows."""
    monkeypatch.setenv("ARCPARSE_CACHE", str(tmp_path))
    load_anew = dictionary.dictionary_of.__wrapped__
    load_anew("id")
    [cached] = tmp_path.glob("*.index")

    def refusing(method):
        def refuse(path, *arguments, **settings):
            if path in (cached, tmp_path):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return method(path, *arguments, **settings)

        return refuse

    for name in ("open", "glob", "mkdir") if unreadable == "folder" else ("open",):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
    if unreadable == "index":  # another user's file, in a folder where we may not replace it
        monkeypatch.setattr(Path, "replace", lambda _, target: refusing(None)(target))
    assert load_anew("id").lemmas("membaca") == ("baca",)


@pytest.mark.parametrize("markdown", ["It is cheap.^[{}]", "It is cheap.[^1]\n\n[^1]: {}"])
def test_a_footnote_keeps_entities_and_escaped_marks(markdown):
    lines = enumerate(markdown.format(r"AT&amp;T asks \$5.").splitlines(), 1)
    texts = [passage.text.strip() for passage in read_prose(lines, "a.md")]
    assert texts == ["It is cheap.", "AT&T asks $5."]


def test_an_older_spelling_is_a_number_in_a_doc_from_another_process():
    """`nlp.pipe` with `n_process` sends Docs back as bytes, which hold no flags of lexemes."""
    made_elsewhere = spacy.blank("ro")("Am şase mere.").to_bytes()
    doc = Doc(load("ro").vocab).from_bytes(made_elsewhere)
    assert [token.text for token in doc if token.like_num] == ["şase"]
