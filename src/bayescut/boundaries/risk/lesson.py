"""The book's lesson: what classifiers score on their own points, and what they truly risk."""

from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayescut.boundaries.fitting.fit import fit
from bayescut.boundaries.models.arrays import (
    as_points,
    label_array,
    label_codes,
    label_order,
    split_points,
)
from bayescut.boundaries.models.base import Model
from bayescut.boundaries.models.neighbours import Knn
from bayescut.boundaries.models.truth import TrueModel
from bayescut.boundaries.risk.integrals import over_boundary
from bayescut.boundaries.risk.risk import Risk, as_true_model, risk, rough_bayes_error
from bayescut.boundaries.risk.sampling import to_accuracy
from bayescut.boundaries.tracing.boundary import boundary
from bayescut.boundaries.tracing.classifiers import mixture_of
from bayescut.boundaries.tracing.curves import Boundary
from bayescut.core.errors import Argument, InputError, listing, whole_number
from bayescut.core.limits import MAX_SAMPLE
from bayescut.core.progress import track
from bayescut.core.seeds import as_seed
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import Floats, Ints, Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KS = (1, 3, 5, 7, 9, 11, 15, 21, 31, 45, 69, 101, 151)
# The most error in a contender's risk, and in the curve against k: large k are slow to search,
# and never near the least risk of a few hundred points. Actual errors are several times smaller.
_ACCURACY, _FEW, _FEW_ACCURACY, _MANY_ACCURACY = 4e-3, 21, 3e-3, 1e-2
_PANEL = 4e-4  # the tolerance of a boundary in one of six panels: under a pixel


@dataclass(frozen=True, eq=False)
class Contender:
    """A classifier's error on the training points, its true risk and its boundary."""

    name: str
    training_error: float
    risk: Risk
    boundary: Boundary | Any  # on one feature, a LineBoundary


@dataclass(frozen=True, eq=False)
class ErrorByK:
    """The k nearest neighbours' training error and true risk, the latter to within `error`."""

    k: Ints
    training_error: Floats
    risk: Floats
    error: Floats


