"""From labelled points to a boundary, with its error and its uncertainty."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.boundaries.fitting.band import Band, find_band
from bayescut.boundaries.fitting.bayes_error import EstimatedBayesError, estimate
from bayescut.boundaries.fitting.fit import fit_points, prepare
from bayescut.boundaries.fitting.options import BoundaryOptions
from bayescut.boundaries.fitting.validation import CrossValidation, validate
from bayescut.boundaries.models.arrays import label_array
from bayescut.boundaries.models.base import Model
from bayescut.boundaries.models.fitted import Fitted
from bayescut.boundaries.tracing.boundary import boundary
from bayescut.boundaries.tracing.curves import Boundary, Curve
from bayescut.core.errors import Argument, InputError
from bayescut.core.options import documented, sort_options
from bayescut.core.progress import one_task
from bayescut.core.summary import Result, Summary, plain
from bayescut.core.types import FilePath
from bayescut.io.inputs import load_points
from bayescut.io.options import File
from bayescut.io.records import Rows
from bayescut.io.tables import is_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_QUICK_ROWS = 5000  # up to which "auto" is fitted beside another method, for the Bayes error
_RAGGED_ROWS = 10_000  # with more rows, knn's boundary has too many corners to trace finely


@dataclass(frozen=True, repr=False, eq=False)
class FittedBoundary(Result):
    """A fitted classifier with its boundary, error and band, as `fit_boundary` returns it.

    Attributes
    ----------
    model
        The classifier, as `fit` returns it.
    boundary
        Its curves and regions, with the labelled points.
    training_error
        The error on the rows that it was fitted to, which is optimistic.
    validation
        The cross-validated error, or None with `folds=0`.
    band
        Where the predicted class is uncertain, or None with `n_resamples=0`.
    bayes_error
        As `estimate_bayes_error` gives it, computed on first use. It is None for a method other
        than "auto" on more than 5,000 rows, where it would take longer than all the rest.
    seed
        What reproduces the folds and the resamples.
    file, given, options
        The file that was read, if any, `X` and `y` as they named its columns (`...` for cells),
        and the other arguments that give this result again.
    """

    model: Fitted
    boundary: Boundary
    training_error: float
    validation: CrossValidation | None
    band: Band | None
    seed: int
    file: File | None
    given: tuple[Any, Any]
    options: Mapping[str, Any]
    _estimate: Callable[[], EstimatedBayesError] | None = None

    @cached_property
    def bayes_error(self) -> EstimatedBayesError | None:
        return self._estimate() if self._estimate else None

    @property
    def bayes_error_text(self) -> str:
        """The Bayes error and what it assumes, or how to get it."""
        if not (found := self.bayes_error):
            return (
                f"On more than {_QUICK_ROWS:,} rows, only the default method gives the Bayes error."
            )
        text = found.text
        if found.rows != self.rows:
            text += f", of the {found.rows.used:,} rows that are no copy of another"
        return f"{text}. No classifier can beat the Bayes error. {found.assumption}"

    @property
    def curves(self) -> tuple[Curve, ...]:
        return self.boundary.curves

    @property
    def rows(self) -> Rows:
        return self.model.rows

    @property
    def band_text(self) -> str:
        """What the band holds and means; empty without one."""
        if not self.band:
            return ""
        if self.band.from_posterior:
            return f"{self.band} It allows for the noise of sampling and for smoothing."
        text = f"{self.band} It shows the noise of sampling, not the method's bias."
        if self.band.resample_size < self.rows.used:
            text += (
                f" Each refit has {self.band.resample_size:,} rows, so the band is "
                "wider than all the rows would make it."
            )
        return text

    def summary(self) -> Summary:
        model, edge = self.model.summary(), self.boundary.summary()
        method = f"Method: {self.model.description}. Training error {self.training_error:.3f}."
        if self.validation is None:
            headline, parts = model.headline, [method, model.parts[1]]
        else:
            validation = self.validation.summary()
            headline = validation.headline
            parts = [f"{model.headline}. {method}", *validation.parts[:-1]]
        parts += [self.bayes_error_text, f"{edge.headline}. {edge.parts[0]}", *edge.parts[1:]]
        if self.band:
            parts.append(self.band_text)
        seed = f" Seed {self.seed}." if self.validation or self.band else ""
        return Summary(headline, [*parts, f"{self.rows}{seed}", *self.model.notes])

    def to_dict(self) -> dict[str, Any]:
        described = ("method", "settings", "outcome", "counts", "rows")
        measured = ("training_error", "validation", "bayes_error", "band", "seed")
        return (
            {name: plain(getattr(self.model, name)) for name in described}
            | {"cross_validated_error": self.validation.error if self.validation else None}
            | {name: plain(getattr(self, name)) for name in measured}
            | self.boundary.to_dict()
            | {"fitted_features": list(self.model.features)}
            | {"notes": [*self.model.notes, *self.boundary.notes]}
        )

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the points, regions, curves and band. The options are those of `Boundary.plot`."""
        from bayescut.display.plots.boundary import plot_fitted

        return plot_fitted(self, ax, **options)

    def report(self, path: FilePath) -> None:
        """Write a report: one HTML file that needs no network."""
        from bayescut.display.report.boundary import write_fitted_report

        write_fitted_report(self, path)


