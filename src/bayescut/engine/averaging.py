"""Bayesian model averaging of an outcome's mean as a function of the marker.

Any outcome can use it. For scores of unit variance, with `rows` and `sums` at a tally's values:

    grid = Grid.of(tally, sums, rows)
    average = Average.of(fit_shapes(grid, shapes(grid, prior), gaussian), grid, gaussian, prior)

`average.mean` is then the curve at `grid.nodes`. `average.refitted` gives the curve of each
resample, and `average.draws` curves from the posterior. For intervals, add a `Discrepancy`.

On the grid of several features the same steps fit them all at once, as far as `average.mean`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bayescut.core.types import Bools, Floats, Ints
from bayescut.engine.grid import Grid
from bayescut.engine.newton import Likelihood, Models, Objective, binomial, maximise_each
from bayescut.engine.shapes import Prior, Shape, Steps

TOLERANCE = 1e-3  # of a log posterior. One more Newton step is taken, which leaves about 1e-6.
_NEGLIGIBLE = 1e-4  # a model with less of the weight than this is not refitted to resamples


@dataclass(frozen=True, eq=False)
class Members(ABC):
    """Fitted models with as many coefficients each, in Laplace's normal approximation.

    Each is of one of the `kinds`, and has a share of that kind's prior weight. The `shares` and the
    `evidence`, which is the log marginal likelihood, are (..., models).

    Only refits and draws need the `spread` and the `influence`, which are for one marker. Their
    coefficients are in units in which the posterior is standard normal about the mode.
    """

    kinds: tuple[str, ...]
    shares: Floats
    evidence: Floats

    @property
    @abstractmethod
    def curves(self) -> Floats:
        """(..., models, nodes): the linear predictor at the mode."""

    @property
    @abstractmethod
    def means(self) -> Floats:
        """(..., models, nodes): the outcome's mean at the mode."""

    @property
    @abstractmethod
    def spread(self) -> Floats:
        """(models, coefficients, nodes): the derivatives of the linear predictor."""

    @property
    @abstractmethod
    def influence(self) -> Floats:
        """(models, coefficients, 2, nodes): the mode's derivatives by each total and exposure."""


@dataclass(frozen=True, eq=False)
class Regressions(Members):
    """Generalised linear models, with the `predictors` and the `information` at their modes.

    The `basis` and the predictors are at the nodes, or in the regions of any `steps`. Draws leave
    out the `known` part of the intercept's variance.
    """

    likelihood: Likelihood
    basis: Floats
    predictors: Floats
    information: Floats
    steps: Steps | None = None
    known: float = 0

    def _at_nodes(self, values: Floats) -> Floats:
        return self.steps.at_nodes(values) if self.steps else values

    @cached_property
    def curves(self) -> Floats:
        return self._at_nodes(self.predictors)

    @cached_property
    def means(self) -> Floats:
        return self._at_nodes(self.likelihood(self.predictors)[1])

    @cached_property
    def spread(self) -> Floats:
        spread = self._at_nodes((whitener(self.information) @ self.basis).swapaxes(0, 1))
        if self.known:  # the first coefficient moves the intercept alone
            spread[0] = np.sqrt(np.maximum(spread[0] ** 2 - self.known, 0))
        return spread.swapaxes(0, 1)

    @property
    def influence(self) -> Floats:
        return np.stack([self.spread, -self.spread * self.means[:, None]], axis=2)


def whitener(information: Floats) -> Floats:
    """The inverse of each information matrix's Cholesky factor."""
    return np.linalg.inv(np.linalg.cholesky(information))


def fit_shapes(grid: Grid, shapes: Sequence[Shape], likelihood: Likelihood) -> list[Regressions]:
    """Fit each shape. Curves with as many terms are fitted together."""

    def group(shape: Shape) -> tuple[int, str]:
        return len(shape.deviations), shape.kind if isinstance(shape, Steps) else ""

    ordered = sorted(shapes, key=lambda shape: len(shape.deviations))
    return [_fit(grid, list(alike), likelihood) for _, alike in groupby(ordered, group)]


def _fit(grid: Grid, shapes: list[Shape], likelihood: Likelihood) -> Regressions:
    features, counts = grid.nodes.shape[:-1], [shape.shares.shape[-1] for shape in shapes]
    steps = shapes[0] if isinstance(shapes[0], Steps) else None
    if steps:  # one model, in which each place of the steps is like a resample of the sums
        basis = np.broadcast_to(steps.terms, (*features, 1, *steps.terms.shape))
        sums = steps.pooled(grid.totals), steps.pooled(grid.exposure), steps.offset
        precision = steps.deviations[None] ** -2.0
    else:
        basis = np.concatenate([shape.terms for shape in shapes], axis=-3)
        sums = grid.totals[..., None, :], grid.exposure[..., None, :], np.zeros((*features, 1, 1))
        precision = np.repeat([shape.deviations for shape in shapes], counts, axis=0) ** -2.0
    totals, exposure, offset = (own[..., None, :, :] for own in sums)

    def objective_of(some: Bools) -> Objective:
        models = Models(basis[some], precision, likelihood, offset[some])
        return models.log_posterior(totals[some], exposure[some])

    start = np.zeros((*basis.shape[:-2], 1, precision.shape[1]))
    if likelihood is binomial:
        odds = grid.totals.sum(axis=-1) / (grid.exposure - grid.totals).sum(axis=-1)
        start[..., 0] = np.log(odds)[..., None, None]
    beta, value, information = maximise_each(objective_of, features, start, TOLERANCE)
    # Laplace's approximation: the posterior's height at its mode, times its width over the prior's.
    evidence = value + (np.log(precision).sum(axis=1)[:, None] - _log_determinant(information)) / 2
    each = (*features, sum(counts))
    return Regressions(
        kinds=tuple(np.repeat([shape.kind for shape in shapes], counts).tolist()),
        shares=np.concatenate([shape.shares for shape in shapes], axis=-1),
        evidence=evidence.reshape(each),
        likelihood=likelihood,
        basis=basis,
        predictors=(beta @ basis + offset).reshape(*each, -1),
        information=information.reshape(*each, *information.shape[-2:]),
        steps=steps,
    )


