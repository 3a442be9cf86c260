"""Cross-validation of the whole screen: in each fold the best feature is chosen afresh."""

from dataclasses import dataclass
from math import ceil, log, sqrt

import numpy as np

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.evidence import evidence_of
from bayescut.analyses.screen.least import Labellings
from bayescut.analyses.screen.places import strata_of
from bayescut.analyses.screen.relabel import sorted_chunks
from bayescut.analyses.screen.scan import scan
from bayescut.analyses.screen.sorting import FeatureValues
from bayescut.core.types import Bools, Direction, Floats, Ints

_ROWS_TO_REPEAT = 1000  # small samples are split afresh until about this many rows were held out
_MOST_REPEATS = 10
_ENOUGH_HELD_OUT = 20_000  # of the smaller class: past that, further folds add nothing
_DEVIATIONS = 4


@dataclass(frozen=True, eq=False)
class Folds:
    """Stratified folds. `held` is (rows, splits), and each split holds out one of `count` folds."""

    held: Bools
    cohort: Cohort
    count: int

    def evidence(
        self, values: FeatureValues, direction: Direction, to_beat: Floats | None
    ) -> Floats:
        """`Labellings.best` on the rows that each split keeps, shaped (2, columns, splits)."""
        cohort, kept = self.cohort, ~self.held
        if not cohort.is_simple:
            parts = ((values[rows], cohort.of_rows(rows)) for rows in kept.T)
            scans = (scan(*part, direction, tested=True)[0] for part in parts)
            return np.stack([evidence_of(found) for found in scans], axis=2)
        is_positive = cohort.is_positive[:, None]
        labellings = Labellings(kept & ~is_positive, kept & is_positive, direction)
        return np.array(labellings.best(values, sorted_chunks(values), to_beat))

    def could_win(self, logs: Floats, to_beat: float) -> Bools:
        """Whether features with these log p-values on all rows could reach `to_beat` in a fold.

        A p-value is about 2 exp(-z^2 / 2), and z on all rows is a weighted sum of those on the kept
        and the held rows. So for any other feature to win, its held rows would have to contradict
        it by four standard deviations, which has a chance of about 3e-5 in a fold.
        """
        cohort, share = self.cohort, 0.0
        for own in filter(np.any, (cohort.is_positive, ~cohort.is_positive)):
            # A fold's share of the variance is about that of its clusters' squared weights.
            weights, clusters = cohort.weights * own, cohort.weighting.clusters
            weights *= weights if clusters is None else np.bincount(clusters, weights)[clusters]
            held = max(weights.sum(where=rows) for rows in self.held.T)
            share = max(share, min(held / weights.sum(), 1))
        needed = sqrt(2 * (log(2) - to_beat) * (1 - share)) - _DEVIATIONS * sqrt(share)
        return np.sqrt(2 * (log(2) - logs)) >= needed


def make_folds(cohort: Cohort, places: Ints, n_folds: int, seed: int) -> Folds | None:
    """Deal the `places` of rows or whole clusters into folds. None where they are too few."""
    sizes = np.bincount(strata_of(places, cohort.is_positive) + 1, minlength=3).tolist()
    units, smaller = sum(sizes), sizes[1] + min(sizes[0], sizes[2])
    if cohort.is_scored:  # there may be one stratum only, and of a follow-up only the events tell
        smaller = sizes[1] + sizes[2]
    count = min(n_folds, smaller)
    if count < 2:
        return None
    rng, held = np.random.default_rng([seed, 0]), []
    scored = np.arange(min(count, ceil(count * _ENOUGH_HELD_OUT / smaller)), dtype=np.int16)
    for _ in range(np.clip(_ROWS_TO_REPEAT // len(places), 1, _MOST_REPEATS)):
        dealt = (np.arange(units) % count).astype(np.int16)
        for stratum in np.split(dealt, np.cumsum(sizes[:2])):
            rng.shuffle(stratum)
        held.append(dealt[places, None] == scored)
    return Folds(np.hstack(held), cohort, count)
