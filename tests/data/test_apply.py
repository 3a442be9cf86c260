import csv
import datetime
import io
import subprocess
import sys

import openpyxl
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest

import bayescut as bc
from bayescut.rules.rule import Rule

RULE = Rule((2.5,), low_is_positive=False, feature="dose", positive="R", negative="NR")
NEW = (
    "id;;when;Dose ;long;id\n"
    '007;"a;b";01.02.2024;1,50;12345678901234567890;+1\n'
    "008; b ;;3,0;1e5;-2,5\n"
    "009;;;n/a;;\n"
    "010;;;<2,5;;\n"
    "011;;;<5;;\n"
    "012;;;>2,5;;\n"
)
CALLS = ["NR", "R", "", "NR", "", "R"]


@pytest.fixture
def rule(tmp_path):
    RULE.save(tmp_path / "rule.json")
    return tmp_path / "rule.json"


@pytest.fixture
def model(tmp_path):
    bc.Mixture([[0, 0], [4, 0], [0, 4]], 1, ["a", "b", "c"]).save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_the_file_comes_through_with_one_more_column(cli, rule, save, tmp_path):
    lines = zip(NEW.splitlines(), ["predicted", *CALLS], strict=True)
    expected = "".join(f"{line};{call}\n" for line, call in lines)
    printed = cli("apply", rule, save(NEW))
    assert (printed.status, printed.out) == (0, expected)
    assert "4 of 6 rows" in printed.err
    summary = cli("apply", rule, save(NEW), "--out", tmp_path / "out.csv", "--json").json()
    assert (tmp_path / "out.csv").read_text() == expected
    assert summary["counts"] == {"NR": 2, "R": 2}
    assert summary["rows"]["dropped"] == {"missing value": 1, "detection limit straddles a cut": 1}


def test_a_limit_that_spans_two_cuts_has_no_class():
    inside = Rule((1.0, 2.0), low_is_positive=False)
    called = bc.apply(inside, {"x": ["<3", "<1", "<=1", ">=2", "1.5"]}).table["predicted"]
    assert called.to_list() == [None, False, None, False, True]


def test_an_existing_column_is_kept(cli, rule, save):
    path = save("dose,Predicted\n3,old\n")
    assert cli("apply", rule, path).out == "dose,Predicted,predicted_2\n3,old,R\n"
    assert cli("apply", rule, path, "--column", "predicted").status == 2


def test_an_empty_row_stays_but_is_no_subject(cli, rule, save):
    result = cli("apply", rule, save("id,dose\na,3\n,\nb,\n"))
    assert result.out == "id,dose,predicted\na,3,R\n,,\nb,,\n"
    assert "1 of 2 rows" in result.err


def test_formulas_are_neutralised(cli, rule, save):
    assert cli("apply", rule, save("dose,=a\n-3,=1+1\n")).out == "dose,'=a,predicted\n-3,'=1+1,NR\n"


def test_a_workbooks_cells_come_through_as_shown(cli, rule, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "code", "when", "dose"])
    book.active.append([123456789012345, "007", datetime.date(2024, 2, 1), 2.75])
    book.active.append([2, 8, None, "<1"])
    book.save(tmp_path / "new.xlsx")
    assert cli("apply", rule, tmp_path / "new.xlsx").out.splitlines()[1:] == [
        "123456789012345,007,2024-02-01,2.75,R",
        "2,8,,<1,NR",
    ]


def test_parquet_keeps_its_types(cli, rule, tmp_path):
    frame = pl.DataFrame({"dose": [1.0, None], "id": [2**60 + 1, 2], "on": [datetime.date.max] * 2})
    frame.write_parquet(tmp_path / "new.parquet")
    assert cli("apply", rule, tmp_path / "new.parquet", "--out", tmp_path / "o.parquet").status == 0
    expected = frame.with_columns(predicted=pl.Series(["NR", None]))
    assert pl.read_parquet(tmp_path / "o.parquet").equals(expected)


