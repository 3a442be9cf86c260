"""A marker beside two classes, sorted: what every step of an analysis starts from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Floats
from bayescut.engine.plans import Units
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.io.records import Marker
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.survival import horizon
from bayescut.rules.printing import class_text, number_text, recorded_decimals, written
from bayescut.rules.rule import Rule


@dataclass(frozen=True)
class Sizes:
    """The `negatives` and `positives` that the rows stand for, and the `clusters` they lie in.

    The `effective` size of each class is that of independent rows which would tell as much.
    """

    negatives: int
    positives: int
    clusters: int | None
    effective: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Study:
    """A marker with its sorted rows, of which the negatives come first.

    A subgroup whose clusters reach into other groups is resampled by the whole study's `units`.
    """

    marker: Marker
    sample: Sample
    units: Units | None = None

    @classmethod
    def of(cls, marker: Marker) -> "Study":
        if marker.follow_up:
            marker.follow_up.check()
            return cls(marker, horizon.weighted_sample(marker, marker.follow_up))
        marker.weighting.check(marker.is_positive)
        return cls(marker, Sample.of(marker.values, marker.is_positive, marker.weighting))

    @cached_property
    def by_cost(self) -> Sample:
        """The rows weighted by their own costs too.

        The expected cost of a rule is that of this sample, with each class at its `mean_costs`.
        """
        costs, design = self.marker.weighting.costs, self.sample.design
        if costs is None or design is None:
            return self.sample
        kept, design = design.reweighted(costs[design.rows])
        sample = Sample.weighted(self.sample.values[kept], design)
        return replace(sample, unclassed=self.sample.unclassed)

    def deciding(self, goal: Goal) -> Sample:
        """The sample that a cut is chosen on."""
        return self.by_cost if goal.has_costs else self.sample

    @property
    def mean_costs(self) -> Floats:
        """The mean of the rows' own costs, for the negatives and for the positives."""
        costs, design = self.marker.weighting.costs, self.sample.design
        if costs is None or design is None:
            return np.ones(2)
        totals = np.bincount(design.codes, design.weights * costs[design.rows])
        return np.divide(totals, np.bincount(design.codes, design.weights))

    @cached_property
    def sizes(self) -> Sizes:
        sample, has_clusters = self.sample, self.marker.weighting.clusters is not None
        clusters = sample.design.everyone.n_clusters if sample.design and has_clusters else None
        negatives, positives = sample.unweighted.sizes
        return Sizes(negatives, positives, clusters, (sample.sizes[0], sample.sizes[1]))

    @property
    def is_whole(self) -> bool:
        """Whether every measured value is a whole number."""
        return self.decimals == 0

    @cached_property
    def decimals(self) -> int | None:
        """The decimal places of the measured values; None if they were not rounded."""
        values, rows = self.marker.values, self.marker.rows
        if rows.below_limit:
            values = values[values > values.min()]
        if rows.above_limit:
            values = values[values < values.max(initial=-np.inf)]
        return recorded_decimals(values)

    def class_name(self, is_positive: bool) -> str:
        """A class's label, with the outcome's name if the label is one such as 1 or yes."""
        marker = self.marker
        return class_text(marker.outcome, marker.positive if is_positive else marker.negative)

    def rule(self, rules: Rules) -> Rule:
        """The first of the rules, in the user's names and written in few digits."""
        marker, sample, cuts = self.marker, self.sample, rules.first_cuts
        printed = tuple(
            f">{number_text(marker.upper_limit)}"
            if marker.upper_limit is not None and cut > marker.upper_limit
            else written(cut, *sample.narrowest_gap(cut), sample.spread, decimals=self.decimals)
            for cut in cuts
        )
        side, names = bool(rules.low_is_positive[0]), (marker.positive, marker.negative)
        sources = (marker.source,) if marker.source else ()
        rule = Rule(
            cuts, side, marker.feature, *names, printed, grades=marker.grades, sources=sources
        )
        # Two cuts in one gap could round to one number: they are then written in full.
        return rule if len(set(printed)) == len(printed) else replace(rule, printed=())

    def costs_text(self, goal: Goal) -> str:
        """What each kind of error costs."""
        names = self.marker.weighting.names
        miss, alarm = (
            f"its {names[role]} ({cost:.3g} on average)" if role in names else f"{cost:g}"
            for role, cost in (("cost_fn", goal.cost_fn), ("cost_fp", goal.cost_fp))
        )
        return f"a miss costing {miss} and a false alarm {alarm}"

    @property
    def observations(self) -> int:
        """How many the rows in use stand for, of known class or not."""
        return self.marker.weighting.count(np.ones(len(self.marker.values), bool))

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """What these rows say against the assumptions of their weights."""
        return tuple(horizon.doubts(self.marker, self.sample))

    def weighting_text(self) -> Iterator[str]:
        """What the rows stand for, where they are not simply one observation each."""
        names, sizes = self.marker.weighting.names, self.sizes
        if "counts" in names:
            total, lost = self.observations, self.marker.weighting.left_out
            others = f", and those left out for {lost:,}" if lost else ""
            yield f"By {names['counts']}, the rows stand for {total:,} observations{others}."
        if "weights" in names:
            yield f"All figures but counts of rows are weighted by {names['weights']}."
        if "cluster" in names:
            yield f"The rows lie in {sizes.clusters:,} clusters, by {names['cluster']}."
        if follow_up := self.marker.follow_up:
            yield from horizon.account(self.marker, follow_up, self.sample.class_shares[1])
        if names.keys() & {"weights", "cluster"} or (follow_up and not self.sample.is_simple):
            negatives, positives = map(round, sizes.effective)
            yield (
                f"The effective sample size is {negatives + positives:,} ({positives:,} positive, "
                f"{negatives:,} negative)."
            )

    def methods(self) -> tuple[Statement, ...]:
        marker, sizes = self.marker, self.sizes
        opening = (
            f"We assessed {marker.feature} as a marker of {marker.outcome} in "
            f"{sizes.negatives + sizes.positives:,} observations, of which {sizes.positives:,} "
            f"were positive ({self.class_name(True)}) and {sizes.negatives:,} negative "
            f"({self.class_name(False)})."
        )
        if marker.follow_up:
            opening = (
                f"We assessed {marker.feature} as a prognostic marker in {self.observations:,} "
                f"observations, with the {marker.positive} as the positive class."
            )
        sentences = [opening, *self.weighting_text()]
        values, rows = marker.values, marker.rows
        sides = (("lower", np.min, rows.below_limit), ("upper", np.max, rows.above_limit))
        if pooled := " and ".join(
            f"{marker.weighting.count(values == end(values)):,} at the {side} limit"
            for side, end, count in sides
            if count
        ):
            sentences.append(f"Values past a detection limit ({pooled}) were kept, tied in rank.")
        weights = horizon.methods(marker.follow_up) if marker.follow_up else ()
        return (*map(Statement, sentences), *weights)
