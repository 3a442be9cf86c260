"""Cutpoints beside their fastest peers; then every method, criterion and command by itself.

A result computes its metrics and p-value on first use. So "cut" times the call alone, which finds
the cuts and their intervals, and "summary" times the call and the printing of all its figures.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.testing import assert_allclose
from sklearn.metrics import roc_curve

import bayescut as bc
from bayescut.outcomes.binary.methods.catalogue import METHODS
from benchmarks import r
from benchmarks.measure import command, peak_megabytes, print_table, process, seconds

Rows = Iterator[list[Any]]
_KINDS = ("continuous", "tied")

_PROC = """
curve <- pROC::roc(d$y, d$x, levels = 0:1, direction = "<", quiet = TRUE)
job <- function() pROC::ci.coords(
  curve, "best", ret = "threshold", best.policy = "random", boot.n = 1000, progress = "none"
)
set.seed(1)
list(seconds(job), unname(job()$threshold[1, c(1, 3)]))
"""
_CUTPOINTR = """
set.seed(1)
time <- system.time(found <- cutpointr::cutpointr(
  d, x, y, pos_class = 1, direction = ">=", use_midpoints = TRUE, silent = TRUE,
  boot_runs = 1000, boot_stratify = TRUE
))
list(time[["elapsed"]], unname(cutpointr::boot_ci(found, optimal_cutpoint)$values))
"""


def run(quick: bool) -> None:
    header = ["job", "rows", "peer", "peer (s)", "cut (s)", "times faster", "summary (s)"]
    print_table("Beside the peers", [*header, "times faster"], _beside_peers(quick))
    sizes = (500,) if quick else (50, 500, 5000)
    header = [f"{rows:,} {kind}" for rows, kind in product(sizes, _KINDS)]
    title = "Seconds to the summary, with 1,000 resamples"
    print_table(title, ["job", *header, "peak MB"], _features(sizes))
    title = "Seconds of a command line, with 1,000 resamples"
    print_table(title, ["command", *header, "peak MB"], _commands(sizes))
    sizes = (10**4, 10**5) if quick else (10**5, 10**6, 10**7)
    header = ["job", "values", *(f"{rows:,}" for rows in sizes), "peak MB beyond the input"]
    print_table("Seconds to the summary by rows, with 1,000 resamples", header, _scaling(sizes))


def marker_sample(rows: int, kind: str = "continuous") -> tuple[np.ndarray, np.ndarray]:
    """Two normal classes in random order; "tied" rounds them to about twenty scores."""
    rng = np.random.default_rng(rows)
    y = rng.permutation(rows) < 0.4 * rows
    x = rng.normal(1.35 * y)
    return np.rint(3 * x) if kind == "tied" else x, y


def _row(job: str, x: np.ndarray, peer: str, time: float, find: Callable[[], Any]) -> list[Any]:
    cut, summary = seconds(find), seconds(lambda: str(find()))
    return [job, len(x), peer, time, cut, time / cut, summary, time / summary]


def _beside_peers(quick: bool) -> Rows:
    for rows, kind in product((1000, 10**5 if quick else 10**6), _KINDS):
        x, y = marker_sample(rows, kind)
        find = partial(bc.cutpoint, x, y, method="empirical", n_resamples=0)
        assert_allclose(find().table.youden, _roc_youden(x, y))
        time = seconds(partial(_roc_youden, x, y))
        yield _row(f"exact Youden cut, {kind}", x, "roc_curve", time, find)
        if find_spec("KDEpy"):
            find = partial(bc.cutpoint, x, y, method="kde", n_resamples=0)
            given = find().details["bandwidths"].values()
            for name, bandwidths in (("its own", ["silverman"] * 2), ("given the", given)):
                peer = partial(_binned_crossings, x, y, *bandwidths)
                assert np.abs(peer() - find().cut).min() < x.std() / 10
                yield _row(
                    f"kde crossings, {kind}", x, f"KDEpy, {name} bandwidths", seconds(peer), find
                )
    peers = [("pROC", _PROC, 500), ("pROC", _PROC, 10_000), ("cutpointr", _CUTPOINTR, 500)]
    for peer, code, rows in peers[: 1 if quick else None]:
        if r.installed(peer):
            x, y = marker_sample(rows)
            time, interval = r.run_r(code, d={"x": x, "y": y.astype(int)})
            find = partial(bc.cutpoint, x, y, method="empirical")
            assert_allclose(find().intervals[0], interval, atol=np.ptp(interval) / 5)
            yield _row("empirical, 1,000 resamples", x, peer, time, find)
            yield _row("the default call", x, peer, time, partial(bc.cutpoint, x, y))
    # The package loads lazily: the second figure loads all that `cutpoint` needs.
    codes = ("import sklearn.metrics", "import bayescut", "from bayescut import cutpoint")
    time, ours, loaded = (process("-c", code, repeats=5)[0] for code in codes)
    yield [
        "start Python and import",
        "-",
        "sklearn.metrics",
        time,
        ours,
        time / ours,
        loaded,
        time / loaded,
    ]


def _roc_youden(x: np.ndarray, y: np.ndarray) -> float:
    false_alarms, hits, _ = roc_curve(y, x)
    return (hits - false_alarms).max()


def _binned_crossings(x: np.ndarray, y: np.ndarray, *bandwidths: float | str) -> np.ndarray:
    """Crossings to the nearest point of a grid. bayescut's time always includes its bandwidths."""
    from KDEpy import FFTKDE

    grid = np.linspace(x.min() - 1, x.max() + 1, 4096)
    negative, positive = (
        FFTKDE(bw=bandwidth).fit(x[rows]).evaluate(grid)
        for bandwidth, rows in zip(bandwidths, (~y, y), strict=True)
    )
    return grid[np.flatnonzero(np.diff(positive > negative))]


