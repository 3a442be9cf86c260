"""The cuts of each scanned feature, by any method and criterion."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, filterfalse
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.binary.estimation import choice_of, estimate_of
from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.scan import FIGURES, Scan, is_usable
from bayescut.analyses.screen.sorting import FeatureValues
from bayescut.core.blocks import IN_MEMORY, blocks
from bayescut.core.errors import InputError
from bayescut.core.types import Bools
from bayescut.engine.rules import Rules
from bayescut.engine.sample import Sample
from bayescut.io.numbers import widen
from bayescut.outcomes.binary.criteria import as_criterion
from bayescut.outcomes.binary.goal import Goal
from bayescut.outcomes.binary.methods.base import Estimate, JointMethod
from bayescut.outcomes.binary.study import Study
from bayescut.outcomes.binary.table import TwoByTwo
from bayescut.rules.printing import midpoint

# Why a feature is skipped, by the argument that the refusal of its rows names.
_LACKS: dict[str | None, str] = {
    "cluster": "too few clusters",
    "horizon": "no values on rows followed to the horizon",
    "entry": "too few rows at risk early on",
}


def fits_jointly(settings: ScreenSettings) -> bool:
    """Whether many features are fitted at once: where the cuts are crossings of such a method."""
    is_crossing = Goal(1, 1, as_criterion(settings.criterion)).level is not None
    return is_crossing and isinstance(settings.method, JointMethod)


def place_cuts(
    found: Scan, values: FeatureValues, cohort: Cohort, settings: ScreenSettings
) -> NDArray[Any]:
    """Fill in the cuts. Return for each column why the method gave it none, or else None."""
    refusals, to_fit = np.full(len(found), None), is_usable(found)
    if settings.is_scanned:
        to_fit &= place_midpoints(found)
    found[[*FIGURES, "cut", "low_is_positive"]][to_fit] = (*[np.nan] * 5, False)
    block, columns = _Block(values, cohort, settings, found, refusals), np.flatnonzero(to_fit)
    if fits_jointly(settings):
        for some in blocks(len(columns), len(values), IN_MEMORY // 2):
            block.fit_jointly(columns[some].tolist())
    else:
        for column in columns.tolist():
            block.fit(column)
    return refusals


def place_midpoints(found: Scan) -> Bools:
    """Put each cut in the middle of its gap. Return the features whose gap has an infinite end."""
    with np.errstate(invalid="ignore"):
        found["cut"] = midpoint(found["low"], found["high"])
    is_endless: Bools = np.isinf(found["low"][:, 0]) | np.isinf(found["high"][:, 0])
    return is_endless


def record_cuts(record: np.void, cuts: Iterable[float], sample: Sample) -> None:
    """Fill in a feature's cuts, each with the gap between rows that it lies in."""
    for place, cut in enumerate(cuts):
        record["cut"][place] = cut
        record["low"][place], record["high"][place] = sample.gap(cut)


class _Sorted(NamedTuple):
    """A column, its rows, and those rows as the cut is chosen on them."""

    column: int
    sample: Sample
    deciding: Sample


@dataclass(frozen=True, eq=False)
class _Block:
    """Features to fit. It fills in what is `found` for each, or its entry in `refusals`."""

    values: FeatureValues
    cohort: Cohort
    settings: ScreenSettings
    found: Scan
    refusals: NDArray[Any]

    def fit(self, column: int) -> None:
        try:
            goal = self.settings.goal(study := self._study(column))
            estimate = estimate_of(study, goal, self.settings)
        except InputError as error:
            self.refusals[column] = str(error)
            return
        feature = _Sorted(column, study.sample, study.deciding(goal))
        _record(self.found, [feature], estimate.rules, goal)
        if not estimate.rules.first_cuts:
            self._explain(column, goal, estimate)

    def fit_jointly(self, columns: list[int]) -> None:
        """Fit these columns at once, and decide at once for those that have the same goal."""
        method = cast(JointMethod, self.settings.method)
        features, groups = list[_Sorted](), dict[Goal, list[int]]()
        for feature, goal in self._features(columns):
            with suppress(InputError):
                method.check(feature.deciding)
                groups.setdefault(goal, []).append(len(features))
                features.append(feature)
        for column in set(columns) - {own.column for own in features}:
            self.fit(column)  # which says why its rows are refused
        if not features:
            return
        fits = method.fit_each([own.deciding for own in features], groups.values())
        for fit, (goal, group) in zip(fits, groups.items(), strict=True):
            alike = [features[at] for at in group]
            rules, crossings = method.decide_each(fit, [own.deciding for own in alike], goal)
            _record(self.found, alike, rules, goal)
            for at in np.flatnonzero(rules.n_cuts == 0):
                no_cut = Rules.one((), rules.low_is_positive[at])
                self._explain(alike[at].column, goal, Estimate(no_cut, crossings[at], fit=fit))

    def _study(self, column: int) -> Study:
        study = self.cohort.study(widen(self.values[:, column]))
        # A fold may hold fewer clusters than a test needs, but an estimate needs only some costs.
        replace(study.marker.weighting, clusters=None).check(study.marker.is_positive)
        return study

    def _features(self, columns: list[int]) -> Iterator[tuple[_Sorted, Goal]]:
        """Each column with its goal, unless its rows are refused or do not vary."""
        if self.cohort.has_design or self.cohort.follow_up:
            for column in columns:
                with suppress(InputError):
                    goal = self.settings.goal(study := self._study(column))
                    if (deciding := study.deciding(goal)).range[0] < deciding.range[1]:
                        yield _Sorted(column, study.sample, deciding), goal
            return
        goals = dict[tuple[int, ...], Goal]()  # for plain rows, by the classes' sizes
        samples = _samples(self.values[:, columns], self.cohort)
        for column, sample in zip(columns, samples, strict=True):
            if sample.bounds not in goals:
                goals[sample.bounds] = self.settings.goal(self._study(column))
            yield _Sorted(column, sample, sample), goals[sample.bounds]

    def _explain(self, column: int, goal: Goal, estimate: Estimate) -> None:
        """Say why a column has no cut, unless that is just that none beats chance."""
        settings, method = self.settings, self.settings.method
        if not settings.is_youden:
            self.refusals[column] = choice_of(self._study(column), goal, method, estimate).reason
        elif self.found["excess"][column]:
            self.refusals[column] = (
                f"The method '{method.name}' finds no cut{side_text(settings)} inside the data's "
                "range, though the observed rows have one. The method 'empirical' gives it."
            )
        else:
            self.found["youden"][column] = 0


