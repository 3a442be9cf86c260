"""A true model: classes with known densities, priors and costs."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bayescut.boundaries.models.arrays import default_names, label_array, label_order, numbers
from bayescut.boundaries.models.base import Model
from bayescut.core.errors import InputError, listing, whole_number
from bayescut.core.limits import MAX_CLASSES, MAX_SAMPLE
from bayescut.core.seeds import as_seed
from bayescut.core.summary import Table
from bayescut.core.types import Bools, Floats, Ints, Label, Seed


class TrueModel(Model):
    """All that tracing, integration and simulation ask of a model whose densities are known.

    Its `log_scores` are the logs of each class's prior times its density. It is made of
    components, each of one class, which are the strata of sampling.

    Attributes
    ----------
    priors, costs
        Each class's probability; and the cost of each call (columns) in each class, if given.
    fitted
        Whether the densities were estimated from rows.
    error
        The most probability that its own numerical distribution functions can misplace.
    """

    family: ClassVar[str]  # what a sentence calls it

    priors: Mapping[Label, float]
    costs: Floats | None
    fitted: bool = False
    error: float = 0.0

    @property
    @abstractmethod
    def codes(self) -> Ints:
        """The index in `classes` of each component."""

    @property
    @abstractmethod
    def masses(self) -> Floats:
        """Each component's share of all points."""

    @abstractmethod
    def from_cube(self, component: int, cube: Floats, random: np.random.Generator) -> Floats:
        """A component's points for (n, features) uniform ones: evenly spread if those are."""

    @abstractmethod
    def draw(self, sizes: Sequence[int], random: np.random.Generator) -> Floats:
        """So many independent points of each class, class by class."""

    @abstractmethod
    def scan(self, reach: float, count: int) -> Floats:
        """On one feature: about `count` sorted values, dense wherever any component is.

        They run as far into each tail as `reach` standard deviations do in a normal one.
        """

    @abstractmethod
    def below(self, values: Floats) -> Floats:
        """On one feature: P(class and x <= value), as (classes, values)."""

    @property
    def discrete(self) -> Bools:
        """Which features take only whole numbers."""
        return np.zeros(len(self.features), dtype=bool)

    @property
    def class_priors(self) -> Floats:
        """The `priors` as an array, in the order of `classes`."""
        return np.array(list(self.priors.values()))

    @cached_property
    def losses(self) -> Floats:
        """The costs, or with none given, 1 for every mistake."""
        return 1 - np.eye(len(self.classes)) if self.costs is None else self.costs

    @property
    def baseline_risk(self) -> float:
        """The risk of the best constant prediction, or if that is 0 the greatest cost."""
        return float((self.class_priors @ self.losses).min() or self.losses.max())

    def risk_name(self, is_least: bool) -> str:
        """What the risk of the Bayes rule, or of another, is called under this model."""
        if is_least:
            name = "Bayes error" if self.costs is None else "Bayes risk"
            return f"Fitted model's own {name}" if self.fitted else name
        name = "Error rate" if self.costs is None else "Expected cost"
        return f"{name} under the fitted model" if self.fitted else name

    def is_possible(self, points: Floats) -> Bools:
        """Whether some class has a density above zero at each point."""
        return np.asarray(self.log_scores(points).max(axis=1) > -np.inf)

    def sample(
        self, n: int, *, balanced: bool = False, rng: Seed = None
    ) -> tuple[Floats, NDArray[Any]]:
        """Draw labelled points from the model.

        Parameters
        ----------
        n
            The average number of points in a class. The priors divide the total between classes.
        balanced
            Give each class exactly `n` points, whatever the priors.
        rng
            The seed. Without one, every call draws new points.

        Returns
        -------
        tuple
            The points, as an array with a column for each feature, and their labels. They come
            class by class.
        """
        n = whole_number("n", n, 1, MAX_SAMPLE // len(self.classes))
        random = np.random.default_rng(as_seed(rng))
        sizes = [n] * len(self.classes) if balanced else self._sizes(n, random.spawn(1)[0])
        return self.draw(sizes, random), label_array(self.classes).repeat(sizes)

    def _sizes(self, n: int, random: np.random.Generator) -> list[int]:
        """Each class's expected count, rounded up or down at random so that its mean is exact."""
        total = n * len(self.classes)
        ends = np.floor(total * self.class_priors.cumsum()[:-1] + random.random())
        return [int(size) for size in np.diff([0, *ends, total])]

    def _tables(self, heading: str, cells: Iterable[str]) -> list[str | Table]:
        """The classes with their priors and one more column, then any costs."""
        rows = zip(self.priors.items(), cells, strict=True)
        lines = [(str(label), f"{prior:.4g}", cell) for (label, prior), cell in rows]
        tables: list[str | Table] = [Table(("class", "prior", heading), lines)]
        if self.costs is not None:
            names = [str(label) for label in self.classes]
            costs = [[names[i], *(f"{c:g}" for c in row)] for i, row in enumerate(self.costs)]
            tables.append(Table(["cost of calling", *names], costs))
        return tables

    def _freeze(self, **fields: Any) -> None:
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
            object.__setattr__(self, name, value)


def checked_labels(given: Iterable[Any]) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
    """The labels as plain values, and the classes: the distinct ones, sorted."""
    named = tuple(label.item() if isinstance(label, np.generic) else label for label in given)
    for label in named:
        if not (isinstance(label, str) or (isinstance(label, Real) and np.isfinite(float(label)))):
            raise InputError(f"A label must be text or a finite number, not {label!r}.")
    classes = tuple(label_order(named))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(
            f"A model needs 2 to {MAX_CLASSES} classes, but its labels are {listing(classes)}."
        )
    return named, classes


def checked_priors(priors: Any, classes: Sequence[Label]) -> dict[Label, float]:
    """Each class's probability, from a mapping or from a list in the order of `classes`."""
    if isinstance(priors, Mapping):
        if set(priors) != set(classes):
            raise InputError(f"priors must name {listing(classes)}, but names {listing(priors)}.")
        priors = [priors[label] for label in classes]
    count = len(classes)
    given = np.full(count, 1 / count) if priors is None else numbers("priors", priors)
    if given.shape != (count,):
        raise InputError(f"priors needs a probability for each of {listing(classes)}.")
    # Thirds written as 0.333 are let through.
    if (given <= 0).any() or abs(given.sum() - 1) > 2e-3:
        raise InputError(f"priors must be above zero and add up to 1: {listing(given.tolist())}.")
    return dict(zip(classes, (given / unless_one(given.sum())).tolist(), strict=True))


def unless_one(totals: Any) -> Floats:
    """Totals to divide by. Rounding is left alone, so that a saved model loads bit for bit."""
    return np.where(np.abs(totals - 1) < 1e-13, 1.0, totals)


def checked_features(features: Sequence[str] | None, d: int) -> tuple[str, ...]:
    """The names of `d` features."""
    if features is None:
        return default_names(d)
    names = np.asarray(features, dtype=object)
    if names.shape != (d,) or len(set(map(str, names))) < d:
        raise InputError(f"features needs {d} different names, in a list: one for each feature.")
    return tuple(map(str, names))
