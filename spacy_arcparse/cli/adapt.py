"""Train a copy of a pipeline further, on a few hundred sentences that may have new labels."""

import argparse
import math
from pathlib import Path

from ..jobs.pipelines import load_pipeline, use_gpu
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("treebank", type=Path, metavar="TREEBANK", help="a CoNLL-U file or folder")
    outputs.add_pipeline_output(parser)
    parser.add_argument(
        "--dev", type=Path, metavar="TREEBANK", help="to score on; default: a tenth is held out"
    )
    options.add_model_option(parser)
    parser.add_argument("--lang", help="spaCy's code for the language, such as pl, for --model xx")
    parser.add_argument(
        "--epochs", type=options.positive, default=8, metavar="N", help="default: 8"
    )
    parser.add_argument(
        "--learn-rate",
        type=_rate,
        default=3e-4,
        metavar="RATE",
        help="a higher one learns and forgets more; default: 0.0003",
    )
    options.add_gpu_option(parser)


def run(arguments: argparse.Namespace) -> None:
    for path in filter(None, (arguments.treebank, arguments.dev)):
        path.stat()  # a missing file is told before any slow work
    with outputs.new_pipeline(arguments.output, arguments.force) as draft:
        from ..training.adaptation import adapt

        use_gpu(arguments.gpu_id)
        overrides = {"nlp.lang": arguments.lang} if arguments.lang else {}
        nlp, start = (load_pipeline(arguments.model, config=overrides) for _ in range(2))
        nlp.meta["lang"] = nlp.lang
        settings = arguments.epochs, arguments.learn_rate
        adapt(
            nlp, start, arguments.treebank, arguments.dev, draft.with_name("run"), *settings
        ).rename(draft)


def _rate(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be above 0")
    return float(text)
