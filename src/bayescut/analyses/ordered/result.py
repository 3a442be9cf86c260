"""The result for ordered classes."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from bayescut.analyses.ordered.estimation import ordered_choice, ordered_uncertainty, search_of
from bayescut.analyses.ordered.options import OrderedOptions
from bayescut.analyses.ordered.views import OrderedViews
from bayescut.analyses.settings import Settings
from bayescut.analyses.worded import WordedResult
from bayescut.core.types import Interval, Masses
from bayescut.display.text.ordered_wording import OrderedWording
from bayescut.outcomes.ordered.methods import ORDERED_METHODS
from bayescut.outcomes.ordered.performance import CallRates, confusion
from bayescut.outcomes.ordered.significance import AdjacentPair, neighbours, trend_significance
from bayescut.outcomes.ordered.study import OrderedStudy, trend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.views.axis import Scale


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OrderedCuts(WordedResult):
    """A cut between each of some `Ordered` classes and the next.

    It also has everything that a `RuleResult` has. Two `cuts` are equal where it is best never to
    predict the class between them.

    Attributes
    ----------
    metrics[name]
        "balanced_accuracy" is the mean of the classes' correct classification rates, each of which
        is there too, as in "correct: mild". "vus" is the volume under the ROC surface. Costs or
        prevalences add the expected "cost".
    rates
        Its `apparent` and `validated` are (true class, predicted class) matrices of proportions.
    optima
        For the method "empirical", every gap (low, high) that is part of a best rule.

    Examples
    --------
    >>> import bayescut as bc
    >>> stage = bc.Ordered(["mild"] * 3 + ["moderate"] * 3 + ["severe"] * 3,
    ...                    order=["mild", "moderate", "severe"])
    >>> print(bc.cutpoint([1, 2, 3, 4, 5, 6, 7, 8, 9], stage, method="empirical").rule)
    mild if x < 4, moderate if x >= 4 and x < 7, otherwise severe
    """

    methods = ORDERED_METHODS.keys()

    study: OrderedStudy
    rates: CallRates
    options: OrderedOptions
    optima: tuple[Interval, ...] = ()

    @classmethod
    def sought(
        cls, study: OrderedStudy, settings: Settings, options: OrderedOptions
    ) -> "OrderedCuts":
        """Find the best rule, and resample it."""
        method, level = settings.method.name, settings.confidence_level
        found = search_of(study, options.losses(study, settings.direction), method)
        rule, uncertainty = study.rule(found.estimate), ordered_uncertainty(study, found, settings)
        rates = CallRates(rule, study, found.losses, uncertainty.resamples)
        return cls(
            rule=rule,
            study=study,
            settings=settings,
            choice=ordered_choice(found, method, options.has_costs),
            uncertainty=uncertainty,
            measure=partial(rates.performance, options.has_costs),
            test=partial(trend_significance, study, settings.direction, level),
            rates=rates,
            options=options,
            optima=found.optima,
        )

    def repeated(self, study: OrderedStudy, settings: Settings) -> "OrderedCuts":
        return self.sought(study, settings, self.options)

    @cached_property
    def confusion(self) -> Masses:
        """The (true class, predicted class) counts of patients, without any sampling weights."""
        return confusion(self.rule, self.sample.unweighted)

    @cached_property
    def neighbours(self) -> tuple[AdjacentPair, ...]:
        """The AUC between each class and the next."""
        return neighbours(self.study, self.rule.low_is_positive, self.settings.confidence_level)

    @property
    def is_reversed(self) -> bool:
        """Whether the rule runs against the tested trend: of the marker, or of stated calls."""
        if self.stated is not None:
            return trend(confusion(self.rule, self.sample)) < 0
        return self.rule.low_is_positive != self.study.tends_to_fall

    @property
    def may_be_chance(self) -> bool:
        """Whether the interval of a searched rule's mean correct rate reaches down to chance."""
        interval = self.metrics["balanced_accuracy"].interval
        return bool(self.resamples and interval and interval[0] <= 1 / len(self.study.classes))

    @property
    def words(self) -> OrderedWording:
        return OrderedWording(self)

    def _own_dict(self) -> dict[str, Any]:
        losses = self.rates.losses
        costs = {"prevalences": losses.prevalences, "costs": losses.costs}
        return {
            "classes": self.study.classes,
            "confusion": self.confusion,
            "rates": {"apparent": self.rates.apparent, "validated": self.rates.validated},
            "neighbours": self.neighbours,
            "optima": self.optima,
            "outcome": self.study.stages.given,
            "settings": costs if self.options.has_costs else {},
        }

    @cached_property
    def views(self) -> OrderedViews:
        """The numbers behind each plot: `.classes()` and `.ecdf()`."""
        return OrderedViews(self)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str = "classes",
        scale: "Scale" = "auto",
        label: str | None = None,
    ) -> "Axes":
        """Draw one view of the result, with the arguments of `Cutpoint.plot`.

        `kind` is "classes" (each one's rows along the marker), "ecdf", "resamples", "subgroups",
        or "overview" for a figure of several.
        """
        from bayescut.display.plots.ordered import draw_ordered

        return draw_ordered(self.views.on_scale(scale), ax, kind, label)
