"""A table with a row for each target: a user's labels (text, target, polarity), or our own results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from targetscope.errors import TargetscopeError
from targetscope.formats.delimited import unguard_formula
from targetscope.formats.headers import find_column
from targetscope.formats.labels import checked_example, find_term
from targetscope.formats.native import Record, to_record
from targetscope.formats.tables import Row, TableOptions, format_of, open_table
from targetscope.formats.tidy import OWN_COLUMNS
from targetscope.types import ANY, Annotation, Example, Span

_COLUMNS = {name: (name,) for name in OWN_COLUMNS if name != "text"} | {
    "target": ("target", "aspect", "term", "aspect term", "entity", "span"),
    "polarity": ("polarity", "sentiment", "label"),
}


class _Line(NamedTuple):
    """`cells` has our columns, as strings, and `fields` the rest."""

    origin: str
    cells: dict[str, str]
    fields: dict[str, Any]


def read_spreadsheet(path: Path) -> Iterator[Example]:
    with open_table(path, TableOptions()) as rows:
        for text, lines in _by_text(rows, path, _unguard(path)):
            yield _example(text, lines)


def read_spreadsheet_records(path: Path) -> Iterator[Record]:
    with open_table(path, TableOptions()) as rows:
        yield from table_records(rows, path, _unguard(path))


def table_records(rows: Iterable[Row], source: object, plain: Callable[[str], str] = str) -> Iterator[Record]:
    """Records with the confidences, scopes and other columns that the table has."""
    for text, lines in _by_text(rows, source, plain):
        _, first, fields = lines[0]
        record = to_record(_example(text, lines), int(first["row"]) if first["row"].isdecimal() else None)
        record.error, record.warning = first["error"] or None, first["warning"] or None
        shares = [name for name in fields if name.startswith("p_") and first["row"]]
        record.fields = {
            n: plain(v) if isinstance(v, str) else v for n, v in fields.items() if n not in shares
        }
        by_start = {line.cells["start"]: line for line in lines}
        for target in record.targets:
            if line := by_start.get(str(target.start)):
                target.text, target.name = text[target.start : target.end], line.cells["name"] or None
                with suppress(ValueError, TypeError):  # A row added by hand has none of these.
                    target.scope = Span(int(line.cells["scope_start"]), int(line.cells["scope_end"]))
                    target.confidence = float(line.cells["confidence"])
                    target.probabilities = {
                        name[2:]: float(share)
                        for name in shares
                        if (share := line.fields[name]) not in ("", None)
                    }
        yield record


def _unguard(path: Path) -> Callable[[str], str]:
    return unguard_formula if format_of(path) in ("csv", "tsv") else str


def _by_text(
    rows: Iterable[Row], source: object, plain: Callable[[str], str]
) -> Iterator[tuple[str, list[_Line]]]:
    texts: dict[tuple[str, str], list[_Line]] = {}
    columns: dict[str, Any] = {}
    for number, row in enumerate(rows, 1):
        origin = f"{source}: row {number}"
        if row.error:
            raise TargetscopeError(f"{origin}: {row.error}")
        columns = columns or _find_columns(list(row.fields), source)
        values = {key: row.fields.pop(column, None) for key, column in columns.items()}
        cells = {key: "" if value is None else str(value).strip() for key, value in values.items()}
        cells |= {key: plain(cells[key]).strip() for key in ("target", "name", "polarity")}
        texts.setdefault((cells["row"], plain(row.text)), []).append(_Line(origin, cells, row.fields))
    return ((text, lines) for (_, text), lines in texts.items())


def _find_columns(names: list[str], source: object) -> dict[str, Any]:
    columns = {key: find_column(names, *spellings) for key, spellings in _COLUMNS.items()}
    if not (columns["target"] and columns["polarity"]):
        raise TargetscopeError(
            f"{source}: needs the columns text, target and polarity; `targetscope analyze` makes them. "
            "To train on a label for each text, pass --task label"
        )
    if columns["scope_start"]:
        return columns
    # In a user's own sheet, a column such as "name" or "error" means something else.
    return columns | dict.fromkeys(("name", "error", "warning", "confidence"))


def _example(text: str, lines: list[_Line]) -> Example:
    """A term without a start takes its next free place in the text. Places left over may or may not count."""
    targets: list[Annotation] = []
    others: set[tuple[int, int]] = set()
    for origin, cells, _ in lines:
        term, placed = cells["target"], cells["start"].isdecimal()
        if not term:
            continue
        start = int(cells["start"]) if placed else 0
        exact = placed and text.startswith(term, start)
        places = [(start, start + len(term))] if exact else find_term(text, term, near=start)
        if not places:
            raise TargetscopeError(f"{origin}: the target {term!r} is not in its text")
        if not placed:
            others.update(places)
            places.sort(key=lambda place: any((t.start, t.end) == place for t in targets))
        targets.append(Annotation(*places[0], cells["polarity"], cells["kind"].lower() or None))
    free = [(start, end) for start, end in others if all(t.end <= start or end <= t.start for t in targets)]
    targets += [Annotation(*place, None, optional=True) for place in free]
    skipped = any(line.cells["error"] or line.cells["warning"] for line in lines)
    return checked_example(text, targets, lines[0].origin, [ANY] if skipped else [])
