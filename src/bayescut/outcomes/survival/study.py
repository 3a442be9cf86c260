"""A marker beside a time to an event, sorted: what the analysis of risk groups starts from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_FOLLOWED
from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats
from bayescut.engine.design import Design
from bayescut.engine.feature import SortedFeature
from bayescut.engine.scored import one_class, sorted_design
from bayescut.io.records import Feature
from bayescut.io.survival import FollowUp
from bayescut.outcomes.survival.kaplan_meier import RiskSets, median_follow_up
from bayescut.outcomes.survival.logrank import logrank_scores, maxstat_scores

LABELS = "low risk", "high risk", "intermediate risk"  # in the order of `Rule.labels`


@dataclass(frozen=True, eq=False, kw_only=True)
class SurvivalStudy(SortedFeature):
    """`follow_up` is in the marker's order. Every other array is in the `design`'s, ascending.

    A competing event counts as censoring, so that hazards are those of the event's own cause.
    """

    follow_up: FollowUp
    design: Design

    @classmethod
    def of(cls, marker: Feature, follow_up: FollowUp) -> "SurvivalStudy":
        follow_up.check()
        weighting = marker.weighting
        weighting.check(np.ones_like(follow_up.event))
        if weighting.counts is not None and weighting.counts.sum() > MAX_FOLLOWED:
            raise InputError(
                f"The counts add up to over {MAX_FOLLOWED:,}, the limit for risk groups. If they "
                "are sampling weights, give them as ", Argument("weights"), ".",
            )  # fmt: skip
        times = [own for own in (follow_up.time, follow_up.entry) if own is not None]
        design = sorted_design(marker.values, times, follow_up.event, weighting)
        return cls(marker, one_class(marker.values, design), follow_up=follow_up, design=design)

    def of_rows(self, members: Bools) -> "SurvivalStudy":
        return SurvivalStudy.of(self.marker.of_rows(members), self.follow_up.of_rows(members))

    def class_name(self, is_positive: bool) -> str:
        return LABELS[is_positive]

    @cached_property
    def ordered(self) -> FollowUp:
        return self.follow_up.of_rows(self.design.rows)

    def sets_of(self, rows: Bools | slice) -> RiskSets:
        own = self.ordered.of_rows(rows)
        return RiskSets.of(own.time, own.event, own.entry)

    @cached_property
    def sets(self) -> RiskSets:
        return self.sets_of(slice(None))

    @cached_property
    def scores(self) -> Floats:
        """The log-rank score of each row."""
        return logrank_scores(self.sets, self.design.weights)

    def scores_for(self, method: str) -> Floats:
        """The method "empirical" treats tied times as maxstat does, wherever maxstat applies."""
        is_plain = self.ordered.entry is None and np.ptp(self.design.weights) == 0
        if method == "empirical" and is_plain:
            return maxstat_scores(self.sets, self.ordered.time)
        return self.scores

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.ordered.event))

    @property
    def event_name(self) -> str:
        """Such as "status = died"."""
        given = self.follow_up.given
        return f"{given.status} = {given.event}"

    @property
    def time_name(self) -> str:
        return str(self.follow_up.given.time)

    def median_follow_up(self) -> float:
        """By the reverse Kaplan-Meier method. NaN if that curve does not fall to a half."""
        return median_follow_up(self.ordered.time, self.ordered.censored, self.design.weights)

    def weighting_text(self) -> Iterator[str]:
        yield from super().weighting_text()
        given = self.follow_up.given
        if given.entry is not None:
            yield f"Each row is at risk only after its entry, at {given.entry}."
        if competing := int(np.count_nonzero(self.ordered.competing)):
            labels = " or ".join(map(str, given.competing))
            yield (
                f"The {competing:,} competing events ({given.status} = {labels}) count as "
                "censored: hazards are cause-specific, and the curves are not the share of rows "
                "that stay free of the event."
            )

    def methods(self) -> tuple[Statement, ...]:
        opening = (
            f"We assessed {self.marker.feature} as a prognostic marker of the time "
            f"({self.time_name}) to the event ({self.event_name}) in {self.observations:,} "
            f"observations, of which {self.events:,} had the event."
        )
        followed = []
        if self.ordered.entry is None and not np.isnan(median := self.median_follow_up()):
            followed = [f"The median follow-up was {median:,.4g} (reverse Kaplan-Meier method)."]
        sentences = opening, *followed, *self.weighting_text(), *self.limits_text()
        return tuple(map(Statement, sentences))
