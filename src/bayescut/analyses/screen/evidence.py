"""P-values and q-values for the features of a scan."""

import numpy as np

from bayescut.analyses.screen.scan import Scan
from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Direction, Floats, Ints
from bayescut.engine.design import FEW_CUTS
from bayescut.outcomes.binary.permutation import EXACT_ROWS, bounded_p_values, exact_p_values

ALWAYS_EXACT_CELLS = 2_000_000  # in a larger table, a p-value far from small may be a bound
_FAR_FROM_SMALL = 0.2


def own_p_values(sizes: Ints, is_cut: Bools, direction: Direction, always_exact: bool) -> Floats:
    """The p-values that depend on a feature's own ties or missing values.

    The others are NaN, for `shared_p_values`, which computes each once for the whole table.
    """
    rows, positives, excess = sizes
    p, is_untied = np.where(excess > 0, np.nan, 1.0), np.asarray(is_cut[:, :-1].all(axis=1))
    own = np.flatnonzero(np.isnan(p) & ~(is_untied & (is_cut.shape[1] <= EXACT_ROWS)))
    if not len(own):
        return p
    # Features with no ties have the same cuts, so one of them stands for all.
    unlike, back = np.unique(np.where(is_untied[own], is_untied.argmax(), own), return_inverse=True)
    cuts = _cuts_near_the_middle(is_cut[unlike], rows[unlike])[back]
    p[own] = bounded_p_values(rows[own], positives[own], excess[own], cuts, direction)
    own = own[(rows[own] <= EXACT_ROWS) & (always_exact | (p[own] < _FAR_FROM_SMALL))]
    p[own] = _exact(sizes[:, own], is_cut[own, :EXACT_ROWS], direction)
    return p


def shared_p_values(sizes: Ints, direction: Direction) -> Floats:
    """The p-values of features with no ties and no missing value."""
    _, first, back = np.unique(sizes[2], return_index=True, return_inverse=True)
    return _exact(sizes[:, first], None, direction)[back]


def _exact(sizes: Ints, is_cut: Bools | None, direction: Direction) -> Floats:
    rows, positives, excess = sizes
    p, order = np.empty(len(rows)), np.argsort(excess)
    for some in (order[block] for block in blocks(len(order), 128)):  # a band is about so wide
        cuts = None if is_cut is None else is_cut[some]
        p[some] = exact_p_values(rows[some], positives[some], excess[some], cuts, direction)
    return p


def _cuts_near_the_middle(is_cut: Bools, rows: Ints) -> Ints:
    """What the bounds ask for: every cut if there are few, and the two around the middle."""
    width, length = is_cut.shape
    places, starts = np.flatnonzero(is_cut), np.arange(width)[:, None] * length
    middle = np.searchsorted(places, starts + rows[:, None] // 2)
    near = middle + np.arange(-FEW_CUTS - 1, FEW_CUTS + 1)
    cuts = places.take(near, mode="clip") - starts + 1
    return np.where((near >= 0) & (near < len(places)) & (cuts > 0) & (cuts < length), cuts, 0)


def log_p(p: Floats) -> Floats:
    """The log, rounded so that p-values that differ only by the order of a sum compare equal."""
    return np.log(p).round(9)


def evidence_of(found: Scan) -> tuple[Floats, Floats]:
    """What features are ranked by: the log p-value, and then the strength."""
    return log_p(found["p_value"]), found["strength"]


def q_values(p: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment: the least false discovery rate that admits each.

    It is `scipy.stats.false_discovery_control`, whose import would take longer than most screens.

    >>> q_values(np.array([0.04, 0.01, 0.9, 0.03])).round(4).tolist()
    [0.0533, 0.04, 0.9, 0.0533]
    """
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * (len(p) / np.arange(len(p), 0, -1)))
    return q
