"""List the pipelines that come with the package."""

import argparse

from wasabi import table

from ..pretrained.catalogue import Pipeline, pipelines

_HEADER = ("Name", "Language", "Size", "Download", "Licence", "Test scores", "About")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command takes no arguments."""


def run(arguments: argparse.Namespace) -> None:
    text = table(list(map(_row, pipelines())), header=_HEADER, divider=True, max_col=80)
    print("\n".join(line.rstrip() for line in text.strip("\n").splitlines()))


def _row(pipeline: Pipeline) -> tuple[str, ...]:
    return (
        pipeline.name,
        pipeline.language,
        f"{pipeline.size:,.1f} MB",
        f"{pipeline.download:,.0f} MB" if pipeline.download else "none",
        pipeline.licence,
        ", ".join(f"{name} {score:.1f}" for name, score in pipeline.scores.items()),
        pipeline.description,
    )
