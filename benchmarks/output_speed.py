"""A cutpoint's plots and report, and the commands that read no file."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from matplotlib import pyplot

import bayescut as bc
from benchmarks.cutpoint_speed import marker_sample
from benchmarks.measure import command, print_table, process, seconds


def _jobs(rows: int, folder: Path) -> list[float]:
    x, y = marker_sample(rows)
    pl.DataFrame({"x": x, "y": y}).write_csv(folder / "rows.csv")
    result = bc.cutpoint(x, y)
    line = ("cut", folder / "rows.csv", "--x", "x", "--y", "y")

    def saved(kind: str) -> None:
        figure = result.plot(kind=kind).figure
        figure.savefig(folder / "plot.png")
        pyplot.close(figure)

    return [
        seconds(lambda: saved("densities")),
        seconds(lambda: saved("overview")),
        seconds(lambda: result.report(folder / "report.html")),
        command(*line, "--plot", folder / "plot.png")[0],
        *command(*line, "--report", folder / "report.html"),
    ]


def _without_input(folder: Path) -> Iterator[list[object]]:
    libraries = "import cyclopts, numpy, polars, scipy.special"
    yield ["the libraries that `cut` loads, alone", *process("-c", libraries)]
    yield ["`--help`", *command("--help")]
    yield ["`cut --help`", *command("cut", "--help")]
    yield ["`demo`", *command("demo", "--out", folder)]


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        print_table(
            "Seconds for a cutpoint's output",
            ["rows", "plot", "overview", "report", "`cut --plot`", "`cut --report`", "its MB"],
            (
                [rows, *_jobs(rows, Path(name))]
                for rows in ((500,) if quick else (500, 5000, 10**6))
            ),
        )
        print_table("Other commands", ["command", "seconds", "MB"], _without_input(Path(name)))
