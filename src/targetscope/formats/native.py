"""The native JSON Lines: what `analyze` writes is what `train` reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import regex

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example, outside_error
from targetscope.formats.textfile import numbered_lines
from targetscope.types import ANY, Annotation, Example, Result, Span

_SURROGATE = regex.compile("[\ud800-\udfff]")


class TargetRecord(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """A `Target` or an `Annotation`, as it is stored."""

    text: str | None = None
    start: int
    end: int
    polarity: str | None
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    scope: Span | None = None
    kind: str | None = None
    name: str | None = None
    rough: bool = False
    optional: bool = False
    opinions: tuple[Span, ...] = ()


class Record(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """One line: a `Result` or an `Example`."""

    row: int | None = None
    text: str
    fields: dict[str, Any] | None = None
    targets: list[TargetRecord]
    unmarked: tuple[str, ...] = ()
    error: str | None = None
    warning: str | None = None
    log_probability: float | None = None


Records = Callable[[], Iterable[Record]]
"""A source that a writer may pass over twice, so that it need not hold every record."""


def to_record(
    source: Result | Example, row: int | None = None, fields: dict[str, Any] | None = None
) -> Record:
    record = msgspec.convert(source, Record, from_attributes=True)
    record.row, record.fields = row, fields
    return record


def encode_line(record: Record) -> bytes:
    try:
        return msgspec.json.encode(record) + b"\n"
    except UnicodeEncodeError:
        # Half an emoji, which UTF-8 cannot hold. One character replaces it, so offsets stay true.
        line = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        return msgspec.json.encode(json.loads(_SURROGATE.sub("\ufffd", line))) + b"\n"


def read_records(path: Path) -> Iterator[tuple[str, Record]]:
    """Each record after its place as "file:line"."""
    decoder = msgspec.json.Decoder(Record)
    for origin, line in numbered_lines(path):
        if line.strip():
            try:
                record = decoder.decode(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                raise TargetscopeError(f"{origin}: not a line with text and targets: {error}") from error
            for target in record.targets:
                if not 0 <= target.start < target.end <= len(record.text):
                    raise outside_error(origin, target.start, target.end, record.text)
            yield origin, record


def read_native(path: Path, *, tags: bool = False) -> Iterator[Example]:
    """`tags` keeps labels as they are spelled: there, "POS" is a possessive."""
    for origin, record in read_records(path):
        for target in record.targets:
            if target.text not in (None, covered := record.text[target.start : target.end]):
                raise TargetscopeError(
                    f"{origin}: span {target.start}:{target.end} holds {covered!r}, not {target.text!r}"
                )
        targets = [
            Annotation(t.start, t.end, t.polarity, t.kind, t.rough, t.optional, t.opinions)
            for t in record.targets
        ]
        # A row that was not analysed is not a row without targets.
        unmarked = [ANY] if record.error or record.warning else record.unmarked
        if tags:
            yield Example(record.text, tuple(sorted(targets, key=lambda target: target.start)), origin=origin)
        else:
            yield checked_example(record.text, targets, origin, unmarked)


def certainty(record: Record) -> float:
    """The confidence of the text's least confident target."""
    return min((target.confidence or 1.0 for target in record.targets), default=1.0)


def least_certain_first(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=certainty)


def write_native(records: Records, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(encode_line, records()))
