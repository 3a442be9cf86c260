"""Gaussian process classification: each class against the rest, by Laplace's approximation.

The log odds are a constant, a plane and a smooth surface. The surface is spanned by kernels at a
few inducing points, so the work is linear in the rows. They are picked from made-up points, by
randomly pivoted Cholesky factorisation, so that the surface holds no row.
The formulas are those of Rasmussen and Williams (2006), Gaussian Processes for Machine Learning,
chapters 3 and 5.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import scipy

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.gaussians import normalised
from bayescut.boundaries.models.summaries import synthetic_points
from bayescut.boundaries.models.training import Training
from bayescut.core.blocks import blocks
from bayescut.core.types import Floats

_MOST_CENTRES = 250
_UNEXPLAINED = 1e-4  # the share of the kernel's variance that the centres may miss
_QUADRATIC_FEATURES = 12
_QUADRATIC_REACH = 300.0  # standard deviations
_TUNED_CLASSES = 5
EVIDENCE_DROP = 3.0  # the search over lengths stops this far below the best log evidence


@dataclass(frozen=True, eq=False)
class Surface:
    """Log odds `(1, x, products, kernels) @ coefficients`, with a column for each class.

    The products x_i x_j, i <= j, are there only if `quadratic`. Two classes have one column, that
    of the second.
    """

    kind: ClassVar[str] = "surface"

    centres: Floats
    lengths: Floats
    quadratic: bool
    coefficients: Floats

    def log_scores(self, points: Floats) -> Floats:
        return _log_posterior(np.vstack([b @ self.coefficients for b in self.basis(points)]))

    def landmarks(self) -> Floats:
        return self.centres

    def basis(self, points: Floats) -> Iterator[Floats]:
        """The functions that the coefficients multiply, for a block of points at a time."""
        for rows in blocks(max(len(points), 1), len(self.centres) + 1):
            block = points[rows]
            kernels = _kernel(block / self.lengths, self.centres / self.lengths)
            yield np.hstack([_powers(block, self.quadratic), kernels])

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], d: int, classes: int) -> "Surface":
        centres = entry(saved, "centres", None, d)
        quadratic = bool(saved["quadratic"])
        shape = 1 + d + quadratic * d * (d + 1) // 2 + len(centres), classes if classes > 2 else 1
        lengths = entry(saved, "lengths", d, positive=True)
        return cls(centres, lengths, quadratic, entry(saved, "coefficients", *shape))


@dataclass(frozen=True, eq=False)
class Process:
    """A fitted surface, with the log probability of each class at each row left out."""

    surface: Surface
    left_out: Floats
    evidence: float
    amplitude: float
    mixing: Floats  # turns the surface's basis into functions with independent unit priors
    weights: Floats  # of those functions

    def refit(self, training: Training) -> "Process":
        """The same prior and centres on other rows."""
        return _fit(self, self.design(training), training)

    def design(self, training: Training) -> Floats:
        """The functions that the weights multiply, at each row."""
        x = _within_reach(training, self.surface.quadratic)
        return np.vstack([b @ self.mixing for b in self.surface.basis(x)])

    def precisions(self, training: Training) -> Floats:
        """The prior precision of each weight: the constant's, the powers', and the kernels'."""
        centres = len(self.surface.centres)
        powers = (1 if centres else self.amplitude**2) * 2 / max(training.varies.sum(), 2)
        variances = [25 + powers, powers, self.amplitude**2]
        return np.asarray(1 / np.repeat(variances, [1, len(self.mixing) - 1 - centres, centres]))


def _within_reach(training: Training, quadratic: bool) -> Floats:
    """The values to fit. The products of a wild row would make the Hessian singular in floats."""
    reach = _QUADRATIC_REACH if quadratic else np.inf
    return np.clip(training.values, -reach, reach)


