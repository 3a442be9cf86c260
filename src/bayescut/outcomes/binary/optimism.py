"""The optimism of a rule's performance on the rows that chose it, from its resamples."""

from dataclasses import replace

import numpy as np

from bayescut.core.types import Floats
from bayescut.engine.rules import Rules
from bayescut.engine.tally import Batch
from bayescut.outcomes.binary.auc import batch_auc
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.table import TwoByTwo, ratio


def score_resamples(estimate: Rules, batch: Batch, rules: Rules) -> Floats:
    """Sums over a batch's resamples, from which `pooled_rates` and the AUC's optimism are read.

    The first twelve are masses, shaped (2, 3, 2): classified as positive or as negative; among the
    rows left out, all rows or the rows drawn; of the negatives or the positives. The last is the
    sum of the AUC's optimism.
    """
    left_out, has_cut = np.asarray(batch.left_out), rules.n_cuts > 0
    called = rules.is_positive(batch.tally.values).astype(np.float32)
    kinds = left_out, batch.tally.masses[:, None], batch.masses
    parts = [own.astype(np.float32, copy=False) for own in kinds]
    # Summing each call by itself keeps a share of 0 or 1 exact in single precision.
    masses = [
        np.einsum("cbv,bv->cb", rows, calls)[:, has_cut].sum(axis=1, dtype=float)
        for calls in (called, 1 - called)
        for rows in parts
    ]
    # With the direction fixed the rows left out have the sample's AUC on average, so only a
    # resample that turns the direction round adds to the optimism.
    turned = (rules.n_cuts == 1) & (rules.low_is_positive != estimate.low_is_positive)
    turned &= estimate.n_cuts == 1
    lost = np.nansum(2 * batch_auc(left_out[:, turned].astype(float)) - 1) if turned.any() else 0.0
    return np.append(masses, -lost if estimate.low_is_positive[0] else lost)


def own_rates(batch: Batch, rules: Rules) -> Floats:
    """The sensitivity and specificity of each resample's rule on its own rows: (resamples, 2)."""
    return np.column_stack(rules.performance(batch.shares_below(rules.cuts)))


def pooled_rates(scores: Floats) -> Floats:
    """Sensitivity and specificity on the rows left out, on all and on those drawn: (3, 2)."""
    positive, negative = scores[:-1].reshape(2, 3, 2)
    false_alarms, hits = ratio(positive, positive + negative).T
    return np.column_stack([hits, 1 - false_alarms])


def fall(left_out: Floats, all_rows: Floats, drawn: Floats, untied: float) -> Floats:
    """u (all - left out) + (1 - u) (drawn - all): the optimism before any lead.

    u is the proportion of rows that are `untied`. See `corrected_table` for the reasons.
    """
    return untied * (all_rows - left_out) + (1 - untied) * (drawn - all_rows)


def with_lead(lead: float, optimism: float, gain: float) -> float:
    """The factor 1 + R L by which the optimism grows with the lead L of the sample's own rule.

    L is in units of the optimism, from 0 to 1. R = min((1 + L) optimism / gain, 1) is the relative
    overfitting rate, where the `gain` is the rule's apparent advantage over chance.
    """
    lead = min(max(lead, 0), 1)
    overfitting = np.fmin(ratio((1 + lead) * optimism, max(gain, 0)), 1)
    return float(1 + np.nan_to_num(overfitting * lead))


def corrected_table(apparent: TwoByTwo, scores: Floats, goal: Goal, untied: float) -> TwoByTwo:
    """The printed rule's own sensitivity and specificity, less the optimism of choosing it.

    The optimism is the mean difference between two figures of each resample's own rule, so it does
    not matter that those rules lie elsewhere on the ROC curve. Where single rows place the cut, it
    is the fall from all rows to the rows left out: for a cut just under the lowest of n positives
    that is 1 / n, as it should be. On a score that overreacts to single rows, and Efron's fall from
    the rows drawn to all rows is steadier. `untied`, the distinct values a row, weighs the two.

    It misses one part: the sample's own rule beats the resamples' on the sample. On noise that
    lead is all luck, and on a strong marker it is mostly the gain of having seen more rows. So it
    counts in proportion to the share of the Youden index that is optimism, as in the relative
    overfitting rate of the .632+ estimator. Under a floor rules trade one metric for another, and
    there is no such lead.
    """
    own = np.array([apparent.sensitivity, apparent.specificity])
    left_out, all_rows, drawn = pooled_rates(scores)
    optimism = np.maximum(fall(left_out, all_rows, drawn, untied), 0)
    tables = goal.table(*np.column_stack([own, all_rows, (own - optimism).clip(0)]))
    best, resampled, corrected = goal.value(tables)
    if not goal.criterion.floors and np.isfinite([best, resampled]).all() and best != corrected:
        optimism *= with_lead(
            (best - resampled) / (best - corrected), optimism.sum(), apparent.youden
        )
    sensitivity, specificity = (own - optimism).clip(0)
    return replace(apparent, sensitivity=sensitivity, specificity=specificity)
