"""Stated cuts read as ordered bands, each with its likelihood ratio."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from bayescut.analyses.binary.result import Cutpoint
from bayescut.core.summary import Result, Statement, Summary, Table, plain
from bayescut.core.types import FilePath, Interval, Label
from bayescut.display.text import accuracy_tables, cutpoint_wording, wording
from bayescut.io.records import Rows
from bayescut.outcomes.binary.intervals import clopper_pearson, metric_intervals, two_sided_z
from bayescut.outcomes.binary.performance import rule_table
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class ValueBand:
    """One range of a marker's values, and what a result in it says of the class.

    Attributes
    ----------
    region
        Such as ">= 100 and < 126".
    positives, negatives
        The numbers of patients in it, without any sampling weights.
    likelihood_ratio, likelihood_ratio_interval
        The proportion of all positives that lie in it over that of all negatives, with its
        confidence interval.
    probability, probability_interval
        The probability of the positive class in it, at any stated prevalence, with its interval.
    """

    region: str
    positives: int
    negatives: int
    likelihood_ratio: float
    likelihood_ratio_interval: Interval
    probability: float
    probability_interval: Interval


def bands_of(rule: Rule, like: Cutpoint) -> tuple[ValueBand, ...]:
    """A rule's regions on a result's rows, from the lowest, with its cuts taken as fixed.

    A band's likelihood ratio and probability are the LR+ and the PPV of calling it alone positive.
    """
    level, bands = like.settings.confidence_level, []
    counts = like.sample.unweighted.masses_between(rule.cuts).T.tolist()
    for index, (negatives, positives) in enumerate(counts):
        alone = Rule(rule.cuts[max(index - 1, 0) : index + 1], low_is_positive=index == 0)
        table = rule_table(alone, like.sample, like.goal, level)
        found = metric_intervals(table, ["lr_positive", "ppv"], two_sided_z(level), clopper_pearson)
        ratio, share = ((float(low), float(high)) for low, high in found.values())
        figures = float(table.lr_positive), ratio, float(table.ppv), share
        bands.append(
            ValueBand(accuracy_tables.region_text(rule, index), positives, negatives, *figures)
        )
    return tuple(bands)


@dataclass(frozen=True, repr=False, eq=False)
class Bands(Result):
    """The ranges between prespecified cuts, as `assess` returns them with `bands=True`.

    Attributes
    ----------
    each_cut
        A `Cutpoint` for each cut, taken as a rule by itself.

    Examples
    --------
    >>> import bayescut as bc
    >>> glucose, ill = [90, 95, 110, 130, 98, 115, 140, 150], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> found = bc.assess([100, 126], glucose, ill, bands=True)
    >>> [band.likelihood_ratio for band in found.bands]
    [0.5, 1.0, 2.0]
    """

    each_cut: tuple[Cutpoint, ...]

    @property
    def cuts(self) -> tuple[float, ...]:
        """The cuts, in ascending order."""
        return tuple(own.cut for own in self.each_cut)

    @property
    def first(self) -> Cutpoint:
        """The lowest cut's result, whose rows and settings are those of all."""
        return self.each_cut[0]

    @property
    def rows(self) -> Rows:
        return self.first.rows

    @property
    def regions(self) -> Rule:
        """A rule with every cut. Only its regions have a meaning, and not its calls."""
        printed = tuple(own.rule.printed[0] for own in self.each_cut)
        return replace(self.first.rule, cuts=self.cuts, printed=printed)

    @cached_property
    def bands(self) -> tuple[ValueBand, ...]:
        """A `ValueBand` for each range, from the lowest values."""
        return bands_of(self.regions, self.first)

    @cached_property
    def subgroups(self) -> dict[Label, "Bands"]:
        """The same bands in each group that could be analysed; empty without groups."""
        found = [own.subgroups.results for own in self.each_cut if own.subgroups]
        return {
            label: Bands(tuple(cast(Cutpoint, own[label]) for own in found))
            for label in (found[0] if found else ())
        }

    @property
    def notes(self) -> list[str]:
        """What a reader of the result should know."""
        like, notes = self.first, []
        ratios = np.array([band.likelihood_ratio for band in self.bands])
        ratios = ratios[~np.isnan(ratios)][:: -1 if like.rule.low_is_positive else 1]
        if (ratios[1:] < ratios[:-1]).any():
            way = "lower" if like.rule.low_is_positive else "higher"
            notes.append(f"The likelihood ratio does not rise with every step to a {way} band.")
        skipped = like.subgroups.skipped_notes() if like.subgroups else []
        return [*notes, *like.choice.notes, *like.study.doubts, *skipped]

    def summary(self) -> Summary:
        like = self.first
        ratios = [wording.figure(band.likelihood_ratio) for band in self.bands]
        headline = (
            f"{len(ratios)} bands of {like.marker.feature}, with likelihood ratios for "
            f"{like.study.class_name(True)} of {', '.join(ratios[:-1])} and {ratios[-1]}."
        )
        parts: list[str | Table] = [self.table(), self.cuts_table(), self.remark]
        if self.subgroups:
            rows = [[str(k), *row] for k, own in self.subgroups.items() for row in own.table().rows]
            rows = [[f"{label}: {region}", *cells] for label, region, *cells in rows]
            feature, *titles = self.table().header
            parts.append(Table([f"{like.marker.by}: {feature}", *titles], rows))
        return Summary(headline, [*parts, wording.account(like, [*self.notes, *like.marker.notes])])

    def table(self) -> Table:
        return accuracy_tables.bands_table(self.bands, self.first)

    def cuts_table(self) -> Table:
        results = {accuracy_tables.positive_side(own.rule): own for own in self.each_cut}
        return accuracy_tables.groups_table(accuracy_tables.calling(self.first), results)

    @property
    def remark(self) -> str:
        return (
            "A band's likelihood ratio is its share of the positives over its share of the "
            f"negatives. {cutpoint_wording.prevalence_text(self.first)} The intervals rest on "
            "exact binomial limits, and hold only if the cuts were not chosen from these rows."
        )

    def methods(self) -> Iterator[Statement]:
        yield Statement(
            f"The cut-offs ({', '.join(self.regions.printed)}) were stated for the analysis, and "
            "so are prespecified in the terms of STARD.",
            ("stard",),
        )
        yield Statement(accuracy_tables.BAND_RATIOS)

    def to_dict(self) -> dict[str, Any]:
        whole = self.first.to_dict()
        shared = ("feature", "outcome", "positive", "negative", "settings", "columns", "sizes")
        each_cut = [
            {"rule": str(own.rule), "confusion": own.confusion, "metrics": own.metrics}
            for own in self.each_cut
        ]
        content: dict[str, Any] = plain(
            {"cuts": self.cuts, "bands": self.bands, "each_cut": each_cut}
            | {
                name: whole[name]
                for name in (*shared, "direction", "rows", "follow_up")
                if name in whole
            }
            | {"subgroups": self.subgroups, "notes": [*self.notes, *self.first.marker.notes]}
        )
        return content

    def thresholds(self) -> Any:
        """See `Cutpoint.thresholds`."""
        return self.first.thresholds()

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each band's likelihood ratio with its interval."""
        from bayescut.display.plots.bands import draw_bands

        return draw_bands(self.bands, self.first, ax, label)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.display.report.bands import bands_page
        from bayescut.display.report.page import write_report

        write_report(partial(bands_page, self), path, self.first.marker.source)
