"""Joining a mesh's crossings or the sides of boxes into arcs, and arcs into regions' outlines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayescut.boundaries.tracing.mesh import Mesh
from bayescut.boundaries.tracing.quadtree import OUTSIDE, Spots
from bayescut.core.types import Floats, Ints

FRAME = np.array([0, 1, 1 + 1j, 1j, 0])  # the unit square, anticlockwise


class Arc(NamedTuple):
    """A polyline in the unit square and the classes on its two sides. The frame has OUTSIDE."""

    spots: Spots
    left: int
    right: int

    @property
    def closed(self) -> bool:
        return bool(self.spots[0] == self.spots[-1])


def arcs_of(mesh: Mesh, tolerance: float) -> list[Arc]:
    """The boundary's arcs, then those of the frame. Every crossing's spot must be known."""
    following, junctions = _links(mesh)
    spots, (left_behind, entered) = mesh.crossings["spot"], mesh.passage()
    arcs = []
    for chain in _chains(following):
        first, last = chain[0], chain[-1]
        head = [junctions[leaf] for leaf in [left_behind[first]] if leaf in junctions]
        tail = [junctions[leaf] for leaf in [entered[last]] if leaf in junctions]
        path = np.concatenate([head, spots[chain], tail])
        path = path[np.append(True, path[1:] != path[:-1])]
        if len(path) > 1:
            crossing = mesh.crossings[first]
            arcs.append(Arc(path, *sorted((int(crossing["before"]), int(crossing["after"])))))
    return _joined(arcs, set(junctions.values()), tolerance / 4) + list(_frame(mesh))


def _joined(arcs: list[Arc], junctions: set[complex], shortest: float) -> list[Arc]:
    """Merge each knot: the nearby junctions that the lattice makes where four classes meet."""
    knots = {spot: [spot] for spot in junctions}
    stubs: list[Arc] = []
    others: list[Arc] = []
    for arc in arcs:
        start, end = arc.spots[[0, -1]].tolist()
        is_stub = {start, end} <= junctions and steps(arc.spots).sum() < shortest
        (stubs if is_stub else others).append(arc)
        if is_stub and knots[start] is not knots[end]:
            knot = knots[start] + knots[end]
            knots |= dict.fromkeys(knot, knot)
    reaching: dict[complex, set[int]] = defaultdict(set)
    for arc in others:
        for spot in junctions.intersection(arc.spots[[0, -1]].tolist()):
            reaching[knots[spot][0]] |= {arc.left, arc.right}
    # A class found only inside a knot is a tiny region, so that knot is kept.
    kept = {(knots[s.spots[0]][0], code) for s in stubs for code in (s.left, s.right)}
    real = {first for first, code in kept if code not in reaching[first]}
    for arc in others:
        for end in (0, -1):
            knot = knots.get(arc.spots[end], [])
            if len(knot) > 1 and knot[0] not in real:
                arc.spots[end] = np.mean(knot)
    return others + [stub for stub in stubs if knots[stub.spots[0]][0] in real]


def _links(mesh: Mesh) -> tuple[Ints, dict[int, complex]]:
    """The crossing after each crossing, or -1; and where three classes meet, by leaf."""
    crossings, counts = mesh.crossings, mesh.counts()
    following = np.full(len(crossings), -1)
    _, starts, ends = mesh.chords()
    following[starts] = ends
    around: dict[int, list[int]] = defaultdict(list)
    for leaves in (crossings["owner"], crossings["across"]):
        for index in np.flatnonzero(counts[leaves] > 2).tolist():
            around[int(leaves[index])].append(index)
    junctions: dict[int, complex] = {}
    if not around:
        return following, junctions
    centres, entered = mesh.tree.centres(np.array(list(around))), mesh.passage()[1]
    for (leaf, own), centre, middle in zip(
        around.items(), centres, mesh.classes(centres), strict=True
    ):
        sides = crossings[own]
        classes = {*sides["before"].tolist(), *sides["after"].tolist()}
        if len(classes) > 2:
            junctions[leaf] = complex(sides["spot"].mean())
            continue
        # A saddle: the class at the centre stays in one piece.
        ring = np.array(own)[np.argsort(np.angle((sides["start"] + sides["end"]) / 2 - centre))]
        entering = entered[ring] == leaf
        following[ring[entering]] = np.roll(ring, -1 if middle == min(classes) else 1)[entering]
    return following, junctions


def _chains(following: Ints) -> Iterator[list[int]]:
    """Follow the links: the open chains, then the loops, which end on their first crossing."""
    links, seen = following.tolist(), [False] * len(following)
    has_previous = np.zeros(len(links) + 1, dtype=bool)
    has_previous[following] = True
    for index in np.argsort(has_previous[:-1], kind="stable").tolist():
        if seen[index]:
            continue
        chain = []
        while index >= 0 and not seen[index]:
            seen[index] = True
            chain.append(index)
            index = links[index]
        yield chain if index < 0 else [*chain, index]


def _frame(mesh: Mesh) -> Iterator[Arc]:
    """The window's edge, anticlockwise, cut where the boundary reaches it."""
    crossings = mesh.crossings.compress(mesh.crossings["across"] == OUTSIDE)
    middle = (crossings["start"] + crossings["end"]) / 2
    edge = np.select([middle.imag == 0, middle.real == 1, middle.imag == 1], [0, 1, 2], 3)
    order = np.lexsort((np.abs(middle - FRAME[edge]), edge))
    stops = [(0, 0j), *zip(edge[order], crossings["spot"][order], strict=True), (3, 0j)]
    classes = [*mesh.classes(FRAME[:1]), *crossings["after"][order]]
    for ((first, start), (last, end)), code in zip(pairwise(stops), classes, strict=True):
        yield Arc(np.array([start, *FRAME[first + 1 : last + 1], end]), int(code), OUTSIDE)


