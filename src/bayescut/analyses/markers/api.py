"""`compare_markers`, the way in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from bayescut.analyses.binary.fallbacks import with_fallbacks
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.markers.options import PairOptions
from bayescut.analyses.markers.pairing import Areas, Pair, differences_of, paired_studies
from bayescut.analyses.markers.result import MarkerComparison, find_name
from bayescut.analyses.settings import Settings
from bayescut.core.errors import InputError
from bayescut.core.limits import MAX_MARKERS
from bayescut.core.options import documented, sort_options
from bayescut.core.progress import track
from bayescut.io.markers import load_markers, require_two_classes
from bayescut.io.records import Marker
from bayescut.io.roles import RowOptions
from bayescut.outcomes.binary.study import Study

_OPTIONS = RowOptions, Settings, PairOptions


@documented(*_OPTIONS)
def compare_markers(X: Any, y: Any, *, data: Any = None, **options: Any) -> MarkerComparison:
    """Find the cut of each of several markers on the same rows, and test how they differ.

    Areas under the ROC curves are compared by DeLong's test. For sensitivity, specificity and the
    Youden index, every cut is chosen again in each of the resamples, which the markers share.

    Parameters
    ----------
    X
        Two or more markers: a list of names in `data` or of arrays, or a table of markers alone.
        A row that lacks any of them is left out, and counted.
    y
        An outcome of two classes, or a `Survival` with a horizon.
    data
        A pandas, polars or pyarrow table, a file's path, or a `File` with reading options.
    {options}

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> y = np.arange(300) < 100
    >>> found = compare_markers({"new": rng.normal(2 * y), "old": rng.normal(y)}, y)
    >>> auc = found.difference("new", "old")["auc"]
    >>> auc.interval[0] > 0, auc.p_value < 0.001
    (True, True)
    """
    require_two_classes(y, "A comparison of markers rests on their ROC curves")
    rows, settings, compared = sort_options(options, *_OPTIONS)
    markers = load_markers(X, y, data=data, **vars(rows), **settings.cost_columns)
    _check_markers(markers)
    given = markers[0].given  # no call on one marker gives its result, which rests on the others
    markers = [replace(marker, given={}) for marker in markers]
    settings, names = settings.without_columns(), [marker.feature for marker in markers]
    pairs = _pairs(names, compared.reference)
    if settings.n_resamples:
        studies = paired_studies(markers, settings.rng)
    else:
        studies = [Study.of(marker) for marker in markers]
    results, areas = {}, {}
    for name, study in track(zip(names, studies, strict=True), len(names), "Markers"):
        try:
            results[name] = with_fallbacks(Cutpoint.search(study, settings), settings)
        except InputError as error:
            raise InputError(f"For {name!r}: ", *error.args) from error
        areas[name] = Areas.of(study, settings.direction, compared.region)
    return MarkerComparison(
        results=results,
        directions={name: "higher" if own.higher else "lower" for name, own in areas.items()},
        metrics={name: own.metrics(results[name]) for name, own in areas.items()},
        differences=differences_of(pairs, results, areas),
        options=compared,
        given=given,
    )


def _check_markers(markers: Sequence[Marker]) -> None:
    if len(markers) < 2:
        raise InputError("Give two or more markers to compare. For one, find its cut alone.")
    if len(markers) > MAX_MARKERS:
        raise InputError(
            f"There are {len(markers):,} markers, past the limit of {MAX_MARKERS} that are "
            "compared pair by pair. Rank many markers with screen."
        )
    for marker in markers:
        if marker.values.min() == marker.values.max():
            raise InputError(
                f"{marker.feature!r} has one value in all the {marker.rows.used:,} rows that have "
                "every marker, so it has no cut to compare. Leave it out."
            )


def _pairs(names: Sequence[str], reference: str | None) -> list[Pair]:
    if reference is None:
        return list(combinations(names, 2))
    reference = find_name(reference, names)
    return [(name, reference) for name in names if name != reference]
