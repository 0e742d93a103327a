"""How the parts of a trained pipeline are stored: with a format version and a checksum."""

import lzma
import zlib
from typing import Any

import srsly

from .errors import PipelineError

# Format 2 added the checksums, and lets a pipe carry its encoder. In format 3, the lemmatizer and
# the tokenizer consult a dictionary. In format 4, a parser's calibration holds its threshold for
# sentence boundaries.
PIPELINE_FORMAT = 4


def check_format(stored: int) -> None:
    """Raise PipelineError if a part was stored by a release with a newer format."""
    if stored > PIPELINE_FORMAT:
        raise PipelineError(
            f"This pipeline has format {stored}, and this spacy_arcparse reads formats up to "
            f"{PIPELINE_FORMAT}. Upgrade spacy_arcparse."
        )


def damaged(part: str, cause: object) -> PipelineError:
    return PipelineError(f"{part} is damaged: {cause}. Copy or install the pipeline again.")


def pack(record: dict[str, Any], *, compress: bool = False) -> bytes:
    """The record as msgpack, in a wrapper with the format version and a checksum."""
    content = srsly.msgpack_dumps(record)
    content = lzma.compress(content) if compress else content
    return srsly.msgpack_dumps(
        {
            "format": PIPELINE_FORMAT,
            "checksum": zlib.crc32(content),
            "content": content,
            "xz": compress,
        }
    )


def unpack(data: bytes, part: str) -> dict[str, Any]:
    """The record that `pack` stored. `part` names it in the error if the data is damaged.

    In format 1 the record stands bare, without a wrapper or a checksum.
    """
    try:
        stored = dict(srsly.msgpack_loads(data))
    except (ValueError, TypeError):
        raise damaged(part, "it cannot be read") from None
    check_format(version := stored.get("format", 1))
    if version == 1 and "checksum" not in stored:
        return stored
    if zlib.crc32(stored.get("content", b"")) != stored.get("checksum"):
        raise damaged(part, "its checksum is wrong")
    return srsly.msgpack_loads(
        lzma.decompress(stored["content"]) if stored.get("xz") else stored["content"]
    )
