"""Labels in a spreadsheet: a row for each target, with text, target, polarity and perhaps start."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from targetscope.errors import TargetscopeError
from targetscope.formats.delimited import unguard_formula
from targetscope.formats.headers import find_column
from targetscope.formats.labels import checked_example, find_term
from targetscope.formats.tables import TableOptions, format_of, open_table
from targetscope.types import ANY, Annotation, Example

_COLUMNS = {
    "target": ("target", "aspect", "term", "aspect term", "entity", "span"),
    "polarity": ("polarity", "sentiment", "label"),
    **{name: (name,) for name in ("start", "row", "kind", "error", "warning")},
}


def read_spreadsheet(path: Path) -> Iterator[Example]:
    plain = unguard_formula if format_of(path) in ("csv", "tsv") else str
    texts: dict[tuple[str, str], list[tuple[str, dict[str, str]]]] = {}
    with open_table(path, TableOptions()) as rows:
        columns: dict[str, Any] = {}
        for number, row in enumerate(rows, 1):
            origin = f"{path}: row {number}"
            if row.error:
                raise TargetscopeError(f"{origin}: {row.error}")
            columns = columns or {key: find_column(row.fields, *names) for key, names in _COLUMNS.items()}
            if not (columns["target"] and columns["polarity"]):
                raise TargetscopeError(f"{path}: labelled tables need the columns text, target and polarity")
            values = {key: row.fields.get(column) for key, column in columns.items()}
            cells = {key: plain("" if value is None else str(value)).strip() for key, value in values.items()}
            texts.setdefault((cells["row"], plain(row.text)), []).append((origin, cells))
    for (_, text), lines in texts.items():
        yield _example(text, lines)


def _example(text: str, lines: list[tuple[str, dict[str, str]]]) -> Example:
    """A term without a start takes its next free place in the text. Places left over may or may not count."""
    targets: list[Annotation] = []
    others: set[tuple[int, int]] = set()
    for origin, cells in lines:
        if not cells["target"]:
            continue
        placed = cells["start"].isdecimal()
        places = find_term(text, cells["target"], near=int(cells["start"]) if placed else 0)
        if placed and text.startswith(cells["target"], start := int(cells["start"])):
            places = [(start, start + len(cells["target"]))]
        if not places:
            raise TargetscopeError(f"{origin}: the target {cells['target']!r} is not in its text")
        if not placed:
            others.update(places)
            places.sort(key=lambda place: any((t.start, t.end) == place for t in targets))
        targets.append(Annotation(*places[0], cells["polarity"], cells["kind"].lower() or None))
    free = [(start, end) for start, end in others if all(t.end <= start or end <= t.start for t in targets)]
    targets += [Annotation(*place, None, optional=True) for place in free]
    skipped = any(cells["error"] or cells["warning"] for _, cells in lines) and not targets
    return checked_example(text, targets, lines[0][0], [ANY] if skipped else [])
