"""The figures that a rule is saved with, from a result of any kind."""

from collections.abc import Callable
from dataclasses import replace

from bayescut.analyses.settings import Scoring
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Performance
from bayescut.io.roles import COSTS
from bayescut.outcomes.binary.study import Study
from bayescut.rules.development import Development, Recorded
from bayescut.rules.rule import Rule


def development_of(
    study: SortedFeature, settings: Scoring, measure: Callable[[float], Performance], searched: bool
) -> Development:
    """The totals of a study, and the metrics that `measure` gives its rule."""
    level = settings.confidence_level
    performance = measure(level)
    metrics = {
        name: Recorded(own.apparent, own.validated, own.interval)
        for name, own in performance.metrics.items()
    }
    counts, conditions = study.totals(), study.conditions() | dict(performance.conditions)
    if isinstance(study, Study):
        counts |= {"Positives": int(study.sizes.positives), "Negatives": int(study.sizes.negatives)}
        conditions = _of_two_classes(study, settings) | conditions
    return Development(study.result_name, counts, conditions, metrics, level, searched)


def _of_two_classes(study: Study, settings: Scoring) -> dict[str, str]:
    """The conditions that the metrics of a 2x2 table rest on."""
    stated, seen = settings.prevalence, study.sample.class_shares[1]
    conditions = {
        "Positive class": study.class_name(True),
        "Prevalence": f"{stated:g}, stated" if stated else f"{seen:.3g}",
    }
    weighting = study.marker.weighting
    if settings.has_costs or weighting.costs is not None:
        costs = (weighting.names.get(own) or f"{getattr(settings, own):g}" for own in COSTS)
        conditions["Miss : false alarm"] = " : ".join(costs)
    return conditions


def zone_development(rule_out: Rule, rule_in: Rule) -> Development:
    """A grey zone's figures: of each of its two rules, those that it is there for."""
    low, high = rule_out.development, rule_in.development
    assert low
    assert high
    sides = {"sensitivity": low, "specificity": high, "ppv": high, "npv": low}
    return replace(low, metrics={name: own.metrics[name] for name, own in sides.items()})
