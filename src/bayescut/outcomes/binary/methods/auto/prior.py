"""The constants of the default method. `python -m benchmarks.calibrate` finds them again."""

from bayescut.engine.shapes import Prior

PRIOR = Prior(
    weights={
        "normal classes": 40,
        "heavy-tailed classes": 40,
        "extreme-value classes": 40,
        "log-gamma classes": 12,
        "straight line": 1.2,
        "levelling line": 0.9,
        "bent line": 0.2,
        "humps": 0.2,
        "ripples": 0.7,
        "step": 2,
        "step on a line": 0.5,
        "edge": 1.5,
    },
    power=0.7,
    effect=2,
    widening=1.1,
)

# The log marginal likelihood that the models of the classes lose for each unit of their
# Anderson-Darling statistic, and of the part of that statistic which tied values make.
MISFIT = 2.5
TIES = 10
