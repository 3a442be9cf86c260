"""A screen's ranking, and a grid of its best features."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bayescut.core.errors import whole_number
from bayescut.display.plots.key import Key
from bayescut.display.plots.layout import figure_legend
from bayescut.display.plots.legend import Entry
from bayescut.display.plots.marks import CLASS_LINES, condition, set_feature_axis
from bayescut.display.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    VERMILION,
    axes,
    class_colours,
    literal,
    sheet,
)
from bayescut.display.text.screen_wording import shown_text
from bayescut.display.text.wording import ci_text
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.screen.leaders import Leader
    from bayescut.analyses.screen.result import Screened, Screening
    from bayescut.analyses.screen.scored.result import ScoredScreening
    from bayescut.analyses.screen.winner import Winner
    from bayescut.analyses.views.axis import Axis

_FEWEST_DRAWN, _MOST_DRAWN = 20, 100


def plot_ranking(
    found: "Screening", ax: Axes | None = None, count: int | None = None, label: str | None = None
) -> Axes:
    """The best features' Youden indexes, beside what to expect of the winner on new rows."""
    key, top = _plot_ranking(found, "youden", ax, count, label)
    limits = 1.08 * np.array(_plot_validation(key, found.winner, top - 0.5))
    ends = [*key.ax.get_xlim(), *limits]
    key.ax.set_xlim(min(ends), max(ends))
    outcome = f"{found.outcome} = {found.positive}"
    key.ax.set_xlabel(literal(f"Youden index on these rows, for {outcome}"))
    key.draw()
    return key.ax


def plot_scored_ranking(
    found: "ScoredScreening", ax: Axes | None, count: int | None, label: str | None
) -> Axes:
    """The best features' largest statistics."""
    key, _ = _plot_ranking(found, "statistic", ax, count, label)
    key.ax.set_xlabel(f"Largest {found.terms.statistic} statistic (z) of any cut")
    key.draw()
    return key.ax


def _plot_ranking(
    found: "Screened", column: str, ax: Axes | None, count: int | None, label: str | None
) -> tuple[Key, float]:
    """A row for each of the best features, with a dot at its figure. Returns the first row's y."""
    if count is None:
        count = min(max(len(found.discoveries), _FEWEST_DRAWN), _MOST_DRAWN)
    count = min(whole_number("count", count, 1, 200), found.n_features)
    key = Key(ax := axes(ax, (6.4, 2.2 + 0.22 * count)), label, found.outcome)
    names, values, q, is_found, cuts = (
        found.columns[name][:count] for name in ("feature", column, "q_value", "discovery", "cut")
    )
    values, fdr = np.nan_to_num(values), found.options.fdr
    figures = [
        f"q = {value:.2g}, no cut" if np.isnan(cut) else f"q = {value:.2g}"
        for value, cut in zip(q, cuts, strict=True)
    ]
    y = key.rows(names, figures, above=0.5)
    ax.hlines(y, 0, values, color=GREY, linewidth=0.6)
    key.colours = key.colours if key.earlier else [GREEN]
    for rows, edge, face, text in (
        (is_found, key.colour(), key.colour(), f"discovery (q ≤ {fdr:g})"),
        (~is_found, key.accent(GREY), "white", f"could be chance (q > {fdr:g})"),
    ):
        if rows.any():
            [dots] = ax.plot(values[rows], y[rows], "o", color=edge, mfc=face, clip_on=False)
            key.add(dots, text)
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_xlim(1.08 * min(0, *values), 1.08 * max(0, *values) or 1)
    ax.tick_params(axis="y", length=0)
    key.title = shown_text(found, count)
    return key, y[0]


def _plot_validation(key: Key, winner: "Winner", y: float) -> tuple[float, ...]:
    """Draw the winner's interval just above its row, and return the limits."""
    if not (validated := winner.validated):
        return ()
    limits = validated.intervals["youden"]
    label = f"the first, cross-validated, {ci_text(validated.confidence_level)}"
    look: dict[str, Any] = {"color": key.accent(INK), "clip_on": False}
    if winner.is_discovery:
        ends = [limits[0], validated.youden, limits[1]]
        [line] = key.ax.plot(ends, [y] * 3, "D-", markersize=5, markevery=[1], **look)
    else:  # no estimate is drawn for a feature that may be noise
        [line] = key.ax.plot(limits, [y] * 2, "|-", **look)
    key.add(line, label)
    return limits


def plot_leaders(found: "Screening", figure: Figure | None = None) -> Figure:
    """A panel for each of the best features."""
    labels = found.negative, found.positive
    colours, figure = class_colours(labels), figure or _sheet(found)
    for place, key in enumerate(
        _panels(found, figure, "Youden {:z.2f}", "youden", "Proportion of the class")
    ):
        is_found = found.columns["discovery"][place]
        _plot_leader(key, found.leaders[place], colours, is_found)
    names = [literal(f"{found.outcome} = {label}") for label in labels]
    _legend(found, figure, map(Entry, key.ax.patches, names))
    return figure


