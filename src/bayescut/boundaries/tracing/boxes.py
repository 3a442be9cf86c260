"""Tracing trees exactly: the window is cut at their own thresholds into boxes of one class each.

Within a box, each tree is followed down to the first node whose split crosses the box. The tree's
vote there lies between the least and the greatest vote of the leaves under that node. If the sums
of those bounds leave only one class able to win, or if no split crosses the box, its class is
constant. Otherwise it is cut in two along one of those splits. Where the votes do not name the
class, as in a tie, it is the classifier's own prediction at the centre of the box.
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
_EXACT = 1e-5  # at this tolerance so few boxes are smaller that it saves nothing to stop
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

    def __init__(self, trees: Trees, corners: Floats, free: Ints) -> None:
        low, high = trees.scale(corners)
        self.trees, self.is_leaf = trees, trees.left < 0
        self.axis = (trees.feature == free[1]).astype(np.int64)
        self.cut = (trees.edges() - low[free][self.axis]) / (high - low)[free][self.axis]
        # A split on a feature that is held sends the whole square one way.
        held = np.flatnonzero(~np.isin(trees.feature, free))
        goes_left = low.astype(trees.precision)[trees.feature[held]] <= trees.threshold[held]
        self.cut[held] = np.where(goes_left, np.inf, -np.inf)
        self.cut[self.is_leaf] = np.nan  # no comparison holds, so a descent stops here
        votes = np.zeros((2, len(self.cut))) if trees.votes is None else trees.votes
        self.least, self.greatest = self._extremes(votes)
        self.slack = _ROUNDING * len(trees.roots) * np.abs(votes).max()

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
        roots, settled = self.trees.roots, np.zeros((len(self.least), 1))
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


def _boxes(splitter: _Splitter, smallest: float) -> Iterator[tuple[Floats, Floats, Ints, Bools]]:
    """Boxes that tile the square: their corners, their winners, and which are proved constant."""
    waiting = [splitter.whole()]
    while waiting:
        batch = splitter.descend(waiting.pop())
        winners = splitter.winners(batch)
        is_constant = (winners != _UNKNOWN) | (np.bincount(batch.box, None, len(winners)) == 0)
        is_done = is_constant | (np.maximum(*(batch.high - batch.low).T) <= smallest)
        yield batch.low[is_done], batch.high[is_done], winners[is_done], is_constant[is_done]
        # A large batch goes on in two parts, which bounds the memory.
        parts = 1 + (len(batch.node) > IN_CACHE)
        for part in range(parts):
            if (kept := ~is_done & (np.arange(len(is_done)) % parts == part)).any():
                waiting.append(splitter.halves(batch.only(kept)))


def trace_trees(
    trees: Trees,
    decide: Callable[[Spots], Ints],
    corners: Floats,
    free: Ints,
    tolerance: float,
    most: int,
) -> tuple[list[Arc], bool]:
    """The arcs between the trees' classes, and whether they are exact.

    `corners` are the rows at the lower left and upper right of the window, which differ in the two
    features `free`. At a coarse `tolerance`, a box that is no larger is not cut further, and the
    arcs may then not be exact. There may be `most` boxes.
    """
    found, count, smallest = [], 0, tolerance if tolerance > _EXACT else 0
    for boxes in _boxes(_Splitter(trees, corners, free), smallest):
        found.append(boxes)
        if (count := count + len(boxes[0])) > most:
            raise TooIntricateError(TOO_INTRICATE)
    lows, highs, classes, is_constant = map(np.concatenate, zip(*found, strict=True))
    low, high, asked = as_spots(lows), as_spots(highs), classes == _UNKNOWN
    classes[asked] = decide((low + high)[asked] / 2)
    return arcs_of_boxes(low, high, classes), bool(is_constant.all())
