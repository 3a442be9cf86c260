"""The posterior predictive density of a Gaussian mixture for each class, by Gibbs sampling.

Component k of a class has its mean drawn from N(class mean, covariance_k / kappa), and its weight
from a Dirichlet. Its covariance is shrunk towards the one pooled over all components and classes.
Means and weights are integrated out, so a sweep needs each row's density with that row left out.
The same densities give leave-one-out predictions at no further cost (Gelfand and Dey, 1994).

All chains, and all rows, move at once. Each row moves in half of the sweeps: if all did, rows
would chase clusters that have just left, and the components would grow too wide.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayescut.boundaries.models.gaussians import log_sum
from bayescut.boundaries.models.products import RowProducts, outer, quadratic_forms
from bayescut.boundaries.models.summaries import FEWEST_ROWS
from bayescut.boundaries.models.training import Components, Training, resolution
from bayescut.core.types import Floats, Ints

_THIN = 5  # sweeps between the draws that are kept
_KAPPA_RATE = 20.0  # of kappa's exponential prior: centres scatter over some four deviations


@dataclass(frozen=True)
class MixtureFamily:
    """`size` components a class, which share one covariance if `tied`.

    `concentration` is that of the weights' Dirichlet prior. `prior_rows` is added to the degrees
    of freedom of the covariances' prior.
    """

    size: int
    tied: bool
    concentration: float = 3.0
    prior_rows: float = 0.0


@dataclass(frozen=True, eq=False)
class MixturePosterior:
    """Each class's density, and each row's log(prior * density) with that row left out."""

    components: list[Components]
    left_out: Floats
    states: "list[_State]"

    def draw(self, random: np.random.Generator, order: Sequence[int]) -> list[Components]:
        """Each class's mixture from the posterior. The classes are drawn in this `order`."""
        state = self.states[random.integers(len(self.states))]
        return state.draw(int(random.integers(state.counts.shape[1])), random, order)