def plot_scored_leaders(found: "ScoredScreening", figure: Figure | None = None) -> Figure:
    """Each of the best features' curves: its groups' over time, or the outcome's along it."""
    terms, figure, lines = found.terms, figure or _sheet(found), {}
    # On one scale, a feature that tells nothing looks as flat as it is.
    heights = np.hstack([curve.y for leader in found.leaders for curve in leader.curves])
    low, high = (0, 1) if terms.is_share else (heights.min(), heights.max())
    pad = (high - low) / 40 or 1
    for place, key in enumerate(_panels(found, figure, "z = {:.2f}", "statistic", terms.y_label)):
        ax, leader = key.ax, found.leaders[place]
        for curve in leader.curves:
            look: dict[str, Any] = {"color": (BLUE, VERMILION)[curve.is_high], "linewidth": 1.2}
            look |= {"ls": CLASS_LINES[curve.is_high]}
            look |= {"drawstyle": "steps-post"} if terms.x_label else {"marker": "."}
            x = curve.x if terms.x_label else leader.axis.row_places(curve.x)
            [lines[curve.is_high, curve.name]] = ax.plot(x, curve.y, **look)
        if terms.x_label:
            ax.set_xlim(0, max(own.x.max() for own in leader.curves) or 1)
            ax.set_xlabel(literal(terms.x_label), fontsize=8)
        else:
            _mark_feature(key, leader.axis, leader.rule, found.columns["discovery"][place])
        ax.set_ylim(low - pad, high + pad)
        _style_panel(ax, terms.is_share)
    _legend(
        found, figure, (Entry(line, literal(name)) for (_, name), line in sorted(lines.items()))
    )
    return figure


def _grid(found: "Screened") -> tuple[int, int]:
    count = len(found.leaders)
    columns = 2 if count == 4 else min(count, 3)
    return -(-count // columns), columns


def _sheet(found: "Screened") -> Figure:
    rows, columns = _grid(found)
    return sheet((1 + 2.7 * columns, 0.8 + 2.15 * rows))


def _panels(
    found: "Screened", figure: Figure, form: str, column: str, ylabel: str
) -> Iterator[Key]:
    """A panel to draw each leader in. Its title has the rule, and a `column` in this `form`."""
    rows, columns = _grid(found)
    grid = figure.add_gridspec(rows, columns)
    for place, leader in enumerate(found.leaders):
        yield (key := Key(ax := figure.add_subplot(grid[place])))
        rule, q = leader.rule, found.columns["q_value"][place]
        title = literal(condition(rule, rule.positive) or f"{rule.feature} (no cut)")
        index = f"{form.format(found.columns[column][place])}, " if rule.cuts else ""
        verdict = "discovery" if found.columns["discovery"][place] else "could be chance"
        ax.set_title(f"{title}\n{index}q = {q:.2g}\n{verdict}", fontsize=9)
        ax.set_ylabel("" if place % columns else literal(ylabel), fontsize=9)
        key.draw(legend=False)


def _legend(found: "Screened", figure: Figure, entries: Iterable[Entry]) -> None:
    shown = Entry(None, shown_text(found, len(found.leaders)), is_caution=True)
    figure_legend(figure, [shown, *entries], "upper")


def _plot_leader(key: Key, leader: "Leader", colours: list[str], is_found: bool) -> None:
    for shares, colour, hatch in zip(leader.shares, colours, (None, "////"), strict=True):
        face = (colour, 0.3)
        key.ax.stairs(shares, leader.edges, fill=True, fc=face, ec=colour, linewidth=1, hatch=hatch)
    _mark_feature(key, leader.axis, leader.rule, is_found)
    _style_panel(key.ax, True)


def _mark_feature(key: Key, axis: "Axis", rule: Rule, is_found: bool) -> None:
    """Lay the feature along a panel, with its cuts."""
    for place in axis.cut_places(rule.cuts):
        key.ax.axvline(place, color=INK if is_found else GREY, linestyle="--", linewidth=1.2)
    key.ax.tick_params(which="both", labelsize=8)
    set_feature_axis(key, axis, "")
    remarks = ["log scale"] if axis.log else []
    key.ax.set_xlabel("; ".join([*remarks, *(entry.text for entry in key.entries)]), fontsize=7)


def _style_panel(ax: Axes, is_share: bool) -> None:
    ax.tick_params(which="both", labelsize=8)
    ax.spines[["top", "right"]].set_visible(False)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
    if is_share:
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
