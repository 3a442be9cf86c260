"""What the plots of a cutpoint share: the feature's axis, the cut, and the caution."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import AutoLocator

from bayescut.core.summary import p_text
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.ticks import Spaced, plain_log_ticks
from bayescut.display.text import wording
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.views.axis import Axis
    from bayescut.core.types import Label

CLASS_LINES = ("--", "-")  # the negatives, then the positives: they differ in greyscale too
_WIDE = 100  # on an axis of this many recorded steps, half a step can hardly be seen


def class_name(result: RuleResult, is_positive: bool) -> str:
    return result.study.class_name(is_positive)


def condition(rule: Rule, label: Label) -> str:
    """When a rule gives a label, in a figure's signs."""
    return in_signs(rule.when(label))


def in_signs(text: str) -> str:
    return text.replace(" >= ", " ≥ ").replace(" <= ", " ≤ ")


def rule_text(result: RuleResult) -> str:
    rule = result.rule
    if len(rule.classes) > 3:
        return f"cuts at {', '.join(rule.printed)}" if rule.cuts else "no cut"
    if rule.classes:
        return in_signs(wording.rule_text(result))
    if not rule.cuts:
        return f"no cut: all called {class_name(result, rule.low_is_positive)}"
    sides = (True,) if rule.grey is None else (True, False)
    return ", ".join(f"{class_name(result, s)} if {condition(rule, rule.labels[s])}" for s in sides)


def set_feature_axis(key: Key, axis: Axis, label: str, counted: str = "rows") -> None:
    """Lay the feature along x, and say how much is out of view."""
    ax = key.ax
    is_log = (ax.get_xscale() == "log" and axis.low > 0) if key.earlier else axis.log
    ax.set_xscale("log" if is_log else "linear")
    ax.set_xlim(axis.low, axis.high)
    ax.set_xlabel(style.literal(f"{label} (log scale)" if is_log else label))
    key.panel.words = [style.literal(grade) for grade in axis.grades]
    if is_log:
        plain_log_ticks(ax.xaxis, axis.high / axis.low)
    else:
        ax.xaxis.set_major_locator(AutoLocator())
        ax.locator_params(axis="x", nbins=7, steps=[1, 2, 5, 10], integer=axis.decimals == 0)
    key.pools = {pool.place: pool.text for pool in axis.pools}
    if pools := {at: text for own in (*key.earlier, key) for at, text in own.pools.items()}:
        ax.set_xticks(list(pools), list(pools.values()), minor=True)
        ax.tick_params("x", which="minor", length=3.5, pad=3.5)
        ax.xaxis.remove_overlapping_locs = False
    ax.xaxis.set_major_locator(Spaced(ax) if key.earlier else Spaced(ax, axis.measured))
    sides = [(axis.below, "below"), (axis.above, "above")]
    if axis.below + axis.above:
        where = ", ".join(f"{count:,} {side}" for count, side in sides if count)
        key.remark(f"{counted} out of view: {where}")


def mark_cuts(key: Key, result: RuleResult, axis: Axis) -> None:
    """A line at each cut, in a band that is its interval."""
    cuts, lows, highs = result.views.cut_places().T.tolist()
    ink = key.accent(style.INK)
    lines = [key.ax.axvline(cut, color=ink, ls=key.dashes, lw=1.3, zorder=3) for cut in cuts]
    if not lines:
        key.remark(rule_text(result))
        return
    key.add(lines[0], rule_text(result))
    if result.resamples:
        look: dict[str, Any] = {"color": ink, "alpha": 0.11, "linewidth": 0, "zorder": 0}
        bands = [key.ax.axvspan(*ends, **look) for ends in zip(lows, highs, strict=True)]
        text = f"{wording.level_text(result)} {wording.intervals_text(result)}"
        key.add(bands[0] if lows != highs else None, text)
    explain_halves(key, axis, result.rule)
    warn_of_noise(key, result)


def explain_halves(key: Key, axis: Axis, rule: Rule) -> None:
    """Say why a cut is not at the number that it is written as, where that can be seen."""
    if axis.decimals is None or axis.grades or not rule.cuts:
        return
    [place], which = axis.cut_places(rule.cuts[:1]), rule.printed[0]
    if axis.width * (place * np.log(10) if axis.log else 1) < _WIDE * axis.unit:
        which = "this one" if which.startswith(">") else which
        between = "recorded values" if axis.decimals else "whole numbers"
        key.remark(f"cuts lie between {between}: {which} at {place:.{axis.decimals + 1}f}")


def warn_of_noise(key: Key, result: RuleResult, scope: str = "") -> None:
    """A figure may be shown without its summary, so it says if its cut may be chance or biased."""
    if result.misfits:
        key.caution(f"the rows reject the shape that the method {result.choice.method} assumes")
    if not result.separates:
        key.caution(f"no evidence of separation{scope} ({p_text(result.p_value)})")
    elif result.may_be_chance:
        key.caution(f"this rule may do no better than chance{scope}")
