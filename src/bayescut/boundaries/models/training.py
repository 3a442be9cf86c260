"""What a fitting method takes, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np

from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.summaries import shared_quantiles
from bayescut.core.types import Bools, Floats, Interval, Ints, Label
from bayescut.io.records import Points

Components: TypeAlias = tuple[Floats, Floats, Floats]  # weights, means and covariances
Ensemble: TypeAlias = Callable[[Floats], Ints]  # the calls of some models, as (models, points)


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows, sorted by their values so that their given order decides nothing.

    `values` is (rows, features), and `codes` indexes `classes`. Every class has at least one row.
    """

    values: Floats
    codes: Ints
    classes: tuple[Label, ...]
    features: tuple[str, ...]

    @classmethod
    def of(cls, points: Points) -> "Training":
        given = cls(points.values, points.codes, points.classes, points.features)
        order = np.argsort(points.values[:, 0])
        # The slow sort by every column is needed only among rows that tie on the first.
        first = points.values[:, 0].take(order)
        repeats = first[1:] == first[:-1]
        is_tied = np.append(repeats, False) | np.append(False, repeats)
        tied = given.take(order[is_tied])
        order[is_tied] = order[is_tied][np.lexsort([tied.codes, *tied.values.T[::-1]])]
        return given.take(order)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> "Training":
        return replace(self, values=_rows(self.values, rows), codes=self.codes[rows])

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each class."""
        return [np.flatnonzero(self.codes == code) for code in range(len(self.classes))]

    @cached_property
    def strata(self) -> list[Ints]:
        """`members` in the order of their first rows, so that no draw depends on the labels."""
        return sorted(self.members, key=np.min)

    @cached_property
    def order(self) -> list[int]:
        """The class of each of the `strata`."""
        return [int(self.codes[own[0]]) for own in self.strata]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def baseline(self) -> float:
        """The error of always predicting the largest class."""
        return 1 - float(self.counts.max()) / len(self)

    @cached_property
    def varies(self) -> Bools:
        return np.asarray((self.values != self.values[0]).any(axis=0))

    @cached_property
    def centre(self) -> Floats:
        """Each feature's median, as the mean of its five or six middle values."""
        return np.array([shared_quantiles(column, 0.5) for column in self.values.T])

    @cached_property
    def deviations(self) -> Floats:
        """Each feature's winsorised standard deviation."""
        return np.array([winsorised_sd(column) for column in self.values.T])

    @cached_property
    def spread(self) -> Floats:
        """The `deviations`, with a constant feature's own size, or 1, in the place of a zero."""
        pairs = zip(self.deviations, self.values[0], strict=True)
        return np.array([deviation or abs(value) or 1.0 for deviation, value in pairs])

    @cached_property
    def by_class(self) -> list[Floats]:
        """The `standard` values of each class."""
        return [_rows(self.standard, own) for own in self.members]

    @cached_property
    def class_spreads(self) -> Floats:
        """`spread` within each class, in standard units, as (classes, features). May be zero."""
        return np.array([list(map(winsorised_sd, rows.T)) for rows in self.by_class])

    @cached_property
    def pooled_spread(self) -> Floats:
        """Each feature's spread within classes, but at least a hundredth of that over all."""
        pooled = np.sqrt(self.counts @ self.class_spreads**2 / len(self))
        return np.asarray(np.maximum(pooled, 0.01) * self.spread)

    def ranges(self) -> Floats:
        """Each feature's low and high, rounded outwards, less each class's extreme outliers."""
        ranges = []
        for column, centre, spread in zip(self.values.T, self.centre, self.spread, strict=True):
            parts = ((own, *_fences(own, 10)) for own in map(column.take, self.members))
            kept = np.concatenate([own[(low <= own) & (own <= high)] for own, low, high in parts])
            ranges.append(_rounded_out(kept.min(), kept.max(), centre, spread))
        return np.array(ranges)

    @cached_property
    def standard(self) -> Floats:
        """The values with their units taken out."""
        return (self.values - self.centre) / self.spread

    def capped(self, rows: int) -> "Training":
        """About `rows` rows. The largest classes are thinned, so that rare ones stay whole."""
        if len(self) <= rows:
            return self
        sizes = np.sort(self.counts)
        cap = int(np.max((rows - (sizes.cumsum() - sizes)) / np.arange(len(sizes), 0, -1)))
        kept = [np.random.default_rng(0).permutation(own)[:cap] for own in self.members]
        return self.take(np.sort(np.concatenate(kept)))

    def mixture(self, parts: Sequence[Any], *, standard: bool = True) -> Mixture:
        """Each class's `Components`, in standard units by default, as a model of the values."""
        weights, means, covariances = map(np.concatenate, zip(*parts, strict=True))
        if standard:
            means = means * self.spread + self.centre
            covariances = covariances * np.outer(self.spread, self.spread)
        return Mixture(
            means,
            covariances,
            [label for label, part in zip(self.classes, parts, strict=True) for _ in part[0]],
            weights,
            (self.counts / len(self)).tolist(),
            features=self.features,
        )


