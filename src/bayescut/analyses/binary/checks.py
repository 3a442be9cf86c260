"""What lets a reviewer check a cut: the observed optimum, and a test of the method's shape."""

from dataclasses import dataclass, replace

import numpy as np

from bayescut.analyses.binary.estimation import estimate_of
from bayescut.analyses.settings import AssessSettings, Settings
from bayescut.outcomes.binary.criteria import CRITERIA
from bayescut.outcomes.binary.methods.empirical import Empirical
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.performance import rule_table
from bayescut.outcomes.binary.shape import ShapeCheck
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.binary.titles import title
from bayescut.rules.rule import Rule


@dataclass(frozen=True)
class ObservedOptimum:
    """The `rule` of the method "empirical", beside that of another method.

    Attributes
    ----------
    cuts
        Each is the middle of its gap, as pROC gives it.
    index, value, own_value
        What the criterion measures, and that on these rows for this rule and for the method's own.
    ties
        How many gaps are as good, this one among them.
    is_standard
        Whether it is one cut by the Youden index on plain rows, as pROC and cutpointr find it.
    sorts_alike, reason
        Whether the method's own rule makes the same calls on these rows, and why the two differ.
    """

    rule: Rule
    cuts: tuple[float, ...]
    index: str
    value: float
    own_value: float
    ties: int
    is_standard: bool
    sorts_alike: bool
    reason: str


def observed_optimum(study: Study, settings: AssessSettings, own: Rule) -> ObservedOptimum | None:
    """The best cut on the rows themselves; None if `own` is that already, or was stated."""
    if not isinstance(settings, Settings) or isinstance(settings.method, Empirical):
        return None
    goal = settings.goal(study)
    found, sample = estimate_of(study, goal, replace(settings, method=Empirical())), study.sample
    rule, level = study.rule(found.rules), settings.confidence_level
    value, own_value = (
        float(goal.value(rule_table(one, study.deciding(goal), goal, level))) for one in (rule, own)
    )
    edges = sorted({*rule.cuts, *own.cuts})
    starts = np.array([-np.inf, *edges])
    differs = rule.is_positive(starts) != own.is_positive(starts)
    alike = not sample.unweighted.masses_between(edges)[:, differs].any()
    is_plain = sample.is_simple and not (rule.grades or any(">" in cut for cut in rule.printed))
    return ObservedOptimum(
        rule=rule,
        cuts=rule.cuts,
        index=title(goal.criterion).removeprefix("the "),
        value=value,
        own_value=own_value,
        ties=len(found.optima) if len(rule.cuts) == 1 else 1,
        is_standard=is_plain and len(rule.cuts) == 1 and goal.criterion == CRITERIA["youden"],
        sorts_alike=alike,
        reason="classifies these rows in the same way" if alike else settings.method.departure,
    )


def shape_check(study: Study, settings: AssessSettings, fit: Fit | None) -> ShapeCheck | None:
    """A test of the shape that the method assumes; None if it assumes none, or fitted nothing."""
    if not isinstance(settings, Settings) or fit is None:
        return None
    return settings.method.check_shape(fit, study.deciding(settings.goal(study)))
