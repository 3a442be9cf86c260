"""The best feature's rule, and what to expect of it on new rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import fsum
from typing import TypeVar

import numpy as np

from bayescut.analyses.recording import development_of
from bayescut.analyses.screen.cuts import place_cuts
from bayescut.analyses.screen.evidence import log_p
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.passes import Passes
from bayescut.analyses.screen.ranking import Ranking
from bayescut.analyses.screen.scan import scan
from bayescut.analyses.screen.validation import Folds
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.types import Bools, Floats, Interval, Ints
from bayescut.engine.feature import SortedFeature
from bayescut.engine.records import Metric, Performance
from bayescut.outcomes.binary.intervals import two_sided_z, wilson
from bayescut.outcomes.binary.table import TwoByTwo
from bayescut.rules.rule import Rule

_FITS_A_FOLD = 8
# Folds share their rows, so a cross-validated figure varies more than a proportion of as many
# independent rows (Bates, Hastie and Tibshirani 2024). The ratio is set by simulated screens, of
# which the hardest have many features that are all as good. The benchmark `screen_accuracy`
# measures the coverage that it gives.
ERROR_RATIO = 1.75


@dataclass(frozen=True)
class CrossValidated:
    """What to expect of the winner's rule, from folds that each chose a rule without their rows.

    `intervals` holds the limits for the rule's true "youden", "sensitivity" and "specificity".
    Each of `n_splits` holds out one of `n_folds`: small samples are dealt several times, and of
    huge ones a few folds suffice. `chosen` is the proportion of them that the winner itself won.
    """

    youden: float
    sensitivity: float
    specificity: float
    chosen: float
    n_folds: int
    n_splits: int
    intervals: Mapping[str, Interval]
    confidence_level: float


@dataclass(frozen=True)
class First:
    """The first feature of a screen, with its rule.

    Some feature comes first even in noise: `is_discovery` says whether it passed the false
    discovery rate. `tied` names the others with the very same evidence, and `reason` says why there
    is no cut.
    """

    feature: str
    rule: Rule
    is_discovery: bool
    tied: tuple[str, ...]
    reason: str | None


Won = TypeVar("Won", bound=First)


@dataclass(frozen=True)
class Winner(First):
    """The `First` of two classes, and its apparent performance, which is optimistic.

    `validated` is None with no cut, no folds, or too few rows in a class.
    """

    youden: float
    sensitivity: float
    specificity: float
    validated: CrossValidated | None = None


def with_figures(
    winner: Won, names: Iterable[str], study: SortedFeature, settings: ScreenSettings
) -> Won:
    """The winner, with a rule that is saved with these of its figures."""
    folds = getattr(winner, "validated", None)
    metrics = {
        name: Metric(
            getattr(winner, name), *((getattr(folds, name), folds.intervals[name]) if folds else ())
        )
        for name in names
    }
    figures = development_of(study, settings, lambda _: Performance(metrics, {}, "", ()), True)
    return replace(winner, rule=winner.rule.developed(figures))


def validate(ranking: Ranking, folds: Folds, table: TwoByTwo) -> CrossValidated | None:
    """Cross-validate the screen.

    `table` is the winner's on the rows that chose it, with their effective sizes.
    """
    passes, settings, n_splits = ranking.passes, ranking.passes.settings, folds.held.shape[1]
    most = None if settings.is_scanned else _FITS_A_FOLD
    features, splits, chosen = split_winners(ranking, folds, most)
    held_out = _held_out(passes, features, splits, folds)
    if held_out is None:
        return None
    apparent = np.array([table.sensitivity, table.specificity])
    sizes = np.array([table.rows_behind(name) for name in ("sensitivity", "specificity")])
    validated, level = _at_own_cut(apparent, held_out, sizes), settings.confidence_level
    intervals = _intervals(apparent, validated, sizes, two_sided_z(level), ranking.may_be_noise)
    sensitivity, specificity = validated.tolist()
    figures = sensitivity + specificity - 1, sensitivity, specificity
    return CrossValidated(*figures, chosen, folds.count, n_splits, intervals, level)


def split_winners(ranking: Ranking, folds: Folds, most: int | None) -> tuple[Ints, Ints, float]:
    """The features that win the splits, at `most` so many each, and the split that each won.

    The last value is the proportion of splits that the screen's own winner won.
    """
    passes, logs = ranking.passes, log_p(ranking.records["p_value"])
    places, splits = _choices(passes, ranking.places, logs, folds)
    chosen = fsum(1 / np.bincount(splits)[splits[places == 0]]) / folds.held.shape[1]
    if most is not None:
        places, splits = _thinned(places, splits, most, passes.settings.rng)
    return ranking.places[places], splits, chosen


def _choices(passes: Passes, ranked: Ints, logs: Floats, folds: Folds) -> tuple[Ints, Ints]:
    """The place in the ranking of each feature that wins a split, and that split.

    `logs` are the log p-values of the `ranked` features. Features that tie share the split. Were
    the tie always given to one of them, its chance result on the held-out rows would count in every
    split, and noise could validate as well as it looks.
    """
    count = max(IN_CACHE // (2 * len(folds.held)), 1)
    first = np.argsort(ranked[:count])
    evidence = passes.fold_evidence(ranked[first], folds)
    to_beat = evidence[0].min(axis=0)  # it shows which others need be tried
    rest = count + np.flatnonzero(folds.could_win(logs[count:], to_beat.max()))
    rest = rest[np.argsort(ranked[rest])]
    log, strength = np.hstack([evidence, passes.fold_evidence(ranked[rest], folds, to_beat)])
    strength[log > log.min(axis=0)] = -1
    tried, splits = np.nonzero(strength == strength.max(axis=0))
    return np.concatenate([first, rest])[tried], splits


def _thinned(places: Ints, splits: Ints, most: int, seed: int) -> tuple[Ints, Ints]:
    """A random few of the features that tie in each split, since fitting all would be slow."""
    order = np.lexsort([places, splits])
    order = order[np.lexsort([np.random.default_rng([seed, 2]).random(len(order)), splits[order]])]
    turn = np.arange(len(order)) - np.searchsorted(splits[order], splits[order])
    return places[order[turn < most]], splits[order[turn < most]]


def _held_out(passes: Passes, features: Ints, splits: Ints, folds: Folds) -> Floats | None:
    """The sensitivity and specificity on the held-out rows of the `features` that won `splits`."""
    values, columns = passes.read_repeated(features)
    parts = [
        _scored(passes, values[:, columns[some]], folds.held[:, splits[some]])
        for some in blocks(len(splits), len(values))
    ]
    right, scored = np.concatenate(parts, axis=2)
    has_both = scored.all(axis=0)
    if not has_both.any():
        return None
    right, scored = right[:, has_both], scored[:, has_both]
    ties = np.bincount(splits)[splits[has_both]]
    if passes.cohort.is_simple:  # otherwise folds differ in weight, and so are pooled
        right, scored = right / scored, np.ones_like(scored)
    return np.array([fsum(right[own] / ties) / fsum(scored[own] / ties) for own in (0, 1)])


def _scored(passes: Passes, values: Floats, held: Bools) -> Floats:
    """The held weight that the rule of each column's other rows gets right, and all that is held.

    The shape is (2, classes, columns), with the positives first.
    """
    kept, cohort, settings = np.where(held, np.nan, values), passes.cohort, passes.settings
    found, _ = scan(kept, cohort, settings.direction, settings.most_cuts)
    place_cuts(found, kept, cohort, settings)
    called = np.logical_xor.reduce(values >= found["cut"].T[:, None]) ^ found["low_is_positive"]
    is_right, scored = called == cohort.is_positive[:, None], held & ~np.isnan(values)
    weights = cohort.weights * np.array([cohort.is_positive, ~cohort.is_positive])
    return np.array([weights @ (scored & is_right), weights @ scored])


def _at_own_cut(apparent: Floats, held_out: Floats, sizes: Floats) -> Floats:
    """The held-out Youden index, at the winner's own balance of sensitivity and specificity.

    Other folds choose other features and cuts, so only the sum of the two carries over. Its
    optimism is shared between them in proportion to their variances.
    """
    variances, total = held_out * (1 - held_out) / sizes, held_out.sum()
    if not variances.any():
        return held_out
    sensitivity = apparent[0] - (apparent.sum() - total) * variances[0] / variances.sum()
    sensitivity = np.clip(sensitivity, max(total - 1, 0), min(total, 1))
    return np.array([sensitivity, min(total - sensitivity, 1)])


def _intervals(
    apparent: Floats, validated: Floats, sizes: Floats, z: float, may_be_noise: bool
) -> dict[str, Interval]:
    """Widened score limits around the validated figures, stretched where the folds can mislead.

    The folds' rules may be worse than the winner's, so the limits reach up to those of the apparent
    figures. A noise feature that happens to win every fold validates as well as it looks,
    so without evidence against chance they reach down to it.
    """
    spanned = [_limits(validated, sizes, side * z * ERROR_RATIO) for side in (-1, 1)]
    spanned += [_limits(apparent, sizes, reach) for reach in (0, z)]
    if may_be_noise:
        called = (apparent[0] * sizes[0] + (1 - apparent[1]) * sizes[1]) / sizes.sum()
        spanned.append(np.array([called, 1 - called, 0]))
    limits = zip(np.min(spanned, axis=0).tolist(), np.max(spanned, axis=0).tolist(), strict=True)
    return dict(zip(("sensitivity", "specificity", "youden"), limits, strict=True))


def _limits(shares: Floats, sizes: Floats, z: float) -> Floats:
    """Wilson's limits of sensitivity and specificity, and Newcombe's (1998) of Youden's index."""
    limits = np.asarray(wilson(shares, sizes, z))
    return np.append(limits, shares.sum() - 1 + np.sign(z) * np.hypot(*(limits - shares)))
