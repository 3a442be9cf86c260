"""Whether the outcome takes a step along the marker, or follows a smooth trend."""

from dataclasses import dataclass, replace
from typing import Literal

from bayescut.engine.scored.average import averaged_scores
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.split import Split
from bayescut.engine.shapes import Prior

_STEPS = {"step": 0.4, "step on a line": 0.1}
_TRENDS = {
    "straight line": 0.1,
    "line in the ranks": 0.1,
    "curve": 0.07,
    "hinge": 0.05,
    "sigmoid": 0.08,
    "smooth curve": 0.05,
    "humps": 0.05,
}
_PRIOR = Prior(_STEPS | _TRENDS, power=1.0, effect=0.4)
_CLEAR = 0.8  # odds of four to one
_FEWEST_VALUES = 4  # with fewer, any trend is a step or two


@dataclass(frozen=True)
class StepOrTrend:
    """Whether the outcome jumps at some value of the marker, or changes smoothly.

    Attributes
    ----------
    probability
        The posterior probability of a step, which may stand on a trend. Beforehand a step and a
        smooth trend are taken to be equally likely.
    verdict
        "step" or "trend" where the odds are at least 4 to 1, and otherwise "unclear".
    """

    probability: float
    verdict: Literal["step", "trend", "unclear"]


def step_or_trend(rows: ScoredRows, min_share: float) -> StepOrTrend | None:
    """None where the marker has too few values for the two to differ."""
    if len(rows.tally.values) < _FEWEST_VALUES:
        return None
    # A marker that explains most of the outcome has coefficients to match.
    prior = replace(_PRIOR, effect=max(_PRIOR.effect, rows.explained**0.5))
    if (average := averaged_scores(rows, Split(1, min_share, "auto"), prior)) is None:
        return None
    weights = average.weight_by_kind()
    chance = min(sum(weights[kind] for kind in _STEPS), 1.0)
    return StepOrTrend(
        chance, "step" if chance >= _CLEAR else "trend" if chance <= 1 - _CLEAR else "unclear"
    )
