"""A file's first rows, and how the reader understands each column."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from cyclopts import App, Parameter

from bayescut.cli.options import InputPath, take_file, with_flags
from bayescut.core.errors import InputError, listing
from bayescut.core.summary import counted, printable
from bayescut.io.columns import Column, cell_name, trimmed
from bayescut.io.datatable import DataTable
from bayescut.io.labels import read_labels
from bayescut.io.numbers import read_numbers
from bayescut.io.options import File
from bayescut.io.tables import open_table

_FIRST_ROWS = 5
_TYPED_ROWS = 100_000  # a column's numbers are described from so many, and its labels from all
_MOST_LABELS = 50
_LONGEST = 200  # characters of a name or a label, which the address has to hold
_FIRST_COLUMNS, _LAST_COLUMNS = 200, 50


def look(line: list[str]) -> dict[str, Any]:
    """Describe a file. The line has its name and reading options, as any command takes them."""
    files: list[File] = []
    parser = App(default_parameter=Parameter(negative=()), result_action="return_value")

    @parser.default
    @with_flags({})
    def take(file: InputPath, /, **options: Any) -> None:
        files.append(take_file(options, file))

    parser(line, exit_on_error=False, print_error=False)
    return _table_described(open_table(files[0]))


def _table_described(table: DataTable) -> dict[str, Any]:
    width = len(table.names)
    shown = [i for i in range(width) if i < _FIRST_COLUMNS or i >= width - _LAST_COLUMNS]
    columns = [_described(table, index) for index in shown]
    rows = len(table.columns([0])[0]) if width else 0
    notes = [f"The names are in row {table.origin.first_row - 1}."] if table.laid_out else []
    if rows > _TYPED_ROWS:
        notes.append(f"The ranges are those of the first {_TYPED_ROWS:,} rows.")
    if len(shown) < width:
        notes.append(f"Only the first {_FIRST_COLUMNS} and last {_LAST_COLUMNS} are shown.")
    notes = [printable(note) for note in (*notes, *table.notes)]
    return {"rows": rows, "width": width, "columns": columns, "notes": notes}


def sheet_names(path: Path) -> list[str]:
    """Those of a workbook. Any other file has none."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(CalamineError), path.open("rb") as stream:
        if stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            stream.seek(0)
            return CalamineWorkbook.from_filelike(stream).sheet_names
    return []


def _described(table: DataTable, index: int) -> dict[str, Any]:
    [column] = table.columns([index])
    head = replace(column, cells=column.cells[:_TYPED_ROWS])
    labels = _labels(head)
    if labels and len(column) > len(head):
        labels = _labels(column)
    kind, values = _numbers(head)
    if labels and (kind == "text" or len(labels) <= 3 or column.value_labels):
        kind, values = counted(len(labels), "label"), ", ".join(list(labels)[:4])
        if len(labels) > 4:
            values += ", ..."
    value, name = _reference(table, index), _short(column.name, 120)
    return {
        "value": value,
        "name": f"{name} ({value})" if value == f"#{index + 1}" != name else name,
        "kind": kind,
        "values": _short(values, 70),
        "labels": labels,
        "first": [_short(column.text(row), 40) for row in range(min(len(column), _FIRST_ROWS))],
    }


def _reference(table: DataTable, index: int) -> str:
    """What a command calls a column: its name, or its position where that would not find it."""
    name = " ".join(table.name(index).split())
    with suppress(InputError):
        is_plain = name == printable(name) and not name.startswith("--") and len(name) <= _LONGEST
        if is_plain and table.index(name) == index:
            return name
    return f"#{index + 1}"


def _labels(column: Column) -> dict[str, int]:
    """The classes with their rows, if they are few."""
    with suppress(InputError):
        labels = read_labels(column)
        if len(labels.members) <= _MOST_LABELS:
            found = labels.classes(None)
            names = [" ".join(trimmed(cell_name(name)).split()) for name in found.names]
            if all(len(name) <= _LONGEST for name in names):
                return dict(zip(names, found.counts, strict=True))
    return {}


def _numbers(column: Column) -> tuple[str, str]:
    """What kind of column it is as a marker, and its values in a few words."""
    first = ", ".join(filter(None, map(column.text, range(min(len(column), 3)))))
    try:
        found = read_numbers(column)
    except InputError:  # dates, or a doubt about the decimal mark, which a run would explain
        return "text", f"{first}, ..."
    values = found.values[~np.isnan(found.values)]
    words = np.array([]) if found.text is None else np.flatnonzero(found.text)
    if len(words) > len(values) or not len(values):
        return ("text", f"{first}, ...") if len(words) else ("empty", "")
    text = f"{values.min():.6g} to {values.max():.6g}"
    if missing := len(column) - len(values) - len(words):
        text += f", {missing:,} missing"
    if len(words):
        return (
            "numbers and text",
            f"{text}, {listing(dict.fromkeys(map(column.text, words[:50])), 2)}",
        )
    return "numbers", text


def _short(text: str, most: int) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= most else text[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"
