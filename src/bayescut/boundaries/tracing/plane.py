"""The window as the unit square, and tracing a classifier over it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bayescut.boundaries.models.gaussians import Gaussians
from bayescut.boundaries.tracing.arcs import Arc
from bayescut.boundaries.tracing.bounds import trace_mixture
from bayescut.boundaries.tracing.boxes import trace_trees
from bayescut.boundaries.tracing.classifiers import Classifier
from bayescut.boundaries.tracing.probed import Effort, Prober
from bayescut.boundaries.tracing.quadtree import Spots, as_rows, as_spots
from bayescut.core.types import Floats, Ints

_MOST_SEEDS = 20_000


@dataclass(frozen=True, eq=False)
class Plane:
    """The spot u is at `origin + basis u` on the two features that come last in `order`.

    The others have the values `held`. The basis is lower triangular.
    """

    origin: Floats
    basis: Floats
    order: Ints
    held: Floats

    def points(self, spots: Spots) -> Floats:
        """Spots as rows of all the features."""
        points = np.empty((len(spots), len(self.order)))
        points[:, self.order[:-2]] = self.held
        points[:, self.order[-2:]] = self.coordinates(spots)
        return points

    def coordinates(self, spots: Spots) -> Floats:
        """Spots as rows of the two free features."""
        return self.origin + as_rows(spots) @ self.basis.T

    @property
    def resolution(self) -> float:
        """The finest tolerance that floats can keep here, which matters far from zero."""
        reach = np.abs(self.origin) + np.abs(self.basis).sum(axis=1)
        return float(8 * (np.spacing(reach) / np.diagonal(self.basis)).max())

    def upright(self) -> "Plane":
        """The least window around this one whose sides follow the features' axes."""
        corners = self.coordinates(np.array([0, 1, 1j, 1 + 1j]))
        return replace(self, origin=corners.min(axis=0), basis=np.diag(np.ptp(corners, axis=0)))

    def seeds(self, points: Floats | None) -> Spots:
        """The spots nearest to rows of all the features, thinned if many. A NaN is anywhere."""
        if points is None:
            return np.empty(0, np.complex128)
        points = points[:: len(points) // _MOST_SEEDS + 1]
        offsets = np.nan_to_num(points[:, self.order[-2:]] - self.origin)
        return as_spots(np.clip(offsets @ np.linalg.inv(self.basis).T, 0, 1))

    def carry(self, terms: Gaussians) -> Gaussians:
        """Terms whose features are in `order`, as functions of the spot."""
        return terms.on_plane(self.held, self.origin, self.basis)


class Trace(NamedTuple):
    """Arcs, their accuracy, whether none can be missing, and whether the scores have no steps."""

    arcs: list[Arc]
    tolerance: float
    complete: bool
    smooth: bool


def trace(
    classifier: Classifier, plane: Plane, tolerance: float, seeds: Spots, effort: Effort
) -> Trace:
    """Trace a classifier's boundary, by bounds for a mixture or trees, and by probing otherwise."""
    tolerance = max(tolerance, plane.resolution)
    mixture, costs = classifier.mixture, classifier.costs
    if mixture is not None and costs is not None:

        def carried(calls: Ints | slice) -> tuple[Gaussians, Ints]:
            terms, made = mixture.savings(costs[:, calls], plane.order)
            return plane.carry(terms), made

        arcs = trace_mixture(carried, tolerance, effort.squares)
        return Trace(arcs, tolerance, complete=True, smooth=True)

    def decide(spots: Spots) -> Ints:
        return classifier.decide(plane.points(spots))

    if (trees := classifier.trees) and not plane.basis[1, 0]:  # their splits follow the axes
        corners, free = plane.points(np.array([0, 1 + 1j])), plane.order[-2:]
        if found := trace_trees(trees, decide, corners, free, tolerance, effort.squares):
            arcs, exact = found
            return Trace(arcs, plane.resolution if exact else tolerance, exact, smooth=False)
    cells = classifier.cells
    prober = Prober(
        decide,
        lambda spots: classifier.scores(plane.points(spots)),
        None if cells is None else lambda spots: cells(plane.points(spots)),
        np.concatenate([seeds, plane.seeds(classifier.landmarks)]),
        tolerance,
        effort,
    )
    return Trace(prober.arcs(), tolerance, complete=False, smooth=bool(prober.is_smooth))
