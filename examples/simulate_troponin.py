"""Write `troponin.csv` and `troponin_external.csv`, the manual's simulated chest pain cohorts."""

from pathlib import Path

import numpy as np
import polars as pl

rng = np.random.default_rng(1)
for name, patients, rise in [("troponin.csv", 600, 6), ("troponin_external.csv", 400, 5)]:
    male, ill = rng.random(patients) < 0.5, rng.random(patients) < 0.3
    median = np.where(male, 9, 5) * np.where(ill, rise, 1)
    pl.DataFrame({
        "troponin": rng.lognormal(np.log(median), np.where(ill, 0.9, 0.65)).round(1),
        "sex": np.where(male, "male", "female"),
        "diagnosis": np.where(ill, "infarction", "other"),
    }).write_csv(Path(__file__).with_name(name))  # fmt: skip
