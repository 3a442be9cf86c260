"""The decision to be made: a criterion with its prevalence, costs, direction and number of cuts."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.types import Direction, Numeric
from bayescut.engine.search import ROUNDING
from bayescut.outcomes.binary.criteria import CRITERIA, Criterion
from bayescut.outcomes.binary.table import TwoByTwo

MaxCuts: TypeAlias = int | Literal["auto"]


@dataclass(frozen=True)
class Goal:
    """What is best, for a sample of so many negatives and positives.

    With weights or clusters these are effective sizes, and `share` is the weighted prevalence.
    """

    negatives: float
    positives: float
    criterion: Criterion = CRITERIA["youden"]
    prevalence: float | None = None
    cost_fn: float = 1
    cost_fp: float = 1
    direction: Direction = "auto"
    max_cuts: MaxCuts = "auto"
    share: float | None = None

    def __post_init__(self) -> None:
        if (self.weights or self.has_costs) and min(self.class_costs) == 0:
            raise InputError(
                "These costs and this prevalence leave one class no weight. Use less extreme ones."
            )
        if self.max_cuts != "auto" and self.max_cuts > 2 and self.weights is None:
            raise InputError(
                f"The criterion '{self.criterion.name}' allows at most two cuts. Lower ",
                Argument("max_cuts"),
                ", or use 'youden', 'bayes' or 'accuracy'.",
            )

    @property
    def has_costs(self) -> bool:
        return bool(self.criterion.aim == "bayes")

    @cached_property
    def weights(self) -> tuple[float, float] | None:
        """What specificity and sensitivity count for, where the criterion is their weighted sum.

        The best rule then changes where the weighted class densities cross.
        """
        if self.criterion == CRITERIA["youden"]:
            return 0.5, 0.5
        is_sum = self.criterion in (CRITERIA["bayes"], CRITERIA["accuracy"])
        return self.class_costs if is_sum else None

    @property
    def class_costs(self) -> tuple[float, float]:
        """The proportions of the cost of misclassifying every row that fall on each class.

        They are in the ratio (1 - prevalence) cost_fp to prevalence cost_fn.
        """
        prevalence = self.table(0, 0).prevalence
        negative, positive = (1 - prevalence) * self.cost_fp, prevalence * self.cost_fn
        return negative / (negative + positive), positive / (negative + positive)

    @property
    def level(self) -> float | None:
        """The value of log(f1 / f0) at which the better decision changes, where there is one."""
        weights = self.weights
        return None if weights is None else math.log(weights[0] / weights[1])

    def of_sizes(self, negatives: float, positives: float) -> "Goal":
        """The same decision, for a sample of other sizes."""
        return replace(self, negatives=negatives, positives=positives)

    def table(self, sensitivity: Numeric, specificity: Numeric) -> TwoByTwo:
        positives, negatives, rows = self.positives, self.negatives, self.positives + self.negatives
        effective = {"sensitivity": positives, "specificity": negatives}
        if self.share is not None:
            positives, negatives = self.share * rows, (1 - self.share) * rows
        return TwoByTwo(sensitivity, specificity, positives, negatives, self.prevalence, effective)

    def without_a_cut(self) -> tuple[bool, float]:
        """Whether it is better to call everyone positive than negative, and the better score."""
        table = self.table(np.array([0.0, 1.0]), np.array([1.0, 0.0]))
        negative, positive = self.weights or self.score(table, table)
        return bool(positive > negative + ROUNDING), float(max(negative, positive))

    def score(self, table: TwoByTwo, observed: TwoByTwo) -> Numeric:
        """The criterion's `score`. With costs it is the share of `class_costs` that is saved."""
        if not self.has_costs:
            return self.criterion.score(table, observed)
        negative, positive = self.class_costs
        saved = negative * table.specificity + positive * table.sensitivity
        return self.criterion.within_floors(saved, observed)

    def value(self, table: TwoByTwo) -> Numeric:
        """The criterion on its own scale. For "bayes" that is the expected cost of a row."""
        if self.has_costs:
            return (self.cost_fn * table.fn + self.cost_fp * table.fp) / table.rows
        return self.criterion.value(table)
