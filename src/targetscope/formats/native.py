"""The native JSON Lines: what `analyze` writes is what `train` reads."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example
from targetscope.formats.textfile import numbered_lines
from targetscope.types import ANY, Annotation, Example


class _Line(msgspec.Struct):
    text: str
    targets: list[Annotation]
    unmarked: list[str] = []
    error: str | None = None
    warning: str | None = None


def read_native(path: Path) -> Iterator[Example]:
    decoder = msgspec.json.Decoder(_Line)
    for origin, line in numbered_lines(path):
        if line.strip():
            try:
                record = decoder.decode(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                raise TargetscopeError(f"{origin}: {error}") from error
            # A row that was not analysed is not a row without targets.
            unmarked = [ANY] if record.error or record.warning else record.unmarked
            yield checked_example(record.text, record.targets, origin, unmarked)
