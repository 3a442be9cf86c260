"""Whether fitted probabilities come true on rows that the fit did not see."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from bayescut.core.summary import Result, Statement, Summary, Table, plain
from bayescut.core.types import Floats, Interval, Ints
from bayescut.display.text import cutpoint_wording, wording
from bayescut.display.text.accuracy_tables import with_interval
from bayescut.engine.newton import Models
from bayescut.outcomes.binary.intervals import metric_intervals, score_limit, two_sided_z
from bayescut.outcomes.binary.probabilities import HeldOut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.binary.result import Cutpoint

_MOST_GROUPS, _ROWS_A_GROUP = 10, 8  # those rows are of the rarer class


@dataclass(frozen=True)
class CalibrationGroup:
    """Patients with similar predicted probabilities.

    Attributes
    ----------
    rows, positives
        How many there are, and how many of them are positive, without any sampling weights.
    predicted
        Their mean predicted probability.
    observed, interval
        The proportion of them that is positive, with its confidence interval.
    """

    rows: int
    positives: int
    predicted: float
    observed: float
    interval: Interval


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Result):
    """How well fitted probabilities agree with the outcomes of patients held out of the fit.

    Attributes
    ----------
    groups
        A `CalibrationGroup` for each point of the calibration plot.
    slope, slope_interval
        The slope of the outcome's logistic regression on the predicted log odds, with its interval.
        Below 1, the predictions are too extreme. It is NaN where they separate the classes
        perfectly, or where the marker is not significant.
    brier, brier_without
        The Brier score, which is the mean squared error of the probabilities, and that of giving
        everyone the prevalence.
    prevalence, method, folds
        The prevalence that the probabilities assume, the method that fitted them, and the number of
        folds of the cross-validation.

    Examples
    --------
    >>> import numpy as np
    >>> import bayescut as bc
    >>> rng = np.random.default_rng(0)
    >>> ill = np.arange(400) % 2
    >>> x = rng.normal(2 * ill)
    >>> found = bc.cutpoint(x, ill).calibration()
    >>> round(found.slope), found.brier < found.brier_without
    (1, True)
    """

    groups: tuple[CalibrationGroup, ...]
    slope: float
    slope_interval: Interval
    brier: float
    brier_without: float
    prevalence: float
    method: str
    folds: int
    result: "Cutpoint"

    def summary(self) -> Summary:
        level, figure = wording.level_text(self.result), wording.figure
        slope = f"slope {figure(self.slope)} ({level} {wording.span(self.slope_interval)}), "
        is_stated = self.result.stated is not None
        whose = " of a curve fitted anew, and not of the stated rule," if is_stated else ""
        headline = (
            f"Calibration{whose} on held-out rows: "
            f"{'' if np.isnan(self.slope) else slope}Brier score "
            f"{self.brier:#.3g} ({self.brier_without:#.3g} without the marker)."
        )
        rows = "Rows of known class" if self.result.marker.follow_up else "Rows"
        table = Table(
            ["Predicted", rows, self.result.study.class_name(True), f"Observed ({level})"],
            [
                [
                    figure(own.predicted),
                    f"{own.rows:,}",
                    f"{own.positives:,}",
                    with_interval(own.observed, own.interval),
                ]
                for own in self.groups
            ],
        )
        key = (
            f"Each row's probability comes from a curve (method: {self.method}) fitted to the "
            f"other {self.folds - 1} of {self.folds} folds. A slope under 1 means that the "
            f"predictions are too extreme. {cutpoint_wording.prevalence_text(self.result)} This "
            "checks the fit, and not whether it holds in another population."
        )
        return Summary(headline, [table, key])

    def methods(self) -> Iterator[Statement]:
        whole = ", with clusters kept whole" if self.result.study.n_clusters else ""
        yield Statement(
            "The probability of the outcome at each value of the marker was estimated by "
            f"{self.result.curve_method.description}, and its calibration and net benefit by "
            f"{self.folds}-fold cross-validation{whole}."
        )

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(own) for name, own in vars(self).items() if name != "result"}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each group's observed share against its mean prediction."""
        from bayescut.display.plots.usefulness import draw_calibration

        return draw_calibration(self, ax, label)


def calibration(result: "Cutpoint") -> Calibration:
    """See `Cutpoint.calibration`."""
    held, prevalence = result.held_out, result.table.prevalence
    level = result.settings.confidence_level
    log_odds, weights, z = held.log_odds(prevalence), held.weights(prevalence), two_sided_z(level)
    predicted, membership, groups = scipy.special.expit(log_odds), _grouped(held), []
    counts = np.ones(len(weights)) if held.sample.design else held.masses
    for members in (membership == group for group in np.unique(membership)):
        table = held.table(members, result.goal, level)
        low, high = metric_intervals(table, ["ppv"], z, score_limit)["ppv"]
        mean = float(np.average(predicted[members], weights=weights[members]))
        rows = int(counts @ members), int(counts @ (members * held.codes))
        groups.append(CalibrationGroup(*rows, mean, float(table.ppv), (float(low), float(high))))
    # On noise the predictions differ only by what each fold left out, which gives any slope.
    slope, error = _slope(held, log_odds, weights) if result.separates else (np.nan, np.nan)
    return Calibration(
        groups=tuple(sorted(groups, key=lambda own: own.predicted)),
        slope=slope,
        slope_interval=(slope - z * error, slope + z * error),
        brier=float(weights @ (held.codes - predicted) ** 2),
        brier_without=prevalence * (1 - prevalence),
        prevalence=prevalence,
        method=result.curve_method.name,
        folds=held.folds,
        result=result,
    )


def _grouped(held: HeldOut) -> Ints:
    """Each entry's group: a quantile of the predictions, with both classes weighing alike.

    A score's rows are grouped by value. Their predictions differ only by fold, and are highest for
    the fold with the fewest positives, so dividing them would show a misfit that is not there.
    """
    if held.cells.max() < 1.5 * _MOST_GROUPS:
        return held.cells
    count = int(np.clip(min(held.sample.sizes) // _ROWS_A_GROUP, 2, _MOST_GROUPS))
    predictions, index = np.unique(held.log_ratios, return_inverse=True)
    shares = np.bincount(index, held.weights(0.5), len(predictions))
    groups: Ints = ((np.cumsum(shares) - shares / 2) * count).astype(np.int64)[index]
    return groups


def _slope(held: HeldOut, log_odds: Floats, weights: Floats) -> tuple[float, float]:
    """The calibration slope, and its sandwich standard error."""
    negatives, positives = (log_odds[held.codes == code] for code in (0, 1))
    if negatives.max() <= positives.min() or positives.max() <= negatives.min():
        return np.nan, np.nan
    basis = np.stack([np.ones(len(log_odds)), log_odds - weights @ log_odds])
    exposure = weights * sum(held.sample.sizes)
    model = Models(basis[None], np.full((1, 2), 1e-9))
    beta, _, information = model.solve(
        np.zeros((1, 1, 2)), np.where(held.codes, exposure, 0.0)[None], exposure[None], 1e-9
    )
    residuals = held.codes - scipy.special.expit(beta[0, 0] @ basis)
    scores = np.linalg.inv(information[0, 0])[1] @ basis * exposure * residuals
    if design := held.sample.design:
        return float(beta[0, 0, 1]), design.variance(scores, held.codes >= 0) ** 0.5
    return float(beta[0, 0, 1]), float(np.sum(scores**2 / held.masses) ** 0.5)
