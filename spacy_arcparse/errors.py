"""The error for input that we refuse."""


class InputError(ValueError):
    """Bad input, told as `file:line: cause`."""

    @classmethod
    def at(cls, source: str, line: int, cause: str) -> "InputError":
        return cls(f"{source}:{line}: {cause}")
