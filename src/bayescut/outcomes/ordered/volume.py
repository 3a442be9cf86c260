"""The volume under the ROC surface: the chance that one row of each class lies in their order.

Tied rows are ordered at random, so that r of them are in order with the chance 1 / r!. For two
classes it is the AUC, and for a marker that tells nothing of k classes it is 1 / k!.
"""

from collections.abc import Iterator
from math import factorial

import numpy as np
import scipy

from bayescut.core.types import Floats, Interval
from bayescut.engine.sample import Sample
from bayescut.engine.scored.optimism import critical_value
from bayescut.outcomes.binary.auc import is_separated, unseen_share
from bayescut.outcomes.binary.intervals import two_sided_z


def _runs(shares: Floats, last: int) -> Iterator[tuple[int, Floats]]:
    """For each `first` class: the chance that the classes `first` to `last` all have each value."""
    together = shares[last]
    for first in range(last, -1, -1):
        together = together if first == last else together * shares[first]
        if not together.any():
            return
        yield first, together


def _in_order(shares: Floats) -> list[Floats]:
    """Entry j is the chance that the first j classes are in order and below each value.

    Its last column has the chance for any values. `shares` is (classes, ..., values).
    """
    reached = [np.ones((*shares.shape[1:-1], shares.shape[-1] + 1))]
    for last in range(len(shares)):
        ending = np.zeros(shares.shape[1:])
        for first, together in _runs(shares, last):
            ending += reached[first][..., :-1] * together / factorial(last - first + 1)
        reached.append(np.insert(np.cumsum(ending, axis=-1), 0, 0, axis=-1))
    return reached


def volume(shares: Floats) -> Floats:
    """From the (classes, ..., values) share of each class at each ascending value."""
    return _in_order(shares)[-1][..., -1]


def placements(shares: Floats) -> Floats:
    """The volume, given that a class's row has each value, times the share that has it.

    The row lies in one run of tied classes. Those before the run are in order below its value, and
    those after it are in order above.
    """
    below = [own[:-1] for own in _in_order(shares)]
    above = [own[-2::-1] for own in _in_order(shares[::-1, ::-1])][::-1]
    found = np.zeros_like(shares)
    for last in range(len(shares)):
        for first, together in _runs(shares, last):
            chance = below[first] * together * above[last + 1] / factorial(last - first + 1)
            found[first : last + 1] += chance
    return found


def volume_with_interval(
    sample: Sample, falls: bool, confidence_level: float
) -> tuple[float, Interval]:
    """The variance is that of the rows' placements, as DeLong's is, on the logit scale.

    At 0 and 1 there is no variance. The limit is then the chance at which so many disjoint sets of
    rows would seldom all be in order, or all out of it.
    """
    tally, design, order = sample.tally, sample.design, slice(None, None, -1 if falls else 1)
    shares = tally.masses / tally.sizes[:, None]
    parts = placements(shares[order])[order]
    estimate = float(np.clip(parts[0].sum(), 0, 1))
    estimate = 1.0 if is_separated(sample, falls) or round(estimate, 14) == 1 else estimate
    reach = unseen_share(sample, confidence_level)
    if estimate in (0, 1):
        return estimate, (0.0, reach) if estimate == 0 else (1 - reach, 1.0)
    centred = np.divide(parts, shares, where=shares > 0, out=np.zeros_like(parts)) - estimate
    if design is None or sample.is_simple:
        variance = (shares * centred**2).sum(axis=1) @ (1 / np.maximum(tally.sizes - 1, 1))
        z = two_sided_z(confidence_level)
    else:
        weights = design.weights / np.bincount(design.codes, design.weights)[design.codes]
        scores = weights * centred[design.codes, tally.cell_of(sample.values)]
        variance = design.variance(scores, design.codes == np.argmin(sample.sizes))
        z = critical_value(design, confidence_level)
    logits = np.array([-1, 1]) * z * np.sqrt(variance) / (estimate * (1 - estimate))
    low, high = scipy.special.expit(scipy.special.logit(estimate) + logits).tolist()
    return estimate, (low, high)
