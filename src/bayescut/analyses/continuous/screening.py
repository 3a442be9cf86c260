"""What a screen needs of a continuous outcome."""

from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.continuous.result import MeanGroups
from bayescut.analyses.screenable import PanelCurve, ScreenableGroups, slice_means
from bayescut.display.text.continuous_wording import screen_terms
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.io.continuous import Measurements
from bayescut.outcomes.continuous.study import MeasuredStudy
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    pass


class ScreenedMeans(ScreenableGroups):
    result_type, lack = MeanGroups, "one outcome only among its values"

    def effects(self, responses: Measurements) -> dict[str, float]:
        return {"difference": 0.0}

    def default_method(self, responses: Measurements) -> str:
        """One far outlier would draw every feature's observed optimum towards itself."""
        weights = np.ones(len(responses.values))
        return "empirical" if self.scorer(responses, weights).observed(weights) is None else "auto"

    def terms(self, study: MeasuredStudy) -> ScreenTerms:
        return screen_terms(study, self.descriptions)

    def curves(self, study: MeasuredStudy, rule: Rule) -> list[PanelCurve]:
        means = slice_means(study.sample.values, study.without_outliers, study.design.weights)
        return [PanelCurve(f"mean {study.marker.outcome} in slices of the rows", *means)]
