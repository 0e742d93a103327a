"""The errors that the command line tells without a traceback."""


class InputError(ValueError):
    """Bad input, told as `file:line: cause`."""

    @classmethod
    def at(cls, source: str, line: int, cause: str) -> "InputError":
        return cls(f"{source}:{line}: {cause}")


class InputWarning(UserWarning):
    """A guess about the input that the user should know of, told as `file:line: warning: ...`."""


class PipelineError(ValueError):
    """A pipeline that cannot run as it is put together."""


def check_unicode(text: str) -> None:
    """Refuse half of a surrogate pair, which spaCy cannot store."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"character {error.start} of the text, U+{ord(text[error.start]):04X}, is a lone "
            "surrogate; the text was cut or decoded wrongly"
        ) from None
