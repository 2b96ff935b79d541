"""Messages, progress and coloured text. Users' text never reaches a terminal with its control codes."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from targetscope.formats.native import Record

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"positive": "bold blue", "negative": "bold red"}


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def progress_bar(shown: bool = True) -> Iterator[Callable[[str, int, int | None], None]]:
    """Yields a function of a stage's name, its steps done and its steps in all. Silent off a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def highlighted(record: Record) -> Text:
    """The text with each target's polarity spelled out after it, so that colour is only an aid."""
    from rich.text import Text

    line, position = Text(), 0
    for target in record.targets:
        start = max(position, target.start)
        line.append(printable(record.text[position:start]))
        line.append(printable(record.text[start : target.end]), _STYLES.get(target.polarity or "", "bold"))
        line.append(printable(f" [{target.polarity} {target.confidence:.2f}]"), "dim")
        position = max(position, target.end)
    line.append(printable(record.text[position:]))
    if note := record.error or record.warning:
        line.append(printable(f" ({note})"), "yellow")
    return line


def print_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD)
    for index, title in enumerate(header):
        table.add_column(Text(printable(title)), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(table)
