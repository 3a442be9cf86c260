"""The stretch of a feature that a plot shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bayescut.core.errors import InputError, choose
from bayescut.core.types import Bools, Floats, Interval
from bayescut.engine.sample import ClassRows, Sample
from bayescut.engine.tally import thinned

Scale: TypeAlias = Literal["auto", "linear", "log"]

MOST_ROWS = 20_000  # evenly spaced ranks stand for a larger class
_FENCE = 2  # a row is out of view past this many widths of the classes' middle 80%
_SQUEEZED = 0.1  # a log axis is for a median that lies within this share of a linear view's end
_MARGIN = 0.04
_FINEST = 1e-11  # of the values' size: ticks cannot be placed on a narrower axis


@dataclass(frozen=True)
class Pool:
    """The rows past a detection limit, which all hold `value`.

    That is within rounding of the limit, where a cut often lies too. So they are drawn at a `place`
    further out, and its tick has the `text`, such as ">60".
    """

    value: float
    place: float
    text: str


@dataclass(frozen=True)
class Axis:
    """A view from `low` to `high`, with the number of values `below` and `above` it.

    Every plot draws rows at their `row_places` and cuts at their `cut_places`.
    """

    low: float
    high: float
    log: bool = False
    below: int = 0
    above: int = 0
    grades: tuple[str, ...] = field(default=(), repr=False)  # the words at 1, 2, ...
    pools: tuple[Pool, ...] = field(default=(), repr=False)
    decimals: int | None = field(default=None, repr=False)  # that cuts are rounded up to

    @classmethod
    def around(cls, marks: Sequence[float] | Floats, log: bool, unit: float = np.inf) -> "Axis":
        """The finite marks with a margin. Marks at one place get `unit`, or their size, around."""
        at = np.asarray(marks, dtype=float)
        at = at[np.isfinite(at)]
        low, high = (float(at.min()), float(at.max())) if len(at) else (float(log),) * 2
        if log:
            factor = max((high / low) ** _MARGIN, 1 + _FINEST) if low < high else 2
            return cls(low / factor, high * factor, log)
        margin = high * _MARGIN - low * _MARGIN or (unit if unit < np.inf else abs(low) or 1) / 2
        margin = max(margin, _FINEST * abs(low))
        return cls(low - margin, high + margin)

    def forward(self, x: Floats) -> Floats:
        """The scale on which the axis is even."""
        return np.log10(x) if self.log else x

    def backward(self, even: Floats) -> Floats:
        return np.power(10.0, even) if self.log else even

    @property
    def width(self) -> float:
        """On the scale of `forward`."""
        return float(np.ptp(self.forward(np.array([self.low, self.high]))))

    @property
    def unit(self) -> float:
        """The step between two values that can be recorded; 0 if that is too fine to matter."""
        return 0 if self.decimals is None else 10.0**-self.decimals

    @property
    def measured(self) -> Interval:
        """From one detection limit to the other, and without end where there is none."""
        lows = [pool.value for pool in self.pools if pool.place < pool.value]
        highs = [pool.value for pool in self.pools if pool.place > pool.value]
        return max(lows, default=-np.inf), min(highs, default=np.inf)

    def beside(self, place: float, distance: float) -> Interval:
        """The places at a distance below and above one, on the scale of `forward`."""
        low, high = self.backward(self.forward(np.array(place)) + np.array([-distance, distance]))
        return float(low), float(high)

    def cut_places(self, cuts: ArrayLike) -> Floats:
        """Where cuts are drawn. Of whole numbers, all that are written "2" lie at 1.5.

        >>> Axis(0, 9, decimals=1).cut_places([0.21, 0.3, 0.30001]).tolist()
        [0.25, 0.25, 0.35]
        """
        cuts = np.asarray(cuts, float)
        if self.decimals is None:
            return cuts
        steps = np.round(cuts * (per_unit := 10**self.decimals))
        places: Floats = (steps + (steps / per_unit < cuts) - 0.5) / per_unit
        return places

    def row_places(self, values: Floats) -> Floats:
        for pool in self.pools:
            values = np.where(values == pool.value, pool.place, values)
        return values

    def cuts_at(self, places: Floats) -> Floats:
        """The cuts that divide the rows as lines at these places divide their drawing."""
        for pool in self.pools:
            low, high = sorted([pool.value, pool.place])
            cut = pool.value if pool.place > pool.value else np.nextafter(pool.value, np.inf)
            places = np.where((places > low) & (places <= high), cut, places)
        return places

    def grid(self, points: int) -> Floats:
        """Points that are evenly spaced in the picture."""
        return (np.geomspace if self.log else np.linspace)(self.low, self.high, points)

    def holds(self, x: Floats) -> Bools:
        return (x >= self.low) & (x <= self.high)

    def counting(self, *classes: ClassRows) -> "Axis":
        """This view, with the count of these rows on either side of it."""
        below = sum(int(rows.below(np.array(self.low))) for rows in classes)
        above = sum(
            rows.size - int(rows.below(np.nextafter([self.high], np.inf))[0]) for rows in classes
        )
        return replace(self, below=below, above=above)


def inside(values: Floats, low: float, high: float) -> Floats:
    """The ascending values from `low` to `high`, not copied."""
    return values[np.searchsorted(values, low) : np.searchsorted(values, high, "right")]


def finite(values: Floats) -> Floats:
    return inside(values, -np.finfo(float).max, np.finfo(float).max)


def feature_axis(sample: Sample, cuts: Sequence[float], scale: Scale = "auto") -> Axis:
    """A view of the cuts and of all rows but the far-out ones, on a log scale if they are skewed.

    >>> sample = Sample.of(np.array([0.0, 1, 2, 3, 4, 5, 6, 1e9]), np.arange(8) > 3)
    >>> feature_axis(sample, [3.5])
    Axis(low=-0.24, high=6.24, log=False, below=0, above=1)
    """
    choose("scale", scale, dict.fromkeys(["auto", "linear", "log"]))
    counted = sample.unweighted.classes
    spans = (
        finite(rows.values if rows.masses is None else rows.ranked(MOST_ROWS)) for rows in counted
    )
    classes = [values for values in spans if len(values)]
    can_log = bool(classes) and min([*cuts, *(values[0] for values in classes)]) > 0
    if scale == "log" and not can_log:
        raise InputError("A log scale needs every value and cut above zero. Use a linear scale.")
    ends: Sequence[float] = _ends(classes, log=False) if classes else ()
    log = scale == "log" or (scale == "auto" and can_log and _is_skewed(classes, ends))
    if log:
        ends = _ends(classes, log=True)
    return Axis.around([*ends, *cuts], log, sample.spread).counting(*counted)


def _ends(classes: list[Floats], log: bool) -> Interval:
    """The lowest and the highest row that is not far out."""
    low, high = _middle(classes)
    if low == high:  # nearly every row has one value, so the others set the width
        distinct = np.unique(np.concatenate([v[thinned(len(v), 4096)] for v in classes]))
        low, high = _middle([distinct, np.array([low])])
    if low == high:
        low, high = min(v[0] for v in classes), max(v[-1] for v in classes)
    with np.errstate(over="ignore"):
        if log:
            reach = float(np.power(high / low, _FENCE))
            fence = low / reach, high * reach
        else:
            fence = low - _FENCE * (high - low), high + _FENCE * (high - low)
    shown = [inside(values, *fence) for values in classes]
    return min(v[0] for v in shown if len(v)), max(v[-1] for v in shown if len(v))


def _middle(classes: list[Floats]) -> Interval:
    """What spans every class but for a tenth of its rows, rounded up, at each end."""
    inner = [(v, min(-(-len(v) // 10), (len(v) - 1) // 2)) for v in classes]
    return min(v[k] for v, k in inner), max(v[-1 - k] for v, k in inner)


def _is_skewed(classes: list[Floats], ends: Sequence[float]) -> bool:
    """Whether a linear view would squeeze half of a class, and the rows span over a decade."""
    low, high = ends
    median = min(values[len(values) // 2] for values in classes)
    return bool(median - low < _SQUEEZED * (high - low) and high / 30 > low)
