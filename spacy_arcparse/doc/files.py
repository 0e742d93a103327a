"""Docs from and to CoNLL-U files, `.spacy` files and the `conllu` package's TokenLists."""

from collections.abc import Iterable, Iterator
from itertools import islice

import conllu
import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import InputError
from ..files.conllu import read_sentences, write_sentences
from ..files.streams import PathLike, open_input, open_output
from ..treebank.documents import opening_of, starts_document
from ..treebank.reader import parse_sentence
from ..treebank.sentence import Sentence
from ..treebank.spacing import read_spacing
from . import storage
from .from_treebank import restore_doc
from .to_treebank import doc_to_sentences, docs_to_sentences

_SENTENCES_AT_A_TIME = 500  # of a long Doc; it bounds only the memory


def read_conllu(
    path: PathLike, vocab: Vocab, *, sentences_per_doc: int = 1, encoding: str | None = None
) -> Iterator[Doc]:
    """Stream a CoNLL-U file as Docs. Bad input raises InputError with its file and line."""
    if sentences_per_doc < 1:
        raise ValueError(f"sentences_per_doc must be at least 1, not {sentences_per_doc}.")
    return restore_docs(vocab, read_sentences(path, encoding=encoding), sentences_per_doc)


def restore_docs(
    vocab: Vocab, sentences: Iterable[Sentence], sentences_per_doc: int = 1
) -> Iterator[Doc]:
    """The sentences of one file as Docs, each of which knows the document that it starts in."""
    opening: list[str] = []
    rest = iter(sentences)
    for group in iter(lambda: list(islice(rest, sentences_per_doc)), []):
        doc = restore_doc(vocab, group)
        if opening and not starts_document(group[0]):
            storage.put(doc[0], storage.DOCUMENT, opening)
        for sentence in group:
            opening = opening_of(sentence.comments) or opening
        yield doc


def write_conllu(docs: Iterable[Doc] | Doc, path: PathLike, *, confidence: bool = False) -> None:
    """Stream Docs to a CoNLL-U file, which appears only once it is complete."""
    write_sentences(
        docs_to_sentences([docs] if isinstance(docs, Doc) else docs, confidence=confidence), path
    )


def from_token_list(sentences: conllu.TokenList | Iterable[conllu.TokenList], vocab: Vocab) -> Doc:
    """One Doc from a `conllu.TokenList`, or from several, each of which is a sentence."""
    lists = [sentences] if isinstance(sentences, conllu.TokenList) else sentences
    return restore_doc(
        vocab, [parse_sentence(tokens.serialize(), "<TokenList>") for tokens in lists]
    )


def to_token_lists(doc: Doc) -> list[conllu.TokenList]:
    """A `conllu.TokenList` for each sentence of the Doc."""
    return list(conllu.parse("".join(map(str, doc_to_sentences(doc)))))


def read_doc_bin(path: PathLike, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a `.spacy` file. A damaged file, or one of a newer format, raises InputError."""
    with open_input(path) as file:
        data = file.read()
    try:
        for doc in DocBin(store_user_data=True).from_bytes(data).get_docs(vocab):
            storage.check_format(doc)
            yield doc
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: this is not a .spacy file, or it is damaged") from None


def restore_long_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    """What `restore_doc` gives, in less memory: only a part of the sentences is held at a time."""
    parts: list[Doc] = []
    held: list[Sentence] = []
    for sentence in sentences:
        # Whitespace before a sentence may belong to the token before it, so no part starts there.
        is_full = len(held) >= _SENTENCES_AT_A_TIME
        if is_full and not any(read_spacing(row.misc)[0] for row in sentence.rows):
            parts.append(restore_doc(vocab, held).copy())  # the copy lacks the decoded values
            held = []
        held.append(sentence)
    if not parts:
        return restore_doc(vocab, held)
    parts.append(restore_doc(vocab, held))
    doc = Doc.from_docs(parts, ensure_whitespace=False)
    # spaCy has derived the starts from the trees, which crossing arcs can lead astray.
    starts = np.concatenate([part.to_array(SENT_START).reshape(-1) for part in parts])
    return doc.from_array([SENT_START], starts)


def write_doc_bin(docs: Iterable[Doc], path: PathLike) -> None:
    with open_output(path) as file:
        file.write(DocBin(store_user_data=True, docs=docs).to_bytes())
