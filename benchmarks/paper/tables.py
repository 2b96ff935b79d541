"""The paper's tables in Markdown, from whichever runs are finished. Published figures are in brackets."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import published

from targetscope.formats.corpora import read_examples
from targetscope.metrics.evaluation import LENGTHS, paired_bootstrap
from targetscope.training.crossval import PREDICTIONS, SCORES


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))
    return f"## {title}\n\n" + "\n".join(lines) + "\n"


def _shown(number: float) -> str:
    return f"{number:,}" if isinstance(number, int) else f"{number:.2f}"


def _beside(ours: Iterable[float], theirs: Iterable[float]) -> list[str]:
    return [f"{_shown(mine)} ({_shown(paper)})" for mine, paper in zip(ours, theirs, strict=True)]


def _scores(
    work: Path, corpus: str, recipes: Iterable[str], languages: Iterable[str]
) -> Iterator[tuple[str, str, Any]]:
    for language in languages:
        for recipe in recipes:
            if (path := work / f"{corpus}-{language}" / recipe / SCORES).exists():
                yield recipe, language, json.loads(path.read_text())


def _f1(scores: Any, *measures: str) -> list[float]:
    return [scores[measure]["f1"] for measure in measures]


def corpus_tables(data: Path) -> Iterator[str]:
    polarity, shape = [], []
    for name, expected in published.CORPORA.items():
        examples = read_examples(sorted((data / name).glob("*.coll")) or [data / f"{name}.coll"])
        counts = Counter(t.polarity for example in examples for t in example.targets)
        found = counts.total(), counts["positive"], counts["negative"], counts["neutral"]
        polarity.append([name, *_beside(found, expected)])
        if name in published.LENGTHS:
            lengths = Counter(
                min(4, len(e.text[t.start : t.end].split(" "))) for e in examples for t in e.targets
            )
            crowding = Counter(min(4, len(example.targets)) for example in examples)
            shape += [
                [name, what, *_beside((counted[n] for n in (1, 2, 3, 4)), paper[name])]
                for what, counted, paper in (
                    ("words a target", lengths, published.LENGTHS),
                    ("targets a sentence", crowding, published.TARGETS_A_SENTENCE),
                )
            ]
    yield _table("Tables 1a and 6", ["Corpus", "Targets", "Positive", "Negative", "Neutral"], polarity)
    yield _table("Tables 1b and 1c", ["Corpus", "Count of", *LENGTHS], shape)


def result_tables(data: Path, work: Path) -> Iterator[str]:
    def lead_of_ei(recipe: str, language: str, folds: int) -> str:
        files = [work / f"tweets-{language}" / name / PREDICTIONS for name in ("ei", recipe)]
        if recipe == "ei" or not files[0].exists():
            return ""
        gold = read_examples(sorted(data.glob(f"tweets/{language}/fold-*.coll"))[:folds])
        first, second = (
            [example.targets for example in read_examples([file])][: len(gold)] for file in files
        )
        return f"{max(paired_bootstrap(gold, first, second), 0.001):.3f}" if len(first) == len(gold) else ""

    rows = [
        [
            recipe,
            language,
            len(s["folds"]),
            *_beside(_f1(s["mean"], "target", "sentiment"), published.TWEETS[recipe][language]),
            lead_of_ei(recipe, language, len(s["folds"])),
        ]
        for recipe, language, s in _scores(work, "tweets", published.TWEETS, ("en", "es"))
    ]
    yield _table(
        "Tables 2 and 4",
        ["Recipe", "Tweets", "Folds", "Target F1", "Sentiment F1", "p for ei's lead"],
        rows,
    )
    rows = [
        [
            recipe,
            len(s["folds"]),
            *_beside(
                _f1(s["mean"], "subjectivity", "non_neutral_lenient"), published.SPANISH_SUBJECTIVITY[recipe]
            ),
            *_f1(s["mean"], "non_neutral"),
        ]
        for recipe, _, s in _scores(work, "tweets", published.SPANISH_SUBJECTIVITY, ["es"])
    ]
    yield _table("Table 3", ["Recipe", "Folds", "Subjectivity F1", "Non-neutral, lenient", "Strict"], rows)
    rows = [
        [
            recipe,
            language,
            *_beside(_f1(s["mean"], "target", "sentiment"), published.RESTAURANTS[recipe][language]),
        ]
        for recipe, language, s in _scores(work, "restaurants", published.RESTAURANTS, ("en", "nl", "ru"))
    ]
    yield _table("Table 5", ["Recipe", "Restaurants", "Target F1", "Sentiment F1"], rows)


def plot_lengths(work: Path) -> None:
    """Figures 5 and 7."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    for language, axes in zip(("en", "es"), figure.subplots(1, 2), strict=True):
        axes.set(title=f"tweets/{language}", xlabel="Words in the target", ylabel="Sentiment F1")
        finished = _scores(work, "tweets", published.SPANISH_SUBJECTIVITY, [language])
        for recipe, _, scores in finished:
            place = list(published.SPANISH_SUBJECTIVITY).index(recipe)
            values = _f1(scores["mean"], *(f"length_{n}" for n in LENGTHS))
            axes.plot(
                LENGTHS, values, f"C{place}{'os^D'[place]}-", label=f"{recipe}, {len(scores['folds'])} folds"
            )
            axes.legend()
    figure.savefig(work / "lengths.png")
