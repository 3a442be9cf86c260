"""A flexible density for each class: Gaussian kernels, or a mixture fitted by EM."""

import math
from functools import partial

import numpy as np
import scipy

from bayescut.boundaries.models.discriminants import class_covariances
from bayescut.boundaries.models.em import Em
from bayescut.boundaries.models.gaussians import Gaussians, log_sum
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.threads import one_thread
from bayescut.boundaries.models.training import (
    Components,
    MethodFit,
    Reweighting,
    Training,
    merge,
    winsorised_sd,
)
from bayescut.core.progress import track
from bayescut.core.types import Floats, Ints

_FACTORS = (1.0, 0.7, 1.4, 0.5, 2.0, 0.35, 0.25)  # of Scott's bandwidth; a tie goes to the first
_JUDGED_ROWS = 1000
_EXACT_KERNELS = 2000  # in a class
_SEARCHED_ROWS = 4000
_MOST_COMPONENTS = 12
_FAR = 1e4  # standard deviations, past which a value would make EM's covariances singular


def kde(training: Training) -> MethodFit:
    """Gaussian kernels, at the multiple of Scott's bandwidths that best predicts left-out rows."""
    factor = _best_factor(training.capped(_JUDGED_ROWS))
    model = _kernels(training, factor)
    counts = np.zeros((len(model.codes), len(training.classes)), dtype=np.int64)
    counts[np.arange(len(counts)), model.codes] = np.rint(model.masses * len(training))
    kernels = Gaussians.of(model.means, model.covariances, np.ones(len(counts)), model.codes)
    uncertainty = Reweighting(counts, partial(_reweighted_calls, kernels))
    return MethodFit(model, uncertainty, {"bandwidth_factor": factor})


def _reweighted_calls(kernels: Gaussians, counts: Floats, points: Floats) -> Ints:
    """The calls, as (resamples, points), when each kernel stands for other numbers of rows."""
    calls = np.empty((counts.shape[2], len(points)), dtype=np.int64)
    weights = [counts[own, code].T.astype(float) for code, own in enumerate(kernels.groups)]
    for block in kernels.blocks(len(points)):
        terms = kernels.safe_log_terms(points[block])
        terms = np.exp(np.maximum(terms - terms.max(axis=0), -600))
        sums = [w @ terms[own] for w, own in zip(weights, kernels.groups, strict=True)]
        calls[:, block] = np.argmax(sums, axis=0)
    return calls


def _bandwidths(training: Training) -> Floats:
    """Scott's rule, sd * n^(-1 / (d + 4)), as (classes, features) and in standard units."""
    variances = np.array([np.diag(c) for c in class_covariances(training, diagonal=True)[0]])
    spreads = np.where(training.class_spreads > 0, training.class_spreads, np.sqrt(variances))
    shrink = training.counts[:, None] ** (-1 / (training.varies.sum() + 4))
    return np.where(training.varies, spreads * shrink, 1.0)


def left_out_kernels(training: Training) -> Floats:
    """log(prior * kernel density) at each row left out, as (bandwidths, rows, classes).

    Like the densities of the Gibbs sampler, these omit the powers of 2 pi.
    """
    scores = np.empty((len(_FACTORS), len(training), len(training.classes)))
    for code, (own, widths) in enumerate(zip(training.members, _bandwidths(training), strict=True)):
        scaled = training.standard / widths
        squares = np.sum([(x[own, None] - x) ** 2 for x in scaled.T], axis=0)
        squares[np.arange(len(own)), own] = 1e300  # leaves each row out of its own density
        sizes = (widths * training.spread)[training.varies]
        for score, factor in zip(scores, _FACTORS, strict=True):
            score[:, code] = log_sum(squares * (-0.5 / factor**2)) - np.log(factor * sizes).sum()
    return scores - math.log(len(training) - 1)


def _best_factor(training: Training) -> float:
    """The multiple of the bandwidths with the least leave-one-out Brier score."""
    scores = left_out_kernels(training)
    truth = np.eye(len(training.classes))[training.codes]
    brier = ((scipy.special.softmax(scores, axis=2) - truth) ** 2).mean(axis=(1, 2))
    return _FACTORS[brier.round(4).argmin()]


def _kernels(training: Training, factor: float) -> Mixture:
    parts = []
    for rows, widths in zip(training.by_class, factor * _bandwidths(training), strict=True):
        kernel = np.broadcast_to(np.diag(widths**2), (len(rows), len(widths), len(widths)))
        part = (np.ones(len(rows)), rows, kernel)
        if len(rows) > _EXACT_KERNELS:
            # Kernels within a cell one bandwidth wide sum to very nearly one Gaussian.
            cells = np.round((rows - rows.mean(axis=0)) / widths)
            order = np.lexsort(cells.T)
            groups = np.append(0, np.diff(cells[order], axis=0).any(axis=1).cumsum())
            part = merge(groups, (part[0], rows[order], kernel))
        parts.append(part)
    return training.mixture(parts)


def mixture(training: Training) -> MethodFit:
    """A Gaussian mixture for each class, its size and kind of covariance chosen by BIC."""
    pilot = training.capped(_SEARCHED_ROWS)
    with one_thread():
        classes = track(pilot.by_class, len(pilot.classes), "Fitting mixtures")
        shapes = [_best_shape(rows[:, pilot.varies]) for rows in classes]

    def refit(rows: Training) -> Mixture:
        classes = zip(rows.by_class, class_covariances(rows)[0], shapes, strict=True)
        with one_thread():
            return rows.mixture([_components(own, wide, *shape) for own, wide, shape in classes])

    sizes = {str(label): size for label, (size, _) in zip(training.classes, shapes, strict=True)}
    return MethodFit(refit(training), refit, {"components": sizes}, class_covariances(training)[1])


def _best_shape(rows: Floats) -> tuple[int, bool]:
    """The number of components, and whether they share one covariance."""
    most = min(_MOST_COMPONENTS, len(rows) // (3 * rows.shape[1] + 3))
    if most < 2 or not np.ptp(rows, axis=0).any():
        return 1, False
    em = Em(_scaled(rows)[0])
    bic = {(1, False): em.fit(1, False).bic}
    for tied in (True, False):
        best = 1
        for size in range(2, most + 1):
            bic[size, tied] = em.fit(size, tied).bic
            best = size if bic[size, tied] < bic.get((best, tied), bic[1, False]) else best
            if size - best >= 3:
                break
    return min(bic, key=bic.__getitem__)


def _components(rows: Floats, covariance: Floats, size: int, tied: bool) -> Components:
    mean, live = rows.mean(axis=0), np.flatnonzero(np.ptp(rows, axis=0))
    if size == 1 or not len(live):
        return np.ones(1), mean[None], covariance[None]
    scaled, centre, sds = _scaled(rows)
    weights, places, shapes = Em(scaled).fit(size, tied).components
    means, covariances = np.tile(mean, (size, 1)), np.tile(covariance, (size, 1, 1))
    means[:, live] = centre + places * sds
    covariances[:, live[:, None], live] = shapes * np.outer(sds, sds)
    return weights, means, covariances


def _scaled(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """A class's varying features free of units, with their medians and standard deviations."""
    rows = rows[:, np.ptp(rows, axis=0) > 0]
    centre, sds = np.median(rows, axis=0), np.array([winsorised_sd(column) for column in rows.T])
    # Rounded, so that a change of units cannot tip a tie in the starting clusters.
    return np.clip((rows - centre) / sds, -_FAR, _FAR).round(7), centre, sds
