"""Scorers to ONNX and back. The graph keeps its weights' names, so a model folder needs no second copy."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from targetscope.errors import TargetscopeError
from targetscope.runtime.folder import ENCODER, GRAPH, read_manifest
from targetscope.text.pieces import Inputs
from targetscope.training.encoders import load_untrained, wrap_encoder
from targetscope.training.quantize import dequantize, quantize
from targetscope.training.scorers import Scorer, TransformerScorer

_PREFIX = "scorer."
MAX_WEIGHT_BYTES = 2_100_000_000
"""An ONNX file holds 2 GiB at most, its graph included."""


class _Positional(nn.Module):
    def __init__(self, scorer: Scorer, names: Sequence[str]) -> None:
        super().__init__()
        self.scorer, self.names = scorer, names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.scorer(dict(zip(self.names, inputs, strict=True)))


def check_size(scorer: Scorer, *, int8: bool) -> None:
    weights = sum(parameter.numel() for parameter in scorer.parameters())
    if weights * (1 if int8 else 4) > MAX_WEIGHT_BYTES:
        advice = "leave out --float" if weights <= MAX_WEIGHT_BYTES else "choose a smaller encoder"
        raise TargetscopeError(f"{weights:,} weights would pass a model's limit of 2 GB; {advice}")


def export_graph(scorer: Scorer, sample: Sequence[Inputs], path: Path, *, int8: bool) -> None:
    """`sample` is typical input; its ranges become the int8 scales."""
    batches = [tuple(map(torch.from_numpy, inputs.values())) for inputs in sample]
    network = _Positional(copy.deepcopy(scorer), list(sample[0])).eval()

    def run_sample() -> None:
        for batch in batches:
            network(*batch)

    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        states = network(*batches[-1]).shape[1]
        if int8:
            quantize(network, run_sample)
        # The tracing exporter takes a second where the newer one takes many, and keeps the names.
        torch.onnx.export(
            network,
            batches[0],
            path,
            dynamo=False,
            opset_version=20,
            do_constant_folding=False,
            input_names=list(sample[0]),
            output_names=["scores"],
            dynamic_axes={n: {axis: f"{n}_{axis}" for axis in range(a.ndim)} for n, a in sample[0].items()},
        )
    graph = onnx.load(path)
    graph.graph.output[0].CopyFrom(
        onnx.helper.make_tensor_value_info("scores", onnx.TensorProto.FLOAT, ["words", states])
    )
    onnx.save(graph, path)


def import_scorer(folder: Path) -> TransformerScorer:
    """The scorer of a model folder, ready to train further."""
    manifest = read_manifest(folder)
    if not (folder / ENCODER).is_file():
        raise TargetscopeError(f"{folder}: has no {ENCODER}, so training cannot continue from it")
    scorer = TransformerScorer(wrap_encoder(load_untrained(folder / ENCODER)), manifest.build_lattice())
    graph = onnx.load(folder / GRAPH, load_external_data=False).graph
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    # The exporter stores equal tensors once, and names the others through Identity nodes.
    stored |= {
        n.output[0]: stored[n.input[0]]
        for n in graph.node
        if n.op_type == "Identity" and n.input[0] in stored
    }
    weights = {name.removeprefix(_PREFIX): tensor for name, tensor in dequantize(stored).items()}
    scorer.load_state_dict(weights, strict=False)
    return scorer
