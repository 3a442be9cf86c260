"""The grey zone: one cut that rules out, one that rules in, and the rows between."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from bayescut.analyses.binary.bands import ValueBand, bands_of
from bayescut.analyses.binary.fallbacks import direction_of, with_fallbacks
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.recording import zone_development
from bayescut.analyses.settings import Settings
from bayescut.core.errors import Argument, InputError, between
from bayescut.core.summary import Result, Statement, Summary, plain
from bayescut.core.types import FilePath, Interval, Label
from bayescut.display.text import grey_wording, wording
from bayescut.outcomes.binary.bounds import Floor
from bayescut.outcomes.binary.intervals import two_sided_z, wilson
from bayescut.outcomes.binary.methods.empirical import Empirical
from bayescut.rules.development import Deferred
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.display.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class GreyZone(Result):
    """The values between a rule-out cut and a rule-in cut, where the class is left open.

    Attributes
    ----------
    rule
        Predicts each class outside the zone and "grey zone" inside it. It can be saved.
    rule_out, rule_in
        A `Cutpoint` for each cut. After a search, `rule_out` has the best observed specificity at
        the required sensitivity, and `rule_in` the best sensitivity at the required specificity.
    sensitivity, specificity
        Those requirements. They are None where the rule was stated.

    Examples
    --------
    >>> import bayescut as bc
    >>> glucose = [82, 88, 91, 95, 99, 104, 118, 101, 112, 121, 127, 135, 142, 160]
    >>> ill = [0] * 7 + [1] * 7
    >>> found = bc.cutpoint(glucose, ill, grey_zone=0.95).grey_zone
    >>> found.zone, found.rows
    ((100.0, 119.5), 4)
    """

    rule: Rule
    rule_out: Cutpoint
    rule_in: Cutpoint
    sensitivity: float | None = None
    specificity: float | None = None

    def __post_init__(self) -> None:
        if not self.rule.is_developed:
            figures = Deferred(partial(zone_development, self.rule_out.rule, self.rule_in.rule))
            object.__setattr__(self, "rule", self.rule.developed(figures))

    @property
    def wanted(self) -> tuple[float, float] | None:
        return (
            (self.sensitivity, self.specificity) if self.sensitivity and self.specificity else None
        )

    @property
    def zone(self) -> Interval | None:
        """From the lower cut to the higher; without limit on a side whose floor no cut meets.

        It is None where one cut meets both floors, so that no row is in doubt.
        """
        ends, at = (-np.inf, *self.rule.cuts, np.inf), self.rule.grey
        return None if at is None else (ends[at], ends[at + 1])

    @property
    def counts(self) -> list[list[int]]:
        """The numbers classified as negative, positive and grey: of negatives, then positives."""
        regions = self.rule_out.sample.unweighted.masses_between(self.rule.cuts)
        counts: list[list[int]] = (regions @ np.equal.outer(self.rule.calls, range(3))).tolist()
        return counts

    @property
    def rows(self) -> int:
        """The number of patients in the zone."""
        return sum(own[2] for own in self.counts)

    @property
    def share(self) -> float:
        """The proportion of patients in the zone, at the stated prevalence if there is one."""
        sample, is_grey = self.rule_out.sample, np.equal(self.rule.calls, 2)
        negative, positive = sample.masses_between(self.rule.cuts) @ is_grey / sample.sizes
        return float(negative + self.rule_out.table.prevalence * (positive - negative))

    @property
    def interval(self) -> Interval:
        """The score interval of `share`, which takes the cuts as fixed.

        At the prevalence p, n0 negatives and n1 positives count as 1 / ((1 - p)^2 / n0 + p^2 / n1)
        patients. That is n0 + n1 at the sample's own prevalence.
        """
        sample, level = self.rule_out.sample, self.rule_out.settings.confidence_level
        p, z = self.rule_out.table.prevalence, two_sided_z(level)
        rows = 1 / ((1 - p) ** 2 / sample.sizes[0] + p**2 / sample.sizes[1])
        if sample.design and not sample.is_simple:
            factors = (np.array([1 - p, p]) / sample.class_shares)[sample.design.codes]
            everyone, design = sample.design.reweighted(factors)
            regions = np.searchsorted(self.rule.cuts, sample.values, "right")
            rows = design.effective_rows(np.take(self.rule.calls, regions) == 2, everyone, level)
        low, high = (float(wilson(self.share, rows, side)) for side in (-z, z))
        return low, high

    @property
    def share_text(self) -> str:
        """The share in the zone, and what it is a share of."""
        prevalence = self.rule_out.goal.prevalence
        whole = f"a population with prevalence {prevalence:g}" if prevalence else "rows"
        return f"{wording.percent(self.share)} of {whole}"

    @cached_property
    def bands(self) -> tuple[ValueBand, ...]:
        """Each region with its likelihood ratio. The intervals take the cuts as fixed."""
        return bands_of(self.rule, self.rule_out)

    @property
    def subgroups(self) -> dict[Label, "GreyZone"]:
        """A stated rule's zone in each group that could be analysed; empty without groups."""
        if not (self.rule_out.subgroups and self.rule_in.subgroups):
            return {}
        outs, ins = self.rule_out.subgroups.results, self.rule_in.subgroups.results
        return {
            label: GreyZone(self.rule, cast(Cutpoint, out), cast(Cutpoint, ins[label]))
            for label, out in outs.items()
        }

    def summary(self) -> Summary:
        return grey_wording.summary(self)

    def methods(self) -> Iterator[Statement]:
        return grey_wording.methods(self)

    def to_dict(self) -> dict[str, Any]:
        derived = ("zone", "counts", "rows", "share", "interval", "bands", "subgroups")
        names = (*(own.name for own in fields(self)), *derived)
        return {name: plain(getattr(self, name)) for name in names}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each region's likelihood ratio with its interval."""
        from bayescut.display.plots.bands import draw_bands

        return draw_bands(self.bands, self.rule_out, ax, label)

    def page(self) -> "Page":
        """The report of a stated zone. One that was searched for is in its result's."""
        from bayescut.display.report.bands import grey_zone_page

        if self.wanted:
            raise InputError("This zone is part of a cutpoint. Write that result's report.")
        return grey_zone_page(self)

    def report(self, path: FilePath) -> None:
        """Write the `page`."""
        from bayescut.display.report.page import write_report

        write_report(self.page, path, self.rule_out.marker.source)


