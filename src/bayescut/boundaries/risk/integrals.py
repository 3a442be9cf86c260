"""Integrating a classifier's cost under a true model: on a line, in the plane and by sampling.

Each way returns every true class's part of the risk, and a bound on the error of their sum.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import scipy

from bayescut.boundaries.models.gaussians import Gaussians, exp, standardise
from bayescut.boundaries.risk.sampling import to_accuracy
from bayescut.boundaries.tracing.arcs import FRAME, Arc
from bayescut.boundaries.tracing.classifiers import Classifier
from bayescut.boundaries.tracing.line import changes, masses_between
from bayescut.boundaries.tracing.matching import columns
from bayescut.boundaries.tracing.plane import Plane, Trace, trace
from bayescut.boundaries.tracing.probed import SCATTER, Effort
from bayescut.boundaries.tracing.quadtree import (
    OUTSIDE,
    Spots,
    TooIntricateError,
    as_rows,
    as_spots,
    runs,
)
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.types import Floats, Ints, Label

if TYPE_CHECKING:
    from bayescut.boundaries.models.mixture import Mixture
    from bayescut.boundaries.models.truth import TrueModel
    from bayescut.boundaries.tracing.curves import Boundary

Integral: TypeAlias = tuple[Floats, float]

_REACH = 7.0  # standard deviations around each component
_BEYOND = 6e-12  # the mass past that reach, and rounding
_NODES = 2**17
_SEEDS = 2**16
_MOST_SHEAR = 100  # of a window that is set upright for trees
# Past so many squares sampling is quicker. Regions narrower than the spacing are found by seeds.
_EFFORT = Effort(squares=600_000, spacing=1e-4)


def all_over(model: TrueModel) -> Floats:
    """Points all over every component, with as many in its far tails as at its centre."""
    random = np.random.default_rng(0)
    shape = len(model.masses), _SEEDS // 4 // len(model.masses) + 1, len(model.features)
    cubes = scipy.special.ndtr(random.uniform(-_REACH, _REACH, shape))
    return np.concatenate([model.from_cube(k, cube, random) for k, cube in enumerate(cubes)])


def on_line(classifier: Classifier, model: TrueModel, accuracy: float | None) -> Integral:
    """Find each change of call by scanning and bisection, and sum the probabilities between."""
    if accuracy is not None and accuracy > 1e-5:
        parts, error = _scanned(classifier, model, _NODES // 16, 20)
        if error <= accuracy:
            return parts, error
    return _scanned(classifier, model, _NODES, 40)


def _scanned(classifier: Classifier, model: TrueModel, count: int, halvings: int) -> Integral:
    nodes, is_discrete = model.scan(_REACH, count), bool(model.discrete[0])
    if classifier.landmarks is not None and not is_discrete:
        nodes = np.union1d(nodes, np.nan_to_num(classifier.landmarks[:, 0], nan=nodes[0]))
    low, high, calls, after = changes(classifier, nodes, halvings, is_discrete)
    parts = (masses_between(model, high) * _costs(classifier, model)[:, calls]).sum(axis=1)
    error = _BEYOND + np.abs(model.below(high) - model.below(low)).sum() + 2 * model.error
    if not is_discrete:
        # An interval between two nodes is missed. For the Bayes rule its cost is of third order,
        # or of second beside a jump. For another rule we allow for one if it has many changes,
        # and one for each narrow interval seen. Its mass is taken as twice the most on average.
        gap = np.diff(model.below(nodes[::64]).sum(axis=0)).max() / 32
        hidden = (len(after) > 4) + (np.diff(after) < 16).sum()
        is_bayes = classifier.truth is model and classifier.costs is model.losses
        error += gap ** (3 if classifier.mixture else 2) if is_bayes else gap * hidden
    return parts, float(error * model.losses.max())


def in_plane(classifier: Classifier, model: Mixture) -> Integral:
    """Trace the regions, and integrate each component over those polygons in closed form."""
    parts, error = np.zeros(len(model.classes)), _BEYOND * model.losses.max()
    # The Bayes rule's errors cancel between components in one window, so its windows are wider.
    for plane, members in _windows(model, 100 if classifier.mixture is model else 4):
        each, bound = _in_window(classifier, model, plane, members)
        parts, error = parts + np.bincount(model.codes[members], each, len(parts)), error + bound
    return parts, float(error)


def _in_window(classifier: Classifier, model: Mixture, plane: Plane, members: Ints) -> Integral:
    """Each of some components' part of the risk, and the error of their sum."""
    masses, codes, dearest = model.masses[members], model.codes[members], model.losses.max()
    if classifier.trees and abs(plane.basis[1, 0]) < _MOST_SHEAR * plane.basis[1, 1]:
        plane = plane.upright()  # in which they are traced exactly
    terms, costs = _terms(model, members, plane), masses[:, None] * _costs(classifier, model)[codes]
    seeds = as_spots(_sample(terms, masses, 0 if classifier.mixture else _SEEDS))

    def integrate(tolerance: float) -> tuple[Trace, Floats, float]:
        traced = trace(classifier, plane, tolerance, seeds, _EFFORT)
        bound = _tracing_error(traced.arcs, traced.tolerance, terms, costs)
        return traced, _over_polygons(traced.arcs, terms, costs), bound

    traced, each, bound = integrate(1e-5)
    loops = sum(arc.closed and arc.right != OUTSIDE for arc in traced.arcs)
    if not traced.complete and (loops > 1 or not traced.smooth):
        # The more islands were found, the more are allowed for that no seed fell on.
        return each, bound + (3 + np.sqrt(loops)) * masses.sum() * dearest / _SEEDS
    vertices = sum(len(arc.spots) for arc in traced.arcs)
    if bound > 1e-7 * dearest and vertices < (20_000 if traced.complete else 6_000):
        with suppress(TooIntricateError):
            return integrate(1e-7 if traced.complete else 1e-6)[1:]
    return each, bound


