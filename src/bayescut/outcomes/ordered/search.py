"""The ordered cuts with the least expected cost.

Let class j have the prevalence p[j] and the distribution function F[j], and let calling it r cost
C[j, r]. Where the marker rises with the class, the cut between the calls m and m + 1 saves

    G[m](c) = sum over j of p[j] (C[j, m + 1] - C[j, m]) F[j](c)

beside calling everyone the last class. So the best cuts are the chain with the largest sum of G.
With equal prevalences and one cost for any error, G[m] is the Youden index of classes m and m + 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.engine.rowwise import take_rows
from bayescut.engine.rules import Rules
from bayescut.engine.search import ROUNDING, Picks, beats, best_chain, better_side, sides
from bayescut.engine.stack import Stack
from bayescut.engine.tally import Batch
from bayescut.rules.printing import midpoint

# Given whether the marker falls with the class: G after each value, as (cuts, searches, values).
Gains: TypeAlias = Callable[[bool], Floats]


@dataclass(frozen=True, eq=False)
class OrderedRules(Rules):
    """Rules whose regions take the classes in order, or in reverse if `low_is_positive`."""

    def matching(self, estimate: Rules) -> Floats:
        is_alike = self.low_is_positive == estimate.low_is_positive
        return np.where(is_alike[:, None], self.cuts, np.nan)

    def calls(self, values: Floats) -> Ints:
        """The class that each rule gives each value, as (rules, values) codes."""
        regions = (self.cuts.T[..., None] <= values).sum(axis=0)
        calls: Ints = np.where(self.low_is_positive[:, None], self.cuts.shape[1] - regions, regions)
        return calls


@dataclass(frozen=True, eq=False)
class Losses:
    """What a rule is judged by: `costs` for each (class, call), and the classes' `prevalences`.

    `open_ends` say whether a cut may lie below all the rows, and above them, so that the class at
    that end is never called. `tends_to_fall` settles a tie between the two directions, such as
    where it is best to call everyone one class.
    """

    prevalences: Floats
    costs: Floats
    direction: Direction = "auto"
    open_ends: tuple[bool, bool] = (True, True)
    tends_to_fall: bool = False

    @classmethod
    def balanced(cls, classes: int, direction: Direction) -> "Losses":
        """Equal prevalences, and one cost for any error."""
        return cls(np.full(classes, 1 / classes), 1 - np.eye(classes), direction)

    @cached_property
    def weighted(self) -> Floats:
        return self.prevalences[:, None] * self.costs

    @property
    def texts(self) -> dict[str, str]:
        return {
            "Prevalences": ", ".join(f"{100 * share:.3g}%" for share in self.prevalences),
            "Costs": "; ".join(", ".join(f"{cost:g}" for cost in row) for row in self.costs),
        }

    def expected(self, rates: Floats) -> Floats:
        """The cost of a row, from the (..., class, call) share of each class."""
        cost: Floats = (self.weighted * rates).sum(axis=(-2, -1))
        return cost

    @property
    def without_a_cut(self) -> float:
        """The least cost of calling everyone one class."""
        return float(self.weighted.sum(axis=0).min())

    def steps(self, falls: bool) -> Floats:
        """The (cuts, classes) weights of F in each G, in units of the largest weighted cost."""
        calls = self.weighted[:, :: -1 if falls else 1] / self.weighted.max()
        steps: Floats = np.diff(calls, axis=1).T
        return steps

    def best(self, gains: Gains, usable: Bools) -> Picks:
        """Candidate i lies just below value i, and the last one above them all.

        `usable` marks the (searches, values - 1) gaps between values.
        """
        low, high = (np.full((len(usable), 1), is_open) for is_open in self.open_ends)
        usable, found = np.hstack([low, usable, high]), list[Picks]()
        for falls in sorted(sides(self.direction), reverse=self.tends_to_fall):
            own = np.zeros((len(self.costs) - 1, *usable.shape))
            own[..., 1:] = gains(falls)
            # Both directions are measured from the mean cost of calling everyone the first class
            # and the last. That is read from G itself, as a fitted F need not end at exactly 1.
            own -= own[..., -1:] / 2
            own[..., [0, -1]] -= 100 * ROUNDING  # a cut between rows wins a tie with an end
            # No chain gains more than each cut's own best, which mostly rules out a direction.
            if found and beats(found[0].score, own.max(axis=2).sum(axis=0)).all():
                break
            found.append(best_chain(list(own), usable, [not falls] * len(own)))
        return better_side(found, lambda picks: 1.0 * (picks.low_is_positive == self.tends_to_fall))


def between(index: Ints, low: Floats, high: Floats, values: Floats) -> Floats:
    """The cut at each candidate, given the values on its two sides.

    At an end it is the lowest value, or the float just above the highest. The `values` are common,
    or have a row for each search.
    """
    cuts = np.where(index == 0, values[..., :1], midpoint(low, high))
    return np.where(index == values.shape[-1], np.nextafter(values[..., -1:], np.inf), cuts)


def observed_picks(batch: Batch, losses: Losses) -> Picks:
    """A resample lacks some values, so each of its gaps is known by the value at its lower end."""
    later = np.logical_or.accumulate(batch.present[:, :0:-1], axis=1)[:, ::-1]
    usable = batch.present[:, :-1] & later
    return losses.best(lambda falls: np.tensordot(losses.steps(falls), batch.below, 1), usable)


def observed_each(stack: Stack, losses: Losses) -> OrderedRules:
    """The exact optimum of each feature."""
    picks, values = observed_picks(stack.ranked, losses), stack.values
    index = picks.index
    low, high = (take_rows(values, at.clip(0, values.shape[1] - 1)) for at in (index - 1, index))
    return OrderedRules(between(index, low, high, values), picks.low_is_positive)


def observed_rules(batch: Batch, losses: Losses, picks: Picks | None = None) -> OrderedRules:
    """The exact optimum of each resample."""
    picks = picks or observed_picks(batch, losses)
    values, last = batch.tally.values, len(batch.tally.values) - 1
    places = np.where(batch.present, np.arange(last + 1), last)
    following = np.minimum.accumulate(places[:, ::-1], axis=1)[:, ::-1]
    high = values[np.take_along_axis(following, picks.index.clip(max=last), axis=1)]
    cuts = between(picks.index, values[(picks.index - 1).clip(0)], high, values)
    return OrderedRules(batch.tally.snapped(cuts), picks.low_is_positive)
