"""Tracing trees exactly: the window is cut at their own thresholds into boxes of one class each.

Within a box, each tree is followed down to the first node whose split crosses the box. The tree's
vote there lies between the least and the greatest vote of the leaves under that node. If the sums
of those bounds leave only one class able to win, or if no split crosses the box, its class is
constant. Otherwise it is cut in two along one of those splits. Where the votes do not name the
class, as in a tie, it is the classifier's own prediction at the centre of the box.

The classifier is also asked at a sample of spots. If one answer differs from its box's class, as
when `predict` has been replaced, the trees do not describe it and the boxes are not used.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bayescut.boundaries.tracing.arcs import Arc, arcs_of_boxes
from bayescut.boundaries.tracing.quadtree import TOO_INTRICATE, Spots, TooIntricateError, as_spots
from bayescut.boundaries.tracing.trees import Trees
from bayescut.core.blocks import IN_CACHE
from bayescut.core.types import Bools, Floats, Ints

_ROUNDING = 1e-9  # of the greatest sum of votes: a smaller lead could be a tie
_EXACT = 1e-5  # so fine a lattice would merge too few cuts to save any work
_CHECKS = 1024
_UNKNOWN = -1


class _Boxes(NamedTuple):
    """Boxes, and the trees that are not yet known to reach a single leaf in each.

    `low` and `high` are the (n, 2) corners, and `settled` the (classes, n) votes of the other
    trees. `box` and `node` have an entry for each open tree of each box.
    """

    low: Floats
    high: Floats
    settled: Floats
    box: Ints
    node: Ints

    def only(self, kept: Bools) -> "_Boxes":
        boxes, entries = np.flatnonzero(kept), np.flatnonzero(kept[self.box])
        low, high = self.low.take(boxes, axis=0), self.high.take(boxes, axis=0)
        renumbered = (kept.cumsum() - 1)[self.box[entries]]
        return _Boxes(low, high, self.settled.take(boxes, axis=1), renumbered, self.node[entries])


class _Splitter:
    """Trees on the unit square. Each node cuts its `axis`, 0 or 1, at `cut`."""

    def __init__(self, trees: Trees, corners: Floats, free: Ints, tolerance: float) -> None:
        self.trees, self.is_leaf = trees, trees.left < 0
        self.axis, self.cut = (trees.feature == free[1]).astype(np.int64), trees.cuts(corners)
        self.cut[self.is_leaf] = np.nan  # no comparison holds, so a descent stops here
        self.moved = np.array([self._coarsen(axis, tolerance) for axis in (0, 1)])
        votes = np.zeros((2, len(self.cut))) if trees.votes is None else trees.votes
        self.least, self.greatest = self._extremes(votes)
        self.slack = _ROUNDING * len(trees.roots) * np.abs(votes).max()

    def _coarsen(self, axis: int, tolerance: float) -> float:
        """Round an axis's cuts to a lattice, if they outnumber its lines. Returns by how much."""
        own, lines = (self.axis == axis) & (self.cut > 0) & (self.cut < 1), np.ceil(1 / tolerance)
        if tolerance <= _EXACT or len(np.unique(self.cut[own])) <= lines:
            return 0.0
        self.cut[own] = np.round(self.cut[own] * lines) / lines
        return float(0.5 / lines)

    def _extremes(self, votes: Floats) -> tuple[Floats, Floats]:
        """The least and greatest votes of the leaves under each node that the square can reach."""
        trees, nodes, levels = self.trees, self.trees.roots, []
        while len(nodes := nodes[~self.is_leaf[nodes]]):
            first = np.where(self.cut[nodes] > 0, trees.left[nodes], trees.right[nodes])
            last = np.where(self.cut[nodes] < 1, trees.right[nodes], trees.left[nodes])
            levels.append((nodes, first, last))
            nodes = np.concatenate([first, last[last != first]])
        least, greatest = votes.copy(), votes.copy()
        for nodes, first, last in reversed(levels):
            least[:, nodes] = np.minimum(least[:, first], least[:, last])
            greatest[:, nodes] = np.maximum(greatest[:, first], greatest[:, last])
        return least, greatest

    def whole(self) -> _Boxes:
        """The unit square, with every tree open at its root."""
        roots, settled = self.trees.roots, np.full(len(self.least), self.trees.start)[:, None]
        return _Boxes(np.zeros((1, 2)), np.ones((1, 2)), settled, np.zeros_like(roots), roots)

    def descend(self, batch: _Boxes) -> _Boxes:
        """Follow each tree to a split that crosses the box, or to a leaf, whose vote is settled."""
        node, going = batch.node.copy(), np.arange(len(batch.node))
        while len(going):
            here = node[going]
            side, cut = 2 * batch.box[going] + self.axis[here], self.cut[here]
            is_left = batch.high.take(side) <= cut
            moves = np.flatnonzero(is_left | (batch.low.take(side) >= cut))
            going, here = going[moves], here[moves]
            node[going] = np.where(is_left[moves], self.trees.left[here], self.trees.right[here])
        ended, crossed = np.flatnonzero(self.is_leaf[node]), np.flatnonzero(~self.is_leaf[node])
        settled = _added(batch.settled, self.least, batch.box[ended], node[ended])
        return _Boxes(batch.low, batch.high, settled, batch.box[crossed], node[crossed])

    def winners(self, batch: _Boxes) -> Ints:
        """The one class that can have the most votes in each box, or else `_UNKNOWN`."""
        least, greatest = (
            _added(batch.settled, votes, batch.box, batch.node)
            for votes in (self.least, self.greatest)
        )
        can_win = greatest >= least.max(axis=0) - self.slack
        return np.where(can_win.sum(axis=0) == 1, can_win.argmax(axis=0), _UNKNOWN)

    def halves(self, batch: _Boxes) -> _Boxes:
        """Cut each box along the split that crosses it furthest from its sides."""
        count, cut = len(batch.low), self.cut[batch.node]
        side = 2 * batch.box + self.axis[batch.node]
        depth = np.minimum(cut - batch.low.take(side), batch.high.take(side) - cut)
        deepest, chosen = np.zeros(count), np.empty(count, dtype=np.int64)
        np.maximum.at(deepest, batch.box, depth)
        best = np.flatnonzero(depth == deepest[batch.box])
        chosen[batch.box[best]] = best
        low, high = np.tile(batch.low, (2, 1)), np.tile(batch.high, (2, 1))
        high[:count].put(side[chosen], cut[chosen])
        low[count:].put(side[chosen], cut[chosen])
        box = np.concatenate([batch.box, batch.box + count])
        return _Boxes(low, high, np.tile(batch.settled, 2), box, np.tile(batch.node, 2))


