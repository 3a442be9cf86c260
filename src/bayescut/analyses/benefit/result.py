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
    """A rule that chooses an arm for each patient, from the randomised trial of a `Benefit`.

    It also has everything that a `RuleResult` has. `rule.predict` gives the arm to choose. After a
    search, `p_value` tests whether the treatment's effect is the same at all values of the marker.

    Attributes
    ----------
    metrics[name]
        "gain_over_all" and "gain_over_none" are what the rule gains over treating everyone and over
        treating no one, net of the margin. "effect_treated" and "effect_untreated" are the effects
        of the treatment in the patients whom the rule would treat and in the others, and
        "effect_overall" is that in all. An effect is above zero where the treatment helps.
        "share_treated" is the proportion that the rule would treat.

    Examples
    --------
    In these simulated data, the drug helps where the marker is above 5, and harms below it.

    >>> import numpy as np
    >>> import bayescut as bc
    >>> rng = np.random.default_rng(0)
    >>> x, arm = rng.uniform(0, 10, 400), rng.choice(["drug", "placebo"], 400)
    >>> score = rng.normal((arm == "drug") * (x - 5))
    >>> result = bc.cutpoint(x, bc.Benefit(bc.Continuous(score), arm, treated="drug"))
    >>> round(result.cut), result.rule.predict([2, 8]).tolist()
    (5, ['placebo', 'drug'])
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
        """A `TrialGroup` for each region, from the marker's lowest values."""
        regions = self._named_regions(("do not treat", "treat"))
        return tuple(self.grouping.group(*own) for own in regions)

    @property
    def may_be_chance(self) -> bool:
        """Whether a searched cut may gain nothing over giving everyone the better arm."""
        intervals = (self.metrics[name].interval for name in GAINS)
        return bool(self.resamples) and not all(own and own[0] > 0 for own in intervals)

    @cached_property
    def balance_p_value(self) -> float:
        """The p-value of no association between marker and arm, as randomisation should ensure."""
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
