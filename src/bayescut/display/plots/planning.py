"""What a study achieves, against its size."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.text import planning_wording

if TYPE_CHECKING:
    from bayescut.analyses.planning.result import SampleSize


def draw_plan(plan: SampleSize, ax: Axes | None, label: str | None) -> Axes:
    key = Key(ax := style.axes(ax), label, f"{plan.basis.measure} {plan.basis.value:.3g}")
    totals, values = zip(*((own.total, own.achieved) for own in plan.alternatives), strict=True)
    colour, aim = key.colour(), plan.aim.power or plan.aim.target
    [line] = ax.plot(totals, values, color=colour, linestyle=key.dashes, marker=".")
    key.add(line, "simulated studies" if plan.aim.loss else "")
    target = ax.axhline(aim, color=key.accent(style.GREY), linestyle=":", linewidth=1)
    key.add(target, f"the aim, {aim:g}")
    [dot] = ax.plot(
        plan.total, plan.aim.loss or plan.size.achieved, "o", color=colour, mec=style.INK, ms=8
    )
    key.add(dot, planning_wording.sizes_text(plan))
    key.remark(f"Planned {planning_wording.aim_text(plan)}")
    ax.set(xlabel="Rows in all", ylabel=planning_wording.achieved_title(plan))
    ax.set_xlim(0, 1.04 * max(totals))
    ax.set_ylim(0, 1.02 if plan.aim.power else 1.05 * max(*values, aim))
    key.draw()
    return ax
