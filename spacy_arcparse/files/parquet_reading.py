"""Reading our Parquet files, even after another program has joined, filtered or rewritten them.

So the file need not have kept its metadata, and its sentence numbers may repeat. A sentence starts
wherever a word has the ID 1. A file whose sentences are not whole is refused.
"""

import io
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, PipelineError
from ..extras import require_corpus_extra
from ..treebank.checks import check_sentence
from ..treebank.documents import fields_comment, load_fields, opening_comments, starts_document
from ..treebank.sentence import BLANK, MAX_SENTENCE_WORDS, Row, Sentence, in_file_order
from .parquet import CORPUS_FORMAT, FIELDS_PLACEHOLDER, FORMAT_KEY, corpus_schema
from .streams import NotTextError, PathLike, open_input, source_name

# The columns from which a sentence is rebuilt.
SENTENCE_COLUMNS = (*Row._fields, "comments", "other_rows")
_TABLE_WORDS = 2**17  # rows read at a time; a row group that we wrote has fewer, so it comes whole
_SENTENCES_AT_A_TIME = 250  # limits how many sentences are turned into Python objects at once


class WordTable(NamedTuple):
    """A part of a Parquet file that consists of whole sentences."""

    table: Any  # a PyArrow Table; its strings are dictionary-encoded, and each word has `fields`
    bounds: np.ndarray  # the row of each sentence's first word, and then the number of rows
    first_line: int  # the number of its first row in the file, from 1


def read_tables(path: PathLike, columns: Collection[str]) -> Iterator[WordTable]:
    """These columns of the file, in parts of bounded size.

    A name such as `other_rows.form` reads one field of a column of lists. The columns `id`, `head`
    and `sentence` are always read, to check that the sentences are whole.
    """
    require_corpus_extra("Parquet")
    import pyarrow

    source, line = source_name(path), 1
    wanted = {"id", "head", "sentence", *columns}
    if "fields" in wanted:
        wanted.add("document")
    filler = _FieldFiller(source)
    with open_input(path) as file:
        try:
            seekable = file if file.seekable() else io.BytesIO(file.read())
            for table in _at_sentence_ends(_batches(seekable, source, wanted)):
                part = WordTable(table, _checked_bounds(table, source, line), line)
                yield filler.filled(part) if "fields" in wanted else part
                line += len(table)
        except (pyarrow.ArrowException, OSError, KeyError, UnicodeError):
            raise InputError.at(source, line, "this is not Parquet, or it is damaged") from None


def read_parquet(path: PathLike) -> Iterator[Sentence]:
    """The file's sentences. A sentence's `line` is the number of its first row."""
    source, document, is_marked = source_name(path), None, False
    for part in read_tables(path, [*SENTENCE_COLUMNS, "fields"]):
        firsts = part.bounds[:-1]
        names = decoded(part.table["document"].take(firsts))
        sentences = sentences_at(part, np.arange(len(firsts)))
        for first, name, sentence in zip(firsts.tolist(), names, sentences, strict=True):
            sentence.source, sentence.line = source, part.first_line + first
            if FIELDS_PLACEHOLDER in sentence.comments:
                place = sentence.comments.index(FIELDS_PLACEHOLDER)
                sentence.comments[place] = fields_comment(fields_at(part, first))
            # Another program may have dropped the comments that open a document.
            if is_marked and name != document and not starts_document(sentence):
                sentence.comments[:0] = opening_comments(name, fields_at(part, first))
            document, is_marked = name, is_marked or starts_document(sentence)
            check_sentence(sentence)
            yield sentence


