"""A screen of two classes from start to end."""

from dataclasses import replace
from functools import partial

from bayescut.analyses.binary.estimation import choice_of
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.screen.leaders import leader
from bayescut.analyses.screen.passes import Passes
from bayescut.analyses.screen.ranking import Ranking
from bayescut.analyses.screen.result import Screening
from bayescut.analyses.screen.table import class_figures
from bayescut.analyses.screen.winner import Winner, validate, with_figures
from bayescut.engine.rules import Rules
from bayescut.outcomes.binary.methods.base import Estimate
from bayescut.outcomes.binary.performance import rule_table


def screen_classes(passes: Passes) -> Screening:
    settings = passes.settings
    ranking = Ranking.of(passes, partial(class_figures, settings=settings))
    study_of = partial(passes.given.study, matrix=ranking.matrix)
    others = ranking.leaders(study_of)
    study, rule = next(others)
    leaders = leader(study, rule), *(leader(*own) for own in others)
    figures = {n: ranking.records[n][0].item() for n in ("youden", "sensitivity", "specificity")}
    winner, goal = Winner(**ranking.first(rule), **figures), settings.goal(study)
    ranking, folds = ranking.resampled()
    if folds and rule.cuts:
        table = rule_table(rule, study.sample, goal, settings.confidence_level)
        winner = replace(winner, validated=validate(ranking, folds, table))
    fields = ranking.fields(
        lambda *own: Cutpoint.search(study_of(*own), settings.of_one_feature), winner.validated
    )
    estimate = Estimate(Rules.one(rule.cuts, rule.low_is_positive))
    fields["notes"] = *study.doubts, *fields["notes"]
    choice = choice_of(study, goal, settings.method, estimate)
    winner = with_figures(winner, ("sensitivity", "specificity", "youden"), study, settings)
    return Screening(**fields, study=study, choice=choice, winner=winner, leaders=leaders)
