"""pandas and Polars data, in and out. Neither library is imported unless the caller already uses it."""

from collections.abc import Iterable, Iterator
from typing import Any

from targetscope.errors import TargetscopeError
from targetscope.formats.headers import choose_text_column, require_column
from targetscope.formats.native import Record, to_record
from targetscope.formats.spreadsheet import table_records
from targetscope.formats.tables import SAMPLE_ROWS, Row
from targetscope.formats.tidy import TidyTable, free_name
from targetscope.types import Result

_PANDAS_TYPES = {int: "Int64", float: "Float64", str: "string"}


def _library(data: object) -> str:
    return next(
        (n for c in type(data).__mro__ if (n := c.__module__.partition(".")[0]) in ("pandas", "polars")), ""
    )


def is_frame(data: object) -> bool:
    return bool(_library(data)) and hasattr(data, "columns")


def _values(column: Any) -> list[Any]:
    if _library(column) == "pandas":
        return column.astype(object).where(column.notna(), None).tolist()
    return column.to_list()


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    names = list(map(str, frame.columns))
    columns = [_values(frame[name]) for name in frame.columns]
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def split_frame(data: Any, column: str | None) -> tuple[list[str], Any]:
    """The texts of a column or frame, and a frame of the other columns. A missing text is empty."""
    if not _library(data) or not hasattr(data, "head") or hasattr(data, "collect"):
        raise TargetscopeError(f"expected a pandas or Polars column or frame, not {type(data).__name__}")
    if not is_frame(data):
        data, column = data.to_frame("text"), "text"
    names = {str(name): name for name in data.columns}
    if len(names) < len(data.columns):
        raise TargetscopeError("the frame has two columns with one name")
    if column is None:
        column = choose_text_column(list(names), list(_rows(data.head(SAMPLE_ROWS))), "the frame")
    chosen = names[require_column(list(names), str(column), "the frame")]
    texts = ["" if value is None else str(value) for value in _values(data[chosen])]
    return texts, data.drop(columns=chosen) if _library(data) == "pandas" else data.drop(chosen)


def tidy_frame(results: Iterable[Result], labels: Iterable[str], others: Any) -> Any:
    """A row for each target, beside its text's other columns. A pandas frame keeps its index."""
    records = [to_record(result) for result in results]
    table = TidyTable(lambda: records, labels)
    rows = list(table.rows())
    positions = [row[0] - 1 for row in rows]
    renamed = {name: free_name(name, table.types) for name in others.columns if isinstance(name, str)}
    if _library(others) == "polars":
        return table.frame(rows).hstack(
            [others[old].gather(positions).alias(new) for old, new in renamed.items()]
        )
    import pandas

    others = others.rename(columns=renamed).iloc[positions]
    own = pandas.DataFrame(rows, columns=list(table.types), dtype=object)
    own = own.astype({name: _PANDAS_TYPES[kind] for name, kind in table.types.items()})
    return pandas.concat([own, others.reset_index(drop=True)], axis=1).set_axis(others.index)


def frame_records(frame: Any) -> Iterator[Record]:
    """The reverse of `tidy_frame`."""
    require_column(list(map(str, frame.columns)), "text", "the frame")
    return table_records((Row(row.pop("text") or "", row) for row in _rows(frame)), "the frame")