def over_boundary(edge: Boundary, model: Mixture) -> Integral:
    """Integrate over regions that are traced already. What lies outside their window is error."""
    low, high = np.transpose(edge.window)
    plane = Plane(low, np.diag(high - low), np.arange(2), np.empty(0))
    kept = np.argsort(model.codes, kind="stable")
    kept = kept[model.masses[kept] > 0]  # the order of the terms
    masses, codes = model.masses[kept], model.codes[kept]
    terms = _terms(model, kept, plane)

    def arc(points: Floats, *sides: Label) -> Arc:
        left, right, *_ = [*map(model.classes.index, sides), OUTSIDE]
        return Arc(as_spots((points - low) / (high - low)), left, right)

    rings = [arc(ring, label) for label, own in edge.regions.items() for ring in own]
    curves = [arc(curve.points, *curve.classes) for curve in edge.curves]
    costs = masses[:, None] * model.losses[codes]
    each = _over_polygons(rings, terms, costs)
    bound = _tracing_error(curves, edge.tolerance, terms, costs) if curves else 0.0
    window = [Arc(FRAME, 0, OUTSIDE)]
    outside = 1 - _over_polygons(window, terms, masses[:, None]).sum()
    # An island is missed only between the points that the search starts from. One is allowed for.
    island = np.exp(terms.log_sums(terms.means)).sum(axis=1).max() / len(SCATTER)
    parts = np.asarray(np.bincount(codes, each), dtype=np.float64)
    return parts, float(bound + (outside + island) * model.losses.max())


def _terms(model: Mixture, members: Ints, plane: Plane) -> Gaussians:
    """Some of the model's components, as functions of the spot in a window."""
    shapes = model.means[members], model.covariances[members]
    return plane.carry(Gaussians.of(*shapes, model.masses[members], model.codes[members]))


def _windows(model: Mixture, spread: float) -> Iterator[tuple[Plane, Ints]]:
    """Group components of like size and place, so that none is lost in its group's window."""
    sds, correlations = standardise(model.covariances)
    waiting = np.flatnonzero(model.masses > 0)
    waiting = waiting[np.argsort(model.codes[waiting], kind="stable")]
    while len(waiting):
        lead = waiting[np.log(sds[waiting]).sum(axis=1).argmax()]
        frame = model.factors[lead] if abs(correlations[lead, 0, 1]) > 0.9 else np.diag(sds[lead])
        inverse = np.linalg.inv(frame)
        centres = (model.means[waiting] - model.means[lead]) @ inverse.T
        factors = inverse @ model.factors[waiting]
        reach = _REACH * np.hypot(factors[:, :, 0], factors[:, :, 1])
        is_near = (np.abs(centres) + reach < spread * _REACH).all(axis=1)
        joins = is_near & (np.linalg.svd(factors, compute_uv=False)[:, 1] > 1 / spread)
        low, high = (centres - reach)[joins].min(axis=0), (centres + reach)[joins].max(axis=0)
        origin = model.means[lead] + frame @ low
        yield Plane(origin, frame * (high - low), np.arange(2), np.empty(0)), waiting[joins]
        waiting = waiting[~joins]


