"""The posterior of a Gaussian process classifier, to draw surfaces from.

Laplace's approximation places the boundary well, but where one class is alone the posterior is
skewed, and a Gaussian around its mode would doubt calls that are sure. The variational Gaussian
replaces each row's gradient and curvature at the mode by their means under the posterior itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from bayescut.boundaries.models.process import Process, Surface
from bayescut.boundaries.models.training import Training
from bayescut.core.types import Floats

_MOST_STEPS = 30
_DAMPING = 0.7
_SETTLED = 0.05  # the squared length of a step, in posterior deviations


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Weights `means + roots @ z` of a process, for standard normal z. A row is a class."""

    process: Process
    means: Floats
    roots: Floats

    @classmethod
    def of(cls, process: Process, training: Training) -> "Surfaces":
        design, precisions = process.design(training), process.precisions(training)
        codes = [1] if len(training.classes) == 2 else range(len(training.classes))
        answers = [
            _gaussian(design, training.codes == code, precisions, mode)
            for code, mode in zip(codes, process.weights.T, strict=True)
        ]
        return cls(process, *map(np.array, zip(*answers, strict=True)))

    def draw(self, random: np.random.Generator, order: Sequence[int]) -> Surface:
        """One surface. The classes take their random numbers in this `order`."""
        noise = random.standard_normal(self.means.shape)
        # The one row of two classes changes its sign when they change places.
        noise = noise[np.argsort(order)] if len(order) > 2 else noise * (order[1] - order[0])
        weights = self.means + (self.roots @ noise[..., None])[..., 0]
        return replace(self.process.surface, coefficients=self.process.mixing @ weights.T)


def _gaussian(
    design: Floats, target: Floats, precisions: Floats, mean: Floats
) -> tuple[Floats, Floats]:
    """The weights' mean and a root of their covariance, by damped Newton steps from the mode."""
    variances, curvature = np.zeros(len(design)), None
    for count in range(_MOST_STEPS):
        # For f ~ N(m, v), the mean of logistic(f) is near logistic(m / sqrt(1 + pi v / 8)).
        shrink = 1 / np.sqrt(1 + np.pi * variances / 8)
        p = scipy.special.expit(shrink * (design @ mean))
        newest = shrink * p * (1 - p)
        curvature = newest if curvature is None else curvature + _DAMPING * (newest - curvature)
        scaled = design * np.sqrt(curvature)[:, None]
        root = np.linalg.inv(np.linalg.cholesky(scaled.T @ scaled + np.diag(precisions))).T
        step = ((target - p) @ design - precisions * mean) @ root
        mean = mean + _DAMPING * root @ step
        if count and step @ step < _SETTLED:
            break
        variances = np.square(design @ root).sum(axis=1)
    return mean, root
