"""Each feature as its side of its own cut."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bayescut.analyses.settings import Settings
from bayescut.core.parallel import map_blocks
from bayescut.core.types import Bools, Direction, Floats, Label
from bayescut.outcomes.binary.criteria import CriterionLike
from bayescut.outcomes.binary.goal import MaxCuts
from bayescut.outcomes.binary.methods.base import Method
from bayescut.rules.rule import Rule
from bayescut.sklearn.cutting import (
    FLOATS,
    classes_of,
    doubles,
    feature_names,
    fit_rule,
    positive_index,
    sample_weights,
    settings_of,
)


class CutpointTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn each feature into 1 on the positive side of its own cut, and 0 on the other.

    A missing value stays missing, and a feature with no cut becomes a constant. If the criterion
    sets a limit, such as a minimum sensitivity, a feature that cannot meet it is an error.

    Parameters
    ----------
    method, criterion, prevalence, cost_fn, cost_fp, direction, max_cuts
        As in `bayescut.cutpoint`.
    pos_label
        The class that is cut from the rest. By default it is the later of two labels. With more
        than two, each class is cut from the rest and each feature gives a column for each.
    random_state
        The seed of the methods that resample.
    n_jobs
        How many features are cut at once, as in joblib.

    Attributes
    ----------
    rules_
        The `Rule` of each output column.
    classes_
        The sorted labels.

    Examples
    --------
    High values of the first feature mark class 1, and so do low values of the second.

    >>> X, y = [[1, 9], [2, 8], [7, 3], [8, 1]], [0, 0, 1, 1]
    >>> cutter = CutpointTransformer(method="empirical").fit(X, y)
    >>> [rule.condition for rule in cutter.rules_]
    ['x0 >= 5', 'x1 < 6']
    >>> cutter.transform([[9, 9]]).tolist()
    [[1.0, 0.0]]
    """

    def __init__(
        self,
        *,
        method: str | Method = "auto",
        criterion: CriterionLike = "youden",
        prevalence: float | None = None,
        cost_fn: float = 1,
        cost_fp: float = 1,
        direction: Direction = "auto",
        max_cuts: MaxCuts = 1,
        pos_label: Label | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.criterion = criterion
        self.prevalence = prevalence
        self.cost_fn = cost_fn
        self.cost_fp = cost_fp
        self.direction = direction
        self.max_cuts = max_cuts
        self.pos_label = pos_label
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find each feature's cut.

        Parameters
        ----------
        X, y
            The features, as (rows, features), and each row's label. A feature may be NaN.
        sample_weight
            Whole numbers are counts, and others sampling weights.

        Returns
        -------
        CutpointTransformer
            This transformer, fitted.
        """
        checked, y = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite=False)
        self.classes_ = classes_of(y)
        labels, index = self.classes_.tolist(), positive_index(self.classes_, self.pos_label)
        if len(labels) == 2:
            sides = [(labels[index], labels[1 - index])]
        else:
            positives = labels if self.pos_label is None else [labels[index]]
            sides = [(label, f"not {label}") for label in positives]
        targets, weights = (
            {side: y == side[0] for side in sides},
            sample_weights(sample_weight, len(y)),
        )
        work = partial(_fit_feature, targets, weights, settings_of(self))
        features = list(zip(feature_names(self), doubles(checked, X).T, strict=True))
        fitted = map_blocks(work, features, n_jobs=self.n_jobs, description="Cutting")
        self.rules_ = [rule for rules in fitted for rule in rules]
        return self

    def transform(self, X: Any) -> NDArray[np.floating[Any]]:
        """The side of each value: 1, 0, or NaN where it is missing."""
        check_is_fitted(self)
        checked = validate_data(self, X, reset=False, dtype=FLOATS, ensure_all_finite=False)
        sides = np.empty((len(checked), len(self.rules_)), checked.dtype, order="F")
        X = doubles(checked, X)
        for column, rule in enumerate(self.rules_):
            values = X[:, column // self._columns_each]
            sides[:, column] = np.where(np.isnan(values), np.nan, rule.is_positive(values))
        return sides

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The features' names, each followed by its class where there is a column for each."""
        names: NDArray[Any] = super().get_feature_names_out(input_features)
        if self._columns_each == 1:
            return names
        return np.array([f"{name}_{label}" for name in names for label in self.classes_], object)

    @property
    def _columns_each(self) -> int:
        return len(self.rules_) // int(self.n_features_in_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _fit_feature(
    targets: dict[tuple[Label, Label], Bools],
    weights: Floats,
    settings: Settings,
    feature: tuple[str, Floats],
) -> list[Rule]:
    return [fit_rule(*feature, rows, labels, weights, settings) for labels, rows in targets.items()]
