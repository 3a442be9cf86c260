"""What every result with a rule on one feature has, whatever its outcome."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

from bayescut.analyses.recording import development_of
from bayescut.analyses.settings import AssessSettings, Settings
from bayescut.core.errors import Argument, InputError
from bayescut.core.progress import track
from bayescut.core.summary import Result, Table
from bayescut.core.types import FilePath, Interval
from bayescut.engine.bootstrap import Resamples
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Choice, Metric, Performance, Significance, Uncertainty
from bayescut.engine.sample import Sample
from bayescut.io.records import Feature, Rows
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS
from bayescut.rules.development import Deferred
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison
    from bayescut.analyses.subgroups import Subgroups
    from bayescut.analyses.views.cuts import CutViews
    from bayescut.display.report.page import Page


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RuleResult(Result):
    """What every result with a rule on one marker has, whatever the outcome.

    Print it for a summary. `to_dict` gives the same figures as plain values, `plot` draws it, and
    `report` writes a page with a methods paragraph.

    Attributes
    ----------
    rule
        The `Rule`. It prints in the marker's units, predicts, and saves with this result's figures.
    settings
        The options that were used.
    stated
        The cut or rule that `assess` was given. It is None after a search.
    selection
        How a screen chose the marker among many. It is empty if none did.
    subgroups
        The `Subgroups`, if `by` was given, and otherwise None.
    """

    methods: ClassVar[Collection[str]] = METHODS.keys()  # those that suit the outcome

    rule: Rule
    study: SortedFeature
    settings: AssessSettings
    choice: Choice
    uncertainty: Uncertainty
    # These give the `performance` at a confidence level, and the `significance`, on first use.
    measure: Callable[[float], Performance]
    test: Callable[[], Significance]
    stated: Any = None
    # For a stated rule, this measures the same rule on another study, such as a subgroup.
    reassess: "Callable[[Any], RuleResult] | None" = None
    selection: str = ""
    subgroups: "Subgroups | None" = None

    def __post_init__(self) -> None:
        parts = self.study, self.settings, self.measure, self.stated is None
        figures = Deferred(partial(development_of, *parts))
        object.__setattr__(self, "rule", self.rule.developed(figures))

    @abstractmethod
    def repeated(self, study: Any, settings: Settings) -> Self:
        """The same search, on other rows or with other settings."""

    @property
    @abstractmethod
    def may_be_chance(self) -> bool:
        """Whether the confidence interval of a searched rule's effect includes no effect."""

    @property
    def misfits(self) -> bool:
        """Whether the data reject a distribution or curve that the method assumes."""
        return False

    @property
    @abstractmethod
    def evidence(self) -> str:
        """A sentence on whether the marker, or a stated rule, is associated with the outcome."""

    @property
    @abstractmethod
    def doubts(self) -> tuple[str, ...]:
        """Reasons why the result may be less certain than it looks, as sentences."""

    @abstractmethod
    def tabulated(self, title: str, results: Mapping[Any, Self]) -> list[str | Table]:
        """A table with a line for each of some results of this kind, and any key to it."""

    def among_methods(self, results: Mapping[str, Self]) -> list[str | Table]:
        """The tables and remarks of a comparison of methods that starts with this result."""
        return self.tabulated("Method", results)

    @property
    @abstractmethod
    def views(self) -> "CutViews":
        """The numbers behind each plot."""

    @abstractmethod
    def page(self, comparison: "Comparison[Any] | None" = None) -> "Page":
        """The report. Given a `comparison` that this result leads, it shows those methods."""

    def _write_report(self, path: FilePath, comparison: "Comparison[Any] | None") -> None:
        from bayescut.display.report.page import write_report

        write_report(partial(self.page, comparison), path, *self.rule.sources, self.marker.source)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network.

        Parameters
        ----------
        path
            The file to write, ending in ".html".
        """
        self._write_report(path, None)

    def beside(
        self, methods: Sequence[Method] | None = None
    ) -> tuple[dict[str, Self], dict[str, str]]:
        """This result and the same search by other `methods`, and why any of those could not run.

        Both are by the method's name. They are empty if the rule was stated, or if a screen chose
        the marker, which the other methods' figures would not allow for.
        """
        if not isinstance(self.settings, Settings) or self.selection:
            return {}, {}
        methods = [METHODS[name] for name in self.methods] if methods is None else methods
        results, skipped = {self.choice.method: self}, {}
        others = [method for method in dict.fromkeys(methods) if method != self.settings.method]
        for method in track(others, len(others), "Methods"):
            name = repr(method) if method.name in results else method.name
            try:
                results[name] = self.repeated(self.study, replace(self.settings, method=method))
            except InputError as error:
                skipped[name] = str(error)
        return results, skipped

    @property
    def cuts(self) -> tuple[float, ...]:
        """The cuts, in ascending order. If there are none, `reason` says why."""
        return self.rule.cuts

    @property
    def cut(self) -> float:
        """The one cut. Raises `InputError` where there are none or several."""
        if not self.cuts:
            raise InputError(f"There is no cut. {self.reason} `.cuts` is empty in this case.")
        if len(self.cuts) > 1:
            raise InputError(
                f"The rule has {len(self.cuts)} cuts ({self.rule}). Read `.cuts`, or give ",
                Argument("max_cuts", 1),
                ".",
            )
        return self.cuts[0]

    @property
    def intervals(self) -> tuple[Interval, ...]:
        """The confidence interval (low, high) of each cut. It is NaN without resamples."""
        return self.uncertainty.intervals

    @property
    def resamples(self) -> Resamples | None:
        """The cuts that the bootstrap resamples gave, or None if none were drawn."""
        return self.uncertainty.resamples

    @property
    def reason(self) -> str | None:
        """Why there is no cut; None where there is one."""
        return self.choice.reason

    @property
    def marker(self) -> Feature:
        return self.study.marker

    @property
    def sample(self) -> Sample:
        return self.study.sample

    @property
    def rows(self) -> Rows:
        """How many rows were read and used, and why any were left out."""
        return self.marker.rows

    @cached_property
    def performance(self) -> Performance:
        return self.measure(self.settings.confidence_level)

    @property
    def metrics(self) -> Mapping[str, Metric]:
        """Each `Metric` of the rule, by name.

        Two classes have those of the 2x2 table, such as "sensitivity", with "auc" and any "cost".
        The other results list their own.
        """
        return self.performance.metrics

    @cached_property
    def significance(self) -> Significance:
        return self.test()

    @property
    def p_value(self) -> float:
        """The p-value of no association between the marker and the outcome.

        After a search it allows for all the cuts that were tried. For a stated rule, it tests that
        rule's groups alone.
        """
        return self.significance.p_value

    @property
    def separates(self) -> bool:
        """Whether `p_value` is significant: at most one minus the confidence level."""
        return self.significance.is_significant

    def _common_dict(self) -> dict[str, Any]:
        """What `to_dict` opens with."""
        return {
            "rule": str(self.rule),
            "cuts": self.cuts,
            "direction": self.rule.direction,
            "intervals": self.intervals,
            "reason": self.reason,
            "p_value": self.p_value,
            "metrics": self.metrics,
        }

    def _resample_counts(self) -> dict[str, int] | None:
        keys = "count", "no_cut", "other_shape"
        return {key: getattr(self.resamples, key) for key in keys} if self.resamples else None