def _added(totals: Floats, votes: Floats, box: Ints, node: Ints) -> Floats:
    """(classes, boxes) totals, plus the votes of each node in its box."""
    return totals + [np.bincount(box, own[node], totals.shape[1]) for own in votes]


def _boxes(splitter: _Splitter) -> Iterator[tuple[Floats, Floats, Ints]]:
    """Boxes of one class each that tile the square: their corners, and their winners."""
    waiting = [splitter.whole()]
    while waiting:
        batch = splitter.descend(waiting.pop())
        winners = splitter.winners(batch)
        is_done = (winners != _UNKNOWN) | (np.bincount(batch.box, None, len(winners)) == 0)
        yield batch.low[is_done], batch.high[is_done], winners[is_done]
        # A large batch goes on in two parts, which bounds the memory.
        parts = 1 + (len(batch.node) > IN_CACHE)
        for part in range(parts):
            if (kept := ~is_done & (np.arange(len(is_done)) % parts == part)).any():
                waiting.append(splitter.halves(batch.only(kept)))


def _checks(low: Floats, high: Floats, moved: Floats) -> tuple[Ints, Spots]:
    """Boxes drawn by area and by number, and a spot in each that is `moved` or more inside it."""
    random, sides = np.random.default_rng(0), high - low
    areas = sides.prod(axis=1)
    by_area = random.choice(len(low), _CHECKS, p=areas / areas.sum())
    boxes = np.append(by_area, random.choice(len(low), min(_CHECKS, len(low)), replace=False))
    shares = random.random((len(boxes), 2))
    return boxes, as_spots(low[boxes] + moved + shares * (sides[boxes] - 2 * moved))


def trace_trees(
    trees: Trees,
    decide: Callable[[Spots], Ints],
    corners: Floats,
    free: Ints,
    tolerance: float,
    most: int,
) -> tuple[list[Arc], bool] | None:
    """The arcs between the trees' classes and whether they are exact, or None to probe instead.

    `corners` are the rows at the lower left and upper right of the window, which differ in the two
    features `free`. At a coarse `tolerance` the arcs may not be exact. There may be `most` boxes.
    """
    splitter, found, count = _Splitter(trees, corners, free, tolerance), [], 0
    # Without votes every box is asked about, so where they are many, probing asks less.
    if trees.votes is None and splitter.moved.any():
        return None
    for boxes in _boxes(splitter):
        found.append(boxes)
        if (count := count + len(boxes[0])) > most:
            if trees.votes is None:
                return None
            raise TooIntricateError(TOO_INTRICATE)
    low, high, classes = map(np.concatenate, zip(*found, strict=True))
    asked, (checked, spots) = classes == _UNKNOWN, _checks(low, high, splitter.moved)
    calls = decide(np.append(spots, as_spots(low[asked] + high[asked]) / 2))
    classes[asked] = calls[len(spots) :]
    if (classes[checked] != calls[: len(spots)]).any():
        return None
    return arcs_of_boxes(as_spots(low), as_spots(high), classes), not splitter.moved.any()
