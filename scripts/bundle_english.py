"""Put a finished `en` into the package, in place of the shipped one."""

import argparse
import json
import shutil
from pathlib import Path

from bundle import reset_variables

from spacy_arcparse.pretrained.catalogue import folder_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", type=Path)
    pipeline, folder = parser.parse_args().pipeline, folder_of("en")
    meta = json.loads((pipeline / "meta.json").read_bytes())
    meta["description"] = json.loads((folder / "meta.json").read_bytes())["description"]
    shutil.rmtree(folder)
    shutil.copytree(pipeline, folder)
    (folder / "meta.json").write_text(json.dumps(meta, indent=2), encoding="utf-8")
    # `distill` names the teacher's wordpieces here, but `en` keeps the table that it started with.
    reset_variables(folder, wordpieces=None)


if __name__ == "__main__":
    main()
