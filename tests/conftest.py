import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from bayescut.cli.app import run

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference():
    """The publishers' data, which is kept outside the project."""
    folder = ROOT.parent / "shared" / "reference"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("BAYESCUT_REQUIRE_REFERENCE") else pytest.skip
        stop("the reference data is not in ../shared/reference")
    return folder


@pytest.fixture(scope="session")
def cases():
    """Small inputs, each of a kind that trips a well-known tool."""
    return ROOT / "tests" / "cases"


@pytest.fixture(scope="module")
def browser():
    """Chromium. It ends with each module, as `asyncio.run` cannot start while Playwright runs."""
    path = shutil.which("chromium")
    if not path:
        stop = pytest.fail if os.environ.get("BAYESCUT_REQUIRE_BROWSER") else pytest.skip
        stop("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        started = playwright.chromium.launch(executable_path=path, args=flags)
        yield started
        started.close()


@pytest.fixture(autouse=True)
def no_einsum_over_an_empty_axis(monkeypatch):
    """Such a sum should be zero, but NumPy reads unset memory for it, and at times gives NaN."""
    einsum = np.einsum

    def checked(*operands, **options):
        total = einsum(*operands, **options)
        assert not np.size(total) or all(np.size(own) for own in operands)
        return total

    monkeypatch.setattr(np, "einsum", checked)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
