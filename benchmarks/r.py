"""Running the R peers, where they are installed."""

import json
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

# As measure.seconds: the best of up to seven runs. Sys.time is finer than system.time.
_SECONDS = """
seconds <- function(job, budget = 2, least = 2) {
  times <- c()
  while (length(times) < least || (length(times) < 7 && sum(times) < budget)) {
    start <- Sys.time()
    job()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}
"""


def installed(*packages: str) -> bool:
    """Whether R is here with these packages, and with jsonlite, which carries the answers."""
    return {"jsonlite", *packages} <= _packages()


@cache
def _packages() -> set[str]:
    if not shutil.which("Rscript"):
        return set()
    listing = ["Rscript", "-e", "cat(.packages(all.available = TRUE))"]
    return set(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split())


def run_r(code: str, **tables: Any) -> Any:
    """The value of some R code, as lists, dicts and numbers.

    Each table (a frame, or a dict of columns) is a data frame of its name there. A vector of one
    comes back as a scalar, and what is not finite as "NA", "NaN", "Inf" or "-Inf". The code may
    call `seconds(function() ...)` to time a job.
    """
    with tempfile.TemporaryDirectory() as folder:
        lines = [_SECONDS]
        for name, table in tables.items():
            pl.DataFrame(table).write_csv(Path(folder, f"{name}.csv"))
            lines.append(f"{name} <- read.csv('{name}.csv')")
        lines.append(f"answer <- local({{\n{code}\n}})")
        lines.append("jsonlite::write_json(answer, 'answer.json', auto_unbox = TRUE, digits = NA)")
        Path(folder, "job.R").write_text("\n".join(lines))
        done = subprocess.run(["Rscript", "job.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"R failed:\n{done.stderr}")
        return json.loads(Path(folder, "answer.json").read_text())
