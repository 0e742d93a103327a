"""Writing sentences as Parquet, with a row for each word. `corpus_schema` has the columns.

A sentence's comments, multiword tokens and empty nodes stand on its first word, so that its CoNLL-U
can be rebuilt. A document's fields stand on its first word alone; in format 1 they stood on every
word. PyArrow is imported on use, because it is in the `[corpus]` extra.
"""

import json
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputWarning
from ..eud.graph import NodeId
from ..extras import require_corpus_extra
from ..treebank.documents import documents, fields_comment, spell
from ..treebank.sentence import BLANK, Row, Sentence, split_deps
from .streams import PathLike, open_output

FORMAT_KEY, CORPUS_FORMAT = b"spacy_arcparse.corpus_format", 2
# In `comments`, this takes the place of the comment that has the document's fields, if that comment
# can be rebuilt from the column `fields`.
FIELDS_PLACEHOLDER = "fields"
# A row group ends with the first batch that takes it to either limit, and so with a whole sentence.
# This bounds the memory of a reader, which holds one group at a time.
_GROUP_WORDS, _GROUP_BYTES = 100_000, 32_000_000
# These limit how much waits as Python objects before it is packed into Arrow's smaller arrays.
_BATCH_WORDS, _BATCH_FIELD_BYTES = 5000, 4_000_000
_LAST_NODE = 2**15 - 1  # the largest ID that the int16 columns hold
_Word = dict[str, Any]


def write_parquet(sentences: Iterable[Sentence], path: PathLike) -> None:
    require_corpus_extra("Parquet")
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema, group = corpus_schema(), []
    with (
        open_output(path) as file,
        ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        for words in _batches(_rows_by_sentence(sentences)):
            group.append(pyarrow.RecordBatch.from_pylist(words, schema))
            size = sum(batch.nbytes for batch in group)
            if sum(map(len, group)) >= _GROUP_WORDS or size >= _GROUP_BYTES:
                writer.write_table(pyarrow.Table.from_batches(group))
                group = []
        if group:
            writer.write_table(pyarrow.Table.from_batches(group))


def corpus_schema() -> Any:
    """The columns, which `_word_cells`, `_rows_by_sentence` and `_field_cells` fill.

    The reader refuses a file that lacks any of them. So with a new column, older files are refused
    unless `parquet_reading._check_format` is taught to do without it.
    """
    import pyarrow as pa

    text, node = pa.string(), pa.int16()
    # `sentence` counts through the file from 1. `start` and `end` are character offsets in the
    # document's text. An edge from the empty node 4.1 has 4 as its `head` and 1 as its `empty`.
    columns = dict.fromkeys(Row._fields, text)
    return pa.schema(
        {"document": text, "fields": text, "sentence": pa.int64(), "sent_id": text}
        | (columns | {"id": node, "head": node})
        | {"edges": pa.list_(pa.struct({"head": node, "empty": node, "label": text}))}
        | {"start": pa.int64(), "end": pa.int64()}
        | {"comments": pa.list_(text), "other_rows": pa.list_(pa.struct(columns))},
        metadata={FORMAT_KEY: str(CORPUS_FORMAT)},
    )


def _batches(sentences: Iterable[list[_Word]]) -> Iterator[list[_Word]]:
    batch: list[_Word] = []
    field_bytes = 0
    for words in sentences:
        batch += words
        field_bytes += len(words[0].get("fields", ""))
        if len(batch) >= _BATCH_WORDS or field_bytes >= _BATCH_FIELD_BYTES:
            yield batch
            batch, field_bytes = [], 0
    if batch:
        yield batch


def _rows_by_sentence(sentences: Iterable[Sentence]) -> Iterator[list[_Word]]:
    number = 0
    for document in documents(sentences):
        first_number = number + 1
        for sentence, _, offsets in spell(document.sentences):
            number += 1
            shared: _Word = {"document": document.id, "sentence": number, "sent_id": sentence.id}
            words = [shared | own for own in _word_cells(sentence, offsets)]
            words[0]["comments"] = sentence.comments
            words[0]["other_rows"] = [row._asdict() for row in sentence.rows if not row.is_word]
            if number == first_number:
                words[0] |= _field_cells(document.fields, sentence.comments)
            yield words
        if number < first_number:
            message = f"warning: document {document.id} has no words, and is left out"
            warnings.warn(message, InputWarning, stacklevel=1)


def _field_cells(fields: dict[str, Any], comments: list[str]) -> _Word:
    """The cells that store a document's fields on its first word."""
    text = json.dumps(fields, ensure_ascii=False)
    # Parquet cannot hold half of a surrogate pair. The column then gets "?" in its place, and the
    # comment that has the true fields is kept.
    if (cell := text.encode(errors="replace").decode()) != text:
        return {"fields": cell}
    usual = fields_comment(fields)
    return {
        "fields": cell,
        "comments": [FIELDS_PLACEHOLDER if own == usual else own for own in comments],
    }


def _word_cells(sentence: Sentence, offsets: list[tuple[int, int]]) -> Iterator[_Word]:
    """Each word's own cells. A sentence without an enhanced graph has its tree in `edges`."""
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