class _State:
    """Every component given its rows. Arrays start with the axes (class, chain, component).

    `moments` ends in the sum of u u' over a component's n rows, for u = (1, x). With m the class's
    mean, the normal-inverse-Wishart update is

        strength = n + kappa,    mean = (sum x + kappa m) / strength,
        scatter = sum x x' + kappa m m' - strength mean mean'.

    The predictive density is taken as normal, with the covariance times 1 + 1 / strength. `floor`
    is each feature's least variance.
    """

    def __init__(
        self, moments: Floats, kappa: Floats, family: MixtureFamily, floor: Floats
    ) -> None:
        d = len(floor)
        self.counts = moments[..., 0, 0]
        class_mean = moments[..., 0, 1:].sum(2, keepdims=True)
        class_mean /= self.counts.sum(2, keepdims=True)[..., None]
        self.strength = self.counts + kappa
        self.means = (moments[..., 0, 1:] + kappa[..., None] * class_mean) / self.strength[
            ..., None
        ]
        scatters = (
            moments[..., 1:, 1:]
            + outer(class_mean) * kappa[..., None, None]
            - outer(self.means) * self.strength[..., None, None]
        )
        # The pooled covariance is itself shrunk towards a spherical one.
        pooled, rows = scatters.sum((0, 2), keepdims=True), self.counts[:, 0].sum()
        prior_rows = d + 2 + family.prior_rows
        spherical = _spherical(pooled / rows + np.diag(floor), rows)
        self.covariances = (pooled + prior_rows * spherical) / (rows + prior_rows)
        self.class_mean, self.pooled = class_mean, self.covariances + np.diag(floor)
        self.kappa, self.tied = kappa, family.tied
        self.freedom = np.full(self.counts.shape, rows + prior_rows)
        self.leverage = np.full(self.counts.shape, 1 / (rows + prior_rows))  # of one row
        if not family.tied:
            self.freedom = freedom = self.counts + prior_rows
            self.covariances = (scatters + prior_rows * self.covariances) / freedom[..., None, None]
            self.leverage = (1 + prior_rows * self.leverage) / freedom
        self.covariances = self.covariances + np.diag(floor)
        precisions = np.linalg.inv(self.covariances)
        self.log_roots = np.linalg.slogdet(self.covariances)[1] / 2 + 0 * self.counts
        self.forms = quadratic_forms(self.means, precisions)
        self.masses = self.counts + family.concentration
        self.inflation = 1 + 1 / self.strength  # for not knowing the mean
        self.log_peaks = np.log(self.masses) - self.log_roots - d / 2 * np.log(self.inflation)
        offsets = self.means - class_mean
        self.scatter_of_means = np.vecdot(offsets, (precisions @ offsets[..., None])[..., 0])

    def log_terms(self, code: int, rows: RowProducts, labels: Ints | None = None) -> Floats:
        """log(mass * density) as (chain, component, row). With `labels`, rows are left out."""
        squares = rows.quadratic(self.forms[code])
        terms: Floats = squares * (-0.5 / self.inflation[code])[..., None]
        terms += self.log_peaks[code][..., None]
        if labels is not None:
            chains, size, n = terms.shape
            own = labels + size * np.arange(chains)[:, None]
            cells = own * n + np.arange(n)
            terms.reshape(-1)[cells] = self._left_out(code, own, squares.take(cells))
        return terms

    def _left_out(self, code: int, own: Ints, squares: Floats) -> Floats:
        """Each row's term for its own component, by the formula of Sherman and Morrison.

        Let q be the row's squared Mahalanobis distance, r = strength / (strength - 1), and h the
        `leverage`. Without the row, the covariance's determinant is (1 - h r q) / (1 - h)^d times
        as large, and the squared distance under the predictive one is r (1 - h) q / (1 - h r q).
        """
        is_used, d = self.counts[code] > 0, self.means.shape[-1]
        strength, leverage = self.strength[code] + ~is_used, self.leverage[code]
        ratio = strength / (strength - 1)
        peak = np.log(self.masses[code] - is_used) - self.log_roots[code]
        peak -= d / 2 * np.log(ratio / (1 - leverage))
        remains = np.maximum(1 - (leverage * ratio).take(own) * squares, 1e-3)
        distance = (ratio * (1 - leverage)).take(own) * squares / remains
        return np.asarray(peak.take(own) - (np.log(remains) + distance) / 2)

    def draw_kappa(self, random: np.random.Generator) -> Floats:
        """Each chain's kappa from its gamma conditional, given how far the used means scatter."""
        is_used, d = self.counts > 0, self.means.shape[-1]
        spread = ((self.scatter_of_means + d / self.strength) * is_used).sum((0, 2))
        shape = 1 + d * is_used.sum((0, 2)) / 2
        return np.asarray(random.gamma(shape) / (_KAPPA_RATE + spread / 2))[:, None]

    def draw(
        self, chain: int, random: np.random.Generator, order: Sequence[int]
    ) -> list[Components]:
        """Weights, means and covariances from their posterior, given one chain's clusters."""
        parts, covariances = {}, None
        for code in order:
            means = self.means[code, chain]
            if covariances is None or not self.tied:
                own = 0 if self.tied else code
                scales = self.covariances[own, chain]
                covariances = _inverse_wishart(
                    scales, self.freedom[own, chain, : len(scales)], random
                )
            noise = np.linalg.cholesky(covariances) @ random.standard_normal((*means.shape, 1))
            parts[code] = (
                random.dirichlet(self.masses[code, chain]),
                means + noise[..., 0] / np.sqrt(self.strength[code, chain, :, None]),
                np.broadcast_to(covariances, (len(means), *covariances.shape[1:])),
            )
        return [parts[code] for code in sorted(parts)]

    def predictive(self, code: int) -> tuple[Floats, Floats]:
        """Each component's mean and predictive covariance, as (chain, component, ...).

        A cluster of very few rows would show where they are, so it is given the place and the
        spread of an empty one.
        """
        is_few = self.counts[code] < min(FEWEST_ROWS, self.counts[code, 0].sum())
        own = (self.covariances * self.inflation[..., None, None])[code]
        empty = self.pooled[0] * (1 + 1 / self.kappa)[..., None, None]
        means = np.where(is_few[..., None], self.class_mean[code], self.means[code])
        return means, np.where(is_few[..., None, None], empty, own)


def _inverse_wishart(scales: Floats, freedom: Floats, random: np.random.Generator) -> Floats:
    """Covariances whose inverses have the means `inv(scales)`, by Bartlett's decomposition."""
    steps = np.arange(scales.shape[-1])
    factors = np.tril(random.standard_normal(scales.shape), -1)
    factors[:, steps, steps] = np.sqrt(random.chisquare(freedom[:, None] - steps))
    roots = np.linalg.cholesky(scales) @ np.linalg.inv(factors).mT
    return np.asarray(roots @ roots.mT * freedom[:, None, None])