def _log_determinant(information: Floats) -> Floats:
    diagonal = np.diagonal(np.linalg.cholesky(information), axis1=-2, axis2=-1)
    total: Floats = np.einsum("...i->...", np.log(diagonal))
    return 2 * total


class _Linearised(NamedTuple):
    """The models that count, with all their coefficients side by side.

    The sums are the totals at the nodes, then the exposure.
    """

    log_weights: Floats  # (models,)
    means: Floats  # (models, nodes)
    log_likelihood: Floats  # (sums, models): of one unit of each sum
    owner: Ints  # (coefficients,): the model that each belongs to, ascending
    influence: Floats  # (sums, coefficients)
    slopes: Floats  # (coefficients, nodes): the derivatives of the mean


@dataclass(frozen=True, eq=False)
class Average:
    """Fitted models, and the log posterior weights of each group of them."""

    groups: Sequence[Members]
    log_weights: Sequence[Floats]
    grid: Grid
    likelihood: Likelihood
    prior: Prior

    @classmethod
    def of(
        cls, groups: Sequence[Members], grid: Grid, likelihood: Likelihood, prior: Prior
    ) -> "Average":
        """A model's weight is its prior weight times a power of its marginal likelihood."""
        with np.errstate(divide="ignore"):  # a model that only fills out a row has no share
            logs = [
                np.log(own.shares * [prior.weights[kind] for kind in own.kinds])
                + prior.power * own.evidence
                for own in groups
            ]
        joined = np.concatenate(logs, axis=-1)
        highest = joined.max(axis=-1, keepdims=True)
        total = highest + np.log(np.exp(joined - highest).sum(axis=-1, keepdims=True))
        return cls(groups, [own - total for own in logs], grid, likelihood, prior)

    @cached_property
    def mean(self) -> Floats:
        """The posterior mean of the outcome at each node."""
        pairs = zip(self.groups, self.log_weights, strict=True)
        parts = [np.exp(logs)[..., None, :] @ own.means for own, logs in pairs]
        mean: Floats = np.sum(parts, axis=0)[..., 0, :]
        return mean

    def weight_by_kind(self) -> dict[str, float]:
        found = dict.fromkeys(self.prior.weights, 0.0)
        for own, logs in zip(self.groups, self.log_weights, strict=True):
            for kind, weight in zip(own.kinds, np.exp(logs).tolist(), strict=True):
                found[kind] += weight
        return found

    def refitted(self, totals: Floats, exposure: Floats) -> Floats:
        """The mean for resamples, given the (resamples, nodes) changes in the grid's sums.

        Each model takes one Newton step from its mode, and is weighed again. The means are linear
        in that step, so they may stray a little outside the outcome's range.
        """
        change, own = np.hstack([totals, exposure]), self._linearised
        steps = change @ own.influence
        firsts = np.flatnonzero(np.diff(own.owner, prepend=-1))
        gains = change @ own.log_likelihood + np.add.reduceat(steps * steps, firsts, axis=1) / 2
        logs = own.log_weights + self.prior.power * gains
        weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -50))
        weights /= weights.sum(axis=1, keepdims=True)
        means: Floats = weights @ own.means + (weights.take(own.owner, axis=1) * steps) @ own.slopes
        return means

    @cached_property
    def _linearised(self) -> _Linearised:
        kept = [logs > np.log(_NEGLIGIBLE) for logs in self.log_weights]
        pairs = [(own, which) for own, which in zip(self.groups, kept, strict=True) if which.any()]
        curves = np.concatenate([own.curves[which] for own, which in pairs])
        spread = [model for own, which in pairs for model in own.spread[which]]
        influence = np.concatenate(
            [model for own, which in pairs for model in own.influence[which]]
        )
        owner = np.repeat(np.arange(len(curves)), list(map(len, spread)))
        cumulant, means, variances = self.likelihood(curves)
        return _Linearised(
            log_weights=np.concatenate(self.log_weights)[np.concatenate(kept)],
            means=means,
            log_likelihood=np.hstack([curves, -cumulant]).T,
            owner=owner,
            influence=influence.reshape(len(owner), -1).T,
            slopes=np.concatenate(spread) * variances[owner],
        )

    def draws(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, nodes) linear predictors from the posterior, in the order of the models.

        Each model gets its share of the draws, rounded.
        """
        reached = np.cumsum(np.exp(np.concatenate(self.log_weights)))
        chosen = np.searchsorted(reached[:-1], (np.arange(count) + 0.5) / count)
        found, first = [], 0
        for own in self.groups:
            model = chosen[(chosen >= first) & (chosen < first + len(own.kinds))] - first
            noise = rng.standard_normal((len(model), own.spread.shape[1]))
            found.append(own.curves[model] + np.einsum("dp,dpg->dg", noise, own.spread[model]))
            first += len(own.kinds)
        return np.concatenate(found)
