"""A column of times since the start of follow-up, which dates are not."""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np

from bayescut.core.errors import InputError
from bayescut.core.types import Bools
from bayescut.io.columns import Column, is_null, is_polars_series
from bayescut.io.numbers import read_numbers
from bayescut.io.records import Numbers

_DATE_TYPE = re.compile(r"date|timestamp|period", re.I)
_DATE = re.compile(r"\d{1,4}([-/. ])(\d{1,2}|[a-z]{3,9})\1\d{1,4}|\d{1,2}[a-z]{3}\d{2,4}", re.I)


def read_durations(column: Column, rows: Bools | None = None) -> Numbers:
    """Times as numbers. A column of time differences is read in days, and dates are refused."""
    if _DATE_TYPE.search(str(column.cells.dtype)):
        raise _dates(column, f"its type is {column.cells.dtype}")
    if (days := _in_days(column)) is not None:
        return replace(days, notes=(f"{column.name!r} was read in days.",))
    found = read_numbers(column, rows)
    if found.text is not None and _DATE.match(column.text(found.text.argmax())):
        raise _dates(column, column.quote(found.text))
    present = ~np.isnan(found.values)
    if present.any() and _are_packed_dates(found.values[present]):
        raise _dates(column, column.quote(present))
    return found


def _in_days(column: Column) -> Numbers | None:
    cells = column.cells
    if is_polars_series(cells):
        cells = cells.to_numpy() if str(cells.dtype).startswith("Duration") else np.empty(0)
    if cells.dtype == object and isinstance(next(iter(cells), None), timedelta):
        cells = np.array([None if is_null(cell) else cell for cell in cells], "timedelta64[us]")
    if cells.dtype.kind != "m":
        return None
    return Numbers(np.asarray(cells) / np.timedelta64(1, "D"))


def _are_packed_dates(values: np.ndarray) -> bool:
    """Whether every number reads as year, month and day, as 20240131 does."""
    if not 19000101 <= values.min() <= values.max() <= 21001231:
        return False
    months, days = np.divmod(values % 10_000, 100)
    return bool(np.all((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)))


def _dates(column: Column, evidence: str) -> InputError:
    return InputError(
        f"{column.name!r} holds dates ({evidence}), but must hold durations. Subtract the date on "
        "which each row's follow-up began, and give the difference in days, months or years."
    )
