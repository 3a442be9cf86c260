"""A process that runs command lines for the server. They talk in lines of JSON.

A task has a `line`, the `inputs` that it names, and a `folder` for what it writes. The last message
about it says whether this process is `reusable`.
"""

import gc
import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir
from importlib import import_module
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from cyclopts import CycloptsError

from bayescut.app.downloads import write_downloads
from bayescut.app.preview import look, sheet_names
from bayescut.cli.app import app
from bayescut.cli.options import typed_values
from bayescut.cli.printing import receiver
from bayescut.core.errors import Argument, InputError
from bayescut.core.progress import listener
from bayescut.core.state import off_screen
from bayescut.core.summary import Result, Table, printable

_MOST_TASKS = 200  # whatever a library leaks or caches ends with the process
_PROGRESS_SECONDS = 0.25
_HALF_A_PAGE = 54  # characters of a table that can stand beside a figure
_EXAMPLE = str(Path(__file__).parent / "examples" / "wdbc.csv")


def result_of(line: list[str]) -> Any:
    """Run a command line, and take the result that it would print."""
    results: list[Result] = []
    token = receiver.set(results.append)
    try:
        app(line, exit_on_error=False, print_error=False)
    finally:
        receiver.reset(token)
    return results.pop()


def _work(line: list[str], folder: Path) -> Iterator[dict[str, Any]]:
    if line[0] == "look":
        yield {"sheets": sheet_names(Path(line[1]))}  # also of a workbook that is then refused
        yield look(line[1:])
        return
    result = result_of(line)
    summary = result.summary()
    parts = [
        [[printable(cell) for cell in row] for row in (part.header, *part.rows)]
        if isinstance(part, Table)
        else printable(part)
        for part in summary.parts
    ]
    tables = [part.text() for part in summary.parts if isinstance(part, Table)]
    is_wide = any(len(row) > _HALF_A_PAGE for table in tables for row in table.split("\n"))
    headline = printable(summary.headline)
    yield {"headline": headline, "parts": parts, "is_wide": is_wide, "progress": None}
    yield from write_downloads(line[0], result, folder)


def _messages(line: list[str], inputs: Mapping[str, str], folder: str) -> Iterator[dict[str, Any]]:
    """The line runs beside its files, under their own names, as it would for their owner."""
    try:
        (beside := Path(folder, "inputs")).mkdir()
        for name, source in inputs.items():
            try:
                os.link(source, beside / name)
            except OSError:
                shutil.copyfile(source, beside / name)
        with chdir(beside), off_screen():
            yield from _work(line, Path(folder))
    except InputError as error:
        yield {"error": [_as_sent(part) for part in error.args]}
    except CycloptsError as error:
        yield {"error": [str(error)]}
    except MemoryError:
        yield {"error": ["There is not enough memory. Save only the rows and columns you need."]}
    except Exception as error:
        traceback.print_exc()
        yield {"error": [f"bayescut failed ({error!r:.200}). Its terminal has the details."]}


def _as_sent(part: str | Argument) -> str | dict[str, Any]:
    return {"name": part.name, "values": typed_values(part)} if isinstance(part, Argument) else part


def _progress(send: Callable[[Any], None]) -> Callable[[str, int, int], None]:
    """A full bar is taken away, since more work may follow that counts no steps."""
    last, is_shown = time.monotonic(), False

    def tell(description: str, done: int, total: int) -> None:
        nonlocal last, is_shown
        is_full = done >= total
        if is_shown if is_full else time.monotonic() - last > _PROGRESS_SECONDS:
            last, is_shown = time.monotonic(), not is_full
            send({"progress": None if is_full else [description, done, total]})

    return tell


def _warm_up() -> Iterator[Any]:
    """What a first analysis would wait for, in steps, between which a task can come."""
    yield look([_EXAMPLE])
    yield result_of(
        ["cut", _EXAMPLE, "--x=area", "--y=diagnosis", "--positive=benign", "--resamples=100"]
    ).summary()
    for module in ("matplotlib", "matplotlib.figure", "bayescut.display.report.cutpoint"):
        yield import_module(module)


def _read(source: IO[str], tasks: SimpleQueue[str], home: str) -> None:
    """The pipe closes only if the server was killed outright, and so could not delete its files."""
    for line in source:
        tasks.put(line)
    _abandon(home)


def _abandon(home: str) -> None:
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


def main(home: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move aside, so that no library can read a task or print into a message.
    source, sink = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    tasks: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_read, args=[source, tasks, home], daemon=True).start()

    def send(message: Any) -> None:
        try:
            print(json.dumps(message), file=sink, flush=True)
        except OSError:
            _abandon(home)

    send("ready")
    steps = _warm_up()
    for number in count(1):
        while tasks.empty() and next(steps, None) is not None:
            pass
        task, token = json.loads(tasks.get()), listener.set(_progress(send))
        for message in _messages(**task):
            send(message)
        listener.reset(token)
        send({"reusable": number < _MOST_TASKS})
        gc.collect()


if __name__ == "__main__":
    main(sys.argv[1])
