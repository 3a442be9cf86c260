"""The classes at the corners of a quadtree's leaves, and the sides that a boundary crosses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.boundaries.tracing.quadtree import OUTSIDE, Quadtree, Spots
from bayescut.core.types import Ints

_CORNERS = np.array([0, 1, 1 + 1j, 1j])  # anticlockwise

# A side of the leaf `owner`, run anticlockwise, over which the class turns from `before` to
# `after` at `spot` (NaN until found). The leaf `across` it is never smaller, so two leaves always
# agree on where the boundary passes between them, and no curve can have a gap.
_CROSSING = np.dtype(
    [(name, np.complex128) for name in ("start", "end", "spot")]
    + [(name, np.int64) for name in ("before", "after", "owner", "across")]
)


class Memory:
    """Asks `decide` about each distinct spot once, and remembers the answer."""

    def __init__(self, decide: Callable[[Spots], Ints]) -> None:
        self._decide = decide
        self._keys: Spots = np.array([np.inf + 0j])  # sorted, and closed by one past all others
        self._answers: Ints = np.array([OUTSIDE])

    def __call__(self, spots: Spots) -> Ints:
        distinct, inverse = np.unique(spots, return_inverse=True)
        places = np.searchsorted(self._keys, distinct)
        answers = self._answers[places]
        new = self._keys[places] != distinct
        if new.any():
            answers[new] = self._decide(distinct[new])
            self._keys = np.insert(self._keys, places[new], distinct[new])
            self._answers = np.insert(self._answers, places[new], answers[new])
        return answers[inverse]


class Mesh:
    """A quadtree over a function `decide`, which gives the class of each spot as a code."""

    def __init__(self, side: int, decide: Callable[[Spots], Ints], most: int) -> None:
        self.tree = Quadtree(side, most)
        self.crossings: NDArray[Any] = np.empty(0, _CROSSING)
        self._memory = Memory(decide)
        self._admitted = [np.array([OUTSIDE])]

    def classes(self, spots: Spots) -> Ints:
        """The class at each spot. No spot is asked twice, so a tie cannot fall both ways."""
        return self._memory(spots.ravel()).reshape(spots.shape)

    def corners(self, leaves: Ints) -> Spots:
        return np.asarray(self.tree.corner[leaves, None] + self.tree.size[leaves, None] * _CORNERS)

    def admit(self, leaves: Ints) -> None:
        """Add the crossings of new leaves, and forget those that a split has replaced."""
        self._admitted.append(leaves)
        corners = self.corners(leaves)
        classes = self.classes(corners)
        rows, first = np.nonzero(classes != np.roll(classes, -1, axis=1))
        second = (first + 1) % 4
        new = np.empty(len(rows), _CROSSING)
        new["start"], new["end"], new["spot"] = corners[rows, first], corners[rows, second], np.nan
        new["before"], new["after"] = classes[rows, first], classes[rows, second]
        new["owner"] = leaves[rows]
        beyond = _beyond(new)
        inside = np.maximum(np.abs(beyond.real - 0.5), np.abs(beyond.imag - 0.5)) < 0.5
        new["across"] = np.where(inside, self.tree.locate(beyond), OUTSIDE)

        old, tree = self.crossings, self.tree
        stale = np.flatnonzero((old["across"] != OUTSIDE) & (tree.child[old["across"]] > 0))
        old["across"][stale] = tree.locate(_beyond(old.take(stale)), old["across"][stale])
        self.crossings = np.concatenate([part.compress(self._is_live(part)) for part in (old, new)])

    def _is_live(self, crossings: NDArray[Any]) -> Any:
        owner, across, size = crossings["owner"], crossings["across"], self.tree.size
        # Of two equal leaves, the older one keeps the crossing, which may be found already.
        keeps = (size[across] > size[owner]) | ((size[across] == size[owner]) & (owner < across))
        return (self.tree.child[owner] == 0) & (keeps | (across == OUTSIDE))

    def passage(self) -> tuple[Ints, Ints]:
        """The leaves that each crossing leaves and enters, with the lower class on its left."""
        owner, across = self.crossings["owner"], self.crossings["across"]
        outward = self.crossings["after"] < self.crossings["before"]
        return np.where(outward, owner, across), np.where(outward, across, owner)

    def counts(self, weights: Ints | None = None) -> Ints:
        """The crossings around each square. A last entry, for what is outside, is zero."""
        owner, across = self.crossings["owner"], self.crossings["across"]
        outside = len(self.tree)
        counts = np.bincount(owner, weights, outside + 1)
        counts += np.bincount(np.where(across == OUTSIDE, outside, across), weights, outside + 1)
        counts[outside] = 0
        return counts

    def hanging(self) -> Ints:
        """The crossings whose other leaf is the larger."""
        owner, across, size = self.crossings["owner"], self.crossings["across"], self.tree.size
        return np.flatnonzero((across != OUTSIDE) & (size[across] > size[owner]))

    def crowded(self, finest: float, finest_junction: float) -> Ints:
        """The leaves to split because they hold more than one piece of boundary."""
        size, counts = self.tree.size, self.counts()[:-1]
        can_split = size > finest
        can_split[self.crossings["across"][self.hanging()]] = True
        # Three classes meet where a leaf's crossings are not all of one pair.
        pairs = self.crossings["before"] + self.crossings["after"]
        is_junction = self.counts(pairs**2)[:-1] * counts > self.counts(pairs)[:-1] ** 2
        return np.flatnonzero((counts > 2) & (can_split | is_junction & (size > finest_junction)))

    def strays(self) -> Ints:
        """The leaves that a curve enters, but which were never admitted."""
        return np.setdiff1d(self.crossings["across"], np.concatenate(self._admitted))

    def chords(self) -> tuple[Ints, Ints, Ints]:
        """The leaves with one piece of boundary, and the crossings where it starts and ends."""
        leaves = np.flatnonzero(self.counts() == 2)
        ends, starts = np.empty((2, len(self.tree) + 1), dtype=np.int64)
        for table, squares in zip((ends, starts), self.passage(), strict=True):
            table[squares] = np.arange(len(squares))
        return leaves, starts[leaves], ends[leaves]


def _beyond(crossings: NDArray[Any]) -> Spots:
    """A spot just outside the owner, by the middle of each crossed side."""
    start: Spots = crossings["start"]
    return np.asarray(start + (crossings["end"] - start) * (0.5 - 0.25j))
