"""Other rules for a result's rows: under other settings, and to fall back on under a floor."""

from dataclasses import replace

from bayescut.analyses.binary.estimation import estimate_of
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.settings import Settings
from bayescut.core.types import Direction
from bayescut.outcomes.binary.floors import FloorCheck, OtherRule, nearness, with_confidence
from bayescut.outcomes.binary.methods.base import CurveMethod
from bayescut.outcomes.binary.methods.empirical import Empirical
from bayescut.outcomes.binary.performance import rule_table
from bayescut.rules.rule import Rule

_LEAST_CONFIDENCE = 0.51  # a lower limit lies under the estimate only past one half


def rule_under(result: Cutpoint, settings: Settings) -> Rule:
    """The rule for a result's rows under other settings, from its fit if the method is the same."""
    method, fit, study = settings.method, result.estimate.fit, result.study
    goal = settings.goal(study)
    # With weights or clusters, `estimate_of` may need several searches to meet a floor.
    is_one_search = study.sample.is_simple or not goal.criterion.floors
    is_same = method.name == result.choice.method
    if fit and isinstance(method, CurveMethod) and is_same and is_one_search:
        return study.rule(method.decide(fit, study.deciding(goal), goal).rules)
    return study.rule(estimate_of(study, goal, settings).rules)


def direction_of(result: Cutpoint) -> Direction:
    """The side of a rule with one cut; for any other, that of the best Youden index."""
    if len(result.cuts) != 1 and result.goal.direction != "auto":
        return result.goal.direction
    rule = result.rule
    if len(rule.cuts) != 1:
        rule = rule_under(result, Settings(method=Empirical(), max_cuts=1))
    return "lower" if rule.direction == "lower" else "higher"


def with_fallbacks(result: Cutpoint, settings: Settings) -> Cutpoint:
    """A result under a floor, with the rule that meets it with confidence, or else the nearest."""
    criterion = result.goal.criterion
    if not criterion.floors:
        return result
    if len(result.cuts) < 2:
        settings = replace(settings, direction=direction_of(result), max_cuts=1)

    def other(rule: Rule) -> OtherRule:
        table = rule_table(rule, result.sample, result.goal, settings.confidence_level)
        checks = tuple(FloorCheck.of(floor, table) for floor in criterion.floors)
        return OtherRule(rule, float(table.sensitivity), float(table.specificity), checks)

    if result.cuts:
        surer = with_confidence(criterion, max(settings.confidence_level, _LEAST_CONFIDENCE))
        if (rule := rule_under(result, replace(settings, criterion=surer))).cuts:
            return replace(result, confident=other(rule))
    near = replace(
        settings, method=Empirical(), criterion=nearness(criterion), cost_fn=1, cost_fp=1
    )
    rule = rule_under(result, near)
    return replace(result, nearest=other(rule) if rule.cuts else None)
