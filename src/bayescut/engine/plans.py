"""Resampling plans: how resamples are drawn, apart from what is computed on them.

A resample is a row of weights on the rows. A plan reduces it to masses on a tally's values.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Protocol

import numpy as np
import scipy

from bayescut.core.blocks import blocks
from bayescut.core.types import Floats, Ints, Masses
from bayescut.engine.design import Design, Refit
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch, Tally

CELLS = 512  # a sample with more distinct values than this is resampled as about this many cells
_MOST_UNITS = 1024  # of a stratum: more clusters are dealt at random into so many groups
_ROWS_A_CELL = 24  # drawing a cell's count costs about as much as drawing this many rows


class Plan(Protocol):
    """Draws resamples of some rows, as a batch on each of the `tallies` of those rows."""

    tallies: list[Tally]
    description: str  # completes "bootstrap resamples"

    def draw(self, count: int) -> list[Batch]: ...


@dataclass(frozen=True, eq=False)
class Units:
    """What is drawn whole: the unit of each input row, numbered through `strata` of these sizes.

    Plans with the same units draw the same resamples, as groups that share clusters and markers on
    the same rows need. Without clusters, each repeat of a row with a count is drawn by itself, as
    `of_repeat` says.
    """

    of_row: Ints
    strata: tuple[int, ...]
    seed: int
    of_repeat: Ints | None = None

    @classmethod
    def of(cls, design: Design, seed: int) -> "Units":
        """One stratum has the clusters that hold the rarest class, so that no resample lacks it."""
        rarest, design = np.bincount(design.codes).argmin(), design.everyone
        has_rarest = np.bincount(design.clusters, design.codes == rarest) > 0
        strata = [np.flatnonzero(has_rarest), np.flatnonzero(~has_rarest)]
        if min(map(len, strata)) < 2:
            strata = [np.arange(len(has_rarest))]
        units, rng = np.empty(len(has_rarest), np.int64), np.random.default_rng([seed, 3])
        sizes: list[int] = []
        for members in strata:
            units[members] = sum(sizes) + rng.permutation(len(members)) % _MOST_UNITS
            sizes.append(min(len(members), _MOST_UNITS))
        of_row = np.empty(design.rows.max() + 1, np.int64)
        of_row[design.rows] = units[design.clusters]
        return cls(of_row, tuple(sizes), seed, None if design.is_clustered else units)

    def holding(self, design: Design) -> Ints:
        """The unit of each row of a design."""
        units = self.of_repeat
        return self.of_row[design.rows] if units is None else units[design.clusters]

    def carried(self, source: Design, target: Design) -> "Units":
        """The units that were made of `source`, for the same rows sorted by another feature."""
        if self.of_repeat is None:
            return self
        source, target, units = source.everyone, target.everyone, np.empty_like(self.of_repeat)
        old, new = (np.argsort(design.rows, kind="stable") for design in (source, target))
        units[target.clusters[new]] = self.holding(source)[old]
        return replace(self, of_repeat=units)


def plan_for(
    samples: Sequence[Sample],
    around: tuple[float, ...],
    seed: int,
    units: Units | None = None,
    cells: int = CELLS,
) -> Plan:
    """The plan for one sample, or for the same rows under several weights, near some cuts."""
    tallies = [sample.tally.coarsened(cells, around) for sample in samples]
    design = samples[0].design
    if design is None or (design.is_simple and len(samples) == 1 and units is None):
        return ByCounts(tallies, seed)
    return ByClusters(samples, tallies, units or Units.of(design, seed))


class ByCounts:
    """Independent rows, stratified by class. Their counts at each value are drawn directly."""

    description = "stratified by class"

    def __init__(self, tallies: list[Tally], seed: int) -> None:
        self.tallies, self._rng = tallies, np.random.default_rng(seed)

    def draw(self, count: int) -> list[Batch]:
        [tally] = self.tallies
        drawn, held = resample(tally.as_batch(), count, self._rng).masses, tally.masses[:, None]
        left_out = (drawn == 0) * held.astype(np.float32)
        if (held > 1).any():
            # Of c tied rows drawn k times in all, c (1 - 1/c)^k are expected to be left out.
            rate = np.log1p(-1 / held.clip(min=2)).astype(np.float32)
            expected = np.exp(drawn.astype(np.float32) * rate) * held.astype(np.float32)
            left_out = np.where(held > 1, expected, left_out)
        return [Batch(tally, drawn, left_out)]


class UnitDraws:
    """Resamples of units, by the bootstrap of Rao and Wu.

    From a stratum of n units, n - 1 are drawn, which keeps the variance unbiased. Each stratum has
    its own generator, so that the resamples do not depend on how many are drawn at a time.
    """

    def __init__(self, units: Units, design: Design) -> None:
        rows = "rows" if design.is_simple else "weighted rows"
        drawn = "whole clusters" if design.is_clustered else rows
        self.units, self.description = units, f"of {drawn} (n - 1 drawn from n)"
        self._rngs = np.random.default_rng(units.seed).spawn(len(units.strata))

    def multipliers(self, count: int) -> Floats:
        """What each resample multiplies the weights in each unit by: (resamples, units)."""
        strata = zip(self.units.strata, self._rngs, strict=True)
        return np.hstack(
            [_draw(np.ones((1, n), int), n - 1, count, rng) * n / (n - 1) for n, rng in strata]
        )


class ByClusters(UnitDraws):
    """Whole clusters, or single rows with their weights, reduced to a mass for each class."""

    def __init__(self, samples: Sequence[Sample], tallies: list[Tally], units: Units) -> None:
        designs = [sample.design for sample in samples if sample.design]
        super().__init__(units, designs[0].everyone)
        self.tallies = tallies
        self._masses = []  # for each tally, a (classes * values, units) matrix
        self._refitting = _Refitting(refit, units) if (refit := designs[0].refit) else None
        if refit:
            self.description += f", refitting the {refit.description} in each"
        for sample, design, tally in zip(samples, designs, tallies, strict=True):
            cells = design.codes * len(tally.values) + tally.cell_of(sample.values)
            masses = np.ones(len(cells)) if sample.masses is None else sample.masses
            entries = masses, (cells, units.holding(design))
            shape = tally.masses.size, sum(units.strata)
            self._masses.append(scipy.sparse.csr_array(entries, shape))
            if self._refitting:
                self._refitting.add(design, masses, cells, tally)

    def draw(self, count: int) -> list[Batch]:
        multipliers, batches = self.multipliers(count), []
        changes = self._refitting.changes(multipliers) if self._refitting else repeat(1)
        for matrix, tally, change in zip(self._masses, self.tallies, changes, strict=False):
            drawn, left_out = (
                own.reshape(*tally.masses.shape, count).transpose(0, 2, 1).copy()
                for own in (matrix @ multipliers.T * change, matrix @ (multipliers == 0).T)
            )
            # A resample that lacks a class after all keeps the sample's rows of it.
            drawn = np.where(drawn.any(axis=2, keepdims=True), drawn, tally.masses[:, None])
            drawn *= tally.sizes[:, None, None] / drawn.sum(axis=2, keepdims=True)
            batches.append(Batch(tally, drawn, left_out))
        return batches


class _Refitting:
    """How each resample changes the estimated factors of the weights, at each class and value.

    Rows that share a class and a tallied value take the mean of their changes. That is exact for a
    row by itself, and to the first order otherwise, and its cost does not grow with the rows.
    """

    def __init__(self, refit: Refit, units: Units) -> None:
        self._refit, everyone = refit, refit.everyone
        entries = everyone.weights, (refit.histories, units.holding(everyone))
        shape = refit.histories.max() + 1, sum(units.strata)
        self._weights = scipy.sparse.csr_array(entries, shape)
        self._factors = refit.factors(self._weights.sum(axis=1))
        self._shares: list[Any] = []  # for each tally, a (classes * values, histories) matrix

    def add(self, design: Design, masses: Masses, cells: Ints, tally: Tally) -> None:
        histories = self._refit.histories[design.places]
        shares = masses / np.bincount(cells, masses)[cells] / self._factors[histories]
        shape = tally.masses.size, len(self._factors)
        self._shares.append(scipy.sparse.csr_array((shares, (cells, histories)), shape))

    def changes(self, multipliers: Floats) -> Iterable[Floats]:
        """For each tally, the (classes * values, resamples) ratios of new factors to old."""
        factors = self._refit.factors((self._weights @ multipliers.T).T)
        return [shares @ factors.T for shares in self._shares]


def resample(batch: Batch, times: int, rng: np.random.Generator) -> Batch:
    """Draw as many rows of each class as its size, `times` times from each member of a batch."""
    # Draws run from the end where the last class lies, so that a mirrored feature mirrors them.
    tally = batch.tally
    first, *_, last = tally.masses @ np.arange(len(tally.values)) / tally.sizes
    order = slice(None, None, 1 if last >= first else -1)
    drawn = np.empty((len(tally.sizes), len(batch) * times, len(tally.values)), tally.masses.dtype)
    for own, size, out in zip(batch.masses, tally.sizes.tolist(), drawn, strict=True):
        out[:, order] = _draw(own[:, order], round(size), times, rng)
        if not tally.is_counted:
            out *= size / round(size)
    return Batch(tally, drawn)


def _draw(masses: Masses, draws: int, times: int, rng: np.random.Generator) -> Ints:
    """Multinomial counts: `times` rows for each row of `masses`, which all have one sum.

    Where cells hold few rows, it is quicker to draw the rows one by one and count them.
    """
    members, cells = masses.shape
    rows = masses[0].sum()
    if masses.dtype.kind == "f" or rows > _ROWS_A_CELL * cells:
        shares = masses / masses.sum(axis=1, keepdims=True)
        return rng.multinomial(draws, np.repeat(shares, times, axis=0))
    cell_of_row = np.repeat(np.tile(np.arange(cells), members), masses.ravel())
    counts = np.empty((members * times, cells), np.int64)
    for part in blocks(len(counts), draws):
        resamples = np.arange(part.start, part.stop)[:, None]
        picked = rng.integers(rows, size=(len(resamples), draws))
        if members > 1:
            picked += resamples // times * rows
        drawn = cell_of_row.take(picked)
        drawn += (resamples - part.start) * cells  # so that one count serves the whole block
        counts[part] = np.bincount(drawn.ravel(), minlength=counts[part].size).reshape(-1, cells)
    return counts
