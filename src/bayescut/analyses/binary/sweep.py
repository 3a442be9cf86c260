"""How the cut moves with the costs and the prevalence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.base import RuleResult
from bayescut.analyses.binary.fallbacks import rule_under
from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.settings import Settings
from bayescut.core.errors import Argument, InputError, between
from bayescut.core.progress import track
from bayescut.core.summary import Result, Statement, Summary, Table, plain
from bayescut.display.text.wording import misfit_text
from bayescut.outcomes.survival.study import SurvivalStudy
from bayescut.rules.printing import class_text
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COST_RATIOS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Result):
    """The rule with the least expected cost at each prevalence and cost ratio, from `sweep`.

    Attributes
    ----------
    method
        The name of the method that found the rules.
    prevalences, cost_ratios
        The values that were tried. A ratio is the cost of a false negative over a false positive's.
    rules
        `rules[i][j]` is the rule at `prevalences[i]` and `cost_ratios[j]`.
    result
        The analysis that was swept.
    """

    method: str
    prevalences: tuple[float, ...]
    cost_ratios: tuple[float, ...]
    rules: tuple[tuple[Rule, ...], ...]
    result: Cutpoint

    def summary(self) -> Summary:
        header = ["Cost ratio", *(f"Prevalence {p:.3g}" for p in self.prevalences)]
        rows = [
            [
                f"{ratio:.3g}",
                *(r.condition or ("always" if r.low_is_positive else "never") for r in rules),
            ]
            for ratio, *rules in zip(self.cost_ratios, *self.rules, strict=True)
        ]
        positive = class_text(self.result.marker.outcome, self.rules[0][0].positive)
        headline = f"When to call {positive}, by the method '{self.method}'"
        misfit = misfit_text(self.result.shape)
        meaning = "The cost ratio is the cost of a miss over that of a false alarm."
        return Summary(headline, [Table(header, rows), f"{meaning} {misfit}".strip()])

    def to_dict(self) -> dict[str, Any]:
        return {name: plain(value) for name, value in vars(self).items() if name != "result"}

    def methods(self) -> tuple[Statement, ...]:
        ratios = ", ".join(f"{ratio:.3g}" for ratio in self.cost_ratios)
        prevalences = ", ".join(f"{100 * prevalence:.3g}%" for prevalence in self.prevalences)
        text = (
            "The cut-off with the least expected cost was found by the same method, without "
            f"intervals, for each ratio of the cost of a miss to that of a false alarm ({ratios}) "
            f"at each prevalence ({prevalences})."
        )
        return (Statement(text),)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the cut against the cost ratio, a line for each prevalence."""
        from bayescut.display.plots.side_by_side import draw_sweep

        return draw_sweep(self, ax, label)


def sweep(
    result: Cutpoint,
    *,
    cost_ratios: Sequence[float] = COST_RATIOS,
    prevalences: Sequence[float] | None = None,
) -> Sweep:
    """Find how the cut moves with the costs of the two errors and with the prevalence.

    Each rule has the least expected cost by the result's own method. With the densities f1 and f0
    of the two classes, its cuts are where `prevalence * ratio * f1(x) = (1 - prevalence) * f0(x)`.

    Parameters
    ----------
    result
        What `cutpoint` returned for two classes.
    cost_ratios
        Each is the cost of a false negative over that of a false positive.
    prevalences
        By default 0.01, 0.1, 0.5 and the result's own.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> import bayescut as bc
    >>> result = bc.cutpoint(range(6), [0, 1, 0, 0, 1, 1], method="empirical", n_resamples=0)
    >>> [rule.cuts for rule in sweep(result, cost_ratios=[1, 5], prevalences=[0.5]).rules[0]]
    [(3.5,), (0.5,)]
    """
    if not isinstance(result, Cutpoint):
        fix = " Give ", Argument("horizon"), " to cut for the event by a stated time."
        is_timed = isinstance(result, RuleResult) and isinstance(result.study, SurvivalStudy)
        problem = "Only a cut between two classes has costs to sweep."
        raise InputError(problem, *(fix if is_timed else ()))
    if result.marker.weighting.costs is not None:
        raise InputError("Each row has its own cost, so there is no one cost ratio to sweep.")
    if not isinstance(result.settings, Settings):
        raise InputError("A stated cut does not move with costs. Sweep the result of `cutpoint`.")
    if prevalences is None:
        prevalences = sorted({0.01, 0.1, 0.5, result.table.prevalence})
    prevalences = _each("prevalences", prevalences, 1)
    cost_ratios = _each("cost_ratios", cost_ratios, np.inf)
    base = replace(result.settings, criterion="bayes", cost_fp=1)
    cases = list(product(prevalences, cost_ratios))
    rules = [
        rule_under(result, replace(base, prevalence=prevalence, cost_fn=ratio))
        for prevalence, ratio in track(cases, len(cases), "Costs and prevalences")
    ]
    width = len(cost_ratios)
    table = tuple(tuple(rules[start : start + width]) for start in range(0, len(rules), width))
    return Sweep(base.method.name, prevalences, cost_ratios, table, result)


def _each(name: str, given: Any, most: float) -> tuple[float, ...]:
    values = np.ravel(np.array(given, dtype=object)).tolist()
    if not values:
        raise InputError("Give at least one prevalence and one cost ratio.")
    return tuple(float(between(f"Each of {name}", value, 0, most)) for value in values)
