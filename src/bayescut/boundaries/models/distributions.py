"""A true model whose classes have any distributions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from bayescut.boundaries.models.arrays import cost_matrix
from bayescut.boundaries.models.laws.base import Law, shared_features, spanning
from bayescut.boundaries.models.laws.reading import as_law
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.truth import (
    TrueModel,
    checked_features,
    checked_labels,
    checked_priors,
)
from bayescut.core.errors import InputError
from bayescut.core.summary import Summary, plain
from bayescut.core.types import Bools, FilePath, Floats, Ints, Label

_TIE = 1e-13  # expected costs this close, relatively, differ only by rounding
_LANDMARKS = 512


@dataclass(frozen=True, repr=False, eq=False, init=False)
class Distributions(TrueModel):
    """A true model in which the classes have any distributions, with its Bayes rule.

    The Bayes rule predicts the class j with the least sum over c of costs[c, j] * prior_c * f_c(x).
    Of equally good classes it takes the first. Where no class has any density, the priors decide.

    Parameters
    ----------
    classes
        `{label: distribution}`. A distribution is one of these, and they nest:

        - SciPy's: any on one feature, continuous or on whole numbers; `multivariate_normal`,
          `multivariate_t`, or `dirichlet`, whose features are all its shares but the last;
        - `[first, second, ...]`: independent features;
        - `[(weight, first), (weight, second), ...]`: a mixture;
        - `(density, sampler)`: `sampler(n, rng)` draws n points, as (n,) or (n, features), from
          a NumPy generator, and `density(x)` gives one number for each. They are tested against
          each other.
    priors, costs, features
        As for `Mixture`. Lists follow the sorted labels.

    Examples
    --------
    Two t distributions with centres 0 and 2 are best cut at 1. The Bayes error is their tail there.

    >>> import bayescut as bc
    >>> from scipy import stats
    >>> model = bc.Distributions({"a": stats.t(3), "b": stats.t(3, loc=2)})
    >>> [round(cut, 9) for cut in bc.boundary(model).cuts]
    [1.0]
    >>> round(bc.bayes_error(model).value, 7), round(float(stats.t(3).sf(1)), 7)
    (0.1955011, 0.1955011)
    """

    family = "set of distributions"

    laws: tuple[Law, ...]

    def __init__(
        self,
        classes: Mapping[Any, Any],
        priors: Mapping[Any, float] | Sequence[float] | None = None,
        *,
        costs: Any = None,
        features: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(classes, Mapping):
            raise InputError(
                "Give each class's distribution under its label, as in "
                "{'a': scipy.stats.t(3), 'b': scipy.stats.t(3, loc=2)}."
            )
        named, labels = checked_labels(classes)
        given = dict(zip(named, classes.values(), strict=True))
        laws = tuple(_law(label, given[label]) for label in labels)
        self._freeze(
            laws=laws,
            classes=labels,
            priors=checked_priors(priors, labels),
            costs=None if costs is None else cost_matrix(costs, labels).copy(),
            features=checked_features(features, len(shared_features(laws, "The classes"))),
        )
        self._freeze(error=float(self.masses @ [law.error for law in laws]))

    @cached_property
    def codes(self) -> Ints:
        return np.arange(len(self.classes))

    @cached_property
    def masses(self) -> Floats:
        return self.class_priors

    @property
    def discrete(self) -> Bools:
        return np.array(self.laws[0].discrete)

    def log_scores(self, points: Floats) -> Floats:
        # Stored class by class, which makes the sums over classes several times faster.
        logs = np.array([law.log_density(points) for law in self.laws]).T
        return np.asarray(logs + np.log(self.masses))

    def posterior(self, points: Floats) -> Floats:
        logs = self.log_scores(points)
        logs[logs.max(axis=1) == -np.inf] = np.log(self.masses)
        return np.asarray(scipy.special.softmax(logs, axis=1))

    def decide(self, points: Floats) -> Ints:
        expected = self.posterior(points) @ self.losses
        is_least = expected <= expected.min(axis=1, keepdims=True) * (1 + _TIE)
        return np.asarray(is_least.argmax(axis=1), dtype=np.int64)

    def from_cube(self, component: int, cube: Floats, random: np.random.Generator) -> Floats:
        return self.laws[component].from_cube(cube, random)

    def draw(self, sizes: Sequence[int], random: np.random.Generator) -> Floats:
        return np.vstack([law.draw(n, random) for law, n in zip(self.laws, sizes, strict=True)])

    def scan(self, reach: float, count: int) -> Floats:
        if (reach, count) not in self._scans:  # quantiles are slow, and each risk needs the same
            self._scans[reach, count] = self._scan(reach, count)
        return self._scans[reach, count].copy()

    @cached_property
    def _scans(self) -> dict[tuple[float, int], Floats]:
        return {}

    def _scan(self, reach: float, count: int) -> Floats:
        ticks = np.linspace(-reach, reach, max(count // 2 // len(self.laws), 256) | 1)
        nodes = np.unique(
            np.concatenate([law.scan(scipy.special.ndtr(ticks)) for law in self.laws])
        )
        # No quantile falls in a hole of a class's support, where the call may be another.
        return nodes if self.discrete[0] else np.union1d(nodes, nodes[:-1] + np.diff(nodes) / 2)

    def below(self, values: Floats) -> Floats:
        return np.asarray(self.masses[:, None] * [law.cdf(values) for law in self.laws])

    def extent(self) -> Floats:
        return self._layout[0]

    def landmarks(self) -> Floats:
        return self._layout[1]

    @cached_property
    def _layout(self) -> tuple[Floats, Floats]:
        extent = spanning([law.extent() for law in self.laws])
        extent += np.outer(self.discrete, [-0.5, 0.5])
        return extent, self.draw([_LANDMARKS] * len(self.laws), np.random.default_rng(0))

    def as_mixture(self) -> Mixture:
        if others := [law.name for law in self.laws if not law.terms]:
            raise InputError(f"This model is no Gaussian mixture: it has {others[0]}.")
        return self._mixture

    @cached_property
    def _mixture(self) -> Mixture:
        owned = zip(self.classes, self.laws, strict=True)
        terms = [(label, *term) for label, law in owned for term in law.terms]
        labels, weights, means, covariances = zip(*terms, strict=True)
        shape = means, covariances, labels, weights, self.priors
        return Mixture(*shape, costs=self.costs, features=self.features)

    def save(self, path: FilePath) -> None:
        """Refuse: a saved file holds numbers, and never code."""
        raise InputError(
            "Distributions cannot be saved, as they are code. Keep the lines that make them, or "
            "save the cuts or curves that bayescut.boundary finds."
        )

    def summary(self) -> Summary:
        headline = f"Distributions of {len(self.classes)} classes on {', '.join(self.features)}"
        return Summary(headline, self._tables("distribution", (law.name for law in self.laws)))

    def to_dict(self) -> dict[str, Any]:
        named = {name: plain(getattr(self, name)) for name in ("features", "classes", "costs")}
        return named | {"priors": plain(self.masses), "distributions": [x.name for x in self.laws]}


def _law(label: Label, given: Any) -> Law:
    try:
        return as_law(given)
    except InputError as error:
        raise InputError(f"Class {label!r}: ", *error.args) from None
