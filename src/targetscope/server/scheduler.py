"""Sharing batches among requests. Each request in turn gives a window, so a long one starves no other."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from targetscope.runtime.analyzer import Analyzer, Entry, Work
from targetscope.runtime.document import Document
from targetscope.types import Result

_BATCH_WORDS = 320
"""Smaller than offline batches: a new request waits for one of these at most."""


class _Job:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.waiting = deque((e, window) for e in entries if isinstance(e, Document) for window in e.windows)
        self.unfinished = len(self.waiting)
        self.future: Future[list[Result]] = Future()


class Scheduler:
    """One worker thread a core. `on_batch` is told each batch's number of windows."""

    def __init__(self, analyzer: Analyzer, on_batch: Callable[[int], None]) -> None:
        self._analyzer, self._on_batch = analyzer, on_batch
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(analyzer.threads)]
        for worker in self._workers:
            worker.start()

    def submit(self, entries: Sequence[Entry]) -> Future[list[Result]]:
        """Cancelling the future drops the windows that have not begun."""
        job = _Job(entries)
        if job.waiting:
            with self._changed:
                self._jobs.append(job)
                self._changed.notify()
        else:
            self._finish(job)
        return job.future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        while batch := self._take():
            self._run(batch)

    def _take(self) -> list[tuple[_Job, Work]]:
        """The next batch, or none once closed."""
        batch: list[tuple[_Job, Work]] = []
        room = _BATCH_WORDS
        with self._changed:
            while room > 0 and (self._jobs or not (batch or self._closed)):
                if not self._jobs:
                    self._changed.wait()
                elif not (job := self._jobs.popleft()).future.done():
                    document, window = job.waiting.popleft()
                    batch.append((job, (document, window)))
                    room -= (
                        window.end
                        - window.start
                        + len(document.mentions[window] if document.mentions else ())
                    )
                    if job.waiting:
                        self._jobs.append(job)
            if self._jobs:
                self._changed.notify()
        return batch

    def _run(self, batch: list[tuple[_Job, Work]]) -> None:
        try:
            self._analyzer.process([work for _, work in batch])
        except Exception as error:  # A worker must outlive any one batch.
            for job, _ in batch:
                with suppress(InvalidStateError):
                    job.future.set_exception(error)
            return
        self._on_batch(len(batch))
        for job, _ in batch:
            with self._changed:
                job.unfinished -= 1
                last = not job.unfinished
            if last:
                self._finish(job)

    def _finish(self, job: _Job) -> None:
        with suppress(InvalidStateError):
            job.future.set_result([self._analyzer.finish(entry) for entry in job.entries])
