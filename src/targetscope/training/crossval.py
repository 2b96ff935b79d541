"""Cross-validation that resumes fold by fold and keeps each fold's predictions."""

import logging
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.formats.classified import in_one_spelling
from targetscope.formats.native import read_native, to_record
from targetscope.formats.writers import write_records
from targetscope.metrics.evaluation import evaluate
from targetscope.runtime.analyzer import load, predict
from targetscope.training.fitting import Progress
from targetscope.training.settings import Settings, run_digest
from targetscope.training.train import train
from targetscope.types import Example

logger = logging.getLogger(__name__)
_RUN, SCORES, PREDICTIONS = "run.txt", "scores.json", "predictions.jsonl"


def cross_validate(
    folds: Sequence[Sequence[Example]],
    output: Path,
    settings: Settings,
    *,
    extra: Sequence[Example] = (),
    dev: Sequence[Example] | None = None,
    unlabelled: Sequence[str] = (),
    first: int | None = None,
    progress: Progress = lambda stage, done, total: None,
) -> dict[str, Any]:
    """Test on each of the `first` folds, after training on the others and on `extra`. Returns the scores."""
    if settings.task == "label":
        *folds, extra, held_out = in_one_spelling(*folds, extra, dev or ())
        dev = dev and held_out
    _claim(output, run_digest(settings, folds, extra, dev, unlabelled))
    reports, everything = [], []
    for number, fold in enumerate(folds[:first], 1):
        path, model = output / f"fold-{number:02}.jsonl", output / f"model-{number:02}"
        if not path.exists():
            if not model.exists():
                others = [example for n, other in enumerate(folds, 1) if n != number for example in other]
                train([*others, *extra], model, settings, dev=dev, unlabelled=unlabelled, progress=progress)
            records = list(map(to_record, predict(load(model), fold)))
            write_records(records.copy, path, "jsonl")
        shutil.rmtree(model, ignore_errors=True)
        report = evaluate(fold, [e.targets for e in read_native(path, tags=settings.task == "tags")])
        main = report.scores["sentiment"]
        if settings.task == "targets":
            logger.info("Fold %d: F1 %.2f", number, main.f1)
            lengths = {f"length_{n}": score for n, score in report.by_length.items()}
            reports.append(msgspec.to_builtins(report.scores | lengths))
        else:
            logger.info("Fold %d: accuracy %.2f", number, main.recall)
            reports.append({settings.task: {"accuracy": main.recall}})
        everything.append(path.read_bytes())
    scores = {"mean": _across(reports, statistics.mean), "sd": _across(reports, _spread), "folds": reports}
    (output / PREDICTIONS).write_bytes(b"".join(everything))
    (output / SCORES).write_bytes(msgspec.json.format(msgspec.json.encode(scores)))
    return scores


def _claim(output: Path, digest: str) -> None:
    output.mkdir(parents=True, exist_ok=True)
    marker = output / _RUN
    if marker.exists() and marker.read_text() == digest:
        return
    if any(path != marker for path in output.iterdir()):
        raise TargetscopeError(
            f"{output} holds other files, or a run with other data or options; choose another folder"
        )
    marker.write_text(digest)


def _spread(values: Sequence[float]) -> float:
    return statistics.stdev(values) if len(values) > 1 else 0.0


def _across(reports: Sequence[dict[str, dict[str, float]]], summary: Any) -> dict[str, dict[str, float]]:
    return {
        measure: {part: round(summary([report[measure][part] for report in reports]), 2) for part in score}
        for measure, score in reports[0].items()
    }
