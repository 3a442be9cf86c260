"""Build the manual as a site: `sphinx-build -W -c docs . site`, in the project's folder.

The source is the project's folder and not `docs`, so that the same relative links work on the site
and in a clone. The README is the home page, and its tables are the site's contents.
"""

import re
import shutil
from pathlib import Path

import bayescut

project = "bayescut"
release = bayescut.__version__
copyright = "The bayescut developers"

extensions = [
    "cyclopts.sphinx_ext",
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "examples/README.md"]
exclude_patterns = [".*", "site"]
myst_heading_anchors = 3
smartquotes = False  # it would turn the two hyphens of a flag into a dash

default_role = "code"
add_module_names = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
numpydoc_show_class_members = numpydoc_class_members_toctree = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"bayescut {release}"
html_show_sourcelink = html_copy_source = False
html_static_path = html_css_files = ["site.css"]


def contents(readme: str) -> str:
    """A part of the sidebar for each table of the README whose last column is "Page"."""
    parts = []
    for section in re.split(r"^#+ ", readme, flags=re.MULTILINE):
        if "| Page |\n" in section:
            pages = re.findall(r"\[([^]]+)\]\(([^)]+)\.md\) \|$", section, re.MULTILINE)
            entries = "\n".join(f"{title} <{path}>" for title, path in pages)
            caption = section.splitlines()[0]
            parts.append(f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n")
    return "".join(parts)


def prepare(app, name: str, source: list[str]) -> None:
    if name == root_doc:
        source[0] += contents(source[0])
    # Output is plain text. As "console", a line that starts with % would be taken for a command.
    source[0] = source[0].replace("```console", "```text")


def add_index(app, failure: Exception | None) -> None:
    if failure is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app) -> None:
    app.connect("source-read", prepare)
    app.connect("build-finished", add_index)
