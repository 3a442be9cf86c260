"""The examples of the README and the docs run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import bayescut as bc
import bayescut.sklearn

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
README = PAGES[0].read_text(encoding="utf-8")
QUESTIONS = [ROOT / name for name in re.findall(r"\? \|.*\((docs/.*\.md)\) \|", README)]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def commands(code):
    lines = code.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("bayescut ")]


def assert_excerpt(shown, printed):
    """A page shows what its last example printed. Three dots stand for lines left out."""
    for part in re.split(r"^\.\.\.$", shown, flags=re.MULTILINE):
        assert part.strip() in printed
        printed = printed.split(part.strip(), 1)[1] if part.strip() else printed


def has_examples(page):
    return any(kind == "python" or (kind == "sh" and commands(code)) for kind, code in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=name_of)
def test_examples_run(page, cli, capsys, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, printed = {}, ""
    for kind, code in blocks(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
            printed = capsys.readouterr().out
        for arguments in commands(code) if kind == "sh" else ():
            outcome = cli(*arguments)
            assert outcome.status == 0, outcome.err
            printed = outcome.out
        if kind == "console":
            assert_excerpt(code, printed)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", line.lower()).replace(" ", "-") for line in headings]
            assert anchor in slugs


@pytest.mark.parametrize("page", QUESTIONS, ids=name_of)
def test_a_question_opens_with_an_example_and_its_output(page):
    kinds = [kind for kind, _ in blocks(page)]
    in_a_browser = blocks(page)[0][1].startswith("bayescut app")
    assert in_a_browser or kinds[:2] in (["sh", "console"], ["python", "console"])


def test_the_reference_has_every_public_name():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [*bc.__all__, *(f"sklearn.{name}" for name in bayescut.sklearn.__all__)]
    assert [name for name in names if not re.search(rf":: bayescut\.{name}\b", text)] == []


def test_every_flag_that_the_manual_names_exists(cli):
    names = re.findall(r"^│ ([a-z-]+)  ", cli("--help").out, re.MULTILINE)
    flag = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
    known = {found for name in names for found in flag.findall(cli(name, "--help").out)}
    named = {found for page in PAGES for found in flag.findall(page.read_text(encoding="utf-8"))}
    assert named - known == {"--host", "--quick"}  # of Dask, and of the benchmarks
