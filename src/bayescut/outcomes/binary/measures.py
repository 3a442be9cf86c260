"""The metrics of a 2x2 table under each of their usual names, with their confidence limits.

One list of names serves criteria, floors, ceilings and `result.metrics`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import scipy

from bayescut.core.errors import InputError, choose
from bayescut.core.types import Numeric
from bayescut.engine.records import Metric
from bayescut.engine.search import ROUNDING
from bayescut.outcomes.binary.intervals import Limit, chance_at_least, metric_limit, wilson
from bayescut.outcomes.binary.table import METRICS, TwoByTwo

SYNONYMS = {
    "precision": "ppv",
    "recall": "sensitivity",
    "tpr": "sensitivity",
    "tnr": "specificity",
    "matthews_corrcoef": "mcc",
    "positive_likelihood_ratio": "lr_positive",
    "negative_likelihood_ratio": "lr_negative",
    "roc_auc": "auc",
}
_F_SCORE = re.compile(r"f(\d{1,6}(?:\.\d{1,6})?)")
_FAR = 6.0  # so many standard errors stand for certainty


@dataclass(frozen=True)
class Measure:
    """A metric that is `offset + slope * base`, where `base` is one of the table's `METRICS`.

    Its limits are then the base's own, rescaled. It takes values in `span`.
    """

    title: str
    base: str
    offset: float = 0
    slope: float = 1
    span: tuple[float, float] = (0, 1)

    @property
    def sign(self) -> int:
        """1 where higher is better, and -1 where lower is."""
        return -1 if self.slope < 0 or self.base == "lr_negative" else 1

    def of(self, table: TwoByTwo) -> Numeric:
        return self._scaled(getattr(self._table(table), self.base))

    def limit(self, table: TwoByTwo, z: float, limit: Limit = wilson) -> Numeric:
        """The limit `z` standard errors above the estimate (below, if z is negative)."""
        z = z if self.slope > 0 else -z
        return self._scaled(metric_limit(self._table(table), self.base, z, limit))

    def reaches(self, table: TwoByTwo, bound: float, confidence: float | None = None) -> Numeric:
        """Whether the metric, or its one-sided limit at a confidence, is as good as `bound`."""
        # One false alarm in a million rows keeps only ten digits in 1 - specificity.
        own = self._table(table)
        own = replace(own, sensitivity=_up(own.sensitivity), specificity=_up(own.specificity))
        is_met = np.array(self.sign * (self._scaled(self._base(own)) - bound) >= -ROUNDING * bound)
        if confidence is not None and is_met.any():  # a limit is never better than its estimate
            surely = partial(self._limit_reaches, bound=bound, confidence=confidence)
            is_met[is_met] = table.at(is_met).once_each(surely)
        return is_met[()]

    def _limit_reaches(self, table: TwoByTwo, bound: float, confidence: float) -> Numeric:
        if self._table(table).rows_behind(self.base) is not None:
            return self.chance(table, bound) >= confidence
        z = float(scipy.special.ndtri(confidence))
        return self.sign * (self.limit(table, -self.sign * z) - bound) >= 0

    def chance(self, table: TwoByTwo, bound: float, validated: float | None = None) -> Numeric:
        """The confidence that the metric is as good as `bound` in the population."""
        if self.base in METRICS and self.base != "lr_negative":
            expected = None if validated is None else (validated - self.offset) / self.slope
            floor = (bound - self.offset) / self.slope
            return chance_at_least(self._table(table), self.base, floor, expected)
        optimism = 0 if validated is None else np.nan_to_num(self.of(table) - validated)

        def lead(z: float) -> float:
            return self.sign * float(self.limit(table, -self.sign * z) - optimism - bound)

        if not lead(-_FAR) > 0 > lead(_FAR):
            return float(lead(_FAR) >= 0)
        return scipy.special.ndtr(scipy.optimize.bisect(lead, -_FAR, _FAR, xtol=1e-4))

    def _table(self, table: TwoByTwo) -> TwoByTwo:
        """The table that the base is read from."""
        return table

    def _base(self, table: TwoByTwo) -> Numeric:
        return getattr(table, self.base)

    def _scaled(self, base: Numeric) -> Numeric:
        return base if self.slope == 1 else self.offset + self.slope * base


def _up(share: Numeric) -> Numeric:
    return np.minimum(share * (1 + ROUNDING), 1)


@dataclass(frozen=True)
class Alerts(Measure):
    """The rows called positive, as a share or as a count.

    The others are the missed positives and the cleared negatives. Their share is the accuracy of a
    rule that makes the opposite call on every positive, and so has an accuracy's limits.
    """

    def of(self, table: TwoByTwo) -> Numeric:
        places = 14 - len(str(int(self.offset)))  # so that a count of rows is a whole number
        return np.round(self.offset * table.called_positive, places)

    def _table(self, table: TwoByTwo) -> TwoByTwo:
        rows = {**table.effective_rows, "accuracy": table.effective_rows.get("alerts", table.rows)}
        return replace(table, sensitivity=1 - table.sensitivity, effective_rows=rows)


@dataclass(frozen=True)
class Agreement(Measure):
    """A metric of sensitivity, specificity and prevalence together, such as an F score.

    Each of the three is moved to its own limits in turn, and the distances that the metric moves
    are added in squares, as in Newcombe's interval for a difference. A stated prevalence is known.
    """

    beta: float = 1

    def of(self, table: TwoByTwo) -> Numeric:
        return self._base(table)

    def limit(self, table: TwoByTwo, z: float, limit: Limit = wilson) -> Numeric:
        rates = ("sensitivity", "specificity")
        shares = {name: (getattr(table, name), table.rows_behind(name)) for name in rates}
        if not table.stated_prevalence:
            rows = table.effective_rows.get("prevalence", table.rows)
            shares["stated_prevalence"] = table.prevalence, rows
        estimate, squares = self.of(table), 0.0
        for name, (share, rows) in shares.items():
            ends = (replace(table, **{name: limit(share, rows, end)[()]}) for end in (z, -z))
            moves = [np.sign(z) * (self.of(end) - estimate) for end in ends]
            squares += np.fmax(np.fmax(*moves), 0) ** 2
        return np.clip(estimate + np.sign(z) * np.sqrt(squares), *self.span)

    def _base(self, table: TwoByTwo) -> Numeric:
        return table.f_beta(self.beta) if self.base == "f_beta" else getattr(table, self.base)


_RATIOS = ("lr_positive", "lr_negative", "odds_ratio")
_SPANS = dict.fromkeys(_RATIOS, (0.0, np.inf)) | {"youden": (-1.0, 1.0)}
MEASURES = {
    **{name: Measure(text, name, span=_SPANS.get(name, (0, 1))) for name, text in METRICS.items()},
    "fpr": Measure("False positive rate", "specificity", 1, -1),
    "fnr": Measure("False negative rate", "sensitivity", 1, -1),
    "fdr": Measure("False discovery rate", "ppv", 1, -1),
    "balanced_accuracy": Measure("Balanced accuracy", "youden", 0.5, 0.5),
    "alert_rate": Alerts("Alert rate", "accuracy", 1, -1),
    "jaccard": Agreement("Jaccard index", "jaccard"),
    "kappa": Agreement("Cohen's kappa", "kappa", span=(-1, 1)),
    "mcc": Agreement("MCC", "mcc", span=(-1, 1)),
}


def usual_name(name: Any) -> Any:
    """The package's own name for a metric or a criterion.

    >>> usual_name("Recall"), usual_name("F2.0"), usual_name("mcc")
    ('sensitivity', 'f2', 'mcc')
    """
    if not isinstance(name, str):
        return name
    name = name.lower()
    return f"f{beta:g}" if (beta := beta_of(name)) else SYNONYMS.get(name, name)


def beta_of(name: Any) -> float | None:
    """The beta of an F score's name, such as "f2" or "f0.5"; None for any other name."""
    match = isinstance(name, str) and _F_SCORE.fullmatch(name)
    return float(match[1]) or None if match else None