def arcs_of_boxes(low: Spots, high: Spots, classes: Ints) -> list[Arc]:
    """The arcs, the frame's included, of boxes that tile the unit square. Each has one class."""
    outside = int(classes.max()) + 1  # so that here too the lower class is on the left
    upright = _upright_sides(low, high, classes, outside)
    # Swapping x and y makes the level sides upright. As a reflection, it also reverses them.
    start, end, pair = _upright_sides(1j * low.conj(), 1j * high.conj(), classes, outside)
    level = 1j * end.conj(), 1j * start.conj(), pair
    start, end, pair = (np.concatenate(both) for both in zip(upright, level, strict=True))
    order = np.argsort(start, kind="stable")  # a loop then begins at a corner
    start, end, pair = start[order], end[order], pair[order]
    following = _next_sides(start, end, pair)
    is_upright = start.real == end.real
    turns = (following < 0) | (is_upright != is_upright[following])
    arcs = []
    for chain in _chains(following):
        sides = np.array(chain[:-1] if following[chain[-1]] >= 0 else chain)
        left, right = divmod(int(pair[chain[0]]), outside + 1)
        path = np.append(start[chain[0]], end[sides[turns[sides]]])
        arcs.append(Arc(path, left, OUTSIDE if right == outside else right))
    return arcs


def _upright_sides(
    low: Spots, high: Spots, classes: Ints, outside: int
) -> tuple[Spots, Spots, Ints]:
    """The upright segments between boxes of two classes, run with the lower class on the left.

    Returns their starts, their ends, and lower class * (outside + 1) + higher class. Complex
    numbers sort by x and then y, so the side that passes a point is the last to begin before it.
    """
    # The lower ends of the boxes' east and west sides. What is outside the square is one more box.
    sides = np.append(high.real + 1j * low.imag, 0), np.append(low, 1)
    orders = [np.argsort(side) for side in sides]
    ordered = [side[order] for side, order in zip(sides, orders, strict=True)]
    feet = np.sort(np.concatenate(ordered), kind="stable")
    feet = feet[np.append(True, feet[1:] != feet[:-1])]
    ranks = [side.searchsorted(feet, "right") - 1 for side in ordered]
    boxes = np.array([order[rank] for order, rank in zip(orders, ranks, strict=True)])
    west, east = np.append(classes, outside)[boxes]
    feet, west, east, boxes = (column[..., west != east] for column in (feet, west, east, boxes))
    tops = feet.real + 1j * np.append(high.imag, 1)[boxes].min(axis=0)
    pair = np.minimum(west, east) * (outside + 1) + np.maximum(west, east)
    return np.where(west < east, feet, tops), np.where(west < east, tops, feet), pair


def _next_sides(start: Spots, end: Spots, pair: Ints) -> Ints:
    """The segment after each of these, which are sorted by `start`; -1 where three classes meet."""
    corners, corner = np.unique(np.concatenate([start, end]), return_inverse=True)
    pairs, one_pair = np.tile(pair, 2), np.empty(len(corners), dtype=np.int64)
    one_pair[corner] = pairs
    is_junction = np.bincount(corner, pairs != one_pair[corner]) > 0
    first, last = (
        start.searchsorted(end).clip(max=len(end) - 1),
        start.searchsorted(end, "right") - 1,
    )
    # Two segments leave a corner where two classes meet as on a chessboard. Take the left turn.
    turns_left = ((end - start).conj() * (end - start)[first]).imag > 0
    return np.where(is_junction[corner[len(start) :]], -1, np.where(turns_left, first, last))


def outlines(arcs: Sequence[Arc]) -> dict[int, list[Spots]]:
    """The closed rings around each class's regions: anticlockwise, and clockwise round a hole."""
    leaving: dict[tuple[int, complex], list[Spots]] = defaultdict(list)
    for spots, left, right in arcs:
        leaving[left, spots[0]].append(spots)
        if right != OUTSIDE:
            leaving[right, spots[-1]].append(spots[::-1])
    rings = defaultdict(list)
    for (code, start), waiting in list(leaving.items()):
        while waiting:
            pieces = [waiting.pop()]
            while pieces[-1][-1] != start:
                pieces.append(leaving[code, pieces[-1][-1]].pop()[1:])
            if len(ring := np.concatenate(pieces)) > 3:
                rings[code].append(ring)
    return dict(rings)


def area(ring: Spots) -> float:
    """The area inside a closed ring, below zero if it runs clockwise."""
    offsets = ring - ring[0]
    return float((offsets[:-1].conj() * offsets[1:]).imag.sum() / 2)


def steps(spots: Spots) -> Floats:
    """The length of each segment of a polyline."""
    return np.abs(np.diff(spots))