def test_a_pandas_frame_keeps_its_values(tmp_path):
    frame = pd.DataFrame({"dose": [1, 3], "id": pd.array([2**60 + 1, None]), "s": ["01", None]})
    frame["on"] = pd.Series(["2024-02-01", None], dtype="datetime64[s]")
    frame.index = ["Ann", "Bo"]
    applied = bc.apply(RULE, frame)
    pd.testing.assert_frame_equal(applied.table, frame.assign(predicted=["NR", "R"]))
    applied.save(tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table["on"].to_list() == [datetime.datetime(2024, 2, 1), None]
    assert table.drop("on").rows() == [(1, 2**60 + 1, "01", "NR"), (3, None, None, "R")]


def test_a_model_with_probabilities(cli, model, save):
    path = save("v;u\n0;2,0\n4;0\n;1\n<1;1\n")
    out = cli("apply", model, path, "--x", "u", "--x", "v", "--probabilities").out
    rows = list(csv.DictReader(io.StringIO(out), delimiter=";"))
    assert [row["predicted"] for row in rows[1:]] == ["c", "", ""]
    assert rows[0]["predicted_p_a"] == rows[0]["predicted_p_b"]
    assert rows[0]["predicted_p_a"].startswith("0,4999")
    assert rows[2]["predicted_p_a"] == ""


def test_a_model_is_validated_with_exact_intervals(cli, model, save):
    content = "x1,x2,y\n0,0,a\n4,0,B\n0,4,b\n0,0,\n,0,a\n"
    found = cli("apply", model, save(content), "--y", "y", "--json").json()["validation"]
    assert found["counts"] == [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert found["accuracy"]["interval"] == pytest.approx(list(binomtest(2, 3).proportion_ci()))
    assert found["rows"]["dropped"] == {"missing outcome": 1, "not classified": 1}
    assert "0.667" in cli("apply", model, save(content), "--y", "y").out
    assert "--ignore d" in cli("apply", model, save(content + "0,0,d\n"), "--y", "y").err


def test_a_rule_is_validated_as_assess_does(cli, rule, save):
    path = save("mg,y\n1,NR\n2,R\n3,R\n4,NR\n5,R\n")
    found = cli("apply", rule, path, "--x", "mg", "--y", "y", "--json").json()
    assert found["validation"] == bc.assess(RULE, "mg", "y", data=path).to_dict()
    assert "0.667" in cli("apply", rule, path, "--x", "mg", "--y", "y").out


def test_validation_counts_the_limits_that_straddle_the_cut():
    data = {"dose": ["<1", "2", "3", "<5", ">4"], "y": ["NR", "R", "R", "R", "NR"]}
    found = bc.apply(RULE, data, y="y").validation
    assert found.rows.dropped == {"detection limit straddles a cut": 1}
    assert set(vars(found.confusion).values()) == {1}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("mg\n1\n", [], "--x"),
        ("dose\nhigh\n1\n", [], "row 2 has 'high'"),
        ("id,dose\na,1\nb,2\nTotal,3\n", [], "--footer-rows 1"),
        ("dose,b\n1,2\n", ["--x", "dose", "--x", "b"], "with --x for each of"),
        ("dose\n1\n", ["--probabilities"], "no probabilities"),
        ("dose\n1\n", ["--ignore", "a"], "--y"),
        ("dose\n1\n", ["--y", "y"], "no column 'y'"),
    ],
)
def test_bad_input_writes_nothing(cli, rule, save, tmp_path, content, options, message):
    result = cli("apply", rule, save(content), "--out", tmp_path / "out.csv", *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not (tmp_path / "out.csv").exists()


def test_the_input_is_never_overwritten(cli, rule, save):
    path = save(NEW)
    assert cli("apply", rule, path, "--out", path).status == 2
    with pytest.raises(bc.InputError, match="is an input"):
        bc.apply(rule, path).save(path)
    assert path.read_text() == NEW


def test_between_pipes_that_close_early(rule):
    line = [sys.executable, "-m", "bayescut", "apply", rule, "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, **pipes) as process:
        process.stdin.write(b"dose\n" + b"3\n" * 200_000)
        process.stdin.close()
        assert process.stdout.readline() == b"dose,predicted\n"
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 0


def test_a_duration_keeps_its_days(cli, rule, cases, tmp_path):
    command = ["apply", rule, cases / "duration.sav", "--x", "x"]
    assert cli(*command).out.splitlines()[1:] == ["1.0,1:00:00,NR", "2.0,55:00:00,NR"]
    cli(*command, "--out", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["stay"][1] == datetime.timedelta(hours=55)


def test_an_error_cell_is_neither_erased_nor_makes_numbers_text(cli, rule, cases, tmp_path):
    command = ["apply", rule, cases / "error-cell.xlsx", "--x", "x"]
    assert cli(*command).out.splitlines()[1:] == ["1,2.5,NR", "2,#DIV/0!,NR"]
    cli(*command, "--out", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["ratio"].fill_nan(-1).to_list() == [2.5, -1]


def test_a_workbooks_times_keep_their_types(cli, rule, tmp_path):
    noon, midnight = datetime.datetime(2024, 2, 1, 12), datetime.datetime(2024, 2, 2)
    rows = [
        (1, noon.date(), noon, noon.time(), datetime.timedelta(hours=55)),
        (3, None, midnight, None, datetime.timedelta(minutes=5)),
    ]
    book = openpyxl.Workbook()
    for row in [("dose", "day", "at", "time", "stay"), *rows]:
        book.active.append(row)
    book.save(path := tmp_path / "new.xlsx")
    assert cli("apply", rule, path).out.splitlines()[1:] == [
        "1,2024-02-01,2024-02-01 12:00:00,12:00:00,55:00:00,NR",
        "3,,2024-02-02 00:00:00,,0:05:00,R",
    ]
    cli("apply", rule, path, "--out", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").drop("predicted").rows() == rows


@pytest.mark.parametrize(
    ("encoding", "written"),
    [
        ("utf-8", "utf-8"),
        ("utf-8-sig", "utf-8-sig"),
        ("utf-16", "utf-8-sig"),
        ("cp1252", "utf-8-sig"),
    ],
)
def test_excel_shows_the_output_as_it_showed_the_input(rule, save, tmp_path, encoding, written):
    bc.apply(rule, save("name,dose\nZoë,3\n".encode(encoding))).save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == "name,dose,predicted\nZoë,3,R\n".encode(written)


@pytest.mark.parametrize("label", ["R", "=R"])
def test_the_predicted_classes_are_plain_text_everywhere(tmp_path, label):
    applied = bc.apply(bc.Rule((2.5,), False, "x", label, "NR"), {"x": [1, 3, None]})
    applied.save(tmp_path / "out.parquet")
    applied.save(tmp_path / "out.csv")
    for table in (applied.table, pl.read_parquet(tmp_path / "out.parquet")):
        assert table["predicted"].dtype == pl.String
        assert table["predicted"].to_list() == ["NR", label, None]
    written = pl.read_csv(tmp_path / "out.csv")["predicted"].to_list()
    assert written == ["NR", label.replace("=", "'="), None]
