"""A cutpoint in each subgroup, and whether the cuts differ; or one stated rule in each."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import scipy

from bayescut.analyses.base import RuleResult
from bayescut.analyses.settings import Settings
from bayescut.analyses.worded import WordedResult
from bayescut.core.errors import InputError
from bayescut.core.progress import track
from bayescut.core.summary import Result, Statement, Summary, Table, p_cell, p_text, plain
from bayescut.core.types import Bools, Floats, Interval, Label
from bayescut.display.text import accuracy_tables, wording
from bayescut.engine.bootstrap import percentile_interval
from bayescut.engine.feature import SortedFeature
from bayescut.engine.multiplicity import holm
from bayescut.engine.plans import Units
from bayescut.engine.records import is_significant
from bayescut.outcomes.binary.table import ratio
from bayescut.rules.printing import class_text, written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Analysed = TypeVar("Analysed", bound=RuleResult)
_DRAWS_FOR_A_TAIL = 100


@dataclass(frozen=True)
class Difference:
    """The difference between the cuts of two subgroups.

    Attributes
    ----------
    first, second
        The two groups' labels.
    cut
        Which of their rules' cuts is compared, counted from 0.
    difference, interval
        The first group's cut minus the second's, with its confidence interval. For a whole-number
        score, each cut is first rounded up, as it is printed.
    p_value, adjusted_p_value
        The two-sided p-value, and that by Holm's correction over all the differences.
    """

    first: Label
    second: Label
    cut: int
    difference: float
    interval: Interval
    p_value: float
    adjusted_p_value: float


@dataclass(frozen=True, repr=False, eq=False)
class Subgroups(Result):
    """The analysis repeated in each group of `by`: a result's `subgroups`.

    Two groups' cuts are compared only if the marker is associated with the outcome in both, and
    their rules have the same direction and number of cuts. Cuts found in noise differ by chance.

    Attributes
    ----------
    by
        The name of the column of groups.
    results
        Each group's result, by its label.
    skipped
        Why any group could not be analysed, by its label.
    differences
        A `Difference` for each pair of cuts that was compared.

    Examples
    --------
    >>> import numpy as np
    >>> import bayescut as bc
    >>> rng = np.random.default_rng(0)
    >>> ill = np.arange(400) % 2
    >>> x = rng.normal(2 * ill)
    >>> site = np.repeat(["a", "b"], 200)
    >>> found = bc.cutpoint(x + 3 * (site == "b"), ill, by=site).subgroups
    >>> [round(result.cut) for result in found.results.values()], found.p_value < 0.01
    ([1, 4], True)
    """

    by: str
    results: Mapping[Label, RuleResult]
    skipped: Mapping[Label, str]
    differences: tuple[Difference, ...]

    @property
    def p_value(self) -> float:
        """The least adjusted p-value: a test that all compared cuts are equal. It may be NaN."""
        return float(np.fmin.reduce([np.nan, *(d.adjusted_p_value for d in self.differences)]))

    def summary(self) -> Summary:
        parts: list[str | Table] = []
        headline = f"Subgroups by {self.by}: the difference between their cuts was not tested."
        if self.results and not any(found.separates for found in self.results.values()):
            headline = f"Subgroups by {self.by}: no evidence of a cut in any, so none are compared."
        if self.results:
            first = next(iter(self.results.values()))
            parts += first.tabulated(self.by, self.results)
            if not isinstance(first, WordedResult):  # whose own table has the counts and intervals
                parts.append(accuracy_tables.groups_table(self.by, self.results))
            if self.differences:
                parts.append(self._differences_table(first))
            if not np.isnan(self.p_value):
                differ = is_significant(self.p_value, first.settings.confidence_level)
                verdict = "the cuts differ" if differ else "no evidence that the cuts differ"
                headline = f"Subgroups by {self.by}: {verdict} ({p_text(self.p_value)})."
        compared = {label for d in self.differences for label in (d.first, d.second)}
        notes = self.skipped_notes()
        for label, found in self.results.items():
            name = class_text(self.by, label)
            if not found.separates:
                notes.append(f"In {name}: {found.evidence} Do not rely on a cut there.")
            elif len(self.results) > 1 and label not in compared:
                notes.append(f"No other group has evidence of a cut of the same shape as {name}.")
            notes += [f"In {name}: {caution}" for caution in found.doubts]
        return Summary(headline, [*parts, " ".join(notes)] if notes else parts)

    def skipped_notes(self) -> list[str]:
        return [
            f"{class_text(self.by, label)} was not analysed. {reason}"
            for label, reason in self.skipped.items()
        ]

    def methods(self) -> Iterator[Statement]:
        if self.results:
            groups = ", ".join(map(str, self.results))
            yield Statement(f"The analysis was repeated in subgroups of {self.by} ({groups}).")
        for label, reason in self.skipped.items():
            name = class_text(self.by, label)
            why = reason.partition(". ")[0].removesuffix(".")  # a remedy may follow the cause
            yield Statement(f"The subgroup {name} could not be analysed ({why}).")
        if not np.isnan(self.p_value):
            is_shared = any(found.study.units for found in self.results.values())
            drawn = "resamples of the same clusters" if is_shared else "independent resamples"
            yield Statement(
                "Where the marker was associated with the outcome in both of two subgroups, their "
                f"cut-offs were compared by the differences between {drawn}, with Holm's "
                "correction.",
                ("holm",),
            )

    def _differences_table(self, like: RuleResult) -> Table:
        def text(value: float) -> str:
            return written(value, -np.inf, np.inf, min(like.sample.spread, abs(value) or 1))

        return Table(
            ["Groups", "Difference", wording.level_text(like), "Holm's p"],
            [
                [
                    f"{d.first} - {d.second}"
                    + (f", cut {d.cut + 1}" if len(self.results[d.first].cuts) > 1 else ""),
                    text(d.difference),
                    "-" if np.isnan(d.p_value) else " to ".join(map(text, d.interval)),
                    p_cell(d.adjusted_p_value),
                ]
                for d in self.differences
            ],
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"p_value": plain(self.p_value)}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each group's cut, or a stated rule's leading metrics, with intervals."""
        from bayescut.display.plots.side_by_side import draw_subgroups

        return draw_subgroups(self, ax, label=label)


