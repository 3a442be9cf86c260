"""The sliders, in Chromium, against the library."""

from dataclasses import replace

import numpy as np
import pytest

import bayescut as bc
from bayescut.display.report.page import Page, Section
from bayescut.display.report.sliders import sliders
from bayescut.display.text import wording
from bayescut.outcomes.binary.performance import Confusion
from bayescut.outcomes.binary.table import METRICS

READ = """() => ({
    cuts: [...document.querySelectorAll("input[id^=cut-]")].map((s) => s.ariaValueText),
    rule: document.querySelector("#slider-rule").value,
    cheapest: document.querySelector("#cheapest").value,
    markers: [...document.querySelectorAll("#slider-plot .marker")].map((m) => m.getBBox().x),
    cells: Object.fromEntries([...document.querySelectorAll("[data-figure]")].map(
        (c) => [c.dataset.figure, c.textContent])),
})"""
EVERY_STOP = f"""(stride) => {{
    const slider = document.querySelector("#cut-1"), seen = [];
    for (let stop = 1; stop < Number(slider.max); stop += stride) {{
        slider.value = stop;
        slider.dispatchEvent(new Event("input"));
        seen.push(({READ})());
    }}
    return seen;
}}"""


def check(shown, result, rule, prevalence=None, ratio=1):
    """The page shows the library's numbers for this rule, as they are printed."""
    cells = Confusion.of(rule, result.sample)
    goal = replace(
        result.goal, criterion=bc.CRITERIA["bayes"], prevalence=prevalence, cost_fn=ratio, cost_fp=1
    )
    table = goal.table(cells.tp / goal.positives, cells.tn / goal.negatives)
    wanted = {name: getattr(table, name) for name in (*METRICS, "tp", "fp", "fn", "tn")}
    wanted["cost"] = goal.value(table)
    assert shown["rule"] == rule.naming("y")
    for name in (*METRICS, "cost"):
        # An exact half may round either way, by the order of the operations.
        near = [wording.figure(wanted[name] * (1 + error)) for error in (-1e-12, 1e-12)]
        assert shown["cells"][name] in near
    for name in vars(cells):
        assert float(shown["cells"][name].replace(",", "")) == pytest.approx(
            wanted[name], abs=0.051
        )
    if prevalence is None:
        assert {k: shown["cells"][k] for k in vars(cells)} == {
            name: f"{count:,}" for name, count in vars(cells).items()
        }


def rule_at(shown, result):
    """The rule that a reader would copy from the sliders' labels."""
    return replace(result.rule, cuts=tuple(map(float, shown["cuts"])), printed=tuple(shown["cuts"]))


@pytest.fixture
def drive(visit, tmp_path):
    """A page that holds a result's sliders alone, which is quicker to make than a report."""

    def open_sliders(result):
        sections = [Section("Sliders", [sliders(result)])]
        Page(kind="", subject="", headline="", verdict="", sections=sections).write(path)
        return visit(path)

    path = tmp_path / "sliders.html"
    return open_sliders


def move(page, slider, text):
    """Set a slider to the stop with this label."""
    page.locator(slider).evaluate(
        """(slider, text) => {
            for (let stop = 0; slider.ariaValueText !== text && stop <= slider.max; stop++) {
                slider.value = stop;
                slider.dispatchEvent(new Event("input"));
            }
        }""",
        text,
    )
    assert page.inner_text(f"{slider}-text") == text


def test_every_stop_of_a_report_equals_the_library(full, visit):
    result, path = full
    page = visit(path)
    check(page.evaluate(READ), result, result.rule)
    seen = page.evaluate(EVERY_STOP, 1)
    assert len(seen) == len(np.unique(result.marker.values)) - 1
    assert (np.diff([shown["markers"][0] for shown in seen]) > 0).all()
    assert float(seen[0]["cuts"][0]) >= result.marker.lower_limit
    for shown in seen:
        check(shown, result, rule_at(shown, result))


def test_the_keyboard_moves_all_three_and_agrees_with_assess(full, visit):
    result, path = full
    page = visit(path)
    start = page.evaluate(READ)
    page.focus("#cut-1")
    for key in ["ArrowRight"] * 3 + ["Tab", "Home"] + ["ArrowRight"] * 4 + ["Tab", "End"]:
        page.keyboard.press(key)
    assert page.inner_text("#prevalence-text") == "5%"
    assert page.inner_text("#ratio-text") == "100 : 1"
    shown = page.evaluate(READ)
    assert shown["markers"][0] > start["markers"][0]
    check(shown, result, rule_at(shown, result), 0.05, 100)
    rows = result.marker.values, result.marker.is_positive
    assessed = bc.assess(float(shown["cuts"][0]), *rows, direction="higher", prevalence=0.05)
    for name in METRICS:
        assert shown["cells"][name] == wording.figure(assessed.metrics[name].apparent)
    page.press("#to-start", "Enter")
    assert page.evaluate(READ) == start


