"""Adjusting the p-values of several comparisons."""

import numpy as np

from bayescut.core.types import Floats


def holm(p: Floats) -> Floats:
    """The step-down adjustment of Holm (1979). A NaN stays so, and counts as no test.

    Of m p-values in ascending order, the i-th becomes the largest (m - j + 1) p_j for j <= i.

    >>> holm(np.array([0.04, 0.01, np.nan, 0.03])).tolist()
    [0.06, 0.03, nan, 0.06]
    """
    order, adjusted = np.argsort(p), np.empty(len(p))
    remaining = np.sum(~np.isnan(p)) - np.arange(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * remaining).clip(max=1)
    return adjusted
