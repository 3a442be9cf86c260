"""The result for a continuous outcome."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.continuous.views import MeanViews
from bayescut.analyses.scored.options import GroupOptions
from bayescut.analyses.scored.result import ScoredResult
from bayescut.display.text.continuous_wording import MeanWording
from bayescut.engine.scored.split import HIGH, LOW
from bayescut.outcomes.continuous.groups import MeanGroup, MeanGrouping
from bayescut.outcomes.continuous.step import StepOrTrend, step_or_trend
from bayescut.outcomes.continuous.study import MeasuredStudy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.views.axis import Scale


@dataclass(frozen=True)
class Outliers:
    """How many `rows` lie far from their neighbours, and the `difference` with those moved in."""

    rows: int
    difference: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MeanGroups(ScoredResult):
    """A rule that separates the high values of a `Continuous` outcome from its low ones.

    It also has everything that a `RuleResult` has. `rule.direction` is the side of the marker on
    which the outcome is higher.

    Attributes
    ----------
    metrics[name]
        "difference" is the high group's mean minus the low group's, and "concordance" the
        probability that a subject of the high group exceeds one of the low group. Three groups add
        "intermediate_difference".
    third_group
        The test of three groups against two, with its `p_value`. None unless three were allowed.

    Examples
    --------
    In these simulated data, the outcome rises by 2 where the marker passes 5.

    >>> import numpy as np
    >>> import bayescut as bc
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(0, 10, 400)
    >>> result = bc.cutpoint(x, bc.Continuous(rng.normal(2 * (x > 5))))
    >>> round(result.cut), round(result.metrics["difference"].validated), result.step.verdict
    (5, 2, 'step')
    """

    study_type, groups_type, wording_type = MeasuredStudy, MeanGrouping, MeanWording

    study: MeasuredStudy
    grouping: MeanGrouping

    @cached_property
    def groups(self) -> tuple[MeanGroup, ...]:
        """A `MeanGroup` for each region, from the marker's lowest values."""
        level, regions = self.settings.confidence_level, self._named_regions(self.rule.labels)
        return tuple(self.grouping.group(*own, level) for own in regions)

    @cached_property
    def step(self) -> StepOrTrend | None:
        """Whether a step fits better than a smooth trend. None if the marker has under 4 values."""
        return step_or_trend(self.study.smoothed, (self.sizes or GroupOptions).min_share)

    @cached_property
    def outliers(self) -> Outliers:
        """How many outcomes are outliers, and the difference in means with those winsorised."""
        moved = self.study.without_outliers
        high, low = (self.grouping.mean(call, moved).value for call in (HIGH, LOW))
        return Outliers(int(np.count_nonzero(moved != self.study.ordered.values)), high - low)

    @property
    def may_be_chance(self) -> bool:
        """Whether a searched rule's groups may differ neither in their means nor in their ranks."""
        intervals = (self.metrics[name].interval for name in ("difference", "concordance"))
        limits = zip(intervals, (0, 0.5), strict=True)
        return bool(self.resamples) and not any(own and own[0] > none for own, none in limits)

    def _own_dict(self) -> dict[str, Any]:
        return super()._own_dict() | {"step": self.step, "outliers": self.outliers}

    @cached_property
    def views(self) -> MeanViews:
        """The numbers behind each plot: `.means()`, `.points()` and `.statistic()`."""
        return MeanViews(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "means",
        scale: "Scale" = "auto",
        label: str | None = None,
    ) -> "Axes":
        """Draw one view of the result, with the arguments of `Cutpoint.plot`.

        `kind` is "means" (the outcome against the marker), "statistic", "resamples", "subgroups",
        or "overview" for a figure of several.
        """
        from bayescut.display.plots.continuous import draw_means

        return draw_means(self.views.on_scale(scale), ax, kind, label)
