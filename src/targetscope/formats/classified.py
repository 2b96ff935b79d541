"""A label for each text: a table with a label column, or lines that carry their label."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import regex

from targetscope.errors import TargetscopeError
from targetscope.formats.headers import find_column, require_column
from targetscope.formats.labels import normal_label
from targetscope.formats.tables import Row, TableOptions, format_of, open_table
from targetscope.formats.textfile import numbered_lines
from targetscope.text.words import trimmed
from targetscope.types import Annotation, Example

_LABEL_NAMES = ("label", "sentiment", "polarity", "class", "category")
_LINES = [
    regex.compile(r'(?!\{\s*")(?P<text>.*)\$LABEL\$(?P<label>.+)'),
    regex.compile(r"\s*__label__(?P<label>\S+)(?P<text>.*)"),
    regex.compile(r"\s*(?P<label>[\w.+-]+) ####(?!\[)(?P<text>.*)"),
]


def line_pattern(head: str) -> regex.Pattern[str] | None:
    """How the first line of a file carries its label, if it does."""
    first = head.lstrip().partition("\n")[0]
    return next((pattern for pattern in _LINES if pattern.fullmatch(first)), None)


def read_labelled_lines(path: Path, pattern: regex.Pattern[str]) -> Iterator[Example]:
    for origin, line in numbered_lines(path):
        if line.strip():
            if not (match := pattern.fullmatch(line)):
                raise TargetscopeError(f"{origin}: expected a text and its label, as on the first line")
            yield _example(match["text"].strip(), match["label"], origin)


def read_labelled_table(path: Path, text_column: str | None, label_column: str | None) -> Iterator[Example]:
    """A row with an empty label or text teaches nothing, and is not scored."""
    with open_table(path, TableOptions(text_column=text_column)) as rows:
        column = None
        for number, row in enumerate(rows, 1):
            if row.error:
                raise TargetscopeError(f"{path}: row {number}: {row.error}")
            column = column or _label_column(path, row, label_column)
            label = row.fields.get(column)
            if isinstance(label, float) and label.is_integer():
                label = int(label)
            yield _example(row.text, "" if label is None else str(label), f"{path}: row {number}")


def has_label_column(path: Path, text_column: str | None) -> bool:
    if format_of(path) is None:
        return False
    with open_table(path, TableOptions(text_column=text_column)) as rows:
        return any(find_column(row.fields, *_LABEL_NAMES) for row in islice(rows, 1))


def _label_column(path: Path, row: Row, chosen: str | None) -> str:
    columns = list(row.fields)
    if chosen:
        return require_column(columns, chosen, path)
    named = {column for name in _LABEL_NAMES if (column := find_column(columns, name))} or columns
    if len(named) == 1:
        return next(iter(named))
    raise TargetscopeError(
        f"{path}: which column holds the label? Pass --label-column: {', '.join(map(repr, sorted(named)))}"
        if named
        else f"{path}: has texts but no labels"
    )


def in_one_spelling(*parts: Sequence[Example], known: Sequence[str] = ()) -> list[list[Example]]:
    """Labels that differ only in letter case take a known spelling, or else the commonest in all parts."""
    counts = Counter(t.polarity for example in chain(*parts) for t in example.targets if t.polarity)
    chosen = {label.casefold(): label for label in [*sorted(counts, key=counts.__getitem__), *known]}

    def respelled(target: Annotation) -> Annotation:
        return replace(target, polarity=chosen.get((target.polarity or "").casefold()))

    return [[replace(e, targets=tuple(map(respelled, e.targets))) for e in part] for part in parts]


def _example(text: str, label: str, origin: str) -> Example:
    targets = (Annotation(*trimmed(text), normal_label(label) or None),) if text.strip() else ()
    return Example(text, targets, origin=origin)
