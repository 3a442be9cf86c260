"""What a screen needs of a randomised trial."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bayescut.analyses.benefit.result import TreatmentRule
from bayescut.analyses.screenable import PanelCurve, ScreenableGroups, slice_means
from bayescut.core.types import Direction
from bayescut.display.text.benefit_wording import GAINS, screen_terms
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.engine.scored.crossing import best_crossing
from bayescut.engine.search import Picks
from bayescut.io.benefit import Trial
from bayescut.outcomes.benefit.study import TrialStudy, outcome_of
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.screen.scored.statistics import Chunk


class ScreenedTrial(ScreenableGroups):
    result_type, lack = TreatmentRule, "too few rows in an arm, or one outcome only"

    def effects(self, responses: object) -> dict[str, float]:
        return dict.fromkeys(GAINS, 0.0)

    def rule(self, responses: Trial, cuts: tuple[float, ...], low_is_positive: bool) -> Rule:
        return replace(super().rule(responses, cuts, low_is_positive), trial=outcome_of(responses))

    def calls_without_a_cut(self) -> bool:
        return True

    def scan(self, chunk: "Chunk", direction: Direction) -> Picks:
        scorer, weights = chunk.scores.scorer, chunk.scores.weights
        gains = weights * (scorer.observed(weights) - scorer.responses.given.margin)
        return best_crossing(chunk.along(gains), chunk.allowed, direction)

    def terms(self, study: TrialStudy) -> ScreenTerms:
        return screen_terms(study, self.descriptions)

    def curves(self, study: TrialStudy, rule: Rule) -> list[PanelCurve]:
        def curve(is_treated: bool) -> PanelCurve:
            rows = study.ordered.is_treated == is_treated
            columns = (
                study.sample.values,
                study.responses.sign * study.winsorised,
                study.design.weights,
            )
            means = slice_means(*(own[rows] for own in columns))
            return PanelCurve(study.class_name(is_treated), *means, is_treated)

        return [curve(False), curve(True)]
