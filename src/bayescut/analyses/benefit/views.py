"""The numbers behind the plots of a randomised trial."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bayescut.analyses.scored.views import Banded, MeanProfile, ScoredViews
from bayescut.engine.sample import Sample
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.slices import local_variances
from bayescut.engine.scored.split import Split
from bayescut.outcomes.benefit.prior import PRIOR

if TYPE_CHECKING:
    from bayescut.analyses.benefit.result import TreatmentRule


_ROWS_A_SLICE = 100


@dataclass(frozen=True, eq=False)
class BenefitViews(ScoredViews):
    """The numbers behind the plots of a trial: `result.views`."""

    result: "TreatmentRule"

    def arm(self, is_treated: bool) -> MeanProfile:
        """One arm's mean outcome against the marker, in the outcome's own sign."""
        study = self.result.study
        members, design = study.design.reweighted(1.0 * (study.ordered.is_treated == is_treated))
        values, results = study.sample.values[members], study.winsorised[members]
        sample = Sample(values, (0, len(values)), design.weights, design)
        rows = ScoredRows(sample, results, local_variances(results, values))
        observed = self.in_slices(
            partial(study.arm_mean, is_treated=is_treated, winsorised=True), _ROWS_A_SLICE
        )
        fitted = self.fitted_mean(rows, PRIOR)
        return MeanProfile(self._as_given(observed), fitted and self._as_given(fitted))

    def _as_given(self, found: Banded) -> Banded:
        trial = self.result.study.responses
        if trial.sign < 0:
            return replace(found, y=-found.y, low=-found.high, high=-found.low)
        figures = {name: getattr(found, name) for name in ("y", "low", "high")}
        ends = (0, 1) if trial.is_share else (-np.inf, np.inf)
        return replace(found, **{name: own.clip(*ends) for name, own in figures.items()})

    def effect(self) -> MeanProfile:
        """The treatment's effect against the marker, whatever the rule."""
        study = self.result.study
        observed = self.in_slices(partial(study.effect, winsorised=True), _ROWS_A_SLICE)
        if fitted := self.fitted_mean(rows := study.smoothed, PRIOR):
            # The curve is moved as the search moves it, so that the cut lies where it crosses.
            aim, weights = study.aimed(Split(1, 0.1, "auto"), rows), rows.tally.masses[:1]
            shift = aim.shrunk(np.zeros((1, 1)), weights.sum(keepdims=True), rows.size).item()
            fitted = replace(fitted, y=fitted.y + shift / rows.unit * rows.moments[1])
        return MeanProfile(observed, fitted)
