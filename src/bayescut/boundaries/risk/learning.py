"""Learning curves: classifiers' true risk against the number of rows that they are fitted to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import NDArray

from bayescut.boundaries.fitting.fit import fit_points, prepare, resolve
from bayescut.boundaries.models.arrays import label_codes
from bayescut.boundaries.models.neighbours import Knn
from bayescut.boundaries.models.truth import TrueModel
from bayescut.boundaries.risk.lesson import draw_rows
from bayescut.boundaries.risk.risk import Risk, as_true_model, risk, rough_bayes_error
from bayescut.boundaries.tracing.estimators import kind_of
from bayescut.core.errors import Argument, InputError, between, listing, whole_number
from bayescut.core.limits import MAX_DRAWS, MAX_SAMPLE
from bayescut.core.options import documented, option, sort_options
from bayescut.core.parallel import map_blocks
from bayescut.core.seeds import as_seed
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import Floats, Ints, Seed
from bayescut.io.inputs import load_points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_A_CLASS = (10, 20, 40, 80, 160, 320)
_FEWEST = 2  # rows of a class, however rare: with one it has no spread


@dataclass(frozen=True, kw_only=True)
class LearningOptions:
    """How a learning curve is measured."""

    sizes: Any = option(
        None,
        "The sizes of the training sets, counting all classes together. By default there are six, "
        "doubling from 10 rows in each class, less any that are too small for a classifier. The "
        "priors divide the rows between the classes, and each class gets at least 2.",
    )
    repeats: int = option(20, "How many training sets are drawn at each size.")
    band: float = option(
        0.8,
        "The proportion of the training sets whose risks the band holds. With too few repeats for "
        "it, the band is their range, and the result states the proportion that this holds.",
    )
    accuracy: float | None = option(
        None,
        "The numerical error allowed in each training set's risk. By default 1% of the risk of the "
        "best constant prediction. These errors are independent, so a mean's is far smaller.",
    )
    rng: Seed = option(0, "The seed.")
    n_jobs: int | None = option(None, "How many fits run at once; -1 for one on each core.")


@dataclass(frozen=True, repr=False, eq=False)
class LearningCurve(Result):
    """Classifiers' true risks against the size of the training set, from `learning_curve`.

    Attributes
    ----------
    sizes
        The numbers of training rows.
    risks
        For each classifier's name, an array of (sizes, repeats). All the classifiers were fitted to
        the same training sets.
    bayes_error
        The least risk that any classifier can have.
    band
        The proportion of training sets whose risks lie within `bands`.
    error
        The greatest numerical error in any one of the risks.
    seed
        The seed that gives this result again.
    """

    sizes: Ints
    risks: Mapping[str, Floats]
    bayes_error: Risk
    band: float
    error: float
    seed: int

    @property
    def repeats(self) -> int:
        return int(next(iter(self.risks.values())).shape[1])

    @property
    def measure(self) -> str:
        """What the risks are called: under a fitted model they are not the true ones."""
        return self.bayes_error.measure

    @property
    def means(self) -> dict[str, Floats]:
        """The mean risk at each size."""
        return {name: own.mean(axis=1) for name, own in self.risks.items()}

    @property
    def bands(self) -> dict[str, Floats]:
        """Where the risks of the middle `band` of training sets lie, as (sizes, 2)."""
        ends = [(1 - self.band) / 2, (1 + self.band) / 2]
        # Between Weibull's quantiles a new training set falls with just that probability.
        quantiles = partial(np.quantile, q=ends, axis=1, method="weibull")
        return {name: quantiles(own).T for name, own in self.risks.items()}

    @property
    def intervals(self) -> dict[str, Floats]:
        """Student's 95% interval of each mean, as (sizes, 2)."""
        reach = scipy.special.stdtrit(self.repeats - 1, [0.025, 0.975]) / np.sqrt(self.repeats)
        return {
            name: self.means[name][:, None] + np.outer(own.std(axis=1, ddof=1), reach)
            for name, own in self.risks.items()
        }

    def summary(self) -> Summary:
        floor, means, bands = self.bayes_error, self.means, self.bands
        least = min(own.min() for own in means.values())
        digits = max(3, int(-np.log10(max(least, 1e-6))) + 2)
        rows = []
        for name in self.risks:
            for size, mean, (low, high) in zip(self.sizes, means[name], bands[name], strict=True):
                figures = [f"{x:.{digits}f}" for x in (mean, mean - floor.value, low, high)]
                rows.append((name, f"{size:,}", *figures[:2], " to ".join(figures[2:])))
        header = (
            "classifier",
            "rows",
            f"mean {self.measure}",
            "above Bayes",
            f"middle {self.band:.0%}",
        )
        how = (
            f"{self.repeats:,} training sets at each size. Each risk is integrated to within "
            f"{self.error:.2g}. Seed {self.seed}."
        )
        headline = f"Learning curves above the floor. {floor.name} {floor.text}"
        return Summary(headline, [Table(header, rows), how, *floor.notes])

    def to_dict(self) -> dict[str, Any]:
        derived = {name: plain(getattr(self, name)) for name in ("means", "bands", "intervals")}
        return super().to_dict() | derived

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each mean in its band, with the Bayes error as the floor."""
        from bayescut.display.plots.lesson import plot_learning

        return plot_learning(self, ax, label)


@documented(LearningOptions)
def learning_curve(classifier: Any, model: TrueModel, **options: Any) -> LearningCurve:
    """Find how the true risk of classifiers falls as their training sets grow.

    At each size, training sets are drawn from a known model. Every classifier is fitted to each of
    them, and its risk is integrated under the model.

    Parameters
    ----------
    classifier
        A method of `fit`, such as "lda" or `Knn(15)`; a scikit-learn estimator, which is copied;
        or a function of `(X, y)` that returns anything that `risk` takes. For several, give a list
        or `{name: classifier}`. A regressor is fitted to 0 and 1.
    model
        The true model: a `Mixture` or `Distributions`.
    {options}

    Returns
    -------
    LearningCurve
        The `risks` at each of the `sizes`, with their `means` and the model's `bayes_error`.

    Examples
    --------
    With 200 rows, linear discriminant analysis has all but reached the Bayes error.

    >>> from bayescut import Mixture
    >>> model = Mixture([[0, 0], [2, 0]], 1, ["a", "b"])
    >>> curve = learning_curve(["lda", "qda"], model, sizes=[10, 200], repeats=5)
    >>> curve.means["lda"].round(2).tolist()[1], round(curve.bayes_error.value, 2)
    (0.16, 0.16)
    """
    [chosen] = sort_options(options, LearningOptions)
    model, learners, seed = as_true_model(model), _learners(classifier), as_seed(chosen.rng)
    sizes = _sizes(chosen.sizes, len(model.classes))
    repeats = whole_number("repeats", chosen.repeats, 2, MAX_DRAWS)
    # The range of n risks holds a new one with the probability (n - 1) / (n + 1).
    band = min(between("band", chosen.band, 0, 1), (repeats - 1) / (repeats + 1))
    accuracy = model.baseline_risk / 100 if chosen.accuracy is None else chosen.accuracy
    between("accuracy", accuracy)
    job = partial(_risks, learners, model, accuracy)
    if chosen.sizes is None:
        sizes = list(dropwhile(lambda size: _fails(job, (seed, size, 0)), sizes)) or sizes[-1:]
    # A training set depends on the seed, its size and its number alone.
    jobs = [(seed, size, repeat) for size in sizes for repeat in range(repeats)]
    found = np.array([*map_blocks(job, jobs, n_jobs=chosen.n_jobs, description="Fitting")])
    values = found[:, :, 0].T.reshape(len(learners), len(sizes), repeats)
    risks, error = dict(zip(learners, values, strict=True)), float(found[:, :, 1].max())
    return LearningCurve(np.array(sizes), risks, rough_bayes_error(model), band, error, seed)


def _learners(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping):
        learners = {str(name): learner for name, learner in given.items()}
    else:
        given = given if isinstance(given, list | tuple) else [given]
        learners = {_name(learner): learner for learner in given}
    if len(learners) < max(len(given), 1):
        raise InputError("Give at least one classifier, each under its own name: {name: one}.")
    for learner in learners.values():
        if isinstance(learner, str | Knn):
            resolve(learner)
        elif isinstance(learner, type) or not (hasattr(learner, "fit") or callable(learner)):
            raise InputError(
                "Give a method's name, a scikit-learn estimator such as SVC(), or a function of "
                f"(X, y) that fits one; not a {type(learner).__name__}."
            )
    return learners


def _name(learner: Any) -> str:
    if isinstance(learner, Knn):
        return f"{learner.k}-NN" if learner.k else "knn"
    if isinstance(learner, str):
        return learner
    if hasattr(learner, "steps"):
        return " + ".join(_name(step) for _, step in learner.steps if step is not None)
    return getattr(learner, "__name__", None) or " ".join(repr(learner).split())


def _sizes(given: Any, classes: int) -> list[int]:
    if given is None:
        return [classes * rows for rows in _ROWS_A_CLASS]
    if isinstance(given, Integral) or np.ndim(given) != 1 or not len(given):
        raise InputError(Argument("sizes"), " must list numbers of rows, such as [20, 100, 500].")
    most = MAX_SAMPLE // classes
    return sorted({whole_number("sizes", size, _FEWEST * classes, most) for size in given})


def _fails(risks: Callable[[Any], Any], job: tuple[int, int, int]) -> bool:
    try:
        risks(job)
    except InputError:
        return True
    return False


def _risks(
    learners: Mapping[str, Any], model: TrueModel, accuracy: float, job: tuple[int, int, int]
) -> list[tuple[float, float]]:
    """Each classifier's risk and its error, after fitting them all to one training set."""
    for_rows, for_fits, for_risks = np.random.SeedSequence(job).generate_state(3).tolist()
    X, y = draw_rows(model, job[1], for_rows, _FEWEST)
    order = np.random.default_rng(for_fits).permutation(len(y))  # some learners heed the order
    risks = []
    for name, learner in learners.items():
        try:
            fitted, reading = _fitted(learner, X[order], y[order], model, for_fits)
            true = risk(fitted, model, accuracy=accuracy, rng=for_risks, **reading)
        except ValueError as error:
            raise InputError(
                f"{name} failed on {len(y):,} rows: {str(error).rstrip('.')}. If they are too "
                "few for it, give larger ",
                Argument("sizes"),
                ".",
            ) from error
        risks.append((true.value, true.error))
    return risks


def _fitted(
    learner: Any, X: Floats, y: NDArray[Any], model: TrueModel, seed: int
) -> tuple[Any, dict[str, Any]]:
    """The fitted classifier, and what `risk` must be told to read it."""
    if isinstance(learner, str | Knn):
        # Not through `fit`, which would warn of each small set's singular covariance.
        points = load_points(X, y)
        return fit_points(points, prepare(points, learner), learner)[0], {}
    if not hasattr(learner, "fit"):
        return learner(X, y), {}
    from sklearn.base import clone

    copy = clone(learner)
    parameters = copy.get_params().items()
    unseeded = [k for k, value in parameters if k.endswith("random_state") and value is None]
    copy.set_params(**dict.fromkeys(unseeded, seed))
    if kind_of(copy) != "regressor":
        return copy.fit(X, y), {}
    classes: Sequence[Any] = model.classes
    if len(classes) != 2:
        raise InputError(f"A regressor tells two classes apart, but there are {listing(classes)}.")
    return copy.fit(X, label_codes(y.tolist(), classes)), {"level": 0.5, "positive": classes[1]}
