"""Whether a stated rule tells anything about the time to the event."""

import numpy as np
import scipy

from bayescut.core.summary import Statement
from bayescut.engine.records import Significance
from bayescut.outcomes.survival.cox import PartialLikelihood
from bayescut.outcomes.survival.effects import Grouping


def rule_significance(grouping: Grouping, confidence_level: float) -> Significance:
    """The log-rank test of groups that these rows did not choose.

    The statistic is U' V^-1 U, where U has the observed less the expected deaths of every group but
    the first. With the fractions p(t) of the risk set in those groups, V is the sum over the death
    times of (diag(p) - p p') d (Y - d) / (Y - 1). With weights or clusters it is the robust score
    test of Cox's model, whose V is the sum of the squared totals of the clusters' score residuals.
    """
    design, sets = grouping.study.design, grouping.study.sets
    members = 1.0 * np.equal.outer(grouping.present[1:], grouping.calls)
    if design.is_simple:
        name, table = "the log-rank test", sets.table(design.weights)
        fractions = sets.at_risk(members) / table.at_risk
        hypergeometric = table.deaths * (table.at_risk - table.deaths) / (table.at_risk - 1).clip(1)
        excess = members @ grouping.study.scores
        variance = np.diag(fractions @ hypergeometric) - (fractions * hypergeometric) @ fractions.T
    else:
        name = "a robust log-rank test"
        null = PartialLikelihood(sets, members, design.weights).at(np.zeros(len(members)))
        totals = [np.bincount(design.clusters, own) for own in null.residuals()]
        influences = np.array(totals, ndmin=2)
        excess, variance = null.score, influences @ influences.T
    p = 1.0
    if np.trace(variance) > 1e-12:  # else no death had rows of two groups at risk
        solved, _, freedom, _ = np.linalg.lstsq(variance, excess, rcond=1e-9)
        p = float(scipy.special.chdtrc(freedom, excess @ solved)) if freedom else 1.0
    text = Statement(f"The groups were compared by {name}.")
    return Significance.of(max(p, np.finfo(float).tiny), confidence_level, "the rule", name, text)
