"""What the commands share in reading their input."""

import argparse
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError, InputWarning
from ..files.conllu import CONLLU_EXTENSIONS, read_sentences
from ..files.kinds import why_no_text
from ..files.parquet import read_parquet, why_no_parses
from ..files.records import Columns, read_parses
from ..files.streams import STANDARD_STREAM, extension_of, read_lines, source_name
from ..pretrained.catalogue import DEFAULT, NAMES, describe, why_unknown
from ..treebank.reader import OnInvalid
from ..treebank.sentence import Sentence

if TYPE_CHECKING:
    from spacy.language import Language

TREEBANK_FORMATS = ("conllu", "conllx", "spacy", "jsonl", "parquet")
_EXTENSIONS = {
    **dict.fromkeys(CONLLU_EXTENSIONS, "conllu"),
    **dict.fromkeys(("jsonl", "ndjson"), "jsonl"),
    **dict.fromkeys(("md", "markdown"), "markdown"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    "csv": "csv",
    "parquet": "parquet",
    "conllx": "conllx",
    "spacy": "spacy",
}


class Reading(NamedTuple):
    """What the user has said of the input files."""

    format: str | None = None
    encoding: str | None = None
    columns: Columns = Columns()
    model_language: str | None = None  # that of --model, beside a language column

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Reading":
        columns = Columns(*(getattr(arguments, f"{name}_column", None) for name in Columns._fields))
        language = language_of(arguments.model) if columns.language and arguments.model else None
        return cls(arguments.input_format, arguments.encoding, columns, language)

    def format_of(self, path: str, default: str = "conllu") -> str:
        return self.format or _EXTENSIONS.get(extension_of(path), default)


def add_format_option(
    parser: argparse.ArgumentParser, formats: Sequence[str] = TREEBANK_FORMATS
) -> None:
    parser.add_argument(
        "--input-format", choices=formats, help=f"default: by the extension, else {formats[0]}"
    )
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="of the input; default: as the file looks",
    )


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}") from None
    return name


def add_skip_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip-invalid", action="store_true", help="leave out bad sentences and count them"
    )


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME_OR_DIR", help="see `arcparse models`; default: en")


def add_gpu_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpu-id", type=int, default=-1, metavar="N", help="default: the CPU")


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        import spacy

        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"cannot use GPU {gpu_id}: {error}") from None


def files_in(path: str, output: str | Path, reading: Reading) -> list[str]:
    """The path itself, or the files in that folder and below it, but for hidden ones and ours.

    A file there that is no text is named and passed over.
    """
    if path == STANDARD_STREAM or not Path(path).is_dir():
        return [path]
    files = []
    for file in map(str, sorted(_walk(Path(path), Path(output).resolve()))):
        by_name = None if reading.format else reading.format_of(file, "text")
        refusal = why_no_text(file, reading.encoding) if by_name == "text" else None
        refusal = why_no_parses(file) if by_name == "parquet" else refusal
        if refusal:
            print(f"{refusal} (passed over)", file=sys.stderr)
        else:
            files.append(file)
    return files


def _walk(folder: Path, output: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links to folders are followed, but for those that lead back up."""
    if (real := folder.resolve()) in above:
        return
    for entry in folder.iterdir():
        if entry.name.startswith(".") or Path(os.path.realpath(entry)).is_relative_to(output):
            continue
        yield from _walk(entry, output, (*above, real)) if entry.is_dir() else [entry]


def read_treebank(
    path: str, reading: Reading | None = None, on_invalid: OnInvalid | None = None
) -> Iterator[Sentence]:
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

    from ..doc.files import read_doc_bin
    from ..doc.to_treebank import docs_to_sentences

    return docs_to_sentences(read_doc_bin(path, Vocab()), source=path)


def check_first(path: str, read: Callable[[], Iterator[object]]) -> None:
    """Read a file through, so that a late fault is told before any work or output."""
    if path != "-" and not Path(path).is_fifo() and not Path(path).is_char_device():
        for _ in read():
            pass


@contextmanager
def warnings_told_plainly() -> Iterator[None]:
    """Those about the input. Each is told once, though a file is read twice."""
    show_others, told = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, InputWarning):
            show_others(message, category, *place, **more)
        elif str(message) not in told:
            told.add(str(message))
            print(message, file=sys.stderr)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show
        yield


class Skipped:
    """Counts the sentences that --skip-invalid leaves out."""

    def __init__(self, enabled: bool) -> None:
        self.count = 0
        self.handler: OnInvalid | None = self._skip if enabled else None

    def _skip(self, error: InputError) -> None:
        self.count += 1
        print(f"{error} (skipped)", file=sys.stderr)

    def report(self) -> None:
        if self.count:
            print(f"skipped {self.count} invalid sentence{'s' * (self.count > 1)}", file=sys.stderr)


def is_in_catalogue(name: str) -> bool:
    """A pipeline's folder or an installed package of the same name comes first."""
    return name in NAMES and not Path(name, "config.cfg").is_file() and not is_installed(name)


def load_pipeline(name: str | None, **settings: Any) -> "Language":
    """`spacy.load`'s keywords follow."""
    is_ours = name is None or is_in_catalogue(name)
    name = DEFAULT if name is None else name
    if not (is_ours or Path(name).exists() or is_installed(name) or name.startswith("blank:")):
        raise InputError(
            f"{name}: cannot load this pipeline: it is no folder and no installed package, and "
            f"{why_unknown(name)}"
        )

    import spacy

    from ..pretrained.loading import load, made_ready

    with loading(name):
        return load(name, **settings) if is_ours else made_ready(spacy.load(name, **settings))


def language_of(name: str | None) -> str:
    """Of a pipeline, without loading its networks."""
    if name is None or is_in_catalogue(name):
        return describe(name or DEFAULT).language
    return str(load_pipeline(name, exclude=["tokenizer"], config={"nlp.pipeline": []}).lang)


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot load this pipeline: {cause}") from None


def is_installed(name: str) -> bool:
    return bool(name) and any(distributions(name=name))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def unquoted(arguments: Sequence[str] | None = None) -> list[str]:
    """The program's arguments. On Windows, `spacy project` hands on the quotes around a path."""
    return [
        argument[1:-1] if len(argument) > 1 and argument[0] == argument[-1] == '"' else argument
        for argument in (sys.argv[1:] if arguments is None else arguments)
    ]