def _spherical(covariances: Floats, rows: float) -> Floats:
    """The identity times the harmonic mean of the eigenvalues, which stays near the smallest."""
    d = covariances.shape[-1]
    values = np.linalg.eigvalsh(covariances)
    values += values.mean(axis=-1, keepdims=True) * (d / rows) ** 2  # few rows look thin by chance
    return np.asarray(np.eye(d) / (1 / values).mean(axis=-1)[..., None, None])


def sample(training: Training, family: MixtureFamily, chains: int, sweeps: int) -> MixturePosterior:
    """Average over the second half of the sweeps. `training.values` must be free of units."""
    x, size = training.values, family.size
    chains, sweeps = (chains, sweeps) if size > 1 else (1, 1)
    classes = [RowProducts(x[own]) for own in training.members]
    # Each class has the same stream, so that the order of the labels decides nothing.
    streams, shared = [np.random.default_rng(0) for _ in classes], np.random.default_rng(1)
    labels = [_start(c.u[1:], chains, size, s) for c, s in zip(classes, streams, strict=True)]
    kappa = np.full((chains, 1), 0.2 if size > 1 else 1e-3)
    floor = np.minimum(resolution(x), 1) ** 2 / 12 + 1e-14 * (x**2).sum()  # steps and float error
    draws, log_inverses = [], np.full(len(x), -np.inf)
    for remaining in reversed(range(sweeps)):
        masks = ((own[:, None] == np.arange(size)[:, None]).astype(float) for own in labels)
        moments = np.array([rows.moments(mask) for rows, mask in zip(classes, masks, strict=True)])
        state = _State(moments, kappa, family, floor)
        is_kept = remaining < math.ceil(sweeps / 2)
        for code, (rows, own) in enumerate(zip(classes, training.members, strict=True)):
            terms = state.log_terms(code, rows, labels[code])
            log_density = _move(terms, labels[code], streams[code])
            if is_kept:
                log_inverses[own] = log_sum(np.vstack([log_inverses[own], -log_density]))
        if is_kept and remaining % _THIN == 0:
            draws.append(state)
        kappa = state.draw_kappa(shared)

    left_out = _log_densities(draws, RowProducts(x))
    # In a row's own class, its density from the other rows is the harmonic mean over the draws.
    totals = training.counts + size * family.concentration
    harmonic = np.log(chains * math.ceil(sweeps / 2) / (totals - 1))[training.codes] - log_inverses
    left_out[np.arange(len(x)), training.codes] = harmonic
    components = [_components(draws, code) for code in range(len(classes))]
    return MixturePosterior(components, left_out + np.log(training.counts / len(x)), draws)


def _start(x: Floats, chains: int, size: int, random: np.random.Generator) -> Ints:
    """Give each row to the nearest of a few rows picked at random."""
    centres = x.T[random.integers(x.shape[1], size=(chains, size))]
    distances = (centres**2).sum(axis=2, keepdims=True) - 2 * centres @ x
    # The small offsets break ties, which would otherwise depend on the features' units.
    return np.asarray((distances + 1e-6 * np.arange(size)[:, None]).argmin(axis=1))


def _move(terms: Floats, labels: Ints, random: np.random.Generator) -> Floats:
    """Redraw half of the labels in place. Returns the log of each row's sum of terms."""
    top = terms.max(axis=1)
    terms -= top[:, None]
    np.exp(np.maximum(terms, -60, out=terms), out=terms)
    for k in range(1, terms.shape[1]):  # faster than cumsum along a short axis
        terms[:, k] += terms[:, k - 1]
    uniform = 2 * random.random(labels.shape)
    np.copyto(labels, (terms < (uniform * terms[:, -1])[:, None]).sum(axis=1), where=uniform < 1)
    return np.asarray(top + np.log(terms[:, -1]))


def _log_densities(draws: list[_State], rows: RowProducts) -> Floats:
    columns = []
    for code, masses in enumerate(draws[0].masses):
        sums = [log_sum(np.concatenate(state.log_terms(code, rows))) for state in draws]
        columns.append(log_sum(np.array(sums)) - np.log(len(draws) * masses.sum()))
    return np.column_stack(columns)


def _components(draws: list[_State], code: int) -> Components:
    masses = np.ravel([state.masses[code] for state in draws])
    means, covariances = map(np.array, zip(*(s.predictive(code) for s in draws), strict=True))
    d = means.shape[-1]
    return masses / masses.sum(), means.reshape(-1, d), covariances.reshape(-1, d, d)
