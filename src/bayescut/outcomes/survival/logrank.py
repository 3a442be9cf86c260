"""Log-rank scores: one for each row, whose sum over a group is the log-rank statistic."""

from dataclasses import replace

import numpy as np

from bayescut.core.types import Floats
from bayescut.outcomes.survival.kaplan_meier import RiskSets


def logrank_scores(sets: RiskSets, weights: Floats) -> Floats:
    """sum_t (dN_i(t) - Y_i(t) d(t) / Y(t)) for each row i, shaped as the (..., rows) weights.

    That is the row's death (1 or 0) less the Nelson-Aalen hazard that it lived through. Over a
    group, the scores add up to its observed less its expected deaths.
    """
    scores: Floats = sets.died - sets.while_at_risk(sets.table(weights).hazard)
    return scores


def maxstat_scores(sets: RiskSets, time: Floats, present: Floats | None = None) -> Floats:
    """The log-rank scores of Hothorn and Lausen (2003), for unweighted rows that enter at once.

    They are the `logrank_scores` with 1 + (the rows whose time is after t) in the place of Y(t), so
    the two differ only where times are tied. `present` is 1 for a row that takes part and otherwise
    0, and may be shaped (..., rows).
    """
    present = np.ones(len(time)) if present is None else present
    outlive = replace(sets, last=np.searchsorted(sets.times, time)).at_risk(present)
    scores: Floats = sets.died - sets.while_at_risk(sets.deaths(present) / (outlive + 1))
    return scores
