"""What a screen needs of risk groups."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bayescut.analyses.risk_groups.result import RiskGroups
from bayescut.analyses.scored.result import calls_of_rows
from bayescut.analyses.screenable import PanelCurve, ScreenableGroups
from bayescut.core.types import Floats
from bayescut.display.text.risk_wording import screen_terms
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.engine.records import Metric
from bayescut.engine.search import Picks
from bayescut.engine.tally import thinned
from bayescut.outcomes.survival.effects import Grouping
from bayescut.outcomes.survival.study import SurvivalStudy
from bayescut.rules.rule import Rule

_STEPS = 1000  # of a curve in a small panel


class ScreenedRisks(ScreenableGroups):
    result_type, are_ratios, lack = RiskGroups, True, "no events among its values"

    def effects(self, responses: object) -> dict[str, float]:
        return {"hazard_ratio": 1.0}

    def measured(
        self, study: SurvivalStudy, rule: Rule, confidence_level: float
    ) -> Mapping[str, Metric]:
        ratio = Grouping(study, calls_of_rows(study, rule)).high
        return {"hazard_ratio": ratio.metric(None, confidence_level, True)}

    def statistic(self, scanned: Picks, tested: Floats) -> Floats:
        """It is maxstat's."""
        found: Floats = scanned.score.clip(0)
        return found

    def terms(self, study: SurvivalStudy) -> ScreenTerms:
        return screen_terms(study, self.descriptions)

    def curves(self, study: SurvivalStudy, rule: Rule) -> Sequence[PanelCurve]:
        return list(_kaplan_meier(study, rule))


def _kaplan_meier(study: SurvivalStudy, rule: Rule) -> Iterator[PanelCurve]:
    is_high = rule.is_positive(study.sample.values)
    for high in np.unique(is_high).tolist():
        rows = is_high == high
        table = study.sets_of(rows).table(study.design.weights[rows])
        steps = table.times[thinned(len(table.times), _STEPS)]
        times = np.r_[0, steps, study.ordered.time[rows].max()]
        yield PanelCurve(
            study.class_name(high), times, np.append(1, table.survival_at(times[1:])), high
        )
