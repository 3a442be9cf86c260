"""Bandwidths of a Gaussian kernel density."""

import numpy as np

from bayescut.core.types import Floats, Ints, Masses, Numeric

_ROOT_2PI = np.sqrt(2 * np.pi)
_STEPS = 48  # lattice steps to a pilot bandwidth
_REACH = 10  # pilot bandwidths past which a pair of rows adds nothing


def robust_scale(deviation: Numeric, iqr: Numeric, normal_iqr: float) -> Numeric:
    """The smaller of two estimates of the spread; the first where half the rows are tied."""
    return np.where(iqr > 0, np.minimum(deviation, iqr / normal_iqr), deviation)


def nrd0(deviation: Numeric, iqr: Numeric, rows: float) -> Numeric:
    """Silverman's rule of thumb, as R's `bw.nrd0`: 0.9 min(sd, IQR / 1.34) n^(-1/5)."""
    return 0.9 * robust_scale(deviation, iqr, 1.34) * rows**-0.2


def sheather_jones(
    values: Floats, masses: Masses, deviation: Floats, iqr: Floats, tolerance: float = 1e-12
) -> Floats:
    """The solve-the-equation bandwidth of Sheather and Jones (1991), for each row of masses.

    It is the h that equals (2 sqrt(pi) n R)^(-1/5), where R is the roughness of the density's
    second derivative under a pilot bandwidth in proportion to h^(5/7). Iteration stops once h
    changes by less than the proportion `tolerance`.
    """
    rows = float(masses[0].sum())
    scale = robust_scale(deviation, iqr, 1.349)
    unit = np.median(scale) * rows ** (-1 / 7) / _STEPS
    scale = scale / unit
    pairs = _pairs_by_lag(values, masses, unit) / (rows * (rows - 1.0) * _ROOT_2PI)
    squared_lags = np.arange(pairs.shape[1]) ** 2

    def roughness(order: int, pilot: Floats, which: Ints | slice = slice(None)) -> Floats:
        """The integral of the squared second or third derivative of the density."""
        t = squared_lags / pilot[:, None] ** 2
        # The Hermite polynomial in the fourth derivative of the kernel, or minus that in the sixth.
        hermite = (t - 6) * t + 3 if order == 2 else 15 - ((t - 15) * t + 45) * t
        total = np.vecdot(pairs[which], hermite * np.exp(-t / 2)) / pilot ** (2 * order + 1)
        positive: Floats = np.maximum(total, np.finfo(float).tiny ** 0.5)
        return positive

    second = roughness(2, 1.24 * scale * rows ** (-1 / 7))
    factor = 1.357 * (second / roughness(3, 1.23 * scale * rows ** (-1 / 9))) ** (1 / 7)
    # From the oversmoothed bandwidth, iteration descends to the largest solution. With many ties
    # there may be none, and it stops at a hundredth of that bandwidth.
    widest = 1.144 * scale * rows**-0.2
    bandwidth, going = widest.copy(), np.arange(len(masses))
    for _ in range(200):
        curvature = roughness(2, factor[going] * bandwidth[going] ** (5 / 7), going)
        solved = np.maximum((2 * np.sqrt(np.pi) * rows * curvature) ** -0.2, widest[going] / 100)
        change, bandwidth[going] = np.abs(solved / bandwidth[going] - 1), solved
        if not len(going := going[change >= tolerance]):
            break
    result: Floats = bandwidth * unit
    return result


def _pairs_by_lag(values: Floats, masses: Masses, unit: float) -> Floats:
    """How many ordered pairs of rows lie each whole number of units apart."""
    lags = _STEPS * _REACH * 2
    # Closing the gaps that no kernel spans keeps an outlier from stretching the lattice.
    position = np.concatenate([[0], np.cumsum(np.minimum(np.diff(values), lags * unit) / unit)])
    length = int(position[-1]) + 2
    # Centred on the data, the lattice is its own mirror image.
    cell, part = np.divmod(position + (length - 1 - position[-1]) / 2, 1)
    cells = (cell.astype(int) + np.arange(len(masses))[:, None] * length).ravel()
    binned = sum(
        np.bincount(cells + step, (masses * share).ravel(), len(masses) * length)
        for step, share in enumerate([1 - part, part])
    )
    size = 1 << (length + lags).bit_length()
    power = np.abs(np.fft.rfft(np.reshape(binned, (-1, length)), size)) ** 2
    pairs: Floats = np.fft.irfft(power, size)[:, : min(lags, length)]
    pairs[:, 1:] *= 2
    return pairs
