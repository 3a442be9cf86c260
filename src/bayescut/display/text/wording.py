"""Figures, cuts and intervals in words, for a result of any kind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bayescut.core.summary import p_text
from bayescut.core.types import Interval, Label
from bayescut.rules.printing import class_text, number_text, written

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.binary.checks import ObservedOptimum
    from bayescut.outcomes.binary.shape import ShapeCheck

MISFIT = "*"  # follows the name of a method whose shape the rows reject
FEW_ROWS = 10  # a class or a group with fewer gets a caution
_ROUNDING = 1e-9  # a figure this near to 0 or 1 is that, but for the error of arithmetic
_NEAR_NONE, _NEAR_ALL = 0.01, 0.002
_NARROW = 0.01  # three places give a narrower interval less than two digits
_MOST_LISTED = 6
_FEW_RESAMPLES_A_TAIL = 5


def figure(value: float | None, places: int = 3) -> str:
    """A metric to about so many places, and to more where it is near to 0 or to 1.

    >>> figure(0.8302), figure(36.74), figure(0.9999), figure(0.000123), figure(0.997, places=2)
    ('0.830', '36.7', '0.9999', '0.00012', '0.997')
    >>> figure(0.999629), figure(0.00427)
    ('0.99963', '0.0043')
    """
    if value is None or math.isnan(value):
        return "-"
    size = abs(value)
    if size >= 2:
        return f"{value:.{2 if size < 10 else 1 if size < 100 else 0}f}"
    # For a rare event the distance from 0 or 1 is the finding, so it keeps two digits.
    unit, is_small = 10.0**-places, size < _NEAR_NONE
    distance = float(f"{size if is_small else 1 - size:.1e}")
    if distance <= _ROUNDING or (not is_small and distance > max(_NEAR_ALL, unit / 2)):
        return f"{value:z.{places}f}"
    more = 1 - math.floor(math.log10(distance))
    text = f"{value:.{more}f}"
    return text if size < unit or more == places else text.removesuffix("0")


def figures_within(values: Iterable[float | None], interval: Interval | None) -> list[str]:
    """Estimates, then their interval, all to as many places as a narrow interval needs.

    >>> figures_within([0.999629, 0.99962], (0.999589, 0.999665))
    ['0.999629', '0.999620', '0.999589 to 0.999665']
    """
    low, high = interval or (0, 0)
    if not _ROUNDING * high < high - low < _NARROW:
        return [*map(figure, values), span(interval)]
    places = 1 - math.floor(math.log10(high - low))

    def text(value: float | None) -> str:
        if value is None or round(value, places) in (0, 1):  # which it may only be near to
            return figure(value)
        return f"{value:.{places}f}"

    return [*map(text, values), f"{text(low)} to {text(high)}"]


def percent(share: float) -> str:
    """A share in whole percent, or in as many more digits as tell it from none and from all."""
    rest = min(share, 1 - share)
    places = math.ceil(-math.log10(100 * rest)) + 1 if 0 < rest < 0.01 else 0
    return f"{share:.{places}%}"


def chance_text(chance: float) -> str:
    """A probability that was estimated, and so is never written as certain."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def joined(names: Sequence[str]) -> str:
    """All the names, as a sentence lists them.

    >>> joined(["a"]), joined(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def outcome_text(result: "RuleResult", label: Label) -> str:
    return class_text(result.marker.outcome, label)


def rule_text(result: "RuleResult") -> str:
    return result.rule.naming(result.marker.outcome)


def span(interval: Interval | None) -> str:
    return (
        "-" if interval is None or math.isnan(interval[0]) else " to ".join(map(figure, interval))
    )


def ci_text(confidence_level: float) -> str:
    return f"{100 * confidence_level:g}% CI"


def level_text(result: "RuleResult") -> str:
    return ci_text(result.settings.confidence_level)


def level_and_span(result: "RuleResult", interval: Interval | None) -> str:
    """Such as "95% CI 0.773 to 0.875"."""
    return f"{level_text(result)} {span(interval)}"


def subject_text(result: "RuleResult") -> str:
    """What a report is of."""
    return f"{result.marker.feature} as a marker of {result.marker.outcome}"


def value_text(
    result: "RuleResult", value: float, width: float = math.inf, decimals: int | None = None
) -> str:
    """A value of the feature that divides the rows as the exact one does.

    It has enough digits to resolve the feature's spread, or a stated `width`, but no more than
    any `decimals`.
    """
    if not math.isfinite(value):
        return figure(value)
    if grades := result.rule.grades:
        return grades[min(max(math.ceil(value), 1), len(grades)) - 1]
    if (limit := result.marker.upper_limit) is not None and value > limit:
        return f">{number_text(limit)}"
    spread = result.sample.spread
    if 0 < width < math.inf:
        spread = min(max(spread, width / 10), 5 * width)
    low, high = result.sample.gap(value)
    if value == math.ulp(0):  # the open end of a gap that starts at zero has no short rounding
        value = 10.0 ** math.floor(math.log10(max(min(high, spread) / 100, value)))
    return written(value, low, high, spread, decimals=decimals)


def interval_text(result: "RuleResult", index: int) -> str:
    """The interval of a cut, written as the cut is: no finer than the marker was recorded."""
    low, high = result.intervals[index]
    if math.isnan(low):
        return "-"
    if math.isinf(high - low):  # the rows cannot bound the cut
        ends = [
            value_text(result, end, 0, result.study.decimals)
            for end in (low, high)
            if math.isfinite(end)
        ]
        return f"{ends[0]} or {'more' if math.isinf(high) else 'less'}" if ends else "any value"
    ends = [value_text(result, end, high - low, result.study.decimals) for end in (low, high)]
    if result.rule.grades:
        return " to ".join(ends)
    cut = result.rule.printed[index]
    ordered = sorted([*ends, cut], key=lambda text: (float(text.lstrip(">")), text[0] == ">"))
    return f"{ordered[0]} to {ordered[-1]}"


def intervals_text(result: "RuleResult") -> str:
    return ", and ".join(interval_text(result, index) for index in range(len(result.cuts))) or "-"


def rule_with_interval(result: "RuleResult") -> str:
    if not (result.resamples and result.cuts):
        return rule_text(result)
    cuts = "cut" if len(result.cuts) == 1 else "cuts"
    return f"{rule_text(result)} ({level_text(result)} of the {cuts}: {intervals_text(result)})"


def observed_text(observed: "ObservedOptimum | None") -> str:
    """The best cut on the rows themselves, and why the method's own is another."""
    if observed is None:
        return ""
    verb = observed.reason if observed.sorts_alike else f"differs because it {observed.reason}"
    reported = f"The reported rule {verb}."
    if not observed.cuts:
        return "" if observed.sorts_alike else f"Observed optimum: no cut. {reported}"
    asides = [f"pROC: {observed.cuts[0]:.15g}"] if observed.is_standard else []
    asides += [f"one of {observed.ties:,} that tie"] if observed.ties > 1 else []
    where = observed.rule.condition + (f" ({'; '.join(asides)})" if asides else "")
    index = f"{observed.index} {figure(observed.value)}"
    return f"Observed optimum: {where}, {index}. {reported}"