def normal(rows, shift=1.5, spread=1.0):
    y = np.arange(rows) % 2 == 0
    return np.random.default_rng(1).normal(shift * y, np.where(y, spread, 1)), y


def estimate(x, y, **options):
    return bc.cutpoint(x, y, **{"method": "empirical", "n_resamples": 0} | options)


KINDS = {
    "lower": lambda x, y: (-x, y),
    "whole": lambda x, y: (np.rint(3 * x), y),
    "tiny": lambda x, y: (x * 1e-12, y),
    "offset": lambda x, y: (x + 1e9, y),
    "infinite": lambda x, y: (np.where(x > 2.5, np.inf, np.where(x < -1.5, -np.inf, x)), y),
    "adjacent": lambda x, y: (1 + np.argsort(np.argsort(x)) * 2.0**-52, y),
}


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_features(drive, kind):
    # With 16 rows a class, shares such as 1/16 are exact halves at the third decimal.
    result = estimate(*KINDS[kind](*normal(32)))
    page = drive(result)
    check(page.evaluate(READ), result, result.rule)
    for shown in page.evaluate(EVERY_STOP, 1):
        check(shown, result, rule_at(shown, result))


def test_the_cut_over_an_upper_limit_reads_as_the_librarys(drive):
    x, y = ["1.5", "2", "50", "100", ">100", ">100"], [0, 0, 0, 0, 1, 1]
    result = estimate(x, y)
    page = drive(result)
    page.locator("#cut-1").press("ArrowLeft")
    check(page.evaluate(READ), result, replace(result.rule, cuts=(75.0,), printed=()))
    page.locator("#cut-1").press("ArrowRight")
    check(page.evaluate(READ), result, result.rule)


def test_a_million_rows_give_few_stops_with_exact_counts(drive, tmp_path):
    result = estimate(*normal(1_000_000))
    page = drive(result)
    assert (tmp_path / "sliders.html").stat().st_size < 400_000
    check(page.evaluate(READ), result, result.rule)
    seen = page.evaluate(EVERY_STOP, 5)
    assert len(seen) > 30
    for shown in seen:
        check(shown, result, rule_at(shown, result))


def test_they_start_at_the_stated_prevalence_and_costs(drive):
    result = estimate(*normal(80), criterion="bayes", prevalence=0.137, cost_fn=7, cost_fp=2)
    shown = drive(result).evaluate(READ)
    check(shown, result, result.rule, 0.137, 3.5)
    assert "no other stop is cheaper" in shown["cheapest"]


@pytest.mark.parametrize("max_cuts", [1, 2, 3])
def test_the_cheapest_is_the_librarys_bayes_rule(drive, max_cuts):
    x = np.random.default_rng(2).uniform(0, max_cuts + 1, 200)
    y = (x % 2 > 1) ^ (np.arange(200) % 7 == 0)
    result = estimate(x, y, max_cuts=max_cuts)
    assert len(result.cuts) == max_cuts
    page = drive(result)
    check(page.evaluate(READ), result, result.rule)
    move(page, "#prevalence", "30%")
    move(page, "#ratio", "2 : 1")
    page.locator("#cut-1").press("Home")
    best = estimate(x, y, max_cuts=max_cuts, criterion="bayes", prevalence=0.3, cost_fn=2)
    assert page.inner_text("#cheapest").endswith(best.rule.naming("y") + ".")
    page.click("#to-cheapest")
    check(page.evaluate(READ), result, best.rule, 0.3, 2)


def test_two_cuts_cannot_cross_and_vanish_at_the_ends(drive):
    result = estimate(*normal(200, shift=0, spread=5), max_cuts=2)
    assert result.rule.direction == "outside"
    page = drive(result)
    page.locator("#cut-1").press("End")
    check(page.evaluate(READ), result, replace(result.rule, cuts=(), printed=()))
    page.locator("#cut-1").press("Home")
    upper = bc.Rule(result.cuts[1:], False, printed=result.rule.printed[1:])
    check(page.evaluate(READ), result, upper)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("cost_fn", [1e-4, 1e4])
def test_without_a_cut_they_start_at_the_end_that_calls_everyone_alike(drive, sign, cost_fn):
    end = int(cost_fn > 1)  # so that no cut can spare even one row
    x, y = sign * np.arange(10), [end, 0, 0, 0, 0, 1, 1, 1, 1, end]
    result = estimate(x, y, criterion="bayes", cost_fn=cost_fn)
    assert not result.cuts
    check(drive(result).evaluate(READ), result, result.rule, ratio=cost_fn)


@pytest.mark.parametrize("cut", [0.123456789, 99, (0.3, 0.3000001)])
def test_a_stated_cut_is_a_stop_wherever_it_lies(drive, cut):
    result = bc.assess(cut, *normal(40))
    shown = drive(result).evaluate(READ)
    assert tuple(map(float, shown["cuts"])) == result.cuts
    check(shown, result, result.rule)
