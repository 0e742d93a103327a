"""Choosing those files of a folder that a pipeline can parse."""

from pathlib import Path

from .kinds import why_no_text
from .listing import list_files, pass_over
from .parquet_reading import why_no_parses
from .reading import Reading
from .streams import STANDARD_STREAM


def files_in(path: str, output: str | Path, reading: Reading) -> list[str]:
    """The files to parse: the path itself, or those in that folder that can be parsed.

    A warning names each file that cannot. What lies in `output` is left out too, so that a command
    does not read its own results.
    """
    if path == STANDARD_STREAM or not Path(path).is_dir():
        return [path]
    files = []
    for file in map(str, list_files(Path(path), but=output)):
        by_name = None if reading.format else reading.format_of(file, "text")
        refusal = None
        if by_name == "text":
            refusal = why_no_text(file, reading.encoding)
        elif by_name == "parquet":
            refusal = why_no_parses(file)
        if refusal:
            pass_over(str(refusal))
        else:
            files.append(file)
    return files
