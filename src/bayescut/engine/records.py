"""The records that a result is made of.

Each is written by the step that ran, and carries that step's `methods`: the sentences of a paper's
methods paragraph. A summary or a report only puts them in order, so it can claim no other step.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from bayescut.core.summary import Statement
from bayescut.core.types import Interval
from bayescut.engine.bootstrap import Resamples


@dataclass(frozen=True)
class Metric:
    """One measure of a rule's performance, such as its sensitivity or its hazard ratio.

    Attributes
    ----------
    apparent
        Its value on the data at hand. This is optimistic if those data chose the rule.
    validated
        What to expect on new patients, after correcting for that optimism. It equals `apparent` for
        a stated rule, and is None after a search with no resamples.
    interval
        The confidence interval (low, high) of the rule's true value. It contains both estimates.

    Examples
    --------
    >>> import bayescut as bc
    >>> glucose = [82, 88, 91, 95, 99, 104, 118, 101, 112, 121, 127, 135, 142, 160]
    >>> ill = [0] * 7 + [1] * 7
    >>> found = bc.assess(110, glucose, ill, direction="higher").metrics["sensitivity"]
    >>> round(found.apparent, 2), [round(end, 2) for end in found.interval]
    (0.86, [0.42, 1.0])
    """

    apparent: float
    validated: float | None = None
    interval: Interval | None = None


@dataclass(frozen=True)
class Choice:
    """How the rule was chosen. `remark` says it briefly, and `reason` why there is no cut."""

    method: str
    remark: str
    reason: str | None
    notes: tuple[str, ...]
    methods: tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The interval of each cut, which is NaN without `resamples`."""

    intervals: tuple[Interval, ...]
    resamples: Resamples | None = None
    methods: tuple[Statement, ...] = ()

    @classmethod
    def unknown(cls, n_cuts: int) -> "Uncertainty":
        """That of a stated rule, or of a search with no resamples."""
        return cls(((math.nan, math.nan),) * n_cuts)


@dataclass(frozen=True)
class Performance:
    """The rule's `metrics`. `columns` names the figures to show, and `remark` explains them.

    `conditions` are any settings of its own that another study must share, to compare the two.
    """

    metrics: Mapping[str, Metric]
    columns: Mapping[str, str]  # from "apparent" or "validated" to a heading
    remark: str
    methods: tuple[Statement, ...]
    conditions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Significance:
    """A test of whether its `subject` tells anything about the outcome, named by `remark`."""

    p_value: float
    is_significant: bool
    subject: str
    remark: str
    methods: tuple[Statement, ...]

    @classmethod
    def of(
        cls, p: float, confidence_level: float, subject: str, remark: str, *methods: Statement
    ) -> "Significance":
        return cls(p, is_significant(p, confidence_level), subject, remark, methods)


def is_significant(p: float, confidence_level: float) -> bool:
    """Whether a p-value is at most one less the confidence level. NaN is not.

    In floating point 1 - 0.9 is below 0.1, which a p-value counted from resamples can equal.

    >>> is_significant(100 / 1000, 0.9), is_significant(0.051, 0.95)
    (True, False)
    """
    return bool(p <= round(1 - confidence_level, 12))
