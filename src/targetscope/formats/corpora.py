"""Reading labelled data in whichever format it comes."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.aste import read_aste
from targetscope.formats.classified import (
    in_one_spelling,
    line_pattern,
    read_labelled_lines,
    read_labelled_table,
)
from targetscope.formats.conll import read_conll
from targetscope.formats.doccano import read_doccano
from targetscope.formats.label_studio import read_label_studio
from targetscope.formats.native import Record, read_native, read_records, to_record
from targetscope.formats.pyabsa import read_apc, read_atepc
from targetscope.formats.semeval import read_semeval
from targetscope.formats.spreadsheet import read_spreadsheet, read_spreadsheet_records
from targetscope.formats.tables import TableOptions, format_of, open_table
from targetscope.formats.tagged import read_supersenses, read_tagged
from targetscope.formats.textfile import open_text, suffix
from targetscope.types import Example, Task

Reader = Callable[[Path], Iterator[Example]]

logger = logging.getLogger(__name__)
_NATIVE = r'\A\{.*?(?<!\\)"targets"\s*:'
_ASTE, _APC = r"\A[^\n]*####\[", r"\A[^\n]*\$T\$"
_SIGNS: list[tuple[str, Reader]] = [
    (_NATIVE, read_native),
    (r'\A\[\s*[{\]]|\A\{.*?(?<!\\)"(annotations|predictions)"\s*:', read_label_studio),
    (r'\A\{.*?(?<!\\)"(labels?|entities)"\s*:\s*\[', read_doccano),
    (r'\A\{\s*"', read_native),
    (r"\A<(\?xml|sentences|Reviews)", read_semeval),
    (_ASTE, read_aste),
    (_APC, read_apc),
    (r"\A[^\n]*[ \t]O[ \t]-(100|999)\s|[ \t]B-ASP[ \t]\S", read_atepc),
]
"""What the start of a file shows of its format. The first match wins, and CoNLL is what remains."""


@dataclass(frozen=True)
class Layout:
    """What is labelled, and in which columns where the file does not make it plain."""

    task: Task = "targets"
    label_column: str | None = None
    text_column: str | None = None
    known_labels: tuple[str, ...] = ()


def read_examples(paths: Iterable[Path], layout: Layout = Layout()) -> list[Example]:
    examples: list[Example] = []
    for path in paths:
        found = list(_read(path, layout))
        if not found:
            raise TargetscopeError(f"{path}: holds no labelled texts")
        examples += found
    return in_one_spelling(examples, known=layout.known_labels)[0] if layout.task == "label" else examples


def read_any_records(path: Path) -> Iterator[Record]:
    """Results with all that they hold, or labelled data of any format as records."""
    reader = _reader(path)
    if reader is read_native:
        return (record for _, record in read_records(path))
    if reader is read_spreadsheet:
        return read_spreadsheet_records(path)
    return map(to_record, read_examples([path]))


def apparent_task(path: Path) -> Task | None:
    """The task that a file's format shows, or None for plain text and tables."""
    head = _head(path)
    if suffix(path) in (".conllu", ".conll"):
        return "tags"
    if line_pattern(head):
        return "label"
    signed = any(re.search(sign, head, re.DOTALL) for sign in (_NATIVE, _ASTE, _APC))
    return "targets" if signed or suffix(path) in (".xml", ".coll", ".conllulex") else None


def read_texts(paths: Iterable[Path], text_column: str | None = None) -> list[str]:
    """The texts of plain files, tables or labelled data, without the empty ones and rows that are broken."""
    texts: list[str] = []
    for path in paths:
        if task := apparent_task(path):
            found = [example.text for example in read_examples([path], Layout(task))]
        else:
            options = TableOptions(text_column=text_column, format=None if format_of(path) else "text")
            with open_table(path, options) as table:
                rows = list(table)
            found = [row.text for row in rows if not row.error and row.text.strip()]
            if broken := [(number, row.error) for number, row in enumerate(rows, 1) if row.error]:
                logger.warning("%s: %d rows were left out; row %d: %s", path, len(broken), *broken[0])
        if not found:
            raise TargetscopeError(f"{path}: holds no text")
        texts += found
    return texts


def _read(path: Path, layout: Layout) -> Iterator[Example]:
    if layout.task == "targets":
        if layout.label_column:
            raise TargetscopeError("--label-column is for the tasks tags and label")
        return _reader(path)(path)
    head = _head(path)
    if re.search(_NATIVE, head, re.DOTALL):
        return read_native(path, tags=layout.task == "tags")
    if layout.task == "tags":
        if format_of(path) not in (None, "text", "tsv") or line_pattern(head):
            raise TargetscopeError(f"{path}: tags come from CoNLL-U, CoNLL or the JSON Lines of `analyze`")
        return read_tagged(path, layout.label_column)
    if pattern := line_pattern(head):
        return read_labelled_lines(path, pattern)
    return read_labelled_table(path, layout.text_column, layout.label_column)


def _head(path: Path) -> str:
    if not path.is_file() or format_of(path) in ("excel", "parquet"):
        return ""
    with open_text(path) as file:
        return (file.read(65536) + file.readline()).lstrip()


def _reader(path: Path) -> Reader:
    if suffix(path) == ".xml":
        return read_semeval
    if suffix(path) == ".conllulex":
        return read_supersenses
    if suffix(path) == ".conllu":
        raise TargetscopeError(f"{path}: CoNLL-U has a tag for each word; pass --task tags")
    if format_of(path) in ("excel", "parquet", "csv"):
        return read_spreadsheet
    head = _head(path)
    if line_pattern(head):
        raise TargetscopeError(f"{path}: has a label for each text; pass --task label")
    if suffix(path) == ".tsv" and re.search(r"(?im)(^|\t)(polarity|sentiment)\s", head[:2000]):
        return read_spreadsheet
    fallback = read_native if suffix(path) == ".jsonl" else read_conll
    return next((reader for sign, reader in _SIGNS if re.search(sign, head, re.DOTALL)), fallback)