def _powers(x: Floats, quadratic: bool) -> Floats:
    """The columns 1 and x; and if `quadratic`, x_i^2 / 2 and x_i x_j / sqrt(2) for i < j."""
    i, j = np.triu_indices(x.shape[1] if quadratic else 0)
    return np.column_stack([np.ones(len(x)), x, x[:, i] * x[:, j] / np.where(i == j, 2, 2**0.5)])


def _kernel(a: Floats, b: Floats) -> Floats:
    """The squared-exponential kernel exp(-|a - b|^2 / 2), as (rows of a, rows of b)."""
    exponents = a @ b.T
    exponents -= (a**2).sum(axis=1)[:, None] / 2
    exponents -= (b**2).sum(axis=1) / 2
    return np.exp(np.clip(exponents, -60, 0, out=exponents), out=exponents)


def _log_posterior(log_odds: Floats) -> Floats:
    """Each class's log odds against the rest, as log probabilities that are scaled to sum to 1."""
    if log_odds.shape[1] == 1:
        log_odds = np.column_stack([-log_odds, log_odds])
    return normalised(-np.logaddexp(0, -log_odds))


def search(training: Training) -> list[Process]:
    """A plane, a quadratic and surfaces of each plausible length, on values free of units."""
    d, unit = len(training.features), _usual_lengths(training)
    tune = partial(_tune, training, synthetic_points(training.values))
    found = [tune(unit, 4.0)]
    for factor in (2**-0.5, 2**0.5):
        last = found[0]
        for _ in range(6 if factor < 1 else 4):
            last = tune(last.surface.lengths * factor, last.amplitude)
            found.append(last)
            if last.evidence < max(process.evidence for process in found) - EVIDENCE_DROP:
                break
    if 1 < training.varies.sum() <= 4:
        best = max(found, key=lambda process: process.evidence)
        for stretch in np.eye(d)[training.varies]:
            lengths = best.surface.lengths * 2 ** (1.25 * stretch - 0.25)
            found.append(tune(lengths, best.amplitude))
    degrees = (1, 2) if d <= _QUADRATIC_FEATURES else (1,)
    found += [tune(unit, 4.0, degree) for degree in degrees]
    if len(training.classes) <= _TUNED_CLASSES:
        return found
    # The search saw only the largest classes, so its best priors are now fitted to them all.
    return [
        replace(best, weights=np.zeros((len(best.weights), len(training.classes)))).refit(training)
        for best in sorted(found, key=lambda process: -process.evidence)[:2]
    ]


def evidence(training: Training) -> float:
    """The log evidence of a surface of the usual length, by which sets of features are compared."""
    return _tune(
        training, synthetic_points(training.values), _usual_lengths(training), 4.0
    ).evidence


def _usual_lengths(training: Training) -> Floats:
    return np.full(len(training.features), np.sqrt(max(training.varies.sum(), 1) / 2))


def _tune(
    training: Training, places: Floats, lengths: Floats, amplitude: float, degree: int | None = None
) -> Process:
    """Double or halve the amplitude while the evidence rises.

    The kernels lie at some of the `places`. A `degree` means no kernels.
    """
    x = _within_reach(training, degree == 2)
    factor, pivots = _factorise(places / lengths, 0 if degree else _MOST_CENTRES)
    powers, whitener = _powers(x, degree == 2), np.linalg.inv(factor[:, pivots])
    design = np.hstack([powers, _kernel(x / lengths, places[pivots] / lengths) @ whitener])
    mixing = np.eye(design.shape[1])
    mixing[powers.shape[1] :, powers.shape[1] :] = whitener
    classes = len(training.classes)
    weights = np.zeros((len(mixing), 1 if classes == 2 else min(classes, _TUNED_CLASSES)))
    surface = Surface(places[pivots], lengths, degree == 2, weights)
    start = Process(surface, weights, 0, amplitude, mixing, weights)
    best = _fit(start, design, training)
    for step in (2, 0.5):
        while 0.5 <= best.amplitude * step <= 64:
            trial = _fit(replace(best, amplitude=best.amplitude * step), design, training)
            if trial.evidence <= best.evidence:
                break
            best = trial
        if best.amplitude != amplitude:
            break
    return best


