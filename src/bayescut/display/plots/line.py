"""A boundary on one feature: the classes' densities, the cuts, and the errors between them."""

from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from bayescut.core.types import Floats, Ints, Label
from bayescut.display.plots import style
from bayescut.display.plots.key import Key

if TYPE_CHECKING:
    from bayescut.boundaries.tracing.line import LineBoundary, Shading

_HATCHES = ("////", "\\\\\\\\", "....", "xxxx")
_STRIP, _RUG = 0.045, 0.03  # heights, as shares of the axes
_MOST_NAMED = 4  # cuts


def plot_line(
    edge: "LineBoundary",
    ax: Axes | None,
    classes: Sequence[Label],
    values: Floats | None,
    codes: Ints | None,
    shading: "Shading | None",
    *,
    regions: bool | None = None,
    legend: bool = True,
    title: str = "",
    **line: Any,
) -> Axes:
    """Draw cuts on a line. A further plot on the same axes adds only its cuts."""
    key = Key(ax := style.axes(ax, (6.4, 4.4 if shading else 2.8)), line.pop("label", None))
    colours = dict(zip(classes, style.class_colours(classes), strict=True))
    ax.set(xlim=edge.window, xlabel=style.literal(edge.feature))
    if not key.earlier if regions is None else regions:
        rows = 0 if values is None else 1 if codes is None else min(len(classes), 6)
        if shading:
            assert edge.truth is not None
            _densities(key, shading, {c: colours[c] for c in edge.truth.classes}, rows, legend)
        else:
            ax.set_yticks([])
            for label, colour in colours.items():
                key.add(Patch(facecolor=to_rgba(colour, 0.45)), str(label))
        _calls(key, edge, colours, _STRIP if shading else 1)
        if values is not None:
            _rugs(ax, values, codes, list(colours.values()), _RUG if shading else 0.5 / rows)
    # Where the legend is left to a figure of several panels, its entries give no figures.
    _cuts(key, edge, line, legend)
    key.title = style.literal(title)
    key.draw(legend=legend, keep_view=True)
    return ax


def _densities(
    key: Key, shading: "Shading", colours: dict[Label, str], rugs: int, has_figures: bool
) -> None:
    ax, x = key.ax, shading.x
    # A pole would flatten the rest: the view then ends near what is exceeded on 1% of the width.
    top = shading.heights.max() or 1
    even = np.interp(np.linspace(x[0], x[-1], 1000), x, shading.heights.max(axis=0))
    if not shading.is_discrete and 0 < 5 * (usual := np.quantile(even, 0.99)) < top:
        top = 1.5 * usual
        key.remark("a narrow peak runs off the top")
    heights = np.minimum(shading.heights, 2 * top)
    if shading.is_discrete:  # each value is a step of width 1, so that areas are probabilities
        x = (x[:, None] + [-0.5, -0.5, 0.5, 0.5]).ravel()
        heights = (heights[:, :, None] * [0, 1, 1, 0]).reshape(len(heights), -1)
    is_missed = shading.is_missed.repeat(len(x) // len(shading.x), axis=1)
    looks = zip(colours.items(), cycle(style.DASHES), cycle(_HATCHES))
    for code, ((label, colour), dashes, hatch) in enumerate(looks):
        shade: dict[str, Any] = {"facecolor": to_rgba(colour, 0.3), "edgecolor": colour}
        shade |= {"hatch": hatch, "linewidth": 0}
        ax.fill_between(x, heights[code], where=is_missed[code], **shade)
        key.add(ax.plot(x, heights[code], color=colour, linestyle=dashes)[0], str(label))
        area = f": {shading.areas[code]:.3g}" if has_figures else ""
        key.add(Patch(**shade), f"{label} called wrongly{area}")
    ax.set_ylim(-1.2 * _RUG * rugs * top, 1.12 * top)
    ax.set_ylabel(shading.meaning)


def _calls(key: Key, edge: "LineBoundary", colours: dict[Label, str], height: float) -> None:
    """A strip along the top, in the colour of the class that is called."""
    ends = np.clip([-np.inf, *edge.cuts, np.inf], *edge.window)
    spans = [(low, high - low) for low, high in pairwise(ends)]
    tints = [to_rgba(colours[call], 0.45 if height < 1 else 0.2) for call in edge.calls]
    along = key.ax.get_xaxis_transform()
    key.ax.broken_barh(spans, (1 - height, height), facecolors=tints, transform=along, zorder=0)
    if height < 1:
        key.remark("top strip: the class that is called")


def _rugs(ax: Axes, values: Floats, codes: Ints | None, colours: list[str], height: float) -> None:
    low = 0 if codes is None else codes % 6 * height
    low = np.broadcast_to(low, values.shape) + 0.003
    colour: Any = style.GREY if codes is None else np.array(colours)[codes]
    ticks = np.stack([np.c_[values, low], np.c_[values, low + 0.85 * height]], axis=1)
    rug = LineCollection(list(ticks), colors=colour, lw=0.7, transform=ax.get_xaxis_transform())
    ax.add_collection(rug, autolim=False)


def _cuts(key: Key, edge: "LineBoundary", line: dict[str, Any], has_figures: bool) -> None:
    low, high = edge.window
    look: dict[str, Any] = {"color": key.accent(style.INK), "linestyle": key.dashes}
    look |= {"linewidth": 1.2 if len(edge.cuts) <= 3 * _MOST_NAMED else 0.4}
    look |= normalize_kwargs(line, Line2D)
    cuts = [[(cut, 0), (cut, 1)] for cut in edge.cuts]
    lines = LineCollection(cuts, transform=key.ax.get_xaxis_transform(), zorder=3, **look)
    key.ax.add_collection(lines, autolim=False)
    printed = zip(edge.cuts, edge.printed(4), strict=True)
    words = [text if low <= cut <= high else f"{text} (out of view)" for cut, text in printed]
    if not has_figures:
        key.add(lines)
    elif not words:
        key.remark(f"no cut: all called {edge.calls[0]}")
    elif len(words) > _MOST_NAMED:
        key.add(lines, f"{len(words):,} cuts")
    else:
        key.add(lines, f"{'cut' if len(words) == 1 else 'cuts'} at {', '.join(words)}")
