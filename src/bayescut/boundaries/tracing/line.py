"""A boundary on one feature: the cuts at which a classifier's call changes."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bayescut.boundaries.models.arrays import as_points, label_codes, plotted_points
from bayescut.boundaries.tracing.classifiers import Classifier
from bayescut.core.errors import InputError, listing
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import Floats, Interval, Ints, Label
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayescut.boundaries.models.truth import TrueModel

_NODES = 2**15
_REACH = 6.0  # standard deviations: a cut further out concerns less than 1e-9 of any class
_TIE = 1e-11
_DRAWN = 1201
_MOST_ROWS = 12


class Changes(NamedTuple):
    """Each change of call lies from `low` to `high`, just after the node `after`.

    `calls` has one more entry: the call before the first change, and after each.
    """

    low: Floats
    high: Floats
    calls: Ints
    after: Ints


def changes(classifier: Classifier, nodes: Floats, halvings: int, is_discrete: bool) -> Changes:
    """Bisect between the sorted nodes whose calls differ: on whole numbers, if it is discrete."""
    calls = classifier.decide(nodes[:, None])
    after = np.flatnonzero(np.diff(calls))
    low, high = nodes[after], nodes[after + 1]
    for _ in range(halvings):
        middle = low + (high - low) / 2
        middle = np.floor(middle) if is_discrete else middle
        if not ((low < middle) & (middle < high)).any():
            break
        is_short = classifier.decide(middle[:, None]) == calls[after]
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    if is_discrete:
        low = high = (low + high) / 2
    return Changes(low, high, calls[np.append(after, -1)], after)


def masses_between(model: "TrueModel", cuts: Floats) -> Floats:
    """P(class and x in each interval that the cuts make), as (classes, intervals)."""
    return np.diff(model.below(cuts), prepend=0, append=model.class_priors[:, None])


class Shading(NamedTuple):
    """What a plot draws of a true model: (classes, x) `heights`, and where each class is missed."""

    x: Floats
    heights: Floats
    is_missed: Any
    areas: Floats
    meaning: str
    is_discrete: bool


@dataclass(frozen=True, repr=False, eq=False)
class LineBoundary(Result):
    """The cuts at which a classifier's prediction changes on one feature, from `boundary`.

    Attributes
    ----------
    cuts, calls
        The cuts, sorted; and the class predicted below the first, then from each cut on.
    window
        The range that is drawn. A true model's cuts are sought beyond it too, unless it was given.
    points
        The labelled points that were given, which `plot` draws.
    truth, is_bayes
        The model whose densities `plot` draws, and whether this is its own Bayes rule.
    """

    cuts: tuple[float, ...]
    calls: tuple[Label, ...]
    classes: tuple[Label, ...]
    feature: str
    window: Interval
    notes: tuple[str, ...]
    sources: tuple[Path, ...]
    truth: "TrueModel | None"
    is_bayes: bool = False
    points: tuple[Floats, Any] | None = None

    @property
    def rule(self) -> Rule:
        """Of two classes, the cuts as a rule that can be saved. The second class is positive."""
        if len(self.classes) != 2:
            raise InputError(f"A rule has two classes, but there are {listing(self.classes)}.")
        negative, positive = self.classes
        names: dict[str, Any] = {
            "feature": self.feature,
            "positive": positive,
            "negative": negative,
        }
        return Rule(self.cuts, low_is_positive=self.calls[0] == positive, **names)

    def summary(self) -> Summary:
        count = len(self.cuts)
        if not count:
            return Summary(f"No cut on {self.feature}: the call is {self.calls[0]}", self.notes)
        ends = pairwise(["", *self.printed(7), ""])
        rows = [(str(call), *span) for call, span in zip(self.calls, ends, strict=True)]
        if count >= _MOST_ROWS:
            rows[_MOST_ROWS - 1 :] = [(f"and {count + 2 - _MOST_ROWS:,} more", "", "")]
        headline = f"{count:,} {'cut' if count == 1 else 'cuts'} on {self.feature}"
        return Summary(headline, [Table(("call", "from", "below"), rows), *self.notes])

    def printed(self, digits: int) -> list[str]:
        """The cuts, to so many digits of the window's width."""
        return [_text(cut, self.window, digits) for cut in self.cuts]

    def to_dict(self) -> dict[str, Any]:
        fields = ("feature", "classes", "cuts", "calls", "window", "notes")
        return {name: plain(getattr(self, name)) for name in fields}

    def plot(
        self, ax: "Axes | None" = None, *, points: Any = None, classes: Any = (), **options: Any
    ) -> "Axes":
        """Draw the cuts and, under a true model, each class's density with its errors shaded.

        The options are those of `Boundary.plot`.
        """
        from bayescut.display.plots.line import plot_line

        known = self.truth.classes if self.truth else ()
        X, codes, classes = plotted_points(points, self.points, [*classes, *known, *self.classes])
        values = None if X is None else as_points(X, [self.feature])[:, 0]
        shading, title = self._shading(self.truth) if self.truth else (None, "")
        options.setdefault("title", title)
        return plot_line(self, ax, classes, values, codes, shading, **options)

    def _shading(self, model: "TrueModel") -> tuple[Shading | None, str]:
        """The densities, weighted so that the Bayes cuts are their crossings; and the title."""
        if not set(self.calls) <= set(model.classes):
            return None, ""
        cuts, (low, high), losses = np.array(self.cuts), self.window, model.losses
        is_discrete = bool(model.discrete[0])
        x = model.scan(4, _DRAWN)
        if not is_discrete:
            x = np.concatenate([x, np.linspace(low, high, _DRAWN), cuts, np.nextafter(cuts, low)])
        x = np.unique(x[(low <= x) & (x <= high)])
        costs = losses[:, label_codes(self.calls, model.classes)]
        is_weighted = model.costs is not None and len(losses) == 2 and not losses.trace()
        weights = losses.max(axis=1, keepdims=True) if is_weighted else 1.0
        heights = weights * np.exp(model.log_scores(x[:, None]).T.clip(None, 700))
        is_wrong = np.array([[call != own for call in self.calls] for own in model.classes])
        masses = masses_between(model, cuts)
        meaning = "prior \N{MULTIPLICATION SIGN} " + ("probability" if is_discrete else "density")
        meaning = f"cost \N{MULTIPLICATION SIGN} {meaning}" if is_weighted else meaning
        is_missed = is_wrong[:, np.searchsorted(cuts, x, side="right")]
        areas = (weights * masses * is_wrong).sum(axis=1)
        title = f"{model.risk_name(self.is_bayes)} {(masses * costs).sum():.4g}"
        return Shading(x, heights, is_missed, areas, meaning, is_discrete), title


