"""Which plane shows a classifier of more than two features: a slice, or a projection."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import scipy

from bayescut.boundaries.models.arrays import numbers
from bayescut.boundaries.tracing.classifiers import Classifier
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.types import Floats, Ints

_JUDGED, _FITTED = 300, 3000  # how many rows judge a view, and how many make a projection
_LEADERS = 3  # how many features each of two rankings puts forward
_GOOD = 0.85  # a slice that keeps this share of the calls needs no projection
_BETTER_SLICE, _BETTER_PROJECTION = 0.03, 0.05
_SHRINKAGE = 0.02


@dataclass(frozen=True, eq=False)
class Projection:
    """A row x is drawn at `(x - centre) @ weights`. A place z stands for `centre + z @ steps`."""

    features: tuple[str, ...]
    centre: Floats
    weights: Floats
    steps: Floats


@dataclass(frozen=True, eq=False)
class View:
    """Two `columns` with the other features `held`, in their order; or else a `projection`."""

    columns: tuple[int, int]
    held: Floats
    projection: Projection | None = None

    @property
    def size(self) -> int:
        """The number of features."""
        return len(self.projection.centre) if self.projection else 2 + len(self.held)

    @property
    def order(self) -> Ints:
        """The features' positions, the held ones first."""
        return np.append(np.delete(np.arange(2 + len(self.held)), self.columns), self.columns)

    def axes(self, features: Sequence[str]) -> tuple[str, str]:
        if self.projection:
            return "discriminant 1", "discriminant 2"
        return features[self.columns[0]], features[self.columns[1]]

    def places(self, rows: Floats) -> Floats:
        """Where rows of all the features are drawn."""
        if self.projection:
            return np.asarray((rows - self.projection.centre) @ self.projection.weights)
        return rows[:, self.columns]

    def rows_at(self, places: Floats) -> Floats:
        """The rows that places in the plane stand for."""
        if self.projection:
            return np.asarray(self.projection.centre + places @ self.projection.steps)
        rows = np.empty((len(places), self.size))
        rows[:, self.order[:-2]], rows[:, self.columns] = self.held, places
        return rows

    def restrict(self, classifier: Classifier) -> tuple[Classifier, Ints, Floats]:
        """The classifier to trace, with the order of its features and the values that are held."""
        if not self.projection:
            return classifier, self.order, self.held

        def lifted(function: Callable[[Floats], Any] | None) -> Any:
            return function and (lambda places: function(self.rows_at(places)))

        names = ("call", "scores", "cells", "is_possible", "margin")
        functions = {name: lifted(getattr(classifier, name)) for name in names}
        typical = _typical_rows(classifier)
        marks = None if typical is None else self.places(typical)
        extent = None
        if classifier.truth and marks is not None:
            extent = np.quantile(marks, [0.003, 0.997], axis=0).T
        flat = replace(classifier, landmarks=marks, extent=extent, mixture=None, trees=None)
        return replace(flat, **functions), self.order, self.held


def choose_view(
    classifier: Classifier,
    features: Sequence[str],
    at: Mapping[Any, float],
    given: Floats | None,
    keeps_axes: bool,
) -> tuple[View, list[str]]:
    """The view in which most rows keep their call, and a note that says what was chosen.

    The first two features that `at` leaves free, with the others at their medians, are kept unless
    another slice is clearly better. A projection is tried only if no slice shows the classes.
    """
    fixed = _stated(features, at)
    free = [index for index in range(len(features)) if index not in fixed]
    if len(free) == 2:
        return View((free[0], free[1]), np.array([fixed[j] for j in sorted(fixed)])), []
    rows = _typical_rows(classifier) if given is None else given
    if rows is None or not len(rows):
        raise InputError(
            f"Nothing shows where the data of {listing(features)} lie. Give the training points "
            "as points=X, or hold all but two features with ",
            Argument("at", {"feature": "value"}),
            ".",
        )
    medians = np.median(rows, axis=0)
    if given is None:
        medians = _rounded(medians, rows) if classifier.medians is None else classifier.medians
    rows = rows[np.lexsort(rows.T)]  # so that their order decides nothing
    rows = np.random.default_rng(0).permutation(rows)[: 5 * _FITTED]
    judge = _Judge(classifier, rows, fixed)
    varied = [j for j in free if np.ptp(rows[:, j])]
    first, second = (varied if len(varied) > 1 and not keeps_axes else free)[:2]
    usual = view = judge.slice((first, second), medians)
    if len(judge.groups) > 1:
        pairs = [usual.columns] if keeps_axes else judge.likely_pairs(varied, medians)
        best = max(judge.slices([usual.columns, *pairs]), key=judge.score)
        view = best if judge.score(best) > judge.score(usual) + _BETTER_SLICE else usual
        if not (fixed or keeps_axes) and len(varied) > 2 and judge.score(view) < _GOOD:
            plane = View((0, 1), np.empty(0), _discriminants(judge, features, varied))
            view = plane if judge.score(plane) > judge.score(view) + _BETTER_PROJECTION else view
    are_medians = given is not None or classifier.truth or classifier.medians is not None
    centres = "their medians" if are_medians else "central values"
    return view, [_in_words(view, usual, features, judge, centres)]


