"""The rows, sorted once: class by class, and by the feature within each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from bayescut.core.blocks import blocks, side_by_side
from bayescut.core.types import Floats, Interval, Ints, Masses
from bayescut.engine.design import Design
from bayescut.engine.rules import Rules
from bayescut.engine.tally import Tally, run_starts, thinned
from bayescut.io.weighting import Weighting
from bayescut.rules.printing import midpoint

_EQUAL_ROWS = Weighting()


@dataclass(frozen=True, eq=False)
class ClassRows:
    """One class's ascending `values`, each with its mass. None stands for a mass of one each."""

    values: Floats
    masses: Masses | None = None

    @cached_property
    def _reached(self) -> Masses:
        return np.append(0, np.cumsum(self.masses))  # type: ignore[arg-type]

    @property
    def size(self) -> Any:
        return len(self.values) if self.masses is None else self._reached[-1].item()

    def mass_of_lowest(self, rows: Ints) -> Masses:
        """The mass of so many rows from the lowest on."""
        return rows if self.masses is None else self._reached[rows]

    def below(self, cuts: Floats) -> Masses:
        """The mass below each cut."""
        return self.mass_of_lowest(self.values.searchsorted(cuts))

    @cached_property
    def distinct(self) -> "ClassRows":
        """The same class with one row for each distinct value."""
        if (is_new := run_starts(self.values)).all():
            return ClassRows(self.values, self.masses)
        starts = np.flatnonzero(is_new)
        if self.masses is None:
            return ClassRows(self.values[starts], np.diff(starts, append=len(self.values)))
        return ClassRows(self.values[starts], np.add.reduceat(self.masses, starts))

    def at_ranks(self, ranks: Ints) -> Floats:
        """The values that rows of mass one would have at these ranks, from 0 to `round(size)`."""
        if self.masses is None:
            return self.values[ranks]
        middles = (ranks + 0.5) * (self.size / round(self.size))
        values: Floats = self.values[np.searchsorted(self._reached[1:-1], middles)]
        return values

    def ranked(self, most: int) -> Floats:
        """Up to about `most` rows of equal mass that stand for the class."""
        return self.at_ranks(thinned(round(self.size), most))


@dataclass(frozen=True, eq=False)
class RocSteps:
    """The corners of the ROC curve of two classes, as masses: all that their ranks can tell.

    At the j-th of the positives' distinct values, their cumulative mass steps from `before[j]` to
    `after[j]`, and the negatives' from `below[j]` to `up_to[j]`. The last two differ only where
    negatives tie with that value. `sizes` are the masses of the negatives and of the positives.
    """

    before: Masses
    after: Masses
    below: Masses
    up_to: Masses
    sizes: tuple[Any, Any]

    @classmethod
    def of(cls, negatives: ClassRows, positives: ClassRows) -> "RocSteps":
        negatives, positives = negatives.distinct, positives.distinct
        ranks = _merged_ranks(positives.values, negatives.values)
        is_tied = negatives.values.take(ranks, mode="clip") == positives.values
        below = negatives.mass_of_lowest(ranks)
        up_to = negatives.mass_of_lowest(ranks + is_tied) if is_tied.any() else below
        reached = positives.mass_of_lowest(np.arange(len(ranks) + 1))
        return cls(reached[:-1], reached[1:], below, up_to, (negatives.size, positives.size))

    def parts(self) -> Iterator[tuple[Masses, Masses, Masses, Masses]]:
        """Yield `before`, `after`, `below` and `up_to` in blocks that stay in the cache."""
        for part in blocks(len(self.below), cells_each=4):
            yield self.before[part], self.after[part], self.below[part], self.up_to[part]


