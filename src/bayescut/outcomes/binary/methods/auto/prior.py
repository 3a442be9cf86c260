"""The constants of the default method. `python -m benchmarks.calibrate` finds them again."""

from bayescut.engine.shapes import Prior

PRIOR = Prior(
    weights={
        "normal classes": 30,
        "heavy-tailed classes": 40,
        "extreme-value classes": 40,
        "log-gamma classes": 10,
        "straight line": 1.8,
        "levelling line": 0.6,
        "bent line": 0.2,
        "humps": 0.6,
        "ripples": 1,
        "step": 2,
        "step on a line": 0.4,
        "edge": 3,
    },
    power=0.6,
    effect=2,
    widening=1.1,
)

# The log marginal likelihood that the models of the classes lose for each unit of their
# Anderson-Darling statistic.
MISFIT = 2.5
# In the posterior that intervals are read from, those models have a prior weight so many times
# lower. One that is nearly right still gives a good cut, but claims more precision than it has.
DOUBT = 10
