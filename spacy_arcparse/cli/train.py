"""Train as `spacy train` does, but able to resume, and to learn from a teacher's parses too."""

import argparse
import os
from itertools import chain
from pathlib import Path

from ..errors import InputError
from ..jobs.pipelines import load_pipeline, use_gpu
from ..parses import read_treebank
from ..pretrained.catalogue import CLEARNLP, CLEARNLP_LABELS
from . import options

_DEFAULT_SHARE = 4  # batches of a teacher's parses for each batch of the treebank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", type=Path, help="after it, --section.key VALUE overrides a setting"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--parses", type=Path, metavar="PATH", help="a teacher's CoNLL-U, as a file or a folder"
    )
    parser.add_argument(
        "--share",
        type=options.positive,
        metavar="N",
        help="batches of those parses for each batch of the treebank; default: 4",
    )
    parser.add_argument(
        "--held-out",
        nargs="+",
        default=[],
        metavar="PATH",
        help="treebanks whose sentences are dropped from the parses, as the dev split's are",
    )
    parser.add_argument(
        "--start-from",
        nargs="+",
        default=[],
        metavar="NAME_OR_DIR",
        help="begin with the weights of a pipeline, or of several that share one network",
    )
    parser.add_argument(
        "--processes",
        type=options.positive,
        default=1,
        metavar="N",
        help="take N steps at a time, one on each core; such a run cannot be repeated to the bit",
    )
    options.add_gpu_option(parser)
    parser.set_defaults(overrides=[])


def run(arguments: argparse.Namespace) -> None:
    for option, value in (("--share", arguments.share), ("--held-out", arguments.held_out)):
        if value and not arguments.parses:
            raise InputError(f"{option} is about a teacher's parses, so it needs --parses")

    from confection import ConfigValidationError
    from spacy.cli._util import parse_config_overrides
    from spacy.training.initialize import init_nlp
    from spacy.util import load_config, resolve_dot_names

    from ..training.corpus import ConlluCorpus
    from ..training.loop import Teacher, train
    from ..training.mixture import TreebankMixture
    from ..training.planning import TreebankError
    from ..training.starting import take_weights
    from ..training.teacher import read_teacher_runs

    for path in filter(None, [arguments.config, arguments.parses, *arguments.held_out]):
        Path(path).stat()  # a missing file is told before any slow work
    use_gpu(arguments.gpu_id)
    starts = list(map(load_pipeline, arguments.start_from))
    try:
        config = load_config(arguments.config, parse_config_overrides(arguments.overrides))
        nlp = init_nlp(config, use_gpu=arguments.gpu_id)
    except TreebankError:
        raise
    except ConfigValidationError as error:
        raise InputError(f"{arguments.config}: {str(error).strip()}") from None
    settings = nlp.config.interpolate()
    names = [settings["training"][key] for key in ("train_corpus", "dev_corpus")]
    corpus, dev = resolve_dot_names(settings, names)
    if starts:
        is_shipped = arguments.start_from[0] in os.listdir(CLEARNLP)
        if is_shipped and CLEARNLP_LABELS in nlp.pipe_names:
            starts[0].add_pipe(CLEARNLP_LABELS)  # its weights ship apart from their pipeline
        taken = take_weights(nlp, starts, arguments.start_from[0], list(corpus(nlp)))
        print("Starting from the weights of", *taken)
        starts.clear()  # frees their memory for training
    teacher = None
    if arguments.parses:
        treebanks: list[str] = []
        if isinstance(corpus, TreebankMixture) and isinstance(dev, TreebankMixture):
            treebanks, of_dev = corpus.names(), dev.read()
        elif isinstance(dev, ConlluCorpus):
            of_dev = dev.read(nlp)
        else:
            raise InputError(f"{arguments.config}: --parses needs a dev split in CoNLL-U")
        held_out = chain(of_dev, *map(read_treebank, arguments.held_out))
        runs, dropped = read_teacher_runs(arguments.parses, held_out, treebanks)
        words = sum(map(len, runs))
        print(f"{words:,} words from the teacher; {dropped:,} held-out sentences dropped")
        variants = getattr(corpus, "variants", 0.0) / 2
        teacher = Teacher(runs, arguments.share or _DEFAULT_SHARE, variants)
    train(nlp, arguments.output, teacher, arguments.processes)
