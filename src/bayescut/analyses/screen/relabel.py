"""The largest excess of many features under many labellings of the rows: permutations, or folds."""

import numpy as np

from bayescut.analyses.screen.sorting import FeatureValues, sort_features
from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.types import Bools, Direction, Ints
from bayescut.engine.search import largest, running_sums


class SortedFeatures:
    """Some features, sorted once for all labellings. `order` and `is_cut` are (rows, features)."""

    def __init__(self, values: FeatureValues) -> None:
        order, _, is_cut = sort_features(values)
        self.order, self.is_cut = order.T[:-1], is_cut.T[:-1]
        self.is_present = ~np.isnan(values.T)
        self.is_complete = bool(self.is_present.all())

    def excesses(self, negative: Bools, positive: Bools, direction: Direction) -> Ints:
        """The rows, the positives and the largest excess, shaped (3, features, k).

        The labellings are shaped (rows, k), and a row may be in neither class.
        """
        whole = np.int32 if len(positive) ** 2 < 2**33 else np.int64
        if self.is_complete:
            n, m = negative.sum(axis=0, dtype=whole), positive.sum(axis=0, dtype=whole)
            steps = negative * m - positive * n
        else:
            present = self.is_present.astype(float)
            n, m = ((present @ labels).astype(whole) for labels in (negative, positive))
        total, best = np.zeros((2, self.order.shape[1], positive.shape[1]), whole)
        for some in blocks(len(self.order), total.size, IN_CACHE):
            rows = self.order[some]
            if self.is_complete:
                excess = steps.take(rows, axis=0)
            else:
                excess = negative.take(rows, axis=0) * m - positive.take(rows, axis=0) * n
            excess[0] += total
            rows_last = excess.transpose(1, 2, 0)
            running_sums(rows_last, out=rows_last)
            total[:] = excess[-1]
            excess[~self.is_cut[some]] = 0
            np.maximum(best, largest(rows_last, direction), out=best)
        return np.array(np.broadcast_arrays(n + m, m, best), np.int64)


def sorted_chunks(values: FeatureValues) -> list[SortedFeatures]:
    """The columns, in chunks that fit in the cache."""
    return [SortedFeatures(values[:, some]) for some in blocks(values.shape[1], len(values))]
