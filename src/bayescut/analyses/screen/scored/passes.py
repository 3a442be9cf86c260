"""The passes of a screen of scored rows: the scan, the folds and the shuffles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.cuts import place_midpoints, record_cuts, skip_depleted, skip_lopsided
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.passes import Passes, RuleMaker
from bayescut.analyses.screen.scan import Scan, is_usable, new_records, widen_gaps
from bayescut.analyses.screen.scored.evidence import GRID, Null, Testing, interpolated
from bayescut.analyses.screen.scored.statistics import Chunk, RowScores, chunks
from bayescut.analyses.screen.sorting import FeatureValues, sort_features
from bayescut.analyses.screen.validation import Folds
from bayescut.analyses.screenable import Screenable
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints
from bayescut.engine.feature import SortedFeature
from bayescut.engine.rowwise import search_rows, take_rows
from bayescut.engine.scored.maximal import NullTails
from bayescut.engine.search import NO_CUT, largest
from bayescut.io.numbers import widen
from bayescut.io.records import Matrix

_ALWAYS_THOROUGH = 200  # features
_TYPICAL_WINNER = np.array([4.0])  # the statistic at which features' numbers of cuts are compared


@dataclass(frozen=True, eq=False)
class ScoredPasses(Passes):
    kind: Screenable

    @property
    def is_scanned(self) -> bool:
        return self.settings.is_scanned and self.kind.can_scan

    @property
    def no_cut(self) -> str:
        one_call = "No cut does better than giving every row the same call."
        return one_call if self.kind.calls_without_a_cut() else super().no_cut

    @property
    def make_rule(self) -> RuleMaker:
        return partial(self.kind.rule, self.given.responses)

    @cached_property
    def scores(self) -> RowScores:
        return RowScores.of(self.kind, self.cohort)

    @cached_property
    def testing(self) -> Testing:
        is_thorough, settings = len(self.source.matrix.names) <= _ALWAYS_THOROUGH, self.settings
        return Testing.of(self.scores, settings.min_share, settings.direction, is_thorough)

    def _scanning(self) -> Callable[[FeatureValues], tuple[Scan, NDArray[Any]]]:
        return partial(scan_block, scores=self.scores, settings=self.settings, test=self.testing)

    def _complete(self, found: Scan) -> None:
        """Each block has found all its p-values."""

    def _in_folds(self, folds: Folds, to_beat: Floats | None) -> Callable[[FeatureValues], Floats]:
        return partial(_fold_evidence, self.scores, self.testing.null, folds.held)

    def _in_shuffles(self, places: Ints) -> Callable[[FeatureValues], Floats]:
        null = self.testing.null
        if self.scores.is_robust:  # scores with random signs are not skewed
            null = replace(null, tails=NullTails.normal())
        return partial(_permutation_minima, self.scores, null, places, self.settings)


def study_of(
    kind: Screenable, cohort: Cohort, values: Floats, name: str = "x", matrix: Matrix | None = None
) -> SortedFeature:
    """One feature as `cutpoint` would read it."""
    responses = cohort.responses.of_rows(~np.isnan(values))
    return kind.study(cohort.feature(values, name, matrix), responses)


def scan_block(
    values: FeatureValues, scores: RowScores, settings: ScreenSettings, test: Testing | None = None
) -> tuple[Scan, NDArray[Any]]:
    """The record of each column, and why any is skipped. Without a `test` there is no p-value."""
    kind, cohort = scores.kind, scores.cohort
    found = new_records(values.shape[1], kind.n_cuts(cohort.responses), ["statistic", "high_share"])
    reasons, has_cut = np.full(len(found), None), np.zeros((len(found), 1), bool)
    found["p_value"] = 1
    for places, chunk, ordered in chunks(values, scores, settings.min_share):
        found[places] = _records(found[places], chunk, ordered, settings, test)
        has_cut[places, 0] = chunk.n_cuts > 0
    widen_gaps(found, values)
    for column in np.flatnonzero((found["rows"] > 0) & (found["rows"] < len(values))):
        try:
            cohort.responses.of_rows(~np.isnan(values[:, column])).check()
        except InputError:
            found["is_lacking"][column], reasons[column] = True, kind.lack
    skip_lopsided(found, reasons, has_cut, settings)
    if cohort.weighting.clusters is not None and test:
        skip_depleted(found, reasons, values, cohort)
    is_endless = place_midpoints(found)
    if not test:  # a fold may hold fewer clusters than a test needs
        cohort = replace(cohort, weighting=replace(cohort.weighting, clusters=None))
    is_scanned = settings.is_scanned and kind.can_scan
    to_fit = is_usable(found) & (is_endless | (not is_scanned))
    if settings.is_scanned and cohort.is_simple:
        together = np.flatnonzero(to_fit & ~np.isinf(values).any(axis=0))
        for columns in (together[some] for some in blocks(len(together), len(values), IN_CACHE)):
            to_fit[columns] = not _fit_each(found, columns, values, kind, cohort, settings)
    for column in np.flatnonzero(to_fit):
        reasons[column] = _fit(found[column], widen(values[:, column]), kind, cohort, settings)
        found["is_lacking"][column] = reasons[column] is not None
    return found, reasons


def _records(
    found: Scan, chunk: Chunk, ordered: Floats, settings: ScreenSettings, test: Testing | None
) -> Scan:
    scores, each = chunk.scores, np.arange(len(found))
    picks = scores.kind.scan(chunk, settings.direction)
    gap, rows = picks.index[:, 0], np.count_nonzero(scores.weights, axis=-1)
    has_cut, below = gap != NO_CUT, np.broadcast_to(chunk.shares, chunk.is_cut.shape)[each, gap]
    found["rows"], found["low_is_positive"] = rows, picks.low_is_positive
    found["high_share"] = np.where(
        has_cut, np.where(picks.low_is_positive, below, 1 - below), np.nan
    )
    for name, at in (("low", gap), ("high", gap + 1)):
        found[name][:, 0] = np.where(has_cut, ordered[each, at], np.nan)
    found["median"] = ordered[each, rows // 2]
    found["is_constant"] = ordered[:, 0] == ordered[each, rows - 1]
    if test:
        tested: Floats = picks.score.clip(0)
        if scores.is_robust or scores.of_search is not scores.of_test:
            tested = largest(chunk.tested(scores.of_test), settings.direction)
        found["statistic"] = scores.kind.statistic(picks, tested)
        found["strength"], found["p_value"] = (
            found["statistic"].round(9),
            test.p_values(chunk, tested),
        )
    return found


def _fit_each(
    found: Scan,
    columns: Ints,
    values: FeatureValues,
    kind: Screenable,
    cohort: Cohort,
    settings: ScreenSettings,
) -> bool:
    """Place the cuts of these columns at once, and say whether that could be done."""
    try:
        cohort.responses.check()
    except InputError:  # as when a fold took the whole of a class
        return False
    order, ordered, _ = sort_features(widen(values[:, columns]))
    if (rules := kind.estimate_each(ordered, order, cohort.responses, settings.direction)) is None:
        return False
    below, rows = search_rows(ordered, rules.cuts), found["rows"][columns]
    edges = np.pad(np.fmin(ordered, np.inf), [(0, 0), (1, 1)], constant_values=(-np.inf, np.inf))
    found["cut"][columns], found["low_is_positive"][columns] = rules.cuts, rules.low_is_positive
    found["low"][columns], found["high"][columns] = (take_rows(edges, below + at) for at in (0, 1))
    high = np.where(rules.low_is_positive, below[:, 0], rows - below[:, -1])
    found["high_share"][columns] = high / rows
    return True


def _fit(
    record: np.void, values: Floats, kind: Screenable, cohort: Cohort, settings: ScreenSettings
) -> str | None:
    """Place one feature's cuts as `cutpoint` does, or say why it has to be skipped."""
    record["cut"], record["high_share"] = np.nan, np.nan
    try:
        study = study_of(kind, cohort, values)
    except InputError as error:  # as when a class lies in too few clusters
        return str(error)
    rules = kind.estimate(study, settings, settings.min_share)
    cuts, side = rules.first_cuts, bool(rules.low_is_positive[0])
    record["low_is_positive"] = side and bool(cuts or kind.calls_without_a_cut())
    record_cuts(record, cuts, study.sample)
    if cuts:
        is_high = kind.rule(cohort.responses, cuts, side).is_positive(values)
        record["high_share"] = np.average(is_high, weights=cohort.weights * ~np.isnan(values))
    return None


