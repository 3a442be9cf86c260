"""The area under the ROC curve, with higher values positive and ties counted as half."""

from itertools import pairwise

import numpy as np
import scipy

from bayescut.core.summary import Statement
from bayescut.core.types import Floats, Masses
from bayescut.engine.records import Metric
from bayescut.engine.rowwise import dot
from bayescut.engine.sample import RocSteps, Sample
from bayescut.outcomes.binary.intervals import two_sided_z


def _midranks(masses: Masses) -> Floats:
    """The mass below each value along the last axis, and half of that at it."""
    midranks: Floats = masses.cumsum(axis=-1) - masses / 2
    return midranks


def batch_auc(masses: Floats) -> Floats:
    """The AUC of each resample of (2, resamples, values) masses; NaN where a class is absent."""
    with np.errstate(invalid="ignore"):
        pairs = (masses[1] * _midranks(masses[0])).sum(axis=1)
        auc: Floats = pairs / masses.sum(axis=2).prod(axis=0)
    return auc


def is_separated(sample: Sample, falls: bool = False) -> bool:
    """Whether each class lies wholly above the one before, or below it if the marker `falls`.

    A sum over many rows cannot tell: rounding may leave it just short of 1, with no variance.
    """
    classes = sample.classes[::-1] if falls else sample.classes
    return all(low.values[-1] < high.values[0] for low, high in pairwise(classes))


def delong(sample: Sample) -> tuple[float, float]:
    """The AUC and its standard error by DeLong, DeLong and Clarke-Pearson (1988).

    A row's placement is the proportion of the other class below it, with ties counted as half. The
    positives' mean placement is the AUC, and the negatives' is 1 - AUC. The AUC's variance is
    s0^2 / n0 + s1^2 / n1, where s^2 is the variance of a class's placements. A class of one row
    gives NaN.

    With weights or clusters, the rows' centred placements are summed by cluster, after Obuchowski.
    """
    steps = sample.roc_steps
    n0, n1 = steps.sizes
    pairs = sum(dot(after - before, below + up_to) for before, after, below, up_to in steps.parts())
    auc = 1.0 if is_separated(sample) else float(pairs / (2 * n0 * n1))
    if sample.design is None or sample.is_simple:
        if min(n0, n1) == 1:
            return auc, np.nan
        squares = _squared_deviations(steps, auc)
        return auc, float(np.sqrt(squares @ [1 / (n0 * (n0 - 1)), 1 / (n1 * (n1 - 1))]))
    tally, codes = sample.tally, sample.design.codes
    placements = (_midranks(tally.masses) / [[n0], [n1]])[1 - codes, tally.cell_of(sample.values)]
    centred = np.where(codes == 1, (placements - auc) / n1, (1 - placements - auc) / n0)
    is_rarer = codes == np.argmin(sample.sizes)
    return auc, float(np.sqrt(sample.design.variance(centred * sample.masses, is_rarer)))


def _squared_deviations(steps: RocSteps, auc: float) -> Floats:
    """The sum of squares of each class's placements about their mean.

    Rows share a placement if they are the positives at a step, the negatives that tie with them, or
    the negatives between two steps. Those above the last step have a placement of 1.
    """

    def squares(rows: Masses, midranks: Masses, mean: float) -> float:
        deviations = midranks - mean
        return float(dot(rows * deviations, deviations))

    n0, n1 = steps.sizes
    negatives, positives, passed = (n0 - steps.up_to[-1]) * (n1 * auc) ** 2, 0.0, 0
    for before, after, below, up_to in steps.parts():
        positives += squares(after - before, (below + up_to) / 2, n0 * auc)
        negatives += squares(below - np.append(passed, up_to[:-1]), before, n1 * (1 - auc))
        if steps.up_to is not steps.below:
            negatives += squares(up_to - below, (before + after) / 2, n1 * (1 - auc))
        passed = up_to[-1]
    return np.array([negatives / n1**2, positives / n0**2])


def unseen_share(sample: Sample, confidence_level: float) -> float:
    """The largest share of disjoint pairs of which the rarer class could well show not one."""
    return float(1 - ((1 - confidence_level) / 2) ** (1 / min(sample.sizes)))


def auc_metric(
    sample: Sample, higher: bool | None, optimism: float | None, confidence_level: float
) -> tuple[Metric, Statement]:
    """The AUC with DeLong's interval, in the rule's direction or else the one that makes it >= 0.5.

    Completely separated classes give DeLong's error as zero. The lower limit is then the chance
    below which so many disjoint pairs would seldom all be in order.
    """
    auc, error = delong(sample)
    auc = float(np.clip(round(auc, 14), 0, 1))
    if not (auc >= 0.5 if higher is None else higher):
        auc = 1 - auc
    sides = np.array([-1, 1])
    reach = two_sided_z(confidence_level) * error * sides
    limits, how, cites = auc + reach, "that of DeLong and colleagues", ["delong"]
    if auc in (0, 1):
        limits = auc + unseen_share(sample, confidence_level) * sides
        how, cites = "a binomial bound over disjoint pairs, as the classes did not overlap", []
    elif (design := sample.design) and not sample.is_simple:
        # Few effective rows skew the AUC, and limits on the logit scale then cover better.
        reach *= max(design.widening(design.codes == code, confidence_level) for code in (0, 1))
        limits = scipy.special.expit(scipy.special.logit(auc) + reach / (auc * (1 - auc)))
        how += " on the logit scale, with a variance from the totals of weighted rows or clusters"
    low, high = limits.clip(0, 1).tolist()
    validated = None if optimism is None else float(np.fmin(np.fmax(auc - optimism, low), high))
    text = f"The interval of the area under the ROC curve (AUC) is {how}."
    return Metric(auc, validated, (low, high)), Statement(text, tuple(cites))
