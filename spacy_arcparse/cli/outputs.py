"""What the commands share in writing sentences and pipelines."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..files.conllu import write_sentences
from ..files.parquet import write_parquet
from ..files.records import WORD_COLUMNS, to_record, word_rows
from ..files.streams import PathLike, drafts_in
from ..files.writing import write_csv, write_json_lines
from ..treebank.documents import documents
from ..treebank.sentence import Sentence

SENTENCE_FORMATS = ("conllu", "jsonl", "csv", "parquet", "spacy")


def add_format_option(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument(
        "--output-format", choices=formats, help=f"default: by the extension, else {formats[0]}"
    )


def write(sentences: Iterable[Sentence], path: PathLike, output_format: str) -> None:
    """In one of SENTENCE_FORMATS. A sentence without rows stands for an empty document."""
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

    from ..doc.files import write_doc_bin
    from ..doc.from_treebank import restore_doc

    vocab = Vocab()
    write_doc_bin((restore_doc(vocab, list(own.sentences)) for own in documents(sentences)), path)


def add_pipeline_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR", help="a folder to be made")
    parser.add_argument("--force", action="store_true", help="replace a pipeline that is there")


@contextmanager
def new_pipeline(output: Path, force: bool) -> Iterator[Path]:
    """A path in a scratch folder. What is saved there takes the output's place once it is whole."""
    is_replaced = force and (output / "config.cfg").is_file()
    if output.exists() and not is_replaced:
        raise InputError(f"{output}: this exists already; --force replaces a pipeline")
    output.parent.mkdir(parents=True, exist_ok=True)
    with drafts_in(output.parent) as folder:
        yield (draft := Path(folder, "model"))
        if is_replaced:
            output.rename(Path(folder, "old"))
        draft.rename(output)
