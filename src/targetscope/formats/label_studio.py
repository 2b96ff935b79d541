"""Label Studio's JSON and JSON-MIN. Offsets count code points."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example
from targetscope.formats.native import Records, certainty, least_certain_first
from targetscope.formats.textfile import json_values
from targetscope.types import Annotation, Example

logger = logging.getLogger(__name__)


class _Value(msgspec.Struct):
    start: int | None = None
    end: int | None = None
    labels: list[str] = []


class _Region(msgspec.Struct):
    value: _Value = msgspec.field(default_factory=_Value)
    to_name: str = "text"


class _Work(msgspec.Struct):
    result: list[_Region] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[_Work] = []
    predictions: list[_Work | int] = []


def read_label_studio(path: Path) -> Iterator[Example]:
    """Predictions are read only from a file that nobody has annotated, such as our own export."""
    entries = [
        entry for _, value in json_values(path) for entry in (value if isinstance(value, list) else [value])
    ]
    tasks = [_task(entry, f"{path}: task {number}") for number, entry in enumerate(entries, 1)]
    annotated = any(task.annotations for task in tasks)
    skipped = 0
    for number, task in enumerate(tasks, 1):
        offered = task.annotations if annotated else task.predictions
        works = [work for work in offered if isinstance(work, _Work) and not work.was_cancelled]
        if not works:
            skipped += 1
            continue
        regions = max(reversed(works), key=lambda work: work.ground_truth).result
        strings = [key for key, value in task.data.items() if isinstance(value, str)]
        keys = [key for key in (*(region.to_name for region in regions), "text") if key in strings] or strings
        if not keys or (keys is strings and len(keys) > 1):
            raise TargetscopeError(f"{path}: task {number}: cannot tell which of its data is the text")
        targets = [
            Annotation(value.start, value.end, next(iter(value.labels), None))
            for value in (region.value for region in regions)
            if value.start is not None and value.end is not None
        ]
        yield checked_example(task.data[keys[0]], targets, f"{path}: task {number}")
    if skipped:
        logger.warning("%s: %d tasks have no annotation and were left out", path, skipped)


def _task(entry: Any, origin: str) -> _Task:
    if isinstance(entry, dict) and "data" not in entry and "annotation_id" in entry:
        spans = [span for value in entry.values() if isinstance(value, list) for span in value]
        result = [{"value": span} for span in spans if isinstance(span, dict)]
        entry = {"data": entry, "annotations": [{"result": result}]}
    try:
        return msgspec.convert(entry, _Task)
    except msgspec.ValidationError as error:
        raise TargetscopeError(f"{origin}: not a Label Studio task: {error}") from error


def write_label_studio(records: Records, path: Path) -> None:
    tasks = []
    for record in least_certain_first(records()):
        result = [
            {
                "id": f"t{index}",
                "from_name": "label",
                "to_name": "text",
                "type": "labels",
                "value": {
                    "start": target.start,
                    "end": target.end,
                    "text": record.text[target.start : target.end],
                    "labels": [target.polarity] if target.polarity else [],
                },
            }
            for index, target in enumerate(record.targets)
            if not target.optional
        ]
        prediction = {"model_version": "targetscope", "score": certainty(record), "result": result}
        data = {**(record.fields or {}), "text": record.text} | ({"row": record.row} if record.row else {})
        tasks.append({"data": data, "predictions": [prediction]})
    path.write_bytes(msgspec.json.encode(tasks))
