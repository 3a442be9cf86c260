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
    """A rule that parts an outcome's high values from low. It has the attributes of `ScoredResult`.

    Its `metrics` are the "difference" in means (high group less low), their "concordance", and for
    three groups the "intermediate_difference". `rule.direction` is the side with the higher values.
    """

    study_type, groups_type, wording_type = MeasuredStudy, MeanGrouping, MeanWording

    study: MeasuredStudy
    grouping: MeanGrouping

    @cached_property
    def groups(self) -> tuple[MeanGroup, ...]:
        """The rows, mean, spread and median in each region, from the marker's lowest values."""
        level, regions = self.settings.confidence_level, self._named_regions(self.rule.labels)
        return tuple(self.grouping.group(*own, level) for own in regions)

    @cached_property
    def step(self) -> StepOrTrend | None:
        """Whether a step fits better than a smooth trend. None if the marker has under 4 values."""
        return step_or_trend(self.study.smoothed, (self.sizes or GroupOptions).min_share)

    @cached_property
    def outliers(self) -> Outliers:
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
