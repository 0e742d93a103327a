"""A transformer as its makers published it: finding its files, and reading them as data alone."""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors

from ...arrays import Floats
from ...errors import PipelineError
from ...runtime.transformer_layout import TransformerSizes
from ..pieces import plain_tokenizer

LOCAL_FOLDER = "ARCPARSE_TRANSFORMERS"
_FILES = _CONFIG, _TOKENIZER, _WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
_KINDS = ("bert", "camembert", "roberta", "xlm-roberta")
# Our names for the parts of a layer, and Hugging Face's. Several of theirs are stacked.
_LAYER_PARTS = {
    "attention_in": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_out": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


class Identity(NamedTuple):
    """Which transformer a pipeline was trained on. The checksum, and the revision unless the config
    gives one, are filled in when the transformer is first read."""

    name: str
    layers: int
    revision: str | None = None
    checksum: str | None = None


class Source(NamedTuple):
    """A published transformer in float32, up to the highest layer that we use."""

    identity: Identity
    sizes: TransformerSizes
    tokenizer: str  # as JSON
    table: Floats  # [pieces, width]
    positions: Floats  # [positions, width]
    weights: dict[str, Floats]


def read_source(wanted: Identity) -> Source:
    """Read a transformer from a local folder or the model hub. If `wanted` has a checksum, other
    weights are refused."""
    folder, revision = _find(wanted)
    try:
        source = _read(folder, wanted)
    except PipelineError:
        raise
    except Exception as error:  # the tokenizers library raises nothing narrower
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise PipelineError(
            f"{folder}: cannot read the transformer {wanted.name}: {cause}"
        ) from None
    checksum = _checksum(source)
    if wanted.checksum not in (None, checksum):
        raise PipelineError(
            f"{folder}: these are not the weights of {wanted.name} that the pipeline was trained "
            f"on (revision {wanted.revision or 'unknown'}); get that revision, or train it again"
        )
    return source._replace(identity=wanted._replace(revision=revision, checksum=checksum))


def _find(wanted: Identity) -> tuple[Path, str | None]:
    """The folder with the transformer's files, and their revision if that is known."""
    folders = [Path(wanted.name)]
    if local := os.environ.get(LOCAL_FOLDER):
        folders += [Path(local, wanted.name), Path(local, Path(wanted.name).name), Path(local)]
    if found := [folder for folder in folders if (folder / _CONFIG).is_file()]:
        return found[0], wanted.revision
    if local:
        raise PipelineError(
            f"{local}: {LOCAL_FOLDER} names this folder, but {wanted.name} is not in it"
        )
    folder = _download(wanted)
    return folder, folder.name


def _download(wanted: Identity) -> Path:
    import huggingface_hub as hub  # slow to import

    try:
        folder = Path(hub.hf_hub_download(wanted.name, _CONFIG, revision=wanted.revision)).parent
        if not (folder / _WEIGHTS).is_file():
            print(f"Downloading {wanted.name} from huggingface.co, once.", file=sys.stderr)
        for file in _FILES:
            hub.hf_hub_download(wanted.name, file, revision=folder.name)
    except Exception as error:  # the errors of its HTTP client have no narrower base
        raise PipelineError(
            f"cannot get the transformer {wanted.name} from huggingface.co: {_cause(error)}. "
            f"Or run `arcparse download` on another machine and copy its cache folder, or set "
            f"{LOCAL_FOLDER} to a folder with the transformer's {', '.join(_FILES)}"
        ) from None
    return folder


def _cause(error: BaseException) -> str:
    """The innermost error, since the hub's client wraps a refusal, a full disk and a missing
    network alike."""
    while error.__cause__:
        error = error.__cause__
    first_line = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{type(error).__name__}: {first_line}"


def _read(folder: Path, wanted: Identity) -> Source:
    import ml_dtypes  # noqa: F401 (NumPy then reads bfloat16)

    config = json.loads((folder / _CONFIG).read_bytes())
    if config.get("model_type") not in _KINDS or config["hidden_act"] != "gelu":
        kinds = ", ".join(_KINDS)
        raise PipelineError(f"{wanted.name} is not of a kind that can be frozen: {kinds}")
    if wanted.layers > config["num_hidden_layers"]:
        raise PipelineError(f"{wanted.name} has only {config['num_hidden_layers']} layers")
    sizes = TransformerSizes(
        width=config["hidden_size"],
        inner_width=config["intermediate_size"],
        attention_heads=config["num_attention_heads"],
        layers=wanted.layers,
        norm_epsilon=config["layer_norm_eps"],
    )
    with safetensors.safe_open(folder / _WEIGHTS, "np") as file:
        stored_names = {_plain_name(name): name for name in file.keys()}  # noqa: SIM118

        def read(name: str) -> Floats:
            return file.get_tensor(stored_names[name]).astype(np.float32, copy=False)

        weights = {}
        for kind in ("weight", "bias"):
            weights[f"input_norm.{kind}"] = read(f"embeddings.LayerNorm.{kind}")
            for layer in range(wanted.layers):
                for ours, theirs in _LAYER_PARTS.items():
                    parts = [read(f"encoder.layer.{layer}.{part}.{kind}") for part in theirs]
                    stacked = np.concatenate(parts) if len(parts) > 1 else parts[0]
                    weights[f"layers.{layer}.{ours}.{kind}"] = stacked
        # RoBERTa's positions start after the ID of its padding.
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        positions = read("embeddings.position_embeddings.weight")[first:]
        positions = positions + read("embeddings.token_type_embeddings.weight")[0]
        table = read("embeddings.word_embeddings.weight")
    tokenizer = (folder / _TOKENIZER).read_text(encoding="utf-8")
    plain_tokenizer(tokenizer)  # so that a damaged tokenizer is reported here
    return Source(wanted, sizes, tokenizer, table, positions, weights)


def _plain_name(name: str) -> str:
    """A parameter's name without its model's prefix, and in today's spelling."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("Norm.beta", "Norm.bias")


def _checksum(source: Source) -> str:
    """A checksum of the numbers and pieces that we use. It does not depend on how the files were
    saved."""
    vocabulary = sorted(plain_tokenizer(source.tokenizer).get_vocab().items())
    digest = hashlib.sha256(json.dumps([source.sizes, vocabulary]).encode())
    for tensor in (source.table, source.positions, *source.weights.values()):
        digest.update(np.ascontiguousarray(tensor).data)
    return digest.hexdigest()
