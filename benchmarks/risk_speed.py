"""The time that risk groups take, beside maxstat and coxph in R."""

import numpy as np

import bayescut as bc
from benchmarks import r
from benchmarks.hazards import TUNED
from benchmarks.measure import print_table, process, seconds

_IN_R = """
library(survival)
test <- function() maxstat::maxstat.test(Surv(time, event) ~ x, rows, smethod = "LogRank",
                                         pmethod = "condMC", B = 9999)
cut <- test()$estimate
refits <- function() for (i in 1:1000)
  coxph(Surv(time, event) ~ I(x > cut), rows[sample(nrow(rows), replace = TRUE), ])
list(cut = unname(cut), seconds = seconds(function() { test(); refits() }))
"""
_MANY = """
import numpy as np, bayescut as bc
rng = np.random.default_rng(0)
x, left = rng.normal(size={rows}), rng.uniform(0, 3, {rows})
death = rng.exponential(size={rows}) / np.exp(x / 2)
print(bc.cutpoint(x, bc.Survival(np.minimum(death, left), death <= left), method="{method}"))
"""


def run(quick):
    x, time, event = TUNED["linear, 0.5 z"].sample(500, np.random.default_rng(0))
    y, theirs = bc.Survival(time, event), np.nan
    if r.installed("survival", "maxstat"):
        found = r.run_r(_IN_R, rows={"x": x, "time": time, "event": event.astype(int)})
        [(below, _)] = bc.cutpoint(x, y, method="empirical", n_resamples=0).optima
        assert np.isclose(below, found["cut"])
        theirs = found["seconds"]

    def row(name, **options):
        ours = seconds(lambda: str(bc.cutpoint(x, y, **options)))
        return name, 1000 * ours, theirs, theirs / ours

    rows = row("default"), row("empirical", method="empirical"), row("three groups", n_groups=3)
    print_table("500 rows, with every figure of the summary", ["call", "ms", "R, s", "ratio"], rows)
    many = 100_000 if quick else 1_000_000
    rows = (
        (method, *process("-c", _MANY.format(rows=many, method=method)))
        for method in ("auto", "empirical")
    )
    print_table(f"{many:,} rows, in a new process", ["method", "s", "peak MB"], rows)
