"""Results and labelled examples. Offsets count code points in the text as given; ends are exclusive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Task = Literal["targets", "tags", "label"]
Smoothing = Literal["mle", "add-k", "backoff", "interpolation", "absolute", "kneser-ney"]
LanguageMethod = Literal[Smoothing, "feed-forward", "lstm"]
VectorMethod = Literal["skip-gram", "cbow", "ppmi", "brown"]
KINDS = ("aspect", "entity")
ANY = "any"
"""In `Example.unmarked`: targets of every polarity and kind may have been left out."""


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Target:
    """Something that a text talks about.

    `confidence` is the probability that this span with this polarity is right, and `probabilities` is over
    polarities given the span. `scope` is the stretch of text whose sentiment belongs to the target. `name`
    is the name that was asked for, if any.
    """

    text: str
    start: int
    end: int
    polarity: str
    confidence: float
    probabilities: dict[str, float]
    scope: Span
    kind: str | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """One text's targets, in order. `error` or `warning` says why a text was not analysed.

    `log_probability` is the text's own, from a model that has one.
    """

    text: str
    targets: tuple[Target, ...] = ()
    error: str | None = None
    warning: str | None = None
    log_probability: float | None = None

    def _repr_html_(self) -> str:
        from targetscope.notebook import result_html

        return result_html(self)


Wanted = Sequence[str | Span | tuple[int, int]] | Mapping[str, Sequence[str]]
"""Targets chosen by the caller: names and spans, or names with their aliases."""


@dataclass(frozen=True, slots=True)
class Query:
    """A text with its own chosen targets, for `Analyzer.analyze_many`."""

    text: str
    targets: Wanted | None = None


@dataclass(frozen=True, slots=True)
class Annotation:
    """A labelled target. A polarity or kind of None is unknown.

    `rough` fixes only the span's last word, `optional` lets the span be no target at all, and `opinions`
    are words that must lie in the target's scope.
    """

    start: int
    end: int
    polarity: str | None
    kind: str | None = None
    rough: bool = False
    optional: bool = False
    opinions: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled text. `unmarked` lists the polarities and kinds whose targets may have been left out."""

    text: str
    targets: tuple[Annotation, ...]
    unmarked: tuple[str, ...] = ()
    origin: str = field(default="", compare=False, repr=False)

    @property
    def terms(self) -> list[str]:
        """Each target's text. Where every word is tagged, these are the corpus's own words."""
        return [self.text[target.start : target.end] for target in self.targets]
