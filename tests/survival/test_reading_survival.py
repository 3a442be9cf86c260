"""Reading a time to an event, and each kind of bad input."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayescut as bc
from bayescut.io.inputs import load_scored

X, TIME, STATUS = [1, 2, 3, 4], [4, 3, 2, 1], [0, 1, 0, 1]
DATES = [date(2020, 1, day) for day in TIME]


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, None])] * 3), max_size=12))
def test_every_row_is_used_or_counted(rows):
    rows = [(1, 1, 1), *rows]
    x, time, status = zip(*rows, strict=True)
    feature, follow_up = load_scored(x, bc.Survival(time, status))
    whole = [row for row in rows if None not in row]
    assert list(zip(feature.values, follow_up.time, follow_up.event, strict=True)) == whole
    assert feature.rows.used + sum(feature.rows.dropped.values()) == feature.rows.read == len(rows)
    assert feature.rows.dropped.get("missing status", 0) == status.count(None)


def test_each_status_has_its_meaning():
    status = ["Died", "lost", "alive", "transplant"]
    y = bc.Survival(
        TIME, status, "died", competing="transplant", censored=["lost", "alive"], horizon=4
    )
    _, found = load_scored(X, y)
    assert found.cases.tolist() == [True, False, False, False]
    assert found.unknown.tolist() == [False, True, True, False]
    assert found.competing.tolist() == [False, False, False, True]
    assert (found.given.status, found.given.event) == ("status", "Died")


def test_a_competing_event_may_be_only_on_rows_that_are_left_out():
    _, found = load_scored([1, 2, 3, None], bc.Survival(TIME, [0, 1, 0, 2], 1, competing=2))
    assert not found.competing.any()


def test_a_status_that_may_mark_the_censored_rows_is_pointed_out():
    table = {"x": X, "months": TIME, "CNSR": STATUS}
    feature, found = load_scored("x", bc.Survival("months", "CNSR", horizon=3), data=table)
    assert "'CNSR' = 1 was taken as the event" in feature.notes[0]
    assert found.classes == ("event by 3 months", "no event by 3 months")
    assert not load_scored("x", bc.Survival("months", "CNSR", 0), data=table)[0].notes


def test_rows_that_are_never_at_risk_are_counted():
    feature, found = load_scored(X, bc.Survival(TIME, STATUS, entry=[0, 1, 2, None]))
    assert feature.rows.dropped == {"missing entry": 1, "no time at risk after entry": 1}
    assert found.entry.tolist() == [0, 1]


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_time_differences_are_read_in_days(container):
    time = container([timedelta(hours=36), timedelta(days=2), None, timedelta(0)])
    feature, found = load_scored(X, bc.Survival(time, STATUS))
    assert found.time.tolist() == [1.5, 2, 0]
    assert feature.notes == ("'time' was read in days.",)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": [4, -3, 2, 1]}, "not negative, but position 1"),
        ({"time": [4, np.inf, 2, 1]}, "finite"),
        ({"time": [4, ">3", 2, 1]}, "finite"),
        ({"status": [0, 0, 0, 0]}, "no events"),
        ({"status": [1, 2, 1, 2]}, "means the event, with event"),
        ({"status": [0, 1, 2, 0], "event": 2}, r"competing=\[1\].*each of 0, 1 as censored"),
        ({"status": [0, 1, 2, 0], "event": 1, "censored": 0}, "status 2 .* is not accounted for"),
        ({"event": "dead"}, "no events.*'dead'"),
        ({"competing": 2}, "Correct competing"),
        ({"competing": 1}, "one meaning"),
        ({"horizon": 5}, "past the follow-up.*longest time is 4"),
        ({"horizon": 4, "status": [1, 1, 0, 1]}, "past the follow-up"),
        ({"horizon": 0.5}, "No event happened by the horizon"),
        ({"horizon": -1}, "above 0"),
        ({"entry": [0, 5, 0, 0]}, "enter before it leaves, but position 1"),
        ({"time": DATES}, "holds dates.*Subtract"),
        ({"time": pl.Series(DATES)}, "holds dates"),
        ({"time": pd.to_datetime(pd.Series(DATES))}, "holds dates"),
        ({"time": ["31/01/2020"] * 4}, "holds dates"),
        ({"time": [20200131] * 4}, "holds dates"),
        ({"entry": DATES}, "holds dates"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(changes, message):
    with pytest.raises(bc.InputError, match=message):
        load_scored(X, bc.Survival(**{"time": TIME, "status": STATUS} | changes))


def test_arguments_without_effect_are_refused():
    y = bc.Survival(TIME, STATUS)
    with pytest.raises(bc.InputError, match="event="):
        load_scored(X, y, positive=1)
    with pytest.raises(bc.InputError, match="cost_fn has no effect on risk groups"):
        load_scored(X, y, cost_fn=X)
    with pytest.raises(bc.InputError, match="needs a column of class labels"):
        bc.fit(np.c_[X, X], y)


@pytest.fixture
def table(tmp_path):
    rows = [f"{i},{7 * i + 1},{i % 2},{i % 3},{i % 4 + 1},{i / 7:.2f}" for i in range(40)]
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["x,rfstime,event,status,stage,weight", *rows]))
    return path


@pytest.mark.parametrize(
    ("y", "remedy"),
    [
        ("rfstime", "--time"),
        ("status", "--competing"),
        ("stage", "a stage: list its labels from the least severe with --order"),
        ("weight", "a measurement: give it with --continuous"),
    ],
)
def test_an_outcome_of_another_kind_names_a_remedy_that_exists(cli, table, y, remedy):
    refused = cli("cut", table, "--x", "x", "--y", y)
    assert remedy in " ".join(refused.err.split())
    assert set(re.findall(r"--[a-z-]+", refused.err)) <= set(
        re.findall(r"--[a-z-]+", cli("cut", "--help").out)
    )


@pytest.mark.parametrize(
    "pair", [tuple, np.column_stack, lambda own: np.rec.fromarrays(own).view(np.ndarray)]
)
def test_a_time_and_a_status_in_one_argument_point_to_survival(pair):
    x = np.arange(40)
    with pytest.raises(bc.InputError, match=r"give y=bc\.Survival\(time, status\)"):
        bc.cutpoint(x, pair([x + 0.5, x % 2]))


def test_a_status_taken_as_two_classes_points_to_its_time(table):
    found = bc.cutpoint("x", "event", data=table, n_resamples=0)
    assert any("bc.Survival('rfstime', 'event')" in note for note in found.notes)


def test_the_flags_need_a_time(cli, table):
    refused = cli("cut", table, "--x", "x", "--y", "event", "--horizon", 5)
    assert "--horizon has no effect without --time" in refused.err
