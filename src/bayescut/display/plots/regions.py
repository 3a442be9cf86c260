"""Each class's name inside its regions, so that they are told apart without colour."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.font_manager import FontProperties

from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.text import height_of, width_of, wrap

if TYPE_CHECKING:
    from bayescut.boundaries.tracing.curves import Boundary

_CELLS = 96  # the window is searched on a grid of this many cells a side
_MOST_PARTS = 4  # of one class: a ragged boundary has hundreds of islands
_AXES_SHARE = 0.8, 0.58  # of their place, what the axes keep at the least beside their text
_PAD = 4  # points around a name
_LOOK: dict[str, Any] = {
    **{"ha": "center", "va": "center", "zorder": 4, "clip_on": True, "in_layout": False},
    "bbox": {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "boxstyle": "round,pad=0.15"},
}


def label_regions(
    key: Key, edge: "Boundary", classes: Sequence[Label], points: Floats | None
) -> dict[Label, str]:
    """Write the names where they cover the fewest points.

    Where a name is too long for its region, a tag such as "[3]" stands for it. Returns each
    labelled class's tag, which is empty where its name was written.
    """
    board, tags = _Board(key, edge, points), {}
    for label, rings in edge.regions.items():
        name, tag = style.literal(label), f"[{classes.index(label) + 1}]"
        forms = board.forms(name)
        main, *others = _parts([board.shares(ring) for ring in rings])
        is_written = any(board.write(text, main) for text in forms)
        if not is_written:
            forms = [min(name, tag, key=len)]
            is_written = board.write(forms[0], main) or board.write(forms[0], main, overhang=True)
        if is_written:
            tags[label] = tag if forms == [tag] else ""
        for part in others if is_written else ():
            any(board.write(text, part) for text in forms)
    return tags


class _Board:
    """The window as a grid, indexed by x and then y, with the points and the labels on it."""

    def __init__(self, key: Key, edge: "Boundary", points: Floats | None) -> None:
        self.ax, self.font = key.ax, FontProperties(size="small", weight="bold")
        self.low, self.high = np.transpose(edge.window)
        self.size = np.minimum(np.multiply(key.panel.place(), _AXES_SHARE), key.panel.actual_size())
        x, y = self.shares(np.empty((0, 2)) if points is None else points).T
        self.crowd = np.histogram2d(x, y, _CELLS, [(0, 1), (0, 1)])[0]
        self.is_free = np.ones((_CELLS, _CELLS), bool)

    def shares(self, points: Floats) -> Floats:
        shares: Floats = (points - self.low) / (self.high - self.low)
        return shares

    def forms(self, name: str) -> list[str]:
        """A name on ever more lines, broken between words only."""
        rooms = [share * self.size[0] for share in (0.5, 0.33, 0.2)]
        forms = dict.fromkeys(wrap(name, self.font, room) for room in rooms)
        return [text for text in forms if text.split() == name.split() and text.count("\n") < 3]

    def write(self, text: str, part: Bools, overhang: bool = False) -> bool:
        """Write on a part of a region if there is room, or with `overhang` centred on it."""
        extent = np.add([width_of(text, self.font), height_of(text, self.font)], _PAD)
        half = np.ceil(extent / self.size * _CELLS / 2).astype(int)
        room = self.is_free if overhang else self.is_free & part
        fits = part & (_box_sums(room, half) == np.prod(2 * half + 1))
        if not fits.any():
            return False
        # Of the spots that cover the fewest points, the one furthest inside.
        depth = sum(
            _box_sums(part, half + more) / np.prod(2 * (half + more) + 1) for more in (3, 12)
        )
        cost = np.where(fits, _box_sums(self.crowd, half) - depth / 3, np.inf)
        spot = np.array(np.unravel_index(cost.argmin(), cost.shape))
        self.is_free[tuple(map(slice, spot - half, spot + half + 1))] = False
        x, y = self.low + (spot + 0.5) / _CELLS * (self.high - self.low)
        self.ax.text(x, y, text, fontproperties=self.font, **_LOOK)
        return True


def _box_sums(cells: Floats | Bools, half: Ints) -> Floats:
    """The sum over the box around each cell that reaches `half` cells to each side."""
    sums = np.pad(cells, np.c_[half + 1, half]).cumsum(axis=0, dtype=float).cumsum(axis=1)
    wide, tall = 2 * half + 1
    boxes: Floats = sums[wide:, tall:] - sums[:-wide, tall:] - sums[wide:, :-tall]
    boxes += sums[:-wide, :-tall]
    return boxes


def _parts(rings: Sequence[Floats]) -> list[Bools]:
    """The cells of a class's largest separate parts, the largest first. Holes run clockwise."""
    areas = [np.sum(r[:-1, 0] * r[1:, 1] - r[1:, 0] * r[:-1, 1]) for r in rings]
    largest, region = np.argsort(areas)[::-1][:_MOST_PARTS], _inside(rings)
    return [region & _inside([rings[at]]) for at in largest if areas[at] > 0 or at == largest[0]]


def _inside(rings: Sequence[Floats]) -> Bools:
    """The cells that have an odd number of the rings' edges on their left."""
    start, end = (np.concatenate([r[cut] for r in rings]) for cut in (slice(-1), slice(1, None)))
    heights = (np.arange(_CELLS) + 0.5) / _CELLS
    edges, rows = np.nonzero((start[:, 1:] <= heights) != (end[:, 1:] <= heights))
    (x0, y0), (x1, y1) = start[edges].T, end[edges].T
    x = x0 + (heights[rows] - y0) / (y1 - y0) * (x1 - x0)
    crossings = np.zeros((_CELLS + 1, _CELLS), int)
    np.add.at(crossings, (np.ceil(x * _CELLS - 0.5).astype(int).clip(0, _CELLS), rows), 1)
    inside: Bools = crossings.cumsum(axis=0)[:-1] % 2 == 1
    return inside
