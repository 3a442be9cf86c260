import pytest
from app_checks import started


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """`bayescut app`, running."""
    with started(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def tab(app, browser):
    """Open a path of the app. The test fails if a page logs anything, or asks another address."""
    contexts, faults = [], []

    def requested(request):
        if not request.url.startswith((app.root, "data:", "blob:")):
            faults.append(request.url)

    def open_page(path="", **options):
        contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", requested)
        page.goto(app.root + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
