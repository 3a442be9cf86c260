"""Methods that need only each class's mean and scatter: LDA, QDA, naive Bayes, least squares."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from bayescut.boundaries.models.arrays import entry
from bayescut.boundaries.models.training import FittingMethod, MethodFit, Training
from bayescut.core.types import Floats

_FLAT = 1e-12  # a correlation matrix's eigenvalue, as a share of its trace, that is only rounding


def lda(training: Training) -> MethodFit:
    """Gaussian classes that share the pooled covariance."""
    scatter = scatters(training).sum(axis=0)
    freedom = len(training) - len(training.classes)
    covariance, warnings = regularised(training, scatter, freedom, "The pooled covariance")
    return _gaussians(training, [covariance] * len(training.classes), warnings, lda)


def qda(training: Training) -> MethodFit:
    """Gaussian classes, each with its own covariance."""
    return _gaussians(training, *class_covariances(training), qda)


def naive_bayes(training: Training) -> MethodFit:
    """Gaussian classes in which the features are independent."""
    return _gaussians(training, *class_covariances(training, diagonal=True), naive_bayes)


def _gaussians(
    training: Training, covariances: list[Floats], warnings: tuple[str, ...], method: FittingMethod
) -> MethodFit:
    pairs = zip(class_means(training), covariances, strict=True)
    model = training.mixture([(np.ones(1), mean[None], spread[None]) for mean, spread in pairs])
    return MethodFit(model, lambda rows: method(rows).scorer, warnings=warnings)


@dataclass(frozen=True, eq=False)
class Planes:
    """Class a's log odds against b are `intercepts[a, b] + slopes[a, b] @ (x - centre)`.

    A class's score is its least log odds. One regression on all the indicators would instead
    mask the classes that lie between others.
    """

    kind: ClassVar[str] = "planes"

    centre: Floats
    slopes: Floats
    intercepts: Floats

    def log_scores(self, points: Floats) -> Floats:
        offsets, planes = (points - self.centre).T, zip(self.slopes, self.intercepts, strict=True)
        odds = (slopes @ offsets + intercepts[:, None] for slopes, intercepts in planes)
        worst = [np.delete(own, code, axis=0).min(axis=0) for code, own in enumerate(odds)]
        return np.asarray(np.column_stack(worst) / 2)

    def landmarks(self) -> Floats:
        return np.empty((0, len(self.centre)))

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any], d: int, classes: int) -> "Planes":
        return cls(
            entry(saved, "centre", d),
            entry(saved, "slopes", classes, classes, d),
            entry(saved, "intercepts", classes, classes),
        )


def linear(training: Training) -> MethodFit:
    """Regress membership on the features, and divide where the fitted value f is 1/2.

    Each pair of classes a and b has its own regression. With g the difference of their means and
    m = n_a n_b / (n_a + n_b), the slopes solve (within scatter + m g g') slopes = m g. The log odds
    are (f - 1/2) / s^2, with s^2 the residual variance.
    """
    means, within, counts = class_means(training), scatters(training), training.counts
    slopes = np.zeros((len(counts), *means.shape))
    intercepts = np.zeros(slopes.shape[:2])
    for a, b in combinations(range(len(counts)), 2):
        rows, gap = counts[a] + counts[b], means[a] - means[b]
        share = counts[a] / rows
        between = share * counts[b]
        total = within[a] + within[b] + between * np.outer(gap, gap)
        sds = np.sqrt(np.diag(total))
        sds[sds == 0] = 1
        slope = np.linalg.lstsq(total / np.outer(sds, sds), between * gap / sds, 1e-12)[0] / sds
        # A perfect fit is given the residual of one doubtful row.
        variance = max(between * (1 - slope @ gap), 0.25) / rows
        slopes[a, b] = slope / training.spread / variance
        intercepts[a, b] = (share - 0.5 - slope @ (means[b] + share * gap)) / variance
    model = Planes(training.centre, slopes - slopes.swapaxes(0, 1), intercepts - intercepts.T)
    return MethodFit(model, lambda rows: linear(rows).scorer)


def class_means(training: Training) -> Floats:
    """Each class's mean, in standard units."""
    return np.array([rows.mean(axis=0) for rows in training.by_class])


def scatters(training: Training) -> Floats:
    """Each class's sums of squares and products about its mean, in standard units."""
    # Measured from a member first, a feature that is constant in a class is exactly zero.
    shifted = (rows - rows[0] for rows in training.by_class)
    centred = (rows - rows.mean(axis=0) for rows in shifted)
    return np.array([rows.T @ rows for rows in centred])


def class_covariances(
    training: Training, *, diagonal: bool = False
) -> tuple[list[Floats], tuple[str, ...]]:
    """Each class's covariance in standard units, and a warning for each that was singular."""
    mask = np.eye(len(training.features)) if diagonal else 1.0
    answers = [
        regularised(training, scatter * mask, count - 1, f"The covariance of class {label!r}")
        for scatter, count, label in zip(
            scatters(training), training.counts.tolist(), training.classes, strict=True
        )
    ]
    return [matrix for matrix, _ in answers], tuple(text for _, said in answers for text in said)


def regularised(
    training: Training, scatter: Floats, freedom: int, what: str
) -> tuple[Floats, tuple[str, ...]]:
    """`scatter / freedom`. Where that is singular, one made-up row of usual spread is added."""
    varies = training.varies
    # A feature that never varies gets the same variance in every class, so it decides nothing.
    constant = np.diag(~varies).astype(float)
    rank = _rank(scatter)
    if rank == varies.sum():
        return scatter / max(freedom, 1) + constant, ()
    residuals = training.standard - class_means(training)[training.codes]
    pooled = (residuals**2).sum(axis=0) / max(len(training) - len(training.classes), 1)
    usual = np.where(pooled > _FLAT**2, pooled, 1 / len(training)) * varies
    added = np.maximum(usual, np.diag(scatter) / max(freedom, 1) * _FLAT**0.5)
    warning = (
        f"{what} is singular: it has rank {rank} of {varies.sum()}. It was regularised with the "
        "weight of one row, towards the features' variances within classes."
    )
    return (scatter + np.diag(added)) / (freedom + 1) + constant, (warning,)


def _rank(scatter: Floats) -> int:
    sds = np.sqrt(np.diag(scatter))
    live = sds > 0
    correlations = scatter[np.ix_(live, live)] / np.outer(sds[live], sds[live])
    return int((np.linalg.eigvalsh(correlations) > _FLAT * len(scatter)).sum())
