"""What a plan rests on: figures that were assumed, or that a pilot gave."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import scipy

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.planning.options import Assumptions
from bayescut.core.errors import Argument, InputError
from bayescut.core.types import Floats, Ints
from bayescut.outcomes.binary.criteria import CRITERIA
from bayescut.outcomes.binary.loss import Population
from bayescut.outcomes.binary.methods.auto.method import Auto
from bayescut.outcomes.binary.paired import Area, standard_error
from bayescut.outcomes.binary.power import Placements, Proportion, binormal_distance

PlannedTruth: TypeAlias = Proportion | Placements | Population


@dataclass(frozen=True, eq=False)
class Basis:
    """The `truth` about a `measure`, which is "youden" for a loss, and how the rows will come.

    Attributes
    ----------
    design_effects
        Of the cases and of the controls: their rows over their effective size.
    rows_a_cluster
        The pilot's mean, if it has clusters.
    """

    measure: str
    truth: PlannedTruth
    prevalence: float = 0.5
    design_effects: tuple[float, float] = (1, 1)
    lost: float = 0
    rows_a_cluster: float | None = None

    @classmethod
    def assumed(cls, measure: str, given: Assumptions) -> "Basis":
        """An AUC stands for normal classes, whose best cut has equal rates of error."""
        if given.auc is None and measure not in given.stated:
            fix = ["Give ", Argument("auc")]
            fix += [] if measure in ("auc", "youden") else [" or ", Argument(measure)]
            raise InputError("There is nothing to plan from. ", *fix, " to assume, or a pilot.")
        if given.auc is None:
            truth: PlannedTruth = Proportion(getattr(given, measure), measure == "sensitivity")
        elif measure == "auc":
            truth = Placements.binormal(given.auc)
        elif measure == "youden":
            truth = Population.binormal(given.auc)
        else:
            share = float(scipy.special.ndtr(binormal_distance(given.auc) / 2))
            truth = Proportion(share, measure == "sensitivity")
        return cls(measure, truth).with_stated(given)

    @classmethod
    def of_pilot(cls, measure: str, pilot: Cutpoint, given: Assumptions) -> "Basis":
        """The study is taken to be weighted, clustered and censored as the pilot was."""
        if given.stated:
            fix = "Leave out ", Argument(given.stated[0]), ", or the pilot."
            raise InputError("The pilot gives the figure to plan from. ", *fix)
        study, sizes = pilot.study, pilot.study.sizes
        if min(sizes.positives, sizes.negatives) < 5:
            raise InputError(
                f"A pilot needs 5 cases and 5 controls, and has {sizes.positives:,} and "
                f"{sizes.negatives:,}. Give ", Argument("auc"), " to assume in its place.",
            )  # fmt: skip
        truth, effects = _truth(pilot, measure)
        known = sizes.positives + sizes.negatives
        return cls(
            measure,
            truth,
            prevalence=sizes.positives / known,
            design_effects=(max(effects[0], 1), max(effects[1], 1)),
            lost=1 - known / study.observations,
            rows_a_cluster=study.observations / sizes.clusters if sizes.clusters else None,
        ).with_stated(given)

    def with_stated(self, given: Assumptions) -> "Basis":
        effect = given.design_effect
        return replace(
            self,
            prevalence=given.prevalence or self.prevalence,
            design_effects=(effect, effect) if effect else self.design_effects,
            lost=self.lost if given.lost is None else given.lost,
        )

    @property
    def value(self) -> float:
        """The measure's true value."""
        return self.truth.best if isinstance(self.truth, Population) else self.truth.value

    @property
    def is_led_by_cases(self) -> bool:
        """Whether the cases are sought and the controls follow: a measure's own, or the fewer."""
        return self.truth.of_cases if isinstance(self.truth, Proportion) else self.prevalence <= 0.5

    def sizes(self, leading: Ints) -> Floats:
        """The (2, ...) cases and controls that go with so many of the leading class."""
        odds = self.prevalence / (1 - self.prevalence)
        others = np.ceil(np.round(leading * (1 / odds if self.is_led_by_cases else odds), 6))
        pair = np.array([leading, others.clip(1)], float)
        return pair if self.is_led_by_cases else pair[::-1]

    def effective(self, leading: Ints) -> tuple[Floats, Floats]:
        cases, controls = self.sizes(leading)
        return cases / self.design_effects[0], controls / self.design_effects[1]


