"""What an outcome with a score for each row gives the engine: a scorer, a study and its groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_FOLLOWED
from bayescut.core.summary import Statement
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.engine.design import Design
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Metric, Performance, Significance
from bayescut.engine.scored.maximal import NullTails
from bayescut.engine.scored.optimism import Contrast, Optimism
from bayescut.engine.scored.rows import ScoredRows, one_class, sorted_design
from bayescut.engine.scored.significance import SearchTest
from bayescut.engine.scored.split import Split
from bayescut.io.records import Feature
from bayescut.io.responses import Responses

Outcome = TypeVar("Outcome", bound=Responses)


@dataclass(frozen=True, eq=False)
class RowScorer(ABC, Generic[Outcome]):
    """The scores of some rows, whatever the feature. The `weights` are those of all these rows.

    Each method takes the weights in force, shaped (..., rows), where a zero leaves a row out.
    """

    # The p-value below which the `nuisance` scores are taken to depend on a feature.
    nuisance_level: ClassVar[float] = 0.01

    responses: Outcome
    weights: Floats

    @abstractmethod
    def tested(self, weights: Floats) -> Floats:
        """The scores whose largest standardised sum tests a feature."""

    def observed(self, weights: Floats) -> Floats | None:
        """The scores that the method "empirical" searches, if they are others."""
        return None

    @property
    def is_exchangeable(self) -> bool:
        """Whether independent rows may trade their scores, if the feature tells nothing."""
        return True

    def nuisance(self, weights: Floats) -> Floats | None:
        """Scores that govern the others' variance. A feature tied to them gets a robust test."""
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredStudy(SortedFeature, Generic[Outcome]):
    """The `responses` are in the marker's order, and all else in the `design`'s, ascending."""

    scorer_type: ClassVar[type[RowScorer]]  # type: ignore[type-arg]

    responses: Outcome
    design: Design

    @staticmethod
    @abstractmethod
    def keys(responses: Outcome) -> tuple[Sequence[Floats], Bools]:
        """The columns that tell rows apart, and the two strata that rows are resampled within."""

    @classmethod
    def of(cls, marker: Feature, responses: Outcome) -> Self:
        weighting = marker.weighting
        weighting.check(np.ones(len(marker.values), bool))
        if weighting.counts is not None and weighting.counts.sum() > MAX_FOLLOWED:
            raise InputError(
                f"The counts add up to over {MAX_FOLLOWED:,}, the limit for this outcome. If they "
                "are sampling weights, give them as ", Argument("weights"), ".",
            )  # fmt: skip
        design = sorted_design(marker.values, *cls.keys(responses), weighting)
        study = cls(marker, one_class(marker.values, design), responses=responses, design=design)
        study.ordered.check()
        return study

    def of_rows(self, members: Bools) -> Self:
        return self.of(self.marker.of_rows(members), self.responses.of_rows(members))

    @property
    @abstractmethod
    def labels(self) -> tuple[Label, Label, str]:
        """What a rule calls the low group, the high one, and any between."""

    def class_name(self, is_positive: bool) -> str:
        return str(self.labels[is_positive])

    @cached_property
    def ordered(self) -> Outcome:
        return self.responses.of_rows(self.design.rows)

    @cached_property
    def scorer(self) -> RowScorer[Outcome]:
        return self.scorer_type(self.ordered, self.design.weights)

    @cached_property
    def scores(self) -> Floats:
        """Those of the test."""
        return self.scorer.tested(self.design.weights)

    @cached_property
    def smoothed(self) -> ScoredRows:
        """The scores that curves are fitted to."""
        return ScoredRows(self.sample, self.scores)

    def rows_for(self, method: str) -> ScoredRows:
        """The scores that a method searches."""
        if method != "empirical":
            return self.smoothed
        observed = self.scorer.observed(self.design.weights)
        return ScoredRows(self.sample, self.scores if observed is None else observed)

    def aimed(self, split: Split, rows: ScoredRows) -> Split:
        """What is sought in these scores. By default, the groups whose scores differ most."""
        return split

    def search_test(self, split: Split) -> SearchTest:
        """The test of the scores over all cuts. It is robust where they cannot be permuted."""
        scorer = self.scorer
        test = SearchTest.of(self.sample, self.scores, split, not scorer.is_exchangeable)
        if test.is_robust or (nuisance := scorer.nuisance(test.weights)) is None:
            return test
        check = replace(test, scores=nuisance, split=replace(split, direction="auto"))
        return replace(test, is_robust=check.p_value(NullTails.normal()) < scorer.nuisance_level)


class Groups(Protocol):
    """A study's rows, each with a rule's call: `LOW`, `HIGH` or `BETWEEN`."""

    def __init__(self, study: ScoredStudy, calls: Ints) -> None: ...  # type: ignore[type-arg]

    def amounts(self, method: str) -> Sequence[Floats]:
        """What is summed over each group of a method's resamples, for the `contrasts`."""

    @property
    def contrasts(self) -> Sequence[tuple[Contrast, float]]:
        """Each effect that a search inflates, with its value for these groups."""

    def performance(
        self, optimisms: Sequence[Optimism], stated: bool, confidence_level: float
    ) -> Performance:
        """There is an optimism for each contrast, or none without resamples."""

    def significance(self, confidence_level: float) -> Significance:
        """The test of groups that these rows did not choose."""


def group_performance(
    metrics: dict[str, Metric], methods: Iterable[Statement], is_validated: bool, stated: bool
) -> Performance:
    """The metrics, under the headings and the remark that suit how the rule was reached."""
    if stated:
        remark = (
            "The intervals and the p-value hold only if the cut was not chosen from these rows."
        )
        return Performance(metrics, {"apparent": "Estimate"}, remark, tuple(methods))
    if is_validated:
        remark = (
            "Validated figures are what to expect of this rule on new rows, by resampling. "
            "The intervals allow for the search."
        )
        columns = {"apparent": "Apparent", "validated": "Validated"}
        return Performance(metrics, columns, remark, tuple(methods))
    remark = "Without resamples there are only apparent figures, which are optimistic."
    unvalidated = Statement(
        "No resamples were drawn, so these figures are apparent ones, which the search inflates."
    )
    return Performance(metrics, {"apparent": "Apparent"}, remark, (*methods, unvalidated))


def validation_methods(
    effect: str, resampled: str, optimism: Optimism, others: str, confidence_level: float
) -> tuple[Statement, Statement]:
    """How an `effect` was validated, from what was `resampled`. `others` is a further sentence."""
    return Statement(
        f"The validated {effect} is the apparent one less its optimism: the mean fall of each "
        f"resample's {resampled} from its own observations to all. That mean was multiplied by "
        f"{optimism.factor:.2f}, a factor calibrated by simulation for this method and this "
        f"strength of association. {others}"
    ), Statement(
        f"Their {100 * confidence_level:g}% confidence intervals were centred on the validated "
        "values, and widened for the uncertainty of that correction and to hold the apparent ones."
    )