def _fold_evidence(scores: RowScores, null: Null, held: Any, values: FeatureValues) -> Floats:
    """About the log p-value, and the statistic, on the rows each split keeps: (2, columns, splits).

    A feature's p-value is about exp(-z^2 / 2), times a number that grows with its cuts. The
    held rows keep their places and get a score of zero, so that the features are sorted only once.
    """
    statistics, offsets = np.zeros((values.shape[1], held.shape[1])), np.zeros(values.shape[1])
    untied, shared = null.untied(_TYPICAL_WINNER), [scores.without(rows) for rows in held.T]
    for places, chunk, _ in chunks(values, scores, null.min_share):
        offsets[places] = null.curves(chunk, _TYPICAL_WINNER, untied)[:, 0]
        for split, rows in enumerate(held.T):
            kept = shared[split] if chunk.scores is scores else chunk.scores.without(rows)
            statistics[places, split] = largest(chunk.tested(kept.of_test), null.direction)
    logs = offsets[:, None] + (_TYPICAL_WINNER**2 - statistics**2) / 2
    return np.array([logs.clip(max=0), statistics]).round(9)


def _permutation_minima(
    scores: RowScores, null: Null, places: Ints, settings: ScreenSettings, values: FeatureValues
) -> Floats:
    """The least log p-value of any column in each shuffle, after Westfall and Young (1993).

    Every column sees the same shuffles of the scores. Where rows cannot trade scores, the sign of
    each row's or cluster's is drawn instead.
    """
    minima, by_place = np.zeros(settings.n_permutations), scores.of_test[np.argsort(places)]
    for _, chunk, _ in chunks(values, scores, null.min_share):
        rng, own = np.random.default_rng([settings.rng, 1]), chunk.scores
        best = np.empty((len(minima), len(chunk.order)))
        for draw in range(len(minima)):
            if own.is_robust:
                drawn = own.of_test * rng.choice([-1, 1], places.max() + 1)[places]
                drawn /= np.where(own.weights > 0, own.weights, 1)
            else:
                drawn = rng.permutation(by_place)[places]
            best[draw] = largest(chunk.tested(own.unit(drawn)), null.direction)
        curves = null.curves(chunk, GRID[::4], null.on_grid[::4])
        for statistics, logs in zip(best.T, curves, strict=True):
            np.minimum(minima, interpolated(statistics, logs, GRID[::4]), out=minima)
    return minima
