"""The rows that all features share: their classes, and what each stands for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.sample import Sample
from bayescut.io.records import Feature, Limits, Marker, Matrix, Outcome
from bayescut.io.survival import FollowUp
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.survival import horizon
from bayescut.outcomes.survival.censoring import Observation


@dataclass(frozen=True, eq=False)
class Cohort:
    """Some rows of an outcome. One with a score for each row has `responses`, and no classes.

    `is_positive` then marks one of two strata: the events, or the treated arm.
    """

    outcome: Outcome
    is_positive: Bools
    weighting: Weighting
    follow_up: FollowUp | None = None
    responses: Any = None

    def of_rows(self, rows: Any) -> "Cohort":
        """These rows once each, without weights that are equal or clusters of one row."""
        own = replace(self.weighting.of_rows(rows), counts=None)
        if own.weights is not None:
            is_equal = own.weights.min() == own.weights.max()
            own = replace(own, weights=None if is_equal else own.weights / own.weights.max())
        if own.clusters is not None:
            # Numbered by their first rows, their names cannot change the order of any sum.
            _, first, back = np.unique(own.clusters, return_index=True, return_inverse=True)
            narrow = first.astype(np.min_scalar_type(len(back)))  # which sorts fastest
            own = replace(own, clusters=narrow[back] if len(first) < len(back) else None)
        follow_up = self.follow_up and self.follow_up.of_rows(rows)
        responses = self.responses and self.responses.of_rows(rows)
        return Cohort(self.outcome, self.is_positive[rows], own, follow_up, responses)

    def check(self) -> None:
        """Raise if these rows cannot be analysed together."""
        if self.is_scored:
            self.weighting.check(np.ones_like(self.is_positive))
        elif self.follow_up is None:
            self.weighting.check(self.is_positive)
        else:
            horizon.check(self.weighting, self.follow_up)

    @property
    def is_scored(self) -> bool:
        return self.responses is not None

    @cached_property
    def observation(self) -> Observation | None:
        """What censoring weights are estimated from. None where the rows need none."""
        follow_up = self.follow_up
        return Observation.of(follow_up) if follow_up and follow_up.is_hidden else None

    @property
    def has_design(self) -> bool:
        """Whether rows with one value and one class still have to be told apart."""
        return self.weighting.has_design or self.observation is not None

    @property
    def is_weighted(self) -> bool:
        return self.weighting.weights is not None or self.observation is not None

    @property
    def is_simple(self) -> bool:
        """Whether the rows are independent and of equal weight, as exact p-values need."""
        return not self.is_weighted and self.weighting.clusters is None

    @property
    def weights(self) -> Floats:
        return self.weights_of(np.ones(len(self.is_positive), bool))

    def weights_of(self, present: Bools) -> Floats:
        """The weights of the (..., rows) that are present. Censoring weights are fitted anew."""
        given = self.weighting.weights
        weights: Floats = present.astype(float) if given is None else present * given
        return weights * self.observation.factors(weights) if self.observation else weights

    def in_order(self, order: Ints, ordered: Floats) -> tuple[Floats, Bools, Ints | None]:
        """The weights, classes and clusters along sorted features. A missing value weighs 0."""
        clusters = None if self.weighting.clusters is None else self.weighting.clusters[order]
        weights = self.weights[order]
        if (partial := np.isnan(ordered[:, -1])).any():
            present = np.empty(order[partial].shape, bool)
            np.put_along_axis(present, order[partial], ~np.isnan(ordered[partial]), axis=1)
            weights[partial] = np.take_along_axis(self.weights_of(present), order[partial], axis=1)
        return weights, self.is_positive[order], clusters

    def study(self, values: Floats, name: str = "x", matrix: Matrix | None = None) -> Study:
        """One feature as `cutpoint` would read it, with any limits and grades in its `matrix`."""
        feature, kept = self.feature(values, name, matrix), ~np.isnan(values)
        names = self.outcome.positive, self.outcome.negative
        marker = Marker.of(feature, self.is_positive[kept], *names)
        if self.follow_up:
            marker = replace(marker, follow_up=(follow_up := self.follow_up.of_rows(kept)))
            horizon.check(replace(marker.weighting, clusters=None), follow_up)
            return Study(marker, horizon.weighted_sample(marker, follow_up))
        return Study(marker, Sample.of(marker.values, marker.is_positive, marker.weighting))

    def feature(self, values: Floats, name: str, matrix: Matrix | None) -> Feature:
        """A feature on the rows that have a value."""
        own = matrix.limits.get(name, Limits()) if matrix else Limits()
        outcome, weighting = self.outcome, self.weighting
        rows = replace(outcome.rows, below_limit=own.below, above_limit=own.above)
        if missing := len(values) - int(np.count_nonzero(kept := ~np.isnan(values))):
            dropped = {**rows.dropped, "missing value": missing}
            rows = replace(rows, used=rows.used - missing, dropped=dropped)
            values, weighting = values[kept], weighting.of_rows(kept)
        return Feature(
            values=np.ascontiguousarray(values),
            feature=name,
            outcome=outcome.name,
            rows=rows,
            lower_limit=own.lower,
            upper_limit=own.upper,
            source=outcome.source,
            notes=own.notes,
            grades=matrix.grades.get(name, ()) if matrix else (),
            weighting=weighting,
        )
