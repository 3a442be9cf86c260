"""The demo's figure of the unit square."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.side_by_side import draw_comparison
from bayescut.io.records import Marker

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison


def draw_square(comparisons: Sequence[Comparison[Any]], truth: float) -> Figure:
    """The points with their true line, then each of two features' densities and cuts."""
    figure = style.sheet((15, 5.8))
    panels = figure.subplot_mosaic(
        [["points", "densities 0", "cuts 0"], ["points", "densities 1", "cuts 1"]],
        width_ratios=[1.25, 1, 1],
        gridspec_kw={"wspace": 0.04, "hspace": 0.06},
    )
    for ax in panels.values():
        ax.spines[["top", "right"]].set_visible(False)
    for index, comparison in enumerate(comparisons):
        comparison.first.plot(panels[f"densities {index}"])
        draw_comparison(comparison.results, comparison.skipped, panels[f"cuts {index}"], truth)
    _points(panels["points"], *(comparison.first.marker for comparison in comparisons))
    return figure


def _points(ax: Axes, across: Marker, up: Marker) -> None:
    key = Key(ax)
    for code, label in enumerate((across.negative, across.positive)):
        rows = across.is_positive == code
        colour, marker = key.colour(code), "os"[code]
        dots = ax.scatter(across.values[rows], up.values[rows], 12, colour, marker=marker, lw=0)
        key.add(dots, str(label))
    [line] = ax.plot([0, 1], [1, 0], color=style.INK)
    key.add(line, f"true line: {across.feature} + {up.feature} = 1")
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=across.feature, ylabel=up.feature)
    ax.set_box_aspect(1)
    key.draw()
