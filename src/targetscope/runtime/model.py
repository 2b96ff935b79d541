"""A model ready to run: words in, state scores out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from targetscope.errors import TargetscopeError
from targetscope.runtime.folder import GRAPH, TOKENIZER, Manifest, read_manifest
from targetscope.text.pieces import Inputs, PieceEncoder, TextEncoder
from targetscope.text.vocabulary import WordEncoder

Scores = NDArray[np.float32]
"""(words, S), for rows laid end to end."""


@dataclass(frozen=True)
class Model:
    """`score` is an ONNX session, or during training the network itself."""

    manifest: Manifest
    encoder: TextEncoder
    score: Callable[[Inputs], Scores]


def open_model(folder: Path, device: str = "cpu") -> Model:
    manifest = read_manifest(folder)
    providers = _providers(device)
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        encoder = PieceEncoder(tokenizer) if manifest.inputs == "pieces" else WordEncoder(tokenizer)
    except Exception as error:  # tokenizers raises plain exceptions.
        raise TargetscopeError(f"{folder / TOKENIZER}: broken or missing tokenizer: {error}") from error
    try:
        session = onnxruntime.InferenceSession(
            folder / GRAPH, _options(), providers, disabled_optimizers=_SLOW
        )
    except Exception as error:  # ONNX Runtime's exceptions share no base class.
        raise TargetscopeError(f"{folder / GRAPH}: broken or missing network: {error}") from error
    states = manifest.build_lattice().size
    square = manifest.transitions is None or {len(manifest.transitions), *map(len, manifest.transitions)} == {
        states + 1
    }
    if session.get_outputs()[0].shape[-1] != states or not square:
        raise TargetscopeError(f"{folder}: the manifest's labels do not fit the network")
    names = [entry.name for entry in session.get_inputs()]
    return Model(manifest, encoder, lambda inputs: session.run(None, {n: inputs[n] for n in names})[0])


# This fusion is slower on a CPU than the two operators that it replaces.
_SLOW = ["SkipLayerNormFusion"]


def _options() -> onnxruntime.SessionOptions:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One batch a core beats one batch across cores; the analyzer brings the threads.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # A plan for each input shape would grow without end.
    options.log_severity_level = 4
    return options


def _providers(device: str) -> list[str]:
    if device == "cpu":
        return ["CPUExecutionProvider"]
    if device != "cuda":
        raise TargetscopeError(f"unknown device {device!r}; choose cpu or cuda")
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise TargetscopeError(
            "device cuda needs an NVIDIA GPU and onnxruntime-gpu in place of onnxruntime; use cpu here"
        )
    return ["CUDAExecutionProvider", "CPUExecutionProvider"]
