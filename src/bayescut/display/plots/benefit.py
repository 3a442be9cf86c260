"""The plots of a trial: its two arms along the marker, and their difference."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.kinds import finish
from bayescut.display.plots.marks import CLASS_LINES
from bayescut.display.plots.scored import (
    band_text,
    draw_band,
    draw_scored,
    draw_slices,
    say_figures,
)
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.benefit.views import BenefitViews
    from bayescut.analyses.scored.views import MeanProfile


def draw_benefit(views: BenefitViews, ax: Axes | None, kind: str, label: str | None) -> Axes:
    """Draw one view of a result. See `TreatmentRule.plot`."""
    return draw_scored({"arms": _arms, "effect": _effect}, {}, views, ax, kind, label)


def _arms(key: Key, views: BenefitViews) -> None:
    study, profiles = views.result.study, [views.arm(False), views.arm(True)]
    key.colours = key.colours if key.earlier else [style.BLUE, style.VERMILION]
    for is_treated in (True, False):
        found, colour = profiles[is_treated], key.colour(is_treated)
        dots = draw_slices(key, found.observed, colour, "so"[is_treated])
        curve = (
            draw_band(key, found.fitted, colour, CLASS_LINES[is_treated]) if found.fitted else ()
        )
        key.add((*curve, dots), study.class_name(is_treated))
    level = wording.level_text(views.result)
    key.remark(f"dots: slices of the rows; bars and bands: pointwise {level}")
    name = study.result_name
    _finish(key, views, profiles, name[0].upper() + name[1:])


def _effect(key: Key, views: BenefitViews) -> None:
    result, found = views.result, views.effect()
    dots = draw_slices(key, found.observed, key.colour())
    key.add(dots, f"{len(found.observed.x)} slices of the rows ({wording.level_text(result)})")
    if found.fitted:
        drawn = draw_band(key, found.fitted, key.accent(style.VERMILION), key.dashes)
        key.add(drawn, band_text(result))
    margin = result.study.margin
    line = key.ax.axhline(margin, color=key.accent(style.GREY), linestyle=":")
    key.add(line, f"margin: {margin:g}")
    _finish(key, views, [found], f"Improvement in the {result.study.result_name}", margin)


def _finish(
    key: Key, views: BenefitViews, profiles: list[MeanProfile], name: str, *marks: float
) -> None:
    """The view holds the curves and the slices' means. A far wider interval is cut short."""
    curves = [own.fitted for own in profiles if own.fitted]
    slices = [own.observed for own in profiles]
    held = np.hstack(
        [marks, *(own.y for own in slices), *(c.low for c in curves), *(c.high for c in curves)]
    )
    every = np.hstack([held, *(own.low for own in slices), *(own.high for own in slices)])
    if np.isfinite(held).any() and (reach := np.nanmax(held) - np.nanmin(held)) > 0:
        low = max(np.nanmin(every), np.nanmin(held) - reach)
        high = min(np.nanmax(every), np.nanmax(held) + reach)
        key.ax.set_ylim(low - reach / 20, high + reach / 20)
    key.ax.set_ylabel(style.literal(name))
    if views.result.study.outliers:
        key.remark("slices and curves: with outliers moved nearer")
    finish(key, views)
    say_figures(key, views.result, "test of interaction")
