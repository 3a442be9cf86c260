"""Whether a marker, or one stated rule, tells anything about the outcome."""

import math
from typing import Any

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.engine.design import score_test
from bayescut.engine.records import Significance
from bayescut.engine.sample import Sample
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.performance import Confusion
from bayescut.outcomes.binary.permutation import EXACT_ROWS, YoudenTest
from bayescut.outcomes.binary.study import Study
from bayescut.rules.rule import Rule

# Where the data choose between one cut and two, the test of two gets this share of the level.
_SECOND_CUT_SHARE = 0.1
_EQUALLY_LIKELY = 1e-11  # the relative difference that rounding can make between two chances


def marker_significance(study: Study, goal: Goal, confidence_level: float) -> Significance:
    """The test of the largest Youden index over all cuts, and over pairs where two are allowed."""
    sample, direction = study.sample, goal.direction
    exact = YoudenTest.of(sample) if sample.is_simple else None
    p = exact.one_cut(direction) if exact else _score_test(sample, sample.values, direction)
    sided = "two-sided" if direction == "auto" else "one-sided"
    test, how = "score", "a variance from the totals of weighted rows or clusters"
    if sample.is_simple:
        test = "permutation"
        how = "computed exactly" if sum(sample.sizes) <= EXACT_ROWS else "by a conservative bound"
    text = (
        f"Association was tested by the {sided} {test} test of the largest Youden index over all "
        f"cut-offs ({how}), which allows for the search"
    )
    allows_two = direction == "auto" if goal.max_cuts == "auto" else goal.max_cuts > 1
    if allows_two and _has_three_values(sample):
        two = (
            exact.two_cuts(beside=direction)
            if exact
            else _score_test(sample, sample.values, "auto", two_cuts=True)
        )
        p = min(p / (1 - _SECOND_CUT_SHARE), two / _SECOND_CUT_SHARE, 1.0)
        text += (
            "; it was combined with a test of the best pair of cut-offs by a weighted Bonferroni "
            "correction"
        )
    remark = "which tests the marker over all cuts, and not any one rule"
    return _record(p, confidence_level, study.marker.feature, remark, f"{text}.")


def _has_three_values(sample: Sample) -> bool:
    return len(np.union1d(*(rows.distinct.values[:3] for rows in sample.classes))) >= 3


def rule_significance(rule: Rule, study: Study, confidence_level: float) -> Significance:
    """The test of a rule that these rows did not choose."""
    sample = study.sample
    if sample.is_simple:
        name, p = "Fisher's exact test", fisher_p_value(Confusion.of(rule, sample))
    else:
        name = f"a score test that allows for {allowances(sample)}"
        p = _score_test(sample, rule.is_positive(sample.values), "auto")
    text = f"Association between the rule's call and the outcome was tested by {name}."
    return _record(p, confidence_level, "the rule", name, text)


def fisher_p_value(cells: Confusion) -> float:
    """The chance, given its margins, of a table that is no likelier than this one.

    It is `scipy.stats.fisher_exact`, whose import would take longer than the whole analysis.
    """
    ill, well, called = cells.tp + cells.fn, cells.fp + cells.tn, cells.tp + cells.fp
    lowest, highest = max(called - well, 0), min(called, ill)
    mode = (called + 1) * (ill + 1) // (ill + well + 2)
    # By Hoeffding's bound, the chance of a count further from the mode is too small for a float.
    reach = 20 * math.isqrt(highest - lowest) + 20
    counts = np.arange(max(mode - reach, lowest), min(mode + reach, highest) + 1, dtype=float)
    # The hypergeometric chance of k + 1 true positives over that of k; products start at the mode.
    k = counts[:-1]
    steps = (ill - k) * (called - k) / ((k + 1) * (well - called + k + 1))
    down, up = np.cumprod(1 / steps[k < mode][::-1]), np.cumprod(steps[k >= mode])
    chances = np.concatenate([down[::-1], [1], up])
    observed = chances[counts == cells.tp].sum()
    return float(chances[chances <= observed * (1 + _EQUALLY_LIKELY)].sum() / chances.sum())


def allowances(sample: Sample) -> str:
    """What a score test allows for. At a horizon the only weights may be those of censoring."""
    design = sample.design
    if not (design and design.refit):
        return "weights and clusters"
    return "censoring" if design.everyone.is_simple else "censoring, weights and clusters"


def _record(p: float, level: float, subject: str, remark: str, text: str) -> Significance:
    return Significance.of(p, level, subject, remark, Statement(text))


def _score_test(sample: Sample, values: Any, direction: Direction, two_cuts: bool = False) -> float:
    """The p-value of the best cut of some `values` of rows with weights or clusters."""
    assert sample.design is not None
    design, order = sample.design, np.argsort(values, kind="stable")
    clusters = design.clusters[order] if design.is_clustered else None
    is_cut = np.append(values[order][1:] != values[order][:-1], False)
    rows = design.weights[order], design.codes[order] == 1, clusters, is_cut
    return float(weighted_p_values(*rows, direction, two_cuts))


def youden_scores(weights: Floats, is_positive: Bools) -> Floats:
    """Each row's share of its class's weight along the last axis, and less that for a positive.

    Their running sum is the Youden index of calling the higher rows positive.
    """
    classes = weights * ~is_positive, weights * is_positive
    negative, positive = (own / own.sum(axis=-1, keepdims=True).clip(1e-300) for own in classes)
    scores: Floats = negative - positive
    return scores


def weighted_p_values(
    weights: Floats,
    is_positive: Bools,
    clusters: Ints | None,
    is_cut: Bools,
    direction: Direction,
    two_cuts: bool = False,
    signs: Ints | None = None,
) -> Floats:
    """`score_test` of the Youden index. Each class is pooled by Kish's effective size.

    `signs` flip the rows' scores, which are then centred again: a draw from the null distribution.
    """
    scores = youden_scores(weights, is_positive)
    negative, positive = (
        (scores**2 * own).sum(axis=-1, keepdims=True).clip(1e-300)
        for own in (~is_positive, is_positive)
    )
    masses = np.abs(scores) / np.where(is_positive, positive, negative)
    if signs is not None:
        scores = scores * signs
        scores -= masses * (scores.sum(axis=-1) / masses.sum(axis=-1))[..., None]
    return score_test(scores, masses, clusters, is_cut, direction, two_cuts)
