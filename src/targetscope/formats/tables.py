"""Users' files as a stream of rows, each a text and its other fields."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from targetscope.errors import TargetscopeError
from targetscope.formats.delimited import read_cells
from targetscope.formats.headers import (
    choose_text_column,
    column_names,
    filled,
    header_index,
    looks_like_data,
    require_column,
)
from targetscope.formats.textfile import STDIN, json_values, open_bytes, open_text, suffix

FORMATS = {
    "text": (".txt", ".text", ".md", ".log", ""),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson"),
    "json": (".json",),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet",),
}
SAMPLE_ROWS = 200
_PARQUET_ROWS = 50_000
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    text_column: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool = True


class Row(NamedTuple):
    text: str
    fields: dict[str, Any]
    error: str | None = None


class _Broken(NamedTuple):
    """A row that could not be split into its columns, kept whole."""

    content: str
    reason: str


_Item = dict[str, Any] | _Broken


def format_of(path: Path) -> str | None:
    return next((name for name, endings in FORMATS.items() if suffix(path) in endings), None)


@contextmanager
def open_table(path: Path, options: TableOptions) -> Iterator[Iterator[Row]]:
    """Faults of the whole file are raised on entry where they can be; a bad row gets an `error`."""
    kind = options.format or format_of(path) or ""
    if kind not in FORMATS:
        raise TargetscopeError(
            f"{path}: unknown kind of file; pass --format with one of {', '.join(FORMATS)}"
        )
    with ExitStack() as stack:
        columns: list[str] = []
        items: Iterator[_Item]
        if kind == "parquet":
            items = _parquet_items(path)
        elif kind == "json":
            items = _json_items(path, options.encoding)
        elif kind == "excel":
            columns, items = _under_header(_excel_cells(path, options.sheet), "\t", options)
        else:
            lines: Iterator[str] = stack.enter_context(open_text(path, options.encoding))
            first = next(lines, "")
            lines = chain([first] if first else [], lines)
            if kind == "text" and not options.format:
                kind = _kind_of_text(first, options)
            if kind == "text":
                items = ({"text": line.rstrip("\r\n")} for line in lines)
            elif kind == "jsonl":
                items = (_json_line(line) for line in lines if line.strip())
            else:
                columns, items = _under_header(*read_cells(lines, "," if kind == "csv" else "\t"), options)
        sample = list(islice(items, SAMPLE_ROWS))
        column = _text_column(path, columns, [item for item in sample if isinstance(item, dict)], options)
        yield (_row(item, column) for item in chain(sample, items))


def _kind_of_text(first_line: str, options: TableOptions) -> str:
    """Standard input has no ending, and Excel saves "Unicode text" tables as .txt."""
    if first_line.startswith('{"') and isinstance(_json_line(first_line), dict):
        return "jsonl"
    cells = first_line.rstrip().split("\t")
    if len(cells) > 1 and all(re.fullmatch(r"[^\W\d][\w-]*( [\w-]+)?", cell) for cell in cells):
        return "tsv"
    return "csv" if options.text_column else "text"


def _text_column(path: Path, header: list[str], sample: list[dict[str, Any]], options: TableOptions) -> str:
    columns = header or list(dict.fromkeys(chain.from_iterable(sample)))
    if not columns:
        return options.text_column or "text"
    if options.text_column:
        return require_column(columns, options.text_column, path)
    column = choose_text_column(columns, sample, path)
    if header and options.header and looks_like_data(header, column):
        raise TargetscopeError(
            f"{path}: the first row looks like a text, not a header. "
            f"Pass --no-header if so, or else --text-column {column[:60]!r}"
        )
    return column


def _row(item: _Item, column: str) -> Row:
    if isinstance(item, _Broken):
        return Row(item.content, {}, item.reason)
    if column not in item:
        return Row("", item, f"the row has no {column!r}")
    text = item[column]
    if isinstance(text, list | dict | bytes):
        return Row("", item, f"{column!r} holds a {type(text).__name__}, not text")
    del item[column]
    text = "" if text is None or text != text else str(text)
    if not text.isascii() and _UNDECODED.search(text):
        return Row(text, item, "the text has bytes that its encoding does not allow; see --encoding")
    return Row(text, item)


def _under_header(
    cells: Iterable[list[Any]], separator: str, options: TableOptions
) -> tuple[list[str], Iterator[_Item]]:
    rows = (row for row in cells if row == [""] or any(str(cell).strip() for cell in row))
    sample = list(islice(rows, SAMPLE_ROWS))
    if not any(map(filled, sample)):
        return [], iter(())
    start = header_index(sample, options.text_column) + 1 if options.header else 0
    header = sample[start - 1] if options.header else [""] * max(map(len, sample))
    columns = column_names(header)
    width = len(columns)
    # Spreadsheets pad rows with empty columns, which have no name and hold nothing.
    unnamed = [
        name for name, cell in zip(columns, header, strict=True) if options.header and not filled([cell])
    ]

    def items() -> Iterator[_Item]:
        for row in chain(sample[start:], rows):
            if len(row) > width == 1:
                yield {columns[0]: separator.join(row)}
            elif len(row) > width and filled(row[width:]):
                yield _Broken(separator.join(row), f"the row has {len(row)} cells and the header {width}")
            elif row != [""] or width == 1:
                item = dict(zip(columns, chain(row, [""] * (width - len(row))), strict=False))
                yield {k: v for k, v in item.items() if v != "" or k not in unnamed} if unnamed else item

    return columns, items()


def _json_item(value: Any) -> _Item:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else _Broken(json.dumps(value), "expected an object or a string")


def _json_line(line: str) -> _Item:
    try:
        return _json_item(json.loads(line))
    except (ValueError, RecursionError) as error:
        return _Broken(line.rstrip("\r\n"), f"not JSON: {getattr(error, 'msg', 'too large or too deep')}")


def _json_items(path: Path, encoding: str | None) -> Iterator[_Item]:
    """A list, objects one after another, or a single object around the one list of rows."""
    values = [value for _, value in json_values(path, encoding)]
    if len(values) == 1 and isinstance(values[0], dict) and "text" not in values[0]:
        lists = [value for value in values[0].values() if isinstance(value, list) and value]
        values = lists if len(lists) == 1 else values
    for value in values:
        yield from map(_json_item, value if isinstance(value, list) else [value])


def _excel_cells(path: Path, sheet: str | None) -> Iterator[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(path) as file:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in book.sheet_names
            if sheet in (None, name)
        }
    except CalamineError as error:
        raise TargetscopeError(f"{path}: not a readable workbook: {error}") from error
    used = [name for name, found in sheets.items() if found.height]
    if len(used) > 1 or not sheets:
        raise TargetscopeError(f"{path}: which sheet? Pass --sheet: {', '.join(used or book.sheet_names)}")
    for row in sheets[used[0]].iter_rows() if used else ():
        if row != [""]:
            yield [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]


def _parquet_items(path: Path) -> Iterator[_Item]:
    import polars

    with open_bytes(path) as file:
        source = file.read() if path == STDIN or path.suffix.lower() == ".gz" else path.resolve()
    try:
        table = polars.scan_parquet(source, glob=False)
        for offset in range(0, table.select(polars.len()).collect().item(), _PARQUET_ROWS):
            yield from table.slice(offset, _PARQUET_ROWS).collect().iter_rows(named=True)
    except polars.exceptions.PolarsError as error:
        raise TargetscopeError(f"{path}: not a readable Parquet file: {error}") from error