@dataclass(frozen=True, repr=False, eq=False)
class StatedSubgroups(Subgroups):
    """One stated rule, measured in each group. Its cuts are the same, so none are compared."""

    def summary(self) -> Summary:
        parts = [accuracy_tables.groups_table(self.by, self.results)] if self.results else []
        notes = self.skipped_notes() + [
            f"In {class_text(self.by, label)}: {caution}"
            for label, found in self.results.items()
            for caution in found.doubts
        ]
        headline = f"Subgroups by {self.by}: the same rule in each."
        return Summary(headline, [*parts, " ".join(notes)] if notes else parts)


def with_subgroups(result: Analysed, settings: Settings) -> Analysed:
    """A search's result, with the same search in each group if the rows have groups."""
    if result.marker.by is None:
        return result
    settings = settings.for_rows(result.study.observations)
    units = _shared_units(result.study, settings.rng)

    def search(code: int, study: SortedFeature, members: Bools) -> RuleResult:
        study = replace(study, units=units and replace(units, of_row=units.of_row[members]))
        # With a seed of its own, a group's resamples depend on another's only by shared clusters.
        return result.repeated(study, replace(settings, rng=settings.rng + 1 + code))

    results, skipped = _in_each_group(result.study, search)
    supported = [(label, own) for label, own in results.items() if own.separates]
    found = [d for pair in combinations(supported, 2) for d in _differences(*pair)]
    subgroups = Subgroups(result.marker.by, results, skipped, _with_holm(found))
    return replace(result, subgroups=subgroups)