def _rows(values: Floats, rows: Ints) -> Floats:
    """Some rows, stored column by column, which makes sums down a column several times faster."""
    return np.asarray(values.T.take(rows, axis=1).T)


def _fences(column: Floats, reach: float) -> Interval:
    """The middle 90% of the values, stretched on each side by `reach` times its width."""
    trim = (len(column) + 10) // 20
    low, high = np.sort(column)[[trim, -1 - trim]].tolist()
    margin = reach * (high - low) or np.inf
    return low - margin, high + margin


def _rounded_out(low: float, high: float, centre: float, spread: float) -> Interval:
    """The ends moved out by up to 1/32 of their distance, to steps that no one row sets."""
    if low == high:
        return low, high
    step = spread * 2 ** np.floor(np.log2((high - low) / spread / 32) + 1e-6)
    below, above = np.floor(np.array([centre - low, high - centre]) / step + 1e-6) + 1
    return centre - below * step, centre + above * step


def winsorised_sd(column: Floats) -> float:
    """The standard deviation after values beyond the fences are moved to the fences."""
    kept = np.clip(column, *_fences(column, 3))
    width = np.ptp(kept)
    # Dividing first keeps the squares of very large and very small units in range.
    return float(width and ((kept - kept[0]) / width).std(ddof=1) * width)


def resolution(values: Floats) -> Floats:
    """The usual gap between each column's distinct values: the step of a rounded feature."""
    gaps = [np.diff(np.unique(column)) for column in values.T]
    return np.array([np.median(gap) if len(gap) else 1.0 for gap in gaps])


def merge(groups: Ints, components: Components) -> Components:
    """Replace each group of Gaussians with one of the same weight, mean and covariance."""
    order = np.argsort(groups, kind="stable")
    weights, means, covariances = (part[order] for part in components)
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    totals = np.add.reduceat(weights, starts)
    shares = weights / totals.repeat(sizes)
    centres = np.add.reduceat(shares[:, None] * means, starts)
    offsets = means - centres.repeat(sizes, axis=0)
    spreads = covariances + offsets[:, :, None] * offsets[:, None, :]
    return totals, centres, np.add.reduceat(shares[:, None, None] * spreads, starts)


class Scorer(Protocol):
    """The part of a fitted model that computes, as `Model` describes. `plain` saves it."""

    kind: ClassVar[str]

    def log_scores(self, points: Floats) -> Floats: ...

    def landmarks(self) -> Floats: ...


def calls_of(scorer: Scorer, points: Floats) -> Ints:
    """The class with the greatest score at each point, by the scorer's short cut if it has one."""
    if hasattr(scorer, "decide"):
        return np.asarray(scorer.decide(points), dtype=np.int64)
    return np.asarray(scorer.log_scores(points).argmax(axis=1), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Reweighting:
    """The bootstrap of a method whose scores are sums over its rows, which needs no refit.

    `counts` has the rows of each class at each of the model's places, as (places, classes). `calls`
    takes those of some resamples, as (places, classes, resamples), and is then an `Ensemble`.
    """

    counts: Ints
    calls: Callable[[Any, Floats], Ints]


@dataclass(frozen=True, eq=False)
class ClassifierPosterior:
    """A Bayesian method's posterior distribution over classifiers.

    `left_out` has the probability of each class at each of the `rows` that were fitted, from the
    other rows. Each row stands for `weights` of the table's, as large classes may be thinned.
    """

    sampler: Callable[[], Callable[[np.random.Generator], Scorer]]
    rows: Training
    weights: Floats
    left_out: Floats

    @cached_property
    def draw(self) -> Callable[[np.random.Generator], Scorer]:
        """Draws one classifier. It is prepared on first use, which a plain fit is spared."""
        return self.sampler()


@dataclass(frozen=True, eq=False)
class MethodFit:
    """A fitted classifier, and what the band needs to show its `uncertainty`.

    That is its posterior, a way to reweight its rows, or else a function that repeats the fit on
    other rows and keeps the `settings` that it chose.
    """

    scorer: Scorer
    uncertainty: ClassifierPosterior | Reweighting | Callable[[Training], Scorer]
    settings: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


FittingMethod: TypeAlias = Callable[[Training], MethodFit]
