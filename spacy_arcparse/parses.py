"""Stored parses in any of our formats, read and written as treebank sentences.

Only a `.spacy` file needs spaCy, which is slow to import. So spaCy is imported on use.
"""

from collections.abc import Iterable, Iterator

from .errors import InputError
from .files.conllu import read_sentences, write_sentences
from .files.parquet import write_parquet
from .files.parquet_reading import read_parquet
from .files.parsed_records import WORD_COLUMNS, read_parses, to_record, word_rows
from .files.reading import TREEBANK_FORMATS, Reading
from .files.streams import PathLike, read_lines, source_name
from .files.writing import write_csv, write_json_lines
from .treebank.documents import documents
from .treebank.reader import OnInvalid
from .treebank.sentence import Sentence

SENTENCE_FORMATS = ("conllu", "jsonl", "csv", "parquet", "spacy")


def read_treebank(
    path: str, reading: Reading | None = None, on_invalid: OnInvalid | None = None
) -> Iterator[Sentence]:
    """The sentences of a file of parses, in the format that `reading` or its name gives."""
    reading = reading or Reading()
    if (input_format := reading.format_of(path)) == "jsonl":
        return read_parses(read_lines(path, reading.encoding), source_name(path), on_invalid)
    if input_format == "parquet":
        return read_parquet(path)
    if input_format not in TREEBANK_FORMATS:
        raise InputError(f"{path}: this is no treebank; `arcparse parse` reads {input_format}")
    if input_format != "spacy":
        is_conllx = input_format == "conllx"
        return read_sentences(
            path, conllx=is_conllx, encoding=reading.encoding, on_invalid=on_invalid
        )
    from spacy.vocab import Vocab

    from .doc.files import read_doc_bin
    from .doc.to_treebank import docs_to_sentences

    return docs_to_sentences(read_doc_bin(path, Vocab()), source=path)


def write_treebank(sentences: Iterable[Sentence], path: PathLike, output_format: str) -> None:
    """Write the sentences in one of the SENTENCE_FORMATS.

    A sentence without rows stands for a document without words.
    """
    if output_format == "conllu":
        write_sentences((sentence for sentence in sentences if sentence.rows), path)
    elif output_format == "parquet":
        write_parquet(sentences, path)
    elif output_format == "jsonl":
        write_json_lines(map(to_record, documents(sentences)), path)
    elif output_format == "csv":
        rows = (row for document in documents(sentences) for row in word_rows(document))
        write_csv(WORD_COLUMNS, rows, path)
    else:
        _write_docs(sentences, path)


def _write_docs(sentences: Iterable[Sentence], path: PathLike) -> None:
    from spacy.vocab import Vocab

    from .doc.files import restore_long_doc, write_doc_bin

    vocab = Vocab()
    write_doc_bin((restore_long_doc(vocab, own.sentences) for own in documents(sentences)), path)
