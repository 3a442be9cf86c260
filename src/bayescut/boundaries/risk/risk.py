"""The Bayes error of a known model, and the true risk of any classifier under it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.boundaries.risk.integrals import Integral, all_over, by_sampling, in_plane, on_line
from bayescut.boundaries.tracing.classifiers import Classifier, as_classifier
from bayescut.boundaries.tracing.quadtree import TooIntricateError
from bayescut.core.errors import InputError
from bayescut.core.seeds import as_seed
from bayescut.core.summary import Result, Summary, Table
from bayescut.core.types import Label, Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.boundaries.models.mixture import Mixture

_NOT_THE_TRUTH = (
    "The model was fitted to rows, and this figure takes its densities as true. The population's "
    "may be far from it. For a classifier's error on new rows, use cross_validate."
)


@dataclass(frozen=True, repr=False, eq=False)
class Risk(Result):
    """The share of new points called wrongly, or with costs, their mean cost.

    Attributes
    ----------
    value, error
        The model's exact figure lies within `error` of `value`.
    by_class
        Each true class's part of `value`.
    name, method
        What this is, and how it was integrated.
    fitted
        Whether the model was fitted to rows. `value` is then the model's own figure, and `error`
        leaves out how far the model is from the population.
    """

    value: float
    error: float
    by_class: Mapping[Label, float]
    name: str
    method: str
    notes: tuple[str, ...] = ()
    fitted: bool = False

    def __float__(self) -> float:
        return self.value

    @property
    def text(self) -> str:
        """The value, to the digits that its error allows."""
        if 100 * self.error < self.value < 1e-5:
            return f"{self.value:.3g}"
        return f"{self.value:.{min(max(math.ceil(-math.log10(self.error)), 0), 7)}f}"

    def summary(self) -> Summary:
        rows = [(str(label), f"{part:.4g}") for label, part in self.by_class.items()]
        within = "integrated to within" if self.fitted else "to within"
        headline = f"{self.name} {self.text} ({within} {self.error:.2g}, by {self.method})"
        return Summary(headline, [Table(("true class", "its part"), rows), *self.notes])

    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw each true class's part as a bar."""
        from bayescut.display.plots.lesson import plot_risk

        return plot_risk(self, ax, label)


def bayes_error(model: Mixture, *, rng: Seed = 0) -> Risk:
    """The least error that any classifier can have under a known model.

    It is 1 less the integral of max over c of prior_c f_c(x). If the model has costs, it is the
    least expected cost. Of a fitted model it is that model's own, not the population's. See
    `risk` for the methods and for `rng`.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 2.4.

    Examples
    --------
    Two unit normals 2 apart give Phi(-1).

    >>> from bayescut import Mixture
    >>> round(bayes_error(Mixture([[0, 0], [2, 0]], 1, ["a", "b"])).value, 7)
    0.1586553
    """
    model = known(model)
    name = "Bayes error" if model.costs is None else "Bayes risk"
    name = f"Fitted model's own {name}" if model.fitted else name
    return _risk(as_classifier(model), model, rng, name)


def risk(classifier: Any, model: Mixture, *, level: float | None = None, rng: Seed = 0) -> Risk:
    """The true error of a classifier on new points from a known model.

    It is the sum over classes c of prior_c times the integral of costs[c, call(x)] f_c(x). On one
    or two features the classifier's regions are found, and each component is integrated over them
    in closed form. On more, or where the regions are too intricate, it is estimated from
    scrambled Sobol points.

    Parameters
    ----------
    classifier
        A model, a rule, a fitted scikit-learn classifier, or a function of an (n, d) array.
        Columns of scores follow `model.classes`. Of two classes, True, a score above 0 or a
        probability above 0.5 calls the second.
    model
        The truth. Its priors count, and so do its costs if it has any.
    level
        The number, or the probability of the second class, above which that class is called.
        A regression's predictions need it: 0.5 for a response of 0 and 1.
    rng
        The seed of the Sobol points, where they are used.

    References
    ----------
    Owen (1956), Tables for computing bivariate normal probabilities, Annals of Mathematical
    Statistics 27, 1075-1090.

    Examples
    --------
    >>> from bayescut import Mixture
    >>> model = Mixture([[0, 0], [2, 0]], 1, ["a", "b"])
    >>> round(risk(lambda X: X[:, 0] - 0.5, model).value, 5)
    0.18767
    """
    model = known(model)
    name = "Error rate" if model.costs is None else "Expected cost"
    name = f"{name} under the fitted model" if model.fitted else name
    return _risk(as_classifier(classifier, level=level), model, rng, name)


def known(model: Any) -> Mixture:
    """The mixture that a model stands for, as the truth."""
    mixture: Mixture | None = model.as_mixture() if hasattr(model, "as_mixture") else None
    if mixture is None:
        raise InputError(
            f"The true model must be a Mixture, not a {type(model).__name__}. For the error of a "
            "classifier fitted to rows, use cross_validate."
        )
    return mixture


def _risk(classifier: Classifier, model: Mixture, rng: Seed, name: str) -> Risk:
    (parts, error), method = _integrate(classifier, _aligned(model, classifier), as_seed(rng))
    parts = np.maximum(parts, 0)
    by_class = dict(zip(model.classes, parts.tolist(), strict=True))
    notes = (*classifier.notes, _NOT_THE_TRUTH) if model.fitted else tuple(classifier.notes)
    return Risk(float(parts.sum()), error, by_class, name, method, notes, model.fitted)


def _integrate(classifier: Classifier, model: Mixture, seed: int) -> tuple[Integral, str]:
    if classifier.answers:  # a function's first answers fix how it is read
        classifier.decide(all_over(model))
        classifier.answers.check_zero(*model.sample(256, balanced=True, rng=0))
    if len(model.features) == 1:
        return on_line(classifier, model), "quadrature"
    if len(model.features) == 2:
        with suppress(TooIntricateError):
            return in_plane(classifier, model), "quadrature"
    return by_sampling(classifier, model, seed), "quasi-Monte Carlo"


def _aligned(model: Mixture, classifier: Classifier) -> Mixture:
    """The model, with its features in the classifier's order if both use the same names."""
    wanted = classifier.features or model.features
    if len(wanted) != len(model.features):
        raise InputError(
            f"The classifier takes {len(wanted)} feature(s), but the model has "
            f"{len(model.features)}. Fit it to points like those of model.sample."
        )
    if wanted == model.features or set(wanted) != set(model.features):
        return model
    order = [model.features.index(name) for name in wanted]
    shape = model.means[:, order], model.covariances[:, order][:, :, order]
    return type(model)(*shape, model.labels, model.weights, model.priors, costs=model.costs)
