"""A screen of scored rows from start to end, and what it found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.base import RuleResult
from bayescut.analyses.screen.ranking import Ranking
from bayescut.analyses.screen.result import Screened
from bayescut.analyses.screen.scored.passes import ScoredPasses, study_of
from bayescut.analyses.screen.scored.winner import ScoredWinner, validate_effects
from bayescut.analyses.screen.winner import with_figures
from bayescut.analyses.screenable import PanelCurve, Screenable
from bayescut.analyses.views.axis import Axis
from bayescut.analyses.views.marker import marker_axis
from bayescut.core.types import FilePath, Floats
from bayescut.display.text import screen_wording
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.engine.feature import SortedFeature
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class ScoredLeader:
    """One of the best few features, with its rule and what its panel shows."""

    rule: Rule
    study: SortedFeature
    kind: Screenable

    @cached_property
    def curves(self) -> Sequence[PanelCurve]:
        return self.kind.curves(self.study, self.rule)

    @cached_property
    def axis(self) -> Axis:
        return marker_axis(self.study, [self.rule])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScoredScreening(Screened):
    """A screen of an outcome other than two classes. It has the attributes of `Screened`.

    `p_value_factor` is what the approximate p-values were multiplied by, to agree with shuffles.
    It is over 1 only with few rows or events. `is_permuted` is False where every test was robust.
    """

    kind: Screenable
    winner: ScoredWinner
    leaders: tuple[ScoredLeader, ...]
    p_value_factor: float
    is_permuted: bool

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"p_value_factor": self.p_value_factor}

    @cached_property
    def terms(self) -> ScreenTerms:
        """The words of this kind of outcome, with the totals of all rows."""
        places = np.arange(len(self.cohort.is_positive), dtype=float)
        return self.kind.terms(study_of(self.kind, self.cohort, places))

    @property
    def no_effect(self) -> Mapping[str, float]:
        """The value of each of the winner's effects, if its rule tells nothing."""
        return self.kind.effects(self.cohort.responses)

    @property
    def has_rule(self) -> bool:
        return super().has_rule or self.kind.calls_without_a_cut()

    @property
    def finding(self) -> tuple[str, str]:
        return self.terms.finding

    @property
    def heading(self) -> str:
        return self.terms.heading

    def condition(self, rule: Rule) -> str:
        return self.terms.condition(rule)

    def winner_text(self) -> str:
        return screen_wording.scored_winner_text(self)

    def remarks(self) -> Iterator[str]:
        yield screen_wording.scored_remark(self)

    def plot(
        self, ax: "Axes | None" = None, *, count: int | None = None, label: str | None = None
    ) -> "Axes":
        """Draw the largest statistic of the best `count` features, with their q-values."""
        from bayescut.display.plots.screening import plot_scored_ranking

        return plot_scored_ranking(self, ax, count, label)

    def plot_top(self, figure: "Figure | None" = None) -> "Figure":
        """Draw a grid of the best twelve features: each one's outcome, by group or along it."""
        from bayescut.display.plots.screening import plot_scored_leaders

        return plot_scored_leaders(self, figure)

    def report(self, path: FilePath) -> None:
        from bayescut.display.report.screening import write_scored_report

        write_scored_report(self, path)


def screen_scored(passes: ScoredPasses) -> ScoredScreening:
    kind, settings = passes.kind, passes.settings
    ranking = Ranking.of(passes, lambda found: {n: found[n] for n in ("statistic", "high_share")})

    def study(values: Floats, name: str) -> SortedFeature:
        return study_of(kind, passes.given, values, name, ranking.matrix)

    def analyse(values: Floats, name: str) -> RuleResult:
        return kind.analyse(study(values, name), settings.of_one_feature, settings.min_share)

    leaders = tuple(ScoredLeader(rule, own, kind) for own, rule in ranking.leaders(study))
    first, apparent = leaders[0], {}
    if first.rule.cuts or kind.calls_without_a_cut():
        apparent = dict(kind.measured(first.study, first.rule, settings.confidence_level))
    effects = {
        name: apparent[name].apparent if apparent else np.nan
        for name in kind.effects(passes.cohort.responses)
    }
    winner = ScoredWinner(**ranking.first(first.rule), effects=effects)
    ranking, folds = ranking.resampled()
    if folds and first.rule.cuts:
        winner = replace(winner, validated=validate_effects(passes, ranking, folds, apparent))
    return ScoredScreening(
        **ranking.fields(analyse, winner.validated),
        kind=kind,
        study=first.study,
        winner=with_figures(winner, effects, first.study, settings),
        leaders=leaders,
        p_value_factor=float(passes.testing.null.factor),
        is_permuted=not passes.scores.is_robust,
    )