@dataclass(frozen=True, repr=False, eq=False)
class Lesson(Result):
    """Four classifiers compared with the Bayes rule, as `lesson` returns them.

    Attributes
    ----------
    contenders
        The Bayes rule, least squares, 1-NN, 15-NN and auto. Each has a `name`, a
        `training_error`, a `risk` and a `boundary`.
    by_k
        For several numbers `k` of nearest neighbours, the `training_error` and the `risk`.
    seed
        The seed that gives this result again.
    """

    contenders: tuple[Contender, ...]
    by_k: ErrorByK
    seed: int

    @property
    def bayes(self) -> Contender:
        """The rule that no other can beat."""
        return self.contenders[0]

    @property
    def measure(self) -> str:
        """What the risks are called: under a fitted model they are not the true ones."""
        return self.bayes.risk.measure

    def summary(self) -> Summary:
        best, floor = self.by_k.risk.argmin(), self.bayes.risk
        rows = []
        for own in self.contenders:
            errors = own.training_error, own.risk.value, own.risk.value - floor.value
            rows.append((own.name, *(f"{error:.3f}" for error in errors)))
        return Summary(
            f"{floor.name} {floor.text}: no classifier's {self.measure} is lower",
            [
                Table(("classifier", "training error", self.measure, "above Bayes"), rows),
                f"Of the numbers of neighbours tried, k = {self.by_k.k[best]} has the least "
                f"{self.measure}, {self.by_k.risk[best]:.3f}. Seed {self.seed}.",
                *floor.notes,
            ],
        )

    def to_dict(self) -> dict[str, Any]:
        contenders = [
            {"name": c.name, "training_error": c.training_error, "risk": c.risk.to_dict()}
            for c in self.contenders
        ]
        return {"contenders": contenders, "by_k": plain(self.by_k), "seed": self.seed}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the error against k. With no `ax`, a panel for each classifier comes before it."""
        from bayescut.display.plots.lesson import plot_lesson

        return plot_lesson(self, ax, label)


def lesson(model: TrueModel, points: Any = 100, *, rng: Seed = None) -> Lesson:
    """Compare four classifiers with the Bayes rule, by training error and by true risk.

    Least squares, 1-nearest-neighbour, 15-nearest-neighbour and the default method of `fit` are
    fitted to the same points. The comparison shows how optimistic a training error can be.

    Parameters
    ----------
    model
        The true model. With more than two features, every panel shows the same plane.
    points
        The training points as `(X, y)`, or the average number to draw from each class.
    rng
        The seed. Without one, new points are drawn in every call, and the result's `seed` gives
        them again.

    Returns
    -------
    Lesson
        Each classifier's errors and boundary. Its `plot` draws them side by side.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, Figures 2.1-2.5.

    Examples
    --------
    The nearest neighbour makes no error on its own training points.

    >>> from bayescut import Mixture
    >>> taught = lesson(Mixture([[0, 0], [3, 0]], 1, ["a", "b"]), 10, rng=0)
    >>> [(c.name, c.training_error) for c in taught.contenders][2]
    ('1-NN', 0.0)
    """
    # Given points leave only integration to the seed, and that should not vary between calls.
    is_fixed = rng is None and not isinstance(points, Integral)
    model, seed = as_true_model(model), as_seed(0 if is_fixed else rng)
    X, y = training_points(model, points, seed)
    if len(X) < 15:
        raise InputError(f"The lesson's 15 neighbours need at least 15 points, not {len(X)}.")
    methods: dict[str, str | Knn] = {"least squares": "linear"}
    methods |= {f"{k}-NN": Knn(k, standardize=False) for k in (1, 15)} | {"auto": "auto"}
    truth = _codes(model, y)
    tolerance = _PANEL if len(model.features) > 1 else None
    edge = boundary(model, tolerance=tolerance, points=(X, y))

    def traced(classifier: Model) -> Any:
        if isinstance(edge, Boundary):
            return boundary(classifier, edge, tolerance=tolerance, points=(X, y))
        return replace(boundary(classifier, points=(X, y)), window=edge.window, truth=model)

    def training_error(classifier: Model) -> float:
        return float(model.losses[truth, _codes(model, classifier.predict(X))].mean())

    contenders = [Contender("Bayes rule", training_error(model), rough_bayes_error(model), edge)]
    fitted = {}
    for name, method in track(methods.items(), len(methods), "Fitting the classifiers"):
        fitted[name] = own = fit(dict(zip(model.features, X.T, strict=True)), y, method=method)
        drawn = traced(own)
        true = _true_risk(own, drawn, model, seed)
        contenders.append(Contender(name, training_error(own), true, drawn))
    by_k = _by_k(
        fitted["1-NN"], model, X, truth, {1: contenders[2].risk, 15: contenders[3].risk}, seed
    )
    return Lesson(tuple(contenders), by_k, seed)


def _true_risk(classifier: Model, edge: Any, model: TrueModel, seed: int) -> Risk:
    """The risk over the regions that are drawn, where that is accurate enough."""
    accuracy = _ACCURACY * model.losses.max()
    if len(model.features) == 2 and (mixture := mixture_of(model)):
        parts, error = over_boundary(edge, mixture)
        if error <= accuracy:
            return Risk.of(parts, error, model, model.risk_name(False), "quadrature")
    return risk(classifier, model, accuracy=accuracy / 3, rng=seed)


def training_points(model: TrueModel, points: Any, seed: int) -> tuple[Floats, NDArray[Any]]:
    """Given points, checked; or so many drawn a class, shared out by the priors."""
    if isinstance(points, Integral):
        count = len(model.classes)
        total = count * whole_number("points", points, 1, MAX_SAMPLE // count)
        return draw_rows(model, total, seed)
    given, labels = split_points(points)
    if labels is None:
        raise InputError(Argument("points"), " must be a whole number a class, or (X, y).")
    return as_points(given, model.features), label_array(model.classes)[_codes(model, labels)]


def draw_rows(
    model: TrueModel, total: int, seed: int, fewest: int = 1
) -> tuple[Floats, NDArray[Any]]:
    """About so many points: each class's share of them, rounded, but at least `fewest`."""
    sizes = np.maximum(np.round(total * model.class_priors), fewest)
    X, y = model.sample(int(sizes.max()), balanced=True, rng=seed)
    kept = (np.arange(sizes.max()) < sizes[:, None]).ravel()
    return X[kept], y[kept]


def _codes(model: TrueModel, labels: NDArray[Any]) -> Ints:
    if strangers := set(labels.tolist()) - set(model.classes):
        raise InputError(
            f"The points have the label(s) {listing(label_order(strangers))}, but the model's "
            f"classes are {listing(model.classes)}. Use the same labels in both."
        )
    return label_codes(labels, model.classes)


def _by_k(
    nearest: Any, model: TrueModel, X: Floats, truth: Ints, exact: dict[int, Risk], seed: int
) -> ErrorByK:
    """One search for neighbours serves many k. The risks of some are known more `exact`ly."""
    ks = [k for k in _KS if k <= len(X)]
    own = _codes(model, label_array(nearest.classes))

    def calls(ks: list[int], points: Floats) -> Ints:
        return np.asarray(own[nearest.scorer.settled_votes(points, ks).argmax(axis=2)])

    def costs(ks: list[int], points: Floats) -> Floats:
        expected = model.posterior(points) @ model.losses
        return expected[np.arange(len(points)), calls(ks, points)][:, None]

    risks = {k: (true.value, true.error) for k, true in exact.items()}
    for most, accuracy in (_FEW, _FEW_ACCURACY), (ks[-1], _MANY_ACCURACY):
        if wanted := [k for k in ks if k <= most and k not in risks]:
            found = to_accuracy(model, partial(costs, wanted), seed, accuracy * model.losses.max())
            risks |= dict(zip(wanted, zip(found[0][:, 0], found[1], strict=True), strict=True))
    values, errors = np.transpose([risks[k] for k in ks])
    return ErrorByK(np.array(ks), model.losses[truth, calls(ks, X)].mean(axis=1), values, errors)
