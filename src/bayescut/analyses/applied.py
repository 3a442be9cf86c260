"""A table that a saved rule or model has classified, and any validation on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from bayescut.boundaries.models.base import Model
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import FilePath, Label
from bayescut.io.columns import is_pandas
from bayescut.io.datatable import DataTable
from bayescut.io.records import Rows
from bayescut.io.writing import as_polars, write_table
from bayescut.rules.panel import PanelRule
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.analyses.replication import Replication

Frozen: TypeAlias = Rule | PanelRule | Model


def rule_of(classifier: Frozen) -> Rule | None:
    """The rule itself, or that on a panel's score. A model has none."""
    if isinstance(classifier, PanelRule):
        return classifier.on_score
    return classifier if isinstance(classifier, Rule) else None


@dataclass(frozen=True, repr=False, eq=False)
class Applied(Result):
    """A table with the class predicted for each row.

    Attributes
    ----------
    column
        The name of the new column.
    counts
        How many rows each class got.
    rows
        `used` counts the rows classified, and `dropped` says why the others were not.
    validation
        The performance against known labels, if they were given: for a rule, what `assess` gives.
    arguments
        Those of `apply`, as a report may state them.
    """

    classifier: Frozen
    features: tuple[str, ...]
    column: str
    counts: Mapping[Label, int]
    rows: Rows
    validation: Any
    notes: tuple[str, ...]
    output: DataTable
    inputs: tuple[Path | None, ...]
    given: DataTable
    arguments: Mapping[str, Any]

    @property
    def rule(self) -> Rule | None:
        return rule_of(self.classifier)

    @property
    def panel(self) -> PanelRule | None:
        return self.classifier if isinstance(self.classifier, PanelRule) else None

    @cached_property
    def replication(self) -> "Replication | None":
        """A validated rule's figures, beside those that it was saved with."""
        if self.rule is None or self.validation is None:
            return None
        from bayescut.analyses.replication import Replication

        return Replication.of(self.rule, self.validation)

    @property
    def table(self) -> Any:
        """Every row and column of the input, then the new ones. A text file's cells stay text.

        A pandas frame gives a pandas frame, with its index and types. Other input gives polars.
        """
        if not is_pandas(self.given.frame):
            return as_polars(self.output)
        new = self.output.columns(range(len(self.given.names), len(self.output.names)))
        return self.given.frame.assign(**{column.name: column.cells.to_list() for column in new})

    def save(self, path: FilePath) -> None:
        """Write the table as CSV, TSV or Parquet."""
        write_table(self.output, path, self.inputs)

    def summary(self) -> Summary:
        what = self.rule or f"model of {listing(self.features)}"
        counts = [(str(label), f"{n:,}") for label, n in self.counts.items()]
        counts += [(f"none: {why}", f"{n:,}") for why, n in self.rows.dropped.items()]
        parts: list[str | Table] = []
        if panel := self.panel:
            from bayescut.display.text.panel_wording import terms_text

            parts += filter(None, [panel.definition, " ".join(terms_text(panel.formula))])
        parts += [Table((self.column, "rows"), counts), *self.notes]
        if self.validation is not None:
            said = {str(what), f"Rule: {what}.", *self.notes}
            parts += [
                own for own in self._validation() if isinstance(own, Table) or own not in said
            ]
        return Summary(f"Classified {self.rows.used:,} of {self.rows.read:,} rows: {what}", parts)

    def _validation(self) -> list[str | Table]:
        """Its summary, in which both studies' figures take the place of its own table of them."""
        summary, both = self.validation.summary(), self.replication
        parts: list[str | Table] = [summary.headline, *summary.parts]
        if both is None:
            return parts
        if both.development is None:
            return [*parts, both.summary().headline]
        is_own = [isinstance(own, Table) and own.header[1] == "Estimate" for own in parts]
        at = is_own.index(True) if any(is_own) else len(parts)
        return [*parts[:at], *both.summary().parts, *parts[at + 1 :]]

    def to_dict(self) -> dict[str, Any]:
        rule = self.panel or self.rule
        names = ("features", "column", "counts", "rows", "validation", "replication", "notes")
        content = {name: getattr(self, name) for name in names}
        return dict(plain({"rule": rule, "cuts": rule and rule.cuts, **content}))

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw a validated rule's main metrics beside those of its development."""
        return self._validated("plot").plot(ax, label=label)

    def report(self, path: FilePath) -> None:
        """Write the report of a rule's validation: one HTML file that needs no network."""
        from bayescut.display.report.page import write_report
        from bayescut.display.report.validation import validation_page

        both = self._validated("report")
        write_report(lambda: validation_page(self, both), path, *self.inputs)

    def _validated(self, what: str) -> "Replication":
        if self.rule is None:
            raise InputError(f"A model's validation has no {what}. Leave it out, or use a rule.")
        if self.replication is None:
            raise InputError(
                f"A {what} is of a validation. Give the labels as ", Argument("y"), "."
            )
        return self.replication
