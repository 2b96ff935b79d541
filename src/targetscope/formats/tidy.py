"""Results as a table with a row for each target, and one for each text that has none."""

import csv
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.delimited import guard_formula
from targetscope.formats.native import Record, Records

if TYPE_CHECKING:
    import polars

OWN_COLUMNS: dict[str, type] = {
    "row": int,
    "text": str,
    "target": str,
    "start": int,
    "end": int,
    "polarity": str,
    "confidence": float,
    "kind": str,
    "name": str,
    "scope_start": int,
    "scope_end": int,
    "error": str,
    "warning": str,
}
_EXCEL_ROWS, _EXCEL_CELL, _EXCEL_WHOLE_NUMBER = 1_048_576, 32_767, 10**15
_PARQUET_ROWS = 20_000


class TidyTable:
    """`types` has each column's type: ours first, then `p_<label>`, then the input's other columns."""

    def __init__(self, records: Records, known_labels: Iterable[str] = ()) -> None:
        self._records = records
        labels: dict[str, Any] = dict.fromkeys(known_labels)
        seen: dict[str, set[type]] = {}
        for record in records():
            for name, value in _other_columns(record).items():
                too_large = type(value) is int and abs(value) >= 2**63
                seen.setdefault(name, set()).add(str if too_large else type(value))
            for target in record.targets:
                labels |= target.probabilities or {}
        self._labels = list(labels)
        self._fields = {name: _common_type(types - {type(None)}) for name, types in seen.items()}
        self.types = OWN_COLUMNS | {f"p_{label}": float for label in labels}
        for name, kind in self._fields.items():
            self.types[free_name(name, self.types)] = kind

    def rows(self) -> Iterator[list[Any]]:
        no_target = [None] * 9
        for number, record in enumerate(self._records(), 1):
            given = _other_columns(record)
            fields = [_as(kind, given.get(name)) for name, kind in self._fields.items()]
            first, last = (record.row or number, record.text), (record.error, record.warning)
            if not record.targets:
                yield [*first, *no_target, *last, *[None] * len(self._labels), *fields]
            for t in record.targets:
                scope = (t.scope.start, t.scope.end) if t.scope else (None, None)
                shares = [(t.probabilities or {}).get(label) for label in self._labels]
                found = record.text[t.start : t.end], t.start, t.end, t.polarity, t.confidence, t.kind, t.name
                yield [*first, *found, *scope, *last, *shares, *fields]

    def frame(self, rows: Iterable[list[Any]] | None = None) -> polars.DataFrame:
        import polars

        return polars.DataFrame(list(self.rows() if rows is None else rows), self.types, orient="row")


def _other_columns(record: Record) -> dict[str, Any]:
    fields = record.fields or {}
    if record.log_probability is None:
        return fields
    return fields | {free_name("log_probability", fields): record.log_probability}


def free_name(name: str, taken: Container[str]) -> str:
    """An input column that has one of our names gets a prefix."""
    while name.lower() in taken or name in taken:
        name = f"input_{name}"
    return name


def _common_type(types: set[type]) -> type:
    if types == {int, float}:
        return float
    return next(iter(types)) if types in ({int}, {float}, {bool}) else str


def _as(kind: type, value: Any) -> Any:
    if value is None or type(value) is kind:
        return value
    return msgspec.json.encode(value).decode() if kind is str else kind(value)


def write_csv(records: Records, path: Path, separator: str = ",") -> None:
    table = TidyTable(records)
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guard_formula, table.types))
        writer.writerows([guard_formula(c) if type(c) is str else c for c in row] for row in table.rows())


def write_excel(records: Records, path: Path) -> None:
    table = TidyTable(records)
    write_workbook({"targets": (list(table.types), table.rows())}, path)


def write_workbook(sheets: Mapping[str, tuple[Sequence[str], Iterable[Sequence[Any]]]], path: Path) -> None:
    """Each sheet is a header and its rows. Text is always written as text, never as a formula or link."""
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options | {"use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, (header, rows) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(header):
                sheet.set_column(column, column, 60 if title == "text" else max(12, len(title) + 2))
                sheet.write_string(0, column, title, bold)
            for line, row in enumerate(rows, 1):
                if line >= _EXCEL_ROWS:
                    raise TargetscopeError(f"Excel holds at most {_EXCEL_ROWS:,} rows; write CSV or Parquet")
                for column, cell in enumerate(row):
                    if type(cell) is str or (type(cell) is int and abs(cell) >= _EXCEL_WHOLE_NUMBER):
                        if sheet.write_string(line, column, _plain_string(str(cell))):
                            raise TargetscopeError(
                                f"Excel holds at most {_EXCEL_CELL:,} characters a cell; write CSV or Parquet"
                            )
                    elif cell is not None:
                        sheet.write(line, column, cell)


def _plain_string(text: str) -> str:
    # XlsxWriter would copy such a string into the workbook as raw XML.
    return text + " " if text.startswith("<r>") and text.endswith("</r>") else text


def write_parquet(records: Records, path: Path) -> None:
    import polars

    table = TidyTable(records)
    rows = table.rows()
    parts: list[Path] = []
    while (chunk := list(islice(rows, _PARQUET_ROWS))) or not parts:
        parts.append(path.with_name(f"{len(parts)}.part"))
        table.frame(chunk).write_parquet(parts[-1])
    polars.scan_parquet(parts, glob=False).sink_parquet(path)
    for part in parts:
        part.unlink()
