"""The input of every feature. No method's constants were tuned on these shapes."""

import numpy as np
import polars as pl
from scipy.special import expit

HORIZON = 24  # months
RULE_CUT, BAND_CUTS = 20, (15, 20, 30)


def cohort(rows: int, features: int = 0) -> pl.DataFrame:
    """Patients whose hidden severity drives two skewed markers and every kind of outcome.

    Any further features are named f1, f2, ..., and the first five follow the severity too.
    """
    rng = np.random.default_rng(rows)
    severity = rng.logistic(0, 0.55, rows)

    def assay(slope: float) -> np.ndarray:
        return np.exp(2.8 + 0.4 * (slope * severity + rng.gumbel(0, 0.6, rows))).round(4)

    def graded(count: int) -> np.ndarray:
        """Classes of equal size, in the order of the severity."""
        return severity.argsort().argsort() * count // rows

    death = 40 * rng.weibull(1.4, rows) * np.exp(-0.6 * severity)
    last_visit, is_treated = rng.uniform(6, 72, rows), rng.permutation(rows) % 2
    gain = is_treated * np.tanh(severity) - 0.3 * severity
    columns = {
        "marker": assay(1),
        "rival": assay(0.6),
        "ill": graded(3) // 2,
        "count": 1 + rng.poisson(2, rows),
        "weight": rng.gamma(3, size=rows),
        "patient": rng.permutation(rows) // 3,
        "cost": 1 + rng.gamma(2, 2, rows),
        "months": np.minimum(death, last_visit),
        "died": 1 * (death <= last_visit),
        **{f"stage{count}": graded(count) for count in (3, 5, 10)},
        "score": 50 + 8 * np.arcsinh(severity) + 6 * rng.standard_t(6, rows),
        "treated": is_treated,
        "responded": 1 * (rng.random(rows) < expit(1.5 * gain)),
        "relief": gain + rng.laplace(0, 0.7, rows),
    }
    return pl.DataFrame(columns | {f"f{i + 1}": assay(0.5 * (i < 5)) for i in range(features)})


def feature_names(table: pl.DataFrame) -> list[str]:
    return table.select(r"^f\d+$").columns
