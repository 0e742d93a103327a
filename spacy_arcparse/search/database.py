"""A corpus as the table `words` in DuckDB, which reads its Parquet files where they lie."""

import glob
import os
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any

from ..errors import InputError
from ..extras import require_corpus_extra
from ..files import parquet
from ..files.conllu import CONLLU_EXTENSIONS, read_sentences
from ..files.streams import PathLike, extension_of, files_in, source_name, without_compression

_SETTINGS: dict[str, Any] = {
    # Nothing is fetched, and what does not fit in memory goes to the scratch folder.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "512MB",
    "threads": min(os.cpu_count() or 1, 4),
    # In the pattern's order, each join is on a word. In another, it may be on the sentence alone.
    "disabled_optimizers": "join_order",
}
_FETCHED_ROWS = 2000


class Database:
    """In `words`, the column `sentence` is distinct across files, and in their order."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        require_corpus_extra("A search")
        import duckdb

        self.source, scratch = source_name(path), mkdtemp(prefix="arcparse-")
        self._remove_scratch = weakref.finalize(self, rmtree, scratch, ignore_errors=True)
        self._connection = duckdb.connect(config=_SETTINGS | {"temp_directory": scratch})
        self._connection.execute("SET enable_progress_bar = false")
        files = []
        for number, file in enumerate(_files_in(path)):
            if Path(file).suffix.lower() != ".parquet":
                file = _converted(file, Path(scratch, f"{number}.parquet"), encoding)
            files.append(literal(glob.escape(os.path.abspath(file))))
            self._check_format(files[-1], str(file))
        self._connection.execute(
            "CREATE VIEW words AS"
            " SELECT * REPLACE ((file_index::BIGINT << 40) + sentence AS sentence)"
            f" FROM read_parquet([{', '.join(files)}], hive_partitioning = false)"
        )

    def close(self) -> None:
        import duckdb

        with suppress(duckdb.Error):  # an interrupted query may not have ended yet
            self._connection.close()
        self._remove_scratch()

    def rows(self, sql: str) -> Iterator[tuple[Any, ...]]:
        import duckdb

        # In a thread, since DuckDB would swallow what a signal raises in this one.
        cursor, thread = self._connection.cursor(), ThreadPoolExecutor(1)
        try:
            thread.submit(cursor.execute, sql).result()
            while rows := thread.submit(cursor.fetchmany, _FETCHED_ROWS).result():
                yield from rows
        except duckdb.Error as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self.source}: it cannot be searched: {cause}") from None
        finally:
            with suppress(duckdb.Error):  # the corpus was closed first
                cursor.interrupt()
                thread.submit(cursor.close).result()
            thread.shutdown(wait=False)

    def column(self, sql: str) -> list[Any]:
        return [value for (value,) in self.rows(sql)]

    @cached_property
    def field_names(self) -> list[str]:
        names = "SELECT unnest(json_keys(fields)) FROM (SELECT DISTINCT fields FROM words)"
        return self.column(f"SELECT DISTINCT * FROM ({names}) ORDER BY ALL")

    def _check_format(self, file: str, name: str) -> None:
        key = literal(parquet.FORMAT_KEY.decode())
        try:
            stored = self.column(
                f"SELECT value FROM parquet_kv_metadata({file}) WHERE key = encode({key})"
            )
        except InputError:
            raise InputError(f"{name}: this is not Parquet, or it is damaged") from None
        parquet.check_format(name, next(iter(stored), None))


def literal(text: str) -> str:
    """The text as an SQL expression. It is spelt in hexadecimal digits, so none of it can act."""
    return f"decode(from_hex('{text.encode(errors='surrogateescape').hex()}'))"


def _files_in(path: PathLike) -> list[PathLike]:
    """Of two files in a folder that differ only in their extension, the Parquet is read."""
    if not Path(path).is_dir():
        if extension_of(path) == "parquet":
            os.stat(path)  # for the system's own words on a missing file
        return [path]
    by_stem: dict[Path, PathLike] = {}
    for extensions in (("parquet",), CONLLU_EXTENSIONS):
        for file in files_in(Path(path), extensions):
            by_stem.setdefault(without_compression(file).with_suffix(""), file)
    if not by_stem:
        raise InputError(f"{path}: the folder has no .parquet or .conllu files")
    return [by_stem[stem] for stem in sorted(by_stem)]


def _converted(file: PathLike, target: Path, encoding: str | None) -> Path:
    if (extension := extension_of(file)) in ("txt", "md", "csv", "tsv", "jsonl", "spacy"):
        cause = "a corpus is Parquet or CoNLL-U, as `arcparse parse` and `convert` write it"
        raise InputError(f"{file}: {cause}")
    is_packed = extension == "parquet"
    sentences = parquet.read_parquet(file) if is_packed else read_sentences(file, encoding=encoding)
    parquet.write_parquet(sentences, target)
    return target
