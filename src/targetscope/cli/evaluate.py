"""`targetscope evaluate`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from targetscope.cli import options
from targetscope.cli.console import print_table
from targetscope.errors import TargetscopeError
from targetscope.types import Example

if TYPE_CHECKING:
    from targetscope.formats.corpora import Layout
    from targetscope.metrics.scores import Targets

_WIDEST_CONFUSION = 10


def evaluate(
    gold: Annotated[list[Path], Argument(help="Labelled data in any supported format.")],
    model: options.Model = None,
    predictions: Annotated[Path | None, Option(help="Score this file in place of a model.")] = None,
    against: Annotated[
        Path | None, Option(help="Another system's predictions, for a paired bootstrap.")
    ] = None,
    given_spans: Annotated[bool, Option("--given-spans", help="Give the model the gold spans.")] = False,
    threshold: options.Threshold = None,
    kind: options.Kind = None,
    task: options.TaskName = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    as_json: options.Json = False,
) -> None:
    """Score a model or a file of predictions against labelled data."""
    from targetscope.formats.corpora import Layout, read_examples
    from targetscope.metrics import evaluation
    from targetscope.runtime.analyzer import load, predict

    labels: tuple[str, ...] = ()
    if not predictions:
        analyzer = load(model, threshold=threshold, kind=kind)
        if task not in (None, own_task := analyzer.model.manifest.task):
            raise TargetscopeError(f"the model's task is {own_task}, not {task}")
        task, labels = own_task, analyzer.model.manifest.labels
    layout = Layout(task or "targets", label_column, text_column, labels)
    examples = read_examples(gold, layout)
    predicted: list[Targets] = []
    if predictions:
        if model or given_spans or threshold is not None:
            raise TargetscopeError("--predictions takes no --model, --given-spans or --threshold")
        predicted = [
            [t for t in row if kind in (None, t.kind)] for row in _read_aligned(predictions, examples, layout)
        ]
    else:
        given_spans &= task == "targets"
        predicted = [result.targets for result in predict(analyzer, examples, given_spans=given_spans)]
    report = evaluation.evaluate(examples, predicted).as_json(layout.task)
    if given_spans:
        report["polarity_accuracy"] = report["sentiment"]["recall"]
    if against:
        other = _read_aligned(against, examples, layout)
        report["against"] = {
            "f1": evaluation.evaluate(examples, other).scores["sentiment"].f1,
            "p_value": evaluation.paired_bootstrap(examples, predicted, other),
        }
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _show(report)


def _read_aligned(path: Path, examples: Sequence[Example], layout: Layout) -> list[Targets]:
    """Predictions for each gold text. They may come in any order, as exports for correction do."""
    from targetscope.formats.corpora import read_examples

    by_text: dict[str, list[Example]] = {}
    labels = {target.polarity for example in examples for target in example.targets if target.polarity}
    found = read_examples([path], replace(layout, known_labels=tuple(labels)))
    for prediction in reversed(found):
        by_text.setdefault(prediction.text, []).append(prediction)
    aligned: list[Targets] = []
    for example in examples:
        if not by_text.get(example.text):
            raise TargetscopeError(f"{path} has no prediction for the text at {example.origin}")
        aligned.append(by_text[example.text].pop().targets)
    if extra := next((left[-1] for left in by_text.values() if left and left[-1].text), None):
        raise TargetscopeError(f"{extra.origin}: this text is not in the gold data")
    return aligned


def _show(report: dict[str, Any]) -> None:
    from targetscope.metrics.scores import MEASURES

    if "accuracy" in report:
        print(f"Accuracy on {report['texts']:,} texts: {report['accuracy']:.2f}")
    else:
        scores = {name.replace("_", " "): report[name] for name in MEASURES}
        scores |= {f"sentiment, length {length}": score for length, score in report["by_length"].items()}
        rows = ([name, *(f"{value:.2f}" for value in score.values())] for name, score in scores.items())
        print_table([f"{report['texts']:,} texts", "precision", "recall", "F1"], rows)
    confusion = report["confusion"]
    labels = sorted({label for row in confusion.values() for label in row})
    counts = ([truth, *(row.get(label, 0) for label in labels)] for truth, row in confusion.items())
    if len(labels) <= _WIDEST_CONFUSION:
        print_table(["gold \\ predicted", *labels], counts)
    if errors := report.get("commonest_errors"):
        print_table(["commonest errors", "gold", "predicted", "count"], (error.values() for error in errors))
    if report["calibration_error"] is not None:
        print(f"Expected calibration error: {report['calibration_error']:.3f}")
    if "polarity_accuracy" in report:
        print(f"Polarity accuracy on the given spans: {report['polarity_accuracy']:.2f}")
    if other := report.get("against"):
        print(
            f"The other system has F1 {other['f1']:.2f}; that this one is better, p = {other['p_value']:.4f}"
        )
