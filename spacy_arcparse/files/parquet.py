"""Sentences as Parquet, a word a row. PyArrow is imported on use, since it is in an extra."""

import io
import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from ..errors import InputError, InputWarning, PipelineError
from ..eud.graph import NodeId
from ..extras import require_corpus_extra
from ..treebank.checks import check_sentence
from ..treebank.documents import documents, spell
from ..treebank.sentence import BLANK, Row, Sentence, in_file_order, split_deps
from .streams import NotTextError, PathLike, open_input, open_output, source_name

FORMAT_KEY, _FORMAT = b"spacy_arcparse.corpus_format", 1
# What a sentence is rebuilt from.
SENTENCE_COLUMNS = (*Row._fields, "comments", "other_rows")
_GROUP_WORDS, _BATCH_WORDS = 100_000, 5000
_LAST_NODE = 2**15 - 1
_Word = dict[str, Any]


def write_parquet(sentences: Iterable[Sentence], path: PathLike) -> None:
    require_corpus_extra("Parquet")
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema, words = _schema(), _words(sentences)
    batches = (
        pyarrow.RecordBatch.from_pylist(batch, schema)
        for batch in iter(lambda: list(islice(words, _BATCH_WORDS)), [])
    )
    with (
        open_output(path) as file,
        ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        while group := list(islice(batches, _GROUP_WORDS // _BATCH_WORDS)):
            writer.write_table(pyarrow.Table.from_batches(group))


def read_parquet(path: PathLike) -> Iterator[Sentence]:
    """A sentence's line is the number of its first row."""
    require_corpus_extra("Parquet")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    source, line = source_name(path), 1
    with open_input(path) as file:
        try:
            seekable = file if file.seekable() else io.BytesIO(file.read())
            table = ParquetFile(seekable, page_checksum_verification=True, pre_buffer=False)
            check_format(source, (table.metadata.metadata or {}).get(FORMAT_KEY))
            batches = table.iter_batches(_BATCH_WORDS, columns=["sentence", *SENTENCE_COLUMNS])
            words = (word for batch in batches for word in batch.to_pylist())
            for _, own in groupby(words, itemgetter("sentence")):
                sentence = to_sentence(list(own))
                sentence.source, sentence.line = source, line
                check_sentence(sentence)
                line += len(sentence.words)
                yield sentence
        except (pyarrow.ArrowException, OSError, KeyError, UnicodeError):
            raise InputError.at(source, line, "this is not Parquet, or it is damaged") from None


def why_no_parses(path: PathLike) -> NotTextError | None:
    """Any other fault is left for the reader to tell."""
    try:
        next(read_parquet(path), None)
    except NotTextError as error:
        return error
    except PipelineError as error:
        return NotTextError(f"{path}: {error}")
    except (InputError, OSError):
        pass
    return None


def check_format(source: str, stored: bytes | None) -> None:
    if stored is None or not stored.isdigit():
        cause = "this Parquet file holds no parses that `arcparse` wrote; for its text, use CSV"
        raise NotTextError(f"{source}: {cause}")
    if int(stored) > _FORMAT:
        raise InputError(
            f"{source}: the corpus has format {int(stored)}, and this spacy_arcparse reads formats "
            f"up to {_FORMAT}; upgrade spacy_arcparse"
        )


def to_sentence(words: list[_Word]) -> Sentence:
    rows = list(map(_to_row, words))
    if others := words[0]["other_rows"]:
        rows = in_file_order([*rows, *map(_to_row, others)])
    return Sentence(list(words[0]["comments"] or ()), rows)


def _to_row(cells: Mapping[str, Any]) -> Row:
    return Row._make(BLANK if cells[name] is None else str(cells[name]) for name in Row._fields)


def _schema() -> Any:
    import pyarrow as pa

    text, node = pa.string(), pa.int16()
    columns = dict.fromkeys(Row._fields, text)
    return pa.schema(
        {"document": text, "fields": text, "sentence": pa.int64(), "sent_id": text}
        | (columns | {"id": node, "head": node})
        | {"edges": pa.list_(pa.struct({"head": node, "empty": node, "label": text}))}
        | {"start": pa.int64(), "end": pa.int64()}
        | {"comments": pa.list_(text), "other_rows": pa.list_(pa.struct(columns))},
        metadata={FORMAT_KEY: str(_FORMAT)},
    )


def _words(sentences: Iterable[Sentence]) -> Iterator[_Word]:
    number = 0
    for document in documents(sentences):
        first_number, fields = number, json.dumps(document.fields, ensure_ascii=False)
        # Readers refuse half of a surrogate pair. It stays in the comment that has the fields.
        fields = fields.encode(errors="replace").decode()
        for sentence, _, offsets in spell(document.sentences):
            number += 1
            shared: _Word = {"document": document.id, "fields": fields}
            shared |= {"sentence": number, "sent_id": sentence.id}
            words = [shared | own for own in _word_cells(sentence, offsets)]
            words[0]["comments"] = sentence.comments
            words[0]["other_rows"] = [row._asdict() for row in sentence.rows if not row.is_word]
            yield from words
        if number == first_number:
            message = f"warning: document {document.id} has no words, and is left out"
            warnings.warn(message, InputWarning, stacklevel=1)


def _word_cells(sentence: Sentence, offsets: list[tuple[int, int]]) -> Iterator[_Word]:
    """A sentence without a graph has its tree in `edges`."""
    has_graph = sentence.has_graph
    for word, head, (start, end) in zip(sentence.words, sentence.heads, offsets, strict=True):
        cells = {name: cell for name, cell in zip(Row._fields, word, strict=True) if cell != BLANK}
        pairs = split_deps(word.deps) if has_graph or head is None else [(word.head, word.deprel)]
        nodes = [(NodeId.parse(node), label) for node, label in pairs]
        # No sentence has so many nodes, so such an edge leads nowhere. It stays in `deps`.
        edges = [(*node, label) for node, label in nodes if max(node) <= _LAST_NODE]
        yield cells | {
            "id": int(word.id),
            "form": word.form,
            "head": head,
            "edges": edges,
            "start": start,
            "end": end,
        }
