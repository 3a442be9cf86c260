"""A marker beside a time to an event, sorted: what the analysis of risk groups starts from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats
from bayescut.engine.scored.study import RowScorer, ScoredStudy
from bayescut.io.survival import FollowUp
from bayescut.outcomes.survival.kaplan_meier import RiskSets, median_follow_up
from bayescut.outcomes.survival.logrank import logrank_scores, maxstat_scores

LABELS = "low risk", "high risk", "intermediate risk"  # in the order of `Rule.labels`


class LogRankScorer(RowScorer[FollowUp]):
    """Permuting log-rank scores needs all rows to be followed alike.

    Where rows enter late, or are censored sooner at one end of the marker, the scores vary more at
    the other.
    """

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets.of(self.responses.time, self.responses.event, self.responses.entry)

    def tested(self, weights: Floats) -> Floats:
        return logrank_scores(self.sets, weights)

    def observed(self, weights: Floats) -> Floats | None:
        """Those of maxstat, wherever it applies. They differ only where times are tied."""
        own = self.responses
        is_tied = np.isin(own.time, self.sets.times).sum() > len(self.sets.times)
        if not is_tied or own.entry is not None or np.ptp(self.weights) > 0:
            return None
        return maxstat_scores(self.sets, own.time, (weights > 0).astype(float))

    @property
    def is_exchangeable(self) -> bool:
        return self.responses.entry is None

    def nuisance(self, weights: Floats) -> Floats:
        """The log-rank scores of the censoring times."""
        own = self.responses
        return logrank_scores(RiskSets.of(own.time, ~own.event, early=own.event), weights)


@dataclass(frozen=True, eq=False, kw_only=True)
class SurvivalStudy(ScoredStudy[FollowUp]):
    """A competing event counts as censoring, so that hazards are those of the event's own cause."""

    scorer_type = LogRankScorer

    @staticmethod
    def keys(responses: FollowUp) -> tuple[Sequence[Floats], Bools]:
        times = [own for own in (responses.time, responses.entry) if own is not None]
        return times, responses.event

    @property
    def labels(self) -> tuple[str, str, str]:
        return LABELS

    @property
    def follow_up(self) -> FollowUp:
        return self.responses

    def sets_of(self, rows: Bools | slice) -> RiskSets:
        own = self.ordered.of_rows(rows)
        return RiskSets.of(own.time, own.event, own.entry)

    @property
    def sets(self) -> RiskSets:
        assert isinstance(self.scorer, LogRankScorer)
        return self.scorer.sets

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

    def totals(self) -> dict[str, int]:
        return super().totals() | {"Events": self.events}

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
