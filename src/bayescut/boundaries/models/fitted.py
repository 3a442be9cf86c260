"""A classifier that was fitted to rows."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.base import Model
from bayescut.boundaries.models.blend import Blend, load_mixture
from bayescut.boundaries.models.discriminants import Planes
from bayescut.boundaries.models.mixture import Mixture
from bayescut.boundaries.models.neighbours import Neighbours
from bayescut.boundaries.models.summaries import FEWEST_ROWS
from bayescut.boundaries.models.training import Scorer, calls_of
from bayescut.core.errors import InputError, choose, listing, whole_number
from bayescut.core.summary import Summary, Table, plain
from bayescut.core.types import Floats, Ints, Label, Seed
from bayescut.io.records import Rows

_SCORERS: dict[str, Any] = {"mixture": load_mixture} | {
    scorer.kind: scorer.from_dict for scorer in (Blend, Neighbours, Planes)
}


@dataclass(frozen=True, repr=False, eq=False)
class Fitted(Model):
    """A classifier that was fitted to data, as `fit` returns it.

    Attributes
    ----------
    method
        The method's name.
    settings
        What the method chose or was given, such as `k`.
    classes, features, outcome
        The labels, the features' names, and the name of the labels' column.
    counts
        The number of rows in each of `classes`. Their proportions are the priors.
    ranges
        The low and high of each feature, rounded outwards and without extreme outliers.
    medians
        The median of each feature, as the mean of its five or six middle values.
    rows
        How many rows were read and used, and why any were left out.
    notes
        How the input was understood, and what was regularised.
    """

    kind = "fitted"

    method: str
    settings: Mapping[str, Any]
    classes: tuple[Label, ...]
    features: tuple[str, ...]
    outcome: str
    counts: tuple[int, ...]
    ranges: Floats
    medians: Floats
    rows: Rows
    notes: tuple[str, ...]
    scorer: Scorer
    sources: tuple[Path, ...] = ()

    def log_scores(self, points: Floats) -> Floats:
        return self.scorer.log_scores(points)

    def decide(self, points: Floats) -> Ints:
        return calls_of(self.scorer, points)

    def extent(self) -> Floats:
        return self.ranges

    def landmarks(self) -> Floats:
        return self.scorer.landmarks()

    def as_mixture(self) -> Mixture:
        if not isinstance(self.scorer, Mixture):
            raise InputError(
                f"The method {self.method!r} fits no Gaussian mixture. "
                "Fit 'kde', 'mixture', 'qda', 'lda' or 'naive-bayes'."
            )
        mixture = copy(self.scorer)
        vars(mixture).update(fitted=True, sources=self.sources, disclosure=self.disclosure)
        return mixture

    def sample(
        self, n: int, *, balanced: bool = False, rng: Seed = None
    ) -> tuple[Floats, NDArray[Any]]:
        """Draw points and their labels from the fitted densities, as `Mixture.sample` does."""
        return self.as_mixture().sample(n, balanced=balanced, rng=rng)

    @cached_property
    def disclosure(self) -> str:
        """What a saved copy would show of single rows, if anything."""
        is_old = isinstance(self.scorer, Blend) and not self.scorer.summarised
        if self.method in ("knn", "kde") or is_old:
            fix = "fit it again" if is_old else "use the default method"
            return (
                f"This {self.method} model holds the values of its training rows. Share the file "
                f"as you would the data, or {fix} to save none."
            )
        sizes = list(zip(self.classes, map(float, self.counts), strict=True))
        if isinstance(self.scorer, Mixture):
            sizes = list(zip(self.scorer.labels, self.scorer.masses * self.rows.used, strict=True))
        if few := dict.fromkeys(label for label, rows in sizes if round(rows) < FEWEST_ROWS):
            return (
                f"This model shows where a class or cluster of fewer than {FEWEST_ROWS} rows lies, "
                f"in {listing(few)}. Share the file as you would those rows."
            )
        return ""

    @property
    def description(self) -> str:
        """The method with its settings, as in "knn (k = 15)"."""
        return f"{self.method} ({_in_words(self.settings)})" if self.settings else self.method

    def summary(self) -> Summary:
        cells = [(str(c), f"{n:,}") for c, n in zip(self.classes, self.counts, strict=True)]
        headline = f"Classifier of {self.outcome} from {', '.join(self.features)}"
        method, table = f"Method: {self.description}.", Table(("class", "rows"), cells)
        return Summary(headline, [method, table, str(self.rows), *self.notes])

    def to_dict(self) -> dict[str, Any]:
        scorer = {"kind": self.scorer.kind} | plain(self.scorer)
        names = (field.name for field in fields(self) if field.name not in ("scorer", "sources"))
        return {name: plain(getattr(self, name)) for name in names} | {"scorer": scorer}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Fitted":
        """Rebuild a model from its `to_dict()`."""
        classes = _distinct(saved, "classes", (str, int, float), 2)
        features = _distinct(saved, "features", (str,), 1)
        d, part = len(features), saved["scorer"]
        scorer = choose("kind of scorer", part["kind"], _SCORERS)(part, d, len(classes))
        if isinstance(scorer, Mixture) and (scorer.classes, scorer.features) != (classes, features):
            raise InputError("The mixture's classes and features must be those of the model.")
        ranges = entry(saved, "ranges", d, 2)
        if (np.diff(ranges) < 0).any():
            raise InputError("ranges must each run from low to high.")
        rows = Rows(**saved["rows"])
        for name in ("below_limit", "above_limit"):
            whole_number(name, getattr(rows, name), 0, rows.used)
        counts = tuple(map(int, entry(saved, "counts", len(classes), positive=True)))
        if rows.used != sum(counts) or rows.read != rows.used + sum(rows.dropped.values()):
            raise InputError("rows must add up, and agree with the counts of the classes.")
        method, outcome = str(saved["method"]), str(saved["outcome"])
        medians, notes = entry(saved, "medians", d), tuple(map(str, saved["notes"]))
        described = method, dict(saved["settings"]), classes, features, outcome
        return cls(*described, counts, ranges, medians, rows, notes, scorer)


def _in_words(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name}: {_in_words(value)}"
        if isinstance(value, Mapping)
        else f"{name.replace('_', ' ')} = {value}"
        for name, value in settings.items()
    )


def _distinct(saved: Mapping[str, Any], name: str, types: tuple[type, ...], least: int) -> Any:
    items = saved[name]
    is_sound = isinstance(items, list) and all(isinstance(item, types) for item in items)
    if not is_sound or len(set(items)) < max(len(items), least):
        raise InputError(f"{name} must list at least {least} different names.")
    return tuple(items)