def _summary(x: np.ndarray, y: np.ndarray, **options: Any) -> str:
    return str(bc.cutpoint(x, y, **options))


def _features(sizes: tuple[int, ...]) -> Rows:
    criteria = {name: name for name in bc.CRITERIA} | {
        "a floor": bc.Floor("sensitivity", 0.9),
        "a floor with confidence": bc.Floor("lr_positive", 2, confidence=0.95),
        "a function of numbers": lambda table: min(table.sensitivity, table.specificity),
    }
    jobs: dict[str, Callable[..., object]] = {
        **{name: partial(_summary, method=name) for name in METHODS},
        "kde, Sheather-Jones": partial(_summary, method=bc.Kde("sj")),
        **{f"{name}, f1": partial(_summary, method=name, criterion="f1") for name in METHODS},
        **{f"auto, {name}": partial(_summary, criterion=value) for name, value in criteria.items()},
        "auto, two cuts": partial(_summary, max_cuts=2),
        "auto, f1, two cuts": partial(_summary, criterion="f1", max_cuts=2),
        "bagged, ten cuts": partial(_summary, method="bagged", max_cuts=10),
        "subgroups": lambda x, y: _summary(x, y, by=np.arange(len(x)) % 3),
        "grey zone": partial(_summary, grey_zone=0.9),
        "compare": lambda x, y: str(bc.compare(x, y)),
        "sweep": lambda x, y: str(bc.sweep(bc.cutpoint(x, y))),
        "assess": lambda x, y: str(bc.assess(0.5, x, y)),
    }
    samples = [marker_sample(*case) for case in product(sizes, _KINDS)]
    for name, job in jobs.items():
        times = [seconds(partial(job, *sample), repeats=2) for sample in samples]
        yield [name, *times, peak_megabytes(partial(job, *samples[-2]))]


def _commands(sizes: tuple[int, ...]) -> Rows:
    lines = [f"cut --method {name}" for name in METHODS]
    lines += ["cut --method bagged --max-cuts 10", "cut --criterion f1", "cut --by group"]
    lines += ["cut --grey-zone 0.9", "compare"]
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for rows, kind in product(sizes, _KINDS):
            x, y = marker_sample(rows, kind)
            paths.append(Path(folder, f"{rows}-{kind}.csv"))
            pl.DataFrame({"x": x, "y": y, "group": np.arange(rows) % 3}).write_csv(paths[-1])
        for line in lines:
            name, *options = line.split()
            runs = [command(name, path, "--x", "x", "--y", "y", *options) for path in paths]
            yield [f"`{line}`", *(time for time, _ in runs), max(peak for _, peak in runs)]


def _scaling(sizes: tuple[int, ...]) -> Rows:
    jobs = {name: {"method": name} for name in METHODS}
    jobs |= {f"{name}, f1": {"method": name, "criterion": "f1"} for name in ("auto", "empirical")}
    for kind in _KINDS:
        samples = [marker_sample(rows, kind) for rows in sizes]
        for name, options in jobs.items():
            calls = [partial(_summary, *sample, **options) for sample in samples]
            yield [
                name,
                kind,
                *(seconds(call, repeats=2) for call in calls),
                peak_megabytes(calls[-1]),
            ]