def _samples(values: FeatureValues, cohort: Cohort) -> Iterator[Sample]:
    """The plain rows of each column, all sorted at once. Missing values sort last."""
    classes = [widen(values[own].T) for own in (~cohort.is_positive, cohort.is_positive)]
    counts = [np.sum(~np.isnan(own), axis=1).tolist() for own in classes]
    ordered = [np.sort(np.ascontiguousarray(own)) for own in classes]
    for negatives, positives, n, m in zip(*ordered, *counts, strict=True):
        yield Sample(np.concatenate([negatives[:n], positives[:m]]), (0, n, n + m))


def _record(found: Scan, features: list[_Sorted], rules: Rules, goal: Goal) -> None:
    """Fill in a rule for each feature, and the figures of those that have a cut."""
    found["low_is_positive"][[own.column for own in features]] = rules.low_is_positive
    has_cut = rules.n_cuts > 0
    if not has_cut.any():
        return
    columns, samples, deciding = zip(*compress(features, has_cut), strict=True)
    rules, at = Rules(rules.cuts[has_cut], rules.low_is_positive[has_cut]), list(columns)
    for column, sample, cuts in zip(columns, samples, rules.cuts.tolist(), strict=True):
        record_cuts(found[column], filterfalse(math.isnan, cuts), sample)
    table = _table(samples, rules, goal)
    found["sensitivity"][at], found["specificity"][at] = table.sensitivity, table.specificity
    found["youden"][at] = np.round(table.youden, 14)
    table = table if deciding == samples else _table(deciding, rules, goal)
    found["criterion"][at] = goal.value(table)


def _table(samples: Sequence[Sample], rules: Rules, goal: Goal) -> TwoByTwo:
    """How each rule sorts its own sample."""
    pairs = zip(samples, rules.cuts, strict=True)
    below = np.array([[rows.below(cuts) for rows in sample.classes] for sample, cuts in pairs])
    sizes = np.array([sample.sizes for sample in samples])
    return goal.table(*rules.performance((below / sizes[..., None]).swapaxes(0, 1)))


def skip_lopsided(
    found: Scan, reasons: NDArray[Any], allowed: Bools, settings: ScreenSettings
) -> None:
    """Skip the features with no `allowed` cut, such as a gene that is nearly all zeros."""
    lopsided = is_usable(found) & ~allowed.any(axis=1)
    share = f"{100 * settings.min_share:g}%"
    found["rows"][lopsided] = 0
    reasons[lopsided] = f"nearly all one value, so no cut has {share} of the rows on each side"


def skip_depleted(
    found: Scan, reasons: NDArray[Any], values: FeatureValues, cohort: Cohort
) -> list[int]:
    """Skip the features whose missing values leave too few rows for an analysis.

    Returns those whose missing values leave independent rows of equal weight.
    """
    simple = []
    for column in np.flatnonzero(is_usable(found) & (found["rows"] < len(values))).tolist():
        own = cohort.of_rows(~np.isnan(values[:, column]))
        try:
            own.check()
        except InputError as error:
            found["rows"][column], reasons[column] = 0, _LACKS.get(error.parameter, "no costs")
        else:
            simple += [column] if own.is_simple else []
    return simple


def side_text(settings: ScreenSettings) -> str:
    return "" if settings.direction == "auto" else f" with {settings.direction} values positive"