def line_boundary(
    classifier: Classifier, feature: str, window: Floats, given: Floats | None, whole_line: bool
) -> LineBoundary:
    """Scan the window, or with a true model the whole line, and bisect each change of call."""
    truth, (low, high) = classifier.truth, window.tolist()
    is_discrete = bool(truth and truth.discrete[0])
    nodes = np.empty(0) if truth is None else truth.scan(_REACH, _NODES)
    if not is_discrete:
        marks = [own[:, 0] for own in (given, classifier.landmarks) if own is not None]
        marks += [classifier.trees.between_cuts(low, high)] if classifier.trees else []
        nodes = np.unique(np.concatenate([nodes, np.linspace(low, high, _NODES), *marks]))
    if not (truth and whole_line):
        nodes = nodes[(low <= nodes) & (nodes <= high)]
    if not len(nodes):
        raise InputError("The model has no value inside the window. Give a wider one.")
    ranks = np.flatnonzero(_is_decisive(classifier, nodes))
    ranks = ranks if len(ranks) else np.arange(1)
    found = changes(classifier, nodes[ranks], 80, is_discrete)
    notes = list(classifier.notes)
    if not (truth and whole_line):
        notes.append(f"Cuts were sought from {low:.6g} to {high:.6g}.")
    for before, beyond in zip(ranks[found.after], ranks[found.after + 1], strict=True):
        if beyond - before > (1 if is_discrete else 8):
            ends = (_text(nodes[rank], (low, high), 3) for rank in (before, beyond))
            notes.append("Any cut between {} and {} is as good.".format(*ends))
    names = classifier.names
    return LineBoundary(
        cuts=tuple(found.high.tolist()),
        calls=tuple(names[call] for call in found.calls),
        classes=tuple(classifier.ordered_classes),
        feature=feature,
        window=(low, high),
        notes=tuple(notes),
        sources=classifier.sources,
        truth=truth,
    )


def _is_decisive(classifier: Classifier, nodes: Floats) -> Any:
    """Where one call is best. A stretch of ties, or of no density, makes no cut of its own."""
    if classifier.truth is None or classifier.costs is None:
        return np.ones(len(nodes), dtype=bool)
    points = nodes[:, None]
    best, second = np.sort(classifier.truth.posterior(points) @ classifier.costs, axis=1).T[:2]
    return classifier.truth.is_possible(points) & (second > best * (1 + _TIE))


def _text(value: float, window: Interval, digits: int) -> str:
    """A value, to so many digits of the window's width or of its own size."""
    width = window[1] - window[0]
    if abs(value) < 1e-12 * width:
        return "0"
    return f"{value:.{digits + max(int(np.log10(abs(value) / width)), 0)}g}"
