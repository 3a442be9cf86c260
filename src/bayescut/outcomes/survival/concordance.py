"""Harrell's concordance of a few ranked risk groups."""

import numpy as np

from bayescut.core.types import Ints
from bayescut.engine.design import Design
from bayescut.outcomes.survival.kaplan_meier import RiskSets


def concordance(sets: RiskSets, ranks: Ints, design: Design) -> tuple[float, float]:
    """The concordance of the rows' risk `ranks`, and its infinitesimal jackknife standard error.

    A comparable pair is a death with a row that outlived it, and has the product of their weights.
    It is concordant if the death had the higher rank, and discordant if it had the lower. Somers' D
    is (concordant - discordant) / comparable, and Harrell's C is (1 + D) / 2. The variance is the
    sum over clusters of the squared derivative of C by the log of their weight, as in R's
    `survival::concordance`. `ranks` is shaped (rows,), and counts from 0 for the lowest risk.
    """
    levels = np.arange(ranks.max() + 1)
    table = sets.table(design.weights * (ranks == levels[:, None]))
    deaths, survivors = table.deaths, table.at_risk - table.deaths
    signs, pairs = np.sign(levels[:, None] - levels), deaths @ survivors.T
    if not pairs.sum() > 0:
        return np.nan, np.nan
    somers = float((signs * pairs).sum() / pairs.sum())
    # What one more row of each rank would add, by dying at each time and by surviving it.
    dying, surviving = (signs - somers) @ survivors, (signs - somers).T @ deaths
    at_own_time = np.pad(dying - surviving, [(0, 0), (1, 0)])[ranks, sets.last]
    lived = sets.while_at_risk(surviving)[ranks, np.arange(len(ranks))]
    by_row = design.weights * (sets.died * at_own_time + lived)
    influences = np.bincount(design.clusters, by_row)
    return (1 + somers) / 2, float(np.sqrt(influences @ influences) / pairs.sum() / 2)
