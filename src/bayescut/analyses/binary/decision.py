"""The decision curve: whether acting on a rule does more good than harm.

Someone who would treat at a probability t takes a false alarm to cost t / (1 - t) of what finding
a positive gains. The net benefit is then, per patient (Vickers and Elkin 2006),

    prevalence * sensitivity - (1 - prevalence) * (1 - specificity) * t / (1 - t).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from bayescut.core.errors import Argument, InputError, between
from bayescut.core.summary import Result, Statement, Summary, Table, plain
from bayescut.core.types import Floats, Interval, Numeric
from bayescut.display.text import cutpoint_wording, wording
from bayescut.display.text.accuracy_tables import with_interval
from bayescut.outcomes.binary.intervals import confidence_arc, score_limit, two_sided_z
from bayescut.outcomes.binary.table import TwoByTwo

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.binary.result import Cutpoint

_RATES = ("sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class NetBenefit:
    """At each threshold probability, the `estimate` and the limits of its interval."""

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, repr=False, eq=False)
class DecisionCurve(Result):
    """Net benefit, in true positives per patient, against the probability t at which one treats.

    It is `prevalence * sensitivity - (1 - prevalence) * (1 - specificity) * t / (1 - t)`, and so is
    0 for treating no one.

    Attributes
    ----------
    thresholds
        The probabilities t.
    rule
        The `NetBenefit` of treating those whom the rule classifies as positive.
    basis
        Whether that rests on a sensitivity and a specificity that are "validated", "stated" (these
        data did not choose the rule) or only "apparent".
    marker
        The `NetBenefit` of treating those whose fitted probability reaches t, by cross-validation.
        It is None where that is not possible.
    treat_all
        The net benefit of treating everyone.
    useful
        The thresholds between which the rule beats treating all and treating none: from 1 - NPV to
        the PPV. None if there are none.
    shown
        The indices of the thresholds in the summary's table.

    Examples
    --------
    >>> import bayescut as bc
    >>> glucose = [82, 88, 91, 95, 99, 104, 118, 101, 112, 121, 127, 135, 142, 160]
    >>> ill = [0] * 7 + [1] * 7
    >>> curve = bc.assess(110, glucose, ill).decision_curve([0.5])
    >>> curve.rule.estimate.round(3).tolist(), curve.treat_all.tolist()
    ([0.357], [0.0])
    """

    thresholds: Floats
    rule: NetBenefit
    marker: NetBenefit | None
    treat_all: Floats
    prevalence: float
    basis: str
    useful: Interval | None
    shown: Sequence[int]
    result: "Cutpoint"

    @property
    def surely_useful(self) -> Interval | None:
        """The part of `useful` that is left at the lower limits of the NPV and the PPV."""
        npv, ppv = (self.result.metrics[name].interval for name in ("npv", "ppv"))
        if not (self.useful and npv and ppv):
            return None
        low, high = max(1 - npv[0], self.useful[0]), min(ppv[0], self.useful[1])
        return (low, high) if low < high else None

    @property
    def headline(self) -> str:
        result, beats = self.result, "treating all and treating none"
        if not self.useful:
            return f"Decision curve: at no threshold probability does the rule beat both {beats}."
        if not result.separates or result.may_be_chance:
            return f"Decision curve: no evidence that the rule beats both {beats}."
        text = f"Decision curve: the rule beats {beats} at threshold probabilities of "
        text += _range_text(self.useful)
        if self.basis == "apparent":
            return f"{text}, on the rows that chose it."
        limits = f"the {wording.level_text(result)}s"
        if sure := self.surely_useful:
            return f"{text} ({_range_text(sure)} by {limits})."
        return f"{text}, but {limits} leave each of those in doubt."

    def summary(self) -> Summary:
        marker = (
            " The marker's is that of treating where its fitted probability reaches the threshold, "
            "on rows held out of the fit."
        )
        basis = {"stated": "measured on rows that did not choose it"}.get(self.basis, self.basis)
        key = (
            "A threshold is the probability at which you would treat. Net benefit is the true "
            "positives less the false positives, each weighed by the odds of the threshold, as a "
            f"share of all rows. Treating none has 0. The rule's is {basis}."
            f"{marker if self.marker else ''} {cutpoint_wording.prevalence_text(self.result)}"
        )
        return Summary(self.headline, [self.table(), key])

    def table(self) -> Table:
        level = wording.level_text(self.result)
        curves = {"Rule": self.rule} | ({"Marker": self.marker} if self.marker else {})

        def cell(own: NetBenefit, at: int) -> str:
            ends = float(own.low[at]), float(own.high[at])
            return with_interval(float(own.estimate[at]), ends)

        return Table(
            ["Threshold", *(f"{name} ({level})" for name in curves), "Treat all"],
            [
                [
                    f"{100 * self.thresholds[at]:.6g}%",
                    *(cell(own, at) for own in curves.values()),
                    wording.figure(float(self.treat_all[at])),
                ]
                for at in self.shown
            ],
        )

    def methods(self) -> Iterator[Statement]:
        rates = {"stated": "observed"}.get(self.basis, self.basis)
        yield Statement(
            f"The net benefit of the rule was computed from its {rates} sensitivity and "
            "specificity, and compared with treating all and treating none.",
            ("decision-curve",),
        )

    def to_dict(self) -> dict[str, Any]:
        kept = {k: plain(own) for k, own in vars(self).items() if k not in ("shown", "result")}
        return kept | {"surely_useful": plain(self.surely_useful)}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each net benefit against the threshold probability."""
        from bayescut.display.plots.usefulness import draw_decision_curve

        return draw_decision_curve(self, ax, label)


