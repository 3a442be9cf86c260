"""The plots of a panel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from bayescut.core.errors import choose
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import class_name, rule_text
from bayescut.display.text import panel_wording, wording

if TYPE_CHECKING:
    from bayescut.analyses.panel.result import MarkerPanel

KINDS = ("roc", "coefficients", "densities")
MOST_DRAWN = 30


def draw_panel(result: MarkerPanel, ax: Axes | None, kind: str, label: str | None = None) -> Axes:
    """Draw one view of a result. See `MarkerPanel.plot`."""
    choose("kind of plot", kind, dict.fromkeys(KINDS))
    if kind == "densities":
        return result.on_score.plot(ax, scale="linear", label=label)
    size = (5.2, 5.6) if kind == "roc" else (6.4, coefficients_height(result))
    key = Key(style.axes(ax, size), label, "panel")
    (_roc if kind == "roc" else _coefficients)(key, result)
    if not result.separates:
        key.caution("no evidence that the panel separates the classes")
    key.draw()
    return key.ax


def coefficients_height(result: MarkerPanel) -> float:
    return 1.5 + 0.28 * min(max(len(result.members), 3), MOST_DRAWN)


def _roc(key: Key, result: MarkerPanel) -> None:
    ax, own = key.ax, result.on_score
    style.set_roc_axes(ax)
    rival = "best single marker" if not result.gain.is_base else panel_wording.rival_name(result)
    curves = (("panel", result.metrics["auc"], "-"), (rival, result.gain.auc, "--"))
    for which, (name, auc, dashes) in enumerate(curves):
        x, y = result.held_out.roc(which)
        [line] = ax.step([0, *x], [0, *y], dashes, where="post", color=key.colour(which))
        interval = wording.level_and_span(own, auc.interval)
        key.add(line, f"{name}: AUC {wording.figure(auc.validated)} ({interval})")
    hits, cleared = (result.metrics[name].validated or 0 for name in ("sensitivity", "specificity"))
    [dot] = ax.plot(1 - cleared, hits, "o", color=key.colour(), mec=style.INK, markersize=7)
    key.add(dot, rule_text(own))
    key.remark("all cross-validated")


def _coefficients(key: Key, result: MarkerPanel) -> None:
    ax, members = key.ax, result.members[:MOST_DRAWN]
    sizes = [own.per_sd for own in members]
    places = key.rows([own.term for own in members], [f"{size:.2g}" for size in sizes])
    ax.hlines(places, 0, sizes, color=key.colour())
    ax.plot(sizes, places, "o", color=key.colour())
    ax.axvline(0, color=style.GREY, linewidth=1, zorder=1)
    if rest := len(result.members) - len(members):
        key.remark(f"{rest:,} smaller ones are not drawn")
    positive = class_name(result.on_score, True)
    ax.set_xlabel(style.literal(f"Log odds of {positive}, per standard deviation"))
