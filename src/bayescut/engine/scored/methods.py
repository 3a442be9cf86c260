"""The methods of scored outcomes: how the mean score is estimated along the feature."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from bayescut.core.types import Floats, Interval
from bayescut.engine.bootstrap import Resampler
from bayescut.engine.rules import Rules
from bayescut.engine.scored.rows import ScoredRows
from bayescut.engine.scored.split import Split, rules_of
from bayescut.engine.tally import Batch, Tally


@dataclass(frozen=True, eq=False)
class ScoredEstimate:
    """The best rule, the gaps that tie with it, and any `fitted` mean score at each value."""

    rules: Rules
    optima: tuple[Interval, ...] = ()
    fitted: Floats | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    model: object = None  # what the method keeps for its resamples


class ScoredMethod(ABC):
    """Resamples are tallied as the rows' `unit_scores` are, but in fewer cells."""

    name: ClassVar[str]
    description: ClassVar[str]  # completes "the cut-off was found by"
    draws: ClassVar[str]  # completes "the interval was read from the percentiles of"
    # For `Optimism`: near 1 for a smooth rule and sqrt(2) for a search in noise, and set by
    # simulation. The observed optimum always rests on noise in part, and more so with few rows.
    optimism_factors: Interval

    @abstractmethod
    def estimate(self, rows: ScoredRows, split: Split) -> ScoredEstimate: ...

    @abstractmethod
    def resampler(
        self, tally: Tally, rows: ScoredRows, split: Split, estimate: ScoredEstimate, seed: int
    ) -> Resampler: ...


@dataclass(frozen=True, eq=False)
class ObservedScores(ScoredMethod):
    """The scores as they are."""

    optimism_factors: Interval = (1.45, 1.6)

    name = "empirical"
    description = "trying every cut-off on the observed scores"
    draws = "the resamples' cut-offs"

    def estimate(self, rows: ScoredRows, split: Split) -> ScoredEstimate:
        tally = rows.tally
        picks = split.picks(tally.masses[1:2], tally.masses[:1])
        gaps = np.flatnonzero(picks.tied[0])
        optima = zip(tally.values[gaps].tolist(), tally.values[gaps + 1].tolist(), strict=True)
        return ScoredEstimate(rules_of(picks, tally), tuple(optima))

    def resampler(
        self, tally: Tally, rows: ScoredRows, split: Split, estimate: ScoredEstimate, seed: int
    ) -> Resampler:
        bounding = split.bounding(estimate.rules)

        def replicate(batch: Batch) -> tuple[Rules, Floats]:
            def best(aim: Split) -> Rules:
                return rules_of(aim.picks(batch.masses[1], batch.masses[0]), tally)

            rules = best(split)
            return rules, bounding.places(rules if bounding is split else best(bounding))

        return replicate