def _truth(pilot: Cutpoint, measure: str) -> tuple[PlannedTruth, tuple[float, float]]:
    """What the pilot says of a measure, and the design effects of its cases and its controls."""
    if pilot.selection and (measure == "youden" or pilot.metrics[measure].validated is None):
        raise InputError(
            "The pilot's rows chose or fitted its marker, which makes its figures optimistic, and "
            "there is no validated figure for this plan. Give ", Argument("auc"),
            " to assume in its place.",
        )  # fmt: skip
    if measure == "auc":
        return _validated_placements(pilot) if pilot.selection else _placements(pilot)
    return _population(pilot) if measure == "youden" else _proportion(pilot, measure)


def _placements(pilot: Cutpoint) -> tuple[Placements, tuple[float, float]]:
    """The design effect is the AUC's variance over that of as many independent, equal rows."""
    study, design, marker = pilot.study, pilot.sample.design, pilot.marker
    area, auc = Area.of(study), pilot.metrics["auc"].apparent
    _check_errors(auc, "auc")
    rows, weights = (design.rows, design.weights) if design else (..., marker.weighting.counts)
    codes, influence = marker.is_positive[rows], area.influence[rows]
    weights = np.ones(len(codes)) if weights is None else weights
    # The mean square of the controls' influence and of the cases': their placements' variances.
    squares = np.bincount(codes, weights * influence**2) / np.bincount(codes, weights)
    sizes = np.array([study.sizes.negatives, study.sizes.positives])
    of_controls, of_cases = (squares * sizes / (sizes - 1)).tolist()
    if not of_controls + of_cases:
        raise InputError(f"{marker.feature!r} has one value in the pilot. Check the column.")
    effect = standard_error(study, area.influence) ** 2 / float(squares @ (1 / (sizes - 1)))
    effect = 1 if pilot.sample.is_simple else effect
    return Placements(auc, of_cases, of_controls), (effect, effect)


def _validated_placements(pilot: Cutpoint) -> tuple[Placements, tuple[float, float]]:
    """Rows that chose a marker flatter their placements too, so normal classes stand in."""
    auc = pilot.metrics["auc"].validated or 0
    _check_errors(auc, "auc")
    return Placements.binormal(auc), _class_effects(pilot)


def _class_effects(pilot: Cutpoint) -> tuple[float, float]:
    sizes = pilot.study.sizes
    return sizes.positives / sizes.effective[1], sizes.negatives / sizes.effective[0]


def _proportion(pilot: Cutpoint, measure: str) -> tuple[Proportion, tuple[float, float]]:
    """The validated figure, as the apparent one flatters a rule that the pilot chose."""
    _check_rule(pilot)
    metric, design = pilot.metrics[measure], pilot.sample.design
    value = metric.apparent if metric.validated is None else metric.validated
    _check_errors(value, measure)
    truth = Proportion(value, measure == "sensitivity")
    if design is None or pilot.sample.is_simple:
        return truth, (1, 1)
    # The pilot's interval is also widened for its few clusters, and the study's will hardly be.
    level, among = pilot.settings.confidence_level, design.codes == truth.of_cases
    effective = pilot.table.effective_rows[measure] * design.widening(among, level) ** 2
    effect = np.count_nonzero(among) / effective
    return truth, (effect, effect)


def _population(pilot: Cutpoint) -> tuple[Population, tuple[float, float]]:
    _check_rule(pilot)
    if len(pilot.cuts) > 1 or pilot.goal.criterion != CRITERIA["youden"]:
        raise InputError(
            "A loss is planned for one cut by the Youden index, and the pilot's rule is not such "
            f"({pilot.rule}). Give ", Argument("auc"), " to assume in its place.",
        )  # fmt: skip
    sample, higher = pilot.sample, pilot.rule.direction == "higher"
    return Population.smoothed(sample, Auto().fit(sample), higher), _class_effects(pilot)


def _check_rule(pilot: Cutpoint) -> None:
    if not pilot.cuts:
        raise InputError(f"The pilot has no cut to plan for. {pilot.reason}")


def _check_errors(value: float, measure: str) -> None:
    if not 1e-9 < value < 1 - 1e-9:
        raise InputError(
            f"The pilot's {measure} is {value:.0f}, which says nothing of how it varies. Give ",
            Argument(measure), " to assume in the pilot's place.",
        )  # fmt: skip
