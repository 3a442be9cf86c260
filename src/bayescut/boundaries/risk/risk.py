"""The Bayes error of a known model, and the true risk of any classifier under it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.boundaries.risk.integrals import Integral, all_over, by_sampling, in_plane, on_line
from bayescut.boundaries.tracing.classifiers import Classifier, as_classifier, mixture_of, truth_of
from bayescut.boundaries.tracing.matching import Examples, as_positive, named, needs_names
from bayescut.boundaries.tracing.quadtree import TooIntricateError
from bayescut.core.errors import Argument, InputError, between, listing
from bayescut.core.seeds import as_seed
from bayescut.core.summary import Result, Summary, Table
from bayescut.core.types import Floats, Label, Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.boundaries.models.truth import TrueModel

_SAMPLING_PAYS = 1e-4  # above this accuracy, sampling a plane is quicker than tracing it
_SAMPLING_ENDS = 1e-5  # and below this error, sampling would not improve on the trace
_EXAMPLES = 2048
_NOT_THE_TRUTH = (
    "The model was fitted to rows, and this figure takes its densities as true. The population's "
    "may be far from it. For a classifier's error on new rows, use cross_validate."
)


@dataclass(frozen=True, repr=False, eq=False)
class Risk(Result):
    """The probability of misclassifying a new point or, with costs, the expected cost.

    Attributes
    ----------
    value, error
        The model's exact figure lies within `error` of `value`.
    by_class
        Each true class's contribution to `value`. These add up to it.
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

    @classmethod
    def of(
        cls, parts: Floats, error: float, model: TrueModel, name: str, method: str, *notes: str
    ) -> Risk:
        """The sum of each class's part under a model."""
        parts = np.maximum(parts, 0)
        by_class = dict(zip(model.classes, parts.tolist(), strict=True))
        notes = (*notes, _NOT_THE_TRUTH) if model.fitted else notes
        return cls(float(parts.sum()), error, by_class, name, method, notes, model.fitted)

    def __float__(self) -> float:
        return self.value

    @property
    def measure(self) -> str:
        """What risks under this model are called: under a fitted one they are not the true ones."""
        return "risk under the fit" if self.fitted else "true risk"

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


def bayes_error(model: TrueModel, *, accuracy: float | None = None, rng: Seed = 0) -> Risk:
    """Compute the Bayes error: the least error that any classifier can have under a known model.

    It is 1 minus the integral of the greatest prior_c f_c(x) over the classes c. If the model has
    costs, it is the least expected cost. It is integrated as `risk` describes.

    Parameters
    ----------
    model
        A `Mixture` or `Distributions`. For a model from `fit`, the result is that model's own
        Bayes error, which may be far from the population's.
    accuracy
        The numerical error that is good enough, as for `risk`.
    rng
        The seed of the points, where the integral is estimated by sampling.

    Returns
    -------
    Risk
        The Bayes error as `value`, with a bound on its numerical `error`.

    See Also
    --------
    estimate_bayes_error : an estimate from data, where the true model is not known.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 2.4.

    Examples
    --------
    Two standard normal classes whose means are 2 apart have the Bayes error Phi(-1).

    >>> from bayescut import Mixture
    >>> round(bayes_error(Mixture([[0, 0], [2, 0]], 1, ["a", "b"])).value, 7)
    0.1586553
    """
    model = _simplest(as_true_model(model))
    return _risk(as_classifier(model), model, model.risk_name(True), accuracy, rng)


def risk(
    classifier: Any,
    model: TrueModel,
    *,
    level: float | None = None,
    positive: Label | None = None,
    accuracy: float | None = None,
    rng: Seed = 0,
) -> Risk:
    """Compute a classifier's true error on new points from a known model.

    It is the sum over the classes c of prior_c times the integral of costs[c, g(x)] f_c(x), where
    g(x) is the predicted class. On one feature, and for Gaussian classes on two, the classifier's
    regions are found and the densities are integrated over them. Otherwise, or where the regions
    are too intricate, it is estimated by quasi-Monte Carlo.

    Parameters
    ----------
    classifier
        A model, a rule, a fitted scikit-learn estimator, or a function of an (n, features) array.
        An estimator's codes, clusters or outliers are matched to the classes, and the notes say
        how. A function's columns follow `model.classes`. With two classes, a function predicts the
        second by True, by a score above 0, or by a probability above 0.5.
    model
        The true model: a `Mixture` or `Distributions`. Its priors and any costs are used.
    level
        The score, or the probability of the second class, above which that class is predicted.
    positive
        Of two classes, the one that 1, True, a high score or an outlier stands for.
    accuracy
        The numerical error that is good enough. 1e-3 is many times quicker than the default, and
        a very small one takes more points. A note says so if it is not reached.
    rng
        The seed of the points, where the integral is estimated by sampling.

    Returns
    -------
    Risk
        The error rate, or the expected cost, as `value`, with a bound on its numerical `error`.

    References
    ----------
    Owen (1956), Tables for computing bivariate normal probabilities, Annals of Mathematical
    Statistics 27, 1075-1090.

    Examples
    --------
    The best cut between these classes is at 1. A cut at 0.5 raises the error from 0.159 to 0.188.

    >>> from bayescut import Mixture
    >>> model = Mixture([[0, 0], [2, 0]], 1, ["a", "b"])
    >>> round(risk(lambda X: X[:, 0] - 0.5, model).value, 5)
    0.18767
    """
    model = _simplest(as_true_model(model))
    own, model = _aligned(as_classifier(classifier, level=level), model)
    own = _in_its_classes(own, model, level, positive)
    return _risk(own, model, model.risk_name(False), accuracy, rng)


