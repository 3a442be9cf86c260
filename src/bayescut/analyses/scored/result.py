"""The result for any outcome with a score for each row."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from bayescut.analyses.scored.options import GroupOptions
from bayescut.analyses.scored.search import ScoredSearch, search_significance, third_group
from bayescut.analyses.settings import Settings
from bayescut.analyses.worded import WordedResult
from bayescut.core.summary import Statement
from bayescut.core.types import Interval, Ints, Label
from bayescut.display.text.group_wording import GroupWording, Terms
from bayescut.engine.records import Choice, Significance
from bayescut.engine.scored.catalogue import SPLIT_METHODS
from bayescut.engine.scored.methods import ScoredMethod
from bayescut.engine.scored.split import Split
from bayescut.engine.scored.study import Groups, ScoredStudy
from bayescut.rules.rule import Rule


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScoredResult(WordedResult):
    """What `RiskGroups`, `MeanGroups` and `TreatmentRule` have, beside what a `RuleResult` has.

    Attributes
    ----------
    third_group
        The test of three groups against two, with its `p_value`. None unless three were allowed.
    search
        How the cuts were found. None if they were stated.
    """

    # What each kind of outcome declares.
    study_type: ClassVar[type[ScoredStudy[Any]]]
    groups_type: ClassVar[type[Groups]]
    wording_type: ClassVar[type[GroupWording[Any]]]
    options_types: ClassVar[tuple[type, ...]] = ()  # its own options, beside `GroupOptions`
    searches: ClassVar[Mapping[str, ScoredMethod]] = SPLIT_METHODS
    most_cuts: ClassVar[int] = 2
    methods = "auto", "empirical"

    study: ScoredStudy[Any]
    grouping: Groups
    options: Any
    sizes: GroupOptions | None = None
    search: ScoredSearch | None = None
    third_group: Significance | None = None

    @classmethod
    def sought(
        cls, study: ScoredStudy[Any], settings: Settings, sizes: GroupOptions, options: Any = None
    ) -> Self:
        """Find the best rule, and resample it."""
        method, level = cls.searches[settings.method.name], settings.confidence_level
        split, terms = sizes.split(settings), cls.wording_type.terms(study)
        search, third = ScoredSearch.of(study, method, split), None
        if split.n_cuts == 2:
            third = third_group(study.search_test(split), level)
            if not ((sizes.n_groups or third.is_significant) and search.estimate.rules.first_cuts):
                search = search.with_one_cut()
        rule = search.rule()
        grouping = cls.groups_type(study, calls_of_rows(study, rule))
        uncertainty = search.uncertainty(grouping, settings)
        share = f"with at least {100 * split.min_share:.3g}% of the rows in each group"
        reason = search.reason(cls.wording_type.no_cut(study, rule, split.direction))
        methods = tuple(_search_methods(search, terms, third, bool(sizes.n_groups)))
        return cls(
            rule=rule,
            study=study,
            settings=settings,
            choice=Choice(
                method.name, f"Criterion: {terms.criterion}, {share}.", reason, (), methods
            ),
            uncertainty=uncertainty,
            measure=partial(grouping.performance, search.optimisms(grouping, uncertainty), False),
            test=partial(_significance, study, split, third, terms, level),
            grouping=grouping,
            options=options,
            sizes=sizes,
            search=search,
            third_group=third,
        )

    def repeated(self, study: ScoredStudy[Any], settings: Settings) -> Self:
        return self.sought(study, settings, self.sizes or GroupOptions(), self.options)

    @property
    def optima(self) -> tuple[Interval, ...]:
        """For "empirical" with one cut, every gap (low, high) that ties for best."""
        return self.search.estimate.optima if self.search else ()

    @property
    def details(self) -> Mapping[str, object]:
        """What the method fitted."""
        return self.search.estimate.details if self.search else {}

    @cached_property
    def regions(self) -> dict[int, slice]:
        """The study's rows in each region of the rule that has any."""
        values = self.sample.values
        ends = [0, *np.searchsorted(values, self.cuts).tolist(), len(values)]
        return {at: slice(*own) for at, own in enumerate(pairwise(ends)) if own[0] < own[1]}

    def _named_regions(self, labels: Sequence[Label]) -> Iterator[tuple[str, str, slice]]:
        """The label, the condition and the rows of each of the `regions`."""
        for at, rows in self.regions.items():
            label = str(labels[self.rule.calls[at]]) if self.cuts else "all rows"
            yield label, self.rule.region(at), rows

    @property
    @abstractmethod
    def groups(self) -> tuple[Any, ...]:
        """A record of each of the `regions`, with its `label`, `condition` and `rows`."""

    @property
    def words(self) -> GroupWording[Any]:
        """The result in words and tables."""
        return self.wording_type(self)

    def _own_dict(self) -> dict[str, Any]:
        return {
            "groups": self.groups,
            "third_group_p_value": self.third_group and self.third_group.p_value,
            "optima": self.optima,
            "outcome": self.study.responses.given,
            "details": self.details,
            "settings": vars(self.sizes) if self.sizes else {},
        }


def calls_of_rows(study: ScoredStudy[Any], rule: Rule) -> Ints:
    calls: Ints = np.array(rule.calls)[np.searchsorted(rule.cuts, study.sample.values, "right")]
    return calls


def _significance(
    study: ScoredStudy[Any], split: Split, third: Significance | None, terms: Terms, level: float
) -> Significance:
    test, subject = study.search_test(split), study.marker.feature
    return search_significance(test, third, subject, terms.tested, terms.statistic, level)


def _search_methods(
    search: ScoredSearch, terms: Terms, third: Significance | None, is_forced: bool
) -> Iterator[Statement]:
    split, aim = search.split, f"the cut-off that would maximise {terms.aim}"
    if split.n_cuts == 2:
        aim = f"the two cut-offs whose three groups would differ most in their {terms.scores}"
    yield Statement(
        f"We sought {aim}, with at least {100 * split.min_share:.3g}% of the observations in each "
        f"group, by {search.method.description}.",
        terms.cites,
    )
    yield from map(Statement, terms.scoring(search.method.name) if terms.scoring else ())
    if third and not is_forced:
        yield Statement(
            "A third group was allowed, and kept only if its test was significant; the intervals "
            "do not allow for that choice."
        )
    elif third and split.n_cuts == 1:
        yield Statement("Three groups were asked for, but no two cut-offs could make them.")
    side = f"{split.direction.capitalize()} values were specified as having the {terms.higher}"
    if split.direction == "auto":
        side = f"Which values have the {terms.higher} was taken from the data"
    status = (
        "so in the terms of REMARK the groups are derived from the data, and need confirming in "
        "an independent sample"
    )
    if not search.estimate.rules.first_cuts:
        status = "in the terms of REMARK, and none was found"
    yield Statement(f"{side}. No cut-off was prespecified, {status}.", ("remark",))
