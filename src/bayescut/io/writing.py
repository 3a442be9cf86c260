"""Writing a table for a spreadsheet or another program."""

import datetime as dt
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np
import polars as pl

from bayescut.core.blocks import IN_MEMORY
from bayescut.core.errors import InputError
from bayescut.core.output import whole_file
from bayescut.core.progress import track
from bayescut.core.types import FilePath
from bayescut.io.columns import cell_name, evaluated, is_null, same_length
from bayescut.io.datatable import DataTable
from bayescut.io.tables import open_table, unique_names

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")

_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
# Signed numbers in any spelling, and signs alone ("-", "++"), can call nothing.
_HARMLESS = r"(?i)^ *(?:[+-](?:[\d.,:' \u{a0}\u{202f}]*(?:e[+-]?\d+)?%?|inf|infinity)|[+-]+) *$"
_ERROR_CELL = re.compile(r"#(?:N/A|NAME\?|[A-Z/0_]+!)")
_CLOCK = "%H:%M:%S%.f"


def write_table(table: Any, path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Write a frame or a dict of columns, whole or not at all, and never over one of `inputs`.

    The suffix chooses CSV, TSV or Parquet. In the first two, text that a spreadsheet would take
    as a formula gets a leading apostrophe. A table read from a CSV file keeps its separator.
    """
    table = open_table(table)
    with whole_file(path, TABLE_SUFFIXES, inputs) as scratch:
        suffix = scratch.suffix.lower()
        if suffix == ".parquet":
            # polars hides the system's error, such as a full disk, inside one of its own.
            as_polars(table).write_parquet(packed := io.BytesIO())
            scratch.write_bytes(packed.getbuffer())
        else:
            kept = table.separator if table.separator in (";", "|") else ","
            with scratch.open("wb") as stream:
                for write in _writers(table, "\t" if suffix == ".tsv" else kept):
                    write(stream)


def text_blocks(table: DataTable, separator: str) -> Iterator[bytes]:
    """A table as UTF-8 text, a few rows at a time."""
    for write in _writers(table, separator):
        write(block := io.BytesIO())
        yield block.getvalue()


def _writers(table: DataTable, separator: str) -> Iterator[Callable[[IO[bytes]], object]]:
    """What writes the table's own names, even if they are empty or repeat, and then each block."""
    frame = as_polars(table, for_text=True)
    for name, dtype in frame.schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            raise InputError(f"Cannot write the column {name!r} ({dtype}) as text. Use .parquet.")
    frame.columns = list(map(str, range(frame.width)))  # polars takes a name like ^a$ for a pattern
    write = partial(pl.DataFrame.write_csv, separator=separator, include_header=False)
    names = _inert(pl.Series([name or None for name in table.names], dtype=pl.String))
    yield partial(write, names.to_frame().transpose(), include_bom=table.bom)
    plain = _plain_columns(frame)
    parts = list(frame.iter_slices(max(IN_MEMORY // frame.width, 1000)))
    for part in track(parts, len(parts), "Writing"):
        shown = [cells if cells.name in plain else _shown(cells) for cells in part]
        yield partial(write, pl.DataFrame(shown))


def _plain_columns(frame: pl.DataFrame) -> set[str]:
    """The columns of text in which each cell is a number, or starts with an ASCII letter or digit.

    These hold no formula, which comparisons show several times faster than a pattern does.
    """
    cells = pl.col(pl.String)
    is_letter = cells.is_between(pl.lit("A"), pl.lit("\x7f"))
    is_digit = cells.is_between(pl.lit("0"), pl.lit(":"))
    others = cells.filter(~is_letter & ~is_digit).cast(pl.Float64, strict=False).null_count()
    return {count.name for count in evaluated(frame, others) if not count.item()}


def _shown(cells: pl.Series) -> pl.Series:
    """A column in the form that a spreadsheet reads back as the same values."""
    if isinstance(cells.dtype, pl.Enum) and _inert(words := cells.dtype.categories).equals(words):
        return cells
    if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
        return _inert(cells)
    if cells.dtype == pl.Duration:
        return pl.Series(cells.name, list(map(_text, cells)), pl.String)
    if isinstance(cells.dtype, pl.Datetime):
        return cells.dt.to_string(f"%Y-%m-%d {_CLOCK}{'%:z' if cells.dtype.time_zone else ''}")
    return cells.dt.to_string(_CLOCK) if cells.dtype == pl.Time else cells


def _text(cell: Any) -> str | None:
    """A cell as text, with a duration in hours.

    >>> _text(dt.timedelta(hours=55, seconds=1.5)), _text(dt.timedelta(minutes=-30))
    ('55:00:01.500000', '-0:30:00')
    """
    if not isinstance(cell, dt.timedelta):
        return None if cell is None else cell_name(cell)
    hours, rest = divmod(abs(cell), dt.timedelta(hours=1))
    return f"{'-' if cell.days < 0 else ''}{hours}{str(rest).removeprefix('0')}"


def _inert(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String)
    signed = text.str.contains(_FORMULA).arg_true()
    signed = signed.filter(text.gather(signed).cast(pl.Float64, strict=False).is_null())
    risky = signed.filter(~text.gather(signed).str.contains(_HARMLESS))
    return text.clone().scatter(risky, "'" + text.gather(risky)) if len(risky) else text


def with_columns(table: DataTable, new: Mapping[str, Any]) -> DataTable:
    """The table with more columns, whose fractions get the decimal mark of its file.

    An Enum among them stands for plain text.
    """
    added = [_series(cells) for cells in new.values()]
    if table.separator and table.origin.mark == ",":
        added = [
            c.cast(pl.String).str.replace(r"\.", ",") if c.dtype.is_float() else c for c in added
        ]
    old = [column.cells for column in table.columns(range(len(table.names)))]
    coded = [i for i, cells in enumerate(added, len(old)) if cells.dtype == pl.Enum]
    return replace(table, names=[*table.names, *new], frame=old + added, coded=coded)


def as_polars(table: DataTable, for_text: bool = False) -> pl.DataFrame:
    """The table as a polars frame, in which a repeated name gets its position.

    A spreadsheet's error among numbers becomes NaN, unless the frame is `for_text`.
    """
    indices = range(len(table.names))
    names = unique_names(table.names, indices)
    columns = table.columns(indices)
    same_length(*columns)
    series = [_series(column.cells, for_text) for column in columns]
    for index in () if for_text else table.coded:
        series[index] = series[index].cast(pl.String)
    return pl.DataFrame([cells.alias(name) for cells, name in zip(series, names, strict=True)])


def _series(cells: Any, for_text: bool = False) -> pl.Series:
    if isinstance(cells, pl.Series):
        return cells
    if isinstance(cells, np.ndarray) and cells.dtype != object:
        if cells.dtype in ("M8[s]", "m8[s]"):  # pandas has whole seconds, and polars has not
            cells = cells.astype(f"{cells.dtype.kind}8[ms]")
        return pl.Series(cells, nan_to_null=True)
    items = (cell.item() if isinstance(cell, np.generic) else cell for cell in cells.tolist())
    plain = [None if is_null(cell) else cell for cell in items]
    return _of_objects(plain if for_text else _without_errors(plain))


def _without_errors(cells: list[Any]) -> list[Any]:
    """Keep a column's type where its only text is errors such as #DIV/0!."""
    words = (cell for cell in cells if isinstance(cell, str))
    kinds = set(map(type, cells)) - {str, type(None)}
    if not kinds or not all(map(_ERROR_CELL.fullmatch, words)):
        return cells
    blank = math.nan if kinds <= {int, float} else None
    return [blank if isinstance(cell, str) else cell for cell in cells]


def _of_objects(cells: Sequence[Any]) -> pl.Series:
    """One type for cells that may have several, as in a workbook, where every number is a float."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        whole = all(cell is None or (cell % 1 == 0 and abs(cell) < 2**63) for cell in cells)
        return pl.Series(cells, dtype=pl.Int64 if whole else pl.Float64, strict=False)
    if kinds == {dt.date, dt.datetime}:  # a workbook gives midnight as a date
        return pl.Series(
            [dt.datetime.combine(c, dt.time()) if type(c) is dt.date else c for c in cells]
        )
    if len(kinds) == 1 and kinds <= {bool, str, dt.date, dt.datetime, dt.time, dt.timedelta}:
        return pl.Series(cells)
    return pl.Series(list(map(_text, cells)), dtype=pl.String)
