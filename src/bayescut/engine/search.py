"""The one search for the best cuts.

Give each row a score, such as 1 / n0 for a negative and -1 / n1 for a positive. A cut with the
positives above it then gains the running sum of the scores along the sorted feature, and one with
the positives below it loses that sum. The rows or candidate cuts lie along the last axis of every
array here. The other axes hold features, resamples, folds or permutations.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from bayescut.core.types import Bools, Direction, Floats, Ints, Masses
from bayescut.engine.rules import Rules

# Scores have no units, and two that differ by less than this differ by rounding alone.
ROUNDING = 1e-14
NO_CUT = -1


@dataclass(frozen=True, eq=False)
class Picks:
    """For each search the `index` of each chosen candidate, filled out with -1, and its `score`.

    `tied` marks the candidates that do as well as a chosen one.
    """

    index: Ints
    low_is_positive: Bools
    score: Masses
    tied: Bools

    def rules(self, cuts: Floats) -> Rules:
        """The rules, given where the chosen candidates lie."""
        return Rules(np.where(self.index == NO_CUT, np.nan, cuts), self.low_is_positive)

    def among(self, candidates: Floats) -> Rules:
        """The rules, given where all candidates lie."""
        return self.rules(np.take_along_axis(np.atleast_2d(candidates), self.index, axis=1))

    def among_all(self, places: Ints, candidates: int) -> "Picks":
        """Picks that were made among some `places` of each search, as picks among all of them."""
        index = np.where(self.index == NO_CUT, NO_CUT, np.take_along_axis(places, self.index, 1))
        tied = np.zeros((len(places), candidates), bool)
        tied[np.nonzero(self.tied)[0], places[self.tied]] = True
        return Picks(index, self.low_is_positive, self.score, tied)

    def replaced(self, where: Bools, others: "Picks") -> "Picks":
        """These picks, with the others in their place in some searches."""
        if not where.any():
            return self
        if where.all():
            return others
        index = np.full((len(where), max(self.index.shape[1], others.index.shape[1])), NO_CUT)
        index[~where, : self.index.shape[1]] = self.index[~where]
        index[where, : others.index.shape[1]] = others.index[where]
        tied = self.tied.copy()
        tied[where] = others.tied[where]
        side = np.where(where, others.low_is_positive, self.low_is_positive)
        return Picks(index, side, np.where(where, others.score, self.score), tied)


def running_sums(scores: Masses, out: Any = None) -> Any:
    """The cumulative sums of scores, in their own type. `out` may be the scores themselves."""
    if out is not scores or scores.strides[-1] < 512 * scores.itemsize:
        return np.cumsum(scores, axis=-1, dtype=scores.dtype, out=out)
    # Where the rows lie far apart in memory, adding them whole is vectorised and cumsum is not.
    for before, row in pairwise(np.moveaxis(out, -1, 0)):
        row += before
    return out


def largest(sums: Masses, direction: Direction) -> Any:
    """What the best single cut gains. `sums` must be zero where no cut can lie."""
    higher = sums.max(axis=-1, initial=0) if direction != "lower" else 0
    return np.maximum(higher, -sums.min(axis=-1, initial=0) if direction != "higher" else 0)


def sides(direction: Direction, n_cuts: int = 1) -> tuple[bool, ...]:
    """Whether the lowest region may be negative (False) and positive (True)."""
    return (False, True) if direction == "auto" else (direction == "lower" or n_cuts % 2 == 0,)


@dataclass(frozen=True, eq=False)
class Chains:
    """The best chain of cuts, none below the one before, by dynamic programming.

    Cut k has its own (searches, candidates) `gains[k]`, and is `rising[k]` if the positive side
    lies above it. The most that the cuts up to k gain together, with cut k at candidate c, is

        totals[k][c] = gains[k][c] + the largest totals[k - 1][b] over b <= c.

    So one pass for each cut finds the best chain of every length.
    """

    gains: Sequence[Masses]
    usable: Bools
    rising: Sequence[bool]

    @classmethod
    def of_sums(cls, sums: Masses, usable: Bools, n_cuts: int, low_is_positive: bool) -> "Chains":
        """Cuts that face up and down in turn, and so gain and lose the running `sums` in turn."""
        rising = [(cut % 2 == 1) == low_is_positive for cut in range(n_cuts)]
        gains = {up: _barred(sums if up else -sums, usable, n_cuts) for up in set(rising)}
        return cls([gains[up] for up in rising], usable, rising)

    @cached_property
    def totals(self) -> list[Masses]:
        return list(accumulate(self.gains, lambda before, gain: gain + running_best(before)))

    @cached_property
    def best(self) -> Masses:
        """What the best chain of each length gains: (cuts, searches)."""
        return np.array([total.max(axis=1) for total in self.totals])

    def picks(self, lengths: Ints | None = None, with_ties: bool = True) -> Picks:
        """Trace each search's best chain back from its last cut.

        The chains have every cut, or else these `lengths`. One of length 0 has no valid score.
        `with_ties=False` spares a second pass, and then `tied` is not complete for several cuts.
        """
        searches, candidates = self.usable.shape
        lengths = np.full(searches, len(self.gains)) if lengths is None else lengths
        longest = int(lengths.max(initial=1))
        index, limit = np.full((searches, longest), NO_CUT), np.full(searches, candidates)
        tied = np.zeros(self.usable.shape, bool)
        for cut in reversed(range(longest)):
            rows = _where(lengths > cut)
            totals, usable, best = self.totals[cut][rows], self.usable[rows], self.best[cut][rows]
            if cut < longest - 1:
                usable = usable & (np.arange(candidates) <= limit[rows, None])
                best = totals.max(axis=1, where=usable, initial=-np.inf)
            tied[rows] = reaches(totals, best) & usable
            index[rows, cut] = limit[rows] = middle(tied[rows], self.rising[cut])
        score = self.best[lengths - 1, np.arange(searches)]
        if with_ties and longest > 1:
            tied = self._on_a_best_chain(lengths, score)
        return Picks(index, np.full(searches, not self.rising[0]), score, tied)

    def _on_a_best_chain(self, lengths: Ints, score: Masses) -> Bools:
        """Which candidates are a cut of any chain that reaches the `score`."""
        tied = np.zeros(self.usable.shape, bool)
        later = np.zeros(self.usable.shape)  # the most that the cuts after this one add
        for cut in reversed(range(lengths.max())):
            rows = _where(lengths > cut)
            tied[rows] |= reaches(self.totals[cut][rows] + later[rows], score[rows])
            if cut:
                later[rows] = running_best((later[rows] + self.gains[cut][rows])[:, ::-1])[:, ::-1]
        return tied & self.usable


def turning_points(sums: Floats, usable: Bools) -> Ints:
    """Each search's usable candidates at which its sums turn or stay level, filled out with -1.

    Where the sums rise or fall right through a candidate, a cut gains by moving off it one way or
    the other. So no other candidate is in a best chain, unless a shorter chain is as good.
    """
    cells, width = np.flatnonzero(usable), usable.shape[1]
    steps, firsts = np.diff(sums.take(cells)), cells.searchsorted(np.arange(len(usable)) * width)
    steps[firsts[(firsts > 0) & (firsts < len(cells))] - 1] = 0  # from one search to the next
    rises, falls = steps > 2 * ROUNDING, steps < -2 * ROUNDING
    is_passed = np.zeros(len(cells), bool)
    is_passed[1:-1] = (rises[1:] & rises[:-1]) | (falls[1:] & falls[:-1])
    searches, candidates = np.divmod(cells.compress(~is_passed), width)
    counts = np.bincount(searches, minlength=len(usable))
    places = np.full((len(usable), counts.max(initial=1)), NO_CUT)
    places[np.arange(places.shape[1]) < counts[:, None]] = candidates
    return places


def _where(chosen: Bools) -> Bools | slice:
    """An index of the chosen searches, which makes no copy if it is all of them."""
    return slice(None) if chosen.all() else chosen


def _barred(gains: Masses, usable: Bools, n_cuts: int) -> Masses:
    """Of several cuts, one past the last row would turn the rule's direction round."""
    return np.where(usable, gains, -np.inf) if n_cuts > 1 else gains


