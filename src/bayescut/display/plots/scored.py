"""What the plots of every scored outcome share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from bayescut.core.summary import p_text
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import Kinds, draw_resamples
from bayescut.display.plots.marks import mark_cuts, set_feature_axis
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.scored.result import ScoredResult
    from bayescut.analyses.scored.views import Banded, ScoredViews

BAND: dict[str, Any] = {"alpha": 0.15, "linewidth": 0}


def draw_scored(
    drawers: Mapping[str, Callable[[Key, Any], None]],
    others: Mapping[str, tuple[float, float]],
    views: ScoredViews,
    ax: Axes | None,
    kind: str,
    label: str | None,
) -> Axes:
    """Draw one of an outcome's own plots, or a shared one. The first two are as in `Kinds`."""
    panels = views.result.words.plots()
    panels = [own for own in panels if own != "resamples" or "subgroups" not in panels]
    drawers = {**drawers, "statistic": _statistic, "resamples": draw_resamples}
    return Kinds(drawers, others, panels).draw(views, ax, kind, label)


def say_figures(key: Key, result: ScoredResult, test: str) -> None:
    """Put the effect to quote and its p-value in the legend, as a figure may be shown alone.

    `test` is the name of the test, for a stated rule.
    """
    if result.cuts:
        key.remark(result.words.effect_text())
        if result.separates:
            test = test if result.stated is not None else "allowing for the search"
            key.remark(f"{p_text(result.p_value)}, {test}")


def draw_slices(key: Key, found: Banded, colour: str, marker: str = "o") -> Any:
    """A dot for each slice's mean, on a line that is its interval. Returns the dots."""
    key.ax.vlines(found.x, found.low, found.high, color=colour, linewidth=1)
    return key.ax.plot(found.x, found.y, marker, color=colour, markersize=4, linestyle="")[0]


def draw_band(key: Key, curve: Banded, colour: str, dashes: str) -> tuple[Any, Any]:
    """A fitted curve in its band. Returns both."""
    [line] = key.ax.plot(curve.x, curve.y, color=colour, linestyle=dashes)
    return key.ax.fill_between(curve.x, curve.low, curve.high, color=colour, **BAND), line


def band_text(result: ScoredResult) -> str:
    return f"fitted, with a {wording.level_text(result).removesuffix(' CI')} band"


def _statistic(key: Key, views: ScoredViews) -> None:
    ax, found, result = key.ax, views.statistic(), views.result
    [line] = ax.plot(found.x, found.observed, color=key.colour(), lw=1.2, marker=found.marker)
    key.add(line, "on the rows")
    if found.fitted is not None:
        [line] = ax.plot(found.x, found.fitted, "--", color=key.accent(style.VERMILION))
        key.add(line, f"fitted ({result.choice.method})")
    if not np.isnan(found.critical):
        line = ax.axhline(found.critical, color=key.accent(style.GREY), linestyle=":")
        key.add(line, f"p = {1 - result.settings.confidence_level:.2g}, allowing for the search")
    if len(result.cuts) > 1:
        key.remark("each value is that of one cut alone")
    ax.set_ylabel(f"Standardised {result.words.terms(result.study).statistic} statistic")
    ax.update_datalim([(found.axis.high, 0)])
    ax.autoscale(axis="y")
    mark_cuts(key, result, found.axis)
    set_feature_axis(key, found.axis, f"Cut on {result.marker.feature}")
