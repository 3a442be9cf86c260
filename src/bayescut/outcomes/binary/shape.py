"""Whether the rows reject the shape that a method assumes.

A method that assumes a shape resamples within it, so its interval cannot show that it is wrong.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from bayescut.core.summary import Statement, p_text
from bayescut.core.types import Floats
from bayescut.engine.newton import Models
from bayescut.engine.sample import ClassRows
from bayescut.engine.tally import Tally
from bayescut.outcomes.binary.table import ratio

LEVEL = 0.01
_FEWEST_FOR_SKEWNESS, _FEWEST_FOR_KURTOSIS = 8, 20  # where the normal approximations hold
_MOST_ROWS = 1_000_000
_MOST_CELLS = 4096
# In interquartile ranges. A row this far out is already fitted with certainty, or flattens the fit.
FARTHEST = 1e6
_PRECISION = 1e-6  # so slight a prior keeps the fit to separated classes finite


@dataclass(frozen=True)
class ShapeCheck:
    """The p-value of what a method takes for granted, its `assumption`, by the `test`."""

    assumption: str
    p_value: float
    test: Statement

    @property
    def is_rejected(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def methods(self) -> tuple[Statement, ...]:
        verdict = "rejected" if self.is_rejected else "not rejected"
        text = (
            f"The assumption of {self.assumption} was checked by {self.test.text}, and was "
            f"{verdict} at the {LEVEL:.0%} level ({p_text(self.p_value)})."
        )
        return (Statement(text, self.test.cites),)

    def to_dict(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("assumption", "p_value", "is_rejected")}


def equal_rows(rows: ClassRows) -> Floats:
    """Rows of equal weight that stand for a class: as many as its effective size, up to a limit."""
    size = round(rows.size)
    count = min(size, _MOST_ROWS)
    return rows.at_ranks(((np.arange(count) + 0.5) * size / max(count, 1)).astype(np.int64))


def normality(classes: list[Floats], assumption: str) -> ShapeCheck | None:
    """Test each class's skewness and kurtosis, which rounding of the values hardly changes.

    It is None where both classes are too small to test.
    """
    scores = []
    for values in (own for own in classes if len(own) >= _FEWEST_FOR_SKEWNESS):
        if span := np.ptp(values):
            scaled = (values - np.median(values)) / span  # its powers neither overflow nor vanish
            scaled -= scaled.mean()
            squares, n = scaled**2, len(values)
            variance = squares.mean()
            scores.append(_skewness_score((squares * scaled).mean() / variance**1.5, n))
            if n >= _FEWEST_FOR_KURTOSIS:
                scores.append(_kurtosis_score((squares**2).mean() / variance**2, n))
    if not scores:
        return None
    test = "tests of each class's moments, with Bonferroni's correction"
    p = float(min(2 * scipy.special.ndtr(-np.abs(scores).max()) * len(scores), 1))
    return ShapeCheck(assumption, p, Statement(test, ("normality",)))


def _skewness_score(skewness: float, n: int) -> float:
    """The normal score of a sample's skewness m3 / m2^1.5, by Johnson's transformation.

    The formula is that of D'Agostino, Belanger and D'Agostino (1990), as in `scipy.stats.skewtest`.
    Importing `scipy.stats` would take longer than most analyses do.
    """
    standardised = skewness * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
    beta2 = 3 * (n**2 + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
    w = math.sqrt(2 * (beta2 - 1)) - 1
    return math.asinh(standardised * math.sqrt((w - 1) / 2)) / math.sqrt(math.log(w) / 2)


def _kurtosis_score(kurtosis: float, n: int) -> float:
    """The normal score of a sample's kurtosis m4 / m2^2, by Wilson and Hilferty's cube root.

    These are equations 1 to 5 of Anscombe and Glynn (1983), as in `scipy.stats.kurtosistest`.
    """
    variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    standardised = (kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance)
    skew = 6 * (n**2 - 5 * n + 2) / ((n + 7) * (n + 9))  # of the kurtosis, in normal samples
    skew *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
    a = 6 + 8 / skew * (2 / skew + math.sqrt(1 + 4 / skew**2))
    root = np.cbrt(ratio(1 - 2 / a, 1 + standardised * math.sqrt(2 / (a - 4))))
    return float(1 - 2 / (9 * a) - root) / math.sqrt(2 / (9 * a))


def linearity(tally: Tally) -> ShapeCheck | None:
    """Test a logistic regression against one with the normal score of the rank and its square too.

    The score is about log x for a skewed marker, and bends the ends of a bounded one. It is None
    where the marker has too few values for any other curve.
    """
    tally = tally.coarsened(_MOST_CELLS)
    added = min(len(tally.values) - 2, 2)
    if added < 1:
        return None
    rows, positives = tally.masses.sum(axis=0, dtype=float), tally.masses[1].astype(float)
    score = scipy.special.ndtri((np.cumsum(rows) - rows / 2) / rows.sum())
    terms = np.vstack([linear_terms(tally.values, *middle_half(tally.values)), score, score**2])
    fits, beta = [], np.zeros((1, 1, 2))
    for size in (2, 2 + added):
        model = Models(terms[None, :size], np.full((1, size), _PRECISION))
        start = np.pad(beta, [(0, 0), (0, 0), (0, size - beta.shape[2])])
        beta, log_likelihood, _ = model.solve(start, positives[None], rows[None], 1e-8)
        fits.append(log_likelihood.item())
    p = float(scipy.special.chdtrc(added, max(2 * (fits[1] - fits[0]), 0)))
    test = "a likelihood ratio test against a model with terms in the normal score of its rank"
    return ShapeCheck("log odds that are linear in the marker", p, Statement(test))


def middle_half(values: Floats) -> tuple[float, float]:
    """The centre and the width of the middle half of some distinct ascending values."""
    low, high = values[len(values) // 4], values[-1 - len(values) // 4]
    return low / 2 + high / 2, high - low


def linear_terms(x: Floats, centre: float, unit: float, cap: float = FARTHEST) -> Floats:
    """The (2, len(x)) terms of a logistic regression: 1, and x in `unit`s from the `centre`."""
    with np.errstate(over="ignore"):
        return np.stack([np.ones(len(x)), ((x - centre) / unit).clip(-cap, cap)])