def _sample(terms: Gaussians, masses: Floats, count: int) -> Floats:
    random = np.random.default_rng(0)
    picks = random.choice(len(masses), count, p=masses / masses.sum())
    factors = np.linalg.inv(terms.whiteners)[picks]
    noise = np.einsum("nij,nj->ni", factors, random.standard_normal((count, 2)))
    return np.asarray(np.clip(terms.means[picks] + noise, 0, 1))


def _segments(arcs: list[Arc]) -> tuple[Spots, Spots, Ints]:
    """The start and end of each segment of the arcs, and its (left, right) classes."""
    start = np.concatenate([arc.spots[:-1] for arc in arcs])
    end = np.concatenate([arc.spots[1:] for arc in arcs])
    return start, end, np.repeat([arc[1:] for arc in arcs], [len(a.spots) - 1 for a in arcs], 0)


def _jumps(costs: Floats, sides: Ints) -> Floats:
    """Each term's cost on the left of each segment, less that on its right: (terms, segments)."""
    costs = np.column_stack([costs, np.zeros(len(costs))])  # OUTSIDE, the last, costs nothing
    return np.asarray(costs[:, sides[:, 0]] - costs[:, sides[:, 1]])


def _over_polygons(arcs: list[Arc], terms: Gaussians, costs: Floats) -> Floats:
    """Each term's cost over the regions. `costs` is (terms, predicted classes).

    By Green's theorem a region's mass is the sum of signed triangles, one from the mean to each
    of its edges. So a segment adds its triangle times the cost on its left less that on its right.
    """
    (start, end, sides), each = _segments(arcs), np.zeros(len(costs))
    for block in blocks(len(start), min(4 * len(costs), IN_CACHE // 32)):
        triangles = _triangles(*(terms.whitened(as_rows(spots[block])) for spots in (start, end)))
        each += (triangles * _jumps(costs, sides[block])).sum(axis=1)
    return each


def _tracing_error(arcs: list[Arc], tolerance: float, terms: Gaussians, costs: Floats) -> float:
    """The most that moving the curves by the tolerance could change the sum of those costs.

    It is the tolerance times the integral along the curves of |sum of density * jump in cost|.
    Under the Bayes rule that sum is nearly zero on the curves, so the error is of second order.
    """
    start, end, sides = _segments(arcs)
    fineness = max(512, np.abs(terms.whiteners).max())
    pieces = np.ceil(np.abs(end - start) * fineness).astype(np.int64) * (sides[:, 1] != OUTSIDE)
    segment, rank = runs(pieces)
    along = (end - start)[segment] / pieces[segment]
    middle, aside = start[segment] + along * (rank + 0.5), 1j * along / np.abs(along)
    heights = np.linalg.det(terms.whiteners)[:, None] / (2 * np.pi)
    bound = 0.0
    for block in blocks(len(segment), min(4 * len(costs), IN_CACHE // 32)):
        jumps = heights * _jumps(costs, sides[segment[block]])
        rates = []
        for shift in (tolerance, -tolerance):
            first, second = terms.whitened(as_rows(middle[block] + shift * aside[block]))
            rates.append(np.abs((jumps * exp(-(first**2 + second**2) / 2)).sum(axis=0)))
        bound += tolerance * np.maximum(*rates) @ np.abs(along[block])
    return float(bound)


def _triangles(start: list[Floats], end: list[Floats]) -> Floats:
    """The standard normal mass of the triangles from the origin to segments, by Owen's T.

    The triangle with the corners (0, 0), (h, 0) and (h, a h) has the mass arctan(a) / (2 pi) -
    T(h, a). A segment's triangle is the difference of two of those.
    """
    p, q = start[0] + 1j * start[1], end[0] + 1j * end[1]
    turn = np.exp(-1j * np.angle(q - p))  # lays the segment along the real axis
    height = -(p * turn).imag
    divisor = np.where(np.abs(height) < 1e-100, 1e-100, height)
    slopes = np.array([(p * turn).real, (q * turn).real]) / divisor
    sweeps = np.arctan(slopes) / (2 * np.pi) - scipy.special.owens_t(height, slopes)
    return np.asarray(sweeps[1] - sweeps[0])


def by_sampling(
    classifier: Classifier, model: TrueModel, seed: int, accuracy: float | None
) -> Integral:
    """Average each class's probability times the cost of the call, over evenly spread points."""

    def costs(points: Floats) -> Floats:
        calls = classifier.decide(points)
        return np.asarray(model.posterior(points).T * _costs(classifier, model)[:, calls])[None]

    [parts], [error] = to_accuracy(model, costs, seed, accuracy)
    return parts, float(error)


def _costs(classifier: Classifier, model: TrueModel) -> Floats:
    """The cost of each call (columns) in each true class."""
    return model.losses[:, columns(classifier, model.classes)]
