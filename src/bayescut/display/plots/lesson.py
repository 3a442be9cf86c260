"""The lesson's panels, the error against k and against rows, and the parts of a risk."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.layout import Panel, figure_legend

if TYPE_CHECKING:
    from bayescut.boundaries.risk.learning import LearningCurve
    from bayescut.boundaries.risk.lesson import Lesson
    from bayescut.boundaries.risk.risk import Risk

_BAYES: dict[str, Any] = {"color": "#7B3294", "linestyle": (0, (4, 2)), "linewidth": 1.4}


def plot_lesson(lesson: "Lesson", ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw the lesson. See `Lesson.plot`."""
    if ax is None:
        figure = style.sheet((11, 7.8))
        *panels, ax = figure.subplots(2, 3).flat
        _panels(lesson, figure, panels)
        ax.spines[["top", "right"]].set_visible(False)
    key, by_k, floor = Key(ax, label, "lesson"), lesson.by_k, lesson.bayes.risk
    key.colours = [] if key.earlier else [style.VERMILION]
    for errors, look, colour, name in (
        (by_k.risk, "o-", key.colour(), lesson.measure),
        (by_k.training_error, "s:", key.accent(style.GREY), "training error"),
    ):
        key.add(ax.plot(by_k.k, errors, look, color=colour, markersize=4)[0], name)
    level: dict[str, Any] = _BAYES | {"color": key.accent(_BAYES["color"])}
    key.add(ax.axhline(floor.value, **level), f"{floor.name} {floor.value:.3f}")
    ax.autoscale()
    ax.set(xscale="log", xlabel="k, the number of neighbours", ylabel="error")
    ax.set_xticks(by_k.k[::2], map(str, by_k.k[::2]))
    ax.xaxis.set_minor_locator(NullLocator())
    key.title = "Nearest neighbours, by k"
    key.draw()
    return ax


def _panels(lesson: "Lesson", figure: Figure, panels: list[Axes]) -> None:
    truth = lesson.bayes.boundary
    for ax, contender in zip(panels, lesson.contenders, strict=True):
        own = _BAYES if contender is lesson.bayes else {}
        scores = f"training error {contender.training_error:.3f}, risk {contender.risk.value:.3f}"
        # Given y, matplotlib does not search for the title's place, which is slow.
        ax.set_title(f"{contender.name}\n{scores}", fontsize="medium", y=1)
        contender.boundary.plot(ax, legend=False, classes=truth.classes, **own)
        if contender is not lesson.bayes:
            truth.plot(ax, points=False, legend=False, **_BAYES)
    entries = Panel.of(panels[0]).keys[0].entries
    figure_legend(figure, [e._replace(text=e.text or "Bayes boundary") for e in entries], "lower")


def plot_learning(curve: "LearningCurve", ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw each classifier's mean risk against the rows, in its band, above the Bayes error."""
    key, floor = Key(ax := style.axes(ax), label, "learning curve"), curve.bayes_error
    for index, (name, marker) in enumerate(zip(curve.risks, cycle("os^Dv<>p"))):
        colour = key.colour(index)
        band = ax.fill_between(curve.sizes, *curve.bands[name].T, color=colour, alpha=0.15, lw=0)
        [line] = ax.plot(curve.sizes, curve.means[name], marker=marker, color=colour, markersize=4)
        key.add((band, line), name)
    level: dict[str, Any] = _BAYES | {"color": key.accent(style.INK)}
    key.add(ax.axhline(floor.value, **level), f"{floor.name} {floor.value:.3g}")
    key.remark(
        f"lines: means; bands: the middle {curve.band:.0%} of {curve.repeats:,} training sets"
    )
    ax.set(xscale="log", xlabel="rows to train on", ylabel=curve.measure)
    ax.autoscale()
    ax.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    key.draw()
    return ax


def plot_risk(risk: "Risk", ax: Axes | None = None, label: str | None = None) -> Axes:
    """Draw each true class's part of a risk."""
    parts = list(risk.by_class.values())
    key = Key(ax := style.axes(ax, (6.4, 1.4 + 0.35 * len(parts))), label)
    y = key.rows(list(risk.by_class), [f"{part:.3g}" for part in parts])
    key.add(ax.barh(y, parts, color=key.colour())[0], f"{risk.name} {risk.text}")
    ax.set(xlabel="part of the whole", ylabel="true class", xlim=(0, 1.04 * max(parts) or 1))
    key.draw()
    return ax
