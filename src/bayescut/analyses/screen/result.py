"""What a screen found."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.base import RuleResult
from bayescut.analyses.binary.checks import ObservedOptimum, observed_optimum, shape_check
from bayescut.analyses.binary.estimation import estimate_of
from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.leaders import Leader
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.passes import RuleMaker
from bayescut.analyses.screen.scan import Scan, rule_parts
from bayescut.analyses.screen.winner import First, Winner
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import FilePath, Label
from bayescut.display.text import screen_wording
from bayescut.display.text.screen_terms import condition_of
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Choice
from bayescut.io.frames import as_frame
from bayescut.io.records import Rows
from bayescut.io.writing import write_table
from bayescut.outcomes.binary.shape import ShapeCheck
from bayescut.outcomes.binary.study import Study
from bayescut.rules.printing import number_text, recorded_decimals, written
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Screened(Result):
    """The features from best to worst, as `screen` returns them.

    Attributes
    ----------
    columns
        The `table` as NumPy arrays, by name.
    winner
        The best feature, with its `rule` and its `validated` figures, which allow for its choice.
    skipped
        Why any feature was left out, by its name.
    reasons
        Why any feature has no cut, by its name.
    analyses
        The full analysis of each of the `top` features.
    rows
        How many rows were read and used, and why any were left out.
    study
        The rows of the first feature.
    given, library
        The data's arguments as a report may state them, and the library of the caller's frame.
    """

    columns: Mapping[str, NDArray[Any]]
    records: Scan
    make_rule: RuleMaker
    cohort: Cohort
    study: SortedFeature
    skipped: Mapping[str, str]
    reasons: Mapping[str, str]
    winner: First
    leaders: tuple[Any, ...]
    outcome: str
    positive: Label
    negative: Label
    rows: Rows
    options: ScreenSettings
    given: Mapping[str, Any]
    library: str
    grades: Mapping[str, tuple[str, ...]]
    sources: tuple[Path, ...]
    notes: tuple[str, ...]
    analyses: Mapping[str, RuleResult]

    @cached_property
    def table(self) -> Any:
        """A row for each feature, in a frame of the caller's kind: polars for arrays and files."""
        return as_frame(self.columns, self.library)

    @property
    def n_features(self) -> int:
        return len(self.columns["feature"])

    @cached_property
    def discoveries(self) -> tuple[str, ...]:
        """The features whose q-value is at most `fdr`, best first."""
        return tuple(self.columns["feature"][self.columns["discovery"]].tolist())

    @property
    def headline(self) -> str:
        return screen_wording.headline(self)

    def ranking(self, count: int) -> Table:
        """The first rows of the table, formatted."""
        return screen_wording.ranking(self, count)

    def rule_at(self, rank: int) -> Rule:
        """The rule of the feature in this row of the table."""
        if rank < len(self.leaders):
            rule: Rule = self.leaders[rank].rule
            return rule
        record, name = self.records[rank], self.columns["feature"][rank]
        rule = self.make_rule(*rule_parts(record))
        printed = tuple(map(_printed, rule.cuts, record["low"], record["high"]))
        return replace(rule, feature=name, printed=printed, grades=self.grades.get(name, ()))

    @property
    def has_rule(self) -> bool:
        """Whether the winner has a rule to save."""
        return bool(self.winner.rule.cuts)

    @property
    def finding(self) -> tuple[str, str]:
        """What the discoveries do: a verb and its object."""
        return "separate", " from ".join(self.study.class_name(side) for side in (True, False))

    @property
    def heading(self) -> str:
        """Of the column that has each rule's `condition`."""
        return f"{self.study.class_name(True)} if"

    def condition(self, rule: Rule) -> str:
        return condition_of(rule)

    def summary(self) -> Summary:
        return screen_wording.summary(self)

    def to_dict(self) -> dict[str, Any]:
        names: tuple[str, ...] = ("winner", "discoveries", "skipped", "reasons", "analyses")
        names += ("outcome", "positive", "negative", "rows", "notes")
        follow_up = self.cohort.follow_up
        cells = {name: _plain_column(column) for name, column in self.columns.items()}
        return {
            "cuts": list(self.winner.rule.cuts),
            "rule": self.winner.rule.to_dict(),
            **{name: plain(getattr(self, name)) for name in names},
            "options": plain(self.options.arguments()),
            "columns": dict(self.study.marker.weighting.names),
            **({"follow_up": plain(follow_up.given)} if follow_up else {}),
            "table": [
                dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)
            ],
        }

    def save(self, path: FilePath) -> None:
        """Write the table as CSV, TSV or Parquet."""
        write_table(as_frame(self.columns), path, self.sources)

    @abstractmethod
    def winner_text(self) -> str:
        """The best rule, and what to expect of it."""

    @abstractmethod
    def remarks(self) -> Iterator[str]:
        """What else the summary says of how the cuts were found."""

    @abstractmethod
    def plot(
        self, ax: "Axes | None" = None, *, count: int | None = None, label: str | None = None
    ) -> "Axes": ...

    @abstractmethod
    def plot_top(self, figure: "Figure | None" = None) -> "Figure": ...

    @abstractmethod
    def report(self, path: FilePath) -> None: ...


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Screening(Screened):
    """A screen of two classes. It has the attributes of `Screened`, and the first's `choice`."""

    study: Study
    choice: Choice
    winner: Winner
    leaders: tuple[Leader, ...]

    @cached_property
    def observed(self) -> ObservedOptimum | None:
        """The first feature's best cut on the rows themselves, if its rule came from a fit."""
        rule = self.winner.rule
        return observed_optimum(self.study, self.options, rule) if rule.cuts else None

    @cached_property
    def shape(self) -> ShapeCheck | None:
        """The test, for the first feature, of any shape that the method assumes."""
        if self.observed is None:
            return None
        fit = estimate_of(self.study, self.options.goal(self.study), self.options).fit
        return shape_check(self.study, self.options, fit)

    def winner_text(self) -> str:
        return screen_wording.winner_text(self)

    def remarks(self) -> Iterator[str]:
        return screen_wording.remarks(self)

    def to_dict(self) -> dict[str, Any]:
        own = {"observed": self.observed, "shape": self.shape, "sizes": self.study.sizes}
        return super().to_dict() | dict(plain(own))

    def plot(
        self, ax: "Axes | None" = None, *, count: int | None = None, label: str | None = None
    ) -> "Axes":
        """Draw the Youden index of the best `count` features, with their q-values.

        By default these are all the discoveries, up to 100, and at least 20 features.
        """
        from bayescut.display.plots.screening import plot_ranking

        return plot_ranking(self, ax, count, label)

    def plot_top(self, figure: "Figure | None" = None) -> "Figure":
        """Draw a grid of the best twelve features: each class's histogram, and the cut."""
        from bayescut.display.plots.screening import plot_leaders

        return plot_leaders(self, figure)

    def report(self, path: FilePath) -> None:
        """Write one HTML file that needs no network."""
        from bayescut.display.report.screening import write_report

        write_report(self, path)


def _printed(cut: float, low: float, high: float) -> str:
    """A cut in few digits, from its gap alone."""
    text = written(cut, low, high, np.inf, decimals=recorded_decimals(np.array([low, high])))
    is_past_limit = cut == np.nextafter(low, high)
    return min(text, f">{number_text(low)}", key=len) if is_past_limit else text


def _plain_column(column: NDArray[Any]) -> list[Any]:
    has_gaps = column.dtype.kind == "f" and np.isnan(column).any()
    cells: list[Any] = plain(column) if has_gaps else column.tolist()
    return cells
