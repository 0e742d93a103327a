"""The errors that the command line tells without a traceback."""


class InputError(ValueError):
    """Bad input, told as `file:line: cause`."""

    @classmethod
    def at(cls, source: str, line: int, cause: str) -> "InputError":
        return cls(f"{source}:{line}: {cause}")


class PipelineError(ValueError):
    """A pipeline that cannot run as it is put together."""
