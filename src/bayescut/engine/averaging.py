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
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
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
    """Fit each shape. Those with as many terms are fitted together."""
    found, ordered = [], sorted(shapes, key=lambda shape: len(shape.deviations))
    for _, alike in groupby(ordered, key=lambda shape: len(shape.deviations)):
        # Curves share their arrays, but each kind of steps has its own regions.
        runs = groupby(alike, key=lambda shape: isinstance(shape, Steps) and shape.kind)
        found += _fit(grid, [_Problem.of(grid, list(run), likelihood) for _, run in runs])
    return found


@dataclass(frozen=True, eq=False)
class _Problem:
    """Some shapes as `Models`, with the sums that they are fitted to.

    Steps are one model, and each place of them is like a resample of its regions' sums.
    """

    shapes: list[Shape]
    models: Models
    totals: Floats
    exposure: Floats
    offset: Floats

    @classmethod
    def of(cls, grid: Grid, shapes: list[Shape], likelihood: Likelihood) -> "_Problem":
        features, first = grid.nodes.shape[:-1], shapes[0]
        if isinstance(first, Steps):
            basis = np.broadcast_to(first.terms, (*features, 1, *first.terms.shape))
            sums = first.pooled(grid.totals), first.pooled(grid.exposure), first.offset
            deviations = first.deviations[None]
        else:
            basis = np.concatenate([shape.terms for shape in shapes], axis=-3)
            no_offset = np.zeros((*features, 1, 1))
            sums = grid.totals[..., None, :], grid.exposure[..., None, :], no_offset
            deviations = np.array([own.deviations for own in shapes for _ in own.kinds])
        models = Models(basis, deviations**-2.0, likelihood)
        return cls(shapes, models, *(own[..., None, :, :] for own in sums))

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        return tuple(kind for shape in self.shapes for kind in shape.kinds)

    def _laid_out(self, beta: Floats) -> Floats:
        """(..., models, terms) coefficients, with the axis of resamples that `Models` takes."""
        return beta.reshape(*beta.shape[:-2], len(self.models.precision), -1, beta.shape[-1])

    def objective_of(self, some: Bools) -> Objective:
        """Of some features, for (features, models, terms) coefficients."""
        models = replace(self.models, basis=self.models.basis[some], offset=self.offset[some])
        log_posterior = models.log_posterior(self.totals[some], self.exposure[some])

        def objective(beta: Floats) -> tuple[Floats, Floats, Floats]:
            value, gradient, information = log_posterior(self._laid_out(beta))
            information = information.reshape(*beta.shape, -1)
            return value.reshape(beta.shape[:-1]), gradient.reshape(beta.shape), information

        return objective

    def fitted(self, beta: Floats, value: Floats, information: Floats) -> Regressions:
        """Laplace's evidence is the posterior's height times its width, over the prior's width."""
        models, first = self.models, self.shapes[0]
        log_widths = (np.log(models.precision).sum(axis=1) - _log_determinant(information)) / 2
        predictors = self._laid_out(beta) @ models.basis + self.offset
        return Regressions(
            kinds=self.kinds,
            shares=np.concatenate([shape.shares for shape in self.shapes], axis=-1),
            evidence=value + log_widths,
            likelihood=models.likelihood,
            basis=models.basis,
            predictors=predictors.reshape(*value.shape, -1),
            information=information,
            steps=first if isinstance(first, Steps) else None,
        )


def _fit(grid: Grid, problems: list[_Problem]) -> list[Regressions]:
    """Fit problems with as many terms in one run of Newton's method."""
    ends = np.cumsum([0, *(len(own.kinds) for own in problems)]).tolist()
    features, parts = grid.nodes.shape[:-1], [slice(*pair) for pair in pairwise(ends)]

    def objective_of(some: Bools) -> Objective:
        each = [own.objective_of(some) for own in problems]

        def objective(beta: Floats) -> tuple[Floats, Floats, Floats]:
            found = [own(beta[:, part]) for own, part in zip(each, parts, strict=True)]
            value, gradient, information = (np.hstack(own) for own in zip(*found, strict=True))
            return value, gradient, information

        return objective if len(each) > 1 else each[0]

    start = np.zeros((*features, ends[-1], problems[0].models.precision.shape[1]))
    if problems[0].models.likelihood is binomial:
        odds = grid.totals.sum(axis=-1) / (grid.exposure - grid.totals).sum(axis=-1)
        start[..., 0] = np.log(odds)[..., None]
    beta, value, information = maximise_each(objective_of, features, start, TOLERANCE)
    return [
        own.fitted(beta[..., part, :], value[..., part], information[..., part, :, :])
        for own, part in zip(problems, parts, strict=True)
    ]


def _log_determinant(information: Floats) -> Floats:
    """For two coefficients it is written out, which is ten times as fast."""
    if information.shape[-1] == 2:
        products = information[..., 0, 0] * information[..., 1, 1] - information[..., 0, 1] ** 2
        return np.asarray(np.log(products))
    diagonal = np.diagonal(np.linalg.cholesky(information), axis1=-2, axis2=-1)
    return np.asarray(2 * np.log(diagonal).sum(axis=-1))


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
        with np.errstate(divide="ignore"):  # models that only fill out a row have no share
            logs = [
                np.log(own.shares * [prior.weights[kind] for kind in own.kinds])
                + prior.power * own.evidence
                for own in groups
            ]
        total = np.logaddexp.reduce(np.concatenate(logs, axis=-1), axis=-1, keepdims=True)
        return cls(groups, [own - total for own in logs], grid, likelihood, prior)

    @cached_property
    def mean(self) -> Floats:
        """The posterior mean of the outcome at each node."""
        pairs = zip(self.groups, self.log_weights, strict=True)
        parts = [np.einsum("...m,...mn->...n", np.exp(logs), own.means) for own, logs in pairs]
        mean: Floats = np.sum(parts, axis=0)
        return mean

    def trimmed(self) -> "Average":
        """Without the models of negligible weight, as when it is `refitted`."""
        logs = [np.where(own > np.log(_NEGLIGIBLE), own, -np.inf) for own in self.log_weights]
        total = np.logaddexp.reduce(np.concatenate(logs, axis=-1), axis=-1, keepdims=True)
        return replace(self, log_weights=[own - total for own in logs])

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