def _merged_ranks(values: Floats, others: Floats) -> Ints:
    """`others.searchsorted(values)` for ascending values, found faster by merging the two.

    A value's place in the merged order, less its place among its own, counts the others below it.
    """
    ranks = np.empty(len(values), np.int64)

    def merge(part: slice) -> None:
        own = values[part]
        start, end = others.searchsorted(own[[0, -1]])
        order = np.concatenate([own, others[start:end]]).argsort(kind="stable")
        ranks[part] = np.flatnonzero(order < len(own)) - np.arange(-start, len(own) - start)

    side_by_side(merge, blocks(len(values)), len(values) + len(others))
    return ranks


@dataclass(frozen=True, eq=False)
class Sample:
    """The `values` of each class in ascending order, from one of the `bounds` to the next.

    `masses` are the rows' counts. With a `design` they are the rows' weights, scaled so that each
    class adds up to its effective size: a fit then sees only as much evidence as the rows hold.
    Rows of unknown class have no mass, but a rule still sorts them: `unclassed` has their distinct
    values.
    """

    values: Floats
    bounds: tuple[int, ...]
    masses: Masses | None = None
    design: Design | None = None
    unclassed: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, values: Floats, codes: Any, weighting: Weighting = _EQUAL_ROWS) -> "Sample":
        """Sort rows whose `codes` number their classes from zero. False and True will do."""
        if weighting.has_design:
            design = Design.of(values, codes, weighting)
            return cls.weighted(values[design.rows], design)
        members = [codes == codes.dtype.type(code) for code in range(int(codes.max()) + 1)]
        bounds = (0, *np.cumsum([np.count_nonzero(own) for own in members]).tolist())
        if weighting.counts is not None:
            order = np.lexsort([values, codes])
            return cls(values[order], bounds, weighting.counts[order])
        ordered = np.empty(len(values))

        def sort(code: int) -> None:
            filled = bounds[code]
            for part in blocks(len(values)):  # so that the rows' indices stay in the cache
                found = values[part].compress(members[code][part])
                ordered[filled : filled + len(found)] = found
                filled += len(found)
            ordered[bounds[code] : filled].sort()

        side_by_side(sort, range(len(members)), len(values))
        return cls(ordered, bounds)

    @classmethod
    def weighted(cls, values: Floats, design: Design) -> "Sample":
        """The sample of rows that are in order already."""
        bounds = (0, *np.cumsum(np.bincount(design.codes)).tolist())
        masses = None if design.is_simple else design.effective_masses(values)
        return cls(values, bounds, masses, design)

    @property
    def is_simple(self) -> bool:
        """Whether the rows are independent and of equal weight, as exact formulas need."""
        return self.design is None or self.design.is_simple

    @cached_property
    def classes(self) -> tuple[ClassRows, ...]:
        return tuple(
            ClassRows(
                self.values[start:end], None if self.masses is None else self.masses[start:end]
            )
            for start, end in pairwise(self.bounds)
        )

    @property
    def sizes(self) -> list[Any]:
        """The effective size of each class: for a simple sample, its rows."""
        return [rows.size for rows in self.classes]

    @property
    def class_shares(self) -> Floats:
        """The share of the population in each class."""
        totals = np.bincount(self.design.codes, self.design.weights) if self.design else self.sizes
        return np.divide(totals, np.sum(totals))

    @cached_property
    def range(self) -> Interval:
        """The lowest and the highest value, which may be infinite."""
        ends = [rows.values[[0, -1]] for rows in self.classes]
        return float(np.min(ends)), float(np.max(ends))

    def marks(self, most: int) -> Floats:
        """Distinct values that outline every class: all of one with up to `most` rows."""
        outlines = [rows.ranked(most) for rows in self.classes]
        if not self.is_simple:  # light rows would otherwise be passed over
            outlines += [rows.values[thinned(len(rows.values), most)] for rows in self.classes]
        return np.unique(np.concatenate(outlines))

    @cached_property
    def spread(self) -> float:
        """A robust size for the feature's variation: about its interquartile range."""
        marks = self.marks(64)
        marks = marks[np.isfinite(marks)]
        quarter = len(marks) // 4
        return float(marks[-1 - quarter]) - float(marks[quarter]) if len(marks) > 1 else np.inf

    @cached_property
    def tally(self) -> Tally:
        """The classes merged: the mass of each at each distinct value."""
        order = np.argsort(self.values, kind="stable")  # merges the sorted runs
        is_below = order < np.array(self.bounds)[:, None]
        is_member = is_below[1:] ^ is_below[:-1]
        del is_below
        masses: Any = is_member if self.masses is None else is_member * self.masses.take(order)
        values = self.values.take(order)
        del order
        dtype = np.int32 if self.is_simple else float
        if not (is_new := run_starts(values)).all():
            starts = np.flatnonzero(is_new)
            values, masses = values[starts], np.add.reduceat(masses, starts, 1, dtype=dtype)
        return Tally(_with_finite_ends(values), masses.astype(dtype, copy=False))

    @cached_property
    def roc_steps(self) -> RocSteps:
        """For two classes. It takes a fraction of the time and memory of the `tally`."""
        return RocSteps.of(*self.classes)

    def masses_below(self, cuts: Floats) -> Masses:
        """The mass of each class below each cut. Every row is below a cut that is NaN."""
        return np.stack([rows.below(cuts) for rows in self.classes])

    def shares_below(self, cuts: Floats) -> Floats:
        """The share of each class below each cut, shaped as for a batch of one."""
        return self.masses_below(np.atleast_2d(cuts)) / np.reshape(self.sizes, (-1, 1, 1))

    def masses_between(self, cuts: Sequence[float] | Floats) -> Masses:
        """The mass of each class in each region that ascending cuts make."""
        return np.diff(self.masses_below(np.append(cuts, np.nan)), prepend=0)

    @property
    def unweighted(self) -> "Sample":
        """The same rows with no design, for counting them."""
        return Sample(self.values, self.bounds) if self.design else self

    def gap(self, cut: float) -> Interval:
        """The nearest value below a cut, and the nearest that is not; infinite past the ends."""
        low, high = -np.inf, np.inf
        for values in (rows.values for rows in self.classes):
            at = int(values.searchsorted(cut))
            low = max(low, values[at - 1]) if at > 0 else low
            high = min(high, values[at]) if at < len(values) else high
        return float(low), float(high)

    def narrowest_gap(self, cut: float) -> Interval:
        """The `gap` between any rows, of known class or not."""
        edges = self._edges(cut)
        at = edges.searchsorted(cut).clip(1, len(edges) - 1)
        return float(edges[at - 1]), float(edges[at])

    def settled(self, rules: Rules) -> Rules:
        """One rule, with each cut in the middle part of its gap, which unclassed rows may divide.

        The parts tie. Of two middle ones, as in any search, it is the one that calls more positive.
        """
        cuts = rules.cuts.copy()
        for place, cut in enumerate(rules.first_cuts):
            edges, rising = self._edges(cut), (place % 2 == 1) == rules.low_is_positive[0]
            if len(edges) > 2 and np.isfinite(edges).all():
                at = (len(edges) - 1 - rising) // 2
                cuts[0, place] = midpoint(edges[at], edges[at + 1])
        return Rules(cuts, rules.low_is_positive)

    def _edges(self, cut: float) -> Floats:
        """The ends of a cut's gap, and the unclassed values between them."""
        low, high = self.gap(cut)
        start, end = self.unclassed.searchsorted(low, "right"), self.unclassed.searchsorted(high)
        return np.concatenate([[low], self.unclassed[start:end], [high]])


def _with_finite_ends(values: Floats) -> Floats:
    """Put infinite values one mean gap past the others: ranks are kept, and cuts stay finite."""
    if math.isfinite(values[0]) and math.isfinite(values[-1]):
        return values
    finite = values[np.isfinite(values)]
    low, high = finite[[0, -1]] if len(finite) else (0.0, 0.0)
    step = (high - low) / (len(finite) - 1) if len(finite) > 1 else abs(high) or 1.0
    lowest = min(low - step, np.nextafter(low, -np.inf))
    return values.clip(lowest, max(high + step, np.nextafter(high, np.inf)))
