"""A screen searches ordered classes for many features at once, and finds what each would alone."""

import numpy as np
import pytest

import bayescut as bc
from bayescut.analyses.ordered.screening import ScreenedStages


@pytest.mark.parametrize("direction", ["auto", "higher", "lower"])
def test_every_column_is_as_when_each_feature_is_searched_alone(monkeypatch, direction):
    rng = np.random.default_rng(0)
    stage = np.arange(16) % 4
    x = rng.normal(stage[:, None] * rng.normal(0, 0.5, 60))
    x[:, :30] = x[:, :30].round()
    x[:, 15:45][rng.random((16, 30)) < 0.2] = np.nan
    x[0, 55:] = np.inf

    def columns():
        return bc.screen(x, bc.Ordered(stage, range(4)), direction=direction, n_folds=0).columns

    together = columns()
    monkeypatch.setattr(ScreenedStages, "estimate_each", lambda *_: None)
    for name, alone in columns().items():
        np.testing.assert_array_equal(together[name], alone, name)
