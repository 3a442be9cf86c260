"""The numbers behind the plots of a continuous outcome."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bayescut.analyses.scored.views import POINTS, MeanProfile, ScoredViews
from bayescut.core.types import Floats, Interval
from bayescut.engine.scored.catalogue import PRIOR
from bayescut.engine.scored.means import Mean
from bayescut.engine.tally import thinned

if TYPE_CHECKING:
    from bayescut.analyses.continuous.result import MeanGroups


@dataclass(frozen=True, eq=False)
class MeanViews(ScoredViews):
    """The numbers behind the plots of a measured outcome: `result.views`."""

    result: "MeanGroups"

    def points(self) -> tuple[Floats, Floats]:
        """The marker's place and the outcome, for some 2,000 rows at most."""
        study = self.result.study
        shown = thinned(len(study.sample.values), POINTS)
        return self.axis.row_places(study.sample.values[shown]), study.ordered.values[shown]

    @property
    def heights(self) -> Interval:
        """The outcomes to show: all but the outliers."""
        study = self.result.study
        usual = study.ordered.values[study.without_outliers == study.ordered.values]
        return float(usual.min()), float(usual.max())

    def means(self) -> MeanProfile:
        """The mean outcome against the marker, whatever the rule, with outliers moved nearer."""
        study, values = self.result.study, self.result.study.without_outliers
        observed = self.in_slices(lambda rows: Mean.of(values[rows], rows, study.design), 25)
        return MeanProfile(observed, self.fitted_mean(study.smoothed_values, PRIOR))
