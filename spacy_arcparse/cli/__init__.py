"""The `arcparse` command. Each subcommand imports spaCy only if it runs and needs it."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from ..errors import InputError, PipelineError
from ..jobs.faults import warnings_told_plainly
from . import (
    adapt,
    analyze,
    calibrate,
    clauses,
    compress,
    convert,
    count,
    distill,
    download,
    evaluate,
    export,
    models,
    oracle,
    package,
    parse,
    parse_corpus,
    render,
    search,
    specialize,
    train,
)
from .options import unquoted

_PACKAGE = "spacy_arcparse"
_COMMANDS = (
    parse,
    parse_corpus,
    clauses,
    search,
    count,
    models,
    download,
    convert,
    evaluate,
    oracle,
    analyze,
    render,
    train,
    specialize,
    distill,
    adapt,
    calibrate,
    export,
    compress,
    package,
)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="arcparse", description="Dependency trees and graphs.")
    parser.add_argument("--version", action="version", version=f"arcparse {version(_PACKAGE)}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2].replace("_", "-")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments, unknown = parser.parse_known_args(unquoted(argv))
    if unknown and "overrides" not in arguments:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.overrides = unknown
    # As an exception, so that an unfinished output is removed.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with warnings_told_plainly():
            arguments.run(arguments)
        sys.stdout.flush()
    except (InputError, PipelineError) as error:
        sys.exit(str(error))
    except BrokenPipeError:
        _discard_stdout()
    except OSError as error:
        place = error.filename or getattr(arguments, "output", "-")
        if place == "-":
            _discard_stdout()
        sys.exit(f"{'<stdout>' if place == '-' else place}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _discard_stdout() -> None:
    """Python flushes it once more at exit, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
