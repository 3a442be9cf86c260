"""Every rule that a report's sliders can reach, with its figures at each prevalence and cost."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from bayescut.core.types import Floats, Ints
from bayescut.engine.rules import Rules
from bayescut.engine.search import best_cuts, reaches
from bayescut.engine.tally import thinned
from bayescut.outcomes.binary.table import TwoByTwo
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint

MOST_GAPS = 200
_PREVALENCES = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
_COST_RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


@dataclass(frozen=True, eq=False)
class Sliders:
    """Rules whose cuts lie on `stops`, the first of which is under every row and the last over.

    Attributes
    ----------
    stops
        Each as a cut is printed, and None at the two ends.
    positions, rules
        The (rules, cuts) stops of each rule. The first is the result's own. The others move one
        of its cuts, or are the cheapest somewhere.
    tables
        For each of the `prevalences`, the figures of all the rules.
    costs, cheapest
        The (prevalences, ratios, rules) expected cost in false alarms, and the rule with the least.
    """

    stops: list[str | None]
    low_is_positive: bool
    positions: Ints
    rules: list[Rule]
    prevalences: list[float]
    ratios: list[float]
    tables: list[TwoByTwo]
    costs: Floats
    cheapest: Ints


def slider_states(result: "Cutpoint") -> Sliders:
    """A slider for each cut, the prevalence and the cost ratio, through the result's own."""
    printed, sample, side = _stops(result), result.sample, _side(result)
    cuts = np.array([-np.inf, *sorted(printed), np.nan])
    below = sample.shares_below(cuts)[:, 0]
    start = np.searchsorted(cuts, result.cuts).tolist()
    start = start or [len(cuts) - 1 if side == result.rule.low_is_positive else 0]
    prevalences = sorted({float(result.table.prevalence), *_PREVALENCES})
    ratios = sorted({result.goal.cost_fn / result.goal.cost_fp, *_COST_RATIOS})
    miss, alarm = np.outer(prevalences, ratios)[..., None], 1 - np.c_[prevalences][..., None]
    sums = ((alarm * below[0] - miss * below[1]) / (alarm + miss)).reshape(-1, len(cuts))
    best = best_cuts(sums, np.ones(sums.shape, bool), len(start), side).index
    ends = [0, *start, len(cuts) - 1]
    moves = [
        (*start[:cut], stop, *start[cut + 1 :])
        for cut in range(len(start))
        for stop in range(ends[cut], ends[cut + 2] + 1)
    ]
    positions = np.array(list(dict.fromkeys([tuple(start), *moves, *map(tuple, best.tolist())])))
    rates = Rules(cuts[positions], np.full(len(positions), side)).performance(below[:, positions])
    negatives, positives = sample.class_shares * sum(sample.unweighted.sizes)
    table = TwoByTwo(*rates, round(positives, 9), round(negatives, 9)).tidied()
    costs = miss * (1 - table.sensitivity) + alarm * (1 - table.specificity)
    cheapest = reaches(-costs.reshape(-1, len(positions))).argmax(axis=1).reshape(miss.shape[:2])
    stops = [None, *map(printed.get, cuts[1:-1].tolist()), None]
    rules = [_rule(result.rule, side, cuts, stops, own) for own in positions]
    tables = [replace(table, stated_prevalence=prevalence) for prevalence in prevalences]
    return Sliders(stops, side, positions, rules, prevalences, ratios, tables, costs, cheapest)


def _rule(like: Rule, side: bool, cuts: Floats, stops: list[str | None], position: Ints) -> Rule:
    """A stop at either end is no cut, and two cuts at one stop cancel."""
    is_odd = np.bincount(position, minlength=len(cuts)) % 2 == 1
    kept = 1 + np.flatnonzero(is_odd[1:-1])
    printed, side = tuple(str(stops[stop]) for stop in kept), bool(side != is_odd[0])
    return replace(like, cuts=tuple(cuts[kept].tolist()), printed=printed, low_is_positive=side)


def _side(result: "Cutpoint") -> bool:
    """Whether low values are positive. Without a cut, as the AUC is taken."""
    return result.rule.low_is_positive if result.cuts else not result.views.is_higher


def _stops(result: "Cutpoint") -> dict[float, str]:
    """Cuts with their written forms: the rule's own, and one in each other gap.

    Of very many gaps, those at each class's quantiles are among them, so that a rare one has some.
    """
    sample, gaps = result.sample, result.sample.tally.gaps
    if len(gaps) > MOST_GAPS:
        marks = np.searchsorted(gaps, sample.marks(MOST_GAPS // 8))
        gaps = gaps[np.union1d(marks[marks < len(gaps)], thinned(len(gaps), MOST_GAPS * 3 // 4))]
    ranks, taken = (np.searchsorted(sample.tally.values, at) for at in (gaps, result.cuts))
    others = {
        cut: result.study.rule(Rules.one((cut,), False)).printed[0]
        for cut in gaps[~np.isin(ranks, taken)].tolist()
    }
    return others | dict(zip(result.cuts, result.rule.printed, strict=True))
