"""The constants of the default method. `python -m benchmarks.calibrate` finds them again."""

from bayescut.engine.shapes import Prior

PRIOR = Prior(
    weights={
        "normal classes": 90,
        "heavy-tailed classes": 120,
        "extreme-value classes": 60,
        "log-gamma classes": 30,
        "straight line": 1.8,
        "levelling line": 1.2,
        "bent line": 0.1,
        "smooth curve": 0.3,
        "humps": 0.6,
        "ripples": 0.5,
        "step": 2,
        "edge": 2,
    },
    power=0.5,
    effect=2,
)

# The log marginal likelihood that a model of the classes loses for each unit of its
# Anderson-Darling statistic.
MISFIT = 5
# The size of the `Discrepancy` in the posterior that intervals are read from. A model that is
# nearly right still gives a good cut, but claims more precision than it has.
DISCREPANCY = 0.2