def grey_floors(wanted: float | tuple[float, float] | None) -> tuple[float, float] | None:
    """The sensitivity and the specificity wanted, from one number for both or a pair."""
    if wanted is None:
        return None
    floors = np.ravel(np.array(wanted, dtype=object)).tolist() * (2 if np.isscalar(wanted) else 1)
    if len(floors) != 2:
        raise InputError(
            Argument("grey_zone"), " takes one number, or a sensitivity and a specificity."
        )
    first, second = (
        1.0 if floor == 1 and floor is not True else between("grey_zone", floor, 0, 1)
        for floor in floors
    )
    return first, second


def find_grey_zone(result: Cutpoint, settings: Settings, wanted: tuple[float, float]) -> GreyZone:
    """The grey zone in the direction of a result's rule."""
    if len(result.cuts) > 1:
        raise InputError(
            f"A grey zone needs a rule with one cut, and this one has more ({result.rule}). Set ",
            Argument("max_cuts", 1),
            ".",
        )
    base = replace(settings, method=Empirical(), cost_fn=1, cost_fp=1)
    base = replace(base, direction=direction_of(result), max_cuts=1)
    floors = map(Floor, ("sensitivity", "specificity"), wanted)
    rule_out, rule_in = (
        with_fallbacks(Cutpoint.search(result.study, own), own)
        for own in (replace(base, criterion=floor) for floor in floors)
    )
    low_is_positive = base.direction == "lower"
    lower, upper = (own.rule for own in (rule_out, rule_in)[:: -1 if low_is_positive else 1])
    if lower.cuts and upper.cuts and upper.cuts <= lower.cuts:
        # Any cut between the two meets both floors: take the result's own, or the nearest to it.
        candidates = lower, upper, result.rule if result.cuts else lower
        _, rule, _ = sorted(candidates, key=lambda own: own.cuts)
    else:
        rule = replace(
            lower,
            cuts=lower.cuts + upper.cuts,
            printed=lower.printed + upper.printed,
            low_is_positive=low_is_positive == bool(lower.cuts),
            grey=len(lower.cuts),
        )
    return GreyZone(rule, rule_out, rule_in, *wanted)


def sides_of(rule: Rule) -> tuple[Rule, Rule]:
    """A rule with a grey zone as its rule-out and its rule-in rule.

    The zone is positive in the first, and negative in the second.
    """
    sides = []
    for grey in (1, 0):
        calls = [grey if call == 2 else call for call in rule.calls]
        kept = np.flatnonzero(np.diff(calls)).tolist()
        cuts, printed = tuple(rule.cuts[i] for i in kept), tuple(rule.printed[i] for i in kept)
        sides.append(
            replace(rule, cuts=cuts, printed=printed, low_is_positive=bool(calls[0]), grey=None)
        )
    return sides[0], sides[1]
