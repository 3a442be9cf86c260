"""Ticks whose labels can be read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, NullFormatter

from bayescut.core.types import Floats
from bayescut.display.plots.text import height_of, width_of, wrap

_GAP = 5  # points between two labels
_UPRIGHT = 80  # points: the longest line of a label that stands upright


class Spaced(Locator):
    """Another locator's ticks along x, thinned as the axes are drawn until their labels are apart.

    They give way to minor ticks that have labels, and none lies outside `within`.
    """

    def __init__(self, ax: Axes, within: tuple[float, float] = (-np.inf, np.inf)) -> None:
        self.ax, self.base, self.within = ax, ax.xaxis.get_major_locator(), within
        self._last: tuple[object, list[float]] = None, []

    def set_params(self, **options: Any) -> None:
        self.base.set_params(**options)
        self._last = None, []

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        return self.base.nonsingular(v0, v1)

    def __call__(self) -> Sequence[float]:
        # Matplotlib calls this about twenty times in one drawing, so the last answer is kept.
        ax, size = self.ax, self.ax.xaxis.majorTicks[0].label1.get_fontsize()
        state = ax.get_xlim(), ax.bbox.width / ax.figure.dpi, ax.xaxis.get_major_formatter(), size
        if state != self._last[0]:
            self._last = state, self._thinned()
        return self._last[1]

    def _thinned(self) -> list[float]:
        axis, ticks = self.ax.xaxis, np.asarray(self.base(), float)
        low, high = sorted(self.ax.get_xlim())
        ticks = ticks[(ticks >= max(low, self.within[0])) & (ticks <= min(high, self.within[1]))]
        left, right = self._spans(ticks, axis.get_major_formatter())
        stride = 1
        while (left[stride::stride] < right[:-stride:stride]).any() and not axis.get_inverted():
            stride += 1
        kept = np.arange(len(ticks)) % stride == 0
        if not isinstance(axis.get_minor_formatter(), NullFormatter):
            minor = np.asarray(axis.get_minor_locator()())
            for start, end in zip(*self._spans(minor, axis.get_minor_formatter()), strict=True):
                kept &= (right <= start) | (left >= end) | (end - start <= _GAP)
        spaced: list[float] = ticks[kept].tolist()
        return spaced

    def _spans(self, ticks: Floats, formatter: Any) -> tuple[Floats, Floats]:
        """Where each label starts and ends, in points, with half a gap at each end."""
        font = self.ax.xaxis.majorTicks[0].label1.get_fontproperties()
        widths = np.array([width_of(text, font) + _GAP for text in formatter.format_ticks(ticks)])
        pixels = self.ax.get_xaxis_transform().transform(np.c_[ticks, np.zeros(len(ticks))])
        middles = pixels[:, 0] * 72 / self.ax.figure.dpi
        return middles - widths / 2, middles + widths / 2


def plain_log_ticks(axis: XAxis | YAxis, ratio: float) -> None:
    """Write 0.5 and 20,000, not powers of ten, on a log axis whose ends are in this ratio."""
    subs = (1,) if ratio >= 1000 else (1, 2, 5) if ratio > 10 else tuple(range(1, 10))
    axis.set_major_locator(LogLocator(subs=subs))
    axis.set_major_formatter(FuncFormatter(_plain))
    axis.set_minor_formatter(NullFormatter())


def _plain(value: float, _: int | None) -> str:
    return f"{value:,.10g}" if value < 1e8 else f"{value:g}"


def word_ticks(ax: Axes, words: Sequence[str], width: float) -> None:
    """Write words at 1, 2, ... along x: level if each has room on axes this wide, or upright."""
    room, parts = width / len(words) - _GAP, [part for word in words for part in word.split()]
    for font in (FontProperties(), FontProperties(size="small")):
        if is_level := all(width_of(part, font) <= room for part in parts):
            break
    lines = [wrap(word, font, room if is_level else _UPRIGHT) for word in words]
    if not is_level and max(height_of(text, font) for text in lines) > room:
        lines = list(words)
    places, size = range(1, len(words) + 1), font.get_size_in_points()
    ax.set_xticks(places, lines, rotation=0 if is_level else 90, size=size)
