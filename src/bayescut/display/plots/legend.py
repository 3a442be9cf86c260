"""A legend in the columns that make it lowest, within the width that it is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.offsetbox import HPacker, VPacker
from matplotlib.patches import Patch

from bayescut.display.plots.text import height_of, width_of, wrap

# In multiples of the font's size: a handle with its gap, and the gaps between columns and rows.
_HANDLE, _BETWEEN, _ROW_GAP = 2.6, 1.2, 0.3
_NARROWEST = 13  # likewise: no column is wrapped to less, unless it is the only one
_MOST_COLUMNS = 5
_BREAK = 8  # points of height that it is worth to keep an entry on one line


class Entry(NamedTuple):
    """A line of a legend. A remark has no handle, and a caution is a remark in bold."""

    handle: Any
    text: str
    is_caution: bool = False

    @property
    def font(self) -> FontProperties:
        return FontProperties(size="small", weight="bold" if self.is_caution else "normal")


def columns_of(groups: Sequence[Sequence[Entry]], room: float) -> list[list[Entry]]:
    """The entries wrapped and in columns, with each of several groups kept in one column."""
    units = [[entry] for entry in groups[0]] if len(groups) == 1 else groups
    choices = []
    for count in range(1, min(len(units), _MOST_COLUMNS) + 1):
        parts = np.array_split(np.arange(len(units)), count)
        columns = [[entry for index in part for entry in units[index]] for part in parts]
        if widest := _widest(columns, room):
            choices.append(
                [[e._replace(text=wrap(e.text, e.font, widest)) for e in own] for own in columns]
            )
    return min(choices, key=lambda columns: legend_height(columns) + _BREAK * _breaks(columns))


def _breaks(columns: list[list[Entry]]) -> int:
    return sum(entry.text.count("\n") for column in columns for entry in column)


def _widest(columns: list[list[Entry]], room: float) -> float | None:
    """What the wider columns must be wrapped to; None if that is too narrow to read."""
    size = columns[0][0].font.get_size_in_points()
    left = room - size * (len(columns) * (_HANDLE + _BETWEEN) - _BETWEEN)
    widths = sorted(max(width_of(e.text, e.font) for e in column) for column in columns)
    for done, width in enumerate(widths):
        if width > (share := left / (len(widths) - done)):
            return max(share, size) if len(columns) == 1 or share >= _NARROWEST * size else None
        left -= width
    return np.inf


def legend_height(columns: Sequence[Sequence[Entry]]) -> float:
    def height(entry: Entry) -> float:
        return height_of(entry.text, entry.font) + _ROW_GAP * entry.font.get_size_in_points()

    return max(sum(map(height, column)) for column in columns)


def draw_legend(owner: Any, columns: Sequence[Sequence[Entry]], **place: Any) -> Legend:
    """Give axes or a figure a legend of these columns."""
    # Matplotlib shares the entries out evenly, so uneven columns are filled up with blanks.
    lengths = [len(column) for column in columns]
    is_even = lengths == sorted(lengths, reverse=True) and lengths[0] - lengths[-1] <= 1
    blanks = [[Entry(None, "")] * (0 if is_even else max(lengths) - own) for own in lengths]
    entries = [e for column, rest in zip(columns, blanks, strict=True) for e in (*column, *rest)]
    legend: Legend = owner.legend(
        [Patch(visible=False) if entry.handle is None else entry.handle for entry in entries],
        [""] * len(entries),
        ncols=len(columns),
        fontsize="small",
        frameon=False,
        borderpad=0,
        handlelength=2,
        handletextpad=_HANDLE - 2,
        labelspacing=_ROW_GAP,
        columnspacing=_BETWEEN,
        alignment="left",
        **place,
    )
    for box in legend.findobj(HPacker):
        if isinstance(box.get_children()[0], VPacker):
            box.align = "top"  # columns otherwise shift where a first entry wraps
    # The texts are set afterwards, as a legend may drop a label that starts with "_".
    for label, entry in zip(legend.get_texts(), entries, strict=True):
        label.set(text=entry.text, fontproperties=entry.font)
    return legend