def sentences_at(part: WordTable, numbers: np.ndarray) -> Iterator[Sentence]:
    """The sentences at these positions in the part, which must have the SENTENCE_COLUMNS."""
    for start in range(0, len(numbers), _SENTENCES_AT_A_TIME):
        block = numbers[start : start + _SENTENCES_AT_A_TIME]
        firsts, ends = part.bounds[block], part.bounds[block + 1]
        rows = np.concatenate(list(map(np.arange, firsts, ends)))
        columns = (decoded(part.table[name].take(rows)) for name in Row._fields)
        words = list(map(_to_row, zip(*columns, strict=True)))
        lists = (part.table[name].take(firsts).to_pylist() for name in ("comments", "other_rows"))
        spans = pairwise([0, *(ends - firsts).cumsum().tolist()])
        for (first, end), comments, others in zip(spans, *lists, strict=True):
            own = words[first:end]
            if others:
                cells = ([other[name] for name in Row._fields] for other in others)
                own = in_file_order([*own, *map(_to_row, cells)])
            yield Sentence(list(comments or ()), own)


def fields_at(part: WordTable, row: int) -> dict[str, Any]:
    """The fields of the document that this row of the part belongs to."""
    return load_fields(part.table["fields"][row].as_py())


def decoded(column: Any) -> list[Any]:
    """The column as a Python list. `to_pylist` alone is slow on a dictionary-encoded column."""
    array = column.combine_chunks() if hasattr(column, "combine_chunks") else column
    return (array.dictionary_decode() if hasattr(array, "dictionary") else array).to_pylist()


def why_no_parses(path: PathLike) -> NotTextError | None:
    """The error that says why, if the Parquet file holds none of our parses or PyArrow is missing.

    A file with any other fault gives None here, and is reported when it is read.
    """
    try:
        next(read_tables(path, ()), None)
    except NotTextError as error:
        return error
    except PipelineError as error:
        return NotTextError(f"{path}: {error}")
    except (InputError, OSError):
        pass
    return None


def _to_row(cells: Any) -> Row:
    return Row._make([BLANK if cell is None else str(cell) for cell in cells])


def _batches(file: Any, source: str, wanted: set[str]) -> Iterator[Any]:
    """Tables that may end inside a sentence. Each page's checksum is verified, if it has one."""
    import pyarrow
    from pyarrow.parquet import ParquetFile, read_metadata

    metadata = read_metadata(file)
    _check_format(source, metadata)
    paths = [metadata.schema.column(number).path for number in range(metadata.num_columns)]
    paths = [path for path in paths if _is_wanted(path, wanted)]
    coded = [path for path in paths if "." not in path or path.endswith(".label")]
    reader = ParquetFile(
        file,
        metadata=metadata,
        read_dictionary=coded,
        page_checksum_verification=True,
        pre_buffer=False,
    )
    n_rows, schema = 0, corpus_schema()
    for group in range(metadata.num_row_groups):
        for batch in reader.iter_batches(_TABLE_WORDS, [group], paths):
            batch.validate(full=True)  # no checksum covers a page's header
            named = zip(batch.schema.names, batch.columns, strict=True)
            columns = {name: _as_ours(own, schema.field(name).type) for name, own in named}
            n_rows += len(batch)
            yield pyarrow.table(columns)
    if n_rows != metadata.num_rows:
        raise OSError


def _check_format(source: str, metadata: Any) -> None:
    """Refuse a file of a newer format, and one that lacks any column of `corpus_schema`."""
    stored = (metadata.metadata or {}).get(FORMAT_KEY, b"")
    if stored.isdigit() and int(stored) > CORPUS_FORMAT:
        raise InputError(
            f"{source}: the corpus has format {int(stored)}, and this spacy_arcparse reads formats "
            f"up to {CORPUS_FORMAT}; upgrade spacy_arcparse"
        )
    names = metadata.schema.to_arrow_schema().names
    missing = [name for name in corpus_schema().names if name not in names]
    if "form" in missing and "deprel" in missing:
        cause = "this Parquet file holds no parses that `arcparse` wrote; for its text, use CSV"
        raise NotTextError(f"{source}: {cause}")
    if missing:
        raise InputError(f"{source}: the corpus has lost these columns: {', '.join(missing)}")


def _is_wanted(path: str, wanted: set[str]) -> bool:
    """Whether to read this Parquet column. A list's field is like `edges.list.element.label`."""
    name, *inner = path.split(".")
    return name in wanted or (bool(inner) and f"{name}.{inner[-1]}" in wanted)


