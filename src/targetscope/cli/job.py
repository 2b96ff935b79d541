"""One run of `analyze`: rows in, records out, with a tally."""

import hashlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice, tee
from pathlib import Path

from targetscope.cli.console import highlighted, progress_bar, say
from targetscope.errors import TargetscopeError
from targetscope.files import check_destination
from targetscope.formats.journal import Journal
from targetscope.formats.native import Record, encode_line, to_record
from targetscope.formats.tables import Row, TableOptions, open_table
from targetscope.formats.textfile import STDIN
from targetscope.formats.writers import output_format
from targetscope.runtime.analyzer import Analyzer
from targetscope.runtime.folder import fingerprint
from targetscope.types import Result

_ERRORS_SHOWN = 5
_ROWS_A_TICK = 100


@dataclass(kw_only=True)
class Job:
    """`source` is a file, or the one text to analyse."""

    analyzer: Analyzer
    source: Path | str
    table: TableOptions
    names: dict[str, list[str]] | None
    tally: Counter[str] = field(default_factory=Counter)
    polarities: Counter[str | None] = field(default_factory=Counter)
    started: float = field(default_factory=time.monotonic)

    def run_to_stdout(self) -> None:
        with self._open() as rows:
            if sys.stdout.isatty():
                from rich.console import Console

                console = Console(soft_wrap=True)
                self._run(rows, lambda record: console.print(highlighted(record)), progress=False)
            else:
                self._run(rows, lambda record: sys.stdout.buffer.write(encode_line(record)), progress=True)
                sys.stdout.buffer.flush()
        self._summarise()

    def run_to_file(self, output: Path, to: str | None, *, resume: bool, overwrite: bool) -> None:
        format_name, journal = output_format(output, to), Journal(output)
        resuming = resume and journal.lines.exists()
        inputs = [self.source] if isinstance(self.source, Path) else []
        if resume and self.source == STDIN:
            raise TargetscopeError("--resume needs a file: standard input cannot be checked for changes")
        if resume and output.exists() and not (resuming or overwrite):
            raise TargetscopeError(f"nothing to resume: {output} exists and no job on it is unfinished")
        if journal.lines.exists() and not (resume or overwrite):
            raise TargetscopeError(f"{journal.lines} is an unfinished job; pass --resume or --overwrite")
        check_destination(journal.lines, inputs=inputs, overwrite=True)
        check_destination(output, inputs=inputs, overwrite=overwrite)
        with self._open() as rows, journal.locked():
            if resuming:
                for record in journal.resume(self._identity()):
                    self._count(record)
                say(f"Resuming after row {self.tally['rows']:,}")
            else:
                journal.start(self._identity())
            try:
                with journal.lines.open("ab") as file:
                    remaining = islice(rows, self.tally["rows"], None)
                    self._run(remaining, lambda record: file.write(encode_line(record)), progress=True)
                journal.finish(format_name)
            except OSError as error:
                raise TargetscopeError(f"{output}: {error.strerror}; --resume will finish the job") from error
        self._summarise()

    def _open(self) -> AbstractContextManager[Iterator[Row]]:
        if isinstance(self.source, str):
            return nullcontext(iter([Row(self.source, {})]))
        return open_table(self.source, self.table)

    def _identity(self) -> dict[str, str]:
        digest = repr(self.source)
        if isinstance(self.source, Path) and self.source != STDIN and self.source.is_file():
            with self.source.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        analyzer = self.analyzer
        return {
            "input": digest,
            "model": fingerprint(analyzer.folder) if analyzer.folder else "",
            "options": repr((self.table, self.names, analyzer.threshold, analyzer.kind)),
        }

    def _run(self, rows: Iterator[Row], write: Callable[[Record], object], *, progress: bool) -> None:
        rows, ahead = tee(rows)
        results = self.analyzer.analyze_many(("" if row.error else row.text for row in ahead), self.names)
        with progress_bar(progress) as advance:
            for number, (result, row) in enumerate(zip(results, rows, strict=True), self.tally["rows"] + 1):
                record = to_record(
                    Result(row.text, error=row.error) if row.error else result, number, row.fields
                )
                write(record)
                self._count(record)
                if number % _ROWS_A_TICK == 0:
                    advance("Rows", number, None)

    def _count(self, record: Record) -> None:
        self.tally["rows"] += 1
        for target in record.targets:
            self.polarities[target.polarity] += 1
        if record.warning:
            self.tally["skipped"] += 1
        if record.error:
            self.tally["errors"] += 1
            if self.tally["errors"] <= _ERRORS_SHOWN:
                place = f"{self.source}: " if isinstance(self.source, Path) else ""
                say(f"error: {place}row {record.row}: {record.error}")

    def _summarise(self) -> None:
        if isinstance(self.source, str):
            return
        shares = ", ".join(f"{count:,} {polarity}" for polarity, count in self.polarities.most_common())
        parts = [
            f"{_counted(self.tally['rows'], 'row')} in {time.monotonic() - self.started:.1f} s",
            _counted(self.polarities.total(), "target") + (f" ({shares})" if shares else ""),
        ]
        if self.tally["skipped"]:
            parts.append(f"{_counted(self.tally['skipped'], 'row')} in another language")
        if self.tally["errors"]:
            parts.append(f"{_counted(self.tally['errors'], 'row')} with errors")
        say("; ".join(parts))


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
