"""The likelihood ratio of each band of a marker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import class_name, in_signs
from bayescut.display.plots.ticks import plain_log_ticks
from bayescut.display.text import accuracy_tables, wording

if TYPE_CHECKING:
    from bayescut.analyses.binary.bands import ValueBand
    from bayescut.analyses.binary.result import Cutpoint


def draw_bands(
    bands: Sequence[ValueBand], like: Cutpoint, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """A row for each band. A ratio of 0 or infinity is an arrow at the edge of the log axis."""
    ax = style.forest_axes(ax, len(bands))
    key = Key(ax, label, like.marker.feature)
    ratios = np.array([(own.likelihood_ratio, *own.likelihood_ratio_interval) for own in bands])
    seen = np.append(ratios[(ratios > 0) & np.isfinite(ratios)], 1)
    low, high, colour = seen.min() / 2, seen.max() * 2, key.colour()
    names = [in_signs(f" {own.region}").strip() for own in bands]
    figures = [
        "no rows" if np.isnan(ratio) else accuracy_tables.with_interval(ratio, (lower, upper))
        for ratio, lower, upper in ratios
    ]
    for y, own in zip(key.rows(names, figures), ratios, strict=True):
        shape = "<" if own[0] == 0 else ">" if np.isinf(own[0]) else "o"
        ratio, *ends = own.clip(low, high)
        ax.plot(ends, [y, y], color=colour)
        ax.plot(ratio, y, shape, color=colour, clip_on=False)
    key.add(Line2D([], [], color=colour, marker="o"), f"estimate ({wording.level_text(like)})")
    key.add(ax.axvline(1, color=style.GREY, linestyle=":", zorder=1), "no information")
    ax.set_xscale("log")
    ax.set_xlim(low, high)
    plain_log_ticks(ax.xaxis, high / low)
    ax.set_xlabel(style.literal(f"Likelihood ratio for {class_name(like, True)} (log scale)"))
    ax.set_ylabel(style.literal(like.marker.feature))
    key.draw()
    return ax
