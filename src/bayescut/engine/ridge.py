"""Logistic regression with a ridge penalty, which the marginal likelihood chooses."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bayescut.core.blocks import blocks
from bayescut.core.types import Bools, Floats
from bayescut.engine.newton import binomial, maximise

# The inverse prior variance of a coefficient, whose term has a standard deviation of one. The
# first keeps separated classes' coefficients finite. At the last only their direction is left.
PENALTIES = np.logspace(-1.5, 4, 45)
_FIRST, _MOST_ROUNDS, _TOLERANCE = 20, 8, 1e-3
_THINNING, _FEWEST_THINNED = 30, 100  # a start takes one row in so many, if each class keeps enough
_ROWS_AT_ONCE = 8192  # whose temporary arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Ridge:
    """The log odds are `intercept` + `slopes` @ terms. The intercept has no `penalty`."""

    intercept: float
    slopes: Floats
    penalty: float

    @classmethod
    def of(cls, terms: Floats, is_positive: Bools, masses: Floats) -> "Ridge":
        """Fit (terms, rows) standardised values, with each row counting for its mass.

        The fit and the choice of the penalty alternate, until the choice repeats.
        """
        basis, totals = np.vstack([np.ones(len(masses)), terms]), masses * is_positive
        beta, tried, choice = _start(terms, is_positive, masses)[None], list[int](), _FIRST
        while choice not in tried and len(tried) < _MOST_ROUNDS:
            tried.append(choice)
            precision = np.append(0, np.full(len(terms), PENALTIES[choice]))
            objective = partial(_log_posterior, basis, totals, masses, precision)
            beta, _, [information] = maximise(objective, beta, _TOLERANCE)
            choice = _likeliest(beta[0, 1:], information, PENALTIES[choice])
        return cls(float(beta[0, 0]), beta[0, 1:], float(PENALTIES[tried[-1]]))

    def scores(self, terms: Floats) -> Floats:
        """The log odds, added term by term and rounded, so that equal ones tie exactly."""
        scores = np.full(terms.shape[1], self.intercept)
        for slope, values in zip(self.slopes, terms, strict=True):
            scores += slope * values
        return scores.round(12)


def _start(terms: Floats, is_positive: Bools, masses: Floats) -> Floats:
    """Where Newton's method begins. A fit to some of many rows saves it half of its steps."""
    some = slice(None, None, _THINNING)
    if np.bincount(is_positive[some], minlength=2).min() < _FEWEST_THINNED:
        log_odds = np.log(masses[is_positive].sum() / masses[~is_positive].sum())
        return np.append(log_odds, np.zeros(len(terms)))
    rough = Ridge.of(terms[:, some], is_positive[some], masses[some])
    return np.append(rough.intercept, rough.slopes)


def _log_posterior(
    basis: Floats, totals: Floats, masses: Floats, precision: Floats, start: Floats
) -> tuple[Floats, Floats, Floats]:
    """An `Objective` for one model, in memory that does not grow with the square of its terms."""
    [beta] = start
    value, gradient, information = -precision @ beta**2 / 2, -precision * beta, np.diag(precision)
    for rows in blocks(len(masses), cells=_ROWS_AT_ONCE):
        eta = beta @ basis[:, rows]
        cumulant, mean, variance = binomial(eta)
        value += totals[rows] @ eta - masses[rows] @ cumulant
        gradient += basis[:, rows] @ (totals[rows] - masses[rows] * mean)
        root = basis[:, rows] * np.sqrt(masses[rows] * variance)
        information += root @ root.T
    return np.array([value]), gradient[None], information[None]


def _likeliest(slopes: Floats, information: Floats, penalty: float) -> int:
    """The penalty with the most marginal likelihood, if the log likelihood is quadratic.

    With the intercept integrated out, take the eigenvalues d of the rows' information, and along
    each eigenvector the score u at zero. Twice the log marginal likelihood of a penalty p is then
    the sum of u^2 / (d + p) - log(1 + d / p).
    """
    cross = information[0, 1:]
    posterior = information[1:, 1:] - np.outer(cross, cross) / information[0, 0]
    eigenvalues, vectors = np.linalg.eigh(posterior)
    d, u = (eigenvalues - penalty).clip(0), eigenvalues * (slopes @ vectors)
    p = PENALTIES[:, None]
    return int((u**2 / (d + p) - np.log1p(d / p)).sum(axis=1).argmax())
