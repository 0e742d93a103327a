"""What the commands share in reading their input."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..pretrained.catalogue import DEFAULT, NAMES, why_unknown
from ..treebank.reader import OnInvalid, read_sentences
from ..treebank.sentence import Sentence

if TYPE_CHECKING:
    from spacy.language import Language

TREEBANK_FORMATS = ("conllu", "conllx", "spacy")
_EXTENSIONS = {".conllu": "conllu", ".conll": "conllu", ".conllx": "conllx", ".spacy": "spacy"}


def add_format_option(
    parser: argparse.ArgumentParser, formats: Sequence[str] = TREEBANK_FORMATS
) -> None:
    parser.add_argument(
        "--input-format", choices=formats, help=f"default: by the extension, else {formats[0]}"
    )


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


def format_of(path: str, chosen: str | None, default: str = "conllu") -> str:
    return chosen or _EXTENSIONS.get(Path(path).suffix.lower(), default)


def read_treebank(
    path: str, chosen_format: str | None, on_invalid: OnInvalid | None = None
) -> Iterator[Sentence]:
    input_format = format_of(path, chosen_format)
    if input_format != "spacy":
        return read_sentences(path, conllx=input_format == "conllx", on_invalid=on_invalid)
    from spacy.vocab import Vocab

    from ..doc.files import read_doc_bin
    from ..doc.to_treebank import docs_to_sentences

    return docs_to_sentences(read_doc_bin(path, Vocab()), source=path)


def check_first(path: str, read: Callable[[], Iterator[object]]) -> None:
    """Read a file through, so that a late fault is told before any work or output."""
    if path != "-" and not Path(path).is_fifo() and not Path(path).is_char_device():
        for _ in read():
            pass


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
    return name in NAMES and not Path(name, "config.cfg").is_file() and not _is_installed(name)


def load_pipeline(name: str | None, **settings: Any) -> "Language":
    """`spacy.load`'s keywords follow."""
    is_ours = name is None or is_in_catalogue(name)
    name = DEFAULT if name is None else name
    if not (is_ours or Path(name).exists() or _is_installed(name) or name.startswith("blank:")):
        raise InputError(
            f"{name}: cannot load this pipeline: it is no folder and no installed package, and "
            f"{why_unknown(name)}"
        )

    from ..pretrained.loading import load, load_ready

    with loading(name):
        return load(name, **settings) if is_ours else load_ready(name, **settings)


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot load this pipeline: {cause}") from None


def _is_installed(name: str) -> bool:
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
