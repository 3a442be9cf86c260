"""The plots of ordered classes."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import Kinds, draw_resamples, finish
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.ordered.result import OrderedCuts
    from bayescut.analyses.ordered.views import OrderedViews

_GOLDEN = (5**0.5 - 1) / 2  # multiples of it spread neighbouring dots evenly across a strip


def draw_ordered(views: OrderedViews, ax: Axes | None, kind: str, label: str | None) -> Axes:
    """Draw one view of a result. See `OrderedCuts.plot`."""
    drawers = {"classes": _classes, "ecdf": _ecdf, "resamples": draw_resamples}
    return Kinds(drawers, {}, views.result.words.plots()).draw(views, ax, kind, label)


def _names(result: OrderedCuts) -> list[str]:
    sizes = zip(result.study.names, result.sample.unweighted.sizes, strict=True)
    return [f"{name} (n = {size:,})" for name, size in sizes]


def _classes(key: Key, views: OrderedViews) -> None:
    ax, result = key.ax, views.result
    kind = result.words.quoted
    rates = [wording.percent(share) for share in np.diagonal(getattr(result.rates, kind))]
    rows, colours = key.rows(_names(result), rates), key.class_colours(result.study.classes)
    for y, colour, strip in zip(rows, colours, views.classes(), strict=True):
        jitter = 0.6 * (np.arange(len(strip.dots)) * _GOLDEN % 1 - 0.5)
        ax.plot(strip.dots, y + jitter, "o", color=colour, markersize=3, alpha=0.55, mew=0)
        [bar] = ax.plot(
            strip.quartiles[::2], [y, y], color=style.INK, linewidth=2.5, solid_capstyle="butt"
        )
        [dot] = ax.plot(strip.quartiles[1], y, "o", color="white", mec=style.INK, markersize=6)
    key.add((bar, dot), "median and quartiles")
    key.remark("at right: called correctly" + (f", {kind}" if result.stated is None else ""))
    finish(key, views)


def _ecdf(key: Key, views: OrderedViews) -> None:
    result, (x, shares) = views.result, views.ecdf()
    looks = zip(key.class_colours(result.study.classes), cycle(style.DASHES))
    for name, own, (colour, dashes) in zip(_names(result), shares, looks, strict=True):
        [line] = key.ax.step(x, own, where="post", color=colour, linestyle=dashes)
        key.add(line, name)
    key.ax.set(ylim=style.UNIT, ylabel="Cumulative proportion")
    finish(key, views)
