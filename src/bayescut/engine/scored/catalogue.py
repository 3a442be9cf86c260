"""The methods by name, and the prior of "auto", for risk groups and a continuous outcome.

The weights are rounded from those of `benchmarks/risk_tuning.py`, with more on a plain step, so
that a true threshold is placed about as well as by the observed optimum.
"""

from bayescut.engine.scored.average import AveragedScores
from bayescut.engine.scored.methods import ObservedScores, ScoredMethod
from bayescut.engine.shapes import Prior

PRIOR = Prior(
    weights={
        "straight line": 0.03,
        "line in the ranks": 0.23,
        "curve": 0.23,
        "hinge": 0.02,
        "sigmoid": 0.04,
        "wavering line": 0.04,
        "humps": 0.02,
        "step": 0.12,
        "step on a line": 0.18,
        "stairs": 0.09,
    },
    power=1.0,
    effect=0.3,
)
SPLIT_METHODS: dict[str, ScoredMethod] = {
    "auto": AveragedScores(PRIOR),
    "empirical": ObservedScores(),
}
