"""A screen's ranking, and a grid of its best features."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from bayescut.core.errors import whole_number
from bayescut.display.plots.key import Key
from bayescut.display.plots.layout import figure_legend
from bayescut.display.plots.legend import Entry
from bayescut.display.plots.marks import condition, set_feature_axis
from bayescut.display.plots.style import GREEN, GREY, INK, axes, class_colours, literal, sheet
from bayescut.display.screen_wording import shown_text

if TYPE_CHECKING:
    from bayescut.analyses.screen.leaders import Leader
    from bayescut.analyses.screen.result import Screening
    from bayescut.analyses.screen.winner import Winner

_FEWEST_DRAWN, _MOST_DRAWN = 20, 100


def plot_ranking(
    found: "Screening", ax: Axes | None = None, count: int | None = None, label: str | None = None
) -> Axes:
    """The best features' Youden indexes, beside what to expect of the winner on new rows."""
    if count is None:
        count = min(max(len(found.discoveries), _FEWEST_DRAWN), _MOST_DRAWN)
    count = min(whole_number("count", count, 1, 200), found.n_features)
    key = Key(ax := axes(ax, (6.4, 2.2 + 0.22 * count)), label, found.outcome)
    names, youden, q, is_found, cuts = (
        found.columns[name][:count] for name in ("feature", "youden", "q_value", "discovery", "cut")
    )
    youden, fdr = np.nan_to_num(youden), found.options.fdr
    figures = [
        f"q = {value:.2g}, no cut" if np.isnan(cut) else f"q = {value:.2g}"
        for value, cut in zip(q, cuts, strict=True)
    ]
    y = key.rows(names, figures, above=0.5)
    ax.hlines(y, 0, youden, color=GREY, linewidth=0.6)
    key.colours = key.colours if key.earlier else [GREEN]
    for rows, edge, face, text in (
        (is_found, key.colour(), key.colour(), f"discovery (q ≤ {fdr:g})"),
        (~is_found, key.accent(GREY), "white", f"could be chance (q > {fdr:g})"),
    ):
        if rows.any():
            [dots] = ax.plot(youden[rows], y[rows], "o", color=edge, mfc=face, clip_on=False)
            key.add(dots, text)
    shown = [0.0, *youden, *_plot_validation(key, found.winner, y[0] - 0.5)]
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_xlim(1.08 * min(shown), 1.08 * max(shown) or 1)
    ax.set_xlabel(literal(f"Youden index on these rows, for {found.outcome} = {found.positive}"))
    ax.tick_params(axis="y", length=0)
    key.title = shown_text(found, count)
    key.draw()
    return ax


def _plot_validation(key: Key, winner: "Winner", y: float) -> tuple[float, ...]:
    """Draw the winner's interval just above its row, and return the limits."""
    if not (validated := winner.validated):
        return ()
    limits = validated.intervals["youden"]
    label = f"the first, cross-validated, {100 * validated.confidence_level:g}% CI"
    look: dict[str, Any] = {"color": key.accent(INK), "clip_on": False}
    if winner.is_discovery:
        ends = [limits[0], validated.youden, limits[1]]
        [line] = key.ax.plot(ends, [y] * 3, "D-", markersize=5, markevery=[1], **look)
    else:  # a point would read as a promise
        [line] = key.ax.plot(limits, [y] * 2, "|-", **look)
    key.add(line, label)
    return limits


def plot_leaders(found: "Screening", figure: Figure | None = None) -> Figure:
    """A panel for each of the best features."""
    count = len(found.leaders)
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    if figure is None:
        figure = sheet((1 + 2.7 * columns, 0.8 + 2.15 * rows))
    labels = found.negative, found.positive
    colours = class_colours(labels)
    grid = figure.add_gridspec(rows, columns)
    for place, leader in enumerate(found.leaders):
        key = Key(ax := figure.add_subplot(grid[place]))
        is_found = found.columns["discovery"][place]
        _plot_leader(key, leader, colours, INK if is_found else GREY)
        youden, q, rule = (
            found.columns["youden"][place],
            found.columns["q_value"][place],
            leader.rule,
        )
        title = literal(condition(rule, rule.positive) or f"{rule.feature} (no cut)")
        index = f"Youden {youden:z.2f}, " if rule.cuts else ""
        verdict = "discovery" if is_found else "could be chance"
        ax.set_title(f"{title}\n{index}q = {q:.2g}\n{verdict}", fontsize=9)
        ax.set_ylabel("" if place % columns else "Share of the class", fontsize=9)
        key.draw(legend=False)
    names = [literal(f"{found.outcome} = {label}") for label in labels]
    entries = [Entry(None, shown_text(found, count), is_caution=True)]
    figure_legend(figure, [*entries, *map(Entry, ax.patches, names)], "upper")
    return figure


def _plot_leader(key: Key, leader: "Leader", colours: list[str], ink: str) -> None:
    ax, axis = key.ax, leader.axis
    for shares, colour, hatch in zip(leader.shares, colours, (None, "////"), strict=True):
        face = (colour, 0.3)
        ax.stairs(shares, leader.edges, fill=True, fc=face, ec=colour, linewidth=1, hatch=hatch)
    for place in axis.cut_places(leader.rule.cuts):
        ax.axvline(place, color=ink, linestyle="--", linewidth=1.2)
    ax.tick_params(which="both", labelsize=8)
    set_feature_axis(key, axis, "")
    remarks = ["log scale"] if axis.log else []
    ax.set_xlabel("; ".join([*remarks, *(entry.text for entry in key.entries)]), fontsize=7)
    ax.spines[["top", "right"]].set_visible(False)
    ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