def decision_curve(result: "Cutpoint", thresholds: Sequence[float] | None) -> DecisionCurve:
    """See `Cutpoint.decision_curve`."""
    apparent, rates = result.table, [result.metrics[name].validated for name in _RATES]
    basis = "stated" if result.stated is not None else "apparent" if None in rates else "validated"
    table = apparent if None in rates else _with_rates(apparent, *rates)
    useful = (float(1 - table.npv), float(table.ppv)) if table.youden > 0 and result.cuts else None
    if thresholds is None:
        at, shown = _grid(max(1.25 * (useful[1] if useful else 0), 2 * table.prevalence))
    else:
        at = checked_thresholds(thresholds)
        shown = range(len(at))
    rule = _net_benefit(result, table, at)
    if basis == "apparent":
        rule = NetBenefit(rule.estimate, *np.full((2, len(at)), np.nan))
    elif result.selection:  # only the metrics' own intervals allow for the choice of the marker
        ends = np.array([result.metrics[name].interval for name in _RATES]).T
        worst, best = (_value(_with_rates(table, *own), at) for own in ends)
        rule = _with_prevalence_error(result, table, at, worst, best)
    elif basis == "validated":  # as a metric's, the interval spans those of both tables
        other = _net_benefit(result, apparent, at)
        rule = replace(rule, low=np.fmin(rule.low, other.low), high=np.fmax(rule.high, other.high))
    marker = None
    if result.can_hold_out:
        log_ratios = scipy.special.logit(at) - scipy.special.logit(table.prevalence)
        classes = dict(zip(_RATES[::-1], result.sample.sizes, strict=True))
        held = _with_rates(table, *result.held_out.rates(log_ratios))
        marker = _net_benefit(result, replace(held, effective_rows=classes), at)
    treat_all = _value(_with_rates(table, 1, 0), at)
    return DecisionCurve(
        at, rule, marker, treat_all, table.prevalence, basis, useful, shown, result
    )


def checked_thresholds(given: Sequence[float]) -> Floats:
    cells = np.ravel(np.array(given, dtype=object)).tolist()
    if not cells:
        raise InputError("Give ", Argument("thresholds"), " one probability or more, such as 0.1.")
    return np.unique([between("Each threshold probability", own, 0, 1) for own in cells])


def _grid(reach: float) -> tuple[Floats, range]:
    """Up to 100 thresholds that go about this far, and the indices of the round ones."""
    unit = 10.0 ** math.floor(math.log10(min(reach, 0.99) / 10))
    step = next(size * unit for size in (1, 2, 5, 10) if 10 * size * unit >= min(reach, 0.99))
    count = min(10 * math.ceil(reach / step), round(10 / step) - 1)
    return (np.arange(1, count + 1) * step / 10).round(14), range(9, count, 10)


def _with_rates(table: TwoByTwo, sensitivity: Any, specificity: Any) -> TwoByTwo:
    return replace(table, sensitivity=sensitivity, specificity=specificity)


def _value(table: TwoByTwo, thresholds: Floats) -> Floats:
    prevalence, odds = table.prevalence, thresholds / (1 - thresholds)
    value: Floats = (
        prevalence * table.sensitivity - (1 - prevalence) * (1 - table.specificity) * odds
    )
    return value


def _net_benefit(result: "Cutpoint", table: TwoByTwo, thresholds: Floats) -> NetBenefit:
    """The limits are the extremes over the score region of sensitivity and specificity."""
    z = two_sided_z(result.settings.confidence_level)
    worse, better = (
        _value(confidence_arc(table, side, score_limit), thresholds[:, None]) for side in (-z, z)
    )
    ends = worse.min(axis=-1), better.max(axis=-1)
    return _with_prevalence_error(result, table, thresholds, *ends)


def _with_prevalence_error(
    result: "Cutpoint", table: TwoByTwo, thresholds: Floats, low: Floats, high: Floats
) -> NetBenefit:
    """Where the prevalence is the sample's, its error is added in quadrature to these limits."""
    z, estimate = two_sided_z(result.settings.confidence_level), _value(table, thresholds)
    slope = table.sensitivity + (1 - table.specificity) * thresholds / (1 - thresholds)
    below, above = _prevalence_errors(result.table, z)
    return NetBenefit(
        estimate,
        estimate - np.hypot(estimate - low, slope * below),
        estimate + np.hypot(high - estimate, slope * above),
    )


def _prevalence_errors(table: TwoByTwo, z: float) -> tuple[Numeric, Numeric]:
    """How far the limits of the sample's prevalence lie below and above it."""
    if table.stated_prevalence:
        return 0.0, 0.0
    share, rows = table.prevalence, table.effective_rows.get("prevalence", table.rows)
    return share - score_limit(share, rows, -z), score_limit(share, rows, z) - share


def _range_text(ends: Interval) -> str:
    return " to ".join(f"{100 * end:.2g}%" if end < 0.1 else wording.percent(end) for end in ends)
