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

_MEGABYTES_FAST, _MEGABYTES_ACCURATE = 800, 1600
_COPIES_WHILE_LOADING = 5


def load_pipeline(name: str | None, **settings: Any) -> "Language":
    """`spacy.load`'s keywords follow."""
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
    """A pipeline's folder or an installed package of the same name comes first."""
    return name in NAMES and not Path(name, "config.cfg").is_file() and not is_installed(name)


def language_of(name: str | None) -> str:
    """Of a pipeline, without loading its networks."""
    if name is None or is_in_catalogue(name):
        return describe(name or DEFAULT).language
    return str(load_pipeline(name, exclude=["tokenizer"], config={"nlp.pipeline": []}).lang)


@contextmanager
def loading(name: str) -> Iterator[None]:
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
    """About the most that a process takes to parse with the pipeline. That of a user may be of any
    kind, so it counts as one of the larger kind, beside the size of its files."""
    if name is None or is_in_catalogue(name):
        return _MEGABYTES_ACCURATE if describe(name or DEFAULT).download else _MEGABYTES_FAST
    files = Path(name).rglob("*") if Path(name).is_dir() else ()
    size = sum(file.stat().st_size for file in files if file.is_file())
    return _MEGABYTES_ACCURATE + _COPIES_WHILE_LOADING * size // 10**6
