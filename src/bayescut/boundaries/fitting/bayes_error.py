"""The Bayes error of a problem, estimated from its rows alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayescut.boundaries.fitting.copies import originals
from bayescut.boundaries.fitting.fit import prepare
from bayescut.boundaries.fitting.options import BayesErrorOptions
from bayescut.boundaries.fitting.validation import error_interval, error_text
from bayescut.boundaries.models.auto import auto
from bayescut.boundaries.models.gaussians import normalised
from bayescut.boundaries.models.threads import one_thread
from bayescut.boundaries.models.training import ClassifierPosterior, MethodFit, Scorer, Training
from bayescut.core.options import documented, sort_options
from bayescut.core.progress import track
from bayescut.core.summary import Result, Summary
from bayescut.core.types import Floats, Interval
from bayescut.io.inputs import load_points
from bayescut.io.records import Rows
from bayescut.outcomes.binary.intervals import two_sided_z

_DRAWS = 60
_JUDGED_ROWS = 2000
_COPY = "copy of another row"
ASSUMPTION = (
    "The lower limit assumes that the classes' probabilities vary as smoothly as Gaussian mixtures "
    "or Gaussian processes do. A pattern too fine for these rows to show could put the Bayes "
    "error anywhere below it."
)


@dataclass(frozen=True, repr=False, eq=False)
class EstimatedBayesError(Result):
    """The least error that any classifier could have, as `estimate_bayes_error` returns it.

    Attributes
    ----------
    value, interval
        The estimate and its limits. The lower one needs the `assumption`.
    left_out_error
        The leave-one-out error of the default classifier.
    excess
        How far the default classifier's error is expected to lie above the Bayes error.
    baseline
        The error of always predicting the largest class.
    """

    value: float
    interval: Interval
    confidence_level: float
    left_out_error: float
    excess: float
    baseline: float
    rows: Rows
    notes: tuple[str, ...] = ()
    assumption: str = ASSUMPTION

    @property
    def text(self) -> str:
        """The estimate with its interval."""
        text = error_text("Estimated Bayes error", self.value, self.interval, self.confidence_level)
        is_useful = self.interval[1] < self.baseline
        return text if is_useful else f"{text}: the features may tell nothing of the class"

    def summary(self) -> Summary:
        meaning = (
            "It is the least error that any classifier of these features could have. The default "
            f"classifier errs on {self.left_out_error:.1%} of the rows left out, and is expected "
            f"to lie {self.excess:.2g} above the Bayes error. Always calling the largest class "
            f"has error {self.baseline:.3f}."
        )
        return Summary(self.text, [meaning, self.assumption, str(self.rows), *self.notes])


@documented(BayesErrorOptions)
def estimate_bayes_error(
    X: Any, y: Any, *, data: Any = None, **options: Any
) -> EstimatedBayesError:
    """Estimate from data the Bayes error E[1 - max_c P(c | x)], which no classifier can beat.

    The default method of `fit` is fitted, and its leave-one-out error is found in two ways: by
    counting the mistakes, and from its own probabilities. The estimate is the mean of the two,
    minus the method's excess risk as its posterior expects it. The priors are the classes'
    proportions of the rows.

    The upper limit is that of the counted error. No lower limit holds without an assumption. This
    one subtracts the posterior's upper limit of the excess risk, and so assumes that P(c | x) is as
    smooth as the method's models are.

    Parameters
    ----------
    X, y, data
        The features and the labels, as for `fit`. The rows must be independent, except for exact
        copies, which are left out.
    {options}

    Returns
    -------
    EstimatedBayesError
        The estimate as `value`, with its `interval`.

    See Also
    --------
    bayes_error : the exact figure, where the true model is known.

    Examples
    --------
    These simulated classes have the Bayes error 0.1587, which the interval covers.

    >>> import bayescut as bc
    >>> X, y = bc.Mixture([[0, 0], [2, 0]], 1, ["a", "b"]).sample(200, rng=0)
    >>> low, high = bc.estimate_bayes_error(X, y).interval
    >>> low < 0.1587 < high
    True
    """
    [chosen] = sort_options(options, BayesErrorOptions)
    points = load_points(X, y, data=data)
    training = prepare(points, "auto")
    return estimate(training, None, points.rows, chosen.confidence_level, points.notes)


def estimate(
    training: Training,
    answer: MethodFit | None,
    rows: Rows,
    level: float,
    notes: tuple[str, ...] = (),
) -> EstimatedBayesError:
    """`estimate_bayes_error` for prepared rows. `answer` is their default fit, if one was made."""
    kept = np.unique(originals(training))
    if copies := len(training) - len(kept):
        training, answer = training.take(kept), None
        rows = replace(rows, used=len(kept), dropped={**rows.dropped, _COPY: copies})
    answer = answer or auto(training)
    posterior, classes = answer.uncertainty, len(training.classes)
    assert isinstance(posterior, ClassifierPosterior)
    weights, left_out = posterior.weights, posterior.left_out
    counted = float(np.average(left_out.argmax(axis=1) != posterior.rows.codes, weights=weights))
    expected = float(np.average(1 - left_out.max(axis=1), weights=weights))
    excess = _excess_risks(answer.scorer, posterior)
    low, high = error_interval(counted, weights.sum() ** 2 / (weights**2).sum(), level)
    low -= float(excess.mean() + two_sided_z(level) * excess.std(ddof=1))
    baseline = training.baseline
    # Guessing has the error 1 - 1 / classes at worst, and calling the largest class the baseline.
    low = max(min(low, error_interval(baseline, len(training), level)[0]), 0.0)
    high = min(high, 1 - 1 / classes)
    value = min(max((counted + expected) / 2 - float(excess.mean()), low), high, baseline)
    figures = counted, float(excess.mean()), baseline
    return EstimatedBayesError(value, (low, high), level, *figures, rows, tuple(notes))


def _excess_risks(scorer: Scorer, posterior: ClassifierPosterior) -> Floats:
    """The classifier's risk above the Bayes error, if each draw from the posterior were true."""
    random, training = np.random.default_rng(0), posterior.rows
    # Rare classes are kept whole, as the boundary lies among their rows.
    judged = training.capped(_JUDGED_ROWS)
    weights = (np.bincount(training.codes, posterior.weights) / judged.counts)[judged.codes]
    calls, risks = scorer.log_scores(judged.values).argmax(axis=1), []
    with one_thread():
        for _ in track(range(_DRAWS), _DRAWS, "Bayes error"):
            truth = np.exp(normalised(posterior.draw(random).log_scores(judged.values)))
            lost = truth.max(axis=1) - truth[np.arange(len(calls)), calls]
            risks.append(np.average(lost, weights=weights))
    return np.array(risks)
