"""The prior of the method "auto" for risk groups.

The weights are rounded from those of `benchmarks/risk_tuning.py`, with more on a plain step, so
that a true threshold is placed about as well as by the observed optimum.
"""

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
