"""A boundary's picture: tinted regions, labelled points, the curves and any band."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.display.plots import style
from bayescut.display.plots.key import Key
from bayescut.display.plots.regions import label_regions
from bayescut.display.text.wording import percent

if TYPE_CHECKING:
    from bayescut.boundaries.fitting.band import Band
    from bayescut.boundaries.fitting.estimate import FittedBoundary
    from bayescut.boundaries.tracing.curves import Boundary

_MARKERS = "os^Dv<>pPXh*d"  # their number shares no factor with the colours', so pairs differ
_CURVE_COLOURS = ("#7B3294", style.VERMILION, "#004D40", "#A50026", "#0033CC", "#8C6D00")
_MANY_POINTS = 5_000  # past this, a vector file holds the points as an image
_MOST_HELD = 12  # features whose values a title gives


def plot_boundary(
    edge: "Boundary",
    ax: Axes | None,
    classes: Sequence[Label],
    points: Floats | None,
    codes: Ints | None,
    strays: Bools | None = None,
    *,
    regions: bool | None = None,
    legend: bool = True,
    title: str = "",
    band: "Band | None" = None,
    **line: Any,
) -> Axes:
    """Draw a boundary, and any (n, 2) `points` with their indices in `classes`."""
    key = Key(ax := style.axes(ax, (6.0, 5.8)), line.get("label"), "boundary")
    known, looks = _class_looks(key, classes)
    regions = not key.earlier if regions is None else regions
    ax.set(xlim=edge.window[0], ylim=edge.window[1])
    ax.set(xlabel=style.literal(edge.features[0]), ylabel=style.literal(edge.features[1]))
    key.panel.data_height = 0.75  # a plane should stay about square
    ax.spines[:].set_visible(True)
    for label, rings in edge.regions.items() if regions else ():
        _fill(ax, rings, facecolor=_pale(looks[label][0], len(classes)), zorder=0)
    if points is not None:
        _scatter(ax, points, codes, strays, [looks[label] for label in classes])
    tags = label_regions(key, edge, classes, points) if regions else {}
    marked = set() if codes is None else {classes[code] for code in np.unique(codes).tolist()}
    is_apart = bool(marked) and marked.isdisjoint(edge.classes)
    for label in classes if regions or codes is not None else ():
        if label not in known:
            key.classes[label] = looks[label]
            # A clusterer's regions and the points' labels are different classes.
            is_tinted = regions and (label in edge.classes or not is_apart)
            is_marked = codes is not None and not (label in edge.classes and is_apart)
            handle = _swatch(*looks[label], len(classes), is_tinted, is_marked)
            key.add(handle, _class_text(edge, label, tags.get(label), is_tinted))
    _curves(key, edge, band, line)
    view = "plane" if edge.projection else "slice"
    if strays is not None and strays.any():
        hollow = Line2D([], [], color=style.INK, marker="o", mfc="none", ls="", markersize=5)
        key.add(hollow, f"hollow: called otherwise than in this {view}, by its other features")
    elif (edge.at or edge.projection) and points is not None:
        key.remark(f"one {view}: a row's call also depends on its other features")
    key.title = "\n".join(map(style.literal, filter(None, [title, _view_text(edge)])))
    key.draw(legend=legend, keep_view=True)
    return ax


def plot_fitted(result: "FittedBoundary", ax: Axes | None = None, **options: Any) -> Axes:
    """Draw a fitted boundary. See `FittedBoundary.plot`."""
    title = f"Cross-validated error {result.validation.error:.3f}" if result.validation else ""
    own = {"label": f"{result.model.method} boundary", "title": title, "band": result.band}
    return result.boundary.plot(ax, **own | options)


def _view_text(edge: "Boundary") -> str:
    """Which plane of several features is drawn."""
    if edge.projection:
        return f"Projected from {len(edge.projection.features):,} features"
    if len(edge.at) > _MOST_HELD:
        return f"A slice with {len(edge.at):,} other features held"
    held = ", ".join(f"{name} = {value:g}" for name, value in edge.at.items())
    return held and f"At {held}"


def _class_looks(
    key: Key, classes: Sequence[Label]
) -> tuple[list[Label], dict[Label, tuple[str, str]]]:
    """The classes that the axes show already, and every class's colour and marker."""
    looks = {label: look for own in key.earlier for label, look in own.classes.items()}
    known = list(looks)
    everyone = list(dict.fromkeys([*known, *classes]))
    fresh = zip(style.class_colours(everyone), cycle(_MARKERS))
    return known, dict(zip(everyone, fresh, strict=True)) | looks