def _factorise(x: Floats, most: int) -> tuple[Floats, list[int]]:
    """R with R' R close to the kernel matrix, and the points that it reproduces exactly.

    This is Cholesky's factorisation, with each pivot drawn in proportion to the variance that the
    earlier ones leave unexplained. R is (pivots, points), and there are at `most` so many pivots.
    """
    factor, residual = np.empty((min(most, len(x)), len(x))), np.ones(len(x))
    pivots: list[int] = []
    columns = np.ascontiguousarray(x.T)
    for k, uniform in enumerate(np.random.default_rng(0).random(len(factor))):
        cumulative = residual.cumsum()
        if cumulative[-1] < _UNEXPLAINED * len(x):
            break
        pivot = int(cumulative.searchsorted(uniform * cumulative[-1]))
        row = np.exp(np.maximum(((columns - x[pivot, :, None]) ** 2).sum(axis=0) / -2, -60))
        factor[k] = (row - factor[:k, pivot] @ factor[:k]) / np.sqrt(residual[pivot])
        residual = np.maximum(residual - factor[k] ** 2, 0)
        pivots.append(pivot)
    return factor[: len(pivots)], pivots


def _fit(start: Process, design: Floats, training: Training) -> Process:
    precisions, columns = start.precisions(training), start.weights.shape[1]
    codes = [1] if columns == 1 else sorted(np.argsort(training.counts, kind="stable")[-columns:])
    answers = [
        _laplace(design, (training.codes == code).astype(float), precisions, weights)
        for code, weights in zip(codes, start.weights.T, strict=True)
    ]
    weights, log_odds, evidence = (np.array(part).T for part in zip(*answers, strict=True))
    return replace(
        start,
        surface=replace(start.surface, coefficients=start.mixing @ weights),
        left_out=_log_posterior(log_odds),
        evidence=float(evidence.sum()),
        weights=weights,
    )


def _laplace(
    design: Floats, target: Floats, precisions: Floats, weights: Floats
) -> tuple[Floats, Floats, float]:
    """The posterior mode by Newton's method, the leave-one-out log odds, and the log evidence.

    This is logistic regression of the 0/1 `target` on the (rows, functions) `design` Z, with
    independent normal priors of the given `precisions` on the weights w. With p the fitted
    probabilities and W = p (1 - p), the Hessian is H = Z' diag(W) Z + diag(precisions). Then

        log evidence = log likelihood - sum(precisions w^2) / 2 + log(prod(precisions) / det H) / 2.

    A row's log odds f has the posterior variance v = z' inv(H) z. One Newton step without that row
    moves it to f - v (target - p) / (1 - W v).
    """

    def objective(w: Floats) -> float:
        log_likelihood = -np.logaddexp(0, (1 - 2 * target) * (design @ w)).sum()
        return float(log_likelihood - precisions @ w**2 / 2)

    log_posterior = objective(weights)
    for _ in range(50):
        log_odds = design @ weights
        p = scipy.special.expit(log_odds)
        curvature = p * (1 - p)
        scaled = design * np.sqrt(curvature)[:, None]
        hessian = scaled.T @ scaled + np.diag(precisions)
        gradient = (target - p) @ design - precisions * weights
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-2:
            break
        while (reached := objective(weights + step)) < log_posterior:
            step /= 2
        weights, log_posterior = weights + step, reached
    variance = np.vecdot(design @ np.linalg.inv(hessian), design)
    left_out = log_odds - variance * (target - p) / np.maximum(1 - curvature * variance, 1e-6)
    evidence = log_posterior + (np.log(precisions).sum() - np.linalg.slogdet(hessian)[1]) / 2
    return weights, left_out, evidence
