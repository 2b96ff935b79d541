"""What every reader of labelled data shares: spellings of labels, checks, and finding spans."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import regex

from targetscope.errors import TargetscopeError
from targetscope.types import Annotation, Example, Span

logger = logging.getLogger(__name__)
_POLARITIES = {
    spelling: name for name in ("positive", "neutral", "negative") for spelling in (name, name[:3])
}


def normal_label(label: str) -> str:
    """Both "POS" and "Positive" are "positive"; a user's own labels stay as they are."""
    label = label.strip()
    return _POLARITIES.get(label.lower(), label)


def outside_error(origin: str, start: int, end: int, text: str) -> TargetscopeError:
    return TargetscopeError(
        f"{origin}: span {start}:{end} is empty or outside its text of {len(text)} characters"
    )


def checked_example(
    text: str, targets: Iterable[Annotation], origin: str, unmarked: Sequence[str] = ()
) -> Example:
    """An example whose spans lie in its text, without white space at their ends, each once and in order."""
    checked = []
    for target in targets:
        for span in (Span(target.start, target.end), *target.opinions):
            if not 0 <= span.start < span.end <= len(text):
                raise outside_error(origin, span.start, span.end, text)
        covered = text[target.start : target.end]
        if covered.isspace():
            logger.warning("%s: span %d:%d is only white space; left out", origin, target.start, target.end)
            continue
        start = target.end - len(covered.lstrip())
        polarity = normal_label(target.polarity or "") or None
        checked.append(replace(target, start=start, end=start + len(covered.strip()), polarity=polarity))
    ordered = sorted(dict.fromkeys(checked), key=lambda target: (target.start, target.end))
    return Example(text, tuple(ordered), tuple(map(normal_label, unmarked)), origin)


def find_term(text: str, term: str, near: int = 0) -> list[tuple[int, int]]:
    """Where a term stands, in any case and nearest first; inside longer words only if nowhere else."""
    pattern = r"\s+".join(map(regex.escape, term.split()))
    for bounded in (rf"(?<!\w){pattern}(?!\w)", pattern) if pattern else ():
        if spans := [match.span() for match in regex.finditer(bounded, text, regex.IGNORECASE)]:
            return sorted(spans, key=lambda span: abs(span[0] - near))
    return []


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The tokens with spaces between, and each token's span."""
    ends = accumulate(len(token) + 1 for token in tokens)
    return " ".join(tokens), [(end - 1 - len(t), end - 1) for t, end in zip(tokens, ends, strict=True)]
