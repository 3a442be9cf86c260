"""Timing, peak memory, coverage and Markdown tables."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# A child's peak memory starts at its parent's, so a small launcher stands between the two.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    """The job's answer, and its seconds."""
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def seconds(
    job: Callable[[], object], repeats: int = 7, budget: float = 2, least: int = 2
) -> float:
    """The best of `least` to `repeats` runs, which end once `budget` seconds are up."""
    times: list[float] = []
    while len(times) < least or (len(times) < repeats and sum(times) < budget):
        times.append(timed(job)[1])
    return min(times)


def peak_megabytes(job: Callable[[], object]) -> float:
    """The most that Python and NumPy hold at once during a job, beyond what they held before."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def process(*arguments: str | os.PathLike[str], repeats: int = 2) -> tuple[float, float]:
    """Seconds and peak resident megabytes of a new Python process with these arguments."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    runs = [subprocess.run(line, check=True, capture_output=True) for _ in range(repeats)]
    elapsed, peak = min(tuple(map(float, run.stdout.split())) for run in runs)
    return elapsed, peak / (1e6 if sys.platform == "darwin" else 1e3)


def command(*arguments: str | os.PathLike[str], repeats: int = 2) -> tuple[float, float]:
    """Seconds and peak resident megabytes of a bayescut command line."""
    return process("-m", "bayescut", *arguments, repeats=repeats)


def covers(interval: Sequence[float] | None, truth: float) -> bool:
    return bool(interval) and interval[0] <= truth <= interval[1]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
