"""The result of a comparison of markers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.markers.options import PairOptions
from bayescut.analyses.markers.pairing import Differences, Pair
from bayescut.core.errors import Argument, InputError, choose
from bayescut.core.summary import Result, Statement, Summary, plain
from bayescut.core.types import FilePath
from bayescut.display.text import marker_wording
from bayescut.engine.records import Metric
from bayescut.io.columns import spelling
from bayescut.io.records import Rows
from bayescut.outcomes.binary.band import RocBand, roc_band

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def find_name(given: object, names: Collection[str]) -> str:
    """A marker's name, however spaced or cased, as a column's may be."""
    alike = [name for name in names if spelling(name) == spelling(str(given))]
    return alike[0] if len(alike) == 1 else choose("marker", given, {name: name for name in names})


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MarkerComparison(Result):
    """Markers compared on the same patients, as `compare_markers` returns them.

    The measures are "auc", "partial_auc", "sensitivity", "specificity" and "youden".

    Attributes
    ----------
    results
        Each marker's `Cutpoint`, by name.
    directions
        Whether "higher" or "lower" values of each count as positive in its areas.
    metrics
        By marker, then by measure.
    differences
        By pair (first, second), then by measure.
    given
        Each role's column as it was named, or `...` if it came as cells.
    """

    results: Mapping[str, Cutpoint]
    directions: Mapping[str, str]
    metrics: Mapping[str, Mapping[str, Metric]]
    differences: Mapping[Pair, Differences]
    options: PairOptions
    given: Mapping[str, Any]

    def difference(self, first: str, second: str) -> Differences:
        """The `first` marker's figures less the `second`'s, by measure."""
        first, second = (find_name(name, self.results) for name in (first, second))
        if (first, second) in self.differences:
            return self.differences[first, second]
        if (second, first) in self.differences:
            return {name: own.reversed() for name, own in self.differences[second, first].items()}
        if first == second:
            raise InputError(f"Name two different markers, not {first!r} twice.")
        raise InputError(
            f"Markers were compared only with {self.options.reference!r}. To compare every pair, "
            "leave out ", Argument("reference"), ".",
        )  # fmt: skip

    @property
    def first(self) -> Cutpoint:
        return next(iter(self.results.values()))

    @property
    def cuts(self) -> dict[str, tuple[float, ...]]:
        """Each marker's cuts, by name."""
        return {name: result.cuts for name, result in self.results.items()}

    @property
    def rows(self) -> Rows:
        """The account of rows. Each of the `results` counts its own at a detection limit."""
        return replace(self.first.rows, below_limit=0, above_limit=0)

    @property
    def p_value(self) -> float:
        """Of "all the markers have the same AUC": the least of the adjusted p-values."""
        adjusted = [own["auc"].adjusted_p_value for own in self.differences.values()]
        return float(np.fmin.reduce(adjusted))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result should know."""
        return (*marker_wording.cautions(self), *marker_wording.reading_notes(self))

    def roc(self, marker: str) -> RocBand:
        """A marker's ROC curve, with its pointwise confidence band."""
        name = find_name(marker, self.results)
        result, higher = self.results[name], self.directions[name] == "higher"
        return roc_band(result.sample, higher, result.settings.confidence_level)

    def summary(self) -> Summary:
        return marker_wording.summary(self)

    def methods(self) -> Iterator[Statement]:
        """How the markers were compared, in the words of a paper."""
        first, region = self.first, self.options.region
        side = "in the direction that made it at least 0.5"
        if first.goal.direction != "auto":
            side = f"with {first.goal.direction} values positive"
        design = ""
        if not first.sample.is_simple:
            design = ", with variances from the totals of weighted rows or clusters and Student's t"
        yield Statement(
            f"Each area under the ROC curve (AUC) was taken {side}, and AUCs were compared by the "
            f"paired test of DeLong and colleagues{design}.",
            ("delong",),
        )
        yield Statement(
            f"The partial AUC is the area where {region.metric} is at least {region.at_least:g}, "
            "not standardised; its variance came in the same way from each observation's influence."
        )
        if not np.isnan(next(iter(self.differences.values()))["youden"].p_value):
            yield Statement(
                "For differences in sensitivity, specificity and the Youden index, the markers "
                "shared their resamples and every cut-off was chosen again in each; the interval "
                "spans those, from the resampled standard error, around the apparent and the "
                "validated difference."
            )
        if len(self.differences) > 1:
            pairs = f"{len(self.differences)} pairs of markers"
            text = f"For each measure, p-values were adjusted over the {pairs} by Holm's method"
            yield Statement(f"{text}; intervals were not adjusted.", ("holm",))

    def to_dict(self) -> dict[str, Any]:
        first, follow_up = self.first, self.first.marker.follow_up
        markers = {
            name: result.to_dict()
            | {"area_direction": self.directions[name], "compared": self.metrics[name]}
            for name, result in self.results.items()
        }
        pairs = [{"first": a, "second": b, **own} for (a, b), own in self.differences.items()]
        content: dict[str, Any] = plain(
            {
                "markers": markers,
                "differences": pairs,
                "p_value": self.p_value,
                "partial_auc": self.options.region,
                "outcome": first.marker.outcome,
                "positive": first.marker.positive,
                "negative": first.marker.negative,
                "settings": first.settings.arguments() | vars(self.options),
                "rows": self.rows,
                "notes": self.notes,
            }
            | ({"follow_up": follow_up.given} if follow_up else {})
        )
        return content

    def plot(
        self, ax: "Axes | None" = None, *, kind: str = "roc", label: str | None = None
    ) -> "Axes":
        """Draw the ROC curves with their bands and cuts, or with "differences" the intervals."""
        from bayescut.display.plots.markers import draw_markers

        return draw_markers(self, ax, kind, label)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.display.report.markers import write_markers_report

        write_markers_report(self, path)
