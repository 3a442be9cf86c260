"""A rule's figures where it was developed, beside those where it was validated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bayescut.analyses.base import RuleResult
from bayescut.analyses.binary.grey_zone import GreyZone
from bayescut.analyses.recording import development_of, zone_development
from bayescut.core.summary import Result, Summary, plain
from bayescut.core.types import Interval
from bayescut.display.text import validation_wording
from bayescut.rules.development import Development, Recorded
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNSAVED = (
    "The rule has no figures from its development to set beside these: it was saved by an earlier "
    "version, or made by hand."
)
_TURNED = "The other class is positive here, so the figures of the rule's development do not apply."
_OTHER_KIND = "The rule was developed on another kind of outcome, so its figures do not apply here."


@dataclass(frozen=True)
class Change:
    """A metric in validation, less what development led one to expect."""

    estimate: float
    interval: Interval | None

    @classmethod
    def of(cls, before: Recorded, after: Recorded, is_one_level: bool) -> "Change":
        """For independent studies, by Newcombe's method.

        Each limit's distance from the change is the root of the summed squares of the two studies'
        distances to the limits that would move the change that way.
        """
        old, new = before.expected, after.expected
        if not (is_one_level and before.interval and after.interval):
            return cls(new - old, None)
        below = math.hypot(new - after.interval[0], before.interval[1] - old)
        above = math.hypot(after.interval[1] - new, old - before.interval[0])
        return cls(new - old, (new - old - below, new - old + above))


@dataclass(frozen=True, repr=False, eq=False)
class Replication(Result):
    """A rule's figures where it was developed, beside those on the data that validate it.

    Attributes
    ----------
    development, validation
        Each study's totals and metrics, as a `Development`. The first is None if the rule has no
        figures that apply.
    reason
        Why `development` is None, if it is.
    words
        For any outcome but two classes, what names and formats its metrics.
    """

    development: Development | None
    validation: Development
    reason: str | None = None
    words: Any = None

    @classmethod
    def of(cls, rule: Rule, found: RuleResult | GreyZone) -> "Replication":
        """Set the figures that a rule has beside those that `assess` found."""
        if isinstance(found, GreyZone):
            now = zone_development(found.rule_out.rule, found.rule_in.rule)
        else:
            now = development_of(found.study, found.settings, lambda _: found.performance, False)
        if (then := rule.development) is None:
            reason: str | None = _UNSAVED
        elif next(iter(then.metrics), None) != next(iter(now.metrics)) or _is_other_trial(
            rule, found.rule
        ):
            reason = _OTHER_KIND
        else:
            reason = None if rule.calls == found.rule.calls else _TURNED
        return cls(None if reason else then, now, reason, getattr(found, "words", None))

    @property
    def changes(self) -> Mapping[str, Change]:
        """The `Change` in each metric that both studies have, except for ratios."""
        then, now = self.development, self.validation
        if then is None:
            return {}
        is_one_level = then.confidence_level == now.confidence_level
        return {
            name: Change.of(then.metrics[name], own, is_one_level)
            for name, own in now.metrics.items()
            if name in then.metrics and not validation_wording.is_ratio(name)
        }

    @property
    def repeats_rows(self) -> bool:
        """Whether both studies have the same totals and observed figures, as the same rows do."""
        then, now = self.development, self.validation
        if then is None or then.counts != now.counts:
            return False
        return all(
            math.isnan(own.apparent) or math.isclose(own.apparent, now.metrics[name].apparent)
            for name, own in then.metrics.items()
            if name in now.metrics
        )

    def summary(self) -> Summary:
        return validation_wording.summary(self)

    def to_dict(self) -> dict[str, Any]:
        names = "development", "validation", "changes", "reason"
        return {name: plain(getattr(self, name)) for name in names}

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the main metrics of both studies, with their intervals."""
        from bayescut.display.plots.validation import draw_replication

        return draw_replication(self, ax, label)


def _is_other_trial(then: Rule, now: Rule) -> bool:
    """All trials have the same metrics, but a gain in a mean is not one in a proportion."""
    return bool(then.trial and now.trial and then.trial.kind != now.trial.kind)
