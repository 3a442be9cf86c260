"""The result for risk groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bayescut.analyses.risk_groups.options import RiskOptions
from bayescut.analyses.risk_groups.views import RiskViews
from bayescut.analyses.scored.result import ScoredResult
from bayescut.core.errors import Argument, InputError
from bayescut.display.text.risk_wording import RiskWording
from bayescut.outcomes.survival.curves import RiskGroup, SurvivalCurve
from bayescut.outcomes.survival.effects import Proportionality
from bayescut.outcomes.survival.groups import RiskGrouping
from bayescut.outcomes.survival.study import SurvivalStudy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.views.axis import Scale


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RiskGroups(ScoredResult):
    """A rule that sorts rows into risk groups. It has the attributes of `ScoredResult`.

    Its `metrics` are "hazard_ratio" (high risk over low) and "concordance", and where they apply
    "intermediate_hazard_ratio" and "adjusted_hazard_ratio". `rule.direction` is the side at high
    risk.
    """

    study_type, groups_type, wording_type = SurvivalStudy, RiskGrouping, RiskWording
    options_types = (RiskOptions,)

    study: SurvivalStudy
    grouping: RiskGrouping
    options: RiskOptions

    def __post_init__(self) -> None:
        super().__post_init__()
        if (until := self.options.mean_until) and until > self._followed:
            raise InputError(
                f"Not every group was followed until {until:g}. Give ", Argument("mean_until"),
                f" as {self._followed:g} or less, in the units of {self.study.time_name!r}.",
            )  # fmt: skip

    @cached_property
    def curves(self) -> tuple[SurvivalCurve, ...]:
        """The Kaplan-Meier curve of each of the `groups`."""
        level = self.settings.confidence_level
        return tuple(self.grouping.curve(rows, level) for rows in self.regions.values())

    @property
    def _followed(self) -> float:
        """The latest time at which every group's curve is known: it is, once it has reached 0."""
        time, event = self.study.ordered.time, self.study.ordered.event
        ends = [(time[rows].max(), rows) for rows in self.regions.values()]
        known = [end for end, rows in ends if not event[rows][time[rows] == end].all()]
        return float(min(known, default=time.max()))

    @property
    def mean_until(self) -> float:
        """The time up to which each group's restricted mean is taken."""
        return self.options.mean_until or self._followed

    @cached_property
    def groups(self) -> tuple[RiskGroup, ...]:
        """The rows, events, median and restricted mean in each region, from the lowest values."""
        regions, until = self._named_regions(self.rule.labels), self.mean_until
        return tuple(
            curve.group(label, condition, until)
            for (label, condition, _), curve in zip(regions, self.curves, strict=True)
        )

    @cached_property
    def proportionality(self) -> Proportionality:
        """The test of proportional hazards between the groups."""
        return self.grouping.proportionality(self.settings.confidence_level)

    @property
    def may_be_chance(self) -> bool:
        """Whether a searched rule's own hazard ratio has an interval that reaches down to 1."""
        interval = self.metrics["hazard_ratio"].interval
        return bool(self.resamples and interval and interval[0] <= 1)

    def _own_dict(self) -> dict[str, Any]:
        adjusted = [own.name for own in self.marker.covariates]
        return super()._own_dict() | {
            "mean_until": self.mean_until,
            "proportionality": self.proportionality,
            "adjusted_for": adjusted,
            "adjusted_rows": int(self.grouping.complete.sum()) if adjusted else None,
            "events": self.study.events,
        }

    @cached_property
    def views(self) -> RiskViews:
        """The numbers behind each plot: `.survival()`, `.statistic()` and `.hazard()`."""
        return RiskViews(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "survival",
        scale: "Scale" = "auto",
        label: str | None = None,
    ) -> "Axes":
        """Draw one view of the result, with the arguments of `Cutpoint.plot`.

        `kind` is "survival" (Kaplan-Meier curves with numbers at risk), "statistic", "hazard",
        "resamples", "subgroups", or "overview" for a figure of several.
        """
        from bayescut.display.plots.risk_groups import draw_risk_groups

        return draw_risk_groups(self.views.on_scale(scale), ax, kind, label)