def rough_bayes_error(model: TrueModel) -> Risk:
    """The Bayes error to compare rough risks with. It is in full if that needs no sampling."""
    is_quick = len(model.features) == 1 or (len(model.features) == 2 and mixture_of(model))
    return bayes_error(model, accuracy=None if is_quick else model.baseline_risk / 1000)


def as_true_model(model: Any) -> TrueModel:
    """The true model that an argument stands for."""
    if (truth := truth_of(model)) is None:
        raise InputError(
            f"The true model must be a Mixture or Distributions, not a {type(model).__name__}. "
            "For the error of a classifier fitted to rows, use cross_validate."
        )
    return truth


def _simplest(model: TrueModel) -> TrueModel:
    return mixture_of(model) or model


def _in_its_classes(
    classifier: Classifier, model: TrueModel, level: float | None, positive: Label | None
) -> Classifier:
    """The classifier, with the model's classes for any codes, clusters or outliers."""
    classes, is_unnamed = model.classes, needs_names(classifier, model.classes)
    if positive is not None:
        if len(classes) != 2 or positive not in classes:
            raise InputError(
                Argument("positive"), f" must be one of two classes: {listing(classes)}."
            )
        if classifier.kind == "clusterer" or not (is_unnamed or classifier.answers):
            raise InputError(
                Argument("positive"), " is for codes, scores and outliers. Leave it out."
            )
    if classifier.answers:  # a function's first answers fix how it is read
        classifier.decide(all_over(model))
        classifier.answers.check_zero(*model.sample(256, balanced=True, rng=0))
        return classifier if positive is None else as_positive(classifier, classes, positive)
    if not is_unnamed:
        return classifier
    points = model.sample(_EXAMPLES, balanced=True, rng=0)[0]
    codes, priors = np.arange(len(classes)).repeat(_EXAMPLES), model.class_priors
    examples = Examples(points, codes, classes, priors, model.losses)
    return named(classifier, examples, positive, level)


def _risk(
    classifier: Classifier, model: TrueModel, name: str, accuracy: float | None, rng: Seed
) -> Risk:
    accuracy = None if accuracy is None else between("accuracy", accuracy)
    (parts, error), method = _integrate(classifier, model, as_seed(rng), accuracy)
    notes = list(classifier.notes)
    if accuracy is not None and error > accuracy:
        notes.append(f"The accuracy of {accuracy:g} could not be reached.")
    if classifier.answers and _is_worse_than_chance(parts, model):
        notes.append(
            "It does worse than chance. If its 1, True or high score stands for "
            f"{model.classes[0]!r}, give positive={model.classes[0]!r}."
        )
    return Risk.of(parts, error, model, name, method, *notes)


def _is_worse_than_chance(parts: Floats, model: TrueModel) -> bool:
    """Whether the two classes' error rates add up to clearly more than 1.

    They add up to just 1 if it always calls the rare class, and so that case is told by its risk.
    """
    worst = model.class_priors * model.losses.max(axis=1)
    if len(parts) != 2 or not worst.all():
        return False
    return bool((parts / worst).sum() > 1.1 or parts.sum() > 0.75 * worst.sum())


def _integrate(
    classifier: Classifier, model: TrueModel, seed: int, accuracy: float | None
) -> tuple[Integral, str]:
    if len(model.features) == 1:
        method = "summation" if model.discrete[0] else "quadrature"
        return on_line(classifier, model, accuracy), method
    is_rough = accuracy is not None and accuracy >= _SAMPLING_PAYS * model.losses.max()
    if len(model.features) == 2 and not is_rough and (mixture := mixture_of(model)):
        with suppress(TooIntricateError):
            parts, error = in_plane(classifier, mixture)
            if accuracy is None or error <= max(accuracy, _SAMPLING_ENDS * model.losses.max()):
                return (parts, error), "quadrature"
    return by_sampling(classifier, model, seed, accuracy), "quasi-Monte Carlo"


def _aligned(classifier: Classifier, model: TrueModel) -> tuple[Classifier, TrueModel]:
    """Both with their features in one order, if they use the same names."""
    wanted = classifier.features or model.features
    if len(wanted) != len(model.features):
        raise InputError(
            f"The classifier takes {len(wanted)} feature(s), but the model has "
            f"{len(model.features)}. Fit it to points like those of model.sample."
        )
    if wanted == model.features or set(wanted) != set(model.features):
        return classifier, model
    order = [model.features.index(name) for name in wanted]
    if mixture := mixture_of(model):
        return classifier, mixture.reordered(order)

    def moved(ask: Any) -> Any:
        return ask and (lambda points: ask(points[:, order]))

    asked = "call", "scores", "margin"  # all that matching and sampling ask of it
    return replace(classifier, **{name: moved(getattr(classifier, name)) for name in asked}), model