def _class_text(edge: "Boundary", label: Label, tag: str | None, has_regions: bool) -> str:
    """A class's legend entry. It says so if the class has no region, or none to write in."""
    if has_regions and tag is None:
        share, view = edge.shares.get(label, 0), "slice" if edge.at else "window"
        view = "plane" if edge.projection else view
        extent = f"called in only {percent(share)} of" if share else "no region in"
        return f"{label} ({extent} this {view})"
    return f"{tag} {label}" if tag else str(label)


def _swatch(colour: str, marker: str, classes: int, is_tinted: bool, is_marked: bool) -> Any:
    tint = Patch(facecolor=_pale(colour, classes), edgecolor=colour, linewidth=0.6)
    dot = Line2D([], [], color=colour, marker=marker, linestyle="", markersize=5)
    return (tint, dot) if is_tinted and is_marked else tint if is_tinted else dot


def _curves(key: Key, edge: "Boundary", band: "Band | None", line: dict[str, Any]) -> None:
    """The boundary in its band. A further one takes a colour that is no class's."""
    turn = len(key.earlier)
    taken = [colour for own in (*key.earlier, key) for colour, _ in own.classes.values()]
    free = sorted(_CURVE_COLOURS, key=taken.count)
    look: dict[str, Any] = {
        "color": free[(turn - 1) % len(free)] if turn else style.INK,
        "linestyle": key.dashes,
    }
    look |= {"linewidth": 1.3, "zorder": 3} | normalize_kwargs(line, LineCollection)
    curves = LineCollection([curve.points for curve in edge.curves], **look)
    key.ax.add_collection(curves, autolim=False)
    key.add(curves)
    if edge.margins:
        thin: dict[str, Any] = look | {"linestyle": (0, (3, 2)), "linewidth": 0.8, "label": None}
        margins = LineCollection([curve.points for curve in edge.margins], **thin)
        key.add(key.ax.add_collection(margins, autolim=False), "margins")
    if band:
        colour = curves.get_edgecolor()[0]
        shade = _fill(key.ax, band.rings, color=colour, alpha=0.17, zorder=1)
        key.add(shade, f"{100 * band.confidence_level:g}% band")


def _pale(colour: str, classes: int) -> tuple[float, float, float]:
    """A tint, stronger where there are many classes to tell apart."""
    strength = 0.16 if classes <= 3 else 0.3 if classes <= 6 else 0.5
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def _fill(ax: Axes, rings: Sequence[Floats], **look: Any) -> Artist:
    """Shade closed rings as one path, so that those that overlap are shaded once."""
    outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
    # add_patch would walk every segment to find limits that the window already gives.
    return ax.add_artist(PathPatch(outline, linewidth=0, **look))


def _scatter(
    ax: Axes, X: Any, codes: Ints | None, strays: Bools | None, looks: list[tuple[str, str]]
) -> None:
    size = float(np.clip(280 / np.sqrt(max(len(X), 1)), 1, 26))
    many = len(X) > _MANY_POINTS
    look: dict[str, Any] = {"s": size, "zorder": 2, "rasterized": many}
    look |= {"linewidths": 0, "alpha": 0.5} if many else {"linewidths": 0.4}
    if codes is None:
        ax.scatter(*X.T, color=style.GREY, **look)
        return
    # The rarest class goes on top.
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        (colour, marker), own = looks[code], codes == code
        if strays is not None and (own & strays).any():
            hollow = {"facecolors": "white", "edgecolors": colour, "linewidths": 0.8}
            ax.scatter(*X[own & strays].T, marker=marker, **look | hollow)
            own &= ~strays
        rim: Any = np.multiply(to_rgb(colour), 0.5)  # a pale colour would vanish in greyscale
        ax.scatter(*X[own].T, color=colour, edgecolors=[rim], marker=marker, **look)
