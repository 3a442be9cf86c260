"""Integrating a classifier's cost under a mixture: on a line, in the plane and above.

Each way returns every true class's part of the risk, and a bound on the error of their sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import scipy

from bayescut.boundaries.models.gaussians import Gaussians, exp, standardise
from bayescut.boundaries.tracing.classifiers import Classifier
from bayescut.boundaries.tracing.plane import Plane, Trace, trace
from bayescut.boundaries.tracing.probed import Effort
from bayescut.boundaries.tracing.quadtree import OUTSIDE, TooIntricateError, as_rows, as_spots, runs
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.errors import InputError, listing
from bayescut.core.progress import track
from bayescut.core.types import Floats, Ints

if TYPE_CHECKING:
    from bayescut.boundaries.models.mixture import Mixture

Integral: TypeAlias = tuple[Floats, float]

_REACH = 7.0  # standard deviations around each component
_BEYOND = 6e-12  # the mass past that reach, and rounding
_NODES = 2**17
_SEEDS = 2**16
# Past so many squares sampling is quicker. Regions narrower than the spacing are found by seeds.
_EFFORT = Effort(squares=600_000, spacing=1e-4)
_REPLICATES = 16


def all_over(model: Mixture) -> Floats:
    """Points spread evenly over the reach of every component."""
    shape = _SEEDS // 4 // len(model.means) + 1, *model.means.shape
    offsets = np.random.default_rng(0).uniform(-_REACH, _REACH, shape)
    return np.concatenate(model.means + np.einsum("kij,nkj->nki", model.factors, offsets))


def on_line(classifier: Classifier, model: Mixture) -> Integral:
    """Find each change of call by scanning and bisection, and sum normal probabilities between."""
    means, sds = model.means[:, 0], model.factors[:, 0, 0]
    ticks = np.linspace(-_REACH, _REACH, max(_NODES // len(means), 256) | 1)
    marks = means if classifier.landmarks is None else classifier.landmarks[:, 0]
    nodes = np.union1d(means[:, None] + sds[:, None] * ticks, np.nan_to_num(marks, nan=means[0]))
    calls = classifier.decide(nodes[:, None])
    changes = np.flatnonzero(np.diff(calls))
    low, high = nodes[changes], nodes[changes + 1]
    for _ in range(40):
        middle = low + (high - low) / 2
        is_short = classifier.decide(middle[:, None]) == calls[changes]
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    table = _costs(classifier, model)[:, calls[np.append(changes, -1)]]
    edges = np.concatenate([[-np.inf], high, [np.inf]])
    parts, error, ndtr = np.zeros(len(table)), _BEYOND, scipy.special.ndtr
    for mean, sd, mass, code in zip(means, sds, model.masses, model.codes, strict=True):
        parts[code] += mass * np.diff(ndtr((edges - mean) / sd)) @ table[code]
        error += mass * (ndtr((high - mean) / sd) - ndtr((low - mean) / sd)).sum()
    # An interval between two nodes is missed. For the Bayes rule its cost is of third order. For
    # another rule we allow for one if it has many changes, and one for each narrow interval seen.
    gap = ticks[1] - ticks[0]
    hidden = (len(changes) > 4) + (np.diff(changes) < 16).sum()
    error += gap**3 if classifier.mixture is model else 0.4 * gap * hidden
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
    terms = plane.carry(
        Gaussians.of(model.means[members], model.covariances[members], masses, codes)
    )
    seeds = as_spots(_sample(terms, masses, 0 if classifier.mixture else _SEEDS))

    def integrate(tolerance: float) -> tuple[Trace, Floats, float]:
        traced = trace(classifier, plane, tolerance, seeds, _EFFORT)
        return traced, *_over_polygons(
            traced, terms, masses[:, None] * _costs(classifier, model)[codes]
        )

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


def _over_polygons(traced: Trace, terms: Gaussians, costs: Floats) -> tuple[Floats, float]:
    """Each term's cost over the regions, and the most that moving the curves could change it.

    By Green's theorem a region's mass is the sum of signed triangles, one from the mean to each
    of its edges. So a segment adds its triangle times the cost on its left less that on its right.
    """
    costs = np.column_stack([costs, np.zeros(len(costs))])  # OUTSIDE, the last, costs nothing
    start = np.concatenate([arc.spots[:-1] for arc in traced.arcs])
    end = np.concatenate([arc.spots[1:] for arc in traced.arcs])
    sides = np.repeat([arc[1:] for arc in traced.arcs], [len(a.spots) - 1 for a in traced.arcs], 0)
    each, cells_each = np.zeros(len(costs)), min(4 * len(costs), IN_CACHE // 32)
    for block in blocks(len(start), cells_each):
        triangles = _triangles(*(terms.whitened(as_rows(spots[block])) for spots in (start, end)))
        each += (triangles * (costs[:, sides[block, 0]] - costs[:, sides[block, 1]])).sum(axis=1)

    # Under the Bayes rule the costs on the two sides nearly cancel, so this is of second order.
    fineness = max(512, np.abs(terms.whiteners).max())
    pieces = np.ceil(np.abs(end - start) * fineness).astype(np.int64) * (sides[:, 1] != OUTSIDE)
    segment, rank = runs(pieces)
    along = (end - start)[segment] / pieces[segment]
    middle, aside = start[segment] + along * (rank + 0.5), 1j * along / np.abs(along)
    heights = np.linalg.det(terms.whiteners)[:, None] / (2 * np.pi)
    bound = 0.0
    for block in blocks(len(segment), cells_each):
        left, right = sides[segment[block]].T
        jumps = heights * (costs[:, left] - costs[:, right])
        rates = []
        for shift in (traced.tolerance, -traced.tolerance):
            first, second = terms.whitened(as_rows(middle[block] + shift * aside[block]))
            rates.append(np.abs((jumps * exp(-(first**2 + second**2) / 2)).sum(axis=0)))
        bound += traced.tolerance * np.maximum(*rates) @ np.abs(along[block])
    return each, bound


def _triangles(start: list[Floats], end: list[Floats]) -> Floats:
    """The standard normal mass of the triangles from the origin to segments, by Owen's T."""
    p, q = start[0] + 1j * start[1], end[0] + 1j * end[1]
    turn = np.exp(-1j * np.angle(q - p))  # lays the segment along the real axis
    height = -(p * turn).imag
    divisor = np.where(np.abs(height) < 1e-100, 1e-100, height)
    slopes = np.array([(p * turn).real, (q * turn).real]) / divisor
    sweeps = np.arctan(slopes) / (2 * np.pi) - scipy.special.owens_t(height, slopes)
    return np.asarray(sweeps[1] - sweeps[0])