@documented(BoundaryOptions)
@one_task()
def fit_boundary(
    X: Any, y: Any, *, data: Any = None, window: Any = None, at: Any = None, **options: Any
) -> FittedBoundary:
    """Fit a classifier, and find its boundary, its cross-validated error and a band around it.

    The band is where 100 plausible versions of the classifier disagree. For "auto" they are drawn
    from its posterior. Any other method is refitted to bootstrap resamples of each class, with the
    settings that it chose on all the rows.

    Parameters
    ----------
    X, y, data
        The features and the labels, as for `fit`. There must be at least two features.
    window
        The part of the plane to search, as for `boundary`.
    at
        With more than two features, the values at which some are held. What is left open is
        chosen to show the classes, as in `boundary`.
    {options}

    Returns
    -------
    FittedBoundary
        The `model`, its `boundary`, its `validation` and its `band`.

    References
    ----------
    Efron and Tibshirani (1993), An Introduction to the Bootstrap.

    Examples
    --------
    A point midway between the classes lies in the band, and one well inside a class does not.

    >>> import bayescut as bc
    >>> X, y = bc.Mixture([[2, 0], [0, 2]], 1, ["blue", "orange"]).sample(100, rng=0)
    >>> result = bc.fit_boundary(X, y, method="lda")
    >>> len(result.curves), result.band.contains([[1, 1], [3, 0]]).tolist()
    (1, [True, False])
    """
    [chosen] = sort_options(options, BoundaryOptions)
    n_resamples, level, seed = chosen.count_resamples(), chosen.confidence_level, chosen.rng
    if chosen.folds == 0 and not n_resamples and (seed, chosen.n_jobs) != (0, None):
        raise InputError(
            "With no folds and no resamples, the seed and the number of jobs have no effect. "
            "Leave them out."
        )
    points = load_points(X, y, data=data)
    _check_count(points.features)
    training = prepare(points, chosen.method)
    has_bayes_error = chosen.method == "auto" or len(training) <= _QUICK_ROWS
    if level != 0.95 and not (chosen.folds != 0 or n_resamples or has_bayes_error):
        raise InputError(
            "No interval is found, so ", Argument("confidence_level"), " has no effect."
        )
    folds = 0 if chosen.folds == 0 else chosen.count_folds(len(training))
    model, answer = fit_points(points, training, chosen.method)
    labelled = training.values, label_array(points.classes)[training.codes]
    edge = trace_model(model, window, at, chosen.tolerance, labelled)
    edge = replace(edge, notes=(*edge.notes, *_view_notes(edge)))
    error = float((model.decide(training.values) != training.codes).mean())
    validation = validate(training, points.rows, chosen) if folds else None
    band = find_band(training, answer, edge, chosen) if n_resamples else None
    file = data if isinstance(data, File) else File(points.source) if points.source else None
    used = {
        "method": chosen.method,
        "window": None if window is None else edge.window,
        "at": edge.at if at else None,
        "tolerance": chosen.tolerance,
        "folds": folds,
        "n_resamples": n_resamples,
        "confidence_level": level,
        "rng": seed,
    }
    given = list(X) if file else ..., y if is_name(y) else ...
    own = answer if model.method == "auto" else None
    least = partial(estimate, training, own, points.rows, level)
    found = model, edge, error, validation, band, seed, file, given, used
    return FittedBoundary(*found, least if has_bayes_error else None)


def _view_notes(edge: Boundary) -> Iterator[str]:
    """Notes on what the picture leaves out."""
    assert edge.points is not None
    drawn, (low, high) = edge.points[0], np.transpose(edge.window)
    if outside := int(((drawn < low) | (drawn > high)).any(axis=1).sum()):
        yield f"Outside the window, but in the fit: {outside:,} of the rows."
    if edge.at or edge.projection:
        view = "slice" if edge.at else "plane"
        yield f"This is one {view}: a row's call also depends on its other features."


def trace_model(
    model: Model, window: Any, at: Any, tolerance: float | None, points: Any = None
) -> Boundary:
    """`boundary`, with the defaults that suit an estimate."""
    _check_count(model.features)
    is_ragged = False
    if isinstance(model, Fitted):
        _check_axes(model)
        is_ragged = model.method == "knn" and model.rows.used > _RAGGED_ROWS
    if tolerance is None:
        tolerance = 1e-3 if is_ragged else 1e-4
    return boundary(model, window, tolerance=tolerance, points=points, at=at)


def _check_count(features: Sequence[str]) -> None:
    if len(features) < 2:
        raise InputError("A boundary needs two features. For one, use cutpoint.")


def _check_axes(model: Fitted) -> None:
    constant = [
        f for f, (low, high) in zip(model.features, model.ranges, strict=True) if low == high
    ]
    if len(model.features) - len(constant) < 2:
        raise InputError(
            f"{constant[0]!r} has one value in every row, so it cannot be an axis "
            "of the boundary. Give two features that vary."
        )
