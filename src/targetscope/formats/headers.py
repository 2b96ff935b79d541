"""Finding a table's header, and its columns by name or by what they hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import regex

from targetscope.errors import TargetscopeError

_TEXT_NAME = regex.compile(
    r"text|review|comment|tweet|body|content|message|feedback|sentence|response|answer"
)
_WORD = regex.compile(r"\p{Han}|\p{L}{2,}")
_NUMERIC = regex.compile(r"[-+]?\d[\d\s.,:/-]*")
_TITLE_ROWS = 20
_PROSE_WORDS = 3


def plain_name(name: object) -> str:
    return regex.sub(r"[\W_]+", "", str(name).casefold())


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column with one of these names, exactly or else in any case and spacing."""
    columns = list(columns)
    exact = (name for name in names if name in columns)
    loose = (column for name in names for column in columns if plain_name(column) == plain_name(name))
    return next(exact, None) or next(loose, None)


def require_column(columns: Sequence[str], name: str, source: object) -> str:
    if (column := find_column(columns, name)) is None:
        raise TargetscopeError(f"{source}: no column {name!r}; it has {_listed(columns) or 'none'}")
    return column


def filled(row: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def header_index(rows: Sequence[Sequence[Any]], text_column: str | None) -> int:
    """Rows above the header (a title, an export date) fill fewer cells than the table does."""
    top = rows[:_TITLE_ROWS]
    wanted = {plain_name(text_column)} if text_column else {"text"}
    for index, row in enumerate(top):
        if not wanted.isdisjoint(map(plain_name, row)):
            return index
    if (
        filled(top[0]) == 1
        and _is_text_name(top[0][0])
        and len(top[0]) == 1
        and len(set(map(len, rows[1:]))) > 1
    ):
        return 0  # One column, whose texts hold the separator without quotes.
    usual = Counter(map(filled, rows)).most_common(1)[0][0]
    if usual == 1:
        return next((i for i, row in enumerate(top[:4]) if filled(row) > 1 or _is_text_name(row[0])), 0)
    return next((i for i, row in enumerate(top) if filled(row) >= max(2, 0.7 * usual)), 0)


def _is_text_name(cell: object) -> bool:
    return len(str(cell).split()) <= 2 and bool(_TEXT_NAME.search(plain_name(cell)))


def column_names(header: Sequence[Any]) -> list[str]:
    """A distinct name for every column, so that none is lost."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def looks_like_data(columns: Sequence[str], text_column: str) -> bool:
    """Whether the row taken for a header is more likely the first text."""
    if _is_text_name(text_column) or text_column.endswith(("?", ":")):
        return False
    sentence = len(text_column.split()) > _PROSE_WORDS or text_column.endswith((".", "!"))
    return sentence or any(_NUMERIC.fullmatch(column) for column in columns)


def choose_text_column(columns: Sequence[str], sample: Sequence[dict[str, Any]], source: object) -> str:
    if named := find_column(columns, "text"):
        return named
    words = {}
    for column in columns:
        texts = [value for row in sample if isinstance(value := row.get(column), str) and value.strip()]
        spaced = [text[:1000] for text in texts if not text.startswith("http")]
        words[column] = sum(len(_WORD.findall(text)) for text in spaced) / max(len(texts), 1)
    longest = max(words.values(), default=0)
    candidates = [column for column in columns if words[column] > longest / 3] or list(columns)
    named_so = [column for column in candidates if _TEXT_NAME.search(plain_name(column))]
    if len(named_so) == 1:
        return named_so[0]
    if len(candidates) == 1 and (longest >= _PROSE_WORDS or len(columns) == 1):
        return candidates[0]
    raise TargetscopeError(
        f"{source}: which column holds the text? Pass --text-column: {_listed(candidates)}"
    )


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(repr(column[:60]) for column in columns[:40])
