"""The steps of a search on scored rows, whatever the scores are of. Each gives a record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from bayescut.analyses.settings import Settings
from bayescut.core.summary import Statement
from bayescut.core.types import Label
from bayescut.engine.bootstrap import bootstrap, rank_interval
from bayescut.engine.plans import Units
from bayescut.engine.records import Significance, Uncertainty
from bayescut.engine.rules import Rules
from bayescut.engine.scored.methods import ScoredEstimate, ScoredMethod
from bayescut.engine.scored.optimism import ByAmounts, Optimism, score_optimism
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.significance import SHUFFLES, SearchTest
from bayescut.engine.scored.split import BETWEEN, HIGH, Split, calls_of, region_sums
from bayescut.engine.scored.standardised import is_allowed, shares_below
from bayescut.engine.scored.study import Groups, ScoredStudy
from bayescut.engine.tally import Tally
from bayescut.rules.rule import Rule

# Where three groups are allowed, the test of the third gets this share of the marker's test.
_THIRD_GROUP_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class ScoredSearch:
    """A method's search for a `split` of a study's rows by their scores."""

    study: ScoredStudy[Any]
    rows: ScoredRows
    method: ScoredMethod
    split: Split

    @classmethod
    def of(cls, study: ScoredStudy[Any], method: ScoredMethod, split: Split) -> "ScoredSearch":
        rows = study.rows_for(method.name)
        return cls(study, rows, method, study.aimed(split, rows))

    @property
    def tally(self) -> Tally:
        return self.rows.tally

    @cached_property
    def estimate(self) -> ScoredEstimate:
        return self.method.estimate(self.rows, self.split)

    def rule(self) -> Rule:
        """The estimate, with the study's names for its groups."""
        tally, means = self.tally, self.estimate.fitted
        if means is not None:
            tally = replace(tally, masses=np.stack([tally.masses[0], means * tally.masses[0]]))
        return self.study.written(labelled(tally, self.estimate.rules, self.study.labels))

    def uncertainty(self, groups: Groups, settings: Settings) -> Uncertainty:
        """The cuts' intervals, and the optimism of each contrast between the rule's `groups`."""
        sample, rules, seed = self.study.sample, self.estimate.rules, settings.rng
        cuts, level = rules.first_cuts, settings.confidence_level
        if not (settings.n_resamples and cuts):
            return Uncertainty.unknown(len(cuts))
        units = self.study.units or Units.of(self.study.design, seed)
        plan = ByAmounts(
            sample, [*self.rows.amounts, *groups.amounts(self.method.name)], cuts, units
        )
        replicate = self.method.resampler(
            plan.tallies[0], self.rows, self.split, self.estimate, seed
        )
        score = partial(score_optimism, [contrast for contrast, _ in groups.contrasts])
        found = bootstrap(plan, replicate, score, rules, settings.n_resamples, seed)
        intervals = (
            rank_interval(sample, *own, level) for own in zip(found.draws.T, cuts, strict=True)
        )
        pooled = "" if plan.tallies[0].lows is None else " and neighbouring values pooled"
        methods = (
            Statement(
                f"The search was repeated on {found.count:,} bootstrap resamples "
                f"{plan.description}, with each observation's score held fixed{pooled}.",
                ("bootstrap",),
            ),
            Statement(
                f"The {100 * level:g}% confidence interval of a cut-off was read from the "
                f"percentiles of {self.method.draws}."
            ),
        )
        return Uncertainty(tuple(intervals), found, methods)

    def optimisms(self, groups: Groups, uncertainty: Uncertainty) -> list[Optimism]:
        """One for each contrast between the rule's groups, or none without resamples."""
        if not (found := uncertainty.resamples):
            return []
        pairs = zip(found.scores[0], groups.contrasts, strict=True)
        return [
            Optimism.of(own, effect, self.method.optimism_factors) for own, (_, effect) in pairs
        ]

    def reason(self, otherwise: str) -> str | None:
        """Why there is no cut: a fault of the feature, or else `otherwise`."""
        if self.estimate.rules.first_cuts:
            return None
        name, (lowest, highest) = self.study.marker.feature, self.study.sample.range
        if lowest == highest:
            return f"{name} is constant: every row has the value {lowest:g}."
        if not is_allowed(shares_below(self.tally.masses[0]), self.split.min_share).any():
            return (
                f"Too many rows share one value of {name} for any cut to leave "
                f"{100 * self.split.min_share:.3g}% of them on each side. Give a lower "
                "min_share (--min-share)."
            )
        return otherwise

    def with_one_cut(self) -> "ScoredSearch":
        return replace(self, split=replace(self.split, n_cuts=1))


def labelled(tally: Tally, rules: Rules, labels: Sequence[Label]) -> Rule:
    """The first of the rules, with its regions named by the scores in them."""
    low, high, between = labels
    if not rules.first_cuts:
        return Rule((), bool(rules.low_is_positive[0]), "x", high, low)
    calls = calls_of(region_sums(tally.as_batch(), rules), rules)[0].tolist()
    is_high = next(call for call in calls if call != BETWEEN) == HIGH
    rule = Rule(rules.first_cuts, is_high, "x", high, low)
    if BETWEEN not in calls:
        return rule
    return replace(rule, grey=calls.index(BETWEEN), grey_label=str(between))


def third_group(test: SearchTest, confidence_level: float) -> Significance:
    """The test of three groups against two."""
    text = Statement(
        "Three groups were tested against two by searching each side of the best single cut-off "
        "for a further one with the same test, with Bonferroni's correction."
    )
    p, remark = test.third_group_p_value(), "which allows for the search"
    return Significance.of(p, confidence_level, "a third group", remark, text)


def search_significance(
    test: SearchTest,
    third: Significance | None,
    subject: str,
    tested: str,
    statistic: str,
    level: float,
) -> Significance:
    """The test of the feature over all cuts. `statistic` names the sum of the scores."""
    p, sided = test.p_value(), "two-sided" if test.split.direction == "auto" else "one-sided"
    how = "a saddlepoint approximation to its permutation distribution"
    if test.is_robust:
        how += ", and a robust variance at each cut-off"
    elif test.is_shuffled:
        # Past the reach of the shuffles, the p-value is the approximation's.
        shuffles = f"{SHUFFLES:,} random permutations"
        how = shuffles if p >= 1 / (SHUFFLES + 1) else f"{how}, as none of {shuffles} reached it"
    text = (
        f"{tested} was tested by the largest {statistic} statistic over all cut-offs ({sided}, "
        f"by {how}), which allows for the search"
    )
    if third:
        p = min(p / (1 - _THIRD_GROUP_SHARE), third.p_value / _THIRD_GROUP_SHARE, 1.0)
        text += "; a weighted Bonferroni correction combined it with the test of a third group"
    methods = Statement(f"{text}.", ("maxstat",)), *(third.methods if third else ())
    return Significance.of(p, level, subject, "which allows for the search over cuts", *methods)
