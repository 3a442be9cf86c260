"""Reading files and applying a rule, beside the libraries that do the parsing."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl

import bayescut as bc
from bayescut.io.inputs import load_marker
from bayescut.io.wide import load_matrix
from benchmarks.measure import command, print_table, process, seconds

_HEADER = ["input", "rows", "peer", "peer (s)", "bayescut (s)", "bayescut / peer"]


def run(quick: bool) -> None:
    rows = 500_000 if quick else 10_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table("Reading a file", _HEADER, _reading(folder, rows))
        header = ["job", "rows", "seconds", "peak MB"]
        print_table("Whole processes", header, _processes(folder, rows))


def _sample(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    ill = rng.integers(2, size=rows)
    labels = pl.Series(["benign", "malignant"]).gather(ill)
    return pl.DataFrame({"x": rng.normal(ill).round(6), "label": labels})


def _marker(path: Path) -> np.ndarray:
    return load_marker("x", "label", data=path, positive="malignant").values


def _unchecked(path: Path) -> np.ndarray:
    """The least that a reader does if it checks the encoding and keeps each cell as written."""
    content = path.read_bytes()
    content.decode()
    text = pl.read_csv(content, infer_schema=False).lazy()
    return text.select(pl.col("x").cast(float)).collect(engine="streaming").to_series().to_numpy()


def _row(
    what: str,
    expected: np.ndarray,
    ours: Callable[[], np.ndarray],
    peer: str,
    job: Callable[[], object],
) -> list[object]:
    np.testing.assert_array_equal(ours(), expected)
    theirs, mine = seconds(job), seconds(ours)
    return [what, len(expected), peer, theirs, mine, mine / theirs]


def _reading(folder: Path, rows: int) -> Iterator[list[object]]:
    frame, path = _sample(rows), folder / "data.csv"
    x = frame["x"].to_numpy()

    def ours() -> np.ndarray:
        return _marker(path)

    frame.write_csv(path)
    yield _row("CSV", x, ours, "polars", lambda: pl.read_csv(path))
    yield _row("CSV", x, ours, "decoding, then polars as text", lambda: _unchecked(path))

    frame.write_csv(path, line_terminator="\r\n")
    yield _row("CSV, Windows line ends", x, ours, "polars", lambda: pl.read_csv(path))

    frame.with_columns(pl.when(pl.col("x") > -2).then("x")).write_csv(path, null_value="NA")
    yield _row("CSV, 1% NA", x[x > -2], ours, "polars", lambda: pl.read_csv(path, null_values="NA"))

    european = {"separator": ";", "decimal_comma": True}
    frame.write_csv(path, **european)
    yield _row("CSV, decimal commas", x, ours, "polars", lambda: pl.read_csv(path, **european))

    wide = np.random.default_rng(1).normal(size=(500, rows // 500)).round(4)
    pl.DataFrame(wide).write_csv(path)
    what = f"CSV, {wide.shape[1]:,} columns"
    yield _row(what, wide, lambda: load_matrix(path).values, "polars", lambda: pl.read_csv(path))

    path, part = folder / "data.xlsx", frame.head(rows // 100)
    book = openpyxl.Workbook()
    for row in (part.columns, *part.rows()):
        book.active.append(row)
    book.save(path)
    peer = "pandas with calamine"
    yield _row("xlsx", x[: len(part)], ours, peer, lambda: pd.read_excel(path, engine="calamine"))


def _processes(folder: Path, rows: int) -> Iterator[list[object]]:
    path, saved, out = folder / "data.csv", folder / "rule.json", folder / "out.csv"
    rule = bc.cutpoint("x", "label", data=_sample(1000), positive="malignant", n_resamples=0).rule
    rule.save(saved)
    by_hand = (
        "import sys, polars as pl; side = pl.col('x') >= float(sys.argv[3]);"
        "call = pl.when(side).then(pl.lit('malignant')).otherwise(pl.lit('benign'));"
        "pl.read_csv(sys.argv[1]).with_columns(predicted=call).write_csv(sys.argv[2])"
    )
    for size in (1000, rows):
        _sample(size).write_csv(path)
        peer = process("-c", by_hand, path, out, repr(rule.cuts[0]), repeats=5)
        expected = pl.read_csv(out)
        ours = command("apply", saved, path, "--out", out, repeats=5)
        if not pl.read_csv(out).equals(expected):
            raise AssertionError("apply disagrees with the polars script")
        yield ["a polars script that adds the column", size, *peer]
        yield ["bayescut apply", size, *ours]
