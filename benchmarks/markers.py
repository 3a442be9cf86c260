"""Real markers, on which a cut is judged by its Youden index on the rows that did not choose it.

The default method is tuned on `TUNING`, and reported on `TESTING` and the reference markers, which
come from other data sets. The rows stay out of the project, since they belong to their publishers.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import r

SIZES = ((30, 30), (150, 50), (500, 200))
REFERENCE_FILE = Path(__file__).parents[2] / "shared" / "reference" / "real-markers.csv"

# R package, the name that `data()` takes, the table, its positive rows, and its markers.
TUNING = [
    ("survival", "nafld", "nafld1", "status == 1", "age"),
    ("survival", "nafld", "nafld1", "male == 1", "weight height"),
    ("survival", "nwtco", "nwtco", "stage > 2", "age"),
    ("riskRegression", "Paquid", "Paquid", "status > 0", "DSST MMSE"),
    ("modeldata", "cells", "cells", "class == 'WS'",
     "avg_inten_ch_1 avg_inten_ch_2 fiber_width_ch_1 total_inten_ch_2 skew_inten_ch_1"),
    ("modeldata", "mlc_churn", "mlc_churn", "churn == 'yes'",
     "total_day_minutes number_customer_service_calls"),
    ("modeldata", "lending_club", "lending_club", "Class == 'bad'", "int_rate inq_last_12m"),
    ("modeldata", "hpc_data", "hpc_data", "class != 'VF'", "compounds input_fields"),
    ("modeldata", "ames", "ames", "Sale_Price > 2e5",
     "Lot_Area Year_Built Mas_Vnr_Area Garage_Area Wood_Deck_SF"),
    ("modeldata", "stackoverflow", "stackoverflow", "Remote == 'Remote'", "Salary YearsCodedJob"),
    ("kernlab", "spam", "spam", "type == 'spam'",
     "your you charExclamation capitalAve capitalTotal"),
    ("mlbench", "Satellite", "Satellite", "classes == 'red soil'", "x.18"),
    ("mlbench", "Satellite", "Satellite", "classes == 'very damp grey soil'", "x.19"),
    ("AER", "CPS1988", "CPS1988", "parttime == 'yes'", "wage experience"),
    ("AER", "DoctorVisits", "DoctorVisits", "visits > 0", "age income reduced"),
    ("AER", "CollegeDistance", "CollegeDistance", "education > 15", "score"),
    ("AER", "HealthInsurance", "HealthInsurance", "insurance == 'no'", "age"),
    ("carData", "Wells", "Wells", "switch == 'yes'", "arsenic distance"),
    ("carData", "Chile", "Chile", "vote == 'Y'", "statusquo age"),
    ("carData", "SLID", "SLID", "sex == 'Male'", "wages"),
    ("mlmRev", "Hsb82", "Hsb82", "minrty == 'Yes'", "ses mAch"),
    ("survey", "api", "apipop", "sch.wide == 'No'", "api00 meals"),
]  # fmt: skip
TESTING = [
    ("AER", "PSID7682", "PSID7682", "union == 'yes'", "weeks"),
    ("AER", "PSID7682", "PSID7682", "occupation == 'white'", "wage education"),
    ("AER", "HMDA", "HMDA", "deny == 'yes'", "pirat lvrat"),
    ("AER", "GSS7402", "GSS7402", "kids > 2", "age agefirstbirth"),
    ("AER", "STAR", "STAR", "lunchk == 'free'", "readk mathk"),
    ("mlmRev", "Chem97", "Chem97", "score >= 8", "gcsescore"),
    ("mlmRev", "bdf", "bdf", "langPOST < 36", "IQ.verb ses"),
    ("mets", "twinbmi", "twinbmi", "gender == 'male'", "bmi"),
    ("mlbench", "Shuttle", "Shuttle", "Class != 'Rad.Flow'", "V1 V3"),
    ("ggplot2", "diamonds", "diamonds", "clarity <= 'SI1'", "carat price"),
    ("ggplot2", "diamonds", "diamonds", "cut == 'Ideal'", "table"),
    ("modeldata", "check_times", "check_times", "check_time > 100", "r_size doc_size imports"),
]


@dataclass(frozen=True, eq=False)
class RealMarker:
    """Ascending `values`, the (2, values) `counts` of negatives and positives, and a direction."""

    values: np.ndarray
    counts: np.ndarray

    @property
    def direction(self) -> str:
        index = np.subtract(*(self.counts.cumsum(axis=1) / self.counts.sum(axis=1)[:, None]))
        return "higher" if index.max() >= -index.min() else "lower"

    def draw(self, negatives: int, positives: int, rng: np.random.Generator):
        """A study drawn without replacement, and the marker on the rows that are left."""
        pairs = zip(self.counts, (negatives, positives), strict=True)
        drawn = np.array([rng.multivariate_hypergeometric(own, size) for own, size in pairs])
        x = np.repeat(np.tile(self.values, 2), drawn.ravel())
        return x, np.arange(len(x)) >= negatives, RealMarker(self.values, self.counts - drawn)

    def youden(self, cuts, direction: str):
        """The index of each cut. No cut, given as NaN, has an index of zero."""
        below = self.counts.cumsum(axis=1) / self.counts.sum(axis=1)[:, None]
        index = np.append(0, below[0] - below[1])[np.searchsorted(self.values, cuts)]
        return index if direction == "higher" else -index


def reference_markers() -> dict[str, RealMarker]:
    """The markers that results are reported on; none where the file is absent."""
    if not REFERENCE_FILE.exists():
        return {}
    table = pl.read_csv(REFERENCE_FILE, schema_overrides={"value": pl.Float64}).sort("value")
    return {
        name: RealMarker(own["value"].to_numpy(), own["negatives", "positives"].to_numpy().T)
        for (name,), own in sorted(table.partition_by("marker", as_dict=True).items())
    }


def markers_from_r(listed: list[tuple[str, ...]]) -> dict[str, RealMarker]:
    """The markers of `TUNING` or `TESTING`. The R packages must be installed."""
    lines = ["found <- list()"]
    for package, file, table, positive, names in listed:
        lines.append(f"data({file}, package = '{package}', envir = environment())")
        lines += [
            f"found[['{table}-{name}']] <- with({table}, list({name}, as.integer({positive})))"
            for name in names.split()
        ]
    lines.append("lapply(found, function(pair) unname(na.omit(cbind(pair[[1]], pair[[2]]))))")
    markers = {}
    for name, rows in r.run_r("\n".join(lines)).items():
        x, y = np.transpose(rows)
        values, index = np.unique(x, return_inverse=True)
        counts = [np.bincount(index[y == label], minlength=len(values)) for label in (0, 1)]
        markers[name] = RealMarker(values.astype(float), np.array(counts))
    return markers
