"""A rule's main metrics in its development and in its validation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.ticks import plain_log_ticks
from bayescut.display.text import validation_wording as words
from bayescut.display.text.wording import ci_text

if TYPE_CHECKING:
    from bayescut.analyses.replication import Replication

# Proportions can share an axis. Any other kind of result shows its first metric alone.
_PROPORTIONS = ("sensitivity", "specificity", "ppv", "npv", "auc", "balanced_accuracy", "vus")
_APART = 0.16  # of a row's height, from its middle to each study's line


def drawn_metrics(found: Replication) -> list[str]:
    first, *others = found.validation.metrics
    return [first, *(own for own in others if {first, own} <= set(_PROPORTIONS))]


def draw_replication(found: Replication, ax: Axes | None, label: str | None = None) -> Axes:
    names = drawn_metrics(found)
    key = Key(style.axes(ax, (6.4, 1.6 + 0.45 * max(len(names), 3))), label, "rule")
    ax, places = key.ax, key.rows([words.metric_title(found, name) for name in names])
    studies = ("development", found.development, -_APART), ("validation", found.validation, _APART)
    for index, (title, study, offset) in enumerate(studies):
        if study is None:
            key.remark("no figures from the development")
            continue
        colour, marker, dots = key.colour(index), "os"[index], []
        for y, own in zip(places + offset, map(study.metrics.get, names), strict=True):
            if own is not None:
                ax.plot(own.interval or (np.nan, np.nan), [y, y], color=colour)
                dots += ax.plot(own.expected, y, marker, color=colour)
        key.add(dots[0], f"{title}, with its {ci_text(study.confidence_level)}")
    if words.is_ratio(names[0]):
        ax.axvline(1, color=style.GREY, linestyle=":", zorder=1)
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis, np.divide(*ax.get_xlim()[::-1]))
    ax.set_xlabel("Estimate")
    key.draw()
    return ax
