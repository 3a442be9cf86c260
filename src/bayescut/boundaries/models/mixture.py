"""A known model: each class is a mixture of Gaussians."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from bayescut.boundaries.models.arrays import cost_matrix, label_codes, numbers
from bayescut.boundaries.models.gaussians import Gaussians, standardise
from bayescut.boundaries.models.truth import (
    TrueModel,
    checked_features,
    checked_labels,
    checked_priors,
    unless_one,
)
from bayescut.core.errors import InputError, listing
from bayescut.core.summary import Summary, plain
from bayescut.core.types import Floats, Ints, Label


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Mixture(TrueModel):
    """A true model in which each class is a mixture of Gaussians, with its Bayes rule.

    Class c has the density f_c(x), the sum of weight * N(x; mean, covariance) over its components.
    The Bayes rule predicts the class j with the least sum over c of costs[c, j] * prior_c * f_c(x).
    Without costs, that is the most probable class.

    Parameters
    ----------
    means
        A row for each component. With one feature, a flat list will do.
    covariances
        One variance for all; a variance for each component; one (features, features) matrix for
        all; or such a matrix for each component.
    labels
        The class of each component. The attribute `classes` holds the distinct ones, sorted.
    weights
        Each component's weight within its class, scaled to add up to 1 there. Equal by default.
    priors
        The probability of each class, as `{label: probability}`. Equal by default.
    costs
        A matrix with a row for each true class and a column for each predicted class, in the order
        of `classes`; or `{(true, predicted): cost}`, where other mistakes cost 1.
    features
        The features' names. By default x1, x2, ...
    fitted
        Whether the densities were estimated from data. An error that is computed under them is
        then described as the fitted model's own, and not as the true one.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 2.4.

    Examples
    --------
    With one round Gaussian for each class, a point goes to the class with the nearer mean.

    >>> model = Mixture([[1, 0], [0, 1]], 0.2, ["blue", "orange"])
    >>> model.predict([[20, 19], [0, 3]]).tolist()
    ['blue', 'orange']
    """

    kind = "mixture"
    family = "Gaussian mixture"

    means: Floats
    covariances: Floats
    labels: tuple[Label, ...]
    weights: Floats
    priors: Mapping[Label, float]
    costs: Floats | None
    classes: tuple[Label, ...]
    features: tuple[str, ...]
    fitted: bool

    def __init__(
        self,
        means: ArrayLike,
        covariances: ArrayLike,
        labels: Any,
        weights: ArrayLike | None = None,
        priors: Mapping[Any, float] | Sequence[float] | None = None,
        *,
        costs: Any = None,
        features: Sequence[str] | None = None,
        fitted: bool = False,
    ) -> None:
        centres = _means(means)
        named, classes = _labels(labels, len(centres))
        self._freeze(
            means=centres.copy(),
            covariances=_covariances(covariances, *centres.shape),
            labels=named,
            weights=_weights(weights, named, classes),
            priors=checked_priors(priors, classes),
            costs=None if costs is None else cost_matrix(costs, classes).copy(),
            classes=classes,
            features=checked_features(features, centres.shape[1]),
            fitted=bool(fitted),
        )

    @cached_property
    def codes(self) -> Ints:
        """The index in `classes` of each component."""
        return label_codes(self.labels, self.classes)

    @cached_property
    def masses(self) -> Floats:
        """Each component's share of all points: its weight times its class's prior."""
        return np.asarray(self.weights * self.class_priors[self.codes])

    @cached_property
    def _densities(self) -> Gaussians:
        """The terms whose sum in each class is its prior times its density."""
        return Gaussians.of(self.means, self.covariances, self.masses, self.codes)

    def log_scores(self, points: Floats) -> Floats:
        """The log of each class's prior times its density, as (n, classes)."""
        return self._densities.log_sums(points)

    def decide(self, points: Floats) -> Ints:
        terms, calls = self._savings
        return np.asarray(calls[terms.largest(points)])

    @cached_property
    def _savings(self) -> tuple[Gaussians, Ints]:
        return self.savings(self.losses)

    def savings(self, costs: Floats, order: Ints | None = None) -> tuple[Gaussians, Ints]:
        """Terms whose largest group sum marks the cheapest call, and the call of each group.

        A term is what a call saves, on one component, over the dearest call there. `costs` has a
        column a call, and `order` rearranges the features. A component that classes share cancels
        exactly here, whereas in a sum its rounding error could exceed the other terms.
        """
        means, covariances = self.means, self.covariances
        if order is not None:
            means, covariances = means[:, order], covariances[:, order][:, :, order]
        shapes = np.column_stack([means, covariances.reshape(len(means), -1)]) + 0.0  # no -0.0
        twins: dict[bytes, int] = {}
        first = [twins.setdefault(shape.tobytes(), row) for row, shape in enumerate(shapes)]
        losses = np.zeros((len(means), costs.shape[1]))
        np.add.at(losses, first, self.masses[:, None] * costs[self.codes])
        dearest = losses.max(axis=1, keepdims=True)
        saved = np.where(losses < dearest * (1 - 1e-14), dearest - losses, 0.0)
        # Of calls that are equal everywhere the first is kept. One that saves nothing is dropped.
        distinct = {saved[:, j].tobytes(): j for j in np.flatnonzero(saved.any(axis=0))[::-1]}
        if not distinct:
            saved[0, 0], distinct = 1.0, {b"": 0}
        calls = np.array(sorted(distinct.values()))
        rows, groups = np.nonzero(saved[:, calls])
        masses = saved[rows, calls[groups]]
        return Gaussians.of(means[rows], covariances[rows], masses, groups), calls

    def extent(self) -> Floats:
        reach = 3 * standardise(self.covariances)[0]
        return np.column_stack([(self.means - reach).min(0), (self.means + reach).max(0)])

    def landmarks(self) -> Floats:
        return self.means

    def as_mixture(self) -> "Mixture":
        return self

    def reordered(self, order: Sequence[int]) -> "Mixture":
        """The same mixture, with its features in this order."""
        shape = self.means[:, order], self.covariances[:, order][:, :, order], self.labels
        names = [self.features[index] for index in order]
        rest: dict[str, Any] = {"costs": self.costs, "features": names, "fitted": self.fitted}
        return Mixture(*shape, self.weights, self.priors, **rest)

    def from_cube(self, component: int, cube: Floats, random: np.random.Generator) -> Floats:
        normal: Floats = scipy.special.ndtri(cube)
        return np.asarray(self.means[component] + normal @ self.factors[component].T)

    def draw(self, sizes: Sequence[int], random: np.random.Generator) -> Floats:
        members = (np.flatnonzero(self.codes == code) for code in range(len(self.classes)))
        sized = zip(members, sizes, strict=True)
        picks = np.concatenate([random.choice(own, k, p=self.weights[own]) for own, k in sized])
        points = random.standard_normal((len(picks), len(self.features)))
        order = np.argsort(picks, kind="stable")
        rows = np.split(order, np.searchsorted(picks[order], range(1, len(self.means))))
        for own, mean, factor in zip(rows, self.means, self.factors, strict=True):
            points[own] = mean + points[own] @ factor.T
        return points

    def scan(self, reach: float, count: int) -> Floats:
        ticks = np.linspace(-reach, reach, max(count // len(self.means), 256) | 1)
        return np.unique(self.means + self.factors[:, 0] * ticks)

    def below(self, values: Floats) -> Floats:
        sums = np.zeros((len(self.classes), len(values)))
        own = zip(self.means[:, 0], self.factors[:, 0, 0], self.masses, self.codes, strict=True)
        for mean, sd, mass, code in own:
            sums[code] += mass * scipy.special.ndtr((values - mean) / sd)
        return sums

    @cached_property
    def factors(self) -> Floats:
        """The lower Cholesky factor of each covariance."""
        sds, correlations = standardise(self.covariances)
        return sds[:, :, None] * np.linalg.cholesky(correlations)

    def summary(self) -> Summary:
        parts = self._tables("components", (f"{n:,}" for n in np.bincount(self.codes)))
        headline = f"{self.family} of {len(self.classes)} classes on {', '.join(self.features)}"
        if self.fitted:
            parts.append("It was fitted to rows, so it only estimates their true densities.")
        return Summary(headline, parts)

    def to_dict(self) -> dict[str, Any]:
        fields = ("features", "classes", "labels", "means", "covariances", "weights", "costs")
        # A list, as JSON would turn the keys of a mapping into text.
        priors = list(self.priors.values())
        saved = {name: plain(getattr(self, name)) for name in fields} | {"priors": priors}
        return saved | {"fitted": True} if self.fitted else saved

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Mixture":
        """Rebuild a mixture from its `to_dict()`."""
        keys = ("means", "covariances", "labels", "weights", "priors", "features")
        if missing := [key for key in keys if saved.get(key) is None]:  # no default may stand in
            raise InputError(f"it lacks {listing(missing)}.")
        model = cls(
            **{key: saved[key] for key in (*keys, "costs")}, fitted=saved.get("fitted", False)
        )
        if saved["classes"] != list(model.classes):
            raise InputError(f"classes must be the labels in order: {listing(model.classes)}.")
        return model


def _means(means: ArrayLike) -> Floats:
    centres = numbers("means", means)
    centres = centres[:, None] if centres.ndim == 1 else centres
    if centres.ndim != 2 or not centres.size:
        raise InputError(f"means needs a row a component, but its shape is {centres.shape}.")
    return centres


def _labels(labels: Any, count: int) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
    given = np.asarray(labels, dtype=object)
    if given.shape != (count,):
        raise InputError(f"labels needs one label for each of the {count} rows of means.")
    return checked_labels(given)


def _covariances(covariances: ArrayLike, count: int, d: int) -> Floats:
    given = numbers("covariances", covariances)
    if given.shape in {(), (count,), (count, 1)}:
        given = given.reshape(-1, 1, 1) * np.eye(d)
    elif given.shape not in {(d, d), (count, d, d)}:
        raise InputError(
            f"covariances must be one variance, or have the shape ({count},), ({d}, {d}) or "
            f"({count}, {d}, {d}), not {given.shape}."
        )
    matrices = np.broadcast_to(given, (count, d, d))

    def refuse(faulty: NDArray[Any], fault: str) -> None:
        if faulty.any():
            raise InputError(f"The covariance of component {faulty.argmax() + 1} {fault}.")

    variances = np.diagonal(matrices, axis1=1, axis2=2).min(axis=1)
    refuse(variances < 0, "is not positive definite: it has a variance below zero")
    refuse(variances == 0, "is singular: it has a variance of zero. Give one above zero")
    correlations = standardise(matrices)[1]
    refuse(np.abs(correlations - correlations.mT).max(axis=(1, 2)) > 1e-6, "is not symmetric")
    least = np.linalg.eigvalsh(correlations)[:, 0] / d
    refuse(least < -1e-14, "is not positive definite: no data have such correlations")
    refuse(least < 1e-14, "is singular: one feature follows from the others. Give it full rank")
    return matrices / 2 + matrices.mT / 2


def _weights(weights: Any, labels: Sequence[Label], classes: Sequence[Label]) -> Floats:
    given = np.ones(len(labels)) if weights is None else numbers("weights", weights)
    if given.shape != (len(labels),):
        raise InputError(f"weights needs one weight for each of the {len(labels)} components.")
    if (given < 0).any():
        raise InputError(
            f"A weight cannot be below zero, but component {given.argmin() + 1} has the "
            f"negative weight {given.min():g}."
        )
    codes = label_codes(labels, classes)
    totals = np.bincount(codes, given)
    if not totals.all():
        raise InputError(f"Every weight of class {classes[int(totals.argmin())]!r} is zero.")
    return given / unless_one(totals)[codes]
