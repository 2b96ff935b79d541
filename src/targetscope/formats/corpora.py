"""Reading labelled data in whichever format it comes."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.aste import read_aste
from targetscope.formats.conll import read_conll
from targetscope.formats.doccano import read_doccano
from targetscope.formats.label_studio import read_label_studio
from targetscope.formats.native import Record, read_native, read_records, to_record
from targetscope.formats.pyabsa import read_apc, read_atepc
from targetscope.formats.semeval import read_semeval
from targetscope.formats.spreadsheet import read_spreadsheet, read_spreadsheet_records
from targetscope.formats.tables import format_of
from targetscope.formats.textfile import open_text, suffix
from targetscope.types import Example

Reader = Callable[[Path], Iterator[Example]]

_SIGNS: list[tuple[str, Reader]] = [
    (r'\A\{.*?(?<!\\)"targets"\s*:', read_native),
    (r'\A\[\s*[{\]]|\A\{.*?(?<!\\)"(annotations|predictions)"\s*:', read_label_studio),
    (r'\A\{.*?(?<!\\)"(labels?|entities)"\s*:\s*\[', read_doccano),
    (r'\A\{\s*"', read_native),
    (r"\A<(\?xml|sentences|Reviews)", read_semeval),
    (r"\A[^\n]*####\[", read_aste),
    (r"\A[^\n]*\$T\$", read_apc),
    (r"\A[^\n]*[ \t]O[ \t]-(100|999)\s|[ \t]B-ASP[ \t]\S", read_atepc),
]
"""What the start of a file shows of its format. The first match wins, and CoNLL is what remains."""


def read_examples(paths: Iterable[Path]) -> list[Example]:
    examples: list[Example] = []
    for path in paths:
        found = list(_reader(path)(path))
        if not found:
            raise TargetscopeError(f"{path}: holds no labelled texts")
        examples += found
    return examples


def read_any_records(path: Path) -> Iterator[Record]:
    """Results with all that they hold, or labelled data of any format as records."""
    reader = _reader(path)
    if reader is read_native:
        return (record for _, record in read_records(path))
    if reader is read_spreadsheet:
        return read_spreadsheet_records(path)
    return map(to_record, read_examples([path]))


def _reader(path: Path) -> Reader:
    if suffix(path) == ".xml":
        return read_semeval
    if format_of(path) in ("excel", "parquet", "csv"):
        return read_spreadsheet
    with open_text(path) as file:
        head = (file.read(65536) + file.readline()).lstrip()
    if suffix(path) == ".tsv" and re.search(r"(?im)(^|\t)(polarity|sentiment)\s", head[:2000]):
        return read_spreadsheet
    fallback = read_native if suffix(path) == ".jsonl" else read_conll
    return next((reader for sign, reader in _SIGNS if re.search(sign, head, re.DOTALL)), fallback)
