"""Tracing a classifier of which only the predictions are known.

The window is a quadtree. A crossing is a side of a square whose ends differ in class, and it is
found by bisection. A chord is the straight line between a square's two crossings, and it is tested
by probes on both sides. A square is split if its chord fails, if it has more than two crossings,
or if it puts a seed (a point that the search starts from) in the wrong class. A spot is a point of
the unit square, as a complex number.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from bayescut.boundaries.tracing.arcs import Arc, arcs_of, area, steps
from bayescut.boundaries.tracing.mesh import Mesh
from bayescut.boundaries.tracing.quadtree import OUTSIDE, Spots, clipped, power_below, runs
from bayescut.core.blocks import IN_MEMORY
from bayescut.core.limits import MAX_SQUARES
from bayescut.core.progress import track
from bayescut.core.types import Bools, Floats, Ints

_SIDE = 64
# A Fibonacci lattice. No two spots share an x or a y, so it finds the long thin stripes of trees,
# which lie unseen between the lines of a grid.
_RANKS = np.arange(17_711)
SCATTER = (_RANKS + 0.5 + 1j * (_RANKS * 10_946 % len(_RANKS) + 0.5)) / len(_RANKS)
_FEW_PROBES = 6
_A_CALL = 1024  # spots that take about as long to classify as the fixed cost of one call
_FAN = np.array(sorted(np.arange(-4, 4.1, 0.5), key=abs))  # offsets, in widths of a sliver


class Effort(NamedTuple):
    """Bounds on the work: the most squares, and the closest that probes follow along a curve."""

    squares: int = MAX_SQUARES
    spacing: float = 8e-6


class _Chords(NamedTuple):
    """The leaves with one straight piece of boundary: its ends, and its left and right class."""

    leaves: Ints
    start: Spots
    end: Spots
    sides: Ints


@dataclass(eq=False)
class Prober:
    """Traces `decide` over the unit square, starting from scattered spots and from the `seeds`.

    `scores`, if there are any, only show whether the classifier is continuous. The classes alone
    place the boundary, so a tuned threshold or any other rule of the classifier's is honoured.
    `cells`, if there are any, give equal rows only within a convex region of one class.
    """

    decide: Callable[[Spots], Ints]
    scores: Callable[[Spots], Floats | None]
    cells: Callable[[Spots], Ints] | None
    seeds: Spots
    tolerance: float
    effort: Effort

    def __post_init__(self) -> None:
        self.seeds = np.concatenate([SCATTER, self.seeds])
        self.mesh = Mesh(_SIDE, self.decide, self.effort.squares)
        self.spacing = max(0.8 * self.tolerance, self.effort.spacing)
        self.finest = min(power_below(self.tolerance), 1 / _SIDE)
        self.precision = self.finest / 4
        self.is_smooth: bool | None = None  # until a chord is found
        self._passed: Spots = np.empty(0, np.complex128)  # by leaf: its chord's start plus its end

    def arcs(self) -> list[Arc]:
        self.mesh.classes(self.seeds)  # first, as they best show what kind of answers these are
        levels = round(np.log2(1 / _SIDE / self.finest)) + 1
        for _ in track(self._rounds(levels), 2 * levels + 4, "Tracing the boundary"):
            pass
        self._bisect(np.arange(len(self.mesh.crossings)))
        return [arc for arc in arcs_of(self.mesh, self.tolerance) if not self._is_artefact(arc)]

    def _rounds(self, levels: int) -> Iterator[None]:
        mesh, tree, admitted = self.mesh, self.mesh.tree, 0
        for number in count():
            mesh.admit(admitted + np.flatnonzero(tree.child[admitted:] == 0))
            admitted = len(tree)
            chords = self._chords()
            failing = [self._against_seeds(chords), self._against_chords(chords)]
            failing.append(mesh.crowded(self.finest, self.finest / 32))
            tree.split(np.unique(np.concatenate(failing)))
            if len(tree) == admitted:
                return
            # By now only long thin regions are left, and splitting gains one square a round.
            if number > levels:
                self._follow_slivers()
            yield

    def _follow_slivers(self) -> None:
        """Split the tree along each thin region that enters a leaf and does not come out of it."""
        first, second = _mouths(self.mesh)
        self._bisect(np.concatenate([first, second]))
        one, other = self.mesh.crossings.take(first), self.mesh.crossings.take(second)
        width = np.abs(other["spot"] - one["spot"])
        wide = width > self.finest
        one, mouth, width = one[wide], ((one["spot"] + other["spot"]) / 2)[wide], width[wide]
        inward = -1j * (one["end"] - one["start"]) / np.abs(one["end"] - one["start"])
        reach = _reach(self.decide, mouth, inward, width, one["after"])
        counts = (2 * np.abs(reach) / width).astype(np.int64)
        sliver, rank = runs(counts)
        path = mouth[sliver] + reach[sliver] * rank / counts[sliver]
        self.mesh.tree.split_around(path, width[sliver])

    def _against_seeds(self, chords: _Chords) -> Ints:
        """The leaves that put a seed in another class than its own."""
        mesh, seeds = self.mesh, self.seeds
        leaves, own = mesh.tree.locate(seeds), mesh.classes(seeds)
        is_wrong = own != mesh.classes(mesh.tree.corner[leaves])
        has_chord = np.isin(leaves, chords.leaves)
        cut = np.searchsorted(chords.leaves, leaves[has_chord])
        along = (chords.end - chords.start)[cut]
        is_right = ((seeds[has_chord] - chords.start[cut]) * along.conj()).imag < 0
        is_wrong[has_chord] = own[has_chord] != chords.sides[is_right.astype(np.int64), cut]
        can_split = mesh.tree.size[leaves] > self.finest
        # Beside a curve that may yet move, a seed is asked again.
        self.seeds = seeds[(is_wrong | (mesh.counts()[leaves] > 0)) & can_split]
        return leaves.compress(is_wrong & can_split)

    def _chords(self) -> _Chords:
        leaves, first, last = self.mesh.chords()
        self._bisect(np.concatenate([first, last]))
        crossings = self.mesh.crossings
        if self.is_smooth is None and len(first):
            self.is_smooth = self._is_continuous(first[:: len(first) // 64 + 1])
        sides = np.sort([crossings[name][first] for name in ("before", "after")], axis=0)
        return _Chords(leaves, crossings["spot"][first], crossings["spot"][last], sides)

    def _against_chords(self, chords: _Chords) -> Ints:
        """The leaves whose straight piece of boundary fails its test."""
        mesh, (leaves, start, end, sides) = self.mesh, chords
        self._passed = np.append(self._passed, np.full(len(mesh.tree) - len(self._passed), np.nan))
        # A chord as short as the finest square is near enough to its own ends.
        testable = (mesh.tree.size[leaves] > self.finest) & (np.abs(end - start) > self.finest)
        new = np.flatnonzero(testable & (self._passed[leaves] != start + end))
        leaves, start, end, sides = leaves[new], start[new], end[new], sides[:, new]
        # A few probes settle a smooth chord and fail most wrong ones. A step can hide between them.
        probes = np.ceil(np.abs(end - start) / self.spacing).astype(np.int64)
        few = np.where(probes > 3 * _FEW_PROBES, _FEW_PROBES, np.maximum(probes, 2))
        holds = self._holds(start, end, sides, few)
        if not self.is_smooth:
            long = np.flatnonzero(holds & (probes > few))
            long = long[~self._is_between_cells(start[long], end[long], probes[long])]
            for part in np.array_split(long, probes[long].sum() * 16 // IN_MEMORY + 1):
                holds[part] = self._holds(start[part], end[part], sides[:, part], probes[part])
        self._passed[leaves[holds]] = (start + end)[holds]
        return leaves[~holds]

    def _holds(self, start: Spots, end: Spots, sides: Ints, counts: Ints) -> Bools:
        """Whether probes that zigzag along each chord find its left and right class by turns."""
        chord, rank = runs(counts)
        probes = self._beside(start[chord], end[chord], (rank + 0.5) / counts[chord], rank % 2)
        wrong = self.decide(probes) != sides[rank % 2, chord]
        return np.asarray(np.bincount(chord[wrong], minlength=len(counts)) == 0)

    def _is_between_cells(self, start: Spots, end: Spots, counts: Ints) -> Bools:
        """Whether all the probes on each side of a chord would fall in one convex cell."""
        if self.cells is None or not len(counts):
            return np.zeros(len(counts), dtype=bool)
        shares = 0.5 / counts, 1 - 0.5 / counts
        ends = [self._beside(start, end, share, side) for share in shares for side in (0, 1)]
        first, last = self.cells(np.concatenate(ends)).reshape(2, 2, len(counts), -1)
        return np.asarray((first == last).all(axis=(0, 2)))

    def _beside(self, start: Spots, end: Spots, share: Floats, side: Ints | int) -> Spots:
        """The probe at a share of the way along each chord, on its left (0) or right (1)."""
        along = end - start
        aside = 1j * along / np.abs(along) * (1 - 2 * side) * self.tolerance * 0.45
        return clipped(start + along * share + aside)

    def _bisect(self, which: Ints) -> None:
        """Find the spots of these crossings, where they are not yet known."""
        crossings = self.mesh.crossings
        which = np.unique(which[np.isnan(crossings["spot"][which].real)])
        start, end, before = (crossings[name][which] for name in ("start", "end", "before"))
        halvings = 0
        while len(wide := np.flatnonzero(np.abs(end - start) > self.precision)):
            halvings = (halvings or self._look_ahead(start[wide], end[wide])) - 1
            middle = (start[wide] + end[wide]) / 2
            is_short = self.mesh.classes(middle) == before[wide]
            start[wide[is_short]], end[wide[~is_short]] = middle[is_short], middle[~is_short]
        crossings["spot"][which] = (start + end) / 2

    def _look_ahead(self, start: Spots, end: Spots) -> int:
        """Classify in one call every spot that the next few halvings may need. Returns how many."""
        halvings = max(int(np.log2(_A_CALL / len(start))), 1)
        if halvings > 1:
            pieces = np.minimum(2**halvings, np.abs(end - start) / self.precision).astype(np.int64)
            side, rank = runs(pieces)
            self.mesh.classes(start[side] + (end - start)[side] * rank / pieces[side])
        return halvings

    def _is_continuous(self, which: Ints) -> bool:
        """Whether the scores change about as much beside these crossings as over them."""
        crossings = self.mesh.crossings.take(which)
        along = crossings["end"] - crossings["start"]
        offsets = along / np.abs(along) * self.precision * np.array([[-1.5], [-0.5], [0.5], [1.5]])
        scores = self.scores(clipped((crossings["spot"] + offsets).ravel()))
        if scores is None or not np.isfinite(scores).all():
            return False
        changes = np.abs(np.diff(scores.reshape(4, len(which), -1), axis=0)).max(axis=2)
        return bool((changes[1] < 4 * np.maximum(changes[0], changes[2])).all())

    def _is_artefact(self, arc: Arc) -> bool:
        """Whether a loop is narrower than a square, as where the lattice breaks up a sharp tip."""
        is_loop = arc.closed and arc.right != OUTSIDE
        return is_loop and 2 * abs(area(arc.spots)) < self.finest * steps(arc.spots).sum() / 2


def _mouths(mesh: Mesh) -> tuple[Ints, Ints]:
    """Pairs of crossings that follow each other on one side of a larger leaf."""
    hanging = mesh.hanging()
    crossings = mesh.crossings.take(hanging)
    along = crossings["end"] - crossings["start"]
    along /= np.abs(along)
    order = np.lexsort(((crossings["start"] / along).real, np.angle(along), crossings["across"]))
    leaf, along, hanging = crossings["across"][order], along[order], hanging[order]
    paired = (leaf[1:] == leaf[:-1]) & (along[1:] == along[:-1])
    return hanging[:-1][paired], hanging[1:][paired]


def _reach(
    decide: Callable[[Spots], Ints], mouth: Spots, inward: Spots, width: Floats, classes: Ints
) -> Spots:
    """How far each sliver runs straight: look ever further ahead, along the last good bearing."""
    reach = np.zeros_like(mouth)
    ahead, going = inward * width, np.arange(len(mouth))
    while len(going):
        fan = (mouth + ahead)[going, None] + (1j * inward * width)[going, None] * _FAN
        spots = clipped(fan.ravel()).reshape(fan.shape)
        hits = decide(spots.ravel()).reshape(fan.shape) == classes[going, None]
        best = np.arange(len(going)), hits.argmax(axis=1)
        # Where the whole fan hits, the sliver has opened into a region.
        is_sliver = hits.any(axis=1) & ~hits.all(axis=1)
        reach[going[is_sliver]] = (spots[best] - mouth[going])[is_sliver]
        going = going[is_sliver & (spots[best] == fan[best])]
        ahead[going] = 3 * reach[going]
    return reach
