"""Log-rank scores: one for each row, whose sum over a group is the log-rank statistic."""

from dataclasses import replace

import numpy as np

from bayescut.core.types import Floats
from bayescut.outcomes.survival.kaplan_meier import RiskSets


def logrank_scores(sets: RiskSets, weights: Floats) -> Floats:
    """Each row's death (1 or 0), less the Nelson-Aalen hazard that it lived through.

    Over a group they add up to its observed less its expected deaths. Shaped as the weights.
    """
    scores: Floats = sets.died - sets.while_at_risk(sets.table(weights).hazard)
    return scores


def maxstat_scores(sets: RiskSets, time: Floats, present: Floats | None = None) -> Floats:
    """The log-rank scores of Hothorn and Lausen (2003), for unweighted rows that enter at once.

    They differ only where times are tied: each tied death is taken as the last of them.
    `present` is 1 for a row that takes part and otherwise 0, and may be shaped (..., rows).
    """
    present = np.ones(len(time)) if present is None else present
    outlive = replace(sets, last=np.searchsorted(sets.times, time)).at_risk(present)
    scores: Floats = sets.died - sets.while_at_risk(sets.deaths(present) / (outlive + 1))
    return scores
