"""The result of a panel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from bayescut.analyses.binary.decision import DecisionCurve
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.panel.folds import FoldedRows
from bayescut.analyses.panel.options import PanelSettings
from bayescut.analyses.panel.performance import Gain
from bayescut.core.summary import Result, Summary, plain
from bayescut.core.types import FilePath, Floats
from bayescut.display.text import panel_wording
from bayescut.engine.records import Metric
from bayescut.io.records import Rows
from bayescut.outcomes.binary.performance import Confusion
from bayescut.rules.formula import Formula
from bayescut.rules.panel import PanelRule

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class PanelMember:
    """A marker in the score.

    Attributes
    ----------
    term, coefficient
        As in the formula, such as "log(CRP)", with the exact number that multiplies it.
    per_sd
        The coefficient for one standard deviation of the term, by which markers can be compared.
    auc
        Its apparent AUC by itself, with higher values positive.
    chosen
        The share of the folds that chose it too.
    """

    marker: str
    term: str
    coefficient: float
    per_sd: float
    auc: float
    chosen: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MarkerPanel(Result):
    """A score from several markers, with its cut.

    Attributes
    ----------
    rule
        The formula and the cut. It prints, scores and predicts new rows, and saves.
    gain
        In AUC, over the base markers or else the best single one.
    members
        The markers in the score, from the weightiest.
    penalty
        The ridge penalty: the inverse prior variance of a coefficient `per_sd`.
    n_candidates, skipped
        How many markers the members were chosen from, and why any other column was no candidate.
    on_score
        The score as a marker. Its metrics and p-value are the panel's, and all else is apparent.
    given
        The arguments, as a report may state them.
    """

    rule: PanelRule
    gain: Gain
    members: tuple[PanelMember, ...]
    penalty: float
    n_candidates: int
    skipped: Mapping[str, str]
    on_score: Cutpoint
    held_out: FoldedRows
    settings: PanelSettings
    given: Mapping[str, Any]

    @property
    def formula(self) -> Formula:
        return self.rule.formula

    @property
    def cuts(self) -> tuple[float, ...]:
        """The cut on the score; empty where there is none, and `reason` then says why."""
        return self.rule.cuts

    @property
    def cut(self) -> float:
        """The cut on the score. Raises `InputError` where there is none."""
        return self.on_score.cut

    @property
    def reason(self) -> str | None:
        return self.on_score.reason

    @property
    def metrics(self) -> Mapping[str, Metric]:
        """As a cutpoint's, but each interval is around the validated figure alone."""
        return self.on_score.metrics

    @property
    def p_value(self) -> float:
        """Of "the score's AUC on new rows is a half"."""
        return self.on_score.p_value

    @property
    def separates(self) -> bool:
        return self.on_score.separates

    @property
    def confusion(self) -> Confusion:
        """The 2x2 table of the rule on the rows that made it."""
        return self.on_score.confusion

    @property
    def scores(self) -> Floats:
        """The score of each row used."""
        return self.on_score.marker.values

    @property
    def rows(self) -> Rows:
        return self.on_score.rows

    @property
    def notes(self) -> tuple[str, ...]:
        return (*panel_wording.cautions(self), *panel_wording.reading_notes(self))

    def decision_curve(self, thresholds: Sequence[float] | None = None) -> DecisionCurve:
        """The net benefit of the rule, by its validated rates: see `Cutpoint.decision_curve`."""
        return self.on_score.decision_curve(thresholds)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each new row: see `PanelRule.predict`."""
        return self.rule.predict(X)

    def save(self, path: FilePath) -> None:
        """Write the rule and these figures as JSON, for `bayescut.load` and `bayescut apply`."""
        self.rule.save(path)

    def summary(self) -> Summary:
        return panel_wording.summary(self)

    def to_dict(self) -> dict[str, Any]:
        own, held, marker = self.on_score, self.held_out, self.on_score.marker
        names = "cuts", "reason", "p_value", "metrics", "gain", "confusion", "members", "penalty"
        content = {
            "rule": str(self.rule),
            "formula": str(self.formula),
            "intercept": self.formula.intercept,
            **{name: getattr(self, name) for name in (*names, "n_candidates", "skipped")},
            **{name: getattr(marker, name) for name in ("outcome", "positive", "negative")},
            "folds": {"count": held.n_folds, "rounds": held.n_repeats},
            "settings": self.settings.arguments(),
            "columns": marker.weighting.names,
            "sizes": own.study.sizes,
            "rows": self.rows,
            "notes": self.notes,
        }
        follow_up = {"follow_up": marker.follow_up.given} if marker.follow_up else {}
        return dict(plain(content | follow_up))

    def plot(
        self, ax: "Axes | None" = None, *, kind: str = "roc", label: str | None = None
    ) -> "Axes":
        """Draw the held-out "roc" curves, the "coefficients", or the score's "densities"."""
        from bayescut.display.plots.panel import draw_panel

        return draw_panel(self, ax, kind, label)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.display.report.page import write_report
        from bayescut.display.report.panel import panel_page

        write_report(lambda: panel_page(self), path, *self.rule.sources)
