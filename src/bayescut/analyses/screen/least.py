"""The features with the least p-value under each of many labellings: folds, or shuffles.

An exact p-value is too slow to count for every feature under every labelling. Among features with
no ties and no missing value, the strongest has the least. Any other feature is counted only if a
lower bound on its p-value leaves it a chance.
"""

import numpy as np
import scipy

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.evidence import log_p, own_p_values, shared_p_values
from bayescut.analyses.screen.options import ScreenSettings
from bayescut.analyses.screen.relabel import SortedFeatures, sorted_chunks
from bayescut.analyses.screen.scan import strengths
from bayescut.analyses.screen.sorting import FeatureValues, cut_places, sort_features
from bayescut.core.blocks import IN_MEMORY, blocks
from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.outcomes.binary.significance import weighted_p_values


def permutation_minima(
    cohort: Cohort, places: Ints, settings: ScreenSettings, values: FeatureValues
) -> Floats:
    """The least log p-value of any column in each shuffle, after Westfall and Young (1993).

    Every block of features sees the same shuffles, which keeps their correlation. `places` gives
    each row its place in an order that the order of the input does not change. Weighted or
    clustered rows cannot trade labels, so the sign of each cluster's scores is drawn instead.
    """
    rng, minima = np.random.default_rng([settings.rng, 1]), np.zeros(settings.n_permutations)
    if not cohort.is_simple:
        order, ordered, is_cut = sort_features(values)
        rows, units = cohort.in_order(order, ordered), places[order]
        for draw in range(len(minima)):
            signs = rng.choice([-1, 1], places.max() + 1)[units]
            p = weighted_p_values(*rows, is_cut, settings.direction, signs=signs)
            minima[draw] = log_p(p).min()
        return minima
    labels, chunks = np.sort(cohort.is_positive), sorted_chunks(values)
    for some in blocks(len(minima), len(labels), min(64 * len(labels), IN_MEMORY)):
        shuffled = rng.permuted(np.tile(labels, (len(minima[some]), 1)), axis=1)
        positive = shuffled.T.take(places, axis=0)
        logs, _ = Labellings(~positive, positive, settings.direction).best(values, chunks)
        minima[some] = logs.min(axis=0)
    return minima


class Labellings:
    """Labellings of the rows, each array shaped (rows, k). A row may be in neither class."""

    def __init__(self, negative: Bools, positive: Bools, direction: Direction) -> None:
        self.negative, self.positive, self.direction = negative, positive, direction
        self.kept = negative | positive

    def best(
        self, values: FeatureValues, chunks: list[SortedFeatures], to_beat: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """The log p-value and the strength of each column, both shaped (columns, k).

        `chunks` holds the columns sorted. The log p-value may be left infinite where it is above
        another column's, or above the labelling's entry in `to_beat`.
        """
        parts = [chunk.excesses(self.negative, self.positive, self.direction) for chunk in chunks]
        sizes = np.concatenate(parts, axis=1)
        strength, each = strengths(*sizes), np.arange(self.kept.shape[1])
        is_plain = np.concatenate([chunk.is_cut.all(axis=0) for chunk in chunks])
        logs, bounds = np.full((2, *strength.shape), np.inf)
        if is_plain.any():
            plain = np.where(is_plain[:, None], strength, -1)
            least = self._counted(values, sizes, plain.argmax(axis=0), each)
            logs = np.where(plain == plain.max(axis=0), least, np.inf)
        if not is_plain.all():
            bounds[~is_plain] = self._lower_bounds(values[:, ~is_plain], sizes[:, ~is_plain])
            if to_beat is None:
                to_beat = self._counted(values, sizes, bounds.argmin(axis=0), each)
            pairs = np.nonzero(bounds <= np.minimum(to_beat, logs.min(axis=0)) + 1e-6)
            logs[pairs] = self._counted(values, sizes, *pairs)
        return logs, strength

    def _counted(
        self, values: FeatureValues, sizes: Ints, columns: Ints, labellings: Ints
    ) -> Floats:
        """The log p-value of each column under its labelling, just as a screen would give it."""
        sizes, p = sizes[:, columns, labellings], np.empty(len(columns))
        for some in blocks(len(p), len(values), IN_MEMORY):
            kept = np.where(self.kept.T[labellings[some]], values.T[columns[some]], np.nan)
            is_cut = cut_places(np.sort(kept))
            p[some] = own_p_values(sizes[:, some], is_cut, self.direction, always_exact=True)
        pending = np.isnan(p)  # only where no row is held out, so the classes' sizes are alike
        p[pending] = shared_p_values(sizes[:, pending], self.direction)
        return log_p(p)

    def _lower_bounds(self, values: FeatureValues, sizes: Ints) -> Floats:
        """The log of the hypergeometric chance that one fixed cut just reaches the excess.

        The best cut reaches it at least as often. The middle cut gives the closest bound, except
        for an index so high that only a cut near the size of a class can reach it.
        """
        rows, positives, excess = sizes
        # The table of log factorials ends with that of -1, which leaves no ways to choose.
        table = np.append(scipy.special.gammaln(np.arange(1, len(values) + 2)), np.inf)

        def log_choose(n: Ints, k: Ints) -> Floats:
            ways: Floats = table[n] - table[k.clip(-1, n)] - table[(n - k).clip(-1, n)]
            return ways

        ordered, share = np.sort(values.T), positives.sum() / max(rows.sum(), 1)
        used, bounds = np.count_nonzero(~np.isnan(ordered), axis=1), np.full(rows.shape, -np.inf)
        for quantile in {0.5, round(share, 2), round(1 - share, 2)}:
            value = ordered[np.arange(len(used)), (quantile * (used - 1)).astype(int)]
            is_below = np.where(value == ordered[:, 0], values <= value, values < value)
            below = (is_below.T.astype(float) @ self.kept).astype(np.int64)
            ways = np.full(rows.shape, -np.inf)
            for side, scarce in (("higher", positives), ("lower", rows - positives)):
                if self.direction in ("auto", side):
                    most = (below * scarce - excess) // rows.clip(1)
                    own = log_choose(scarce, most) + log_choose(rows - scarce, below - most)
                    ways = np.logaddexp(ways, own)
            np.maximum(bounds, ways - log_choose(rows, below), out=bounds)
        return np.where(excess > 0, bounds, 0)
