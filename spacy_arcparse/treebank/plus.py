"""Reading CoNLL-U Plus, whose first line names its columns, by turning it into CoNLL-U."""

from collections.abc import Iterator

from ..errors import InputError
from .sentence import BLANK, Lines, Row, comment_value

_STANDARD = [name.upper() for name in Row._fields]


def in_standard_columns(lines: Lines, source: str) -> Iterator[tuple[int, str]]:
    """The lines as CoNLL-U. A standard column that the file lacks is blank, and any further column
    goes to MISC. Plain CoNLL-U passes through unchanged."""
    names, word = _STANDARD, 0
    for number, line in lines:
        if "global.columns" in line and (header := comment_value([line], "global.columns")):
            if "FORM" not in (names := header.split()) or len(set(names)) < len(names):
                raise InputError.at(source, number, "global.columns needs FORM, and each name once")
            if names == _STANDARD:
                names = _STANDARD  # the same object, for the quick test below
                yield number, line
        elif names is _STANDARD:
            yield number, line
        elif not line.strip() or (line.startswith("#") and "\t" not in line):
            word = 0
            yield number, line
        elif len(values := line.rstrip("\r\n \t").split("\t")) == len(names):
            word += 1
            yield number, _standard_row({"ID": str(word)} | dict(zip(names, values, strict=True)))
        else:
            cause = f"global.columns names {len(names)} columns, and this line has {len(values)}"
            raise InputError.at(source, number, cause)


def _standard_row(values: dict[str, str]) -> str:
    *columns, misc = (values.pop(name, BLANK) for name in _STANDARD)
    further = (
        f"{name}={value.replace('|', '%7C')}" for name, value in values.items() if value != BLANK
    )
    own = [] if misc == BLANK else [misc]
    return "\t".join([*columns, "|".join([*own, *further]) or BLANK])
