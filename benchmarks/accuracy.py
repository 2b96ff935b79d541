"""Score a model on the public test sets, and print a Markdown table: python accuracy.py DATA [MODEL]."""

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import targetscope
from targetscope.formats.corpora import read_examples
from targetscope.metrics.evaluation import evaluate
from targetscope.runtime.analyzer import predict
from targetscope.text.windows import begins_sentence
from targetscope.text.words import split_words
from targetscope.types import Example, Result

TESTS = {
    "SemEval-2014 restaurants": ("semeval14/restaurants-test.xml", "aspect", "sentiment"),
    "SemEval-2014 laptops": ("semeval14/laptops-test.xml", "aspect", "sentiment"),
    "SemEval-2016 restaurants, non-neutral": ("semeval16/en-test.xml", "aspect", "non_neutral"),
    "MAMS": ("open/mams/test.xml", "aspect", "sentiment"),
    "English tweets, all folds": ("tweets/en/fold-*.coll", "entity", "sentiment"),
}


def opinions_in_scope(examples: Sequence[Example], results: Sequence[Result]) -> tuple[int, int, int]:
    """Opinions in sentences with several targets: all, those in our scope, those in a midpoint one."""
    total = ours = halved = 0
    for example, result in zip(examples, results, strict=True):
        words = split_words(example.text)
        count = len(words.forms)
        bounds = [0, *(i for i in range(1, count) if begins_sentence(example.text, words, i)), count]
        scopes = {(t.start, t.end): words.covering(t.scope.start, t.scope.end) for t in result.targets}
        for start, end in pairwise(bounds):
            spans = [span for span in scopes if start <= words.covering(*span).start < end]
            placed = [words.covering(*span) for span in spans]
            cuts = [start, *((left.stop + right.start) // 2 for left, right in pairwise(placed)), end]
            for target in example.targets if len(spans) > 1 else ():
                if (span := (target.start, target.end)) not in spans:
                    continue
                half = range(*cuts[spans.index(span) :][:2])
                for opinion in (words.covering(o.start, o.end) for o in target.opinions):
                    if start <= opinion.start and opinion.stop <= end:
                        total += 1
                        ours += all(word in scopes[span] for word in opinion)
                        halved += all(word in half for word in opinion)
    return total, ours, halved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("model", nargs="?")
    arguments = parser.parse_args()
    analyzer = targetscope.load(arguments.model)
    print("| Test set | F1 | F1, its kind only | Its span F1 | Polarity accuracy, spans given | ECE |")
    print("|---|---|---|---|---|---|")
    for name, (pattern, kind, measure) in TESTS.items():
        examples = read_examples(sorted(arguments.data.glob(pattern)))
        found = [result.targets for result in analyzer.analyze_many(example.text for example in examples)]
        whole = evaluate(examples, found)
        filtered = evaluate(examples, [[t for t in targets if t.kind == kind] for targets in found]).scores
        given = evaluate(
            examples, [result.targets for result in predict(analyzer, examples, given_spans=True)]
        ).scores
        figures = whole.scores[measure].f1, filtered[measure].f1, filtered["target"].f1, given[measure].recall
        cells = [name, *(f"{figure:.1f}" for figure in figures), f"{whole.calibration_error:.3f}"]
        print(f"| {' | '.join(cells)} |")
    reviews = read_examples(sorted(arguments.data.glob("open/dmaste/*-test.txt")))
    total, ours, halved = opinions_in_scope(reviews, predict(analyzer, reviews, given_spans=True))
    print(f"\nDMASTE: of {total:,} opinions, {ours / total:.1%} lie in their target's scope", end="")
    print(f", and {halved / total:.1%} on its side of a split at the midpoint.")


if __name__ == "__main__":
    main()
