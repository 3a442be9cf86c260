"""Naive Bayes on kernel densities."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from bayescut.core.errors import InputError
from bayescut.core.types import Floats, Ints
from bayescut.engine.sample import Sample
from bayescut.io.weighting import Weighting
from bayescut.outcomes.binary.methods.kde import Kde
from bayescut.outcomes.binary.methods.kernels import Kernels
from bayescut.sklearn.cutting import FLOATS, classes_of, doubles, sample_weights, weighting_of


class KernelNB(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes with a Gaussian kernel density for each class and feature.

    P(class | x) is proportional to the prior times the product of the densities (John and Langley
    1995). With one feature and two classes, its decision changes at the crossings of
    `bayescut.cutpoint(method="kde", criterion="bayes")`. A missing value is left out of the
    product, and so is a feature that is constant, or wholly missing in some class. A large class
    is pooled into narrow cells, which moves a log density by about 3e-4 near its rows.

    Parameters
    ----------
    bandwidth
        As in `bayescut.Kde`. A class with one value borrows the bandwidth of all rows.
    priors
        A probability for each sorted label. By default, their proportions of the rows.

    Attributes
    ----------
    classes_, class_prior_
        The sorted labels and their priors.
    bandwidths_
        Shaped (classes, features), with NaN for a feature that is left out.

    Examples
    --------
    Class a lies on both sides of class b, which no single cut could describe.

    >>> X, y = [[-5], [-4], [4], [5], [-0.5], [0], [0.5]], list("aaaabbb")
    >>> KernelNB().fit(X, y).predict([[-4.5], [0.1], [4.5]]).tolist()
    ['a', 'b', 'a']
    """

    def __init__(
        self, *, bandwidth: Literal["nrd0", "sj"] | float = "nrd0", priors: ArrayLike | None = None
    ) -> None:
        self.bandwidth = bandwidth
        self.priors = priors

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Estimate each class's density of each feature.

        Parameters
        ----------
        X, y
            The features, as (rows, features), and each row's label. A feature may be NaN.
        sample_weight
            Whole numbers are counts, and others sampling weights.

        Returns
        -------
        KernelNB
            This classifier, fitted.
        """
        checked, y = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite="allow-nan")
        weights = sample_weights(sample_weight, len(y))
        X, y, weights = doubles(checked, X)[weights > 0], y[weights > 0], weights[weights > 0]
        self.classes_ = classes_of(y)
        codes, kde = np.searchsorted(self.classes_, y), Kde(self.bandwidth)
        self.class_prior_ = self._priors(np.bincount(codes, weights))
        self._densities = [_densities(values, codes, weighting_of(weights), kde) for values in X.T]
        blank = [np.nan] * len(self.classes_)
        self.bandwidths_ = np.array([[k.bandwidth for k in d] or blank for d in self._densities]).T
        return self

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """The log of the prior times the densities, shaped (rows, classes)."""
        check_is_fitted(self, "bandwidths_")
        checked = validate_data(self, X, reset=False, dtype=FLOATS, ensure_all_finite="allow-nan")
        X = doubles(checked, X)
        with np.errstate(divide="ignore"):
            joint: Floats = np.repeat(np.log(self.class_prior_)[:, None], len(X), axis=1)
        for values, densities in zip(X.T, self._densities, strict=True):
            distinct, back = np.unique(values, return_inverse=True)
            logs, count = np.zeros(len(distinct)), np.count_nonzero(~np.isnan(distinct))
            for own, density in zip(joint, densities, strict=False):
                logs[:count] = density.log_density(distinct[:count])
                own += logs[back]
        return joint.T

    def predict_log_proba(self, X: Any) -> Floats:
        """The log of each class's probability."""
        logs: Floats = log_softmax(self.predict_joint_log_proba(X), axis=1)
        return logs

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class."""
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def _priors(self, counts: NDArray[Any]) -> Floats:
        priors = np.asarray(counts / counts.sum() if self.priors is None else self.priors, float)
        if priors.shape != counts.shape or (priors < 0).any() or not np.isclose(priors.sum(), 1):
            raise InputError(
                f"priors must be {len(counts)} probabilities that sum to 1, not {self.priors!r}."
            )
        return priors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _densities(values: Floats, codes: Ints, weighting: Weighting, kde: Kde) -> list[Kernels]:
    """One feature's density in each class, or none if it cannot compare the classes."""
    kept = ~np.isnan(values)
    present = np.bincount(codes, kept)
    if not present.all() or np.nanmin(values) == np.nanmax(values):
        return []
    values, codes, weighting = values[kept], codes[kept], weighting.of_rows(kept)
    classes, borrowed = Sample.of(values, codes, weighting).classes, kde
    is_constant = [rows.values[0] == rows.values[-1] for rows in classes]
    if any(is_constant):
        [everyone] = Sample.of(values, np.zeros_like(codes), weighting).classes
        borrowed = Kde(kde.kernels(everyone).bandwidth)
    pairs = zip(classes, is_constant, strict=True)
    return [_compact((borrowed if constant else kde).kernels(rows)) for rows, constant in pairs]


def _compact(density: Kernels) -> Kernels:
    """The density on fewer centres: its distinct values, or the cells that a large one pools."""
    centres, index = np.unique(density.centres, return_inverse=True)
    if len(centres) >= len(density.pooled.centres):
        return density.pooled
    return Kernels(centres, density.bandwidth, np.bincount(index, density.weights).astype(float))
