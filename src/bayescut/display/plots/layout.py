"""Fitting the text of axes into the room that they have. Lengths are in points.

Text is wrapped as it is plotted, from an estimate of the axes' size, and a figure of our own then
grows if too little room is left for the data. When such a figure is drawn, the text is wrapped
again wherever the estimate proves too large, as it does after the figure is resized.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from bayescut.display.plots.legend import Entry, columns_of, draw_legend, legend_height
from bayescut.display.plots.text import add_fonts, extent_of, width_of, wrap
from bayescut.display.plots.ticks import word_ticks

_DATA_HEIGHT, _DATA_WIDTH = 0.58, 0.3  # the least share of its place that the data keep
_TICKS, _EDGES = 12, 16  # the gaps around tick labels, and those at the edges of a panel
_TITLE = 18
_MOST_SHRUNK = 0.38  # on each side, as a share of the user's own axes


def shifted(ax: Axes, transform: Transform, right: float, up: float) -> Transform:
    """A transform moved by so many points, whatever the resolution that the figure is saved at."""
    return transform + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)


class Panel(Artist):
    """What has been plotted on some axes. As one of their artists, it goes when they are cleared.

    Attributes
    ----------
    keys, groups
        The `Key` of each plot, and the legend's entries for each.
    words
        The grades along x, if there are any.
    data_height, least_height
        The least height of the data: as a share of their place, and as any rows' names need it.
    below
        The height of any text that a plot has put under the name of the x axis.
    size, fitted_for
        The size of the axes that the text was last wrapped for, and the width of their place then.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax, self.data_height, self.least_height = ax, _DATA_HEIGHT, 0.0
        self.below = 0.0
        self.keys: list[Any] = []
        self.groups: list[list[Entry]] = []
        self.words: Sequence[str] = ()
        self.legend: Legend | None = None
        self.size, self.fitted_for = self.place(), 0.0
        self._wrapped: dict[Text, tuple[str, str]] = {}
        self._top = 0.0

    @classmethod
    def of(cls, ax: Axes) -> "Panel":
        for artist in ax.artists:
            if isinstance(artist, cls):
                return artist
        ax.add_artist(panel := cls(ax)).set(clip_on=False, zorder=-1)
        return panel

    def place(self) -> tuple[float, float]:
        """The size of the axes' part of the figure, with their text."""
        across, up = self._shares()
        box, unit = self.ax.figure.bbox, 72 / self.ax.figure.dpi
        return across * box.width * unit, up * box.height * unit

    def unwrapped(self, text: Text) -> str:
        whole, shown = self._wrapped.get(text, ("", ""))
        return whole if text.get_text() == shown else text.get_text()

    def fit(self, may_grow: bool = True) -> None:
        """Wrap the text, and enlarge a figure of our own until the data have their room."""
        ax, figure = self.ax, self.ax.figure.figure
        engine = figure.get_layout_engine()
        if not isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine):
            self._make_room()
            return
        (across, up), (width, height) = self._shares(), self.place()
        asked = engine.size[1] * 72 * up if isinstance(engine, Fitting) else height
        least = max(self.data_height * asked, self.least_height)
        self._wrap(ax.yaxis.label, least)
        left, right = self._sides()
        wide = max(width - left - right, _DATA_WIDTH * width)
        self.reflow(wide, least)
        if may_grow and isinstance(engine, Fitting):
            more = wide + left + right - width, max(least + sum(self._ends()) - height, 0)
            figure.set_size_inches(
                figure.get_figwidth() + more[0] / across / 72,
                figure.get_figheight() + more[1] / up / 72,
            )
        self.fitted_for = self.place()[0]

    def _make_room(self) -> None:
        """Where nothing lays the figure out, shrink a subplot until its text has room."""
        ax = self.ax
        self.reflow(*self.actual_size())
        if ax.get_subplotspec() is None:
            return
        box, outer = ax.get_position(original=True), _free_around(ax)
        unit = np.tile(ax.figure.dpi / 72 / np.array(ax.figure.bbox.size), 2)
        for _ in range(2):  # smaller axes wrap their text to more lines
            (left, right), (below, above) = self._sides(), self._ends()
            above += 0 if _largest(self._titles(), 1) else _TITLE  # the user may yet set one
            inner = outer.extents + unit * [left, below, -right, -above]
            reach = _MOST_SHRUNK * np.array(box.size)
            low, high = (
                np.clip(inner[:2], box.p0, box.p0 + reach),
                np.clip(inner[2:], box.p1 - reach, box.p1),
            )
            ax.set_position(Bbox([low, high]))
            ax.set_in_layout(True)  # so that a later tight_layout still moves it
            self.reflow(*self.actual_size())

    def actual_size(self) -> tuple[float, float]:
        box, unit = self.ax.bbox, 72 / self.ax.figure.dpi
        return box.width * unit, box.height * unit

    def is_cramped(self, width: float, height: float) -> bool:
        """Whether the text was wrapped for larger axes than these, and may not fit."""
        return width < self.size[0] - _EDGES / 2 or height < extent_of(self.ax.yaxis.label)[1]

    def reflow(self, width: float, height: float) -> None:
        """Wrap all the text for axes of this size."""
        ax, self.size = self.ax, (width, height)
        if self.words:
            word_ticks(ax, self.words, width)
        ax.get_xticklabels()  # settles whether a multiplier such as 1e8 stands under the ticks
        multiplier = ax.xaxis.get_major_formatter().get_offset()
        beside = width_of(multiplier, ax.xaxis.get_offset_text().get_fontproperties())
        spare = 0 if beside else min(_largest(ax.get_yticklabels(), 0), self._beside_rows())
        self._wrap(ax.xaxis.label, max(width + 2 * (spare - beside), width / 3))
        self._wrap(ax.yaxis.label, height)
        for title in self._titles():
            self._wrap(title, width)
        if any(self.groups) and ax.get_legend() is self.legend:
            self._draw_legend(width + self._beside_rows())
        add_fonts(ax)

    def _draw_legend(self, room: float) -> None:
        """It stands above the axes, where it hides nothing."""
        ax, old = self.ax, self.legend
        ax.get_yticklabels()
        lift = 16 if ax.yaxis.get_major_formatter().get_offset() else 5
        columns = columns_of([group for group in self.groups if group], room)
        anchor = {"bbox_to_anchor": (0, 1), "bbox_transform": shifted(ax, ax.transAxes, 0, lift)}
        self.legend = draw_legend(ax, columns, loc="lower left", borderaxespad=0, **anchor)
        if old and (title := old.get_title()).get_text():
            self.legend.set_title(title.get_text(), title.get_fontproperties())
        self._top = lift + legend_height(columns)

    def _wrap(self, text: Text, room: float) -> None:
        whole = self.unwrapped(text)
        if text.get_parse_math() and whole.count("$") > whole.count(r"\$"):
            return  # the user's own mathematics, which a line break would spoil
        text.set_text(wrap(whole, text.get_fontproperties(), room))
        self._wrapped[text] = whole, text.get_text()

    def _shares(self) -> tuple[float, float]:
        """The shares of the figure's width and height that the axes' cell takes."""
        if (cell := self.ax.get_subplotspec()) is None:
            return self.ax.get_position().width, self.ax.get_position().height
        shares = [1.0, 1.0]
        for own in dict.fromkeys([cell, cell.get_topmost_subplotspec()]):
            grid: Any = own.get_gridspec()
            spans = (own.colspan, grid.get_width_ratios()), (own.rowspan, grid.get_height_ratios())
            for side, (span, ratios) in enumerate(spans):
                shares[side] *= sum(ratios[index] for index in span) / sum(ratios)
        return shares[0], shares[1]

    def _titles(self) -> list[Text]:
        children = self.ax.get_children()
        return [own for own in children if isinstance(own, Text) and own not in self.ax.texts]

    def _beside_rows(self) -> float:
        labels = [label for child in self.ax.child_axes for label in child.get_yticklabels()]
        return _largest(labels, 0)

    def _sides(self) -> tuple[float, float]:
        ax = self.ax
        left = _largest(ax.get_yticklabels(), 0) + extent_of(ax.yaxis.label)[0]
        return left + _TICKS + _EDGES / 2, self._beside_rows() + _TICKS + _EDGES / 2

    def _ends(self) -> tuple[float, float]:
        """The height of all that lies below the data, and of all that lies above them."""
        below = _largest(self.ax.get_xticklabels(), 1) + extent_of(self.ax.xaxis.label)[1]
        below += self.below
        return below + _TICKS + _EDGES / 2, self._top + _largest(self._titles(), 1) + _EDGES / 2

    def _lift_titles(self, renderer: RendererBase | None) -> None:
        """Put titles above the legend, those that the user sets later too."""
        titles = [title for title in self._titles() if title.get_text()]
        if titles and self.legend and self.ax.get_legend() is self.legend:
            pixels = self.legend.get_window_extent(renderer).y1 - self.ax.bbox.y1
            above = shifted(self.ax, self.ax.transAxes, 0, pixels * 72 / self.ax.figure.dpi + 7)
            for title in titles:
                title.set_transform(above)

    def get_tightbbox(self, renderer: RendererBase | None = None) -> None:
        self._lift_titles(renderer)

    def draw(self, renderer: RendererBase) -> None:
        self._lift_titles(renderer)


