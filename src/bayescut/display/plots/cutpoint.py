"""The plots of one cutpoint."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bayescut.core.errors import InputError
from bayescut.display.plots import style, usefulness
from bayescut.display.plots.classes import class_looks, draw_classes, name_class
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import Kinds, draw_resamples, finish
from bayescut.display.plots.marks import (
    class_name,
    condition,
    explain_halves,
    rule_text,
    set_feature_axis,
    warn_of_noise,
)
from bayescut.display.text import cutpoint_wording, wording
from bayescut.outcomes.binary.table import METRICS

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.binary.views import Views

_SQUARE = ("roc", "precision-recall")
_ON_REQUEST = ("thresholds", "decision", "calibration")
_CRITERION_NAMES = METRICS | {"bayes": "Expected cost per row", "f1": "F1", "mcc": "MCC"}


def draw_cutpoint(
    views: Views, ax: Axes | None = None, kind: str = "densities", label: str | None = None
) -> Axes:
    """Draw one view of a result. See `Cutpoint.plot`."""
    is_rare = cutpoint_wording.is_rare(views.result)
    panels = [own for own in kinds_of(views.result) if own != "precision-recall" or is_rare]
    panels = [own for own in panels if own != "ecdf" or len(panels) % 2 == 0]
    sizes = dict.fromkeys(_SQUARE, (5.2, 5.4)) | usefulness.SIZES
    return Kinds(_DRAWERS, sizes, panels).draw(views, ax, kind, label)


def kinds_of(result: Cutpoint) -> list[str]:
    """The single plots that an overview may hold, and that have something to show."""
    lacks = {
        "resamples": not (result.resamples and result.cuts),
        "grey-zone": not result.grey_zone,
        "subgroups": not result.subgroups,
    } | dict.fromkeys(_ON_REQUEST, True)
    return [kind for kind in (*_DRAWERS, "subgroups") if not lacks.get(kind)]


def _densities(key: Key, views: Views) -> None:
    draw_classes(key, views)
    finish(key, views)


def _probability(key: Key, views: Views) -> None:
    ax, found, result = key.ax, views.probability(), views.result
    seen = found.observed
    [dots] = ax.plot(
        seen.x, seen.y, "o", color=key.colour(), markersize=5 if found.by_value else 2.5
    )
    key.add(dots, "observed at each value" if found.by_value else "sliding window")
    if found.fitted:
        colour = key.accent(style.VERMILION)
        [line] = ax.plot(found.fitted.x, found.fitted.y, key.dashes, color=colour, zorder=1.9)
        name = f"fitted ({result.choice.method})"
        if found.band is None:
            key.add(line, name)
        else:
            band = ax.fill_between(found.fitted.x, *found.band, color=colour, alpha=0.15, lw=0)
            level = wording.level_text(result).removesuffix(" CI")
            key.add((band, line), f"{name}, with a pointwise {level} band")
    if found.target is not None:
        aim = ax.axhline(found.target, color=key.accent(style.GREY), linestyle=":", zorder=1)
        key.add(aim, f"target {found.target:.3g}")
    highest = max([*seen.y, *(found.fitted.y if found.fitted else ()), found.target or 0])
    ax.set_ylim(
        *np.multiply(style.UNIT, min(2 * highest, 1) or 1)
    )  # a rare class gets a closer view
    stated = f" at prevalence {result.goal.prevalence:g}" if result.goal.prevalence else ""
    ax.set_ylabel(style.literal(f"Probability of {class_name(result, True)}{stated}"))
    finish(key, views)


def _roc(key: Key, views: Views) -> None:
    ax, curve, result = key.ax, views.roc(), views.result
    auc, table = result.metrics["auc"], result.table
    style.set_roc_axes(ax)
    [line] = ax.plot(curve.x, curve.y, color=key.colour(), linestyle=key.dashes)
    interval = wording.level_and_span(result, auc.interval)
    key.add(line, f"AUC {wording.figure(auc.apparent)} ({interval})")
    _mark_rule(key, result, 1 - table.specificity, table.sensitivity)


def _precision_recall(key: Key, views: Views) -> None:
    ax, curve, table = key.ax, views.precision_recall(), views.result.table
    [line] = ax.plot(curve.x, curve.y, color=key.colour(), linestyle=key.dashes)
    key.add(line, "every single cut")
    chance = ax.axhline(table.prevalence, color=key.accent(style.GREY), linestyle=":", linewidth=1)
    key.add(chance, f"prevalence {table.prevalence:.3g}")
    _mark_rule(key, views.result, table.sensitivity, table.ppv)
    ax.set(
        xlim=style.UNIT, ylim=style.UNIT, xlabel="Recall (sensitivity)", ylabel="Precision (PPV)"
    )


def _mark_rule(key: Key, result: Cutpoint, x: float, y: float) -> None:
    marker = "osD^v"[len(key.earlier) % 5]
    [dot] = key.ax.plot(x, y, marker, color=key.colour(), markeredgecolor=style.INK, markersize=7)
    key.add(dot, rule_text(result))
    warn_of_noise(key, result)


def _ecdf(key: Key, views: Views) -> None:
    curve = views.ecdf()
    for code, (colour, dashes) in enumerate(class_looks(key, views.result)):
        [line] = key.ax.step(curve.x, curve.y[code], where="post", color=colour, linestyle=dashes)
        key.add(line, name_class(views.result, code))
    key.ax.set(ylim=style.UNIT, ylabel="Cumulative proportion")
    finish(key, views)


def _criterion(key: Key, views: Views) -> None:
    ax, result, lines = key.ax, views.result, {}
    for profile in views.criterion():
        if not profile.allowed.all():
            unmet = f"{result.goal.criterion.noun} not met"
            [lines[unmet]] = ax.plot(profile.x, profile.observed, ":", color=style.GREY)
        met = np.where(profile.allowed, profile.observed, np.nan)
        [lines["on the rows"]] = ax.plot(profile.x, met, color=key.colour(), linewidth=1.2)
        if profile.fitted is not None:
            name = f"fitted ({result.choice.method})"
            met = np.where(profile.allowed, profile.fitted, np.nan)
            [lines[name]] = ax.plot(profile.x, met, "--", color=key.accent(style.VERMILION))
    for name, line in lines.items():
        key.add(line, name)
    if len(result.cuts) > 1:
        key.remark("one cut moves at a time")
    name = result.goal.criterion.name
    ax.set_ylabel(style.literal(_CRITERION_NAMES.get(name, name)))
    finish(key, views, "Cut on ")


def _thresholds(key: Key, views: Views) -> None:
    x, found = views.threshold_curves()
    for index, (name, dashes) in enumerate((("sensitivity", "-"), ("specificity", "--"))):
        colour, low, high = key.colour(index), found[f"{name}_low"], found[f"{name}_high"]
        band = key.ax.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
        [line] = key.ax.plot(x, found[name], dashes, color=colour)
        key.add((band, line), f"{name}, with its {wording.level_text(views.result)} at each cut")
    if len(views.result.cuts) > 1:
        key.remark("the curves are those of a single cut")
    key.ax.set(ylim=style.UNIT, ylabel="Proportion classified correctly")
    finish(key, views, "Cut on ")


def _grey_zone(key: Key, views: Views) -> None:
    ax, grey, axis = key.ax, views.result.grey_zone, views.axis
    if not grey:
        raise InputError("There is no grey zone to draw. Give `grey_zone` to `cutpoint`.")
    draw_classes(key, views, [*grey.rule_out.cuts, *grey.rule_in.cuts])
    if grey.zone:
        low, high = np.clip(axis.cut_places(grey.zone), axis.low, axis.high)
        shade = key.accent(style.GREY)
        band = ax.axvspan(low, high, color=shade, alpha=0.25, linewidth=0, zorder=0)
        key.add(band, f"grey zone: {grey.share_text}")
    else:
        key.remark("no grey zone")
    for found, label, name, floor, dashes in (
        (grey.rule_out, grey.rule.negative, "out", f"sensitivity ≥ {grey.sensitivity:g}", ":"),
        (grey.rule_in, grey.rule.positive, "in", f"specificity ≥ {grey.specificity:g}", "-."),
    ):
        if found.cuts:
            [place] = axis.cut_places(found.cuts)
            line = ax.axvline(place, color=key.accent(style.INK), linestyle=dashes, linewidth=1.3)
            key.add(line, f"rule {name} if {condition(found.rule, label)} ({floor})")
        else:
            key.remark(f"no rule-{name} cut has {floor}")
    explain_halves(key, axis, grey.rule)
    warn_of_noise(key, views.result)
    set_feature_axis(key, axis, views.result.marker.feature)


_DRAWERS: dict[str, Callable[[Key, Views], None]] = {
    "densities": _densities,
    "probability": _probability,
    "roc": _roc,
    "precision-recall": _precision_recall,
    "ecdf": _ecdf,
    "criterion": _criterion,
    "thresholds": _thresholds,
    "decision": lambda key, views: usefulness.add_decision_curve(
        key, views.result.decision_curve()
    ),
    "calibration": lambda key, views: usefulness.add_calibration(key, views.result.calibration()),
    "resamples": draw_resamples,
    "grey-zone": _grey_zone,
}
