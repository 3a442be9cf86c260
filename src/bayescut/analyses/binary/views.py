"""The curves of a cutpoint's plots, thinned to a few thousand points whatever the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import NDArray

from bayescut.analyses.binary.densities import GRID, Densities, class_densities, shares_at
from bayescut.analyses.binary.sliders import Sliders, slider_states
from bayescut.analyses.views.axis import Axis, inside
from bayescut.analyses.views.cuts import CutViews
from bayescut.analyses.views.marker import marker_axis, score_values
from bayescut.core.types import Bools, Floats
from bayescut.engine.rules import Rules
from bayescut.outcomes.binary.methods.fits import Fit
from bayescut.outcomes.binary.methods.window import Window, WindowFit
from bayescut.outcomes.binary.probabilities import log_ratio_band
from bayescut.outcomes.binary.table import TwoByTwo, ratio
from bayescut.outcomes.binary.thresholds import round_cuts, threshold_columns
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint

_ROWS_A_CLASS = 1_000


@dataclass(frozen=True, eq=False)
class Line:
    """Points in order. Where it is over the two classes, `y` has the negatives in its first row."""

    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Probability:
    """P(positive | x) at a result's prevalence.

    `fitted` is the method's curve, if it has one. `observed` is the share of positives in each
    sliding window or, if `by_value`, at each value of a score. `target` is the probability at
    which the criterion's decision changes, if it implies one. `band` has the lower and the upper
    limit of `fitted` at each of its points; it is None with no resamples.
    """

    fitted: Line | None
    observed: Line
    by_value: bool
    target: float | None
    band: Floats | None = None


@dataclass(frozen=True, eq=False)
class Profile:
    """The criterion as one cut moves over `x`, the others staying where they are.

    It is `observed` on the rows, and `fitted` by the method's curves if it has any. `allowed` says
    where every floor is met.
    """

    x: Floats
    observed: Floats
    fitted: Floats | None
    allowed: Bools


@dataclass(frozen=True, eq=False)
class Views(CutViews):
    """The numbers behind a result's plots: `result.views`.

    Curves are exact at each of their points, and have a point for each row in a class of up to
    1,000. Past that they keep evenly spaced ranks.

    >>> import bayescut as bc
    >>> result = bc.cutpoint([1, 2, 3, 4], [0, 1, 0, 1], method="empirical", n_resamples=0)
    >>> roc = result.views.roc()
    >>> roc.x.tolist(), roc.y.tolist()
    ([0.0, 0.0, 0.5, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0])
    """

    result: "Cutpoint"

    @property
    def _fit(self) -> Fit | None:
        """The method's fit, unless it is to rows weighted by their costs, which no plot shows."""
        result = self.result
        return result.estimate.fit if result.study.deciding(result.goal) is result.sample else None

    @cached_property
    def axis(self) -> Axis:
        """The view of the feature. It holds every cut, those of a grey zone too."""
        result, zone = self.result, self.result.grey_zone
        others = (zone.rule_out.rule, zone.rule_in.rule) if zone else ()
        return marker_axis(result.study, [result.rule, *others], self.scale)

    def densities(self, cuts: Sequence[float] | None = None) -> Densities:
        """Each class's density, with bars for a score or a point mass.

        No bar crosses one of the `cuts`, which by default are the rule's.
        """
        cuts = self.result.cuts if cuts is None else sorted(cuts)
        return class_densities(self.result, self._fit, self.axis, cuts)

    def window(self) -> Line:
        """The smoothed share of positives at each sliding window's centre, as seen in the rows.

        The windows are the method's if that is "window", and otherwise follow the quantiles.
        """
        fit, sample = self._fit, self.result.sample
        if not isinstance(fit, WindowFit):
            fit = Window().fit(sample)
        assert isinstance(fit, WindowFit)
        shares = np.stack([1 - fit.shares[0], fit.shares[0]]) / np.c_[sample.sizes]
        return Line(fit.grid, _positive_share(shares, sample.class_shares[1]))

    def probability(self) -> Probability:
        """P(positive | x), fitted and observed."""
        result, fit, level = self.result, self._fit, self.result.level
        prevalence, expit = result.table.prevalence, scipy.special.expit
        prior = np.log(prevalence / (1 - prevalence))
        values = None if isinstance(fit, WindowFit) else score_values(result.study, self.axis)
        if values is None:
            seen = self.window()
            places, shares = (
                seen.x,
                np.stack([1 - seen.y, seen.y]) / np.c_[result.sample.class_shares],
            )
        else:
            places, shares = values, shares_at(result.sample, values)
        x = self._measured(np.union1d(self.axis.grid(GRID), [*result.cuts, *places]))
        return Probability(
            Line(x, expit(fit.log_ratio(x)[0] + prior)) if fit else None,
            Line(self.axis.row_places(places), _positive_share(shares, prevalence)),
            values is not None,
            None if level is None else float(expit(prior + level)),
            expit(self._band(fit, x) + prior) if fit and result.resamples else None,
        )

    def _band(self, fit: Fit, x: Floats) -> Floats:
        result, level = self.result, self.result.settings.confidence_level
        method = result.curve_method
        return log_ratio_band(fit, method, result.sample, result.goal, x, level, result.seed)

    def roc(self) -> Line:
        """Sensitivity against one less specificity, in the direction of the result's AUC."""
        false_alarms, hits = 1 - self._below[:, ::-1] if self.is_higher else self._below
        return Line(false_alarms, hits)

    def precision_recall(self) -> Line:
        """PPV, at the result's prevalence, against sensitivity."""
        roc = self.roc()
        # A straight stretch of the ROC curve is a curved one here.
        steps = np.linspace(0, len(roc.x) - 1, (len(roc.x) - 1) * max(GRID // len(roc.x), 1) + 1)
        alarms, hits = (np.interp(steps[1:], np.arange(len(v)), v) for v in (roc.x, roc.y))
        return Line(hits, self.result.goal.table(hits, 1 - alarms).ppv)

    def ecdf(self) -> Line:
        """The share of each class at or below each x, from one end of the view to the other."""
        axis = self.axis
        under_cuts = np.nextafter(axis.cut_places(self.result.cuts), -np.inf)
        rows = axis.row_places(self._marks[axis.holds(self._marks)])
        x = np.union1d(rows, [axis.low, *under_cuts, axis.high])
        return Line(x, self.result.sample.shares_below(axis.cuts_at(np.nextafter(x, np.inf)))[:, 0])

    def criterion(self) -> tuple[Profile, ...]:
        """The criterion against each cut, or against a single one where the rule has none."""
        cuts, places = self.result.cuts, self._cut_places
        tried = self.axis.cuts_at(places)
        side = self.result.rule.low_is_positive if cuts else not self.is_higher
        bounds, profiles = [-np.inf, *(cuts or [0.0]), np.inf], []
        for index, ((low, _), (_, high)) in enumerate(pairwise(pairwise(bounds))):
            is_between = (tried > low) & (tried < high)
            x = places[is_between]
            moved = np.tile(bounds[1:-1], (len(x), 1))
            moved[:, index] = tried[is_between]
            profiles.append(self._profile(x, Rules(moved, np.full(len(x), side))))
        return tuple(profiles)

    def thresholds(self, cuts: Sequence[float] | Floats) -> dict[str, NDArray[Any]]:
        """The counts and the metrics with their limits, at ascending cuts among the rows."""
        result, level = self.result, self.result.settings.confidence_level
        return threshold_columns(result.sample, result.goal, np.array(cuts), self.is_higher, level)

    def threshold_curves(self) -> tuple[Floats, dict[str, NDArray[Any]]]:
        """Places along the view, and the `thresholds` of a cut at each."""
        cuts, (lowest, highest) = self.axis.cuts_at(self._cut_places), self.result.sample.range
        divides = (cuts > lowest) & (cuts <= highest)
        return self._cut_places[divides], self.thresholds(cuts[divides])

    def round_rules(self) -> list[Rule]:
        """About a dozen rules of one cut that span the marker: for a score, all that there are."""
        study = self.result.study
        cuts = round_cuts(study.sample.tally, study.decimals).tolist()
        return [study.written(Rule((cut,), not self.is_higher)) for cut in cuts]

    def sliders(self) -> Sliders:
        """The rules and figures behind a report's sliders."""
        return slider_states(self.result)

    @cached_property
    def _cut_places(self) -> Floats:
        """Places among the rows in view: a grid, and both sides of each row."""
        axis, marks = self.axis, self.axis.row_places(self._marks)
        grid = [*axis.grid(GRID), *axis.cut_places(self.result.cuts)]
        places = np.unique(np.concatenate([marks, np.nextafter(marks, np.inf), grid]))
        return inside(places[axis.holds(places)], marks[0], marks[-1])

    @cached_property
    def _marks(self) -> Floats:
        return self.result.sample.marks(_ROWS_A_CLASS)

    @cached_property
    def _below(self) -> Floats:
        """The distinct shares of the two classes below a cut, from none to all."""
        marks = self._marks
        cuts = np.unique(np.concatenate([marks, np.nextafter(marks, np.inf), self.result.cuts]))
        below = self.result.sample.shares_below(np.append(cuts, np.nan))[:, 0]
        distinct: Floats = below[:, np.diff(below.sum(axis=0), prepend=-1) > 0]
        return distinct

    @cached_property
    def is_higher(self) -> bool:
        """Whether a single cut has its positives above it."""
        direction = self.result.rule.direction or self.result.goal.direction
        if direction in ("higher", "lower"):
            return direction == "higher"
        return bool(np.trapezoid(self._below[0], self._below[1]) >= 0.5)

    def _measured(self, x: Floats) -> Floats:
        """The points in view and in the rows' range, outside which a fit says nothing."""
        low, high = self.result.sample.range
        return x[self.axis.holds(x) & (x >= low) & (x <= high)]

    def _profile(self, x: Floats, rules: Rules) -> Profile:
        goal, fit = self.result.goal, self.result.estimate.fit
        cuts, order = np.unique(rules.cuts, return_inverse=True)

        def table(below: Floats) -> TwoByTwo:
            return goal.table(*rules.performance(below[:, 0, order.reshape(rules.cuts.shape)]))

        seen = table(self.result.study.deciding(goal).shares_below(cuts))
        allowed = np.ones(len(x), bool)
        for floor in goal.criterion.floors:
            allowed &= floor.met(seen)
        fitted = goal.value(table(fit.shares_below(cuts))) if fit and len(x) else None
        return Profile(x, goal.value(seen), fitted, allowed)


def _positive_share(densities: Floats, prevalence: float) -> Floats:
    """Bayes's rule, from the (2, points) densities of the negatives and the positives."""
    share: Floats = 1 / (1 + ratio((1 - prevalence) * densities[0], prevalence * densities[1]))
    return share
