"""Which format a file is read in, by its name and by what the user has said.

The reader for a format is chosen elsewhere: in `jobs/reading.py` for text to be parsed, and in
`parses.py` for stored parses.
"""

from typing import NamedTuple

from .conllu import CONLLU_EXTENSIONS
from .records import Columns
from .streams import extension_of
from .table_layout import TableOptions

TEXT_FORMATS = ("text", "paragraphs", "lines", "markdown", "csv", "tsv")
# A "jsonl" file may hold either parses or texts, though it is listed only here.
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
    table: TableOptions = TableOptions()
    model_language: str | None = None  # the language of --model, if a language column is given too

    def format_of(self, path: str, default: str = "conllu") -> str:
        """The format that the user has named, or else that of the extension, or else `default`."""
        return self.format or _EXTENSIONS.get(extension_of(path), default)
