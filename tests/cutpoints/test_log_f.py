"""The shapes of the default's class models, against the beta distribution."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from bayescut.outcomes.binary.methods.auto.classes import SHAPES
from bayescut.outcomes.binary.methods.auto.log_f import LogF

A, B = np.array([pair for pairs in SHAPES.values() for pair in pairs], float).T[..., None]
FAMILY = LogF(A, B)
T = np.tile(np.linspace(-25, 25, 4999), (len(A), 1))


def test_the_tabulated_distribution_function_is_that_of_the_beta_distribution():
    z = FAMILY.mean + FAMILY.deviation * T
    below, above = stats.beta.cdf(special.expit(z), A, B), stats.beta.cdf(special.expit(-z), B, A)
    assert np.abs(FAMILY.distribution(T) - np.where(z < 0, below, 1 - above)).max() < 1e-7


@pytest.mark.parametrize(("power", "moment"), [(0, 1), (1, 0), (2, 1)])
def test_each_density_is_standardised(power, moment):
    found = integrate.trapezoid(T**power * np.exp(FAMILY.log_density(T)), T)
    assert found == pytest.approx(moment, abs=1e-8)
