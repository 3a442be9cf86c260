"""The cross-validated error of a fitting method."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bayescut.boundaries.fitting.copies import originals
from bayescut.boundaries.fitting.fit import prepare, resolve
from bayescut.boundaries.fitting.options import FoldOptions
from bayescut.boundaries.models.training import FittingMethod, Training, calls_of
from bayescut.core.options import documented, sort_options
from bayescut.core.parallel import map_blocks
from bayescut.core.summary import Result, Summary, Table
from bayescut.core.types import Floats, Interval, Ints, Label
from bayescut.io.inputs import load_points
from bayescut.io.records import Rows
from bayescut.outcomes.binary.intervals import two_sided_z, wilson

_COMPARED_ROWS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Result):
    """A method's error on rows that it was not fitted to, as `cross_validate` returns it.

    Attributes
    ----------
    error, interval
        The proportion of rows misclassified, and an interval for the error of the fitted model.
    effective_rows
        How many independent predictions would tell as much. The interval is Wilson's for that size.
    baseline
        The error of always predicting the largest class.
    confusion
        Counts, with a row for each true class and a column for each predicted class.
    class_errors
        The error within each of `classes`.
    copies
        How many rows were taken for copies of others, and kept in the same fold as those.
    """

    method: str
    error: float
    interval: Interval
    confidence_level: float
    effective_rows: float
    baseline: float
    classes: tuple[Label, ...]
    confusion: Ints
    class_errors: Floats
    folds: int
    seed: int
    rows: Rows
    copies: int = 0

    @property
    def beats_baseline(self) -> bool:
        """Whether the whole interval lies below the error of always calling the largest class."""
        return self.interval[1] < self.baseline

    def summary(self) -> Summary:
        figures = self.error, self.interval, self.confidence_level
        headline = error_text("Cross-validated error", *figures)
        if not self.beats_baseline:
            headline += ": not clearly better than always calling the largest class"
        sizes = self.confusion.sum(axis=1)
        rows = zip(self.classes, sizes, self.confusion.diagonal(), self.class_errors, strict=True)
        cells = [(str(c), f"{n:,}", f"{n - right:,}", f"{e:.3f}") for c, n, right, e in rows]
        how = (
            f"Each of {self.folds:,} folds repeats the whole of {self.method!r}, tuning included. "
            f"Always calling the largest class has error {self.baseline:.3f}."
        )
        if self.copies:
            how += f" {self.copies:,} rows are copies of others, and stayed in their folds."
        table = Table(("class", "rows", "called wrongly", "error"), cells)
        return Summary(headline, [table, how, str(self.rows)])


@documented(FoldOptions)
def cross_validate(X: Any, y: Any, *, data: Any = None, **options: Any) -> CrossValidation:
    """Estimate the error of `fit(X, y, method=method)` on new rows, by cross-validation.

    The folds are stratified by class. Each is classified by a model that is fitted, and tuned, on
    the others. Exact copies of a row stay in its fold. A class's only row counts as an error,
    because the other folds do not have that class.

    The folds' models share training rows, so their errors are not independent. The interval is
    widened for that, according to how much those models disagree.

    Parameters
    ----------
    X, y, data
        The features and the labels, as for `fit`.
    {options}

    Returns
    -------
    CrossValidation
        The `error` with its `interval`, and the `confusion` matrix.

    Examples
    --------
    Two classes that lie far apart are classified without error.

    >>> cross_validate([[0], [1], [2], [7], [8], [9]], list("aaabbb"), method="lda").error
    0.0
    """
    [chosen] = sort_options(options, FoldOptions)
    points = load_points(X, y, data=data)
    return validate(prepare(points, chosen.method), points.rows, chosen)


def validate(training: Training, rows: Rows, options: FoldOptions) -> CrossValidation:
    """`cross_validate` for rows that are prepared."""
    name, function = resolve(options.method)
    folds, random = options.count_folds(len(training)), np.random.default_rng(options.rng)
    first = originals(training)
    dealt = np.concatenate([random.permutation(own[first[own] == own]) for own in training.strata])
    folds = min(folds, len(dealt))
    held_out = [np.flatnonzero(np.isin(first, dealt[fold::folds])) for fold in range(folds)]
    compared = training.values[random.permutation(len(training))[:_COMPARED_ROWS]]
    job = partial(_fold, training, function, compared)
    answers = map_blocks(job, held_out, n_jobs=options.n_jobs, description="Folds")
    confusion = np.zeros((len(training.classes),) * 2, dtype=np.int64)
    votes = np.zeros((len(compared), len(training.classes)))
    for own, calls in zip(held_out, answers, strict=True):
        np.add.at(confusion, (training.codes[own], calls[: len(own)]), 1)
        votes[np.arange(len(compared)), calls[len(own) :]] += 1
    error = 1 - float(np.trace(confusion)) / len(training)
    # Kish's effective size, where each original weighs as much as all its copies.
    independent = len(training) ** 2 / float((np.bincount(first) ** 2).sum())
    effective_rows = independent / _design_effect(error, votes, folds)
    return CrossValidation(
        method=name,
        error=error,
        interval=error_interval(error, effective_rows, options.confidence_level),
        confidence_level=options.confidence_level,
        effective_rows=effective_rows,
        baseline=training.baseline,
        classes=training.classes,
        confusion=confusion,
        class_errors=1 - np.diag(confusion) / training.counts,
        folds=folds,
        seed=options.rng,
        rows=rows,
        copies=len(training) - len(dealt),
    )


def error_interval(error: float, rows: float, level: float) -> Interval:
    """Wilson's interval for an error that was counted on so many independent rows."""
    z = two_sided_z(level)
    low, high = wilson(error, rows, np.array([-z, z])).tolist()
    return low, high


