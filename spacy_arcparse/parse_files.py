"""Choosing the files of a folder that hold parses, so that each parse is read once.

The files that are yet to be parsed are chosen by `files/folders.py`.

People keep a corpus in several formats side by side, and leave a joined file beside its parts. So
of files that differ only in their extension, the newest is read. A file is also left out if all its
sentences stand in other files.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from .errors import InputError
from .files.listing import list_files, pass_over
from .files.parquet_reading import read_tables, why_no_parses
from .files.parsed_records import NotParsedError
from .files.reading import TREEBANK_FORMATS, Reading
from .files.streams import STANDARD_STREAM, PathLike, without_compression
from .parses import read_treebank
from .treebank.documents import id_in
from .treebank.sentence import comment_value


def parse_files_in(path: PathLike, reading: Reading, but: PathLike | None = None) -> list[str]:
    """The path itself, or the files with parses in that folder, except those under `but`.

    A warning names each other file that is left out, and says why.
    """
    if path == STANDARD_STREAM or not Path(path).is_dir():
        return [str(path)]
    by_stem = defaultdict(list)
    for file in map(str, list_files(Path(path), but)):
        if refusal := _why_no_parses(file, reading):
            pass_over(refusal)
        else:
            by_stem[without_compression(Path(file)).with_suffix("")].append(file)
    newest = []
    for twins in by_stem.values():
        *older, kept = sorted(twins, key=_newness)
        newest.append(kept)
        for file in older:
            pass_over(f"{file}: {Path(kept).name} has the same name, and is not older")
    if not newest:
        raise InputError(
            f"{path}: the folder has no files with parses, such as .conllu or .parquet"
        )
    return sorted(_without_repeats(newest, reading) if newest[1:] else newest, key=Path)


def _newness(file: str) -> tuple[int, bool]:
    """A key that sorts the newest file last. In a tie Parquet wins, as it is faster to read."""
    return os.stat(file).st_mtime_ns, file.endswith(".parquet")


def _why_no_parses(file: str, reading: Reading) -> str | None:
    file_format = reading.format_of(file, "text")
    if file_format not in TREEBANK_FORMATS:
        return f"{file}: its name is not that of a file with parses"
    if file_format == "parquet":
        return str(why_no_parses(file) or "")
    if file_format == "jsonl":
        with suppress(InputError):  # any other fault is reported when the file is read
            try:
                next(read_treebank(file, reading), None)
            except NotParsedError as error:
                return str(error)
    return None


def _without_repeats(files: list[str], reading: Reading) -> list[str]:
    """The files, without any whose sentences all stand in others.

    That happens after `arcparse convert DIR DIR/all.parquet`. Of two copies, the newer stays. Of a
    joined file and its parts, the parts stay, since they are what people change. A file that holds
    all of another and also sentences that no other has raises InputError.
    """
    keys = {file: np.fromiter(_sentence_keys(file, reading), np.int64) for file in files}
    kept = sorted((file for file in files if len(keys[file])), key=_newness)
    firsts = np.array([keys[file][0] for file in kept])
    left_out: set[str] = set()
    for file in sorted(kept, key=lambda own: -len(keys[own])):
        maybe = (kept[number] for number in np.flatnonzero(np.isin(firsts, keys[file])))
        others = (other for other in maybe if other != file and other not in left_out)
        if not (parts := [other for other in others if np.isin(keys[other], keys[file]).all()]):
            continue
        if not np.isin(keys[file], np.concatenate([keys[part] for part in parts])).all():
            raise InputError(
                f"{file}: it has all the sentences of {parts[0]}, and some that no other file has; "
                "move one of the two out of the folder, or they would count twice"
            )
        where = f"{parts[0]} and others" if len(parts) > 1 else parts[0]
        pass_over(f"{file}: its sentences stand in {where} too")
        left_out.add(file)
    return [file for file in files if file not in left_out]


def _sentence_keys(file: str, reading: Reading) -> Iterator[int]:
    """A hash of each sentence's words and IDs. A bad sentence is skipped, and reported later."""
    if reading.format_of(file) != "parquet":
        for sentence in read_treebank(file, reading, on_invalid=lambda _: None):
            yield _key(sentence.comments, "\t".join(word.form for word in sentence.words))
        return
    import pyarrow
    import pyarrow.compute

    for table, bounds, _ in read_tables(file, ["comments", "form"]):
        forms = table["form"].combine_chunks().dictionary_decode()
        texts = pyarrow.compute.binary_join(pyarrow.ListArray.from_arrays(bounds, forms), "\t")
        comments = table["comments"].take(bounds[:-1]).to_pylist()
        yield from map(_key, comments, texts.to_pylist())


def _key(comments: list[str] | None, forms: str) -> int:
    return hash((id_in(comments or ()), comment_value(comments or (), "sent_id"), forms))
