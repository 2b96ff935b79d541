"""The results of a long job so far, kept beside its output until the job is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.native import Record, read_records
from targetscope.formats.writers import write_records


class Journal:
    """`OUT.partial` holds a JSON line for each finished row, and `OUT.job` what they were made from."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.lines = output.with_name(f"{output.name}.partial")
        self._job = output.with_name(f"{output.name}.job")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Resuming a job that is still running would double its rows."""
        from filelock import FileLock, Timeout

        path = self.output.with_name(f"{self.output.name}.lock")
        try:
            with FileLock(path, blocking=False):
                yield
        except Timeout as error:
            raise TargetscopeError(f"another job is writing {self.output}") from error
        path.unlink(missing_ok=True)

    def start(self, job: dict[str, str]) -> None:
        self.lines.unlink(missing_ok=True)
        self._job.write_bytes(msgspec.json.encode(job))
        self.lines.touch()

    def resume(self, job: dict[str, str]) -> Iterator[Record]:
        """The rows that are done. Whatever follows the last whole one is cut off."""
        try:
            earlier = msgspec.json.decode(self._job.read_bytes(), type=dict[str, str])
        except (FileNotFoundError, msgspec.DecodeError) as error:
            raise TargetscopeError(f"cannot resume: {self._job} is missing or broken") from error
        if changed := [part for part in job if earlier.get(part) != job[part]]:
            raise TargetscopeError(
                f"cannot resume: the {' and '.join(changed)} changed since {self.lines} was begun; "
                "pass --overwrite in place of --resume to start again"
            )
        decoder, whole = msgspec.json.Decoder(Record), 0
        with self.lines.open("r+b") as file:
            for line in file:
                try:
                    record = decoder.decode(line)
                except msgspec.DecodeError, UnicodeError:
                    break
                if not line.endswith(b"\n"):
                    break
                whole += len(line)
                yield record
            file.truncate(whole)

    def finish(self, format_name: str) -> None:
        if format_name == "jsonl" and self.output.suffix.lower() != ".gz":
            self.lines.replace(self.output.resolve())
        else:
            try:
                write_records(lambda: (r for _, r in read_records(self.lines)), self.output, format_name)
            except TargetscopeError as error:
                raise TargetscopeError(f"{error}. All results are in {self.lines}, for `convert`") from error
            self.lines.unlink()
        self._job.unlink()
