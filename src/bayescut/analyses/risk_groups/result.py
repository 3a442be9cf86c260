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
    """A rule that divides patients into risk groups, from a `Survival` with no horizon.

    It also has everything that a `RuleResult` has. `rule.direction` is the side at high risk.

    Attributes
    ----------
    metrics[name]
        "hazard_ratio" is that of the high-risk group over the low-risk one, and "concordance" is
        Harrell's C. Three groups add "intermediate_hazard_ratio", and `adjust` adds
        "adjusted_hazard_ratio".
    third_group
        The test of three groups against two, with its `p_value`. None unless three were allowed.

    Examples
    --------
    In these simulated data, the hazard triples where the marker passes 5.

    >>> import numpy as np
    >>> import bayescut as bc
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(0, 10, 400)
    >>> time = rng.exponential(np.where(x < 5, 3, 1))
    >>> result = bc.cutpoint(x, bc.Survival(time.clip(max=4), time < 4))
    >>> round(result.cut), [group.label for group in result.groups]
    (5, ['low risk', 'high risk'])
    >>> low, high = result.metrics["hazard_ratio"].interval
    >>> low < 3 < high
    True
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
        """A `RiskGroup` for each region, from the marker's lowest values."""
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
        """Whether the confidence interval of a searched rule's hazard ratio reaches down to 1."""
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
