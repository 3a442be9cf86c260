"""The figures and pages of a cut at a horizon and of a survival screen, with long names."""

import shlex
from pathlib import Path

import polars as pl
import pytest
from figure_checks import agreement
from figure_checks.legibility import illegible
from report_checks.calls import call_faults, calls_in
from report_checks.paragraphs import paragraph_in

import bayescut as bc
from bayescut.display.plots.cutpoint import kinds_of
from bayescut.display.report.methods import reproduction

MARKER = "Carcinoembryonic antigen in serum before surgery, by immunoassay (ng/mL)"
TIME, EVENT = "Years from resection to relapse or the last visit", "distant or local relapse"
OUTCOME = shlex.join(["--y", "status", "--time", TIME, "--positive", EVENT, "--competing", "died"])


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pl.read_csv(Path(__file__).parents[2] / "examples" / "relapse.csv")[:200]
    rows = rows.with_columns(pl.col("status").replace("relapse", EVENT), start=pl.col("years") / 9)
    rows.rename({"antigen": MARKER, "years": TIME}).write_csv("rows.csv")
    return "rows.csv"


@pytest.mark.parametrize(
    ("command", "says"),
    [
        (f"compare --x '{MARKER}' --horizon 5 --method kde --resamples 30", "refitting the censor"),
        ("cut --x size --horizon 5 --entry start --at 25", "delayed entry"),
        ("screen --horizon 5 --exclude start --folds 3", "Kaplan-Meier probability"),
        ("screen --entry start --min-share 0.2 --folds 3 --top 1 --resamples 30", "log-rank"),
    ],
)
def test_a_report_says_what_was_done_and_its_calls_give_its_result(table, cli, command, says):
    name, *flags = shlex.split(f"{command} {OUTCOME} --json --report page.html")
    found = cli(name, table, *flags).json()
    python, shell = calls_in(Path("page.html"))
    assert says in paragraph_in(Path("page.html"))[0]
    assert "--time" in shell
    assert call_faults(python, shell, found, cli) == []


def test_the_call_for_arrays_names_what_the_reader_supplies(table):
    rows = pl.read_csv(table)
    given = {"x": rows["size"], "time": rows[TIME], "y": rows["status"] == EVENT}
    found = bc.cutpoint(
        given["x"], bc.Survival(given["time"], given["y"], horizon=5), n_resamples=9
    )
    assert call_faults(reproduction(found).text, "", found.to_dict(), None, **given) == []


def test_the_figures_can_be_read_and_agree_with_the_numbers(table):
    y = bc.Survival(TIME, "status", EVENT, "died", 5)
    found = bc.cutpoint(MARKER, y, data=table, method="empirical", n_resamples=40)
    for kind in kinds_of(found):
        ax = found.plot(kind=kind)
        assert illegible(ax.figure, [MARKER]) == [], kind
    agreement.check_cuts(found.plot(), found)
    point = found.plot(kind="roc").lines[-1].get_xydata()[0]
    assert point == pytest.approx([1 - found.table.specificity, found.table.sensitivity])
    screened = bc.screen(table, bc.Survival(TIME, "status", EVENT, "died"), exclude="start")
    assert illegible(screened.plot().figure, [MARKER]) == []
    grid = screened.plot_top()
    assert illegible(grid, [MARKER, TIME]) == []
    alone = bc.assess(screened.winner.rule, MARKER, screened.given["y"], data=table)
    ends = sorted(line.get_ydata()[-1] for line in grid.axes[0].lines)
    assert ends == pytest.approx(sorted(curve.table.survival[-1] for curve in alone.curves))
