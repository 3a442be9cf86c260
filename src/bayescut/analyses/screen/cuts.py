"""The cuts of each scanned feature, by any method and criterion."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.binary.estimation import choice_of, estimate_of
from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.scan import FIGURES, FeatureValues, Scan, is_usable
from bayescut.core.errors import InputError
from bayescut.core.types import Bools
from bayescut.io.numbers import widen
from bayescut.outcomes.binary.study import Study
from bayescut.rules.printing import midpoint

# Why a feature is skipped, by the argument that the refusal of its rows names.
_LACKS: dict[str | None, str] = {
    "cluster": "too few clusters",
    "horizon": "no values on rows followed to the horizon",
    "entry": "too few rows at risk early on",
}


def place_cuts(
    found: Scan, values: FeatureValues, cohort: Cohort, settings: ScreenSettings
) -> NDArray[Any]:
    """Fill in the cuts. Return for each column why the method gave it none, or else None."""
    refusals, to_fit = np.full(len(found), None), is_usable(found)
    if settings.is_scanned:
        with np.errstate(invalid="ignore"):
            found["cut"] = midpoint(found["low"], found["high"])
        to_fit &= np.isinf(found["low"][:, 0]) | np.isinf(found["high"][:, 0])
    for column in np.flatnonzero(to_fit):
        found[[*FIGURES, "cut", "low_is_positive"]][column] = (*[np.nan] * 5, False)
        try:
            _fit(found[column], cohort.study(widen(values[:, column])), settings)
        except InputError as error:
            refusals[column] = str(error)
    return refusals


def _fit(record: np.void, study: Study, settings: ScreenSettings) -> None:
    # A fold may hold fewer clusters than a test needs, but an estimate needs only some costs.
    replace(study.marker.weighting, clusters=None).check(study.marker.is_positive)
    goal = settings.goal(study)
    estimate = estimate_of(study, goal, settings)
    rules = estimate.rules
    record["low_is_positive"] = rules.low_is_positive[0]
    for place, cut in enumerate(rules.first_cuts):
        record["cut"][place] = cut
        record["low"][place], record["high"][place] = study.sample.gap(cut)
    if rules.first_cuts:
        table, deciding = (
            goal.table(*np.ravel(rules.performance(sample.shares_below(rules.cuts))))
            for sample in (study.sample, study.deciding(goal))
        )
        record["sensitivity"], record["specificity"] = table.sensitivity, table.specificity
        record["youden"], record["criterion"] = round(table.youden, 14), goal.value(deciding)
    elif not settings.is_youden:
        raise InputError(choice_of(study, goal, settings.method, estimate).reason)
    elif record["excess"]:
        raise InputError(
            f"The method '{settings.method.name}' finds no cut{side_text(settings)} inside the "
            "data's range, though the observed rows have one. The method 'empirical' gives it."
        )
    else:
        record["youden"] = 0


def skip_lopsided(
    found: Scan, reasons: NDArray[Any], allowed: Bools, settings: ScreenSettings
) -> None:
    """Skip the features with no `allowed` cut, such as a gene that is nearly all zeros."""
    lopsided = is_usable(found) & ~allowed.any(axis=1)
    share = f"{100 * settings.min_share:g}%"
    found["rows"][lopsided] = 0
    reasons[lopsided] = f"nearly all one value, so no cut has {share} of the rows on each side"


def skip_depleted(
    found: Scan, reasons: NDArray[Any], values: FeatureValues, cohort: Cohort
) -> list[int]:
    """Skip the features whose missing values leave too few rows for an analysis.

    Returns those whose missing values leave independent rows of equal weight.
    """
    simple = []
    for column in np.flatnonzero(is_usable(found) & (found["rows"] < len(values))).tolist():
        own = cohort.of_rows(~np.isnan(values[:, column]))
        try:
            own.check()
        except InputError as error:
            found["rows"][column], reasons[column] = 0, _LACKS.get(error.parameter, "no costs")
        else:
            simple += [column] if own.is_simple else []
    return simple


def side_text(settings: ScreenSettings) -> str:
    return "" if settings.direction == "auto" else f" with {settings.direction} values positive"
