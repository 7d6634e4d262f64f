"""An extractor's confidence, corrected by how often reviewers have agreed with it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# How firmly the parameters are held at "no change". It takes some tens of decisions to outweigh this.
_FIRMNESS = 3.0
_LEAST_SLOPE = 0.1
_STEPS = 25


class Outcome(NamedTuple):
    confidence: float
    accepted: int
    reviewed: int


class Calibration(NamedTuple):
    """A line in log-odds, with a positive slope, so that it never changes the order of facts."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, confidence: float) -> float:
        """Certainty is not an estimate, and stays as it is."""
        if self == (1, 0) or confidence in (0, 1):
            return confidence
        return round(logistic(self.slope * log_odds(confidence) + self.shift), 3)


def log_odds(share: float) -> float:
    share = min(max(share, 0.001), 0.999)
    return math.log(share / (1 - share))


def logistic(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def calibrate(outcomes: Sequence[Outcome]) -> Calibration:
    """Logistic regression. Each step uses a bound on the curvature, and so cannot overshoot."""
    points = [(log_odds(confidence), accepted, n) for confidence, accepted, n in outcomes if 0 < confidence < 1]
    xx, x1, ones = (sum(n * x**power / 4 for x, _, n in points) for power in (2, 1, 0))
    xx, ones = xx + _FIRMNESS, ones + _FIRMNESS
    slope, shift = 1.0, 0.0
    for _ in range(_STEPS):
        errors = [(x, accepted - n * logistic(slope * x + shift)) for x, accepted, n in points]
        by_slope = sum(x * error for x, error in errors) - _FIRMNESS * (slope - 1)
        by_shift = sum(error for _, error in errors) - _FIRMNESS * shift
        step = max((ones * by_slope - x1 * by_shift) / (xx * ones - x1 * x1), _LEAST_SLOPE - slope)
        slope, shift = slope + step, shift + (by_shift - x1 * step) / ones
    return Calibration(slope, shift)
