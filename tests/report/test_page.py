"""Whole reports, in Chromium."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import Image

import bayescut as bc
from bayescut.display.text import cutpoint_wording, wording


def cells(page, title):
    table = page.get_by_role("group", name=f"Table: {title}").first
    return table.evaluate(
        "(box) => [...box.querySelector('tbody').rows].map((r) => [...r.cells].map((c) => c.innerText))"  # noqa: E501
    )


def test_sections_come_in_order_with_the_librarys_tables(full, visit):
    result, path = full
    page = visit(path)
    assert page.inner_text("h1") == wording.rule_with_interval(result)
    assert cutpoint_wording.evidence(result) in page.inner_text(".verdict.supported")
    assert page.locator("h2").all_inner_texts() == [
        "Figures",
        "The 2\N{MULTIPLICATION SIGN}2 table",
        "Performance",
        "Is it worth using?",
        "Calibration",
        "Methods side by side",
        "Subgroups",
        "Grey zone",
        "Other cuts",
        "Try other cuts",
        "Account of rows",
        "Methods paragraph",
    ]
    assert cells(page, "The 2") == cutpoint_wording.confusion_table(result).rows
    assert cells(page, "Performance") == cutpoint_wording.metrics_table(result).rows
    assert cells(page, "Methods") == cutpoint_wording.rules_table("", result.beside()[0]).rows
    assert cells(page, "Account") == [
        ["Read", "160"],
        ["Left out: missing value", "1"],
        ["Used", "159"],
        ["Of those used, pooled below a detection limit", str(result.rows.below_limit)],
    ]


def test_ids_are_unique_and_each_figure_refers_only_to_its_own(full, visit):
    page = visit(full[1])
    ids = page.eval_on_selector_all("[id]", "(all) => all.map((one) => one.id)")
    assert len(ids) == len(set(ids))
    found = page.eval_on_selector_all(
        "figure svg",
        r"""(all) => all.flatMap((svg) => [...svg.outerHTML.matchAll(/(?:url\(|href=")#([^)"]+)/g)]
            .map((match) => svg.getElementById(match[1]) !== null))""",
    )
    assert found
    assert all(found)


def test_figures_download_from_the_keyboard(full, visit):
    page = visit(full[1])
    assert page.locator("a[download][href]").count() == page.locator("figure").count() == 9
    saved = []
    for name in ("roc.svg", "roc.png"):
        with page.expect_download() as download:
            page.get_by_label(f"Download {name}").press("Enter")
        assert download.value.suggested_filename == name
        saved.append(download.value.path().read_bytes())
    assert "Sensitivity" in "".join(ElementTree.fromstring(saved[0]).itertext())
    pixels = imread(io.BytesIO(saved[1]))
    inches = float(ElementTree.fromstring(saved[0]).get("width").removesuffix("pt")) / 72
    assert pixels.shape[1] == round(300 * inches)
    assert Image.open(io.BytesIO(saved[1])).info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert pixels[..., :3].std() > 0.05


def test_the_methods_paragraph_is_copied_with_its_references(full, visit):
    page = visit(full[1])
    page.get_by_role("button", name="Copy the text").press("Enter")
    assert page.get_by_role("button", name="Copied").is_visible()
    copied = page.evaluate("getSelection().toString()")
    assert copied.startswith("We assessed level")
    assert "BMJ 2015;351:h5527" in copied


def test_a_phone_scrolls_only_wide_tables_and_the_keyboard_reaches_them(full, visit):
    page = visit(full[1], viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.wait_for_selector("[aria-label='Table: Methods side by side'][tabindex='0']")


def test_it_prints_without_buttons(full, visit):
    page = visit(full[1])
    page.emulate_media(media="print")
    assert page.locator("button:visible").count() == 0
    assert page.locator("figure svg:visible").count() == 9
    assert 3 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 13


def test_it_reads_without_scripts(full, visit):
    page = visit(full[1], java_script_enabled=False)
    assert page.is_visible("#sliders-absent")
    assert page.locator("button:visible, input:visible").count() == 0
    assert page.locator("figure svg:visible").count() == 9


NAMES = ['<b> id="a" &amp;', "</script><!--", "$a^$ 血清", "{{x}} {x} [/x] url(#a)"]


def test_names_stay_text_in_a_cutpoint_report(visit, tmp_path):
    feature, outcome, positive, negative = NAMES
    y = np.tile([positive, negative], 20)
    data = {feature: np.arange(40) + 30.0 * (y == positive), outcome: y}
    result = bc.cutpoint(feature, outcome, data=data, positive=positive, n_resamples=0)
    result.report(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.title() == f"Cutpoint report: {feature} as a marker of {outcome}"
    assert page.inner_text("h1") == page.inner_text("#slider-rule") == str(result.rule)
    assert page.locator("b").count() == 0
    drawn = page.text_content("#figure-densities svg")
    assert all(name in drawn for name in (feature, positive, negative))


def test_names_stay_text_in_a_boundary_report(visit, tmp_path):
    first, second, *labels = NAMES
    X, y = bc.Mixture([[2, 0], [0, 2]], 1, labels).sample(30, rng=0)
    result = bc.fit_boundary({first: X[:, 0], second: X[:, 1]}, y, method="lda")
    result.report(tmp_path / "r.html")
    page = visit(tmp_path / "r.html", viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(name in page.text_content("figure svg") for name in NAMES)
    assert page.locator("b").count() == 0
    found = result.validation
    assert [row[:3] for row in cells(page, "Performance")] == [
        [label, *map(str, row)] for label, row in zip(found.classes, found.confusion, strict=True)
    ]


@pytest.mark.parametrize("case", ["constant", "zero-iqr", "adjacent-floats", "two-crossings"])
def test_hard_cases_open_cleanly(visit, cases, tmp_path, case):
    result = bc.cutpoint("#1", "#2", data=cases / f"{case}.csv", positive="R", n_resamples=40)
    result.report(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.inner_text("h1") == result.summary().headline
    assert page.inner_text("#slider-rule") == str(result.rule)
    assert page.is_visible(".verdict.supported") == result.separates
