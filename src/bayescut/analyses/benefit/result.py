"""The result for a randomised trial."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from bayescut.analyses.benefit.views import BenefitViews
from bayescut.analyses.scored.result import ScoredResult
from bayescut.display.text.benefit_wording import GAINS, BenefitWording
from bayescut.engine.scored.maximal import NullTails
from bayescut.engine.scored.significance import SearchTest
from bayescut.engine.scored.split import Split
from bayescut.outcomes.benefit.groups import Allocation, TrialGroup
from bayescut.outcomes.benefit.prior import BENEFIT_METHODS
from bayescut.outcomes.benefit.study import TrialStudy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.views.axis import Scale


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreatmentRule(ScoredResult):
    """A rule that gives each row an arm. It has the attributes of `ScoredResult`.

    Its `metrics` are "gain_over_all" and "gain_over_none" (over treating everyone and no one, net
    of the margin), "effect_treated" and "effect_untreated" (of the treatment, among the rows that
    the rule treats and the others), "effect_overall" and "share_treated". An effect is above zero
    where the treatment helps. `p_value` is of "the effect is the same whatever the marker".
    """

    study_type, groups_type, wording_type = TrialStudy, Allocation, BenefitWording
    searches, most_cuts = BENEFIT_METHODS, 1

    study: TrialStudy
    grouping: Allocation

    @property
    def treats(self) -> Literal["everyone", "no one", "some"]:
        """Which of these rows the rule treats. A search gives a cut only for "some"."""
        share = self.grouping.share.value
        return "everyone" if share == 1 else "some" if share else "no one"

    @cached_property
    def groups(self) -> tuple[TrialGroup, ...]:
        """The rows and mean outcome of each arm in each region, from the marker's lowest values."""
        regions = self._named_regions(("do not treat", "treat"))
        return tuple(self.grouping.group(*own) for own in regions)

    @property
    def may_be_chance(self) -> bool:
        """Whether a searched cut may gain nothing over giving everyone the better arm."""
        intervals = (self.metrics[name].interval for name in GAINS)
        return bool(self.resamples) and not all(own and own[0] > 0 for own in intervals)

    @cached_property
    def balance_p_value(self) -> float:
        """Of "the marker tells nothing about a row's arm", as it should if that was randomised."""
        arms = self.study.ordered.is_treated.astype(float)
        return SearchTest.of(self.sample, arms, Split(1, 0.1, "auto")).p_value(NullTails.normal())

    def _own_dict(self) -> dict[str, Any]:
        trial = self.study.responses
        own = {"treats": self.treats, "control": trial.control, "positive": trial.good}
        return super()._own_dict() | own | {"balance_p_value": self.balance_p_value}

    @cached_property
    def views(self) -> BenefitViews:
        """The numbers behind each plot: `.arm(is_treated)`, `.effect()` and `.statistic()`."""
        return BenefitViews(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "arms",
        scale: "Scale" = "auto",
        label: str | None = None,
    ) -> "Axes":
        """Draw one view of the result, with the arguments of `Cutpoint.plot`.

        `kind` is "arms" (each arm's outcome against the marker), "effect" (their difference),
        "statistic", "resamples", "subgroups", or "overview" for a figure of several.
        """
        from bayescut.display.plots.benefit import draw_benefit

        return draw_benefit(self.views.on_scale(scale), ax, kind, label)
