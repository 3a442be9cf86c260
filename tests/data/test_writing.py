import csv

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bayescut import InputError
from bayescut.io.writing import write_table


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
def test_round_trip(tmp_path, kind, suffix):
    columns = {"name": ["a,b", None], "cut": [0.1 + 0.2, None], "rows": [3, 4]}
    path = tmp_path / f"out.{suffix}"
    write_table(kind(columns), path)
    separator = "\t" if suffix == "tsv" else ","
    back = pl.read_parquet(path) if suffix == "parquet" else pl.read_csv(path, separator=separator)
    assert back.to_dict(as_series=False) == columns


def test_formulas_are_neutralised_and_numbers_are_not(tmp_path):
    risky, safe = (
        ["=1+1", "@SUM(A1)", "+cmd", "-2+3", " =a", "\t1"],
        ["-1.5", "-1,5e-3", "+", "a=b"],
    )
    write_table({"=name": risky + safe, "n": np.full(10, -1.5)}, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as handle:
        names, numbers = zip(*csv.reader(handle), strict=True)
    assert list(names) == ["'" + cell for cell in ["=name", *risky]] + safe
    assert set(numbers[1:]) == {"-1.5"}


@pytest.mark.parametrize("rows", [3, 100_001])
def test_one_formula_among_plain_cells_is_neutralised(tmp_path, rows):
    risky = ["=1", "@a", "+a", "-1-a", "\t1", " -a", "\u00a0=a", "\u3000@a"]
    names = ["*", "^.*$", *"abcdef"]  # polars reads the first two as patterns
    plain = pl.Series(["-1.5", "ill", "7"]).gather(np.arange(rows) % 3)
    columns = [plain.clone().scatter(rows - 1, cell) for cell in risky]
    write_table(dict(zip(names, columns, strict=True)), tmp_path / "out.csv")
    _, first, *_, last = (tmp_path / "out.csv").read_text("utf-8").removesuffix("\n").split("\n")
    assert first.split(",") == ["-1.5"] * 8
    assert last.split(",") == ["'" + cell for cell in risky]


def test_nothing_is_lost(save, tmp_path):
    path = save("kept")
    with pytest.raises(InputError, match="is an input"):
        write_table({"a": [1]}, path, inputs=[path])
    with pytest.raises(InputError, match="Cannot write"):
        write_table(pl.DataFrame({"a": [[1], [2]]}), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("kept", [path])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_write_that_runs_out_of_room_is_a_clear_error(tmp_path, suffix):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    table = {"x": np.random.default_rng(0).normal(size=200_000)}
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(InputError, match=r"Cannot write .*too large"):
            write_table(table, tmp_path / f"out.{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


def test_a_name_that_looks_like_a_pattern_is_only_a_name(tmp_path):
    write_table({"^a$": ["=1"], "^.*$": ["-"], "a": ["b"]}, path := tmp_path / "out.csv")
    assert path.read_text() == "^a$,^.*$,a\n'=1,-,b\n"