def error_text(name: str, error: float, interval: Interval, level: float) -> str:
    """An error with its interval, to three decimals or as many more as a rare class needs.

    >>> error_text("Error", 0.00121, (0.00098, 0.0015), 0.95)
    'Error 0.0012 (95% interval 0.0010 to 0.0015)'
    """
    digits = max(3, 1 - math.floor(math.log10(interval[1])))
    low, high = (f"{end:.{digits}f}" for end in interval)
    return f"{name} {error:.{digits}f} ({100 * level:g}% interval {low} to {high})"


def _design_effect(error: float, votes: Floats, folds: int) -> float:
    """The variance of the cross-validated error, over what independent calls would give.

    A row's loss is a part that depends on the row alone, plus one that depends on which other rows
    were fitted, with some variance v. Only the second part ties two rows' losses, as each row helps
    to call the other. By the Cauchy-Schwarz inequality those covariances add at most v to the
    variance of a loss, error * (1 - error), if rows act in pairs.

    v is at most half the chance that models of two independent samples disagree at a row. `votes`
    counts the calls of the folds' models, as (rows, classes). Two of those differ in only
    1 / (folds - 1) of their rows, and disagreement grows as the root of that share.
    """
    agreeing = (votes * (votes - 1)).sum(axis=1).mean() / (folds * (folds - 1))
    unstable, variance = math.sqrt(folds - 1) * (1 - agreeing) / 2, error * (1 - error)
    return 1 + float(min(unstable / variance, 1) if variance else unstable > 0)


def _fold(training: Training, method: FittingMethod, compared: Floats, held_out: Ints) -> Ints:
    """The calls of the held-out rows and then the `compared` ones, by a model of the other rows.

    Those may lack some classes.
    """
    values, truth = np.delete(training.values, held_out, 0), np.delete(training.codes, held_out)
    present, codes = np.unique(truth, return_inverse=True)
    rest = Training(values, codes, tuple(training.classes[c] for c in present), training.features)
    points = np.vstack([training.values[held_out], compared])
    calls = np.full(len(points), rest.counts.argmax())
    if len(present) > 1 and rest.varies.any():
        calls = calls_of(method(rest).scorer, points)
    return np.asarray(present[calls])
