"""The columns of a screen's table."""

from collections.abc import Mapping
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.screen.evidence import q_values
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.scan import Scan
from bayescut.outcomes.binary.table import TwoByTwo

TableColumns: TypeAlias = Mapping[str, NDArray[Any]]
# By the number of cuts, and then by whether the lowest region is positive.
_DIRECTIONS = np.array([[None, None], ["higher", "lower"], ["inside", "outside"], [None, None]])


def table_columns(
    names: NDArray[Any],
    found: Scan,
    figures: TableColumns,
    settings: ScreenSettings,
    grades: Mapping[str, tuple[str, ...]],
    is_ordered: bool,
) -> TableColumns:
    """The table of features in order of evidence. An ordered rule has a single direction."""
    columns, low_is_positive = {"feature": names}, found["low_is_positive"].copy()
    for place, cuts in enumerate(found["cut"].T):
        suffix = f"_{place + 1}" if place else ""
        columns[f"cut{suffix}"] = cuts.copy()
        if grades:  # the lowest grade above each cut
            columns[f"grade{suffix}"] = words = np.full(len(names), None)
            for row in np.flatnonzero([name in grades for name in names] & ~np.isnan(cuts)):
                words[row] = grades[names[row]][ceil(cuts[row]) - 1]
    n_cuts = np.count_nonzero(~np.isnan(found["cut"]), axis=1)
    columns["direction"] = _DIRECTIONS[n_cuts.clip(max=1 if is_ordered else 3), 1 * low_is_positive]
    if settings.max_cuts != 1:
        columns |= {"n_cuts": n_cuts, "low_is_positive": low_is_positive}
    columns |= {name: np.array(cells) for name, cells in figures.items()}
    # The running maximum only evens out the last digits of p-values that are ranked as equal.
    q = q_values(p := np.maximum.accumulate(found["p_value"]))
    columns |= {"rows_used": found["rows"].copy(), "p_value": p, "q_value": q}
    return columns | {"discovery": q <= settings.fdr}


def class_figures(found: Scan, settings: ScreenSettings) -> TableColumns:
    """The columns that are of two classes only."""
    columns = {} if settings.is_youden else {"criterion": found["criterion"]}
    columns |= {name: found[name] for name in ("youden", "sensitivity", "specificity")}
    if settings.prevalence:
        table = TwoByTwo(found["sensitivity"], found["specificity"], 1, 1, settings.prevalence)
        columns |= {"ppv": table.ppv, "npv": table.npv}
    n_cuts = np.count_nonzero(~np.isnan(found["cut"]), axis=1)
    is_lower = np.where(n_cuts > 1, found["auc"] < 0.5, found["low_is_positive"] & (n_cuts == 1))
    return columns | {"auc": np.where(is_lower, 1 - found["auc"], found["auc"])}
