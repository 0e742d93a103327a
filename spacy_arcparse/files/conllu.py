"""Reading and writing CoNLL-U files. The format itself is defined in `treebank/`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..treebank.reader import OnInvalid, sentences_in
from ..treebank.sentence import Sentence
from .listing import list_files
from .streams import PathLike, extension_of, open_output, read_lines, source_name

CONLLU_EXTENSIONS = ("conllu", "conll", "conllup", "cupt")


def conllu_files_in(folder: Path) -> list[Path]:
    return [file for file in list_files(folder) if extension_of(file) in CONLLU_EXTENSIONS]


def read_sentences(
    path: PathLike,
    *,
    conllx: bool = False,
    encoding: str | None = None,
    sound_graphs: bool = False,
    on_invalid: OnInvalid | None = None,
) -> Iterator[Sentence]:
    """The file's sentences. A bad one raises InputError, or goes to `on_invalid` if that is given.

    With `sound_graphs`, a sentence is also bad if its enhanced graph names a node that it lacks, or
    does not reach all its nodes.
    """
    lines, source = read_lines(path, encoding), source_name(path)
    return sentences_in(lines, source, conllx, sound_graphs, on_invalid)


def write_sentences(sentences: Iterable[Sentence], path: PathLike) -> None:
    with open_output(path) as file:
        for sentence in sentences:
            file.write(str(sentence).encode())
