"""Several cuts in one picture: by method, by subgroup, and by cost and prevalence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from bayescut.core.summary import p_text
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import (
    class_name,
    explain_halves,
    rule_text,
    set_feature_axis,
    warn_of_noise,
)
from bayescut.display.plots.text import height_of, wrap
from bayescut.display.plots.ticks import plain_log_ticks
from bayescut.display.text import accuracy_tables, wording

if TYPE_CHECKING:
    from bayescut.analyses.base import RuleResult
    from bayescut.analyses.binary.sweep import Sweep
    from bayescut.analyses.subgroups import Subgroups
    from bayescut.analyses.views.axis import Axis
    from bayescut.core.types import Floats
    from bayescut.rules.rule import Rule


def draw_comparison(
    results: Mapping[str, RuleResult],
    skipped: Mapping[str, str],
    ax: Axes | None = None,
    truth: float | None = None,
    label: str | None = None,
) -> Axes:
    """Draw each method's cuts with their intervals, and the true cut where that is known."""
    rows, first = {**results, **dict.fromkeys(skipped)}, next(iter(results.values()))
    key = Key(style.forest_axes(ax, len(rows)), label, first.marker.feature)
    figures = [_figures(result) for result in rows.values()]
    _forest(key, rows, figures, first, [] if truth is None else [truth], f"true cut {truth}")
    warn_of_noise(key, first)
    key.draw()
    return key.ax


def draw_subgroups(
    subgroups: Subgroups,
    ax: Axes | None = None,
    overall: RuleResult | None = None,
    label: str | None = None,
) -> Axes:
    """Draw each group's cuts with their intervals, and those of all rows if they are given."""
    rows = {**subgroups.results, **dict.fromkeys(subgroups.skipped)}
    like = overall or next(iter(subgroups.results.values()), None)
    key = Key(style.forest_axes(ax, len(rows)), label, like.marker.feature if like else "")
    if like and like.stated is not None:
        _metric_forest(key, [*rows.items(), *([("all rows", overall)] if overall else [])], like)
        key.ax.set_ylabel(style.literal(subgroups.by))
        key.draw()
        return key.ax
    places = overall.views.cut_places()[:, 0].tolist() if overall else []
    name = f"all rows: {', '.join(_bounds(overall))}" if overall else ""
    figures = [_figures(result) + _doubt(result) for result in rows.values()]
    _forest(key, rows, figures, like, places, name)
    key.remark(subgroups.summary().headline)
    if overall:
        warn_of_noise(key, overall, " overall")
    key.ax.set_ylabel(style.literal(subgroups.by))
    key.draw()
    return key.ax


def _forest(
    key: Key,
    rows: Mapping[Any, RuleResult | None],
    figures: Sequence[str],
    like: RuleResult | None,
    reference: Sequence[float],
    reference_name: str,
) -> None:
    """A row for each result, its cuts pointing to the positive side, and its figures beside it."""
    ax, colour, dots = key.ax, key.colour(), {}
    names = [wording.marked(name, result) for name, result in rows.items()]
    for y, result in zip(key.rows(names, figures), rows.values(), strict=True):
        if result is None:
            continue
        for index, (cut, *ends) in enumerate(result.views.cut_places()):
            rising = result.rule.rises(index)
            ax.plot(ends, [y, y], color=colour)
            [dots[rising]] = ax.plot(cut, y, "<>"[rising], color=colour, markersize=7)
    if like is None:
        return
    called = "more severe" if like.rule.classes else class_name(like, True)
    for rising, dot in dots.items():
        key.add(dot, f"{called} {'above' if rising else 'below'}")
    if dots and like.resamples:
        key.add(Line2D([], [], color=colour), wording.level_text(like))
    shade = key.accent(style.GREY)
    if lines := [ax.axvline(cut, color=shade, linestyle="--", zorder=1) for cut in reference]:
        key.add(lines[0], reference_name)
    if any(result and result.misfits for result in rows.values()):
        key.remark(f"{wording.MISFIT} the rows reject the shape that the method assumes")
    results = [result for result in rows.values() if result and result.cuts]
    axis = like.views.around([*reference, *(m for own in results for m in own.views.cut_marks())])
    if results:
        explain_halves(key, axis, results[0].rule)
    set_feature_axis(key, axis, f"Cut on {like.marker.feature}")


