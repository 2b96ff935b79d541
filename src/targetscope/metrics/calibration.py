"""Making confidences mean what they say, and measuring whether they do."""

from collections.abc import Sequence

import numpy as np

from targetscope.lattice.structure import Floats

_PRIOR_STRENGTH = 5.0


def _logit(probability: Floats) -> Floats:
    probability = np.clip(probability, 1e-6, 1 - 1e-6)
    return np.log(probability / (1 - probability))


def calibrate(confidence: Floats, slope: float, bias: float) -> Floats:
    """Platt scaling."""
    return 1 / (1 + np.exp(-slope * _logit(confidence) - bias))


def fit_calibration(confidence: Sequence[float], correct: Sequence[bool]) -> tuple[float, float]:
    """The (slope, bias) for `calibrate`. A prior keeps it near the identity when predictions are few."""
    raw, outcome = np.array(confidence), np.array(correct, float)
    features = np.stack([_logit(raw), np.ones(len(raw))], 1)
    weights = identity = np.array([1.0, 0.0])
    # A fixed bound on the curvature makes every step an improvement, which Newton's method does not.
    curvature = features.T @ features / 4 + _PRIOR_STRENGTH * np.eye(2)
    for _ in range(500):
        gradient = features.T @ (calibrate(raw, *weights) - outcome) + _PRIOR_STRENGTH * (weights - identity)
        weights = weights - np.linalg.solve(curvature, gradient)
    return round(max(float(weights[0]), 0.05), 4), round(float(weights[1]), 4)


def expected_calibration_error(confidence: Sequence[float], correct: Sequence[bool], bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over equal-width bins weighted by their size."""
    if not confidence:
        return 0.0
    sure = np.array(confidence)
    gaps = np.bincount(np.minimum(sure * bins, bins - 1).astype(int), sure - np.array(correct))
    return float(np.abs(gaps).sum() / len(sure))
