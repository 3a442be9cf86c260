"""Write `cohort.csv`, the simulated follow-up study of the manual."""

from pathlib import Path

import numpy as np
import polars as pl

rng, rows = np.random.default_rng(5), 480
age, sex = rng.normal(64, 9, rows).round(), rng.choice(["female", "male"], rows)
z = 0.3 * (age - 64) / 9 + 0.95 * rng.normal(size=rows)
log_hazard = 0.65 * np.tanh(1.6 * (z - 0.3)) + 0.02 * (age - 64) + 0.2 * (sex == "male")
death, last_visit = rng.weibull(1.1, rows) * 62 / np.exp(log_hazard), rng.uniform(18, 84, rows)
marker = np.where(rng.random(rows) < 0.015, np.nan, np.exp(3 + 0.7 * z).round(1))
pl.DataFrame({
    "marker": pl.Series(marker, nan_to_null=True),
    "age": age.astype(int),
    "sex": sex,
    "months": np.minimum(death, last_visit).round(1),
    "status": np.where(death <= last_visit, "died", "alive"),
}).write_csv(Path(__file__).with_name("cohort.csv"))  # fmt: skip
