"""SPSS, Stata and SAS files: typed columns, with labels for some of their values."""

import codecs
import io
import math
import re
from decimal import ROUND_UP, Context
from typing import Any

import polars as pl

from bayescut.core.errors import InputError
from bayescut.io.columns import Origin
from bayescut.io.datatable import DataTable
from bayescut.io.formats.delimited import ASSUMED_ENCODING
from bayescut.io.formats.layout import check_size
from bayescut.io.options import File, file_option

_READERS = {
    "SPSS": "read_sav",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}
# The library decodes with iconv, which has other names than Python for these.
_ICONV_NAMES = {"mac-roman": "macintosh", "mac-latin2": "mac-centraleurope", "utf-8-sig": "utf-8"}
_SECONDS_IN_DAY = 86_400


def read_labelled(raw: bytes, file: File, kind: str) -> DataTable:
    """Read every column in the type and the precision that it was stored in."""
    # The library would read the description of a second data set as rows of the first.
    if kind == "SAS transport" and raw.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError(f"{file} holds several data sets. Export the one to use by itself.")
    frame, about = _read(raw, file, kind)
    check_size(frame.height, frame.width, file)
    columns = []
    for cells in frame:
        width = about.variable_storage_width[cells.name]
        if cells.dtype == pl.Float64 and about.readstat_variable_types[cells.name] == "float":
            cells = cells.cast(pl.Float32)
        elif cells.dtype == pl.Float64 and kind.startswith("SAS") and width < 8:
            cells = cells.replace({v: _untruncated(v, width) for v in cells.drop_nulls().unique()})
        columns.append(cells)
    frame = _with_durations(pl.DataFrame(columns), raw, file, kind)
    table = DataTable(frame.columns, frame, Origin(file, typed=False), about.variable_value_labels)
    # Stata began to write UTF-8 with release 118 of its format.
    is_old = kind == "Stata" and not re.match(rb"<stata_dta><header><release>(?!117)", raw)
    if is_old and not file.encoding:
        words = (cells for cells in frame if cells.dtype == pl.String)
        in_cells = any(cells.str.contains("[[:^ascii:]]").any() for cells in words)
        if in_cells or not f"{table.names}{table.value_labels}".isascii():
            table.notes = (ASSUMED_ENCODING,)
    return table


def _read(raw: bytes, file: File, kind: str, **options: Any) -> tuple[pl.DataFrame, Any]:
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(
            f'Reading {kind} files such as {file} needs an extra: pip install "bayescut[spss]".'
        ) from error
    if file.encoding:
        name = codecs.lookup(file.encoding).name
        options["encoding"] = _ICONV_NAMES.get(name, name.replace("_", "-"))
    read = getattr(pyreadstat, _READERS[kind])
    try:
        frame, about = read(io.BytesIO(raw), output_format="polars", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"Cannot read {file} as {kind} ({error}). Save it again. If its text is the cause, "
            "name its encoding, as in ",
            file_option("encoding", "cp1252"),
            ".",
        ) from error
    return frame, about


def _untruncated(value: float, width: int) -> float:
    """The shortest decimal that SAS stores as `value` when it keeps only `width` of 8 bytes.

    >>> _untruncated(0.6999998092651367, 4)
    0.7
    """
    if value.is_integer():
        return value
    lost = math.ulp(value) * 256 ** (8 - width)
    decimals = (float(Context(n, ROUND_UP).create_decimal(value)) for n in range(1, 16))
    return next((decimal for decimal in decimals if abs(decimal - value) < lost), value)


def _with_durations(frame: pl.DataFrame, raw: bytes, file: File, kind: str) -> pl.DataFrame:
    """Restore the days that the library drops from a time, as when 55:00 becomes 07:00."""
    times = [name for name, dtype in frame.schema.items() if dtype == pl.Time]
    if not times:
        return frame
    stored, _ = _read(raw, file, kind, usecols=times, disable_datetime_conversion=True)
    for cells in stored:
        seconds = cells.cast(pl.Float64) / (1000 if kind == "Stata" else 1)
        if not seconds.is_between(0, _SECONDS_IN_DAY, closed="left").all():
            whole = pl.lit((seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us")))
            # Stata has no durations: its times are moments since 1960 whose date is not shown.
            restored = pl.datetime(1960, 1, 1) + whole if kind == "Stata" else whole
            frame = frame.with_columns(restored.alias(cells.name))
    return frame
