from pathlib import Path

import numpy as np
import pytest

import bayescut as bc

WDBC = Path(__file__).parents[2] / "examples" / "wdbc.csv"


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs anything, or asks for another address."""
    contexts, faults = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()

        def requested(request):
            if request.url != path.as_uri():
                faults.append(request.url)

        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", requested)
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A result with every optional part, and its report."""
    rng = np.random.default_rng(0)
    ill = np.arange(160) % 5 < 2
    cells = [f"{v:.2f}" if v > 7 else "<7" for v in rng.normal(10 + 3 * ill, 2)]
    cells[3] = ""
    folder = tmp_path_factory.mktemp("private-folder")
    lines = [
        f"PATIENT-{row},{cell},{'ill' if is_ill else 'well'},{'FM'[row % 2]},WARD-{row % 7}"
        for row, (cell, is_ill) in enumerate(zip(cells, ill, strict=True))
    ]
    (folder / "study.csv").write_text("\n".join(["record_no,level,state,sex,ward_name", *lines]))
    options = {"by": "sex", "grey_zone": 0.9, "n_resamples": 200, "rng": 7}
    result = bc.cutpoint("level", "state", data=folder / "study.csv", positive="ill", **options)
    result.report(folder / "report.html")
    return result, folder / "report.html"


@pytest.fixture
def wdbc():
    return WDBC
