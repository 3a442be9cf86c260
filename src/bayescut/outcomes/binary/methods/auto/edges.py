"""Steps with one class wholly absent on one side, as members of the default's average."""

import numpy as np

from bayescut.engine.grid import Grid
from bayescut.engine.rowwise import first_true, take_rows
from bayescut.engine.shapes import INTERCEPT, Steps, gaps
from bayescut.outcomes.binary.methods.auto.classes import class_counts

_ABSENT = 12  # the log odds against a class where it does not occur
_PLACES = 3  # that are tried for each of two edges
# Three regions: below a low edge, between, and above a high edge. They share an intercept. The
# second term is idle, so that an edge takes as many random numbers in a draw as any other step.
_TERMS = np.array([[1.0, 1, 1], [0, 0, 0]])


def edges(grid: Grid) -> list[Steps]:
    """A model for each edge that the rows allow, and for each pair of a low and a high edge."""
    (above, shares), counts, size = gaps(grid), class_counts(grid), grid.nodes.shape[-1]
    # Every conceivable edge: the absent class, whether it is absent below the gap, and the gap.
    code, is_low, gap = np.indices((2, 2, size - 1)).reshape(3, -1)
    beyond = counts @ np.vstack([above, 1 - above]).T
    is_absent = beyond <= 1e-9 * counts.sum(axis=-1, keepdims=True)
    share = shares[..., gap] / 2
    is_edge = is_absent.reshape(share.shape)
    if not is_edge.any():
        return []
    # Two ranges that overlap have an edge at each end. Only the innermost places are likely.
    inward = np.argsort(-gap, kind="stable")
    low, has_low = first_true((is_edge & (is_low == 1))[..., inward], _PLACES)
    high, has_high = first_true(is_edge & (is_low == 0), _PLACES)
    low, has_low = inward[low].repeat(_PLACES, axis=-1), has_low.repeat(_PLACES, axis=-1)
    high, has_high = np.tile(high, _PLACES), np.tile(has_high, _PLACES)
    is_pair = has_low & has_high & (code[low] != code[high]) & (gap[low] <= gap[high])
    pair_share = 2 * take_rows(share, low) * take_rows(share, high)

    # A single edge is listed as a pair of itself, of which one end is then ignored.
    single = np.broadcast_to(np.arange(len(gap)), share.shape)
    chosen, is_model = first_true(np.concatenate([is_edge, is_pair], axis=-1))
    low, high, share = (
        take_rows(np.concatenate(own, axis=-1), chosen)
        for own in ((single, low), (single, high), (share, pair_share))
    )
    start = np.where(is_model & (is_low[low] == 1), gap[low] + 1, 0)
    end = np.where(is_model & (is_low[high] == 0), gap[high] + 1, size)
    bounds = np.stack(np.broadcast_arrays(0, start, end, size), axis=-1)
    sign = np.where(code == 0, 1.0, -1.0)
    offset = _ABSENT * np.stack(np.broadcast_arrays(sign[low], 0, sign[high]), axis=-1)
    return [Steps("edge", _TERMS, np.array([INTERCEPT, 1]), share * is_model, bounds, offset)]