def _cell(ax: Axes) -> Bbox:
    """Where the grid puts the axes, whether or not they have been shrunk since."""
    spec = ax.get_subplotspec()
    return spec.get_position(ax.figure) if spec else ax.get_position()  # type: ignore[arg-type]


def _free_around(ax: Axes) -> Bbox:
    """From the figure's edges, or from midway to the neighbouring axes, as shares of the figure."""
    box, low, high = _cell(ax), np.zeros(2), np.ones(2)
    for other in (_cell(own) for own in ax.figure.axes if own.figure is ax.figure):
        overlaps = np.maximum(box.p0, other.p0) < np.minimum(box.p1, other.p1)
        for side, is_abreast in enumerate(overlaps[::-1]):
            if is_abreast and other.p1[side] <= box.p0[side]:
                low[side] = max(low[side], (other.p1[side] + box.p0[side]) / 2)
            elif is_abreast and other.p0[side] >= box.p1[side]:
                high[side] = min(high[side], (other.p0[side] + box.p1[side]) / 2)
    return Bbox([low, high])


def _largest(texts: Iterable[Text], side: int) -> float:
    return max((extent_of(text)[side] for text in texts), default=0)


def figure_legend(figure: Figure, entries: Sequence[Entry], side: str) -> None:
    """One legend for all the panels, on the "upper" or the "lower" side."""
    columns = columns_of([entries], figure.get_figwidth() * 72 - 2 * _EDGES)
    draw_legend(figure, columns, loc=f"outside {side} center")
    if isinstance(figure.get_layout_engine(), Fitting):
        figure.set_figheight(figure.get_figheight() + legend_height(columns) / 72)


class Fitting(ConstrainedLayoutEngine):
    """The layout of our own figures. `size` is what was asked for, in inches."""

    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__()
        self.size = size

    def execute(self, fig: Figure) -> Any:
        panels = [own for ax in fig.axes for own in ax.artists if isinstance(own, Panel)]
        for panel in panels:
            if panel.place()[0] != panel.fitted_for:
                panel.fit(may_grow=False)
        for _ in range(3):
            grids = super().execute(fig)
            sizes = {panel: panel.actual_size() for panel in panels}
            cramped = [p for p, size in sizes.items() if p.is_cramped(*size)]
            for panel in cramped:
                panel.reflow(0.97 * sizes[panel][0], 0.97 * sizes[panel][1])
            if not cramped:
                break
        return grids
