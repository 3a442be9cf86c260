"""Whether the rows reject the shape that a method assumes.

A method that assumes a shape resamples within it, so its interval cannot show that it is wrong.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from bayescut.core.summary import Statement, p_text
from bayescut.core.types import Floats
from bayescut.engine.newton import Models
from bayescut.engine.sample import ClassRows
from bayescut.engine.tally import Tally

LEVEL = 0.01
_FEWEST_FOR_SKEWNESS, _FEWEST_FOR_KURTOSIS = 8, 20  # where the normal approximations hold
_MOST_ROWS = 1_000_000
_MOST_CELLS = 4096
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
    found = []
    for values in (own for own in classes if len(own) >= _FEWEST_FOR_SKEWNESS):
        if span := np.ptp(values):
            scaled = (values - np.median(values)) / span  # its powers neither overflow nor vanish
            found.append(scipy.stats.skewtest(scaled).pvalue if scipy.stats.skew(scaled) else 1.0)
            if len(values) >= _FEWEST_FOR_KURTOSIS:
                found.append(scipy.stats.kurtosistest(scaled).pvalue)
    if not found:
        return None
    test = "tests of each class's moments, with Bonferroni's correction"
    p = float(np.fmin(np.fmin.reduce(found) * len(found), 1))
    return ShapeCheck(assumption, p, Statement(test, ("normality",)))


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
    terms = np.stack([np.ones(len(rows)), _standardised(tally.values), score, score**2])
    fits, beta = [], np.zeros((1, 1, 2))
    for size in (2, 2 + added):
        model = Models(terms[None, :size], np.full((1, size), _PRECISION))
        start = np.pad(beta, [(0, 0), (0, 0), (0, size - beta.shape[2])])
        beta, log_likelihood, _ = model.solve(start, positives[None], rows[None], 1e-8)
        fits.append(log_likelihood.item())
    p = float(scipy.special.chdtrc(added, max(2 * (fits[1] - fits[0]), 0)))
    test = "a likelihood ratio test against a model with terms in the normal score of its rank"
    return ShapeCheck("log odds that are linear in the marker", p, Statement(test))


def _standardised(values: Floats) -> Floats:
    """Values in interquartile ranges from the middle, with the farthest pulled in to a million."""
    low, high = values[len(values) // 4], values[-1 - len(values) // 4]
    with np.errstate(over="ignore"):
        scaled: Floats = ((values - (low / 2 + high / 2)) / (high - low)).clip(-1e6, 1e6)
    return scaled