def with_stated_subgroups(result: Analysed) -> Analysed:
    """A stated rule's result, with the same rule in each group if the rows have groups."""
    reassess = result.reassess
    if result.marker.by is None or reassess is None:
        return result
    found = _in_each_group(result.study, lambda _, study, __: reassess(study))
    return replace(result, subgroups=StatedSubgroups(result.marker.by, *found, ()))


def _in_each_group(
    whole: SortedFeature, analyse: Callable[[int, SortedFeature, Bools], RuleResult]
) -> tuple[dict[Label, RuleResult], dict[Label, str]]:
    """The result of each group, from its code, study and rows; and why any has none."""
    results, skipped, labels = {}, {}, whole.marker.group_labels
    for code, label in track(enumerate(labels), len(labels), "Subgroups"):
        members = np.asarray(whole.marker.groups) == code
        try:
            results[label] = analyse(code, whole.of_rows(members), members)
        except InputError as error:
            skipped[label] = str(error)
    return results, skipped


def _shared_units(whole: SortedFeature, seed: int) -> Units | None:
    """The whole study's units, if a cluster lies in several groups, as a patient's two eyes may."""
    design, groups = whole.sample.design, np.asarray(whole.marker.groups)
    if design is None or not design.is_clustered:
        return None
    pairs = np.unique(design.clusters * len(whole.marker.group_labels) + groups[design.rows])
    return Units.of(design, seed) if len(pairs) > design.n_clusters else None


def _differences(
    first: tuple[Label, RuleResult], second: tuple[Label, RuleResult]
) -> list[Difference]:
    (label, one), (other_label, other) = first, second
    if one.rule.calls != other.rule.calls:
        return []
    found = []
    as_ruled = np.ceil if one.study.is_whole and other.study.is_whole else np.asarray
    for index, cuts in enumerate(zip(one.cuts, other.cuts, strict=True)):
        difference, draws = float(np.subtract(*as_ruled(cuts))), np.empty(0)
        if one.resamples and other.resamples:
            # A draw beyond the rows counts at their end, so that two such draws do not differ.
            ends = [own.sample.tally.values[[0, -1]] for own in (one, other)]
            pair = np.array([one.resamples.draws[:, index], other.resamples.draws[:, index]])
            draws = np.subtract(*as_ruled(pair.clip(np.min(ends), np.max(ends))))
            draws = draws[~np.isnan(draws)]
        p = _p_value(difference, draws)
        low, high = percentile_interval(draws, difference, one.settings.confidence_level)
        lows, highs = zip(one.sample.gap(cuts[0]), other.sample.gap(cuts[1]), strict=True)
        if len(draws) and max(lows) < min(highs):
            # One cut would sort both groups as their own do: the rows cannot tell the two apart.
            p, low, high = 1.0, min(low, 0.0), max(high, 0.0)
        found.append(Difference(label, other_label, index, difference, (low, high), p, p))
    return found


def _p_value(difference: float, draws: Floats) -> float:
    """Twice the share of the resampled differences that lie past zero.

    Where none does, Student's tail takes over, down to the square of what counting gives. Counting
    alone stops at 2 / resamples, which after Holm's adjustment would leave no difference among
    eight groups significant, however large.
    """
    if not len(draws):
        return np.nan
    beyond = int(np.sum(draws * np.sign(difference) <= 0))
    counted = min(2 * (beyond + 1) / (len(draws) + 1), 1.0)
    if beyond or len(draws) < _DRAWS_FOR_A_TAIL:
        return counted
    distance = ratio(min(abs(difference), abs(draws.mean())), draws.std(ddof=1))
    return min(counted, max(2 * float(scipy.special.stdtr(len(draws) - 1, -distance)), counted**2))


def _with_holm(found: list[Difference]) -> tuple[Difference, ...]:
    adjusted = holm(np.array([difference.p_value for difference in found]))
    return tuple(
        replace(d, adjusted_p_value=float(a)) for d, a in zip(found, adjusted, strict=True)
    )
