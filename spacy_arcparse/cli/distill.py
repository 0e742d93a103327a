"""Teach a fast pipeline to parse as an accurate one does, on a folder of text. A rerun resumes."""

import argparse
import shutil
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..errors import InputError
from ..files.conllu import conllu_files_in, read_sentences, write_sentences
from ..jobs.pipelines import language_of, load_pipeline
from . import options, outputs, parse_corpus, train

_WORK = "distilling"  # the folder in the output that holds what a rerun resumes from
_TREEBANK_PASSES = 2  # how often the treebank is read for each pass over the parses
# The fewest batches of parses for each batch of the treebank, unless the parses are hardly larger
# than the treebank. So a large treebank is read less often than `_TREEBANK_PASSES` says.
_LEAST_SHARE = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=Path, metavar="TEXT_DIR")
    parser.add_argument(
        "output", type=Path, metavar="OUTPUT_DIR", help="the result is its folder LANGUAGE"
    )
    parser.add_argument(
        "-m",
        "--model",
        nargs="+",
        required=True,
        metavar="NAME_OR_DIR",
        help="the teacher; several teach one network, from a subfolder for each language",
    )
    parser.add_argument(
        "--treebank", type=Path, metavar="DIR", help="with train.conllu and dev.conllu"
    )
    reading = parser.add_mutually_exclusive_group()
    reading.add_argument(
        "--input-format", choices=("text", "paragraphs"), help="default: by the extension"
    )
    reading.add_argument(
        "--parsed", action="store_true", help="TEXT_DIR has the teacher's parses, as *.conllu"
    )
    parser.add_argument(
        "--held-out",
        nargs="+",
        default=[],
        metavar="PATH",
        help="treebanks whose sentences are not learned, beside the dev and test splits",
    )
    parser.add_argument(
        "--start-from", nargs="+", default=[], metavar="NAME_OR_DIR", help="as for `train`"
    )
    parser.add_argument("--config", type=Path, help="the student's, in place of our own")
    parser.add_argument(
        "--epochs", type=options.positive, default=6, metavar="N", help="over the text; default: 6"
    )
    parser.add_argument(
        "--processes", type=options.positive, default=1, metavar="N", help="as for `train`"
    )
    parser.set_defaults(overrides=[])


class _Course(NamedTuple):
    """What one language is learned from."""

    teacher: str
    language: str
    text: Path
    treebank: Path | None


def run(arguments: argparse.Namespace) -> None:
    from ..encoders.frozen.network import transformers_of
    from ..training.distillation import finish, prune, write_lessons

    courses, output = _courses(arguments), arguments.output
    work = _work_folder(output, arguments.text)
    # These get the teachers' parses of the text, the student's treebanks, and the training run.
    parses, lessons, network = (work / name for name in ("parses", "lessons", "network"))
    for path in filter(None, [arguments.config, *arguments.held_out]):
        Path(path).stat()  # a missing file is told before any slow work
    given_format = ["--input-format", arguments.input_format] if arguments.input_format else []
    shutil.rmtree(lessons, ignore_errors=True)
    teachers = {}
    for teacher, language, text, treebank in courses:
        if arguments.parsed:
            _copy_parses(text, parses / language)
        else:
            _run(parse_corpus, text, parses / language, "--model", teacher, *given_format)
        teachers[language] = load_pipeline(teacher)
        write_lessons(teachers[language], parses / language, treebank, lessons / language)
    if transformers := transformers_of(teachers[courses[0].language]):
        table = ["--vars.wordpieces", transformers[0].identity.name]
        arguments.overrides = [*table, *arguments.overrides]
    _train(arguments, courses, parses, lessons, network)
    prune(network / "model-last", lessons, parses, network / "model-pruned")
    for language, teacher_nlp in teachers.items():
        with outputs.new_pipeline(output / language, force=True) as draft:
            finish(network / "model-pruned", teacher_nlp, lessons, parses, draft)
        print(output / language)


def _courses(arguments: argparse.Namespace) -> list[_Course]:
    """A course for each teacher. Its folders are checked here, before any slow work."""
    from ..training.mixture import read_split

    courses: dict[str, _Course] = {}
    for teacher in arguments.model:
        if (language := language_of(teacher)) in courses:
            raise InputError(f"{teacher}: another teacher has the language {language!r} too")
        subfolder = language if len(arguments.model) > 1 else ""
        text, treebank = arguments.text / subfolder, arguments.treebank
        if not text.is_dir():
            raise InputError(f"{text}: there is no such folder")
        if treebank:
            for split in ("train", "dev"):
                read_split(treebank / subfolder, split)
        courses[language] = _Course(teacher, language, text, treebank and treebank / subfolder)
    return list(courses.values())


def _work_folder(output: Path, text: Path) -> Path:
    """The folder for intermediate files. An output folder that has it is an earlier run's, so its
    pipelines may be replaced. Any other output folder must be empty."""
    if output.resolve().is_relative_to(text.resolve()):
        raise InputError(f"{output}: the output folder must not lie in the text's")
    if not (work := output / _WORK).is_dir() and any(output.glob("*")):
        raise InputError(f"{output}: this folder is not empty, and is no earlier run's")
    return work


def _copy_parses(source: Path, target: Path) -> None:
    """Copy the parses by reading them, so that a fault is told with the user's own file name."""
    files = conllu_files_in(source)
    if not files:
        raise InputError(f"{source}: there is no .conllu file")
    shutil.rmtree(target, ignore_errors=True)
    for file in files:
        copy = target / f"{file.relative_to(source)}.conllu"  # never compressed: sizes are compared
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_sentences(read_sentences(file, sound_graphs=True), copy)


def _train(
    arguments: argparse.Namespace, courses: list[_Course], parses: Path, lessons: Path, output: Path
) -> None:
    """Run `train` with the lessons as its treebank. An epoch of `train` is a pass over those, so
    our --epochs, which counts passes over the parses, is converted."""
    from ..training.distillation import STUDENT_CONFIG

    ratio = max(_bytes_in(parses) / _bytes_in(lessons), 1)
    share = max(round(ratio / _TREEBANK_PASSES), min(round(ratio), _LEAST_SHARE))
    treebanks = (course.treebank for course in courses if course.treebank)
    splits = (folder / f"{split}.conllu" for folder in treebanks for split in ("dev", "test"))
    held_out = [*filter(Path.exists, splits), *arguments.held_out]
    _run(
        train,
        arguments.config or STUDENT_CONFIG,
        *("--output", output, "--parses", parses, "--share", share),
        *(["--held-out", *held_out] if held_out else []),
        *(["--start-from", *arguments.start_from] if arguments.start_from else []),
        *("--processes", arguments.processes, "--paths.train", lessons, "--paths.dev", lessons),
        *("--training.max_epochs", round(arguments.epochs * ratio / share)),
        *arguments.overrides,
    )


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in conllu_files_in(folder))


def _run(command: ModuleType, *given: object) -> None:
    """Run another subcommand with these command line arguments."""
    command.add_arguments(parser := argparse.ArgumentParser())
    arguments, overrides = parser.parse_known_args(list(map(str, given)))
    arguments.overrides = overrides
    command.run(arguments)