def measure_of(name: str, rows: float = 1) -> Measure:
    """A metric by any of its names. "alerts" are counted among so many `rows`."""
    name = usual_name(name)
    if beta := beta_of(name):
        return Agreement(f"F{beta:g} score", "f_beta", beta=beta)
    if name == "alerts":
        return Alerts(f"Alerts in {rows:,.0f} rows", "accuracy", rows, -rows, (0, rows))
    if name == "auc":
        raise InputError("The AUC is the same at every cut. Name a metric of one cut, as 'recall'.")
    others = [own for own, same in SYNONYMS.items() if same in MEASURES]
    names: dict[str, Any] = MEASURES | dict.fromkeys(["alerts", "f1", "f2", *others])
    found: Measure = choose("metric", name, names)
    return found


def _unvalidated(find: Callable[[str], Metric], name: str) -> Metric:
    return replace(find(name), validated=None)


class Metrics(Mapping[str, Metric]):
    """A rule's metrics. It lists those that a summary shows, and finds any other by its name."""

    def __init__(self, listed: Mapping[str, Metric], find: Callable[[str], Metric]) -> None:
        self.listed, self.find = listed, find

    def __getitem__(self, name: str) -> Metric:
        if (own := usual_name(name)) in self.listed:
            return self.listed[own]
        if own == "cost":
            raise KeyError("There is a 'cost' only under the criterion 'bayes', or with costs.")
        try:
            return self.find(own)
        except InputError as error:
            raise KeyError(str(error)) from None

    def unvalidated(self, listed: Mapping[str, Metric]) -> "Metrics":
        """With other `listed` metrics, and the rest without their validated figures."""
        return Metrics(listed, partial(_unvalidated, self.find))

    def __iter__(self) -> Iterator[str]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)

    def __repr__(self) -> str:
        return repr(self.listed)
