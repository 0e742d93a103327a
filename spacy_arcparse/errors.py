"""The errors and warnings that the command line reports in one line, without a traceback."""


class InputError(ValueError):
    """The input is bad. Where the place is known, the message reads `file:line: cause`."""

    @classmethod
    def at(cls, source: str, line: int, cause: str) -> "InputError":
        return cls(f"{source}:{line}: {cause}")


class InputWarning(UserWarning):
    """The user should know of a guess about the input, or of a part that was passed over."""


class PipelineError(ValueError):
    """A pipeline cannot run as it is put together or stored, or a package it needs is missing."""


def check_unicode(text: str) -> None:
    """Refuse half of a surrogate pair, which spaCy cannot store."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"character {error.start} of the text, U+{ord(text[error.start]):04X}, is a lone "
            "surrogate; the text was cut or decoded wrongly"
        ) from None
