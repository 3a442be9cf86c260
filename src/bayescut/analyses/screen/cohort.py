"""The rows that all features share: their classes, and what each stands for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.sample import Sample
from bayescut.io.records import Feature, Limits, Marker, Matrix, Outcome
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.study import Study


@dataclass(frozen=True, eq=False)
class Cohort:
    """Some rows of an outcome."""

    outcome: Outcome
    is_positive: Bools
    weighting: Weighting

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
        return Cohort(self.outcome, self.is_positive[rows], own)

    @property
    def is_simple(self) -> bool:
        """Whether the rows are independent and of equal weight, as exact p-values need."""
        return self.weighting.weights is None and self.weighting.clusters is None

    @property
    def weights(self) -> Floats:
        weights = self.weighting.weights
        return np.ones(len(self.is_positive)) if weights is None else weights

    def in_order(self, order: Ints, ordered: Floats) -> tuple[Floats, Bools, Ints | None]:
        """The weights, classes and clusters along sorted features. A missing value weighs 0."""
        clusters = None if self.weighting.clusters is None else self.weighting.clusters[order]
        return self.weights[order] * ~np.isnan(ordered), self.is_positive[order], clusters

    def study(self, values: Floats, name: str = "x", matrix: Matrix | None = None) -> Study:
        """One feature as `cutpoint` would read it, with any limits and grades in its `matrix`."""
        own = matrix.limits.get(name, Limits()) if matrix else Limits()
        outcome, is_positive, weighting = self.outcome, self.is_positive, self.weighting
        rows = replace(outcome.rows, below_limit=own.below, above_limit=own.above)
        if missing := len(values) - int(np.count_nonzero(kept := ~np.isnan(values))):
            dropped = {**rows.dropped, "missing value": missing}
            rows = replace(rows, used=rows.used - missing, dropped=dropped)
            values, is_positive, weighting = (
                values[kept],
                is_positive[kept],
                weighting.of_rows(kept),
            )
        feature = Feature(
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
        marker = Marker.of(feature, is_positive, outcome.positive, outcome.negative)
        return Study(marker, Sample.of(feature.values, is_positive, weighting))
