"""Write relapse.csv. No row of it is a real patient."""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 600
rng = np.random.default_rng(1)
level, size = rng.normal(size=(2, ROWS))
age = rng.normal(62, 10, ROWS)
times = {
    "censored": rng.uniform(1, 10, ROWS),
    "relapse": rng.exponential(12 * np.exp(-0.9 * level - 0.35 * size)),
    "died": rng.exponential(40 * np.exp((62 - age) / 20)),
}
columns = {
    "antigen": np.exp(3 + 0.6 * level).round(1),
    "size": np.exp(3.1 + 0.4 * size).round().astype(int),
    "age": age.round().astype(int),
    **{f"gene_{name}": rng.lognormal(2, 1, ROWS).round(2) for name in "abc"},
    "gene_d": (rng.lognormal(size=ROWS) * (rng.random(ROWS) < 0.03)).round(2),
    "years": np.min(list(times.values()), axis=0).round(2),
    "status": np.array(list(times))[np.argmin(list(times.values()), axis=0)],
}
pl.DataFrame(columns).write_csv(Path(__file__).with_name("relapse.csv"))
