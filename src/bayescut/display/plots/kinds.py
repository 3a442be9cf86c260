"""How a result's kinds of plot are chosen and put together, whatever its outcome."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from bayescut.core.errors import InputError, choose
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import mark_cuts, set_feature_axis
from bayescut.display.plots.side_by_side import draw_subgroups

if TYPE_CHECKING:
    from bayescut.analyses.views.axis import Scale
    from bayescut.analyses.views.cuts import CutViews


@dataclass(frozen=True)
class Kinds:
    """The `drawers` of single plots by kind, and the `panels` of the overview.

    The kinds in `others` do not have the feature along x, and each has its size in inches there.
    """

    drawers: Mapping[str, Callable[[Key, Any], None]]
    others: Mapping[str, tuple[float, float]]
    panels: Sequence[str]

    def _is_along(self, kind: str) -> bool:
        return kind not in (*self.others, "subgroups", "resamples")

    def draw(self, views: CutViews, ax: Axes | None, kind: str, label: str | None = None) -> Axes:
        result = views.result
        choose("kind of plot", kind, dict.fromkeys([*self.drawers, "subgroups", "overview"]))
        if views.scale != "auto" and not self._is_along(kind):
            raise InputError(f"The scale has no effect on the plot '{kind}'. Leave it out.")
        if kind == "overview":
            if ax is not None or label is not None:
                raise InputError(
                    "The overview is a figure of its own. Leave ax out, and label too."
                )
            return self._overview(views)
        if kind == "subgroups":
            if not result.subgroups:
                raise InputError(
                    "There are no subgroups to draw. Give `by` to `cutpoint` or `assess`."
                )
            return draw_subgroups(result.subgroups, ax, result, label)
        ax = style.axes(ax, self.others.get(kind, (6.4, 4.4)))
        key = Key(ax, label, result.marker.feature)
        if key.earlier and self._is_along(kind):
            views = _on_shared_scale(views, ax)
        self.drawers[kind](key, views)
        key.draw()
        return key.ax

    def _overview(self, views: CutViews) -> Axes:
        """The first axes of a figure of lettered panels, two abreast."""
        rows = (len(self.panels) + 1) // 2
        figure = style.sheet((11, 3.8 * rows))
        grid = figure.add_gridspec(rows, 2, hspace=0.06, wspace=0.05)
        for index, (kind, letter) in enumerate(zip(self.panels, ascii_uppercase, strict=False)):
            # In a grid of its own, a panel's text does not narrow the panels in line with it.
            is_apart = kind in ("subgroups", "survival")
            ax = figure.add_subplot(grid[index].subgridspec(1, 1)[0] if is_apart else grid[index])
            ax.spines[["top", "right"]].set_visible(False)
            self.draw(views if self._is_along(kind) else views.on_scale("auto"), ax, kind)
            ax.annotate(letter, (0, 1), (-44, 18), "axes fraction", "offset points", weight="bold")
        return figure.axes[0]


def _on_shared_scale(views: CutViews, ax: Axes) -> CutViews:
    """Densities on a log axis are in other units, so plots that share axes share the scale."""
    scale: Scale = "log" if ax.get_xscale() == "log" else "linear"
    if views.scale not in ("auto", scale):
        raise InputError(f"These axes already hold a plot on a {scale} scale. Leave the scale out.")
    return views if views.axis.log == (scale == "log") else views.on_scale(scale)


def finish(key: Key, views: CutViews, prefix: str = "") -> None:
    """What a plot of curves along the feature ends with."""
    mark_cuts(key, views.result, views.axis)
    set_feature_axis(key, views.axis, prefix + views.result.marker.feature)


def draw_resamples(key: Key, views: CutViews) -> None:
    found, result = views.resampled(), views.result
    colour = key.colour()
    bars = [key.ax.stairs(own, found.edges, fill=True, fc=(colour, 0.45)) for own in found.counts]
    if (drawn := result.resamples) and result.cuts:
        key.add(bars[0], f"the cuts of {drawn.count:,} resamples")
        if found.adjusted is not None:
            lines = [key.ax.stairs(own, found.edges, color=colour) for own in found.adjusted]
            key.add(lines[0], "the posterior draws or adjusted cuts that give the interval")
        if lacking := drawn.no_cut + drawn.other_shape:
            key.remark(f"{lacking:,} with no cut or another shape")
    mark_cuts(key, result, found.axis)
    set_feature_axis(key, found.axis, f"Cut on {result.marker.feature}", "cuts")
    key.ax.set_ylabel("Resamples")
    key.ax.locator_params(axis="y", integer=True)