def best_cuts(sums: Masses, usable: Bools, n_cuts: int, low_is_positive: bool) -> Picks:
    """The `n_cuts` cuts that gain most together, for (searches, candidates) running sums.

    A candidate that is not `usable` must have the sum of one that is, or of no cut.
    """
    return Chains.of_sums(sums, usable, n_cuts, low_is_positive).picks()


def best_chain(gains: Sequence[Masses], usable: Bools, rising: Sequence[bool]) -> Picks:
    """A candidate for each cut, with the largest sum of their own `gains`: see `Chains`."""
    return Chains([_barred(own, usable, len(gains)) for own in gains], usable, rising).picks()


def better_side(found: list[Picks], merit: Callable[[Picks], Floats]) -> Picks:
    """The better of the picks for each of `sides`. `merit` decides between two that score alike."""
    first, second = found[0], found[-1]
    if first is second:
        return first
    wins = beats(second.score, first.score)
    level = ~wins & ~beats(first.score, second.score)
    if not level.any():
        return first.replaced(wins, second)
    best = first.replaced(wins | (level & beats(merit(second), merit(first))), second)
    tied = best.tied | (level[:, None] & (first.tied | second.tied))
    return Picks(best.index, best.low_is_positive, best.score, tied)


def _slack(score: Masses) -> Any:
    if score.dtype.kind == "i":
        return 0
    return np.where(np.isfinite(score), ROUNDING * np.maximum(np.abs(score), 1), 0)


def beats(score: Masses, other: Masses) -> Bools:
    """Whether a score is higher than another by more than rounding."""
    wins: Bools = score > other + _slack(other)
    return wins


def reaches(scores: Masses, best: Any = None) -> Bools:
    """Which of each search's scores equal its best, but for rounding."""
    best = scores.max(axis=1) if best is None else best
    tied: Bools = scores >= (best - _slack(best))[:, None]
    return tied


def running_best(scores: Masses) -> Any:
    return np.maximum.accumulate(scores, axis=1)


def middle(tied: Bools, rising: bool | Bools) -> Ints:
    """The middle one of each search's tied candidates; of two, the one that calls more positive."""
    searches, candidates = np.divmod(np.flatnonzero(tied), tied.shape[1])
    counts = np.bincount(searches, minlength=len(tied))
    places = np.cumsum(counts) - counts + (counts - rising) // 2
    return np.append(candidates, 0)[np.where(counts > 0, places, -1)]
