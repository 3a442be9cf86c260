"""What a kind of outcome gives a screen: its rows' scores, and the search of one feature.

A screen ranks the features by the largest standardised sum of those scores. It finds the subclass
as `screening` in the kind's home module, which `analyses.kinds` names.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from bayescut.analyses.base import RuleResult
from bayescut.analyses.scored.options import GroupOptions
from bayescut.analyses.scored.result import ScoredResult, calls_of_rows
from bayescut.analyses.scored.search import ScoredSearch
from bayescut.analyses.settings import Settings
from bayescut.core.types import Direction, Floats, Ints
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Metric
from bayescut.engine.rules import Rules
from bayescut.engine.scored.slices import slice_medians, slices_of
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.standardised import best_gap
from bayescut.engine.scored.study import RowScorer
from bayescut.engine.search import NO_CUT, Picks
from bayescut.io.records import Feature
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.screen.scored.statistics import Chunk

_SLICES = 7


@dataclass(frozen=True, eq=False)
class PanelCurve:
    """One line of a leading feature's small panel. A high group's is drawn in the warmer colour."""

    name: str
    x: Floats
    y: Floats
    is_high: bool = True


class Screenable(ABC):
    """Each `responses` is the outcome on some rows, and each `study` one that `study` made.

    Attributes
    ----------
    are_ratios
        Whether the `effects` are validated on the log scale.
    can_scan
        Whether `scan` gives the rule of the method "empirical". If not, each feature is searched.
    lack
        Why a feature is skipped if its rows fail the `check` of their responses.
    """

    are_ratios: ClassVar[bool] = False
    can_scan: ClassVar[bool] = False
    lack: ClassVar[str]

    @abstractmethod
    def effects(self, responses: Any) -> Mapping[str, float]:
        """The metrics that validate the winner, each with its value where there is no effect."""

    @abstractmethod
    def scorer(self, responses: Any, weights: Floats) -> RowScorer[Any]: ...

    @abstractmethod
    def study(self, feature: Feature, responses: Any) -> SortedFeature: ...

    @abstractmethod
    def estimate(self, study: Any, settings: Settings, min_share: float) -> Rules:
        """One feature's rule, as `cutpoint` would find it."""

    @abstractmethod
    def analyse(self, study: Any, settings: Settings, min_share: float) -> RuleResult:
        """One feature's full analysis."""

    @abstractmethod
    def measured(self, study: Any, rule: Rule, confidence_level: float) -> Mapping[str, Metric]:
        """At least the `effects` of a rule, with the intervals that they have if it was stated."""

    @abstractmethod
    def terms(self, study: Any) -> ScreenTerms: ...

    @abstractmethod
    def curves(self, study: Any, rule: Rule) -> Sequence[PanelCurve]:
        """What the panel of a leading feature shows."""

    def n_cuts(self, responses: Any) -> int:
        return 1

    def rule(self, responses: Any, cuts: tuple[float, ...], low_is_positive: bool) -> Rule:
        """A rule with the outcome's labels."""
        return Rule(cuts, low_is_positive, "x", *responses.classes)

    def calls_without_a_cut(self) -> bool:
        """Whether a rule with no cut is an answer, and not the lack of one."""
        return False

    def default_method(self, responses: Any) -> str:
        return "empirical"

    def scan(self, chunk: "Chunk", direction: Direction) -> Picks:
        """Each feature's best gap on the observed scores."""
        picks = best_gap(chunk.statistics(chunk.scores.of_search), direction)
        return replace(picks, low_is_positive=picks.low_is_positive & (picks.index[:, 0] != NO_CUT))

    def estimate_each(
        self, ordered: Floats, order: Ints, responses: Any, direction: Direction
    ) -> Rules | None:
        """The rules of the method "empirical" for many features, or None to `estimate` each alone.

        The rows are independent and of equal weight. `ordered` has each feature's finite values in
        ascending order, and then its missing ones. Every rule has all its cuts.
        """
        return None

    def statistic(self, scanned: Picks, tested: Floats) -> Floats:
        """The statistic that the table shows: by default, that of the test."""
        return tested


class ScreenableGroups(Screenable):
    """An outcome whose analysis is a `ScoredResult`, which says how to do most of it."""

    result_type: ClassVar[type[ScoredResult]]
    can_scan = True

    def scorer(self, responses: Any, weights: Floats) -> RowScorer[Any]:
        return self.result_type.study_type.scorer_type(responses, weights)

    def study(self, feature: Feature, responses: Any) -> SortedFeature:
        return self.result_type.study_type.of(feature, responses)

    def estimate(self, study: Any, settings: Settings, min_share: float) -> Rules:
        method = self.result_type.searches[settings.method.name]
        return ScoredSearch.of(
            study, method, Split(1, min_share, settings.direction)
        ).estimate.rules

    def analyse(self, study: Any, settings: Settings, min_share: float) -> RuleResult:
        options = (own() for own in self.result_type.options_types)
        return self.result_type.sought(study, settings, GroupOptions(min_share=min_share), *options)

    @property
    def descriptions(self) -> dict[str, str]:
        return {name: own.description for name, own in self.result_type.searches.items()}

    def measured(self, study: Any, rule: Rule, confidence_level: float) -> Mapping[str, Metric]:
        groups = self.result_type.groups_type(study, calls_of_rows(study, rule))
        return groups.performance((), True, confidence_level).metrics


def slice_means(values: Floats, amounts: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For a panel: the middle value and the mean amount of slices of rows in ascending order."""
    slices = slices_of(values, min(_SLICES, max(len(values) // 10, 3)))
    means = np.bincount(slices, weights * amounts) / np.bincount(slices, weights)
    return slice_medians(values, slices), means
