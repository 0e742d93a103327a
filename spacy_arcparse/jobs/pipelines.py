"""Finding and loading the pipeline that a user names: one of ours, a folder or a package."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..pretrained.catalogue import DEFAULT, NAMES, describe, why_unknown

if TYPE_CHECKING:
    from spacy.language import Language

# The memory that is set aside for each process, with a fast or with an accurate pipeline.
_MEGABYTES_FAST, _MEGABYTES_ACCURATE = 800, 1600
_COPIES_WHILE_LOADING = 5  # a user's pipeline gets this many times the size of its files besides


def load_pipeline(name: str | None, **settings: Any) -> "Language":
    """The named pipeline, or the default one for None. `settings` are `spacy.load`'s keywords."""
    is_ours = name is None or is_in_catalogue(name)
    name = DEFAULT if name is None else name
    if not (is_ours or Path(name).exists() or is_installed(name) or name.startswith("blank:")):
        raise InputError(
            f"{name}: cannot load this pipeline: it is no folder and no installed package, and "
            f"{why_unknown(name)}"
        )

    import spacy

    from ..pretrained.loading import load, made_ready

    with loading(name):
        return load(name, **settings) if is_ours else made_ready(spacy.load(name, **settings))


def is_in_catalogue(name: str) -> bool:
    """Whether the name means one of our pipelines. A pipeline's folder or an installed package of
    the same name takes precedence."""
    return name in NAMES and not Path(name, "config.cfg").is_file() and not is_installed(name)


def language_of(name: str | None) -> str:
    """The code of a pipeline's language, found without loading its networks."""
    if name is None or is_in_catalogue(name):
        return describe(name or DEFAULT).language
    return str(load_pipeline(name, exclude=["tokenizer"], config={"nlp.pipeline": []}).lang)


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn any failure to load the named pipeline into an InputError of one line."""
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: cannot load this pipeline: {cause}") from None


def is_installed(name: str) -> bool:
    return bool(name) and any(distributions(name=name))


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        import spacy

        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"cannot use GPU {gpu_id}: {error}") from None


def megabytes_needed(name: str | None) -> int:
    """An estimate of the peak memory of a process that parses with the pipeline.

    A user's pipeline may be of any kind, so it counts as an accurate one, plus room for its files.
    """
    if name is None or is_in_catalogue(name):
        return _MEGABYTES_ACCURATE if describe(name or DEFAULT).download else _MEGABYTES_FAST
    files = Path(name).rglob("*") if Path(name).is_dir() else ()
    size = sum(file.stat().st_size for file in files if file.is_file())
    return _MEGABYTES_ACCURATE + _COPIES_WHILE_LOADING * size // 10**6
