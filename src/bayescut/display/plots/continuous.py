"""The plot of a measured outcome."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import finish
from bayescut.display.plots.scored import (
    band_text,
    draw_band,
    draw_scored,
    draw_slices,
    say_figures,
)
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.continuous.views import MeanViews


def draw_means(views: MeanViews, ax: Axes | None, kind: str, label: str | None) -> Axes:
    """Draw one view of a result. See `MeanGroups.plot`."""
    return draw_scored({"means": _means}, {}, views, ax, kind, label)


def _means(key: Key, views: MeanViews) -> None:
    ax, result, found = key.ax, views.result, views.means()
    (x, y), total = views.points(), result.study.observations
    [dots] = ax.plot(x, y, ".", color=key.accent(style.GREY), ms=3, alpha=0.6, mew=0, zorder=1)
    key.add(dots, "the rows" if len(x) == total else f"{len(x):,} of the {total:,} rows")
    slices = draw_slices(key, found.observed, key.colour())
    key.add(slices, f"means of {len(found.observed.x)} slices ({wording.level_text(result)})")
    if found.fitted:
        drawn = draw_band(key, found.fitted, key.accent(style.VERMILION), key.dashes)
        key.add(drawn, band_text(result))
    low, high = views.heights
    pad, values = (high - low) / 20 or abs(high) / 20 or 1, result.study.ordered.values
    ax.set(ylim=(low - pad, high + pad), ylabel=style.literal(result.marker.outcome))
    if hidden := np.count_nonzero((values < low - pad) | (values > high + pad)):
        key.remark(f"outlying outcomes out of view: {hidden:,}")
    if result.outliers.rows:
        key.remark("slices and curve: with outliers moved nearer")
    finish(key, views)
    say_figures(key, result, result.significance.remark)
