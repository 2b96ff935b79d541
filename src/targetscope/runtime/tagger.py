"""Running models of the tasks `tags` and `label`. A tagged word is a target, and so is a labelled text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from targetscope.errors import TargetscopeError
from targetscope.lattice.inference import Posterior, argmax, pad, word_mask
from targetscope.lattice.structure import Floats
from targetscope.metrics.calibration import calibrate
from targetscope.runtime.analyzer import Analyzer, Batch, Entry
from targetscope.runtime.decoding import DIGITS
from targetscope.runtime.document import Document, check_text
from targetscope.text.names import MentionFinder
from targetscope.text.windows import Window, split_sentences
from targetscope.text.words import split_tokens, trimmed
from targetscope.types import Result, Span, Target

MAX_LABELLED_WORDS = 100_000
_LEAST_SHARE = 0.01
"""A word lists only its likely tags, as a tag set may have hundreds."""


class _Tagged(Document):
    """`given` has the name asked for at each start, or is None when every word is to be reported."""

    __slots__ = ("found", "given", "log_probability")

    def __init__(self, text: str, finder: MentionFinder | None, whole: bool) -> None:
        check_text(text)
        if finder and whole:
            raise TargetscopeError("this model labels whole texts, and takes no targets")
        mentions = finder.find(text) if finder else []
        self.text, self.words = text, split_tokens(text, [mention[:2] for mention in mentions])
        count = len(self.words.forms)
        if whole and count > MAX_LABELLED_WORDS:
            raise TargetscopeError(f"the text has {count:,} words; the limit is {MAX_LABELLED_WORDS:,}")
        self.windows = split_sentences(text, self.words, whole=whole, given=count == len(mentions))
        self.given = {mention.start: mention.name for mention in mentions} if finder else None
        self.mentions = self.warning = None
        self.found: dict[Window, list[Target]] = {}
        self.log_probability = 0.0


def _shares(probabilities: Floats, labels: Sequence[str], floor: float) -> list[dict[str, float]]:
    shares: list[dict[str, float]] = [{} for _ in range(len(probabilities))]
    rows, columns = np.nonzero(probabilities >= floor)
    for row, column, share in zip(
        rows.tolist(), columns.tolist(), probabilities[rows, columns].tolist(), strict=True
    ):
        shares[row][labels[column]] = share
    return shares


class Tagger(Analyzer):
    @property
    def _batch_words(self) -> int:
        """Large, since these networks are small; but Viterbi holds a score for each row and pair of tags."""
        return max(50, min(2000, 20_000_000 // len(self.model.manifest.labels) ** 2))

    def _open(self, text: str, finder: MentionFinder | None) -> Document:
        return _Tagged(text, finder, whole=self.model.manifest.task == "label")

    def finish(self, entry: Entry) -> Result:
        if not isinstance(entry, _Tagged):
            return super().finish(entry)
        targets = [target for window in entry.windows for target in entry.found[window]]
        if least := self.least_confidence:
            targets = [target for target in targets if target.confidence >= least]
        likelihood = round(entry.log_probability, DIGITS) if self.model.manifest.generative else None
        return Result(entry.text, tuple(targets), None, entry.warning, likelihood)

    def _decode(self, batch: Batch) -> None:
        manifest, transitions = self.model.manifest, self._decoder.transitions
        labels, whole = manifest.labels, manifest.task == "label"
        lengths = np.array([1 if whole else window.end - window.start for _, window in batch.windows])
        scores, present = pad(batch.scores(), lengths), word_mask(lengths)
        tags = argmax(scores, transitions, lengths)[0][present]
        posterior = Posterior(scores, transitions, lengths)
        marginals = posterior.marginals[present]
        confidence = calibrate(marginals[np.arange(len(tags)), tags], *manifest.calibration)
        shares = _shares(marginals.round(DIGITS), labels, 0.0 if whole else _LEAST_SHARE)
        answers = list(
            zip(
                map(labels.__getitem__, tags.tolist()), confidence.round(DIGITS).tolist(), shares, strict=True
            )
        )
        cuts = pairwise(accumulate(lengths.tolist(), initial=0))
        for (document, window), (first, stop), total in zip(
            batch.windows, cuts, posterior.log_partition.tolist(), strict=True
        ):
            assert isinstance(document, _Tagged)
            text, own = document.text, slice(window.start, window.end)
            starts, ends = document.words.starts[own], document.words.ends[own]
            if whole:
                starts, ends = ([edge] for edge in trimmed(text))
            scope, given = Span(starts[0], ends[-1]), document.given
            document.log_probability += total
            document.found[window] = [
                Target(
                    text[start:end], start, end, tag, sure, odds, scope, None, given[start] if given else None
                )
                for start, end, (tag, sure, odds) in zip(starts, ends, answers[first:stop], strict=True)
                if given is None or start in given
            ]
