"""The plots of risk groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FixedLocator, MaxNLocator, StrMethodFormatter

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import finish
from bayescut.display.plots.marks import in_signs, warn_of_noise
from bayescut.display.plots.scored import BAND, band_text, draw_band, draw_scored, say_figures
from bayescut.display.plots.text import LINE, width_of
from bayescut.display.plots.ticks import plain_log_ticks
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.views import RiskViews

_COLOURS = {"low": style.BLUE, "high": style.VERMILION, "intermediate": style.GREEN}
_DASHES = {"low": "--", "intermediate": "-."}  # so that the groups differ in greyscale too


def draw_risk_groups(views: RiskViews, ax: Axes | None, kind: str, label: str | None) -> Axes:
    """Draw one view of a result. See `RiskGroups.plot`."""
    drawers = {"survival": _survival, "hazard": _hazard}
    return draw_scored(drawers, {"survival": (6.4, 5.2)}, views, ax, kind, label)


def _survival(key: Key, views: RiskViews) -> None:
    ax, result, colours = key.ax, views.result, []
    for index, (group, curve) in enumerate(zip(result.groups, views.survival(), strict=True)):
        risk = group.label.split()[0]
        own = _COLOURS.get(risk, style.INK)
        colour = key.colour(index) if key.earlier else style.ORANGE if own in colours else own
        colours.append(colour)
        dashes = _DASHES.get(risk, "-") if colour != style.ORANGE else ":"
        [line] = ax.step(curve.x, curve.y, where="post", color=colour, linestyle=dashes)
        band = ax.fill_between(curve.x, curve.low, curve.high, step="post", color=colour, **BAND)
        ax.plot(*curve.censored, "|", color=colour, markersize=4, markeredgewidth=0.7)
        name = ": ".join(filter(None, [group.label, in_signs(group.condition)]))
        key.add((band, line), name)
    key.colours = colours
    say_figures(key, result, "log-rank test")
    key.remark(f"bands: pointwise {wording.level_text(result)}" if result.cuts else "no cut")
    if result.cuts:
        warn_of_noise(key, result)
    start, end = views.span
    ax.set(xlim=(start, end + (end - start) / 50), ylim=(0, 1.02))
    ax.set_xlabel(style.literal(result.study.time_name))
    competes = result.study.follow_up.competing.any()
    ax.set_ylabel("Cause-specific survival" if competes else "Proportion free of the event")
    _numbers_at_risk(key, views)


def _numbers_at_risk(key: Key, views: RiskViews) -> None:
    """A row of counts for each group under the axis's name, and under any earlier plot's rows."""
    ax, font, groups = key.ax, FontProperties(size="small"), views.result.groups
    if not key.earlier:
        widest = width_of(f"{max(group.rows for group in groups):,}00", font)
        bins = int(np.clip(0.55 * key.panel.place()[0] / widest, 2, 6))
        ticks = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]).tick_values(*views.span)
        ax.xaxis.set_major_locator(FixedLocator([t for t in ticks if t >= views.span[0]]))
        if 1 <= views.span[1] < 1e8:
            ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    times = [time for time in ax.get_xticks() if time <= ax.get_xlim()[1]]
    counts, step = views.at_risk(times), LINE * font.get_size_in_points()
    above = sum(len(earlier.colours) for earlier in key.earlier)
    left = width_of(f"{counts.max():,}", font) / 2 + 8

    def write(text: str, x: float | None, row: int, **look: Any) -> None:
        """With no x, the text ends just left of the table."""
        place = ("axes fraction" if x is None else "data", ax.xaxis.label)
        offset = -left if x is None else 0, -(row + 1) * step
        look |= {"ha": "right" if x is None else "center", "size": "small"}
        ax.annotate(
            text, (x or 0, 0), offset, place, "offset points", annotation_clip=False, **look
        )

    if not key.earlier:
        write("At risk", None, 0, weight="bold")
    for row, (group, own) in enumerate(zip(groups, counts, strict=True), start=above + 1):
        colour = key.colours[row - above - 1]
        write(group.label.removesuffix(" risk"), None, row, color=colour)
        for time, count in zip(times, own, strict=True):
            write(f"{count:,}", time, row, color=colour)
    key.panel.below = (above + len(groups) + 1.5) * step


def _hazard(key: Key, views: RiskViews) -> None:
    ax, found, colour = key.ax, views.hazard(), key.colour()
    level, bins, curve = wording.level_text(views.result), found.observed, found.fitted
    ax.set_yscale("log")
    ax.axhline(1, color=style.GREY, linestyle=":", linewidth=1)
    low, high = found.view
    ax.vlines(bins.x, bins.low.clip(low), bins.high.clip(max=high), color=colour, linewidth=1)
    [dots] = ax.plot(bins.x, np.where(bins.y > 0, bins.y, np.nan), "o", color=colour, markersize=4)
    key.add(dots, f"{len(bins.x)} slices of the rows ({level})")
    if not bins.y.all():
        key.remark("a slice with no events has no dot")
    if curve:
        drawn = draw_band(key, curve, key.accent(style.VERMILION), key.dashes)
        key.add(drawn, band_text(views.result))
    ax.set(ylim=(low, high), ylabel="Relative hazard (log scale)")
    plain_log_ticks(ax.yaxis, high / low)
    finish(key, views)
