"""A boundary as coordinates."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.boundaries.models.arrays import as_points, plotted_points
from bayescut.boundaries.tracing.views import Projection, View
from bayescut.core.output import check_target, whole_file
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import Bools, FilePath, Floats, Interval, Label
from bayescut.io.tables import is_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.boundaries.models.truth import TrueModel

CURVE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json")
_MOST_ROWS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """One piece of a boundary, as a polyline.

    Attributes
    ----------
    points
        The vertices, as an (n, 2) array.
    classes
        The class on the curve's left, and the class on its right.
    closed
        Whether it ends on its first point. An open curve ends on the window's edge, or on a point
        that it shares with other curves where three classes meet.
    """

    points: Floats
    classes: tuple[Label, Label]
    closed: bool

    def _cells(self) -> tuple[str, str, str]:
        shape = "closed" if self.closed else "open"
        return " | ".join(map(str, self.classes)), shape, f"{len(self.points):,}"

    def to_dict(self) -> dict[str, Any]:
        shape = {"closed": self.closed, "points": self.points.tolist()}
        return {"classes": list(self.classes)} | shape

    def __repr__(self) -> str:
        return f"Curve({len(self.points):,} points, classes={self.classes}, closed={self.closed})"


@dataclass(frozen=True, repr=False, eq=False)
class Boundary(Result):
    """A classifier's decision boundary inside a window, as `boundary` returns it.

    Attributes
    ----------
    curves
        The pieces of the boundary, each a `Curve`, with the longest first.
    regions
        For each class that is predicted somewhere, the closed outlines of its regions. A clockwise
        outline is a hole.
    shares
        The proportion of the window's area in which each class is predicted.
    classes, window
        The labels; and `((left, right), (bottom, top))`.
    features, columns, at
        The names of the two axes, their positions among the features, and the values at which
        any other features are held.
    projection
        Where the axes are not two of the features, how they are made from them.
    margins
        The curves where the decision function is -1 and 1, if they were asked for.
    tolerance
        How far the curves may be from the true boundary, as a proportion of the window's side.
    complete
        Whether it is proved that no region is missing, as it is for a mixture and for trees.
    notes
        How the classifier was read, and how the view was chosen.
    points
        The labelled points that were given, which `plot` draws.
    strays
        In a slice, which of those points are drawn in the region of another class than the one
        predicted for them, because of their other features. None for more than 5,000 points.
    sources
        The files that the model came from, which are never overwritten.
    mixture
        The true model whose Bayes boundary this is; None for any other classifier.
    """

    curves: tuple[Curve, ...]
    regions: Mapping[Label, tuple[Floats, ...]]
    shares: Mapping[Label, float]
    classes: tuple[Label, ...]
    features: tuple[str, str]
    columns: tuple[int, int]
    at: Mapping[str, float]
    window: tuple[Interval, Interval]
    tolerance: float
    complete: bool
    notes: tuple[str, ...] = ()
    points: tuple[Floats, Any] | None = None
    strays: Bools | None = None
    sources: tuple[Path, ...] = ()
    mixture: "TrueModel | None" = None
    projection: Projection | None = None
    margins: tuple[Curve, ...] = ()

    @property
    def view(self) -> View:
        """The plane that is drawn."""
        return View(self.columns, np.array(list(self.at.values())), self.projection)

    def rows_at(self, places: Floats) -> Floats:
        """The rows of all the features at (n, 2) places in the window."""
        return self.view.rows_at(places)

    def summary(self) -> Summary:
        spans = zip(self.features, self.window, strict=True)
        where = ", ".join(f"{name} from {_span(*span)}" for name, span in spans)
        where += "".join(f", {name} = {value:g}" for name, value in self.at.items())
        count = len(self.curves)
        headline = f"A boundary of {count:,} {'curve' if count == 1 else 'curves'}"
        parts: list[str | Table] = [f"Window: {where}."]
        if count:
            rows = [curve._cells() for curve in self.curves[:_MOST_ROWS]]
            if count > _MOST_ROWS:
                rows.append((f"and {count - _MOST_ROWS:,} more", "", ""))
            parts.append(Table(("between", "shape", "points"), rows))
        elif len(self.regions) == 1:
            headline = f"No boundary: the whole window is {next(iter(self.regions))}"
        else:
            headline = "No boundary: no two classes' regions meet in the window"
        promise = "No region is missing." if self.complete else "A very small region may be missed."
        accuracy = f"Traced to {self.tolerance:g} of the window's side. {promise}"
        return Summary(headline, [*parts, " ".join([accuracy, *self.notes])])

    def to_dict(self) -> dict[str, Any]:
        fields = ("features", "classes", "window", "at", "tolerance", "complete", "shares", "notes")
        extra = [name for name in ("projection", "margins") if getattr(self, name)]
        return {name: plain(getattr(self, name)) for name in (*fields, *extra, "curves")}

    def save(self, path: FilePath) -> None:
        """Write the curves: `to_dict()` as JSON, or a row a point as CSV, TSV or Parquet."""
        if check_target(path, CURVE_SUFFIXES, self.sources).suffix.lower() == ".json":
            with whole_file(path) as scratch:
                scratch.write_text(json.dumps(self.to_dict(), allow_nan=False) + "\n", "utf-8")
            return
        from bayescut.io.writing import write_table

        curves = (*self.curves, *self.margins)
        owners = [(n, curve) for n, curve in enumerate(curves, 1) for _ in curve.points]
        table: dict[str, Any] = {
            "curve": [number for number, _ in owners],
            "left": [curve.classes[0] for _, curve in owners],
            "right": [curve.classes[1] for _, curve in owners],
            "closed": [curve.closed for _, curve in owners],
        }
        points = np.concatenate([np.empty((0, 2)), *(curve.points for curve in curves)])
        for name, column in zip(self.features, points.T, strict=True):
            table[f"{name} (feature)" if name in table else name] = column
        write_table(table, path)

    def plot(
        self, ax: "Axes | None" = None, *, points: Any = None, classes: Any = (), **options: Any
    ) -> "Axes":
        """Draw the tinted regions, the curves, and a legend of the classes.

        A further boundary on the same axes keeps their view and adds its curves, in a new colour.

        Parameters
        ----------
        ax
            The axes to draw on. By default, those of a new figure.
        points
            `(X, y)`: labelled points to draw, in place of those given to `boundary`. False: none.
        classes
            The classes in the order of the colours, to keep those alike between plots.
        regions, legend
            False leaves that out. Only the first boundary on some axes has regions by default.
        title
            What to write above the plot.
        **line
            Matplotlib's options for the curves, such as `color`, `linestyle` and `label`.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from bayescut.display.plots.boundary import plot_boundary

        X, codes, classes = plotted_points(points, self.points, [*classes, *self.classes])
        if self.projection and X is not None and points is not None:
            X = self.view.places(as_points(X, self.projection.features))
        elif self.at and not is_table(X) and np.shape(X)[1:] == (2 + len(self.at),):
            X = np.asarray(X)[:, self.columns]
        X = None if X is None else as_points(X, self.features)
        strays = self.strays if points is None else None
        return plot_boundary(self, ax, classes, X, codes, strays, **options)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.boundaries.risk.risk import bayes_error
        from bayescut.display.report.boundary import write_boundary_report

        write_boundary_report(self, path, bayes_error(self.mixture) if self.mixture else None)


def _span(low: float, high: float) -> str:
    """Both ends, with the digits that tell them apart."""
    digits = 4 + int(np.log10(max(abs(low), abs(high), high - low) / (high - low)))
    return f"{low:.{digits}g} to {high:.{digits}g}"
