"""Squares that split into four. Points of the unit square are complex numbers, x + iy."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints

Spots: TypeAlias = NDArray[np.complex128]

DEEPEST = 2.0**-49  # the least side whose corners and midpoints are still exact floats
OUTSIDE = -1
_QUARTERS = np.array([0, 1, 1j, 1 + 1j])


class TooIntricateError(InputError):
    """The boundary needs more squares than it may have."""


TOO_INTRICATE = (
    "The boundary is too intricate to trace. Give a larger tolerance or a smaller window, and "
    "check that the classifier does not answer at random."
)


class Quadtree:
    """A grid of `side` squares a side. A square is an index into `corner`, `size` and `child`."""

    def __init__(self, side: int, most: int) -> None:
        ticks = np.arange(side) / side
        self.side, self.most = side, most
        self.corner: Spots = (ticks + 1j * ticks[:, None]).ravel()  # the lower left one
        self.size: Floats = np.full(side * side, 1 / side)
        self.child: Ints = np.zeros(side * side, dtype=np.int64)  # the first of four; 0 in a leaf

    def __len__(self) -> int:
        return len(self.size)

    def centres(self, squares: Ints) -> Spots:
        return self.corner[squares] + self.size[squares] * (0.5 + 0.5j)

    def split(self, leaves: Ints) -> Ints:
        """Split distinct leaves, and return the new ones."""
        new = np.arange(len(self), len(self) + 4 * len(leaves))
        if len(self) + len(new) > self.most:
            raise TooIntricateError(TOO_INTRICATE)
        half = self.size[leaves] / 2
        corners = self.corner[leaves, None] + half[:, None] * _QUARTERS
        self.child[leaves] = new[::4]
        self.corner = np.concatenate([self.corner, corners.ravel()])
        self.size = np.concatenate([self.size, half.repeat(4)])
        self.child = np.concatenate([self.child, np.zeros_like(new)])
        return new

    def locate(self, spots: Spots, start: Ints | None = None) -> Ints:
        """The leaf that holds each spot, searching down from `start` where that is known."""
        if start is None:
            column, row = (
                np.clip((part * self.side).astype(np.int64), 0, self.side - 1)
                for part in (spots.real, spots.imag)
            )
            start = column + self.side * row
        found = start.copy()
        going = np.flatnonzero(self.child[found])
        while len(going):
            squares = found[going]
            offset = spots[going] - self.centres(squares)
            found[going] = squares = (
                self.child[squares] + (offset.real >= 0) + 2 * (offset.imag >= 0)
            )
            going = going[self.child[squares] > 0]
        return found

    def split_around(self, spots: Spots, sizes: Floats) -> None:
        """Split until the leaf that holds each spot is no larger than its size."""
        leaves = self.locate(spots)
        while (coarse := self.size[leaves] > sizes).any():
            spots, sizes, leaves = spots[coarse], sizes[coarse], leaves[coarse]
            self.split(np.unique(leaves))
            leaves = self.locate(spots, leaves)


def as_spots(points: Floats) -> Spots:
    """An (n, 2) array as complex numbers."""
    return np.ascontiguousarray(points, dtype=np.float64).view(np.complex128)[:, 0]


def as_rows(spots: Spots) -> Floats:
    """Complex numbers as an (n, 2) array."""
    return np.ascontiguousarray(spots).view(np.float64).reshape(-1, 2)


def clipped(spots: Spots) -> Spots:
    """The nearest spots of the unit square: a classifier is never asked outside its window."""
    return as_spots(np.clip(as_rows(spots), 0, 1))


def runs(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end: the run of each place, and its rank there."""
    run = np.arange(len(counts)).repeat(counts)
    return run, np.arange(len(run)) - (counts.cumsum() - counts)[run]


def power_below(value: float) -> float:
    """The largest power of two that is at most `value`."""
    return float(2.0 ** np.floor(np.log2(value)))
