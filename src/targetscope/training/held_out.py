"""Texts that a fit does not see: choosing them, and the score and confidences that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from targetscope.errors import TargetscopeError
from targetscope.metrics.calibration import fit_calibration
from targetscope.metrics.scores import MEASURES, Targets, judgeable, outcomes, score
from targetscope.runtime.analyzer import Analyzer, analyzer_for, predict
from targetscope.runtime.folder import Manifest
from targetscope.runtime.model import Model
from targetscope.types import Example

_DEV_SHARE, _LEAST_DEV, _MOST_DEV = 0.1, 50, 1000
_LEAST_CALIBRATED = 0.15
"""Confidences are fitted from here up, which covers the thresholds that are of use."""


def split_folds(examples: Sequence[Example], count: int, seed: int) -> list[list[Example]]:
    """Copies of a text stay in one fold."""
    texts = list(dict.fromkeys(example.text for example in examples))
    if len(texts) < count:
        raise TargetscopeError(f"{len(texts)} texts cannot make {count} folds")
    fold_of = dict(zip(texts, np.random.default_rng(seed).permutation(len(texts)) % count, strict=True))
    return [[example for example in examples if fold_of[example.text] == fold] for fold in range(count)]


def split_dev(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Hold out a tenth of the texts, unless that is too few to choose an epoch by."""
    texts = list(dict.fromkeys(example.text for example in examples))
    size = min(round(len(texts) * _DEV_SHARE), _MOST_DEV)
    chosen = np.random.default_rng(seed).permutation(len(texts))[: size if size >= _LEAST_DEV else 0]
    held_out = {texts[index] for index in chosen}
    return [e for e in examples if e.text not in held_out], [e for e in examples if e.text in held_out]


def held_out_f1(model: Model, dev: Sequence[Example], threads: int | None = None) -> float:
    return score(MEASURES["sentiment"], *_predict(analyzer_for(model, threads=threads), dev)).f1


def calibrated(model: Model, dev: Sequence[Example]) -> Manifest:
    """The manifest with confidences fitted to the dev set, and the model's score there."""
    if not dev:
        return model.manifest
    calibration = fit_calibration(*outcomes(*_predict_raw(model, dev)))
    manifest = msgspec.structs.replace(model.manifest, calibration=calibration)
    return msgspec.structs.replace(manifest, dev_f1=held_out_f1(replace(model, manifest=manifest), dev))


def calibrated_by_trials(manifest: Manifest, trials: Iterable[tuple[Model, Sequence[Example]]]) -> Manifest:
    """The manifest with confidences fitted to like models, each on texts that it did not see."""
    gold: list[Targets] = []
    predicted: list[Targets] = []
    for model, unseen in trials:
        expected, found = _predict_raw(model, unseen, threads=1)
        gold += expected
        predicted += found
    # A weak model is seldom as sure as the usual threshold. Half its F1 is the best one (Lipton et al. 2014).
    best = round(score(MEASURES["sentiment"], gold, predicted).f1 / 200, 2)
    return msgspec.structs.replace(
        manifest,
        calibration=fit_calibration(*outcomes(gold, predicted)),
        threshold=min(manifest.threshold, max(best, _LEAST_CALIBRATED)),
    )


def _predict_raw(
    model: Model, dev: Sequence[Example], threads: int | None = None
) -> tuple[list[Targets], list[Targets]]:
    raw = replace(model, manifest=msgspec.structs.replace(model.manifest, calibration=(1.0, 0.0)))
    return _predict(analyzer_for(raw, threshold=_LEAST_CALIBRATED, threads=threads), dev)


def _predict(analyzer: Analyzer, dev: Sequence[Example]) -> tuple[list[Targets], list[Targets]]:
    return judgeable(dev, (result.targets for result in predict(analyzer, dev)))
