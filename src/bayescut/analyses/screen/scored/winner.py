"""The effects of the best feature's rule, and what to expect of them on new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from bayescut.analyses.screen.ranking import Ranking
from bayescut.analyses.screen.scored.passes import ScoredPasses, scan_block, study_of
from bayescut.analyses.screen.validation import Folds
from bayescut.analyses.screen.winner import ERROR_RATIO, First, split_winners
from bayescut.core.blocks import blocks
from bayescut.core.errors import InputError
from bayescut.core.summary import plain
from bayescut.core.types import Floats, Interval, Ints
from bayescut.engine.records import Metric


class _Named:
    """Makes each of a record's `effects` an attribute, and an entry of its dictionary."""

    effects: Mapping[str, float]

    def __getattr__(self, name: str) -> float:
        if name in (effects := vars(self).get("effects", {})):
            return float(effects[name])
        raise AttributeError(
            f"{type(self).__name__} has no {name!r}: its effects are {[*effects]}."
        )

    def to_dict(self) -> dict[str, Any]:
        record: Any = self
        others = {own.name: getattr(self, own.name) for own in fields(record)}
        return dict(plain({**others.pop("effects"), **others}))


@dataclass(frozen=True)
class ValidatedEffects(_Named):
    """What to expect of the winner's rule, from rules that were chosen without the rows.

    Each of the `effects`, such as "hazard_ratio", is an attribute too, and `intervals` holds the
    limits of its true value. The other attributes are those of `CrossValidated`.
    """

    effects: Mapping[str, float]
    chosen: float
    n_folds: int
    n_splits: int
    intervals: Mapping[str, Interval]
    confidence_level: float


@dataclass(frozen=True)
class ScoredWinner(First, _Named):
    """The first feature's rule. Its apparent `effects`, also attributes, are optimistic."""

    effects: Mapping[str, float]
    validated: ValidatedEffects | None = None


def validate_effects(
    passes: ScoredPasses, ranking: Ranking, folds: Folds, apparent: Mapping[str, Metric]
) -> ValidatedEffects | None:
    """Cross-validate the screen: each row is classified by the rule that the other folds chose.

    An interval is widened, as folds share their rows. It reaches up to the apparent one's limit, as
    the folds' rules may be worse than the winner's, and down to no effect if that may be noise.
    """
    kind, level = passes.kind, passes.settings.confidence_level
    features, splits, chosen = split_winners(ranking, folds, most=1)
    deals = [_measured(passes, own) for own in _held_out_calls(passes, features, splits, folds)]
    effects, intervals = {}, {}
    for name, none in kind.effects(passes.cohort.responses).items():
        metrics, first = [own[name] for own in deals if own], apparent[name]
        figures = np.array([[own.apparent, *own.interval] for own in metrics if own.interval])
        if not (len(figures) and first.interval):
            return None
        means = (np.log(figures) if kind.are_ratios else figures).mean(axis=0)
        means = means[0] + ERROR_RATIO * (means - means[0])
        effects[name], low, high = (
            np.exp(means.clip(-700, 700)) if kind.are_ratios else means
        ).tolist()
        low, high = min(low, first.apparent), max(high, first.interval[1])
        intervals[name] = min(low, none) if ranking.may_be_noise else low, high
    return ValidatedEffects(effects, chosen, folds.count, folds.held.shape[1], intervals, level)


def _measured(passes: ScoredPasses, calls: Floats) -> Mapping[str, Metric] | None:
    """The metrics of some predicted classes, taken as a feature with a cut between each two."""
    kind, responses = passes.kind, passes.cohort.responses
    rule = kind.rule(responses, tuple(np.arange(kind.n_cuts(responses)) + 0.5), False)
    try:
        if np.isnan(calls).all():
            return None
        return kind.measured(
            study_of(kind, passes.cohort, calls), rule, passes.settings.confidence_level
        )
    except InputError:  # the rows that were classified hold no event, or too few clusters
        return None


def _held_out_calls(passes: ScoredPasses, features: Ints, splits: Ints, folds: Folds) -> Floats:
    """For each deal of the folds, each row's index into a rule's labels, or NaN if it got none."""
    (values, columns), (rows, n_splits) = passes.read_repeated(features), folds.held.shape
    calls = np.full((-(-n_splits // folds.count), rows), np.nan)
    for some in blocks(len(splits), rows):
        own, held = values[:, columns[some]], folds.held[:, splits[some]]
        found, _ = scan_block(np.where(held, np.nan, own), passes.scores, passes.settings)
        for at, (record, split) in enumerate(zip(found, splits[some], strict=True)):
            rule, called = passes.rule(record), held[:, at] & ~np.isnan(own[:, at])
            if rule.cuts or passes.kind.calls_without_a_cut():
                regions = np.searchsorted(rule.cuts, own[called, at], "right")
                calls[split // folds.count, called] = np.take(rule.calls, regions)
    return calls
