"""The words and tables that the groups of any scored outcome share."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from bayescut.core.summary import Table, p_text
from bayescut.core.types import Floats
from bayescut.display.text import wording
from bayescut.display.text.rule_wording import RuleWording
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.scored.result import ScoredResult

Scored = TypeVar("Scored", bound="ScoredResult")
SWAYED = 0.2  # outliers are mentioned if they move an effect by this proportion of the largest


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What a kind of outcome calls the parts of its search, each with the words that it follows."""

    criterion: str  # "Criterion:"
    aim: str  # "the cut-off that would maximise"
    scores: str  # "differ most in their"
    higher: str  # "which values have the"
    statistic: str  # "the largest ... statistic"
    tested: str = "Association"  # and then "was tested by"
    cites: tuple[str, ...] = ("maxstat",)
    scoring: Callable[[str], Iterable[str]] | None = None  # sentences on a method's scores

    def side(self, direction: str) -> str:
        """A phrase on which values have the higher scores."""
        if direction == "auto":
            return f"with the side that has the {self.higher} taken from the data"
        return f"with {direction} values specified as having the {self.higher}"


def amount(value: float | None, scale: float) -> str:
    """A value in an outcome's units, with the digits that resolve a hundredth of its `scale`.

    >>> amount(1234.567, 300), amount(0.04321, 0.2), amount(-1.5e-9, 1e-9), amount(None, 1)
    ('1,235', '0.043', '-1.5e-09', '-')
    """
    if value is None or math.isnan(value):
        return "-"
    size = math.floor(math.log10(scale or abs(value) or 1))
    if not -5 < size < 10:
        return f"{value:z.{max(3, 3 + math.floor(math.log10(abs(value) or scale or 1)) - size)}g}"
    return f"{value:z,.{max(2 - size, 0)}f}"


def scale_of(values: Floats) -> float:
    """A typical distance between an outcome's values, for `amount`."""
    return float(np.abs(values - np.median(values)).mean())


class GroupWording(RuleWording[Scored]):
    """The first of the `titles` is the effect that tables of several results show."""

    heading: ClassVar[str]  # of the column that says when a rule gives its positive call
    own_plots: ClassVar[Sequence[str]]  # the first needs no more than a constant marker

    @classmethod
    @abstractmethod
    def terms(cls, study: Any) -> Terms: ...

    @classmethod
    def no_cut(cls, study: Any, rule: Rule, direction: str) -> str:
        """Why a search gave no cut, though the feature allowed one."""
        if direction == "auto":
            return "The two sides of every cut do alike."
        return f"At no cut do the {direction} values have the {cls.terms(study).higher}."

    def effect_text(self) -> str:
        """The main effect as a figure states it."""
        name, result = next(iter(self.titles)), self.result
        title = self.titles[name].lower()
        text = title if result.stated is not None else f"{self.quoted} {title}"
        between = ", high over low," if len({own.label for own in result.groups}) > 2 else ""
        return f"{text}{between} {self.figure_text(name)}"

    def table_of_groups(self, rows: Sequence[Sequence[str]]) -> Table:
        """A column for each group, so that long conditions and intervals fit."""
        result, feature = self.result, self.result.marker.feature
        ranges = [own.condition.replace(f"{feature} ", "") for own in result.groups]
        first = [[feature, *ranges]] if result.cuts else []
        sizes = ["Rows", *(f"{own.rows:,}" for own in result.groups)]
        return Table(["", *(own.label for own in result.groups)], [*first, sizes, *rows])

    def counts(self) -> dict[str, int]:
        """The counts that a table of several results shows."""
        return {"Rows": self.result.study.observations}

    def conditions(self) -> str:
        rule = self.result.rule
        low = "" if rule.grey is None else f"; low if {rule.when(rule.negative)}"
        return f"{rule.condition}{low}" or "no cut"

    def rules_table(self, title: str, results: Mapping[Any, Scored]) -> Table:
        """Several results, a row each."""
        kind = "validated" if any(own.resamples for own in results.values()) else "apparent"
        level, name = wording.level_text(self.result), next(iter(self.titles))
        return Table(
            [title, *self.counts(), self.heading, level, f"{self.titles[name]}, {kind}", level],
            [
                [
                    str(label),
                    *(f"{count:,}" for count in own.words.counts().values()),
                    own.words.conditions(),
                    wording.intervals_text(own),
                    self.number(name, getattr(own.metrics[name], kind)),
                    self.span(name, own.metrics[name].interval),
                ]
                for label, own in results.items()
            ],
        )

    def findings(self) -> Iterator[str]:
        """What the test of a third group found."""
        result = self.result
        if not ((third := result.third_group) and result.cuts):
            return
        p = f"({p_text(third.p_value)}, {third.remark})"
        if third.is_significant and len(result.cuts) == 2:
            chance = ", but with no evidence for the marker as a whole that may be chance"
            yield f"Three groups do better than two {p}{'' if result.separates else chance}."
        elif len(result.cuts) == 2:
            yield f"No evidence that three groups do better than two {p}."
        elif third.is_significant or (result.sizes and result.sizes.n_groups):
            yield "No two cuts make three groups that are large enough and in the order asked for."
        else:
            yield f"There are two groups, as there is no evidence that three do better {p}."

    def instability(self) -> Iterator[str]:
        if self.result.separates and wording.is_unstable(self.result):
            many = "over a tenth of the resamples did not share it"
            yield f"The rule's direction is unstable: {many}."

    def spread_caution(self, on: str) -> Iterator[str]:
        """Where subgroups' cuts differ. `on` is what the marker has an effect on."""
        result, level = self.result, 1 - self.result.settings.confidence_level
        if result.stated is None and result.subgroups and result.subgroups.p_value <= level:
            yield (
                f"The best cut follows the spread of {result.marker.feature} in each subgroup, so "
                f"cuts can differ even where its effect on {on} is the same. To see whether one "
                "cut serves all, assess it in each subgroup."
            )

    def plots(self) -> list[str]:
        result, (lowest, highest) = self.result, self.result.sample.range
        kinds = [*self.own_plots, "statistic"] if lowest < highest else [self.own_plots[0]]
        return kinds + [own for own in ("resamples", "subgroups") if getattr(result, own)]

    def call_parts(self) -> tuple[Any, dict[str, Any]]:
        sizes = self.result.sizes
        changed = (
            {k: v for k, v in vars(sizes).items() if v != getattr(type(sizes), k)} if sizes else {}
        )
        return self.result.study.responses.given, changed

    def method_description(self, other: Scored) -> str:
        assert other.search is not None
        return other.search.method.description
