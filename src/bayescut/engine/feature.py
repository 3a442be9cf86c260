"""A feature's sorted rows beside an outcome of any kind: what an analysis starts from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools
from bayescut.engine.plans import Units
from bayescut.engine.sample import Sample
from bayescut.io.records import Feature
from bayescut.rules.printing import number_text, recorded_decimals, written
from bayescut.rules.rule import Rule
from bayescut.rules.trial import TrialOutcome


@dataclass(frozen=True, eq=False)
class SortedFeature(ABC):
    """Each kind of outcome has a study that adds the outcome to this.

    A subgroup whose clusters reach into other groups is resampled by the whole study's `units`.
    """

    marker: Feature
    sample: Sample
    units: Units | None = None

    @abstractmethod
    def of_rows(self, members: Bools) -> "SortedFeature":
        """The study of a subgroup. Raises `InputError` if it cannot be analysed."""

    @abstractmethod
    def class_name(self, is_positive: bool) -> str:
        """What a reader is told that a rule calls a row."""

    @abstractmethod
    def methods(self) -> tuple[Statement, ...]:
        """The methods paragraph's opening sentence, then any others on the rows."""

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

    @cached_property
    def observations(self) -> int:
        """How many the rows in use stand for, of known class or not."""
        return self.marker.weighting.count(np.ones(len(self.marker.values), bool))

    @property
    def n_clusters(self) -> int | None:
        """None where no clusters were given."""
        design, has_clusters = self.sample.design, self.marker.weighting.clusters is not None
        return design.everyone.n_clusters if design and has_clusters else None

    @property
    def result_name(self) -> str:
        """What the outcome is called where two studies are set side by side."""
        return self.marker.outcome

    @property
    def trial(self) -> TrialOutcome | None:
        """What a rule records of a trial's outcome; None for any other study."""
        return None

    def totals(self) -> dict[str, int]:
        """The counts that a rule is saved with, by their names in print."""
        clusters = {} if self.n_clusters is None else {"Clusters": self.n_clusters}
        return {"Rows": self.observations, **clusters}

    def conditions(self) -> dict[str, str]:
        """What another study must share for its metrics to be comparable, by its name in print."""
        covariates = ", ".join(own.name for own in self.marker.covariates)
        return {"Adjusted for": covariates} if covariates else {}

    def written(self, rule: Rule) -> Rule:
        """A rule on this feature, with its cuts written in few digits."""
        marker, sample = self.marker, self.sample
        printed = tuple(
            f">{number_text(marker.upper_limit)}"
            if marker.upper_limit is not None and cut > marker.upper_limit
            else written(cut, *sample.narrowest_gap(cut), sample.spread, decimals=self.decimals)
            for cut in rule.cuts
        )
        # Two cuts in one gap could round to one number: they are then written in full.
        printed = printed if len(set(printed)) == len(set(rule.cuts)) else ()
        sources = (marker.source,) if marker.source else ()
        return replace(
            rule,
            feature=marker.feature,
            printed=printed,
            grades=marker.grades,
            trial=self.trial,
            sources=sources,
        )

    def weighting_text(self) -> Iterator[str]:
        """What the rows stand for, where they are not simply one observation each."""
        names = self.marker.weighting.names
        if "counts" in names:
            total, lost = self.observations, self.marker.weighting.left_out
            others = f", and those left out for {lost:,}" if lost else ""
            column = f"the counts in the column {names['counts']}"
            yield f"By {column}, the rows stand for {total:,} observations{others}."
        if "weights" in names:
            yield f"All figures but counts of rows are weighted by {names['weights']}."
        if "cluster" in names:
            yield f"The rows lie in {self.n_clusters:,} clusters, by {names['cluster']}."

    def limits_text(self) -> Iterator[str]:
        """A sentence on the rows past a detection limit, if there are any."""
        values, rows = self.marker.values, self.marker.rows
        sides = (("lower", np.min, rows.below_limit), ("upper", np.max, rows.above_limit))
        if pooled := " and ".join(
            f"{self.marker.weighting.count(values == end(values)):,} at the {side} limit"
            for side, end, count in sides
            if count
        ):
            yield f"Values past a detection limit ({pooled}) were kept, tied in rank."
