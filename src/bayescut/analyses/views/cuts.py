"""Where a result's cuts, their intervals and their resamples are drawn, for any outcome."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from bayescut.analyses.views.axis import Axis, Scale, finite
from bayescut.analyses.views.marker import marker_axis
from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints
from bayescut.engine.sample import ClassRows

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult

_BINS = 40


@dataclass(frozen=True, eq=False)
class Histogram:
    """The (cuts, bins) `counts` of the resamples' cuts between `edges`, in a view of their own.

    Where the interval is read from other values than those cuts, `adjusted` counts these.
    """

    edges: Floats
    counts: Ints
    adjusted: Ints | None
    axis: Axis


@dataclass(frozen=True, eq=False)
class CutViews:
    """What the views of every kind of result have."""

    result: "RuleResult"
    scale: Scale = "auto"

    def on_scale(self, scale: Scale) -> Self:
        return self if scale == self.scale else replace(self, scale=scale)

    @cached_property
    def axis(self) -> Axis:
        """The view of the feature, which holds every cut."""
        return marker_axis(self.result.study, [self.result.rule], self.scale)

    def resampled(self) -> Histogram:
        """Each cut's value in the resamples, and the values that its interval is read from."""
        result, found = self.result, self.result.resamples
        if not getattr(result.settings, "n_resamples", 0):
            raise InputError("No resamples were drawn, so there are no resampled cuts to show.")
        cuts, draws = (
            [finite(np.sort(self.axis.cut_places(column))) for column in values.T]
            for values in ((found.cuts, found.draws) if found else np.empty((2, 0, 0)))
        )
        ends = [v[k] for v in cuts + draws if len(v) for k in (len(v) // 200, -1 - len(v) // 200)]
        axis = self.around([*np.clip(ends, self.axis.low, self.axis.high), *self.cut_marks()])
        edges = axis.grid(_BINS + 1)
        if (unit := axis.unit) and not axis.log:  # each bin then holds as many possible cuts
            step = np.ceil(axis.width / unit / _BINS)
            edges = unit * np.arange(np.ceil(axis.low / unit), axis.high // unit + step, step)
            axis = replace(axis, high=max(axis.high, edges[-1]))
        counts, adjusted = (
            np.array([np.histogram(v, edges)[0] for v in own], np.int64).reshape(-1, len(edges) - 1)
            for own in (cuts, draws)
        )
        is_same = np.array_equal(counts, adjusted)
        binned = Axis(edges[0], edges[-1]).counting(*map(ClassRows, cuts))
        axis = replace(axis, below=binned.below, above=binned.above)
        return Histogram(edges, counts, None if is_same else adjusted, axis)

    def cut_places(self) -> Floats:
        """Where each cut and the two ends of its interval are drawn, a row for each cut.

        An open end is drawn past the feature's view.
        """
        cuts, intervals = self.result.cuts, np.reshape(self.result.intervals, (-1, 2))
        axis, places = self.axis, self.axis.cut_places(np.column_stack([cuts, intervals]))
        low = axis.low / 2 if axis.log else axis.low - axis.width
        return np.nan_to_num(places, nan=np.nan, neginf=low, posinf=axis.high + axis.width)

    def cut_marks(self) -> list[float]:
        """Those places, as far as the feature's view goes."""
        places = np.clip(self.cut_places().ravel(), self.axis.low, self.axis.high)
        marks: list[float] = places[~np.isnan(places)].tolist()
        return marks

    def around(self, marks: list[float]) -> Axis:
        """A close view of some places of cuts."""
        if self.axis.grades:
            return self.axis
        marks = marks or [self.axis.low, self.axis.high]
        log = bool(self.axis.log and max(marks) / 10 > min(marks) > 0)
        if (unit := self.axis.unit) and not log:  # the recorded values on either side
            marks = [unit * np.floor(min(marks) / unit), unit * np.ceil(max(marks) / unit)]
        view = Axis.around(marks, log, self.result.sample.spread)
        return replace(view, decimals=self.axis.decimals)
