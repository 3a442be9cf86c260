"""One of the plots that share some axes: its colours, its legend entries and its rows."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties

from bayescut.core.types import Floats
from bayescut.display.plots import style
from bayescut.display.plots.layout import Panel
from bayescut.display.plots.legend import Entry
from bayescut.display.plots.text import LINE, wrap
from bayescut.display.plots.ticks import Spaced

_NAMES, _FIGURES = 0.3, 0.28  # the shares of the width for the text on either side of rows
# The points that a cut and its interval need on one line. They get at most a third of the width.
_INTERVAL = 125
_ROW_GAP = 0.35  # between two rows, in lines


class Key:
    """Every plot starts by making one of these, and ends with `draw`.

    It makes the text fit, and lets several plots share axes: each gets colours and legend entries
    of its own, and the view only widens. Text that is given to it is shown as it is, never as
    mathematics.

    Parameters
    ----------
    label
        The user's name for the plot, which the legend gives.
    subject
        What stands in for `label` where the axes hold several plots.
    """

    def __init__(self, ax: Axes, label: str | None = None, subject: str = "") -> None:
        self.ax, self.label, self.subject, self.title = ax, label, subject, ""
        self.panel = panel = Panel.of(ax)
        self.earlier: list[Key] = list(panel.keys)
        self.entries: list[Entry] = []
        self.colours: list[str] = []
        self.classes: dict[Any, tuple[str, str]] = {}  # the colour and marker of each in a plane
        self.pools: dict[float, str] = {}  # the ticks of rows past a detection limit
        self._rows: list[tuple[float, float, str, str]] = []
        self._names: list[str] = []
        self._view = ax.get_xlim(), ax.get_ylim()

    def colour(self, index: int = 0) -> str:
        """One of this plot's colours, which no earlier plot on the axes has."""
        while len(self.colours) <= index:
            taken = [colour for key in (*self.earlier, self) for colour in key.colours]
            self.colours.append(min(style.LINE_COLOURS, key=taken.count))
        return self.colours[index]

    def class_colours(self, labels: Sequence[object]) -> list[str]:
        if not self.earlier:
            self.colours = style.class_colours(labels)
        return [self.colour(index) for index in range(len(labels))]

    def accent(self, colour: str) -> str:
        """This colour in a first plot, and in a later one the plot's own."""
        return self.colour() if self.earlier else colour

    @property
    def dashes(self) -> str:
        """A line style that tells this plot from the others in greyscale."""
        return style.DASHES[len(self.earlier) % len(style.DASHES)]

    def add(self, handle: Artist | tuple[Artist, ...] | None, text: str = "") -> None:
        """A legend entry. One with no text gets the plot's name, or is left out without one."""
        self.entries.append(Entry(handle, style.literal(text)))

    def remark(self, text: str) -> None:
        self.entries.append(Entry(None, style.literal(text)))

    def caution(self, text: str) -> None:
        self.entries.append(Entry(None, style.literal(text), is_caution=True))

    def rows(
        self, names: Collection[object], figures: Sequence[str] = (), above: float = 0
    ) -> Floats:
        """Add named rows under any earlier ones, with figures on their right. Returns their y.

        Rows of one line are at 0, 1, 2, ... One whose text wraps takes more room. `above` leaves
        more room over the first.
        """
        rows, width = self._all_rows(), self.panel.place()[0]
        font, small = FontProperties(), FontProperties(size="small")
        room = max(_FIGURES * width, min(_INTERVAL, width / 3))
        bottom = rows[-1][1] + 0.4 + above if rows else -0.5
        for name, beside in zip(names, figures or [""] * len(names), strict=True):
            left = wrap(style.literal(name), font, _NAMES * width)
            right = wrap("\n".join(map(style.literal, beside.split("\n"))), small, room)
            lines = max(left.count("\n"), right.count("\n")) + 1
            top, bottom = bottom, bottom + (lines + _ROW_GAP) / (1 + _ROW_GAP)
            self._rows.append(((top + bottom) / 2, bottom, left, right))
        self._write_rows(above)
        return np.array([row[0] for row in self._rows])

    def draw(self, *, legend: bool = True, keep_view: bool = False) -> None:
        """Finish the plot. With `keep_view`, an earlier plot's view is not even widened."""
        ax, panel = self.ax, self.panel
        keys = panel.keys = [*self.earlier, self]
        self._share_axes(keys, keep_view)
        if not (panel.words or isinstance(ax.xaxis.get_major_locator(), Spaced)):
            ax.xaxis.set_major_locator(Spaced(ax))
        has_title = self._set_title(keys)
        if legend:
            own = [entry.handle for key in keys for entry in key.entries]
            others = zip(*ax.get_legend_handles_labels(), strict=True)
            panel.groups = [list(key._named(keys, has_title)) for key in keys]
            panel.groups[-1] += [Entry(*other) for other in others if other[0] not in own]
            panel.legend = ax.get_legend()  # any that is there is replaced
        panel.fit()

    def _all_rows(self) -> list[tuple[float, float, str, str]]:
        return [row for key in (*self.earlier, self) for row in key._rows]

    def _write_rows(self, above: float) -> None:
        ax = self.ax
        places, bottoms, names, figures = zip(*self._all_rows(), strict=True)
        ax.set_yticks(places, names)
        ax.set_ylim(bottoms[-1] + 0.1, -0.6 - above)
        row = (1 + _ROW_GAP) * LINE * FontProperties().get_size_in_points()
        self.panel.least_height = (bottoms[-1] + 1.2 + above) * row
        if any(figures):
            beside = ax.child_axes[0] if ax.child_axes else ax.secondary_yaxis("right")
            beside.set_yticks(places, figures, size="small")
            beside.spines["right"].set_visible(False)
            beside.tick_params(length=0, pad=8)

    def _share_axes(self, keys: list["Key"], keep_view: bool) -> None:
        """Widen the earlier view to hold this plot's, and name what all the plots have on it."""
        ax = self.ax
        self._names = [self.panel.unwrapped(axis.label) for axis in (ax.xaxis, ax.yaxis)]
        if not self.earlier:
            return
        for side, (axis, old) in enumerate(zip((ax.xaxis, ax.yaxis), self._view, strict=True)):
            names = dict.fromkeys(key._names[side] for key in keys if key._names[side])
            axis.label.set_text(" / ".join(names))
            ends = [*old, *([] if keep_view else axis.get_view_interval())]
            view = (min(ends), max(ends)) if old[0] < old[1] else (max(ends), min(ends))
            (ax.set_xlim, ax.set_ylim)[side](view)

    def _set_title(self, keys: list["Key"]) -> bool:
        """A title must hold for all that is drawn, and gives way to the user's own."""
        shown, ours = self.panel.unwrapped(self.ax.title), keys[0].title
        if shown and shown != ours:
            return False
        is_shared = all(key.title == ours for key in keys)
        if ours:
            self.ax.set_title(ours if is_shared else "", fontsize="medium")
        return is_shared

    def _name(self, keys: list["Key"]) -> str:
        if len(keys) == 1:
            return style.literal(self.label or "")
        names = [style.literal(key.label or key.subject) for key in keys]
        name = names[turn := keys.index(self)]
        return f"{name} ({turn + 1})".strip() if names.count(name) > 1 else name

    def _named(self, keys: list["Key"], has_title: bool) -> Iterator[Entry]:
        """The entries, with the remarks last. These and the first say whose they are."""
        name, first = self._name(keys), 0 if all(entry.text for entry in self.entries) else None
        titles = [] if has_title else [Entry(None, line) for line in self.title.splitlines()]
        entries = sorted([*self.entries, *titles], key=lambda entry: entry.handle is None)
        for index, entry in enumerate(entries):
            is_named = index == first or not entry.text or (entry.handle is None and len(keys) > 1)
            if text := ": ".join(filter(None, [name if is_named else "", entry.text])):
                yield entry._replace(text=text)