def _metric_forest(
    key: Key, rows: Sequence[tuple[Any, RuleResult | None]], like: RuleResult
) -> None:
    """A row for each result of one rule, with its first metric, or with both if they are shares."""
    names = accuracy_tables.leading_metrics(like)
    are_shares = names == ["sensitivity", "specificity"]
    names, ax = names if are_shares else names[:1], key.ax
    metrics = [[own.metrics[name] for name in names] if own else [] for _, own in rows]
    figures = [
        "\n".join(accuracy_tables.metric_cell(own, name) for name in names) if own else ""
        for _, own in rows
    ]
    places = key.rows([name for name, _ in rows], [text or "not analysed" for text in figures])
    titles = [accuracy_tables.metric_title(name, like) for name in names]
    for index, (title, shape) in enumerate(zip(titles, "os", strict=False)):
        colour, shift = key.colour(index), 0.65 * (index - (len(names) - 1) / 2)
        for y, own in zip(places + shift, metrics, strict=True):
            if own:
                ax.plot(own[index].interval or [np.nan] * 2, [y, y], color=colour)
                ax.plot(own[index].apparent, y, shape, color=colour, markersize=5)
        handle = Line2D([], [], color=colour, marker=shape, markersize=5)
        key.add(handle, f"{title} ({wording.level_text(like)})")
    key.remark(rule_text(like))
    is_ratio = names[0].endswith("ratio")
    if are_shares:
        ax.set_xlim(right=1.02)
    else:
        ax.axvline(float(is_ratio), color=style.GREY, linestyle=":", zorder=1)
    if is_ratio:
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis, ax.get_xlim()[1] / ax.get_xlim()[0])
    ax.set_xlabel(
        "Sensitivity and specificity"
        if are_shares
        else titles[0] + (" (log scale)" if is_ratio else "")
    )


def _bounds(result: RuleResult) -> list[str]:
    """Each cut with the side of it that is positive, such as "≥ 2"."""
    rule, bounds = result.rule, []
    for index, cut in enumerate(rule.printed):
        rising = rule.rises(index)
        is_past = cut.startswith(">") and not rule.grades
        bounds.append(f"{'≤>'[rising]} {cut[1:]}" if is_past else f"{'<≥'[rising]} {cut}")
    return bounds


def _figures(result: RuleResult | None) -> str:
    if not (result and result.cuts):
        return "no cut" if result else "not analysed"
    return "\n".join(
        f"{bound} ({wording.interval_text(result, index)})" if result.resamples else bound
        for index, bound in enumerate(_bounds(result))
    )


def _doubt(result: RuleResult | None) -> str:
    """A further line for a group whose own cut may be chance."""
    if not (result and result.cuts):
        return ""
    if not result.separates:
        return f"\nno evidence ({p_text(result.p_value)})"
    return "\nmay be chance" if result.may_be_chance else ""


def draw_sweep(sweep: Sweep, ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw the cuts against the cost ratio, with a line for each prevalence."""
    result, order = sweep.result, np.argsort(sweep.cost_ratios)
    key, axis = Key(ax := style.axes(ax), label, result.marker.feature), result.views.axis
    ratios, rules = np.array(sweep.cost_ratios)[order], [r for row in sweep.rules for r in row]
    for index, (row, marker) in enumerate(zip(sweep.rules, cycle("os^Dv"))):
        look: dict[str, Any] = {"color": key.colour(index), "marker": marker, "ls": key.dashes}
        for cuts in _tracks([row[at] for at in order]):
            ax.plot(ratios, axis.cut_places(cuts), markersize=4.5, **look)
        key.add(Line2D([], [], ms=4.5, **look), f"prevalence {sweep.prevalences[index]:.3g}")
    if not all(rule.cuts for rule in rules):
        key.remark("no point where no cut is best")
    places = axis.cut_places([cut for rule in rules for cut in rule.cuts])
    if first := next((rule for rule in rules if rule.cuts), None):
        explain_halves(key, result.views.around(places.tolist()), first)
    warn_of_noise(key, result)
    _set_cut_axis(key, axis, places)
    ax.set_xscale("log")
    ax.set_xlim(ratios[0] / 1.25, ratios[-1] * 1.25)
    plain_log_ticks(ax.xaxis, ratios[-1] / ratios[0])
    ax.set_xlabel("Cost of a miss over that of a false alarm")
    ax.set_ylabel(style.literal(f"Cut on {result.marker.feature}"))
    key.draw()
    return ax


def _tracks(rules: Sequence[Rule]) -> list[list[float]]:
    """Only cuts that face the same way, and are as many such from the low end, are joined."""
    tracks: dict[tuple[bool, int], list[float]] = {}
    for at, rule in enumerate(rules):
        for index, cut in enumerate(rule.cuts):
            track = rule.rises(index), index // 2
            tracks.setdefault(track, [np.nan] * len(rules))[at] = cut
    return list(tracks.values())


def _set_cut_axis(key: Key, axis: Axis, places: Floats) -> None:
    ax = key.ax
    ax.autoscale(axis="y")
    if axis.grades:
        room, font = key.panel.place()[0] / 3, FontProperties()
        words = [wrap(style.literal(grade), font, room) for grade in axis.grades]
        ax.set_yticks(range(1, len(words) + 1), words)
        key.panel.least_height = len(words) * max(height_of(word, font) + 4 for word in words)
    elif len(places) and places.max() / 30 > places.min() > 0 and not key.earlier:
        ax.set_yscale("log")
        plain_log_ticks(ax.yaxis, places.max() / places.min())
    elif len(places) and places.min() <= 0:
        ax.set_yscale("linear")
