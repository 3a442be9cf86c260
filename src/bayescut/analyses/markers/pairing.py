"""Studies that share their resamples, and the differences between their results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from bayescut.analyses.binary.result import Cutpoint
from bayescut.core.types import Floats
from bayescut.engine.design import Design
from bayescut.engine.multiplicity import holm
from bayescut.engine.plans import Units
from bayescut.engine.records import Metric
from bayescut.engine.sample import Sample
from bayescut.io.records import Marker
from bayescut.outcomes.binary.auc import auc_metric
from bayescut.outcomes.binary.paired import (
    WHOLE,
    Area,
    PairedDifference,
    Region,
    area_difference,
    degrees_of_freedom,
    partial_metric,
)
from bayescut.outcomes.binary.study import Study

Pair: TypeAlias = tuple[str, str]
Differences: TypeAlias = Mapping[str, PairedDifference]  # by measure

# Each measure of a rule as a sum of its sensitivity and its specificity, but for a constant.
_OF_RULES = {"sensitivity": (1, 0), "specificity": (0, 1), "youden": (1, 1)}
_FEWEST_RESAMPLES = 20  # for a standard error


def paired_studies(markers: Sequence[Marker], seed: int) -> list[Study]:
    """Each marker's study, with units by which all of them draw the same rows."""
    studies = [_with_design(Study.of(marker)) for marker in markers]
    shared = _shared_design(markers)
    units = Units.of(shared, seed)
    return [replace(study, units=units.carried(shared, design)) for study, design in studies]


def _with_design(study: Study) -> tuple[Study, Design]:
    """A plain sample forgets which row each value came from, and pairing has to know."""
    if study.sample.design:
        return study, study.sample.design
    marker = study.marker
    marker.weighting.check(marker.is_positive, is_weighted=True)
    design = Design.of(marker.values, marker.is_positive, marker.weighting)
    return replace(study, sample=Sample.weighted(marker.values[design.rows], design)), design


def _shared_design(markers: Sequence[Marker]) -> Design:
    """All the rows, in an order that those of the rows and of the markers do not change.

    Its classes are the rarer one, which every resample must hold, and all the other rows.
    """
    first, *others = sorted(markers, key=lambda marker: marker.feature)
    keys, is_negative = [marker.values for marker in others], ~first.is_positive
    if follow_up := first.follow_up:
        is_negative &= ~follow_up.unknown
        keys += [own for own in (follow_up.entry, follow_up.time) if own is not None]
        keys.append(1.0 * follow_up.unknown + 2 * first.is_positive)
    rarer = min(is_negative, first.is_positive, key=first.weighting.count)
    return Design.of(first.values, rarer, first.weighting, *keys)


@dataclass(frozen=True, eq=False)
class Areas:
    """A marker's whole and partial area, with `higher` or else lower values taken as positive."""

    higher: bool
    whole: Area
    partial: Area
    region: Region

    @classmethod
    def of(cls, study: Study, direction: str, region: Region) -> "Areas":
        """With no stated direction, it is the one that makes the AUC at least a half."""
        whole = Area.of(study)
        higher = direction == "higher" or (direction == "auto" and whole.value >= 0.5)
        whole = whole if higher else Area(1 - whole.value, -whole.influence)
        return cls(higher, whole, Area.of(study, higher, region), region)

    def metrics(self, result: Cutpoint) -> dict[str, Metric]:
        """The marker's own figure for each measure that is compared."""
        level = result.settings.confidence_level
        return {
            "auc": auc_metric(result.sample, self.higher, None, level)[0],
            "partial_auc": partial_metric(result.study, self.partial, self.region, level),
            **{name: result.metrics[name] for name in _OF_RULES},
        }


def differences_of(
    pairs: Sequence[Pair], results: Mapping[str, Cutpoint], areas: Mapping[str, Areas]
) -> dict[Pair, Differences]:
    """Each pair's difference in each measure, with Holm's adjustment over the pairs."""
    found = [_differences(results[a], results[b], areas[a], areas[b]) for a, b in pairs]
    for measure in found[0]:
        adjusted = holm(np.array([own[measure].p_value for own in found]))
        for own, p in zip(found, adjusted.tolist(), strict=True):
            own[measure] = replace(own[measure], adjusted_p_value=p)
    return dict(zip(pairs, found, strict=True))


def _differences(
    first: Cutpoint, second: Cutpoint, ours: Areas, theirs: Areas
) -> dict[str, PairedDifference]:
    study, level = first.study, first.settings.confidence_level
    found = {
        "auc": area_difference(study, ours.whole, theirs.whole, level, WHOLE),
        "partial_auc": area_difference(study, ours.partial, theirs.partial, level, ours.region),
    }
    freedom = degrees_of_freedom(study.sample)
    if first.resamples:
        freedom = min(freedom, max(first.resamples.count - 1, 1))
    for name, terms in _OF_RULES.items():
        one, other = first.metrics[name], second.metrics[name]
        validated = None
        if one.validated is not None and other.validated is not None:
            validated = one.validated - other.validated
        estimate, most = one.apparent - other.apparent, sum(terms)
        error = _resampled_error(first, second, np.array(terms, float), estimate)
        found[name] = PairedDifference.of(estimate, error, freedom, level, validated, most)
    return found


def _resampled_error(first: Cutpoint, second: Cutpoint, terms: Floats, estimate: float) -> float:
    """The standard error of a difference between two rules that were both chosen in each resample.

    It is taken around the estimate, not the resamples' mean. A weak marker's cut is found anywhere
    on its curve, and an estimate at one end is then further off than the resamples' spread shows.

    Resamples cannot show a disagreement that the rows lack. So each class's variance gains that of
    one more row on which the rules disagree each way: 2 / n^2 for n rows.
    """
    ours, theirs = (own.resamples.figures if own.resamples else None for own in (first, second))
    if ours is None or theirs is None or len(ours) < _FEWEST_RESAMPLES:
        return np.nan
    negatives, positives = np.minimum(first.sample.sizes, second.sample.sizes).astype(float)
    unseen = terms @ [2 / positives**2, 2 / negatives**2]
    return float(np.sqrt(np.mean(((ours - theirs) @ terms - estimate) ** 2) + unseen))
