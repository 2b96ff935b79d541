"""The analyzer that every interface calls."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from targetscope.errors import TargetscopeError
from targetscope.lattice.inference import pad
from targetscope.runtime.batching import BATCH_WORDS, available_cores, plan_batches
from targetscope.runtime.decoding import Decoder
from targetscope.runtime.document import Document
from targetscope.runtime.folder import BUNDLED, locate
from targetscope.runtime.model import Model, Scores, open_model
from targetscope.text.names import MentionFinder
from targetscope.text.windows import Window
from targetscope.types import Example, Query, Result, Wanted

_BATCHES_A_BLOCK = 6
"""For each worker. A block is sorted by length, and is how far `analyze_many` reads ahead."""
_GIVEN_AT_ONCE = 128

Entry = Document | Result
"""A text to be analysed, or the error that keeps it from being."""
Work = tuple[Document, Window]


class Batch(NamedTuple):
    windows: Sequence[Work]
    scores: Callable[[], Scores]


class _Block(NamedTuple):
    entries: list[Entry]
    batches: deque[Batch]


class Analyzer:
    """Finds targets and their sentiment. Get one from `load`; it pickles and is safe across threads."""

    def __init__(
        self,
        model: Model,
        *,
        threshold: float | None = None,
        kind: str | None = None,
        threads: int | None = None,
        folder: Path | None = None,
        device: str = "cpu",
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise TargetscopeError(f"the threshold must be between 0 and 1, not {threshold}")
        if kind is not None and kind not in model.manifest.kinds:
            known = " or ".join(model.manifest.kinds) or "no kinds"
            raise TargetscopeError(f"unknown kind {kind!r}; this model gives {known}")
        if threads is not None and threads < 1:
            raise TargetscopeError(f"threads must be 1 or more, not {threads}")
        self.model, self.folder, self.device = model, folder, device
        self.threshold, self.kind, self._requested_threads = threshold, kind, threads
        self.threads = threads or available_cores()
        self._decoder = Decoder(model.manifest, threshold)

    @property
    def least_confidence(self) -> float:
        return self._decoder.threshold

    def __reduce__(self) -> tuple[Any, ...]:
        threads = self._requested_threads
        reload = partial(load, threshold=self.threshold, kind=self.kind, threads=threads, device=self.device)
        return reload, (None if self.folder == BUNDLED else self.folder,)

    def analyze(self, text: str, targets: Wanted | None = None) -> Result:
        """The targets of one text or, given `targets`, the sentiment toward exactly those."""
        (result,) = self.analyze_many([text], targets)
        if result.error:
            raise TargetscopeError(result.error)
        return result

    def analyze_many(self, texts: Iterable[str | Query], targets: Wanted | None = None) -> Iterator[Result]:
        """One result for each text, lazily and in order. A bad text gets an `error` and the rest go on."""
        if isinstance(texts, str):
            raise TargetscopeError("analyze_many takes many texts; for one, call analyze")
        return self._stream(texts, None if targets is None else MentionFinder(targets))

    def analyze_frame(self, data: Any, column: str | None = None, targets: Wanted | None = None) -> Any:
        """A pandas or Polars column or frame in; the same library's frame out, with a row a target."""
        from targetscope.formats.frames import split_frame, tidy_frame

        texts, others = split_frame(data, column)
        return tidy_frame(self.analyze_many(texts, targets), self.model.manifest.labels, others)

    def _stream(self, texts: Iterable[str | Query], finder: MentionFinder | None) -> Iterator[Result]:
        # Workers run only the network, which frees the GIL. This thread prepares the next block and decodes
        # the last one meanwhile.
        workers = ThreadPoolExecutor(self.threads)
        blocks: deque[_Block] = deque()
        try:
            entries: list[Entry] = []
            room = full = self._batch_words * _BATCHES_A_BLOCK * self.threads
            for text in texts:
                entry = self.prepare(text, finder)
                entries.append(entry)
                room -= 1 + (len(entry.words.forms) if isinstance(entry, Document) else len(entry.text) // 5)
                if room <= 0:
                    blocks.append(self._submit(entries, workers))
                    entries, room = [], full
                    if len(blocks) > 1:
                        yield from self._finish(blocks.popleft())
            blocks.append(self._submit(entries, workers))
            while blocks:
                yield from self._finish(blocks.popleft())
        finally:
            workers.shutdown(cancel_futures=True)

    def prepare(self, item: str | Query, finder: MentionFinder | None = None) -> Entry:
        """The first of three steps for a caller that makes its own batches; `process` and `finish` follow."""
        text = item.text if isinstance(item, Query) else item
        try:
            if isinstance(item, Query) and item.targets is not None:
                finder = MentionFinder(item.targets)
            document = self._open(text, finder)
        except TargetscopeError as error:
            return Result(text if isinstance(text, str) else "", error=str(error))
        if self.model.manifest.language:
            document.keep_to(self.model.manifest.language, self.model.encoder)
        return document

    def process(self, windows: Sequence[Work]) -> None:
        self._decode(Batch(windows, self._scoring(windows)))

    def finish(self, entry: Entry) -> Result:
        return entry.result(self.kind, self.model.manifest) if isinstance(entry, Document) else entry

    @property
    def _batch_words(self) -> int:
        return BATCH_WORDS

    def _open(self, text: str, finder: MentionFinder | None) -> Document:
        return Document(text, finder)

    def _scoring(self, windows: Sequence[Work]) -> Callable[[], Scores]:
        encoder = self.model.encoder
        inputs = encoder.collate([encoder.encode(d.words.forms[w.start : w.end]) for d, w in windows])
        return partial(self.model.score, inputs)

    def _submit(self, entries: list[Entry], workers: Executor) -> _Block:
        windows = [(entry, w) for entry in entries if isinstance(entry, Document) for w in entry.windows]
        plan = plan_batches(
            [window.end - window.start for _, window in windows], self.threads, self._batch_words
        )
        batches: deque[Batch] = deque()
        for indices in plan:
            chosen = [windows[index] for index in indices]
            run = self._scoring(chosen)
            alone = len(plan) == 1 or self.threads == 1
            batches.append(Batch(chosen, run if alone else workers.submit(run).result))
        return _Block(entries, batches)

    def _finish(self, block: _Block) -> list[Result]:
        while block.batches:
            self._decode(block.batches.popleft())
        return list(map(self.finish, block.entries))

    def _decode(self, batch: Batch) -> None:
        lengths = np.array([window.end - window.start for _, window in batch.windows])
        scores = pad(batch.scores(), lengths)
        free = [row for row, (document, _) in enumerate(batch.windows) if document.mentions is None]
        if free:
            for row, targets in zip(free, self._decoder.decode(scores[free], lengths[free]), strict=True):
                document, window = batch.windows[row]
                for found in targets:
                    document.add(window, found)
        given = [
            (row, mention, span)
            for row, (document, window) in enumerate(batch.windows)
            if document.mentions is not None
            for mention, span in document.mentions[window]
        ]
        for some in batched(given, _GIVEN_AT_ONCE, strict=False):
            rows, mentions, spans = map(list, zip(*some, strict=True))
            answers = self._decoder.decode_given(scores[rows], lengths[rows], spans)
            for row, mention, found in zip(rows, mentions, answers, strict=True):
                document, window = batch.windows[row]
                document.add(window, found, mention)


def analyzer_for(model: Model, **options: Any) -> Analyzer:
    """The analyzer that suits the model's task."""
    if model.manifest.task == "targets":
        return Analyzer(model, **options)
    from targetscope.runtime.tagger import Tagger

    return Tagger(model, **options)


def predict(analyzer: Analyzer, examples: Sequence[Example], *, given_spans: bool = False) -> list[Result]:
    """The results for labelled texts. A tagger is scored on the corpus's own words."""
    given = given_spans or analyzer.model.manifest.task == "tags"
    queries = (Query(e.text, [(t.start, t.end) for t in e.targets] if given else None) for e in examples)
    results = list(analyzer.analyze_many(queries))
    for example, result in zip(examples, results, strict=True):
        if result.error:
            raise TargetscopeError(f"{example.origin}: {result.error}")
    return results


def load(
    model: str | Path | None = None,
    *,
    threshold: float | None = None,
    kind: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Analyzer:
    """Load the bundled model, a model folder or a Hugging Face id.

    `threshold` is the least confidence reported: higher for precision, lower for recall. `kind` keeps only
    "entity" or "aspect" targets. `threads` defaults to every available core.
    """
    folder = locate(model)
    return analyzer_for(
        open_model(folder, device),
        threshold=threshold,
        kind=kind,
        threads=threads,
        folder=folder,
        device=device,
    )
