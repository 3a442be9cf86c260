"""`cutpoint`: the search for the best cut of one marker, for any kind of outcome."""

from dataclasses import replace
from typing import Any

from bayescut.analyses.binary.fallbacks import with_fallbacks
from bayescut.analyses.binary.grey_zone import find_grey_zone, grey_floors
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.kinds import KIND_OPTIONS, TWO_CLASSES, kind_of, own_options
from bayescut.analyses.settings import Further, Settings
from bayescut.analyses.subgroups import with_subgroups
from bayescut.core.options import documented, sort_options
from bayescut.io.inputs import load_marker
from bayescut.io.roles import RowOptions
from bayescut.outcomes.binary.methods.catalogue import as_method
from bayescut.outcomes.binary.study import Study

_OPTIONS = RowOptions, Settings, Further


@documented(*_OPTIONS, *KIND_OPTIONS)
def cutpoint(x: Any, y: Any, *, data: Any = None, **options: Any) -> Any:
    """Find the best cut of a marker, with its confidence interval and validated performance.

    Let f1 and f0 be the marker's densities in the positive and the negative class. By the criterion
    "youden" the best cut is where they cross. By "bayes" it is where
    `prevalence * cost_fn * f1(x) = (1 - prevalence) * cost_fp * f0(x)`.

    Parameters
    ----------
    x, y
        The marker and an outcome of two classes: arrays or series, or column names in `data`.
        Any other outcome is an object: `Survival`, `Ordered`, `Continuous` or `Benefit`.
    data
        A pandas, polars or pyarrow table, a file's path, or a `File` with reading options.
    {options}

    Returns
    -------
    Cutpoint
        Print it for a summary. The other outcomes give `RiskGroups` (with no horizon),
        `OrderedCuts`, `MeanGroups` and `TreatmentRule`.

    Raises
    ------
    InputError
        With the cause and the fix.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(1)
    >>> y = np.repeat(["NR", "R"], 200)
    >>> x = rng.normal(np.where(y == "R", 12, 8), 2)  # the true cut is 10
    >>> result = cutpoint(x, y, positive="R")
    >>> [(low, high)] = result.intervals
    >>> result.rule.direction, low < 10 < high, result.p_value < 0.001
    ('higher', True, True)
    """
    kind, options = kind_of(y), own_options(y, options)
    if kind is not TWO_CLASSES:
        kind.check_method(as_method(options.get("method", Settings.method)).name)
        return kind.module.search(x, y, data, options)
    rows, settings, further = sort_options(options, *_OPTIONS)
    floors = grey_floors(further.grey_zone)
    marker = load_marker(x, y, data=data, by=further.by, **vars(rows), **settings.cost_columns)
    settings = settings.without_columns()
    result = with_fallbacks(Cutpoint.search(Study.of(marker), settings), settings)
    if floors:
        result = replace(result, grey_zone=find_grey_zone(result, settings, floors))
    return with_subgroups(result, settings)
