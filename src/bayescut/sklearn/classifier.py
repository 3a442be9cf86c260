"""A cut on one feature, or on another estimator's score."""

from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import get_tags, indexable
from sklearn.utils.validation import (
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from bayescut.analyses.binary.fallbacks import with_fallbacks
from bayescut.analyses.settings import Settings
from bayescut.core.blocks import blocks
from bayescut.core.errors import InputError, choose, listing, whole_number
from bayescut.core.types import Bools, Direction, Floats, Label
from bayescut.engine.search import largest, reaches, running_sums
from bayescut.io.records import Marker
from bayescut.outcomes.binary.criteria import CriterionLike
from bayescut.outcomes.binary.goal import MaxCuts
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.significance import youden_scores
from bayescut.outcomes.binary.study import Study
from bayescut.sklearn.cutting import (
    FLOATS,
    classes_of,
    doubles,
    feature_names,
    fit_result,
    group_codes,
    marker_of,
    positive_index,
    row_costs,
    sample_weights,
    settings_of,
    weighting_of,
)
from bayescut.sklearn.scoring import RESPONSES, ScoreReader
from bayescut.sklearn.wrapper import EstimatorWrapper


class CutpointClassifier(ClassifierMixin, EstimatorWrapper):  # type: ignore[misc]
    """A two-class classifier that thresholds one feature, or another classifier's score.

    Parameters
    ----------
    estimator
        The classifier whose score is cut. The cut is found on scores of held-out rows, and the
        classifier is then fitted to all rows.
    feature
        Without an estimator, the column to cut, by name or position. By default, the one with the
        highest Youden index.
    method, criterion, prevalence, cost_fn, cost_fp, direction, max_cuts
        As in `bayescut.cutpoint`. For a score, the direction "auto" is "higher".
    pos_label
        The positive class. By default, the later of the two labels.
    cv
        The folds that give the held-out scores, as in scikit-learn, or a proportion of rows to hold
        out once. "prefit" takes the estimator as it is: `fit` then needs rows that it has not seen.
    response_method
        The score: "decision_function", "predict_proba", or "auto" for the first that exists.
    n_resamples
        The number of bootstrap resamples, for the threshold's interval and the validated metrics.
        0 leaves those out, which is quicker.
    store_result
        Whether to keep `result_`, which holds every row's score and label.
    n_jobs
        How many folds are fitted at once, as in joblib.
    random_state
        The seed of the resamples, and of the choice of rows where `cv` is a proportion.

    Attributes
    ----------
    rule_
        The `Rule`, on the feature or on the positive class's score, whose scale it names.
    threshold_, threshold_interval_
        The rule's cut and its 95% interval, on that scale. NaN unless it has exactly one cut.
    metrics_
        As `Cutpoint.metrics`, on the held-out scores: `metrics_["recall"].validated`.
    result_
        With `store_result`, the `Cutpoint`, which prints, plots and writes a report.
    estimator_, feature_
        The fitted estimator, or else the position of the feature.
    classes_
        The sorted labels.

    Examples
    --------
    The second column separates the classes, so it is the one that is cut.

    >>> X, y = [[5, 1], [3, 2], [4, 7], [6, 8]], ["ill", "ill", "well", "well"]
    >>> print(CutpointClassifier(method="empirical", pos_label="ill").fit(X, y).rule_)
    ill if x1 < 5, otherwise well
    """

    # Under metadata routing these have one meaning, and so need no `set_fit_request`.
    __metadata_request__fit: ClassVar = {"groups": True, "cost_fn": True, "cost_fp": True}

    def __init__(
        self,
        estimator: Any = None,
        *,
        feature: str | int | None = None,
        method: str | Method = "auto",
        criterion: CriterionLike = "youden",
        prevalence: float | None = None,
        cost_fn: float = 1,
        cost_fp: float = 1,
        direction: Direction = "auto",
        max_cuts: MaxCuts = 1,
        pos_label: Label | None = None,
        cv: Any = 5,
        response_method: Literal["auto", "decision_function", "predict_proba"] = "auto",
        n_resamples: int = 200,
        store_result: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.feature = feature
        self.cv = cv
        self.response_method = response_method
        self.method, self.criterion, self.prevalence = method, criterion, prevalence
        self.cost_fn, self.cost_fp = cost_fn, cost_fp
        self.direction, self.max_cuts = direction, max_cuts
        self.pos_label = pos_label
        self.n_resamples, self.store_result, self.n_jobs = n_resamples, store_result, n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        cost_fn: Any = None,
        cost_fp: Any = None,
        **params: Any,
    ) -> Self:
        """Find the threshold, and fit the estimator if there is one.

        Parameters
        ----------
        X, y
            The features, as (rows, features), and each row's label.
        sample_weight
            Whole numbers are counts, and others sampling weights. The estimator gets them too.
        groups
            Each row's group, such as its patient. A group stays in one fold, and the intervals
            allow for the correlation within it.
        cost_fn, cost_fp
            For the criterion "bayes": each row's cost of a false negative, or of a false positive.
            It multiplies the parameter of the same name.
        **params
            For the estimator's `fit`. With metadata routing, each goes where it is requested.

        Returns
        -------
        CutpointClassifier
            This classifier, fitted.
        """
        settings = settings_of(self)
        self._check_parameters(params)
        costs = _given(cost_fn=cost_fn, cost_fp=cost_fp)
        replace(settings, **costs)  # raises if they would have no effect
        X, y = self._checked(X, y)
        is_positive = y == self.classes_[self._positive]
        weights = sample_weights(sample_weight if self._takes_weights() else None, len(y))
        if len(np.unique(is_positive[weights > 0])) < 2:
            raise InputError("Only one class has any weight. Give weight to rows of both.")
        design = _given(
            costs=row_costs(costs, is_positive) if costs else None,
            clusters=None if groups is None else group_codes(groups, len(y)),
        )
        labels = self.classes_[[self._positive, 1 - self._positive]].tolist()
        if self.estimator is None:
            self.feature_ = self._choose_feature(X, is_positive, weights)
            name, values = feature_names(self)[self.feature_], X[:, self.feature_]
            rows: Any = slice(None)
        else:
            params |= _given(sample_weight=sample_weight, groups=groups) | costs
            values, rows = self._fit_estimator(X, y, design.get("clusters"), params, settings.rng)
            name = self._reader.scale(self.estimator_, X, len(y), labels[0])
            if self.direction == "auto" and self.max_cuts == 1:
                settings = replace(settings, direction="higher")
            if not isinstance(rows, slice) and np.bincount(rows).max() > 1:
                design.setdefault("clusters", np.arange(len(y)))  # a row's scores are alike
        names = {name: name for name in costs} | (
            {"cluster": "groups"} if "clusters" in design else {}
        )
        design = {role: cells[rows] for role, cells in design.items()}
        marker = marker_of(
            name, values, is_positive[rows], labels, weights[rows], names=names, **design
        )
        if marker is None:
            raise InputError("The rows that were held out are of one class. Use stratified folds.")
        self._cut(marker, settings.for_rows(weighting_of(weights).count(weights > 0)))
        return self

    def _checked(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        """The input, once its features and classes are noted."""
        if self.estimator is None:
            checked, y = validate_data(self, X, y, dtype=FLOATS)
            X = doubles(checked, X)
        else:
            X, y = indexable(*validate_data(self, X, y, skip_check_array=True))
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        self.classes_ = classes_of(y)
        if len(labels := self.classes_.tolist()) > 2:
            raise InputError(
                f"Only binary classification is supported, and y has the labels {listing(labels)}. "
                "Use OneVsRestClassifier, or KernelNB."
            )
        self._positive = positive_index(self.classes_, self.pos_label)
        self._reader = ScoreReader(self.response_method, self._positive)
        return X, y

    def _cut(self, marker: Marker, settings: Settings) -> None:
        """Find the rule, and keep what is known of it."""
        if marker.weighting.clusters is not None:
            try:
                marker.weighting.check(marker.is_positive)
            except InputError:  # too few groups for an interval, though enough for a cut
                marker = replace(marker, weighting=replace(marker.weighting, clusters=None))
                settings = replace(settings, n_resamples=0)
        result = fit_result(Study.of(marker), settings)
        self.rule_, self.metrics_, is_one = result.rule, result.metrics, len(result.cuts) == 1
        self.threshold_ = result.cut if is_one else np.nan
        self.threshold_interval_ = result.intervals[0] if is_one else (np.nan, np.nan)
        if self.store_result:
            self.result_ = with_fallbacks(result, settings)
        elif hasattr(self, "result_"):
            del self.result_

    def predict(self, X: Any) -> NDArray[Any]:
        """The label that the rule gives each row."""
        is_later = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[is_later.astype(int)]
        return labels

    def decision_function(self, X: Any) -> Floats:
        """The distance from the nearest cut: above zero where `classes_[1]` is predicted."""
        check_is_fitted(self, "rule_")
        if self.estimator is None:
            checked = validate_data(self, X, reset=False, dtype=FLOATS)
            values = doubles(checked, X)[:, self.feature_]
        else:
            values = self._reader(self.estimator_, X)
        distance = np.ones(len(values))
        if self.rule_.cuts:
            distance = np.abs(values[:, None] - self.rule_.cuts).min(axis=1)
        is_later = self.rule_.is_positive(values) == bool(self._positive)
        return np.where(is_later, np.maximum(distance, np.finfo(float).tiny), -distance)

    def _check_parameters(self, params: dict[str, Any]) -> None:
        choose("response_method", self.response_method, RESPONSES)
        if self.estimator is not None and self.feature is not None:
            raise InputError("A cut is on an estimator's score or on a feature. Give only one.")
        # scikit-learn's own checks hand a list of splits to any estimator that has a cv.
        has_folds = self.cv != 5 and not isinstance(self.cv, list)
        if self.estimator is None and (self.response_method != "auto" or has_folds):
            raise InputError(
                "cv and response_method concern an estimator's score. "
                "Give an estimator, or leave them out."
            )
        if params and (self.estimator is None or self._is_prefit):
            raise InputError(f"No estimator is fitted, so {listing(params)} would have no effect.")

    def _choose_feature(self, X: Floats, is_positive: Bools, weights: Floats) -> int:
        if isinstance(self.feature, str):
            places = {name: i for i, name in enumerate(feature_names(self))}
            return choose("feature", self.feature, places)
        if self.feature is not None:
            return whole_number("feature", self.feature, -X.shape[1], X.shape[1] - 1) % len(X.T)
        indexes = []
        for part in blocks(X.shape[1], len(X)):
            order = np.argsort(X[:, part].T)
            is_cut = np.diff(np.take_along_axis(X[:, part].T, order, 1), append=-np.inf) > 0
            sums = running_sums(youden_scores(weights, is_positive)[order])
            indexes.append(largest(sums * is_cut, self.direction))
        return int(reaches(np.concatenate(indexes)[None]).argmax())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        if self.estimator is not None:
            tags.input_tags = replace(get_tags(self.estimator).input_tags, pairwise=False)
        return tags


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
