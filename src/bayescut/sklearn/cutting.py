"""What the transformer and the classifier share: from their parameters to one feature's rule."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_array

from bayescut.analyses.binary.fallbacks import with_fallbacks
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.settings import Settings
from bayescut.core.errors import InputError, listing
from bayescut.core.limits import MAX_COUNT
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.display.text.floor_wording import floors_text, saturation_text
from bayescut.io.numbers import widen
from bayescut.io.records import Feature, Marker, Rows
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.criteria import as_criterion
from bayescut.outcomes.binary.study import Study
from bayescut.rules.rule import Rule

FLOATS = (np.float64, np.float32)
_PASSED_ON = ("method", "criterion", "prevalence", "cost_fn", "cost_fp", "direction", "max_cuts")


def settings_of(estimator: Any) -> Settings:
    """An estimator's parameters, as the options of `bayescut.cutpoint`."""
    seed = estimator.random_state
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31)
    options = {name: getattr(estimator, name) for name in _PASSED_ON}
    settings = Settings(n_resamples=getattr(estimator, "n_resamples", 0), rng=seed, **options)
    if settings.cost_columns:
        name = next(iter(settings.cost_columns))
        raise InputError(
            f"{name} must be one number here. The fit of a CutpointClassifier takes one for each "
            f"row: fit(X, y, {name}=...)."
        )
    return settings


def classes_of(y: NDArray[Any]) -> NDArray[Any]:
    """The sorted labels, of which there must be two or more."""
    check_classification_targets(y)
    classes: NDArray[Any] = np.unique(y)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {listing(classes.tolist())}. Give rows of two.")
    return classes


def positive_index(classes: NDArray[Any], pos_label: Label | None) -> int:
    """Where the positive class is among the sorted labels: by default, last."""
    labels = classes.tolist()
    if pos_label is not None and pos_label not in labels:
        raise InputError(f"pos_label={pos_label!r} is not one of the labels {listing(labels)}.")
    return len(labels) - 1 if pos_label is None else int(labels.index(pos_label))


def feature_names(estimator: Any) -> list[str]:
    """The names seen in `fit`, or scikit-learn's own: x0, x1 and so on."""
    default = [f"x{i}" for i in range(estimator.n_features_in_)]
    return list(getattr(estimator, "feature_names_in_", default))


def doubles(checked: NDArray[Any], given: Any) -> Floats:
    """The array that scikit-learn made of `given`, with single precision read as its decimals.

    A float32 0.7 is then on the same side of a cut as a float64 0.7, in `fit` and after it.
    """
    values = widen(checked)
    kinds = [str(dtype).lower() for dtype in getattr(given, "dtypes", ())]
    narrow = [i for i, kind in enumerate(kinds) if kind in ("float32", "float[pyarrow]")]
    if narrow and checked.dtype == np.float64:  # in a mixed frame, they were widened bit for bit
        values = values.copy()
        values[:, narrow] = widen(checked[:, narrow].astype(np.float32))
    return values


def sample_weights(given: Any, rows: int) -> Floats:
    """One weight a row, none negative and not all zero."""
    weights: Floats = _check_sample_weight(given, np.empty(rows), ensure_non_negative=True)
    if not weights.any():
        raise InputError("Every sample weight is zero. Give some rows a weight above zero.")
    return weights


def weighting_of(weights: Floats) -> Weighting:
    """Whole numbers repeat their rows, as scikit-learn expects. Others are sampling weights."""
    if np.all(weights == 1):
        return Weighting()
    if np.all(weights == np.floor(weights)) and weights.sum() <= MAX_COUNT:
        return Weighting(counts=weights.astype(np.int32))
    return Weighting(weights=weights)


def row_costs(given: Mapping[str, Any], is_positive: Bools) -> Floats:
    """What a wrong call costs on each row: its cost_fn if it is positive, or else its cost_fp."""
    costs = np.ones(len(is_positive))
    for name, column in given.items():
        if np.shape(column) != is_positive.shape:
            raise InputError(
                f"In fit, {name} takes a cost for each of the {len(costs):,} rows. "
                "Give a single cost when you make the classifier."
            )
        own = is_positive == (name == "cost_fn")
        cells = check_array(column, ensure_2d=False, dtype=FLOATS, ensure_all_finite=False)
        costs[own] = widen(cells[own])
        if len(wrong := np.flatnonzero(~(np.isfinite(costs) & (costs >= 0)))):
            raise InputError(
                f"{name} is {costs[wrong[0]]:g} at the index {wrong[0]}. Give that row a finite "
                "cost of zero or more."
            )
    return costs


def group_codes(groups: Any, rows: int) -> Ints:
    """Each row's group, numbered from zero."""
    if np.shape(groups) != (rows,):
        raise InputError(f"groups must have one label for each of the {rows:,} rows.")
    labels = check_array(groups, ensure_2d=False, dtype=None, input_name="groups")
    codes: Ints = np.unique(labels, return_inverse=True)[1]
    return codes


def marker_of(
    name: str,
    values: Floats,
    is_positive: Bools,
    labels: Sequence[Label],
    weights: Floats,
    **design: Any,
) -> Marker | None:
    """One feature's rows that have a value and a weight; None if they are of one class.

    `labels` is (positive, negative), and `design` has any more fields of their `Weighting`.
    """
    kept = ~np.isnan(values) & (weights > 0)
    values, is_positive = values[kept], is_positive[kept]
    if is_positive.all() or not is_positive.any():
        return None
    rows, weighting = Rows(len(values), len(values)), replace(weighting_of(weights), **design)
    feature = Feature(
        values=values, feature=name, outcome="y", rows=rows, weighting=weighting.of_rows(kept)
    )
    return Marker.of(feature, is_positive, labels[0], labels[1])


def fit_rule(
    name: str,
    values: Floats,
    is_positive: Bools,
    labels: Sequence[Label],
    weights: Floats,
    settings: Settings,
) -> Rule:
    """The rule of one feature alone, with no resamples."""
    if marker := marker_of(name, values, is_positive, labels, weights):
        return fit_result(Study.of(marker), settings).rule
    if noun := as_criterion(settings.criterion).noun:
        raise InputError(f"{name!r} is missing in a whole class, so no cut meets the {noun}.")
    return Rule((), False, name, labels[0], labels[1])


def fit_result(study: Study, settings: Settings) -> Cutpoint:
    """Nobody reads a summary inside a pipeline, so a rule that misses its floor is an error."""
    name = study.marker.feature
    floors = settings.goal(study).criterion.floors  # a fault in the options is not this feature's
    try:
        result = Cutpoint.search(study, settings)
    except InputError as error:
        raise InputError(f"Cannot cut {name!r}. ", *error.args) from error
    if floors and not (result.cuts and all(floor.met(result.table) for floor in floors)):
        hints = [] if result.cuts else [floors_text(with_fallbacks(result, settings))]
        hints += [saturation_text(result) or f"Loosen the {result.goal.criterion.noun}."]
        wanted = " and ".join(map(str, floors))
        raise InputError(" ".join(filter(None, [f"No cut on {name!r} gives {wanted}.", *hints])))
    return result
