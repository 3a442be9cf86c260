"""The two classes along a feature: curves, bars and rugs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from bayescut.display.plots.key import Key
from bayescut.display.plots.marks import CLASS_LINES, class_name
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.binary.densities import Densities
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.binary.views import Views

_RUG = 0.03  # the height of each class's rug, as a share of the highest curve


def name_class(result: Cutpoint, code: int) -> str:
    return f"{class_name(result, bool(code))} (n = {result.sample.unweighted.sizes[code]:,})"


def class_looks(key: Key, result: Cutpoint) -> list[tuple[str, Any]]:
    """The colour and the line style of the negatives, then of the positives."""
    colours = key.class_colours([result.marker.negative, result.marker.positive])
    return list(zip(colours, CLASS_LINES, strict=True))


def draw_classes(key: Key, views: Views, cuts: Sequence[float] | None = None) -> None:
    """Draw each class's distribution, with no bar across a cut."""
    ax, found = key.ax, views.densities(cuts)
    top = max(found.curves.max(initial=0), found.shares.max(initial=0) if found.step else 0) or 1
    # A share has no height on an axis of densities: a whole class is as tall as the top curve.
    heights = found.shares * (1 if found.step else top)
    for code, (colour, dashes) in enumerate(class_looks(key, views.result)):
        # The positives are darker, which tells the classes apart in greyscale.
        tint = to_rgba(colour, (0.2, 0.85)[code] if found.step else (0.1, 0.35)[code])
        swatch = Patch(facecolor=tint, edgecolor=colour, linestyle=dashes)
        key.add(swatch, name_class(views.result, code))
        if found.curves[code].any():
            ax.plot(found.x, found.curves[code], color=colour, linestyle=dashes)
        (left, right), seen = found.edges[code : code + 2], heights[code] > 0
        look: dict[str, Any] = {"align": "edge", "color": tint, "ec": colour, "ls": dashes}
        ax.bar(left[seen], heights[code][seen], (right - left)[seen], **look)
        if not found.step:
            ax.fill_between(found.x, found.curves[code], color=tint, linewidth=0)
        if found.rugs:
            base = -(code + 1.2) * _RUG * top
            ax.vlines(found.rugs[code], base, base + 0.9 * _RUG * top, color=colour, linewidth=0.6)
    ax.set_ylim(-2.5 * _RUG * top if found.rugs else 0, 1.08 * top)
    ax.set_ylabel(_meaning(found))
    if not found.step:
        _explain_bars(key, views, found)


def _meaning(found: Densities) -> str:
    meaning = "Proportion of the class" if found.step else "Density"
    if found.weights != (1, 1):
        return f"{meaning},\nweighted by prevalence and cost"
    return meaning if found.step else "Fitted density" if found.is_fitted else "Kernel density"


def _explain_bars(key: Key, views: Views, found: Densities) -> None:
    pools = {pool.value: pool.text for pool in views.axis.pools}
    for value, shares in zip(found.values, found.shares.T, strict=True):
        parts = [
            f"{wording.percent(share)} of {class_name(views.result, bool(code))}"
            for code, share in enumerate(shares)
            if share
        ]
        key.remark(f"bars at {pools.get(value, f'{value:.10g}')}: {', '.join(parts)}")
