"""The share of positives in a sliding window."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from bayescut.core.errors import InputError, between, whole_number
from bayescut.core.limits import MAX_WINDOWS
from bayescut.core.options import documented, option
from bayescut.core.types import Floats
from bayescut.engine.rowwise import interpolate
from bayescut.engine.sample import Sample
from bayescut.engine.tally import Batch, Tally
from bayescut.outcomes.binary.methods.base import CurveMethod, Fitter
from bayescut.outcomes.binary.methods.fits import (
    Fit,
    Posterior,
    finite_logit,
    sign_changes,
)

_QUANTILE_WINDOWS = 101
_STEPS_A_WIDTH = 20
_ON_EDGE = 1e-9  # of a step: 0.3 lies on the edge 3 * 0.1, though their floats differ


@dataclass(frozen=True, eq=False)
class WindowFit(Posterior):
    """The smoothed share of positives at the windows' centres, joined by straight lines."""

    @property
    def shares(self) -> Floats:
        shares: Floats = scipy.special.expit(self.log_odds)
        return shares

    def log_odds_at(self, x: Floats) -> Floats:
        return finite_logit(interpolate(self.grid, self.shares, x))

    def crossings(self, level: float) -> Floats:
        target = scipy.special.expit(np.array(self.prior_log_odds + level))
        crossings = sign_changes(self.grid, (self.shares - target) / min(target, 1 - target))
        low, high = self.batch.tally.values[[0, -1]]  # windows may reach past the rows
        return np.sort(np.where((crossings > low) & (crossings <= high), crossings, np.nan))


@documented()
@dataclass(frozen=True)
class Window(CurveMethod):
    """The share of positives in a sliding window, and where it crosses the criterion's target.

    Empty windows are dropped. Centres and shares are then smoothed by a centred rolling mean.

    Parameters
    ----------
    {options}

    Examples
    --------
    >>> import bayescut as bc
    >>> y = [0] * 9 + [1, 0] + [1] * 9
    >>> round(bc.cutpoint(range(20), y, method="window", n_resamples=0).cut, 6)
    9.5
    """

    width: float | None = option(
        None,
        "For window: the width of each open window, in the marker's units. By default windows "
        "follow the quantiles, so that neither the units nor an outlier matter.",
    )
    step: float | None = option(
        None,
        "For window: the windows' left edges lie on multiples of this. By default a twentieth of "
        "the width.",
    )
    smooth: int = option(
        5, "For window: the number of windows in the rolling mean, or 1 for no smoothing."
    )

    name = "window"
    description = "following the share of positives in a sliding window"

    def __post_init__(self) -> None:
        whole_number("smooth", self.smooth, 1, _QUANTILE_WINDOWS - 2)
        if self.width is not None:
            between("width", self.width)
        if self.step is not None:
            between("step", self.step)
            if self.width is None:
                raise InputError("A window's step has no effect without a width. Give both.")

    def described(self) -> str:
        size = "that follows the quantiles" if self.width is None else f"of width {self.width:g}"
        steps = f" in steps of {self.step:g}" if self.step else ""
        smoothed = f", averaged over {self.smooth} windows" if self.smooth > 1 else ""
        return f"{self.description} {size}{steps}{smoothed}"

    def fit(self, sample: Sample) -> Fit:
        if self.width is not None:
            self.require_finite(sample)
        return super().fit(sample)

    def fitter(self, tally: Tally) -> Fitter:
        ranks = np.concatenate([[0.0], np.cumsum(tally.masses.sum(axis=0))])
        centres, edges = (
            _by_quantile(tally.values, ranks)
            if self.width is None
            else self._by_width(tally.values, ranks, self.width)
        )
        if len(centres) <= self.smooth:
            raise InputError(
                f"Only {len(centres)} windows hold rows, too few to smooth over {self.smooth}. "
                "Use a wider window, a smaller step or less smoothing."
            )
        # Windows inside one run of tied rows share a centre, and count as one point.
        centres = self._rolling_mean(centres)
        starts = np.flatnonzero(np.diff(centres, prepend=-np.inf) > 0)
        repeats = np.diff(starts, append=len(centres))

        def fit(batch: Batch) -> Fit:
            running = np.zeros((2, len(batch), len(ranks)))
            np.cumsum(batch.masses, axis=2, out=running[..., 1:])
            low, high = (interpolate(ranks, running, edge) for edge in edges)
            negatives, positives = high - low
            with np.errstate(invalid="ignore"):
                shares = _filled(positives / (negatives + positives))
            points = np.add.reduceat(self._rolling_mean(shares), starts, axis=1) / repeats
            return WindowFit(batch, centres[starts], finite_logit(points))

        return fit

    def _by_width(self, values: Floats, ranks: Floats, width: float) -> tuple[Floats, Floats]:
        """The centres of the windows that hold rows, and the ranks at their edges."""
        step = self.step or width / _STEPS_A_WIDTH
        steps = values / step
        first, last = np.floor(steps[[0, -1]] + _ON_EDGE)
        if last - first >= MAX_WINDOWS:
            raise InputError(
                f"A step of {step:g} from {values[0]:g} to {values[-1]:g} makes more than "
                f"{MAX_WINDOWS:,} windows. Use a larger step, or give no width."
            )
        left = np.arange(first, last + 1)
        slack = _ON_EDGE + 4 * np.spacing(np.abs(left))
        edges = ranks[np.searchsorted(steps, [left + slack, left + width / step - slack])]
        held = edges[1] > edges[0]
        return left[held] * step + width / 2, edges[:, held]

    def _rolling_mean(self, curve: Floats) -> Floats:
        means: Floats = sliding_window_view(curve, self.smooth, axis=-1).mean(axis=-1)
        return means


def _by_quantile(values: Floats, ranks: Floats) -> tuple[Floats, Floats]:
    """Windows even in arcsin(sqrt(quantile)), so that they narrow in the tails.

    The middle one holds 0.7 n^(-1/5) of the rows: 28% of 100 rows, and 18% of 1,000.
    """
    rows = ranks[-1]
    angles = np.linspace(0, np.pi / 2, _QUANTILE_WINDOWS)
    reach = 0.35 * rows**-0.2 * np.array([[-1], [1]])
    edges = rows * np.sin((angles + reach).clip(0, np.pi / 2)) ** 2
    return np.interp(edges.mean(axis=0), ranks[:-1] / 2 + ranks[1:] / 2, values), edges


def _filled(shares: Floats) -> Floats:
    """Give each window that a resample left empty the mean of its nearest full neighbours."""
    empty = np.isnan(shares)
    if not empty.any():
        return shares
    index = np.arange(shares.shape[1])
    before = np.maximum.accumulate(np.where(empty, 0, index), axis=1)
    after = np.minimum.accumulate(np.where(empty, index[-1], index)[:, ::-1], axis=1)[:, ::-1]
    left, right = (np.take_along_axis(shares, near, axis=1) for near in (before, after))
    return np.nan_to_num(np.fmin(left, right) / 2 + np.fmax(left, right) / 2, nan=0.5)
