"""The sliders' figures as text. The page's script only looks them up."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from bayescut.core.types import Floats
from bayescut.display.report import tables
from bayescut.display.report.page import Widget
from bayescut.display.text.cutpoint_wording import confusion_table
from bayescut.display.text.wording import figure
from bayescut.outcomes.binary.table import METRICS

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint

_BY_PREVALENCE = ("ppv", "npv", "accuracy")
_BESIDE_THE_PLOT = 34  # characters of the 2x2 table. A wider one goes under the plot.


def sliders(result: Cutpoint) -> Widget:
    """A slider for each cut, the prevalence and the cost ratio, starting at the result's own."""
    found, marker = result.views.sliders(), result.marker
    rows, share = sum(result.sample.unweighted.sizes), result.sample.class_shares[1]
    data = {
        "feature": marker.feature,
        "stops": found.stops,
        "lowIsPositive": found.low_is_positive,
        "positions": found.positions.tolist(),
        "rules": [rule.naming(marker.outcome) for rule in found.rules],
        "figures": {
            n: _texts(getattr(found.tables[0], n)) for n in METRICS if n not in _BY_PREVALENCE
        },
        "prevalences": [
            {
                "text": f"{100 * prevalence:.3g}%",
                "rows": f"The {rows:,} rows used"
                if prevalence == share and result.sample.is_simple
                else f"Expected of {rows:,} rows at this prevalence",
                "figures": {name: _texts(getattr(table, name)) for name in _BY_PREVALENCE}
                | {name: _texts(getattr(table, name), _count) for name in ("tp", "fn", "fp", "tn")},
                "costs": list(map(_texts, costs)),
                "cheapest": cheapest.tolist(),
            }
            for prevalence, table, costs, cheapest in zip(
                found.prevalences, found.tables, found.costs, found.cheapest, strict=True
            )
        ],
        "ratios": [f"1 : {1 / r:.3g}" if r < 1 else f"{r:.4g} : 1" for r in found.ratios],
    }
    counts = confusion_table(result)
    values = {
        "data": data,
        "prevalence": found.prevalences.index(result.table.prevalence),
        "ratio": found.ratios.index(result.goal.cost_fn / result.goal.cost_fp),
        "metrics": METRICS,
        "table": counts,
        "is_wide": tables.width(counts) > _BESIDE_THE_PLOT,
        "is_thinned": len(found.stops) - 2 < len(result.sample.tally.gaps),
    }
    return Widget("sliders", values)


def _count(rows: float) -> str:
    return f"{rows:,.1f}".removesuffix(".0")


def _texts(values: Floats, write: Callable[[float], str] = figure) -> str:
    """A figure for each rule. Joined by spaces, they take less room in the page than a list."""
    return " ".join(map(write, np.asarray(values).tolist()))
