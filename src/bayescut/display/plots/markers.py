"""Markers on the same rows: their ROC curves, and the intervals of their differences."""

from __future__ import annotations

import math
from itertools import cycle
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from bayescut.core.errors import choose
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.text import marker_wording, wording
from bayescut.display.text.accuracy_tables import with_interval

if TYPE_CHECKING:
    from bayescut.analyses.markers.result import MarkerComparison

_MOST_BANDS = 6  # more would hide the curves


def draw_markers(found: MarkerComparison, ax: Axes | None, kind: str, label: str | None) -> Axes:
    drawers = {"roc": (_roc, (6.0, 5.6)), "differences": (_differences, (7.2, 3.4))}
    draw, size = choose("kind of plot", kind, drawers)
    key = Key(style.axes(ax, size), label, found.first.marker.outcome)
    draw(key, found)
    key.draw()
    return key.ax


def _roc(key: Key, found: MarkerComparison) -> None:
    ax, level = key.ax, wording.level_text(found.first)
    style.set_roc_axes(ax)
    looks = zip(found.results.items(), cycle(("-", "--", "-.")), cycle("osD^vPX"))
    has_bands = len(found.results) <= _MOST_BANDS
    for index, ((name, result), dashes, shape) in enumerate(looks):
        curve, colour, table = found.roc(name), key.colour(index), result.table
        if has_bands:
            ax.fill_between(curve.along, curve.low, curve.high, color=colour, alpha=0.15, lw=0)
        [line] = ax.plot(curve.x, curve.y, color=colour, linestyle=dashes)
        auc = found.metrics[name]["auc"]
        text = f"{name}: AUC {wording.figure(auc.apparent)} ({level} {wording.span(auc.interval)})"
        if not result.cuts:
            key.add(line, f"{text}; no cut")
            continue
        point = 1 - table.specificity, table.sensitivity
        [dot] = ax.plot(*point, shape, color=colour, markeredgecolor=style.INK, ms=7, zorder=3)
        doubt = "" if result.separates else ", which may be chance"
        key.add((line, dot), f"{text}; {result.rule.condition}{doubt}")
    if has_bands:
        key.add(Patch(color=style.GREY, alpha=0.3, lw=0), f"pointwise {level}")
    key.remark(marker_wording.headline(found))


def _differences(key: Key, found: MarkerComparison) -> None:
    """For one pair, every measure. For more, the AUC of each pair."""
    ax, colour = key.ax, key.colour()
    rows = [(f"{a} \N{MINUS SIGN} {b}", own["auc"]) for (a, b), own in found.differences.items()]
    subject = "Difference in AUC"
    if len(rows) == 1:
        subject, [measures] = rows[0][0], found.differences.values()
        rows = [(title, measures[name]) for name, title in marker_wording.MEASURES.items()]
    figures = [with_interval(own.estimate, own.interval) for _, own in rows]
    ax.axvline(0, color=style.GREY, linestyle=":", linewidth=1)
    for y, (_, own) in zip(key.rows([name for name, _ in rows], figures), rows, strict=True):
        if not math.isnan(own.p_value):
            ax.plot(own.interval, [y, y], color=colour)
        ax.plot(own.estimate, y, "o", color=colour)
    level = wording.level_text(found.first)
    key.add(Line2D([], [], color=colour, marker="o"), f"difference on these rows, with its {level}")
    ax.set_xlabel(style.literal(subject))
