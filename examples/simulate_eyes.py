"""Write `eyes.csv`, the manual's simulated eye survey with two rows for each patient."""

from pathlib import Path

import numpy as np
import polars as pl

rng, screened = np.random.default_rng(0), 400
ill = rng.random(screened) < 0.12
pressure = rng.normal(np.where(ill, 22, 16), 3)

# Everyone with a raised pressure is examined, and one in four of the others.
weight = np.where(pressure > 20, 1, 4)
examined = np.flatnonzero(rng.random(screened) < 1 / weight)
person = np.repeat(examined, 2)
pl.DataFrame({
    "patient": person + 1,
    "eye": np.tile(["left", "right"], len(examined)),
    "pressure": rng.normal(pressure[person], 1).round(1),
    "diagnosis": np.where(ill[person], "glaucoma", "healthy"),
    "weight": weight[person],
}).write_csv(Path(__file__).with_name("eyes.csv"))  # fmt: skip
