"""What a screen needs of ordered classes. A row's score is the place of its class in the order."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bayescut.analyses.ordered.estimation import search_of
from bayescut.analyses.ordered.options import OrderedOptions
from bayescut.analyses.ordered.result import OrderedCuts
from bayescut.analyses.screenable import PanelCurve, Screenable, slice_means
from bayescut.analyses.settings import Settings
from bayescut.core.summary import Statement
from bayescut.core.types import Direction, Floats, Ints
from bayescut.display.text.screen_terms import ScreenTerms
from bayescut.display.text.wording import figure
from bayescut.engine.records import Metric
from bayescut.engine.rules import Rules
from bayescut.engine.scored.study import RowScorer
from bayescut.engine.stack import Stack
from bayescut.io.ordered import Stages
from bayescut.io.records import Feature
from bayescut.outcomes.ordered.methods import ORDERED_METHODS
from bayescut.outcomes.ordered.performance import CallRates
from bayescut.outcomes.ordered.search import Losses, observed_each
from bayescut.outcomes.ordered.study import OrderedStudy, trend
from bayescut.rules.rule import Rule


class StageScorer(RowScorer[Stages]):
    def tested(self, weights: Floats) -> Floats:
        return self.responses.codes.astype(float)


class ScreenedStages(Screenable):
    lack = "no values in one of the classes"

    def effects(self, responses: Stages) -> Mapping[str, float]:
        return {"balanced_accuracy": 1 / len(responses.names)}

    def scorer(self, responses: Stages, weights: Floats) -> StageScorer:
        return StageScorer(responses, weights)

    def study(self, feature: Feature, responses: Stages) -> OrderedStudy:
        return OrderedStudy.of(feature, responses)

    def n_cuts(self, responses: Stages) -> int:
        return len(responses.names) - 1

    def rule(self, responses: Stages, cuts: tuple[float, ...], low_is_positive: bool) -> Rule:
        if not cuts:
            return super().rule(responses, cuts, low_is_positive)
        return Rule.ordered(cuts, responses.names, low_is_positive)

    def estimate(self, study: OrderedStudy, settings: Settings, min_share: float) -> Rules:
        losses = OrderedOptions().losses(study, settings.direction)
        return search_of(study, losses, settings.method.name).estimate

    def estimate_each(
        self, ordered: Floats, order: Ints, responses: Stages, direction: Direction
    ) -> Rules:
        count = len(responses.names)
        stack = Stack.of_sorted(ordered, responses.codes.astype(np.int64)[order], count)
        falls = np.array([trend(stack.masses[:, at, :n]) < 0 for at, n in enumerate(stack.lengths)])
        rules = Rules(np.empty((len(order), count - 1)), np.empty(len(order), bool))
        for tendency in np.unique(falls).tolist():
            alike = np.flatnonzero(falls == tendency)
            losses = replace(Losses.balanced(count, direction), tends_to_fall=tendency)
            own = observed_each(stack.of_features(alike), losses)
            rules.cuts[alike], rules.low_is_positive[alike] = own.cuts, own.low_is_positive
        return rules

    def analyse(self, study: OrderedStudy, settings: Settings, min_share: float) -> OrderedCuts:
        return OrderedCuts.sought(study, settings, OrderedOptions())

    def measured(
        self, study: OrderedStudy, rule: Rule, confidence_level: float
    ) -> Mapping[str, Metric]:
        rates = CallRates(rule, study, OrderedOptions().losses(study, "auto"), is_stated=True)
        return rates.performance(False, confidence_level).metrics

    def curves(self, study: OrderedStudy, rule: Rule) -> list[PanelCurve]:
        values, weighting = study.marker.values, study.marker.weighting
        order, weights = np.argsort(values, kind="stable"), np.ones(len(values))
        for own in (weighting.counts, weighting.weights):
            weights = weights if own is None else weights * own
        means = slice_means(
            values[order], study.stages.codes[order].astype(float) + 1, weights[order]
        )
        return [
            PanelCurve(f"mean class, from {study.names[0]} (1) on, in slices of the rows", *means)
        ]

    def terms(self, study: OrderedStudy) -> ScreenTerms:
        classes = ", ".join(map(str, study.classes))
        return ScreenTerms(
            finding=("predict", study.marker.outcome),
            statistic="trend",
            heading="cuts",
            titles={"balanced_accuracy": "mean correct rate"},
            number=figure,
            remark=f"The classes ({classes}) are scored 1, 2 and so on. The share is of the rows "
            f"that are called {study.class_name(True)}.",
            observations=f" of the ordered classes {classes}",
            aim="the ordered cut-offs that would maximise the sum of the classes' correct rates",
            side=_side,
            descriptions={name: own.description for name, own in ORDERED_METHODS.items()},
            scores="classes",
            robust="",
            validation=Statement(
                "The validated mean correct rate is that of the held-out calls, and its interval "
                "was widened, as folds share their observations."
            ),
            caption="The mean class in slices of each feature, with its cuts. A title says when "
            f"{study.class_name(True)} is called.",
            y_label="Mean class",
            condition=_cuts,
            cites=("remark",),
        )


def _side(direction: str) -> str:
    if direction == "auto":
        return "with the direction taken from the data"
    return f"with {direction} values specified as more severe"


def _cuts(rule: Rule) -> str:
    return f"{', '.join(rule.printed)} ({rule.direction} is worse)" if rule.cuts else "no cut"
