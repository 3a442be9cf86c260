"""The methods of a measured outcome. "auto" has the prior of risk groups."""

from bayescut.engine.scored.average import AveragedScores
from bayescut.engine.scored.methods import ObservedScores, ScoredMethod
from bayescut.outcomes.survival.prior import PRIOR

MEAN_METHODS: dict[str, ScoredMethod] = {
    "auto": AveragedScores(PRIOR),
    "empirical": ObservedScores(),
}
