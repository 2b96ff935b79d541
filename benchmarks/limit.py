"""The machine's int8 matrix rate, and how many of those operations a text needs."""

import json
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from targetscope import Analyzer
from targetscope.runtime.document import Document
from targetscope.runtime.folder import ENCODER

_SHAPES = (1024, 384, 1536), (1024, 1536, 384), (1024, 1024, 1024), (2048, 2048, 2048)


def int8_rate(cores: int) -> float:
    """Operations a second in bare products on every core, at the best of several shapes."""
    return max(_product_rate(*shape, cores) for shape in _SHAPES)


def _product_rate(rows: int, inner: int, columns: int, cores: int) -> float:
    random = np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [rows, inner])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [rows, columns])],
        [numpy_helper.from_array(random.integers(-64, 64, (inner, columns), np.int8), "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {"x": random.integers(0, 255, (rows, inner), np.uint8)}

    def multiply(_: int) -> float:
        started, done = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - started) < 1:
            session.run(None, inputs)
            done += 2 * rows * inner * columns
        return done / elapsed

    with ThreadPoolExecutor(cores) as threads:
        return sum(threads.map(multiply, range(cores)))


def int8_operations(analyzer: Analyzer, texts: Iterable[str]) -> int:
    """Only the int8 products that are really made: no padding, and the last layer finishes words alone."""
    assert analyzer.folder
    config = json.loads((analyzer.folder / ENCODER).read_text())
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    projection, rest = 3 * width**2, width**2 + 2 * width * config["intermediate_size"]
    pieces = words = 0
    for document in map(analyzer.prepare, texts):
        for window in document.windows if isinstance(document, Document) else ():
            encoded = analyzer.model.encoder.encode(document.words.forms[window.start : window.end])
            pieces, words = pieces + 2 + sum(map(len, encoded)), words + len(encoded)
    return 2 * (pieces * (layers * projection + (layers - 1) * rest) + words * rest)
