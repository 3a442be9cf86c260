"""Whether a rule is worth using: its decision curve, and the calibration of the probabilities."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import class_name, rule_text, warn_of_noise
from bayescut.display.plots.ticks import plain_log_ticks
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.binary.calibration import Calibration
    from bayescut.analyses.binary.decision import DecisionCurve
    from bayescut.analyses.binary.result import Cutpoint

SIZES = {"decision": (6.4, 4.4), "calibration": (5.2, 5.4)}
_RARE = 0.05  # under this prevalence, most predictions would crowd the corner of linear axes


def draw_decision_curve(curve: DecisionCurve, ax: Axes | None, label: str | None) -> Axes:
    key = Key(style.axes(ax, SIZES["decision"]), label, curve.result.marker.feature)
    add_decision_curve(key, curve)
    key.draw()
    return key.ax


def draw_calibration(found: Calibration, ax: Axes | None, label: str | None) -> Axes:
    key = Key(style.axes(ax, SIZES["calibration"]), label, found.result.marker.feature)
    add_calibration(key, found)
    key.draw()
    return key.ax


def add_decision_curve(key: Key, curve: DecisionCurve) -> None:
    """No strategy gains more than the prevalence, and how far one falls below 0 hardly matters."""
    ax, result, x = key.ax, curve.result, curve.thresholds
    dots = "o" if len(x) < 20 else ""
    basis = "" if curve.basis == "stated" else f", {curve.basis}"
    [line] = ax.plot(x, curve.rule.estimate, "-", marker=dots, color=key.colour(), zorder=3)
    if np.isnan(curve.rule.low).all():
        key.add(line, f"{rule_text(result)}{basis}")
    else:
        ends = curve.rule.low, curve.rule.high
        band = ax.fill_between(x, *ends, color=key.colour(), alpha=0.18, linewidth=0)
        key.add((band, line), f"{rule_text(result)}{basis} ({wording.level_text(result)})")
    if curve.marker:
        [line] = ax.plot(x, curve.marker.estimate, "--", marker=dots, color=key.colour(1))
        key.add(line, "fitted probability, on held-out rows")
    [line] = ax.plot(x, curve.treat_all, "-.", marker=dots, color=style.GREY, linewidth=1.2)
    key.add(line, "treat all")
    key.add(ax.axhline(0, color=style.INK, linestyle=":", linewidth=1.2), "treat none")
    warn_of_noise(key, result)
    ax.set(xlim=(0, min(1.02 * x[-1], 1)), ylim=np.multiply([-0.2, 1.15], curve.prevalence))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.6g}%"))
    ax.set(xlabel="Threshold probability", ylabel=f"Net benefit{_at_prevalence(result)}")


def add_calibration(key: Key, found: Calibration) -> None:
    ax, result, colour = key.ax, found.result, key.colour()
    x, y, low, high = np.array([(g.predicted, g.observed, *g.interval) for g in found.groups]).T
    top, is_log = min(1.1 * max(x.max(), high.max()), 1.02), found.prevalence < _RARE
    bottom = max(min(x.min(), y[y > 0].min()), found.prevalence / 1000) / 2 if is_log else -top / 50
    [ideal] = ax.plot([max(bottom, 0), 1], [max(bottom, 0), 1], ":", color=style.GREY, linewidth=1)
    bars = ax.vlines(x.clip(bottom), low.clip(bottom), high, color=colour, linewidth=1.2)
    [dots] = ax.plot(x.clip(bottom), y.clip(bottom), "o", color=colour, ms=5, clip_on=False)
    key.add((bars, dots), f"groups of held-out rows ({wording.level_text(result)})")
    key.add(ideal, "as predicted")
    if not np.isnan(found.slope):
        key.remark(f"slope {wording.figure(found.slope)} ({wording.span(found.slope_interval)})")
    if is_log:
        ax.set(xscale="log", yscale="log")
        for axis in (ax.xaxis, ax.yaxis):
            plain_log_ticks(axis, top / bottom)
        if min(x.min(), y.min()) < bottom:
            key.remark("groups nearer to 0 are drawn at the edge")
    ax.set(xlim=(bottom, top), ylim=(bottom, top))
    scale = " (log scale)" if is_log else ""
    ax.set_xlabel(style.literal(f"Predicted probability of {class_name(result, True)}{scale}"))
    ax.set_ylabel(f"Observed proportion{_at_prevalence(result)}")


def _at_prevalence(result: Cutpoint) -> str:
    return f" at prevalence {result.goal.prevalence:g}" if result.goal.prevalence else ""