def by_sampling(classifier: Classifier, model: Mixture, seed: int) -> Integral:
    """Average the expected cost over scrambled Sobol points of each component."""
    count = 2**16 if len(model.means) * len(model.features) <= 400 else 2**13

    def parts(points: Floats, weights: Floats) -> Floats:
        calls = classifier.decide(points)
        return weights @ (model.posterior(points) * _costs(classifier, model).T[calls])

    each, errors = replicated(model, parts, count, seed)
    return each, float(errors[-1])


def replicated(
    model: Mixture, total: Callable[[Floats, Floats], Floats], count: int, seed: int
) -> tuple[Floats, Floats]:
    """The mean of `total(points, weights)` over scramblings; the error of each entry, then of
    their sum."""
    counts = 2 ** np.round(np.log2(np.maximum(model.masses * count, 8))).astype(np.int64)
    weights = (model.masses / counts).repeat(counts)
    totals = []
    for child in track(np.random.SeedSequence(seed).spawn(_REPLICATES), _REPLICATES, "Integrating"):
        random = np.random.default_rng(child)
        # `seed` is the one name that every supported SciPy takes.
        cube = scipy.stats.qmc.Sobol(len(model.features), seed=random).random(counts.max())
        normal = scipy.special.ndtri(cube + 2.0**-31)
        own = zip(model.means, model.factors, counts, strict=True)
        points = np.concatenate([mean + normal[:n] @ factor.T for mean, factor, n in own])
        totals.append(total(points, weights))
    table = np.column_stack([totals, np.sum(totals, axis=1)])
    # 4.5 standard errors is past the 99.9% point of t. The rest is for what no point fell on.
    errors = 4.5 * table.std(axis=0, ddof=1) / np.sqrt(_REPLICATES)
    return table.mean(axis=0)[:-1], errors + 5 * model.losses.max() / (_REPLICATES * count)


def _costs(classifier: Classifier, model: Mixture) -> Floats:
    """The cost of each call (columns) in each true class. A function's calls grow with use."""
    return model.losses[:, _columns(classifier, model)]


def _columns(classifier: Classifier, model: Mixture) -> list[int]:
    """Where each of the classifier's classes stands among the model's."""
    theirs, ours, answers = list(classifier.classes), model.classes, classifier.answers
    if answers is not None and not answers.are_labels:
        if len(theirs) != len(ours):
            raise InputError(
                f"The function tells {len(theirs)} classes apart, but the model has "
                f"{listing(ours)}. Return labels, or a column for each class."
            )
        return list(range(len(ours)))
    if set(theirs) <= set(ours):
        return [ours.index(label) for label in theirs]
    # A function's argmax gives positions, which cannot be mistaken for labels that are text.
    if answers and all(isinstance(x, str) for x in ours) and set(theirs) <= set(range(len(ours))):
        return [int(position) for position in theirs]
    raise InputError(
        f"The classifier calls {listing(theirs)}, but the model's classes are {listing(ours)}. "
        "Use the same labels in both."
    )
