"""The plots of risk groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FixedLocator, MaxNLocator, StrMethodFormatter

from bayescut.core.summary import p_text
from bayescut.display import risk_wording, wording
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import Kinds, draw_resamples, finish
from bayescut.display.plots.marks import in_signs, mark_cuts, set_feature_axis, warn_of_noise
from bayescut.display.plots.text import LINE, width_of
from bayescut.display.plots.ticks import plain_log_ticks

if TYPE_CHECKING:
    from bayescut.analyses.risk_groups.result import RiskGroups
    from bayescut.analyses.risk_groups.views import RiskViews

_COLOURS = {"low": style.BLUE, "high": style.VERMILION, "intermediate": style.GREEN}
_DASHES = {"low": "--", "intermediate": "-."}  # so that the groups differ in greyscale too
_BAND: dict[str, Any] = {"alpha": 0.15, "linewidth": 0}


def draw_risk_groups(views: RiskViews, ax: Axes | None, kind: str, label: str | None) -> Axes:
    """Draw one view of a result. See `RiskGroups.plot`."""
    drawers = {
        "survival": _survival,
        "hazard": _hazard,
        "statistic": _statistic,
        "resamples": draw_resamples,
    }
    panels = risk_kinds(views.result)
    panels = [own for own in panels if own != "resamples" or "subgroups" not in panels]
    return Kinds(drawers, {"survival": (6.4, 5.2)}, panels).draw(views, ax, kind, label)


def risk_kinds(result: RiskGroups) -> list[str]:
    """The single plots that have something to show for this result."""
    lowest, highest = result.sample.range
    shown = {
        "survival": True,
        "hazard": lowest < highest,
        "statistic": lowest < highest,
        "resamples": result.resamples,
        "subgroups": result.subgroups,
    }
    return [kind for kind, is_shown in shown.items() if is_shown]


def _survival(key: Key, views: RiskViews) -> None:
    ax, result, colours = key.ax, views.result, []
    for index, (group, curve) in enumerate(zip(result.groups, views.survival(), strict=True)):
        risk = group.label.split()[0]
        own = _COLOURS.get(risk, style.INK)
        colour = key.colour(index) if key.earlier else style.ORANGE if own in colours else own
        colours.append(colour)
        dashes = _DASHES.get(risk, "-") if colour != style.ORANGE else ":"
        [line] = ax.step(curve.x, curve.y, where="post", color=colour, linestyle=dashes)
        band = ax.fill_between(curve.x, curve.low, curve.high, step="post", color=colour, **_BAND)
        ax.plot(*curve.censored, "|", color=colour, markersize=4, markeredgewidth=0.7)
        name = ": ".join(filter(None, [group.label, in_signs(group.condition)]))
        key.add((band, line), name)
    key.colours = colours
    _say_figures(key, result)
    start, end = views.span
    ax.set(xlim=(start, end + (end - start) / 50), ylim=(0, 1.02))
    ax.set_xlabel(style.literal(result.study.time_name))
    competes = result.study.follow_up.competing.any()
    ax.set_ylabel("Cause-specific survival" if competes else "Share free of the event")
    _numbers_at_risk(key, views)


def _say_figures(key: Key, result: RiskGroups) -> None:
    """A figure travels alone, so it carries the honest ratio and p-value."""
    if not result.cuts:
        key.remark("no cut")
        return
    key.remark(risk_wording.ratio_text(result))
    if result.separates:
        test = "log-rank test" if result.stated is not None else "allowing for the search"
        key.remark(f"{p_text(result.p_value)}, {test}")
    key.remark(f"bands: pointwise {wording.level_text(result)}")
    warn_of_noise(key, result)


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


def _statistic(key: Key, views: RiskViews) -> None:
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
    ax.set_ylabel("Standardised log-rank statistic")
    ax.update_datalim([(found.axis.high, 0)])
    ax.autoscale(axis="y")
    mark_cuts(key, result, found.axis)
    set_feature_axis(key, found.axis, f"Cut on {result.marker.feature}")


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
        shade = key.accent(style.VERMILION)
        [line] = ax.plot(curve.x, curve.y, color=shade, linestyle=key.dashes)
        band = ax.fill_between(curve.x, curve.low, curve.high, color=shade, **_BAND)
        key.add((band, line), f"fitted, with a {level.removesuffix(' CI')} band")
    ax.set(ylim=(low, high), ylabel="Relative hazard (log scale)")
    plain_log_ticks(ax.yaxis, high / low)
    finish(key, views)
