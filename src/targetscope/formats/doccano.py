"""doccano's JSON Lines. Its offsets count UTF-16 units, in which an emoji is two."""

import logging
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example, outside_error
from targetscope.formats.native import Records, least_certain_first
from targetscope.formats.textfile import json_values
from targetscope.types import Annotation, Example

logger = logging.getLogger(__name__)
_MOST_OVERSHOOT = 16
"""In real exports, a selection dragged past the last word overshoots by a few units."""


class _Entity(msgspec.Struct):
    start_offset: int
    end_offset: int
    label: str


_Spans = list[tuple[int, int, str] | _Entity]


class _Line(msgspec.Struct):
    text: str = ""
    data: str = ""
    label: _Spans = []
    labels: _Spans = []
    entities: _Spans = []


def _unit_offsets(text: str) -> list[int]:
    """The UTF-16 offset of each code point, and of the text's end."""
    return list(accumulate((1 + (ord(character) > 0xFFFF) for character in text), initial=0))


def read_doccano(path: Path) -> Iterator[Example]:
    for origin, value in json_values(path):
        try:
            line = msgspec.convert(value, _Line)
        except msgspec.ValidationError as error:
            raise TargetscopeError(f"{origin}: not a doccano line: {error}") from error
        text = line.text or line.data
        units = _unit_offsets(text)
        targets = []
        for span in (*line.label, *line.labels, *line.entities):
            start, end, label = msgspec.structs.astuple(span) if isinstance(span, _Entity) else span
            if start < units[-1] < end <= units[-1] + _MOST_OVERSHOOT:
                logger.warning(
                    "%s: span %d:%d runs past the text's end, and was cut there", origin, start, end
                )
                end = units[-1]
            if not 0 <= start < end <= units[-1]:
                raise outside_error(origin, start, end, text)
            targets.append(Annotation(bisect_left(units, start), bisect_left(units, end), label))
        yield checked_example(text, targets, origin)


def write_doccano(records: Records, path: Path) -> None:
    with path.open("wb") as file:
        for record in least_certain_first(records()):
            units = _unit_offsets(record.text)
            spans = [(units[t.start], units[t.end], t.polarity) for t in record.targets if t.polarity]
            line = {"text": record.text, "label": spans} | ({"row": record.row} if record.row else {})
            file.write(msgspec.json.encode(line) + b"\n")
