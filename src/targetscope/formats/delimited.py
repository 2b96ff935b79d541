"""The cells of CSV and TSV files, whatever their separator."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import regex

_SEPARATORS = ",\t;|"
_SAMPLE_LINES, _SPACED_LINES = 200, 3
_MAX_CELL = 2**31 - 1
_FORMULA = regex.compile(r"'*\s*[=+\-@\t\r]")
_NUMBER = regex.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?")


def read_cells(lines: Iterator[str], preferred: str) -> tuple[Iterator[list[str]], str]:
    """The rows and their separator. `preferred` wins a tie."""
    csv.field_size_limit(_MAX_CELL)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and (declared := regex.fullmatch(r'"?sep=(.)"?\s*', sample[0])):
        return _rows(chain(sample[1:], lines), declared[1]), declared[1]
    separator = max(preferred + _SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    return _rows(chain(sample, lines), separator, _is_spaced(sample, separator)), separator


def _is_spaced(sample: list[str], separator: str) -> bool:
    """Whether the file was typed with a space after each separator."""
    splits = [line.rstrip().rstrip(separator).split(separator)[1:] for line in sample[:_SPACED_LINES]]
    return any(splits) and all(cell.startswith(" ") for cells in splits for cell in cells)


def _fit(sample: list[str], separator: str) -> tuple[float, int]:
    """How well a separator splits the rows into one width, and then that width."""
    widths = Counter(len(row) for row in _rows(sample, separator, _is_spaced(sample, separator)) if row)
    width, count = max(
        ((w, n) for w, n in widths.items() if w > 1), key=lambda pair: pair[::-1], default=(1, 0)
    )
    share = count / max(widths.total(), 1)
    return (round(share, 1), width) if share >= 0.5 else (0.0, 1)


def _rows(lines: Iterable[str], separator: str, spaced: bool = False) -> Iterator[list[str]]:
    """A quote that never closes properly is text, and so cannot swallow the rows after it."""
    source, returned, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := (returned.popleft() if returned else next(source, "")):
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, skipinitialspace=spaced, strict=True):
                taken.clear()
                yield row
            return
        except csv.Error:
            first, *rest = taken
            taken.clear()
            returned.extendleft(reversed(rest))
            yield first.rstrip("\r\n").split(separator)


def guard_formula(cell: str) -> str:
    """An apostrophe before anything that a spreadsheet would run."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard_formula(cell[1:]) == cell else cell
