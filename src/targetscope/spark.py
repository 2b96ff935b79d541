"""Targets for a column of a Spark DataFrame."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from targetscope.errors import TargetscopeError, require_extra
from targetscope.formats.headers import require_column
from targetscope.runtime.analyzer import Analyzer, load
from targetscope.runtime.folder import BUNDLED, GRAPH, MANIFEST, TOKENIZER, fingerprint
from targetscope.text.names import MentionFinder
from targetscope.types import Wanted

require_extra("spark", "pyspark", "pyarrow")

import pyarrow  # noqa: E402
from pyspark import TaskContext  # noqa: E402
from pyspark.sql import DataFrame, functions  # noqa: E402
from pyspark.sql.pandas.functions import arrow_udf  # noqa: E402

_SPAN = pyarrow.struct({"start": pyarrow.int32(), "end": pyarrow.int32()})
_TARGET = pyarrow.struct(
    {
        "text": pyarrow.string(),
        "start": pyarrow.int32(),
        "end": pyarrow.int32(),
        "polarity": pyarrow.string(),
        "confidence": pyarrow.float64(),
        "probabilities": pyarrow.map_(pyarrow.string(), pyarrow.float64()),
        "scope": _SPAN,
        "kind": pyarrow.string(),
        "name": pyarrow.string(),
    }
)
_RESULT = pyarrow.struct(
    {"targets": pyarrow.list_(_TARGET), "error": pyarrow.string(), "warning": pyarrow.string()}
)
_loaded: dict[str, Analyzer] = {}
"""By fingerprint. Spark reuses its Python workers, so each loads a model once."""


def with_targets(
    frame: DataFrame,
    column: str = "text",
    *,
    output: str = "targets",
    model: str | Path | None = None,
    targets: Wanted | None = None,
    threshold: float | None = None,
    kind: str | None = None,
) -> DataFrame:
    """Add `output`, an array of each text's targets, with `<output>_error` and `<output>_warning`.

    `output` is null where the text is null or has an error. `model` is read on the driver and sent to the
    executors, which need only targetscope installed. The other options are those of `load` and `analyze`.
    """
    from pyspark.sql.pandas.types import from_arrow_type

    column = require_column(frame.columns, column, "the DataFrame")
    added = {output: "targets", f"{output}_error": "error", f"{output}_warning": "warning"}
    if taken := [name for name in frame.columns if name.lower() in map(str.lower, added)]:
        raise TargetscopeError(f"the DataFrame already has a column {taken[0]!r}; choose another `output`")
    # Loaded here too, so that a bad model or option fails now and not in every task.
    folder = load(model, threshold=threshold, kind=kind).folder or BUNDLED
    MentionFinder(targets or ())
    digest = fingerprint(folder)
    files = {name: (folder / name).read_bytes() for name in (MANIFEST, GRAPH, TOKENIZER) if folder != BUNDLED}

    def analyze(batches: Iterator[pyarrow.Array]) -> Iterator[pyarrow.Array]:
        task = TaskContext.get()
        cores = max(1, int(task.cpus())) if task else 1
        analyzer = Analyzer(
            _worker_analyzer(digest, files).model, threshold=threshold, kind=kind, threads=cores
        )
        return (_analyze_batch(analyzer, batch, targets) for batch in batches)

    text = functions.col(f"`{column.replace('`', '``')}`").cast("string")
    result = arrow_udf(analyze, from_arrow_type(_RESULT))(text)  # type: ignore[call-overload]
    return frame.withColumns({name: result[part] for name, part in added.items()})


def _worker_analyzer(digest: str, files: dict[str, bytes]) -> Analyzer:
    if digest not in _loaded:
        if not files and fingerprint(BUNDLED) != digest:
            raise TargetscopeError("the executors have another release of targetscope than the driver")
        with TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            _loaded.clear()
            _loaded[digest] = load(folder if files else None)
    return _loaded[digest]


def _analyze_batch(analyzer: Analyzer, batch: pyarrow.Array, targets: Wanted | None) -> pyarrow.Array:
    # Spark lets a string hold bytes that are not UTF-8.
    texts = [raw and raw.decode(errors="replace") for raw in batch.cast(pyarrow.large_binary()).to_pylist()]
    rows: list[dict[str, Any]] = []
    for text, result in zip(
        texts, analyzer.analyze_many((text or "" for text in texts), targets), strict=True
    ):
        found = None if text is None or result.error else msgspec.to_builtins(result.targets)
        rows.append({"targets": found, "error": result.error, "warning": result.warning})
    return pyarrow.array(rows, _RESULT)
