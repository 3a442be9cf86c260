"""The result of a cutpoint analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.base import RuleResult
from bayescut.analyses.binary.calibration import Calibration, calibration
from bayescut.analyses.binary.checks import ObservedOptimum, observed_optimum, shape_check
from bayescut.analyses.binary.decision import DecisionCurve, decision_curve
from bayescut.analyses.binary.estimation import choice_of, estimate_of, uncertainty_of
from bayescut.analyses.settings import Settings
from bayescut.core.errors import InputError
from bayescut.core.summary import Summary, Table, plain
from bayescut.core.types import Interval
from bayescut.display.text import cutpoint_wording, wording
from bayescut.io.frames import as_frame
from bayescut.io.records import Marker
from bayescut.outcomes.binary.floors import FloorCheck, OtherRule
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.auto.method import Auto
from bayescut.outcomes.binary.methods.base import CurveMethod, Estimate
from bayescut.outcomes.binary.nearby import Nearby, nearby
from bayescut.outcomes.binary.performance import Confusion, rule_table, searched_performance
from bayescut.outcomes.binary.probabilities import FEWEST_ROWS, HeldOut
from bayescut.outcomes.binary.shape import ShapeCheck
from bayescut.outcomes.binary.significance import marker_significance
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.binary.table import TwoByTwo

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.binary.grey_zone import GreyZone
    from bayescut.analyses.binary.sweep import Sweep
    from bayescut.analyses.binary.views import Views
    from bayescut.analyses.compare import Comparison
    from bayescut.analyses.views.axis import Scale
    from bayescut.display.report.page import Page


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Cutpoint(RuleResult):
    """A rule that divides two classes, as `cutpoint` and `assess` return it.

    It also has everything that a `RuleResult` has, such as `cut`, `intervals`, `rule`, `metrics`
    and `p_value`.

    Attributes
    ----------
    grey_zone
        The `GreyZone`, if `grey_zone` was given, and otherwise None.
    sweep
        The `Sweep` over costs and prevalences, if the command line asked for one.
    confident
        Under a `Floor` or a `Ceiling`, the rule whose confidence limit meets it too, or None.
    nearest
        Where there is no such rule, the one that comes nearest, or None.

    Examples
    --------
    >>> import bayescut as bc
    >>> glucose = [82, 88, 91, 95, 99, 104, 118, 101, 112, 121, 127, 135, 142, 160]
    >>> ill = [0] * 7 + [1] * 7
    >>> result = bc.cutpoint(glucose, ill, method="empirical")
    >>> result.cut, result.rule.direction
    (108.0, 'higher')
    >>> result.confusion
    Confusion(tp=6, fp=1, fn=1, tn=6)
    >>> youden = result.metrics["youden"]
    >>> round(youden.apparent, 2), youden.validated < youden.apparent
    (0.71, True)
    """

    study: Study
    goal: Goal
    estimate: Estimate
    grey_zone: "GreyZone | None" = None
    sweep: "Sweep | None" = None
    confident: OtherRule | None = None
    nearest: OtherRule | None = None

    @classmethod
    def search(cls, study: Study, settings: Settings) -> "Cutpoint":
        """Find the best rule, and resample it."""
        goal = settings.goal(study)
        estimate = estimate_of(study, goal, settings)
        rule = study.rule(estimate.rules)
        uncertainty = uncertainty_of(rule, study, goal, settings, estimate)
        return cls(
            rule=rule,
            study=study,
            settings=settings,
            goal=goal,
            estimate=estimate,
            choice=choice_of(study, goal, settings.method, estimate),
            uncertainty=uncertainty,
            measure=partial(searched_performance, rule, study, goal, uncertainty.resamples),
            test=partial(marker_significance, study, goal, settings.confidence_level),
        )

    def repeated(self, study: Study, settings: Settings) -> "Cutpoint":
        return self.search(study, settings)

    @property
    def marker(self) -> Marker:
        return self.study.marker

    @property
    def crossings(self) -> tuple[float, ...]:
        """Every change of decision of the fitted curves inside the data's range."""
        return self.estimate.crossings

    @property
    def optima(self) -> tuple[Interval, ...]:
        """For the method "empirical", every gap (low, high) between values that ties for best."""
        return self.estimate.optima

    @property
    def details(self) -> Mapping[str, object]:
        """What the method chose or fitted, such as bandwidths."""
        return self.estimate.details

    @cached_property
    def confusion(self) -> Confusion:
        """The rule's counts of true and false positives and negatives."""
        return Confusion.of(self.rule, self.sample)

    @cached_property
    def table(self) -> TwoByTwo:
        """Every apparent metric, at the stated prevalence if there is one."""
        return rule_table(self.rule, self.sample, self.goal, self.settings.confidence_level)

    @cached_property
    def floors(self) -> tuple[FloorCheck, ...]:
        """For each `Floor` or `Ceiling`, whether the rule meets it, and with what confidence."""
        return tuple(
            FloorCheck.of(floor, self.table, self.metrics[floor.metric].validated)
            for floor in self.goal.criterion.floors
        )

    @property
    def may_be_chance(self) -> bool:
        """Whether the confidence interval of a searched rule's Youden index reaches zero."""
        interval = self.metrics["youden"].interval
        return bool(self.resamples and self.cuts and interval and interval[0] <= 0)

    @property
    def level(self) -> float | None:
        """log(f1 / f0) at the criterion's true cut. None if it has none, or the cut is stated."""
        is_plain = self.stated is None and self.study.deciding(self.goal) is self.sample
        return self.goal.level if is_plain else None

    @cached_property
    def nearby(self) -> tuple[Nearby, ...]:
        """The proportion of positives observed near each cut."""
        level = self.level
        return tuple(nearby(self.sample, cut, level) for cut in self.cuts)

    @cached_property
    def observed(self) -> ObservedOptimum | None:
        """The best cut on the observed data. None for "empirical", and for a stated cut."""
        return observed_optimum(self.study, self.settings, self.rule)

    @cached_property
    def shape(self) -> ShapeCheck | None:
        """The test of the shape that "normal", "boxcox" or "logistic" assumes; otherwise None."""
        return shape_check(self.study, self.settings, self.estimate.fit)

    @property
    def misfits(self) -> bool:
        """Whether the rows reject the shape that the method assumes."""
        return bool(self.shape and self.shape.is_rejected)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result should know."""
        return (*cutpoint_wording.cautions(self), *self.marker.notes)

    @property
    def evidence(self) -> str:
        return cutpoint_wording.evidence(self)

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(cutpoint_wording.doubts(self))

    def tabulated(self, title: str, results: Mapping[Any, "Cutpoint"]) -> list[str | Table]:
        return [cutpoint_wording.rules_table(title, results), *wording.misfit_key(results.values())]

    def among_methods(self, results: Mapping[str, "Cutpoint"]) -> list[str | Table]:
        observed = "" if "empirical" in results else wording.observed_text(self.observed)
        remark = f"{self.choice.remark} {cutpoint_wording.prevalence_text(self)}"
        return [remark, *self.tabulated("Method", results), *filter(None, [observed])]

    def summary(self) -> Summary:
        return cutpoint_wording.summary(self)

    def to_dict(self) -> dict[str, Any]:
        zone, follow_up = self.grey_zone, self.marker.follow_up
        content: dict[str, Any] = plain(
            self._common_dict()
            | {
                "confusion": self.confusion,
                "floors": self.floors,
                "confident": self.confident,
                "nearest": self.nearest,
                "crossings": self.crossings,
                "optima": self.optima,
                "observed": self.observed,
                "shape": self.shape,
                "nearby": self.nearby,
                "feature": self.marker.feature,
                "outcome": self.marker.outcome,
                "positive": self.marker.positive,
                "negative": self.marker.negative,
                "method": self.choice.method,
                "criterion": self.goal.criterion.name,
                "details": self.details,
                "settings": self.settings.arguments() | {"grey_zone": zone and zone.wanted},
                "columns": self.marker.weighting.names,
                "sizes": self.study.sizes,
                "resamples": self._resample_counts(),
                "subgroups": self.subgroups,
                "grey_zone": self.grey_zone,
                "rows": self.rows,
                "notes": self.notes,
            }
            | ({"sweep": self.sweep} if self.sweep else {})
            | ({"follow_up": follow_up.given} if follow_up else {})
        )
        return content

    def thresholds(self) -> Any:
        """A table of every possible cut, from the lowest, with its counts and metrics.

        Returns
        -------
        DataFrame
            Of the library that the data came in: polars for arrays and files. It has a row for each
            gap between the marker's values, and these columns.

            - `cut` is the middle of the gap, and `next_value` the value above it. Either divides
              the data in the same way. For a grade, `grade` is the word of `next_value`.
            - `direction` is "higher" if values from the cut up are positive, and otherwise "lower".
            - `tp`, `fn`, `fp` and `tn` are counts of patients, without any sampling weights.
            - `sensitivity`, `specificity`, `ppv`, `npv`, `lr_positive`, `lr_negative` and `youden`
              are apparent, at any stated prevalence. Each has the limits of its score interval, as
              in `ppv_low` and `ppv_high`, which do not allow for picking a cut from the table.

        Examples
        --------
        >>> import bayescut as bc
        >>> table = bc.assess(2.5, [1, 2, 3, 4], [0, 0, 1, 1]).thresholds()
        >>> table["cut"].to_list(), table["sensitivity"].to_list()
        ([1.5, 2.5, 3.5], [1.0, 1.0, 0.5])
        """
        return as_frame(self.threshold_columns(), self.marker.library)

    def threshold_columns(self) -> dict[str, NDArray[Any]]:
        """The table of `thresholds`, as NumPy arrays."""
        tally, grades = self.sample.tally, np.array(self.marker.grades, object)
        above = tally.values[1:].copy()
        above[-1:] = self.sample.range[1]  # a tally makes an infinite value finite
        columns: dict[str, NDArray[Any]] = {"cut": tally.gaps.copy(), "next_value": above}
        if len(grades):
            columns["grade"] = grades[above.astype(int) - 1]
        direction = "higher" if self.views.is_higher else "lower"
        columns["direction"] = np.full(len(above), direction, object)
        return columns | self.views.thresholds(tally.gaps)

    def decision_curve(self, thresholds: Sequence[float] | None = None) -> DecisionCurve:
        """The net benefit of the rule and of the marker, beside treating all and treating none.

        Parameters
        ----------
        thresholds
            The probabilities at which one would treat. By default they run from near 0 to beyond
            the last at which the rule is of use.

        Returns
        -------
        DecisionCurve
        """
        return decision_curve(self, thresholds)

    def calibration(self) -> Calibration:
        """How well the fitted P(positive | x) predicts patients who were held out of its fit.

        Returns
        -------
        Calibration
        """
        return calibration(self)

    @property
    def seed(self) -> int:
        """The random seed of the search, and 0 for a stated cut."""
        return self.settings.rng if isinstance(self.settings, Settings) else 0

    @property
    def curve_method(self) -> CurveMethod:
        """What fits P(positive | x): the result's own method, or the default if that fits none."""
        method = getattr(self.settings, "method", None)
        return method if isinstance(method, CurveMethod) else Auto()

    @property
    def can_hold_out(self) -> bool:
        """Whether cross-validation is possible, as `held_out` and `calibration` need."""
        return not self._against_holding_out

    @property
    def _against_holding_out(self) -> str:
        (lowest, highest), fewest = self.sample.range, min(self.sample.unweighted.sizes)
        if self.selection:
            return "these rows chose or fitted the marker itself. Assess the rule on new rows"
        if fewest < FEWEST_ROWS:
            return f"a class has only {fewest} of the rows, and {FEWEST_ROWS} are needed"
        return f"{self.marker.feature} is constant" if lowest == highest else ""

    @cached_property
    def held_out(self) -> HeldOut:
        """The predictions of ten-fold cross-validation."""
        if reason := self._against_holding_out:
            raise InputError(f"No probability can be checked on held-out rows: {reason}.")
        return HeldOut.of(self.sample, self.curve_method, self.seed)

    @cached_property
    def views(self) -> "Views":
        """The numbers behind each plot, such as `.roc()`, `.densities()` and `.window()`."""
        from bayescut.analyses.binary.views import Views

        return Views(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "densities",
        scale: "Scale" = "auto",
        label: str | None = None,
    ) -> "Axes":
        """Draw one view of the result.

        Parameters
        ----------
        ax
            The matplotlib axes to draw on. By default, those of a new figure.
        kind
            "densities", "probability", "roc", "precision-recall", "ecdf", "criterion",
            "thresholds", "decision", "calibration", "resamples", "grey-zone" or "subgroups".
            "overview" makes a figure of several, and returns its first axes.
        scale
            Of the feature's axis: "linear" or "log". "auto" is log for a very skewed feature.
        label
            Its name in the legend. Plots on the same axes add up, each in colours of its own.

        Returns
        -------
        matplotlib.axes.Axes
        """
        from bayescut.display.plots.cutpoint import draw_cutpoint

        return draw_cutpoint(self.views.on_scale(scale), ax, kind, label)

    def page(self, comparison: "Comparison[Any] | None" = None) -> "Page":
        from bayescut.display.report.cutpoint import cutpoint_page

        return cutpoint_page(self, comparison)
