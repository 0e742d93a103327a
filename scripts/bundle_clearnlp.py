"""Move a trained `clearnlp_labels` into the package, for the shipped pipeline of this name."""

import argparse
import shutil
from pathlib import Path

import spacy

from spacy_arcparse.pretrained.catalogue import CLEARNLP
from spacy_arcparse.runtime.network import network_of
from spacy_arcparse.training.compression import save_compressed

PIPE = "clearnlp_labels"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="its encoder must be that of the shipped pipeline")
    parser.add_argument("name")
    parser.add_argument("--rest", type=Path, help="save the pipeline without the pipe here")
    arguments = parser.parse_args()
    trained, alone = spacy.load(arguments.model), spacy.blank("en")
    model = trained.config.interpolate()["components"][PIPE]["model"]
    pipe = alone.add_pipe(PIPE, config={"model": model})
    network_of(pipe.model).from_bytes(network_of(trained.get_pipe(PIPE).model).to_bytes())
    alone.meta |= {"name": f"clearnlp_for_{arguments.name}", "license": "CC-BY-SA-4.0"}
    shutil.rmtree(folder := CLEARNLP / arguments.name, ignore_errors=True)
    CLEARNLP.mkdir(exist_ok=True)
    save_compressed(alone, folder)
    (folder / "tokenizer").unlink()
    if arguments.rest:
        trained.remove_pipe(PIPE)
        trained.to_disk(arguments.rest)


if __name__ == "__main__":
    main()
