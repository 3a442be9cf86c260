"""The 2x2 table, and every metric of it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayescut.core.types import Numeric
from bayescut.engine.tally import run_starts


def ratio(top: Numeric, bottom: Numeric) -> Numeric:
    """Divide quietly: an empty cell gives an infinite or an undefined ratio."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.divide(top, bottom)


def _tidy(count: Numeric, rows: float) -> Numeric:
    """A count, made whole where only rounding keeps it from being so."""
    whole = np.rint(count)
    tidy: Numeric = np.where(np.abs(count - whole) <= rows * 1e-15, whole, count)
    return tidy[()]


@dataclass(frozen=True)
class TwoByTwo:
    """How a rule sorts the rows. A criterion receives one whose metrics are arrays over the cuts.

    The cells `tp`, `fp`, `fn` and `tn` are counts of rows. Where a prevalence is stated they are
    the counts expected of as many rows at that prevalence, and so every metric honours it.

    >>> table = TwoByTwo(sensitivity=0.8, specificity=0.9, positives=50, negatives=100)
    >>> print(table.tp, table.fp, round(table.ppv, 3))
    40.0 10.0 0.8
    """

    sensitivity: Numeric
    specificity: Numeric
    positives: float
    negatives: float
    stated_prevalence: float | None = None
    effective_rows: Mapping[str, Numeric] = field(default_factory=dict, repr=False, hash=False)

    def rows_behind(self, metric: str) -> Numeric:
        """How many independent rows a metric is a share of; None if it is not one proportion.

        With weights or clusters these are the `effective_rows`. At a stated prevalence only
        sensitivity and specificity are proportions.
        """
        if metric in ("sensitivity", "specificity"):
            rows = self.positives if metric == "sensitivity" else self.negatives
        elif self.stated_prevalence or metric not in ("ppv", "npv", "accuracy"):
            return None
        elif metric == "accuracy":
            rows = self.rows
        else:
            rows = self.tp + self.fp if metric == "ppv" else self.tn + self.fn
        return self.effective_rows.get(metric, rows)

    @property
    def rows(self) -> float:
        return self.positives + self.negatives

    @property
    def prevalence(self) -> float:
        return self.stated_prevalence or self.positives / self.rows

    @property
    def tp(self) -> Numeric:
        return _tidy(self._hits * self.rows, self.rows)

    @property
    def fn(self) -> Numeric:
        return _tidy(self._misses * self.rows, self.rows)

    @property
    def tn(self) -> Numeric:
        return _tidy(self._cleared * self.rows, self.rows)

    @property
    def fp(self) -> Numeric:
        return _tidy(self._false_alarms * self.rows, self.rows)

    # The cells as shares of all rows, from which the metrics are computed.

    @property
    def _hits(self) -> Numeric:
        return self.sensitivity * self.prevalence

    @property
    def _misses(self) -> Numeric:
        return (1 - self.sensitivity) * self.prevalence

    @property
    def _cleared(self) -> Numeric:
        return self.specificity * (1 - self.prevalence)

    @property
    def _false_alarms(self) -> Numeric:
        return (1 - self.specificity) * (1 - self.prevalence)

    @property
    def youden(self) -> Numeric:
        return self.sensitivity + self.specificity - 1

    @property
    def ppv(self) -> Numeric:
        return ratio(self._hits, self.called_positive)

    @property
    def npv(self) -> Numeric:
        return ratio(self._cleared, self._cleared + self._misses)

    @property
    def lr_positive(self) -> Numeric:
        return ratio(self.sensitivity, 1 - self.specificity)

    @property
    def lr_negative(self) -> Numeric:
        return ratio(1 - self.sensitivity, self.specificity)

    @property
    def odds_ratio(self) -> Numeric:
        return ratio(self.lr_positive, self.lr_negative)

    @property
    def accuracy(self) -> Numeric:
        return self._hits + self._cleared

    @property
    def called_positive(self) -> Numeric:
        """The share of rows that the rule calls positive."""
        return self._hits + self._false_alarms

    @property
    def jaccard(self) -> Numeric:
        return self._hits / (self.prevalence + self._false_alarms)

    @property
    def kappa(self) -> Numeric:
        p, called = self.prevalence, self.called_positive
        return ratio(2 * p * (1 - p) * self.youden, p * (1 - called) + (1 - p) * called)

    @property
    def mcc(self) -> Numeric:
        p, called = self.prevalence, self.called_positive
        spared = self._cleared + self._misses
        with np.errstate(invalid="ignore"):
            return self.youden * np.sqrt(ratio(p * (1 - p), called * spared))

    def tidied(self) -> "TwoByTwo":
        """This table with 93 rows of 100 as exactly 0.93, which 1 - 0.07 is not."""
        return replace(
            self,
            sensitivity=_tidy(self.sensitivity * self.positives, self.positives) / self.positives,
            specificity=_tidy(self.specificity * self.negatives, self.negatives) / self.negatives,
        )

    def at(self, chosen: Any) -> "TwoByTwo":
        """The tables at an index into the arrays."""

        def part(figure: Numeric) -> Numeric:
            return np.asarray(figure)[chosen] if np.ndim(figure) else figure

        return replace(
            self,
            sensitivity=part(self.sensitivity),
            specificity=part(self.specificity),
            effective_rows={name: part(rows) for name, rows in self.effective_rows.items()},
        )

    def each(self) -> Iterator["TwoByTwo"]:
        """A table of numbers for each entry of one-dimensional arrays."""
        common = self.positives, self.negatives, self.stated_prevalence, self.effective_rows
        rates = np.ravel(self.sensitivity), np.ravel(self.specificity)
        for sensitivity, specificity in zip(*rates, strict=True):
            yield TwoByTwo(sensitivity, specificity, *common)

    def once_each(self, costly: Callable[["TwoByTwo"], Any]) -> Numeric:
        """A function of the tables, computed on the distinct ones. Resamples share many."""
        if any(map(np.ndim, self.effective_rows.values())):
            return np.asarray(costly(self))  # equal rates need not then make equal tables
        sensitivity, specificity = np.ravel(self.sensitivity), np.ravel(self.specificity)
        order = np.argsort(np.pi * sensitivity + specificity)  # equal pairs become neighbours
        is_new = run_starts(sensitivity[order]) | run_starts(specificity[order])
        first, index = order[is_new], np.empty(len(order), np.intp)
        index[order] = np.cumsum(is_new) - 1
        distinct = replace(self, sensitivity=sensitivity[first], specificity=specificity[first])
        return np.asarray(costly(distinct))[index.reshape(np.shape(self.sensitivity))]

    @cached_property
    def arcs(self) -> dict[Any, "TwoByTwo"]:
        """Where `confidence_arc` keeps its results, which the limits of several metrics share."""
        return {}

    def f_beta(self, beta: float) -> Numeric:
        """The harmonic mean of PPV and sensitivity, with sensitivity weighted `beta` squared."""
        return (1 + beta**2) * self._hits / (beta**2 * self.prevalence + self.called_positive)


# The metrics that a result reports, with their names in print.
METRICS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "youden": "Youden index",
    "ppv": "PPV",
    "npv": "NPV",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
    "odds_ratio": "Odds ratio",
    "accuracy": "Accuracy",
}
