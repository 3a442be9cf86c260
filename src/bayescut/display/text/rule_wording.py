"""The words and tables that the summary and the report of a rule are put together from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from bayescut.core.summary import Statement, Summary, Table, p_text
from bayescut.core.types import Interval
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult

Worded = TypeVar("Worded", bound="RuleResult")


@dataclass(frozen=True)
class RuleWording(ABC, Generic[Worded]):
    """A kind of outcome fills in what is abstract here, and may add to the rest."""

    titles: ClassVar[Mapping[str, str]]  # of the metrics, the main one first
    captions: ClassVar[Mapping[str, str]]  # of the report's plots by kind; they may hold {feature}
    report_titles: ClassVar[tuple[str, str]]  # for a searched rule, and for a stated one

    result: Worded

    @property
    def subject(self) -> str:
        """What the report is of."""
        return wording.subject_text(self.result)

    @abstractmethod
    def claim(self) -> str:
        """What the test shows, if it is significant: it follows the name of the marker."""

    @abstractmethod
    def side(self, direction: str) -> str:
        """What a stated direction adds to the claim."""

    @abstractmethod
    def reversal(self) -> str:
        """What is wrong with a rule whose groups do the opposite of their names; else empty."""

    @abstractmethod
    def expectation(self) -> str:
        """What to expect of the rule, in plain words. It may be empty."""

    @abstractmethod
    def groups_table(self) -> Table: ...

    @abstractmethod
    def doubts(self) -> Iterator[str]:
        """Why the result may be less sure than it looks."""

    def findings(self) -> Iterator[str]:
        """What further tests found."""
        yield from ()

    def groups_key(self) -> str:
        """What the report says under the table of groups."""
        return ""

    def further_tables(self) -> Iterator[str | Table]:
        """What else the report shows of the groups."""
        yield from ()

    def metrics_key(self) -> str:
        """What the report says under the table of metrics."""
        return ""

    def further_methods(self) -> Iterable[Statement]:
        """The sentences of the methods paragraph that no record of the result holds."""
        return ()

    def number(self, name: str, value: float | None) -> str:
        """A metric's value."""
        return wording.figure(value)

    def span(self, name: str, interval: Interval | None) -> str:
        return " to ".join(self.number(name, end) for end in interval) if interval else "-"

    @property
    def quoted(self) -> str:
        """Which figure of a metric is the one to quote."""
        return "validated" if "validated" in self.result.performance.columns else "apparent"

    def limits(self, name: str) -> str:
        """Such as "95% CI 1.2 to 3.4"; empty where a metric has no interval."""
        interval = self.result.metrics[name].interval
        return f"{wording.level_text(self.result)} {self.span(name, interval)}" if interval else ""

    def figure_text(self, name: str) -> str:
        """A metric to quote, with its interval."""
        text = self.number(name, getattr(self.result.metrics[name], self.quoted))
        return f"{text} ({limits})" if (limits := self.limits(name)) else text

    def evidence(self) -> str:
        """Whether the marker, or a stated rule, tells anything, as a sentence."""
        result, test = self.result, self.result.significance
        claim, how = f"{test.subject} {self.claim()}", f"({p_text(test.p_value)}, {test.remark})."
        if not test.is_significant:
            direction = result.settings.direction if result.stated is None else "auto"
            side = "" if direction == "auto" else f" {self.side(direction)}"
            return f"No evidence that {claim}{side} {how}"
        if result.stated is None:
            return f"{claim} {how}"
        if reversal := self.reversal():
            return f"{reversal}: check its direction {how}"
        return f"On these rows {claim} {how}"

    def opening(self) -> tuple[str, str]:
        """The headline and the sentence after it. The rule leads only where it is supported."""
        result = self.result
        rule, found = wording.rule_with_interval(result), self.evidence()
        if not result.cuts:
            return f"No cut. {result.reason}", found
        if result.separates and not (result.stated is not None and self.reversal()):
            return rule, f"{found} {self.expectation()}".strip()
        if result.stated is not None:
            return found, f"{rule}."
        return f"{found} Do not rely on the cut.", f"The best rule for these rows: {rule}."

    @property
    def is_supported(self) -> bool:
        """Whether the rows bear the rule out."""
        result = self.result
        return (
            bool(result.cuts) and result.separates and not (result.may_be_chance or self.reversal())
        )

    @property
    def has_metrics(self) -> bool:
        return bool(self.result.cuts)

    def metrics_table(self) -> Table:
        columns = self.result.performance.columns
        return Table(
            ["", *columns.values(), wording.level_text(self.result)],
            [
                [
                    self.titles[name],
                    *(self.number(name, getattr(metric, kind)) for kind in columns),
                    self.span(name, metric.interval),
                ]
                for name, metric in self.result.metrics.items()
            ],
        )

    def facts(self) -> Iterator[tuple[str, str, str]]:
        """The few figures under a report's verdict, each (name, value, detail)."""
        result = self.result
        for name in self.main_metrics() if self.has_metrics else ():
            title = self.titles[name] + (f", {self.quoted}" if result.stated is None else "")
            value = self.number(name, getattr(result.metrics[name], self.quoted))
            yield title, value, self.limits(name)
        yield "Rows used", f"{result.study.observations:,}", self.rows_detail()

    def main_metrics(self) -> Sequence[str]:
        return [name for name in self.result.metrics if not name.startswith("intermediate")]

    def rows_detail(self) -> str:
        return ""

    def cautions(self) -> Iterator[str]:
        """What else the method found, then the doubts."""
        result = self.result
        yield from filter(None, [result.rule.caution, *result.choice.notes])
        yield from wording.ties_text(result, getattr(result, "optima", ()))
        yield from self.doubts()
        yield from wording.few_resamples_text(result)

    def settings(self) -> list[str]:
        """Sentences on the method and the criterion, then on what the figures are."""
        result = self.result
        method = f"Method: {result.choice.method}." if result.stated is None else ""
        return [method, result.choice.remark, result.performance.remark]

    def settings_text(self) -> str:
        return " ".join(filter(None, self.settings()))

    def summary(self) -> Summary:
        """What to do and how far to trust it, then the figures, and last how they were reached."""
        result, (headline, lead) = self.result, self.opening()
        parts: list[str | Table] = [lead, *self.findings(), self.groups_table()]
        parts += [self.metrics_table()] if self.has_metrics else []
        parts += filter(None, [self.settings_text()])
        if result.subgroups:
            parts += [result.subgroups.summary().headline, *result.subgroups.summary().parts]
        notes = [*self.cautions(), *result.marker.notes]
        return Summary(headline, [*parts, wording.account(result, notes)])

    @abstractmethod
    def plots(self) -> list[str]:
        """The single plots that have something to show for this result."""

    @abstractmethod
    def call_parts(self) -> tuple[Any, dict[str, Any]]:
        """For the reproducing call: `y` with its columns' names, and any options of its own."""

    @abstractmethod
    def method_description(self, other: Worded) -> str:
        """What completes "the analysis was repeated by", for the result of another method."""
