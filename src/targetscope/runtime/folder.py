"""Model folders: a versioned manifest, an ONNX graph and a tokenizer."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
import regex

from targetscope.errors import TargetscopeError
from targetscope.lattice.chain import chain_lattice
from targetscope.lattice.scope import scope_lattice
from targetscope.lattice.structure import Floats, Lattice
from targetscope.lattice.tags import tag_lattice
from targetscope.types import Task

FORMAT_VERSION = 2
MANIFEST, GRAPH, TOKENIZER, ENCODER = "manifest.json", "model.onnx", "tokenizer.json", "encoder.json"
BUNDLED = Path(__file__).parent.parent / "models" / "default"

LatticeName = Literal["scope", "paper-scope", "chain", "tags"]
Decoding = Literal["posterior", "viterbi"]


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """What a model is. docs/training.md describes the fields."""

    format_version: int = FORMAT_VERSION
    task: Task = "targets"
    recipe: str
    labels: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    kinds: tuple[str, ...] = ()
    inputs: Literal["pieces", "words"] = "pieces"
    lattice: LatticeName
    transitions: tuple[tuple[float, ...], ...] | None = None
    generative: bool = False
    decoding: Decoding = "posterior"
    threshold: float = 0.35
    calibration: tuple[float, float] = (1.0, 0.0)
    given_bias: dict[str, float] = {}
    never: tuple[str, ...] = ()
    aspect_words: frozenset[str] = frozenset()
    language: str | None = None
    encoder: str | None = None
    dev_f1: float | None = None

    @property
    def measure(self) -> str:
        """What `dev_f1` is called. Where every span is given, F1 is accuracy."""
        return "F1" if self.task == "targets" else "accuracy"

    def build_lattice(self) -> Lattice:
        if self.lattice == "tags":
            return tag_lattice(self.labels)
        if self.lattice == "chain":
            return chain_lattice(self.labels, self.kinds)
        return scope_lattice(self.labels, self.kinds, no_target=self.lattice == "scope")

    def transition_scores(self, lattice: Lattice) -> Floats:
        return lattice.transitions(None if self.transitions is None else np.array(self.transitions))


class _Versioned(msgspec.Struct):
    format_version: int


def locate(model: str | Path | None) -> Path:
    """The folder of the bundled model, of a path, or of a Hugging Face id (fetched into the Hub's cache)."""
    if model is None or model == "default":
        return BUNDLED
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder.resolve()
    # "models/tpyo" is a mistyped path when "models" exists, and must not be sent to the Hub.
    if isinstance(model, str) and regex.fullmatch(r"\w[\w.-]*/[\w.-]+", model) and not folder.parent.exists():
        return _download(model)
    raise TargetscopeError(f"{model}: no such model folder")


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        # Data files only: nothing that could be run is fetched.
        return Path(snapshot_download(repository, allow_patterns=[MANIFEST, GRAPH, TOKENIZER, ENCODER]))
    except Exception as error:  # The Hub's client raises many unrelated types.
        cause = str(error).strip().splitlines()[0]
        raise TargetscopeError(
            f"{repository}: not a folder, and not fetched from the Hub: {cause}"
        ) from error


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise TargetscopeError(f"{folder}: not a targetscope model, as it has no {MANIFEST}")
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise TargetscopeError(
                f"{path}: model format {version} is newer than this targetscope reads ({FORMAT_VERSION}); "
                "upgrade targetscope"
            )
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise TargetscopeError(f"{path}: broken manifest: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(
        msgspec.json.format(msgspec.json.encode(manifest, order="deterministic")) + b"\n"
    )


def fingerprint(folder: Path) -> str:
    """A digest of everything that decides a model's answers."""
    digest = hashlib.sha256()
    for name in (MANIFEST, GRAPH, TOKENIZER):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
