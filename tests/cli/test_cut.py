"""`bayescut cut`, `compare` and `demo`."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bayescut as bc

WDBC = Path(__file__).parents[2] / "examples" / "wdbc.csv"
COLUMNS = ["--x", "radius", "--y", "diagnosis", "--positive", "malignant"]
ROWS = {"data": WDBC, "positive": "malignant"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(cli):
    return lambda options, command="cut": cli(command, WDBC, *COLUMNS, *shlex.split(options))


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        ("--method kde --bandwidth sj", {"method": bc.Kde("sj")}),
        ("--method kde --bandwidth 0.7", {"method": bc.Kde(0.7)}),
        ("--method window --width 2 --step 0.5 --smooth 3", {"method": bc.Window(2.0, 0.5, 3)}),
        ("--method bagged --bags 9 --seed 4", {"method": bc.Bagged(9), "rng": 4}),
        ("--criterion f_beta --beta 2", {"criterion": bc.FBeta(2)}),
        (
            "--criterion bayes --prevalence 0.1 --cost-fn 5 --cost-fp 2",
            {"criterion": "bayes", "prevalence": 0.1, "cost_fn": 5, "cost_fp": 2},
        ),
        ("--floor 'sensitivity >= 0.9'", {"criterion": bc.Floor("sensitivity", 0.9)}),
        (
            "--criterion mcc --floor 'ppv>=0.6' --floor 'npv>=0.9' --floor-confidence 0.9",
            {
                "criterion": bc.Floor(
                    "npv",
                    0.9,
                    best=bc.Floor("ppv", 0.6, best="mcc", confidence=0.9),
                    confidence=0.9,
                )
            },
        ),
        (
            "--direction lower --max-cuts 2 --confidence-level 0.8",
            {"direction": "lower", "max_cuts": 2, "confidence_level": 0.8},
        ),
        ("--grey-zone 0.9", {"grey_zone": 0.9}),
        ("--grey-zone 0.99 0.9", {"grey_zone": (0.99, 0.9)}),
    ],
)
def test_options_reach_the_library(run, options, arguments):
    expected = bc.cutpoint("radius", "diagnosis", **ROWS, n_resamples=20, **arguments)
    assert run(f"{options} --resamples 20 --json").json() == expected.to_dict()


def test_the_summary_is_printed(run):
    done = run("--method empirical --resamples 0")
    assert (done.status, done.err) == (0, "")
    assert done.out.startswith("malignant if radius >= 15.05, otherwise benign\n")


def test_a_stated_cut(run):
    expected = bc.assess([-0.001, 15], "radius", "diagnosis", **ROWS, prevalence=0.2)
    assert run("--at 15 --at -1e-3 --prevalence 0.2 --json").json() == expected.to_dict()


def test_subgroups_and_reading_options(cli):
    rows = [f"{i},5;{'+-'[i < 9]};{'ab'[i % 2]}" for i in range(20)]
    Path("in.csv").write_text("\n".join(["v;sign;site", *rows, "-999;+;a"]))
    options = "--x v --y sign --positive - --by site --missing -999 --resamples 20 --json"
    found = cli("cut", "in.csv", *options.split()).json()
    assert (found["rows"]["read"], found["rows"]["used"], found["direction"]) == (21, 20, "lower")
    assert list(found["subgroups"]["results"]) == ["a", "b"]


def test_the_sweep_joins_the_result(run):
    options = "--resamples 0 --sweep --sweep-ratios 1 8 --sweep-prevalences 0.5"
    found = run(f"{options} --json").json()
    [[even, costly]] = found["sweep"]["rules"]
    assert costly["cuts"] < even["cuts"] == pytest.approx(found["cuts"])
    assert "Cost ratio" in run(f"{options} --plot s.svg --plot-kind sweep").out
    assert "Cost of a miss" in Path("s.svg").read_text()


def test_no_cut_is_a_result(cli, cases):
    options = "--x x --y label --positive R --json --plot p.png --plot-kind resamples"
    assert cli("cut", cases / "constant.csv", *options.split()).json()["cuts"] == []


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plot_formats(run, ending, start):
    done = run(f"--resamples 0 --json --plot p.{ending}")
    assert done.json()["cuts"]
    assert done.err == f"Wrote p.{ending}\n"
    assert Path(f"p.{ending}").read_bytes().startswith(start)


def test_the_saved_rule_and_the_report_are_the_result(run):
    found = run("--resamples 20 --json --save rule.json --report r.html").json()
    rule = bc.load("rule.json")
    assert list(rule.cuts) == found["cuts"]
    assert rule.printed[0] in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["cut", "compare"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dose,label\n1,R\n2,NR\n", ["'x'", "'dose'", "'label'"]),
        ("x,label\n1,R\n2,NR\n3,maybe\n4,R\n5,NR\n", ["'maybe'", "'NR'", "'R'"]),
        ("x,label\n1,R\n2,R\n", ["one", "'R'"]),
        ("x,label\n1,R\n2,NR\nhigh,R\n4,NR\n", ["'high'", "row 4"]),
        ("x,label\n1,yes\n2,no\n", ["'R'", "'yes'", "'no'"]),
        ("", ["empty"]),
    ],
)
def test_bad_files_name_the_cause_and_write_nothing(cli, folder, command, text, words):
    Path("in.csv").write_text(text)
    done = cli(command, *shlex.split("in.csv --x x --y label --positive R --json --plot p.png"))
    assert (done.status, done.out) == (2, "")
    assert all(word in done.err for word in words), done.err
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--bandwidth sj", "Give --method kde"),
        ("--method kde --bags 5", "Give --method bagged"),
        ("--method kde --bandwidth -1", "--bandwidth must be"),
        ("--method window --step 1", "without a width"),
        ("--method kernel", "Unknown method 'kernel'"),
        ("--criterion fbeta", "Did you mean 'f_beta'"),
        ("--criterion f_beta", "needs --beta"),
        ("--criterion mcc --beta 2", "--beta has no effect"),
        ("--floor sensitivity", "in quotes"),
        ("--floor 'sensitivity>=90'", "between 0 and 1"),
        ("--floor-confidence 0.9", "needs a floor"),
        ("--cost-fn 3", "leave --cost-fn and --cost-fp out"),
        ("--criterion bayes --cost-fp 0", "--cost-fp must be"),
        ("--max-cuts two", "--max-cuts"),
        ("--max-cuts 3 --criterion f1", "Lower --max-cuts"),
        ("--resamples 1000000000", "--resamples must be"),
        ("--confidence-level 95", "--confidence-level must be"),
        ("--prevalence 5", "--prevalence must be"),
        ("--seed -1", "--seed"),
        ("--grey-zone", "--grey-zone"),
        ("--grey-zone 95", "--grey-zone must be"),
        ("--grey-zone 0.9 0.9 0.9", "--grey-zone takes"),
        ("--at 15 --method kde --seed 0", "--method and --seed can have no effect"),
        ("--at 15 --sweep", "--sweep can have no effect"),
        ("--at nan", "finite"),
        ("--sweep-ratios 2", "without --sweep"),
        ("--sweep --sweep-ratios 0", "--sweep-ratios must be"),
        ("--plot-kind roc", "without --plot"),
        ("--plot p.png --plot-kind subgroups", "needs --by"),
        ("--plot p.png --plot-kind resamples --resamples 0", "needs resamples"),
        ("--plot p.png --plot-kind roc --plot-scale log --resamples 0", "no effect"),
        ("--plot p.jpg", ".png, .svg, .pdf"),
        ("--plot p.svg --report p.svg", ".html"),
        ("--plot p.svg --report absent/r.html", "create the folder"),
        ("--by 'my max_cuts (old)'", "'my max_cuts (old)'"),
        ("--x texture", "--x"),
    ],
)
def test_bad_options_name_the_fix_and_write_nothing(run, folder, options, message):
    done = run(f"--save rule.json {options}")
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert not list(folder.iterdir())


@pytest.mark.parametrize(("option", "name"), [("--save", "in.json"), ("--plot", "in.svg")])
def test_an_input_is_never_overwritten(cli, folder, option, name):
    shutil.copy(WDBC, name)
    done = cli("cut", name, *COLUMNS, option, folder / name)
    assert done.status == 2
    assert "is an input" in done.err
    assert Path(name).read_bytes() == WDBC.read_bytes()


def test_the_help_lists_every_criterion(cli):
    assert set(bc.CRITERIA) <= set(re.findall(r"\w+", cli("cut", "--help").out))


def test_a_plain_cut_of_standard_input_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "bayescut", "cut", "-", *COLUMNS]
    done = subprocess.run(command, input=WDBC.read_text(), capture_output=True, text=True)
    assert done.stdout.startswith("malignant if radius >= ")
    assert "numpy" in done.stderr
    assert not re.search(r"\| +(matplotlib|scipy.stats|sklearn)\b", done.stderr)


def test_compare_passes_each_option_to_its_method(run):
    options = "--method kde --method window --bandwidth sj --smooth 3 --resamples 20 --json"
    found = run(f"{options} --plot p.svg --report r.html", "compare").json()
    methods = [bc.Kde("sj"), bc.Window(smooth=3)]
    expected = bc.compare("radius", "diagnosis", **ROWS, methods=methods, n_resamples=20)
    assert found == expected.to_dict()
    assert "Cut on radius" in Path("p.svg").read_text()
    assert "window" in Path("r.html").read_text(encoding="utf-8")
    assert "Give --method bagged" in run("--method kde --bags 3", "compare").err


def test_the_demo_does_both_jobs_and_its_next_step_works(cli):
    done = cli("demo", "--out", "new folder/demo")
    assert done.status == 0
    assert len(list(Path("new folder/demo").glob("*.png"))) == 2
    assert "Bayes error: 0." in done.out
    cuts = re.findall(r"^  \w+\*? +(0\.\d+) .* (0\.\d+) +0\.\d+ to", done.out, re.MULTILINE)
    assert np.array(cuts, dtype=float) == pytest.approx(np.full((8, 2), 0.5), abs=0.15)
    assert re.findall(r"^  (\w+)\*", done.out, re.MULTILINE) == ["normal", "boxcox", "logistic"]
    _, *step = shlex.split(done.out.splitlines()[-1])
    assert cli(*step, "--json").json()["cuts"] == pytest.approx([float(cuts[0][0])], abs=1e-3)


def test_the_demo_refuses_a_file_as_its_folder(cli):
    Path("taken").write_text("mine")
    assert cli("demo", "--out", "taken").status == 2
    assert Path("taken").read_text() == "mine"


def test_the_demo_writes_its_files_though_nobody_reads_its_text(tmp_path, monkeypatch):
    from bayescut.cli import demo

    def closed(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr(demo, "print", closed, raising=False)
    with pytest.raises(BrokenPipeError):
        demo.demo(out=tmp_path / "demo")
    assert len(list((tmp_path / "demo").iterdir())) == 3


@pytest.mark.parametrize(
    ("command", "detail"),
    [
        ("apply", "standard output"),
        ("boundary", "cross-validated error"),
        ("simulate", "N(0, I/5)"),
    ],
)
def test_the_help_has_the_whole_description_and_no_python_defaults(cli, command, detail):
    text = " ".join(cli(command, "--help").out.split())
    assert detail in text
    assert detail not in " ".join(cli("--help").out.split())
    assert "[default:" not in text