class _Judge:
    """Rows, with equally many of each call where there are enough, and what a view does to them."""

    def __init__(self, classifier: Classifier, rows: Floats, fixed: Mapping[int, float]) -> None:
        self.decide, self.fixed = classifier.decide, fixed
        calls = self.decide(rows)
        codes = np.unique(calls)
        self.groups = [rows[calls == code][: _FITTED // len(codes)] for code in codes]
        judged = [own[: max(_JUDGED // len(codes), 20)] for own in self.groups]
        self.rows, self.calls = np.vstack(judged), codes.repeat([len(own) for own in judged])
        self._kept: dict[View, Floats] = {}

    def kept(self, view: View) -> Floats:
        """The share of each call's rows that get the same call where the view draws them."""
        self._judge([view])
        return self._kept[view]

    def _judge(self, views: Sequence[View]) -> None:
        if new := [view for view in views if view not in self._kept]:
            moved = [view.rows_at(view.places(self.rows)) for view in new]
            self._kept.update(zip(new, self._shares(moved), strict=True))

    def _shares(self, moved: Sequence[Floats]) -> list[Floats]:
        """`kept` for each of several changed copies of the rows, which are classified at once."""
        groups = np.unique(self.calls, return_inverse=True)[1]
        calls = self.decide(np.vstack(moved)).reshape(len(moved), -1)
        return [np.bincount(groups, own == self.calls) / np.bincount(groups) for own in calls]

    def score(self, view: View) -> float:
        """The mean of those shares. A class that has no region at all counts against it again."""
        return float(np.mean(self.kept(view) - (self.kept(view) == 0)))

    def slice(self, columns: tuple[int, int], values: Floats) -> View:
        held = [self.fixed.get(j, value) for j, value in enumerate(values) if j not in columns]
        return View(columns, np.array(held))

    def likely_pairs(self, varied: list[int], medians: Floats) -> list[tuple[int, int]]:
        """Pairs of the features that the calls depend on most, or whose means differ most."""
        means = np.array([own.mean(axis=0) for own in self.groups])[:, varied]
        apart = means.std(axis=0) / np.vstack(self.groups)[:, varied].std(axis=0).clip(1e-300)
        order = np.argsort(-apart, kind="stable")
        tried = [varied[rank] for rank in order[:40]]
        moved = [np.where(np.arange(len(medians)) == j, medians, self.rows) for j in tried]
        kept = np.mean(self._shares(moved), axis=1)
        needed = [tried[rank] for rank in np.argsort(kept, kind="stable")[:_LEADERS]]
        return list(combinations(sorted({*tried[:_LEADERS], *needed}), 2))

    def slices(self, pairs: Sequence[tuple[int, int]]) -> Iterator[View]:
        """Each pair through the middle of the calls, and the best pairs through each call too."""
        centres = np.array([np.median(own, axis=0) for own in self.groups])
        middle = _rounded(centres.mean(axis=0), self.rows)
        self._judge(views := [self.slice(pair, middle) for pair in pairs])
        views.sort(key=self.score, reverse=True)
        yield from views
        for view in views[:2]:
            for centre in centres[np.argsort(self.kept(view), kind="stable")[:3]]:
                for values in (centre, (centre + middle) / 2):
                    yield self.slice(view.columns, _rounded(values, self.rows))


def _discriminants(judge: _Judge, features: Sequence[str], varied: list[int]) -> Projection:
    """Fisher's first two discriminants of the calls, and the plane of rows that they predict."""
    means = np.array([own.mean(axis=0) for own in judge.groups])
    centre, scale = means.mean(axis=0), np.vstack(judge.groups).std(axis=0)[varied].clip(1e-300)
    offsets = (means - centre)[:, varied] / scale
    between = offsets.T @ offsets / len(means)
    within = np.mean([np.cov((own[:, varied] / scale).T, bias=True) for own in judge.groups], 0)
    shrunk = within + _SHRINKAGE * np.eye(len(varied))
    # Two calls have one discriminant. The small term makes the second the widest direction left.
    axes = scipy.linalg.eigh(between + 1e-6 * within @ within, shrunk)[1][:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    loadings = axes.T @ (between + within)
    weights, steps = np.zeros((len(features), 2)), np.zeros((2, len(features)))
    weights[varied] = axes / scale[:, None]
    steps[:, varied] = np.linalg.lstsq(loadings @ axes, loadings)[0] * scale
    return Projection(tuple(features), centre, weights, steps)


def _in_words(view: View, usual: View, features: Sequence[str], judge: _Judge, centres: str) -> str:
    kept = f"{judge.kept(view).mean():.0%} of a class's rows keep their call in it, on average"
    if view.projection:
        sizes = np.abs(view.projection.weights.T * judge.rows.std(axis=0))
        first, second = (listing(features[j] for j in np.argsort(-own)[:2]) for own in sizes)
        return (
            "No slice shows the classes well, so this is the plane of Fisher's first two "
            f"discriminants: {kept}. The first leans most on {first}, and the second on {second}."
        )
    if view is usual:
        return f"This slice holds the other features at {centres}: {kept}."
    first, second = usual.axes(features)
    return (
        f"This slice was chosen to show the classes: {kept}, against "
        f"{judge.kept(usual).mean():.0%} with {first} and {second} drawn and the others at "
        f"{centres}."
    )


def _rounded(values: Floats, rows: Floats) -> Floats:
    """Values with no more digits than their features' spreads deserve."""
    spreads = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1e-300)
    digits = (2 - np.floor(np.log10(spreads.clip(1e-300)))).astype(int).tolist()
    return np.array([round(x, n) + 0.0 for x, n in zip(values.tolist(), digits, strict=True)])


def _typical_rows(classifier: Classifier) -> Floats | None:
    """Rows that stand for the data: drawn from the model, kept by it, or spread over its range."""
    if classifier.truth:
        return classifier.truth.sample(_FITTED // len(classifier.truth.classes), rng=0)[0]
    marks = classifier.landmarks
    marks = None if marks is None else marks[~np.isnan(marks).any(axis=1)]
    if marks is not None and len(marks) >= 30:
        return marks
    corners = classifier.extent.T if classifier.extent is not None else marks
    if corners is None or len(corners) < 2:
        return None
    shares = np.random.default_rng(0).triangular(0, 0.5, 1, (_FITTED, corners.shape[1]))
    return np.asarray(corners.min(axis=0) + shares * np.ptp(corners, axis=0))


def _stated(features: Sequence[str], at: Mapping[Any, float]) -> dict[int, float]:
    """The values that `at` holds features at, by position."""
    positions = {key: index for index, name in enumerate(features) for key in (index, name)}
    if unknown := [key for key in at if key not in positions]:
        fault = f" names {listing(unknown)}, but the features are {listing(features)}."
        raise InputError(Argument("at"), fault)
    held = [positions[key] for key in at]
    if len(features) - len(held) < 2 or len(set(held)) < len(held):
        raise InputError(
            f"Of the features {listing(features)}, two must be free to draw. Name each of the "
            "others at most once in ",
            Argument("at"),
            ".",
        )
    values = numbers(Argument("at"), list(at.values()))
    if values.ndim != 1:
        raise InputError(Argument("at"), " needs one number for each feature that it holds.")
    return dict(zip(held, values.tolist(), strict=True))
