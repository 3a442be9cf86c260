"""The methods of a trial, and the prior of "auto".

The weights are rounded from those of `benchmarks/benefit_tuning.py`, with a little more on lines
and on a constant effect. A crossing depends on the curve near it alone, so flexible curves count
for more than they do for a split, which depends on the whole curve.
"""

from bayescut.engine.scored.average import AveragedScores
from bayescut.engine.scored.methods import ObservedScores, ScoredMethod
from bayescut.engine.shapes import Prior

PRIOR = Prior(
    weights={
        "constant": 0.02,
        "straight line": 0.02,
        "line in the ranks": 0.05,
        "hinge": 0.02,
        "sigmoid": 0.2,
        "humps": 0.45,
        "step": 0.17,
        "step on a line": 0.02,
        "stairs": 0.05,
    },
    power=1.0,
    effect=0.3,
)
BENEFIT_METHODS: dict[str, ScoredMethod] = {
    # The upper factor is set by simulated trials with no effect, in `benchmarks/benefit.py`.
    "auto": AveragedScores(PRIOR, optimism_factors=(0.75, 1.6)),
    "empirical": ObservedScores(),
}
