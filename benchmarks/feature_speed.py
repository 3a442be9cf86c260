"""Each feature through Python, the command line and the app, beside its fastest peer.

Python's time is that of the call and its printed summary, and its memory what is allocated beyond
the input. A command's time and memory are those of a new process. The app's times run from the
request, to a warm server that has read the file, to the page with the result, and then to the one
with every download. `features/table.py` lists the jobs, and `features/peers.py` their peers.
"""

import html
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import polars as pl
from numpy.testing import assert_allclose

from benchmarks.features.cohort import cohort, feature_names
from benchmarks.features.peers import warm_seconds
from benchmarks.features.table import FEATURES, PLAIN, RULE, Feature
from benchmarks.measure import command, peak_megabytes, print_table, timed
from tests.app_checks import Running, started

_SIZES, _USUAL, _MILLION = (50, 500, 5000), 500, 1_000_000
_cohort = cache(cohort)


def _printed(feature: Feature, table: pl.DataFrame) -> str:
    return str(feature.call(table))


def _named(feature: Feature, table: pl.DataFrame) -> pl.DataFrame:
    """The columns that a feature's line reads: all of them, if it names none."""
    words = {*feature.line.split(), *feature_names(table)}
    return table.select([name for name in table.columns if name in words] or table.columns)


def _by_peer(feature: Feature, tables: Sequence[pl.DataFrame]) -> list[float | None]:
    """The peer's seconds, once its answer is seen to agree."""
    if not feature.peer or not feature.peer.is_installed:
        return [None] * len(tables)
    with catch_warnings(action="ignore"):
        found = list(feature.peer.timed(tables))
    for table, (_, answer) in zip(tables, found, strict=True):
        if feature.answer:
            assert_allclose(feature.answer(table), answer, rtol=1e-6)
    return [own for own, _ in found]


def _pages(app: Running, query: list[tuple[str, str]]) -> Iterator[str]:
    """Each new state of a page, asked for as its script does, until no work is left."""
    stamp = None
    while stamp != "":
        page = app.http.get("", params=query, headers={"x-seen": stamp or ""}).text
        [stamp] = re.findall('data-waits-for="(.*?)"', page)
        yield page


def _by_app(app: Running, feature: Feature, files: dict[str, Path]) -> list[float]:
    query, flags = [("question", feature.question)], re.findall(r"--(\S+) ?([^-\s]*)", feature.line)
    for word, path in files.items():
        if word in feature.line:
            sent = app.http.post("uploads", params={"name": path.name}, content=path.read_bytes())
            query.append((word.lower(), sent.json()["token"]))
    list(_pages(app, query))
    query += [*((name, value or "1") for name, value in flags), ("run", "1")]
    start, times = time.perf_counter(), []
    for page in _pages(app, query):
        if 'id="headline"' in page:
            times.append(time.perf_counter() - start)
    # A control that the question lacks would be passed over in silence.
    assert times, re.findall('class="complaint.*?data-shape="(.+?)"', html.unescape(page))
    assert all(f"<span>--{name}" in page for name, _ in flags), feature.line
    return [times[0], times[-1]]


def _by_front_ends(feature: Feature, table: pl.DataFrame, app: Running | None) -> list[Any]:
    """The command's seconds and megabytes, and the app's two times."""
    if not app or not feature.line:
        return [None] * 4
    names = {"FILE": "rows.csv", "RULE": "rule.json", "OUT": "out.csv"}
    files = {word: app.temporary / name for word, name in names.items()}
    table.write_csv(files["FILE"])
    RULE.save(files["RULE"])
    found = command(*(files.get(word, word) for word in feature.line.split()), repeats=1)
    return [*found, *(_by_app(app, feature, files) if feature.question else [None] * 2)]


def _goals(feature: Feature, ours: float, theirs: float | None) -> Iterator[tuple[Any, ...]]:
    """Each goal on 500 rows, what was measured, and whether that meets it."""
    if theirs:
        least = feature.times_faster
        yield f"at least {least} times as fast as the peer", theirs / ours, theirs / ours >= least
    if most := feature.times_plain:
        ratio = ours / warm_seconds(partial(_printed, PLAIN), _cohort(_USUAL))
        yield f"at most {most} times the plain call", ratio, ratio <= most
    if most := feature.most_seconds:
        yield f"at most {most} s", ours, ours <= most


def _rows(
    name: str, sizes: Sequence[int], app: Running | None, goals: list[list[Any]]
) -> Iterator[list[Any]]:
    """A row for each size. The feature's goals are added to `goals`."""
    feature = FEATURES[name]
    sizes = sizes if feature.has_rows else [_USUAL]
    tables = [_named(feature, _cohort(rows, feature.features)) for rows in sizes]
    peer = feature.peer.name if feature.peer else "none"
    peer += " (agrees)" if feature.answer and feature.peer.is_installed else ""
    job = partial(_printed, feature)
    job(_named(feature, _cohort(_SIZES[0], feature.features)))  # loads its modules
    for rows, table, theirs in zip(sizes, tables, _by_peer(feature, tables), strict=True):
        ours, megabytes = warm_seconds(job, table), peak_megabytes(partial(job, table))
        if rows == _USUAL:
            goals += ([name, *goal] for goal in _goals(feature, ours, theirs))
        yield [
            *(name, rows if feature.has_rows else None, ours, megabytes),
            *(peer, theirs, theirs and theirs / ours, *_by_front_ends(feature, table, app)),
        ]


def _on_a_million(name: str) -> list[Any]:
    feature = FEATURES[name]
    table, theirs = _cohort(_MILLION, feature.features), None
    job = partial(_printed, feature, table)
    megabytes, ours = peak_megabytes(job), timed(job)[1]
    if feature.peer_has_million:
        theirs = timed(partial(feature.peer.once, table))[1]
    return [name, ours, megabytes, theirs, theirs and theirs / ours]


def run(quick: bool, names: Sequence[str] = tuple(FEATURES)) -> None:
    """A quick run has 500 rows through Python alone."""
    sizes, goals = [_USUAL] if quick else _SIZES, []
    header = ["feature", "rows", "Python", "its MB", "peer", "its time", "times faster"]
    header += ["command", "its MB", "app", "with its files"]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        app = None if quick else stack.enter_context(started(folder))
        rows = (row for name in names for row in _rows(name, sizes, app, goals))
        print_table("Seconds to the summary", header, rows)
    print_table("The goals, on 500 rows", ["feature", "goal", "measured", "met"], goals)
    if not quick:
        scaled = (name for name in names if FEATURES[name].has_rows and FEATURES[name].has_million)
        header = ["feature", "seconds", "MB beyond the input", "peer", "times faster"]
        print_table("A million rows, through Python", header, map(_on_a_million, scaled))