def _as_ours(column: Any, our_type: Any) -> Any:
    """The column in the type that we read, whatever type another program has given it.

    For example, pandas turns integers with gaps into floats, and an empty column into nulls.
    """
    import pyarrow

    if pyarrow.types.is_list(our_type):
        is_typeless = column.null_count == len(column) or not len(column.flatten())
        return pyarrow.nulls(len(column), our_type) if is_typeless else column
    if our_type != pyarrow.string():
        return column.cast(our_type)
    if not pyarrow.types.is_dictionary(column.type):
        column = column.cast(our_type).dictionary_encode()
    return column.cast(pyarrow.dictionary(pyarrow.int32(), our_type))


def _at_sentence_ends(tables: Iterator[Any]) -> Iterator[Any]:
    """The same rows in tables of whole sentences. A sentence that was cut goes to the later one."""
    held = None
    for table in filter(len, tables):
        if held is not None and table["id"][0].as_py() != 1:
            start = max(len(held) - max(held["id"][-1].as_py() or 0, 0), 0)
            held, table = held.slice(0, start), _joined(held.slice(start), table)
        if held is not None and len(held):
            yield held
        held = table
    if held is not None:
        yield held


def _joined(first: Any, second: Any) -> Any:
    import pyarrow

    def joined(name: str) -> Any:
        parts = [table[name].combine_chunks() for table in (first, second)]
        if pyarrow.types.is_dictionary(parts[0].type):
            return pyarrow.chunked_array(parts).unify_dictionaries().combine_chunks()
        ours = corpus_schema().field(name).type
        is_list = pyarrow.types.is_list(ours)
        return pyarrow.concat_arrays([part.cast(ours) if is_list else part for part in parts])

    return pyarrow.table({name: joined(name) for name in first.column_names})


def _checked_bounds(table: Any, source: str, first_line: int) -> np.ndarray:
    """The `WordTable.bounds` of the table. Raises InputError if a sentence is not whole."""
    ids, heads, numbers = (
        table[name].fill_null(0).to_numpy() for name in ("id", "head", "sentence")
    )
    bounds = np.append(np.flatnonzero(ids == 1), len(ids))
    is_wrong = (ids != 1) & (np.diff(ids, prepend=ids[0]) != 1) | (ids > MAX_SENTENCE_WORDS)
    is_wrong |= (ids != 1) & (np.diff(numbers, prepend=numbers[0]) != 0)
    if not is_wrong.any():
        is_wrong = (heads < 0) | (heads > np.diff(bounds).repeat(np.diff(bounds)))
    if is_wrong.any():
        cause = "the sentence has lost words, or their order; filter and sort only whole sentences"
        raise InputError.at(source, first_line + int(is_wrong.argmax()), cause)
    return bounds


class _FieldFiller:
    """Gives each word the fields that stand on its document's first word, without copying them.

    A document may go on from one part into the next, so the parts must come in order.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._latest: tuple[str | None, str] | None = None  # a document's ID, and its fields

    def filled(self, part: WordTable) -> WordTable:
        import pyarrow

        fields, documents = (part.table[name].combine_chunks() for name in ("fields", "document"))
        codes, names = (own.indices.fill_null(-1).to_numpy() for own in (fields, documents))
        holders = np.maximum.accumulate(np.where(codes < 0, -1, np.arange(len(codes))))
        is_lost = names != names[holders.clip(0)]
        name, earlier = self._latest or (None, "")
        is_lost[0] = holders[0] < 0 and not (earlier and documents[0].as_py() == name)
        if is_lost.any():
            cause = "the document has lost its first word, which has its fields; keep that sentence"
            raise InputError.at(self._source, part.first_line + int(is_lost.argmax()), cause)
        values = pyarrow.concat_arrays([fields.dictionary, pyarrow.array([earlier or "{}"])])
        indices = np.where(holders < 0, len(values) - 1, codes[holders]).astype(np.int32)
        filled = pyarrow.DictionaryArray.from_arrays(indices, values)
        self._latest = documents[-1].as_py(), filled[-1].as_py()
        place = part.table.column_names.index("fields")
        return part._replace(table=part.table.set_column(place, "fields", filled))
