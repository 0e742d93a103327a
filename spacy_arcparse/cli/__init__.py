"""The `arcparse` command.

Each subcommand is a module with `add_arguments` and `run`, and is listed in `_COMMANDS`. It has the
module's name, with - for _. The first line of its docstring stands in the list of commands, and the
whole docstring in its own `--help`. `options`, `outputs` and `statements` are shared code, not
commands. A subcommand imports spaCy only when it runs and needs it, so that others start quickly.
"""

import argparse
import os
import signal
import sys
import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from itertools import chain
from types import ModuleType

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
    triples,
)
from .options import unquoted

_PACKAGE = "spacy_arcparse"
_DESCRIPTION = """\
Parse text into dependency trees and Enhanced UD graphs, and query them. Try:

  arcparse parse --text "She wanted to leave."
"""
_COMMANDS = {
    "parse and query": (parse, triples, clauses, search, count, render, convert, parse_corpus),
    "train": (adapt, train, distill, specialize, calibrate),
    "inspect and ship": (models, download, evaluate, analyze, oracle, export, compress, package),
}
_COMMAND_HELP = "one of those below; `arcparse COMMAND --help` lists its options"
_HELP_WIDTH, _NAME_WIDTH = 80, 16


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="arcparse",
        description=_DESCRIPTION,
        epilog="\n\n".join(_listing(*group) for group in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"arcparse {version(_PACKAGE)}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", help=_COMMAND_HELP)
    for module in chain.from_iterable(_COMMANDS.values()):
        command = commands.add_parser(_name_of(module), description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    if not (given := unquoted(argv)):
        parser.exit(2, parser.format_help())
    arguments, unknown = parser.parse_known_args(given)
    # A command takes unknown options, as overrides of its config, if it sets a default `overrides`.
    if unknown and "overrides" not in arguments:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.overrides = unknown
    # SIGTERM becomes an exception, so that an unfinished output is removed on the way out.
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


def _name_of(command: ModuleType) -> str:
    return command.__name__.rpartition(".")[2].replace("_", "-")


def _listing(title: str, commands: Sequence[ModuleType]) -> str:
    """One group of commands in the help. It is written here, since argparse cannot group them."""
    lines = (
        textwrap.fill(
            (command.__doc__ or "").partition("\n")[0],
            _HELP_WIDTH,
            initial_indent=f"  {_name_of(command)}".ljust(_NAME_WIDTH),
            subsequent_indent=" " * _NAME_WIDTH,
        )
        for command in commands
    )
    return "\n".join([f"{title}:", *lines])


def _discard_stdout() -> None:
    """Send standard output nowhere. Python flushes it once more at exit, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