def misfit_text(shape: "ShapeCheck | None") -> str:
    """The caution for a method whose shape the rows reject."""
    if not (shape and shape.is_rejected):
        return ""
    return (
        f"The method assumes {shape.assumption}, which these rows reject "
        f"({p_text(shape.p_value)}): its cut may be off by more than its interval shows."
    )


def marked(label: object, result: "RuleResult | None") -> str:
    """The name of a result's row in a table or a figure, marked if the method misfits."""
    return f"{label}{MISFIT}" if result and result.misfits else str(label)


def misfit_key(results: Iterable["RuleResult"]) -> list[str]:
    """What the mark means, if any of the results has it."""
    text = (
        f"{MISFIT} The rows reject the shape that the method assumes, so its cut may be off by "
        "more than its interval shows."
    )
    return [text] if any(result.misfits for result in results) else []


def listing(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_LISTED]) + (" and others" if len(items) > _MOST_LISTED else "")


def ties_text(result: "RuleResult", optima: Sequence[Interval]) -> Iterator[str]:
    if len(optima) > len(result.cuts):
        listed = optima[: _MOST_LISTED + 1]
        gaps = [" to ".join(value_text(result, end, b - a) for end in (a, b)) for a, b in listed]
        yield f"{len(optima):,} gaps tie for best: {listing(gaps)}."


def is_unstable(result: "RuleResult") -> bool:
    """Whether over a tenth of the resamples had no cut, or a rule of another shape."""
    found = result.resamples
    return bool(found and found.no_cut + found.other_shape > found.count / 10)


def few_resamples_text(result: "RuleResult") -> Iterator[str]:
    found = result.resamples
    if found and found.count * (1 - result.settings.confidence_level) / 2 < _FEW_RESAMPLES_A_TAIL:
        yield f"{found.count:,} resamples are too few for a steady {level_text(result)}."


def account(result: "RuleResult", notes: Sequence[str]) -> str:
    """What became of every row, what the rows stand for, then some notes."""
    return " ".join([str(result.rows), *result.study.weighting_text(), *notes])
