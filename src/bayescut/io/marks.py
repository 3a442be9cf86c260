"""The decimal mark of a number that is written as text.

Text that only one mark can read, such as 1,5 or 2.25, is read with that mark. Where a mark stands
before three digits, it may also separate thousands. In a column of numbers, `--decimal` then
decides, or else the other cells, or else the rest of the file, or else the column is refused.
A label or an option has no such context: there a point is decimal, and 1,234 stays text.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from bayescut.core.errors import InputError
from bayescut.core.types import Bools, Floats
from bayescut.io.columns import Column, evaluated
from bayescut.io.options import file_option

if TYPE_CHECKING:
    from polars import Series

# The numbers in which each mark can separate thousands. Commas may also mark Indian lakhs.
_GROUPED = {
    ",": r"^[+-]?[1-9](?:\d{0,2}(?:,\d{3})+|\d?(?:,\d\d)+,\d{3})(?:\.\d*)?$",
    ".": r"^[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?$",
}
_SPACED = r"^[+-]?[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d*)?$"
# A mark that cannot separate thousands: after a zero, or before other than three digits.
_DECIMAL = re.compile(r"\s*[<>]?-?(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))\s*")
_WHOLE = re.compile(r"([+-]?\d{1,30})(?:\.0*)?", re.ASCII)
_FRACTION = re.compile(r"[+-]?(?:\d*\.\d+(?:e[+-]?\d+)?|\d+e[+-]\d+)", re.ASCII | re.IGNORECASE)


def as_number(text: str) -> int | float | None:
    """The number that a label or an option spells, if it spells one.

    >>> [as_number(text) for text in ("1,00", "-99,9", "1.234", "1,234", "ill")]
    [1, -99.9, 1.234, None, None]
    """
    if "," in text and not re.match(_GROUPED[","], text):
        text = text.replace(",", ".")
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    if not _FRACTION.fullmatch(text):
        return None
    return int(number) if (number := float(text)).is_integer() else number


def file_mark(rows: Sequence[Sequence[str]], separator: str) -> str | None:
    """The mark that a text file's first rows show. Semicolons alone leave "1.234" open."""
    if separator == ",":
        return "."
    cells = islice(chain.from_iterable(rows), 20_000)
    marks = {found[1] or found[2] for found in map(_DECIMAL.fullmatch, cells) if found}
    if len(marks) == 1:
        return marks.pop()
    return None if marks or separator == ";" else "."


def assumed_mark(column: Column, text: "Series", typed: Floats | None) -> tuple[Column, str | None]:
    """The mark that reads a column's plain numbers without a closer look, if there is one.

    The column comes back without its file's mark if its own cells cast doubt on that.
    """
    origin, mark = column.origin, column.origin.mark
    if mark and not (origin.file and origin.file.decimal) and _may_be_thousands(text, mark, typed):
        return replace(column, origin=replace(origin, decimal=None)), None
    return column, None if mark == "," and _has_point(text) else mark


def _has_point(text: "Series") -> bool:
    import polars as pl

    return bool(evaluated(text.to_frame(), pl.first().str.contains(".", literal=True).any()).item())


def _may_be_thousands(text: "Series", mark: str, typed: Floats | None) -> bool:
    """Whether a column reads like 950, 980, 1.200, which outweighs what its file shows.

    Each mark then stands before three digits, and a number without one dwarfs those with one.
    """

    def numbers(cells: "Series") -> "Series":
        return cells.str.extract(r"([.,]?\d[\d.,]*)").drop_nulls()

    grouped = rf"^[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
    if not numbers(text.head(200)).str.contains(rf"{grouped}|^\d{{1,3}}$").all():
        return False  # as is usual, the first rows settle it
    is_marked = text.str.contains(mark, literal=True)
    marked = numbers(text.filter(is_marked))
    if marked.is_empty() or not marked.str.contains(grouped).all():
        return False
    bare = numbers(text.filter(~is_marked)).cast(float, strict=False).to_numpy()
    sizes = bare if typed is None else np.append(bare, np.abs(typed))
    large = sizes[(sizes >= 100) & (sizes != 999)]  # 999 is as likely a code
    if not len(large) or (bare >= 1000).any():
        return False
    return bool(large.max() >= 10 * np.median(_with_mark(marked, mark)))


def need_a_closer_look(block: Floats) -> Bools:
    """Which columns of numbers, shaped (columns, rows), may have been like 950 and 1.200."""
    top = np.fmax(np.fmax.reduce(block, axis=1), -np.fmin.reduce(block, axis=1))
    doubtful: Bools = (top >= 100) & (top < 1000) & (top == np.rint(top))
    some = block[doubtful]
    doubtful[doubtful] = (some > np.floor(some)).any(axis=1)
    return doubtful


def read_decimals(column: Column, digits: "Series") -> tuple[Floats, tuple[str, ...]]:
    """Read every cell with each decimal mark, and settle those that the two read differently."""
    if digits.str.contains_any([" ", "'"]).any():
        spaced = digits.str.contains(_SPACED).fill_null(False)
        digits = digits.str.replace_all("[ ']", "").zip_with(spaced, digits)
    point = _with_mark(digits, ".")
    if column.origin.mark == "." and not digits.str.contains(",", literal=True).any():
        return point, ()
    comma = _with_mark(digits, ",")
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    either = has_point & has_comma & (point != comma)
    only = {".": has_point & ~has_comma, ",": has_comma & ~has_point}
    mark = _column_mark(column, digits, only, either)
    chosen, other = (point, comma) if mark == "." else (comma, point)
    notes = tuple(
        f"In {column.name!r}, {digits[first]} was read as {chosen[first]:g}."
        for first in np.flatnonzero(either)[:1].tolist()
        if mark not in digits[first]
    )
    return np.where(np.isnan(chosen), other, chosen), notes


def _with_mark(digits: "Series", mark: str) -> Floats:
    """The numbers if `mark` is the decimal mark, and NaN for a cell that then makes no sense."""
    group = "," if mark == "." else "."
    if (has_group := digits.str.contains(group, literal=True)).any():
        misplaced = (has_group & ~digits.str.contains(_GROUPED[group])).fill_null(False)
        digits = digits.set(misplaced, None).str.replace_all(group, "", literal=True)
    if mark == ",":
        digits = digits.str.replace(",", ".", literal=True)
    return digits.cast(float, strict=False).to_numpy(writable=True)


def _column_mark(column: Column, digits: "Series", only: dict[str, Bools], either: Bools) -> str:
    """The mark of a column: `only` has the cells that need each, and `either` those in doubt."""
    if column.origin.file and column.origin.file.decimal:
        return column.origin.file.decimal
    shown = [mark for mark, cells in only.items() if cells.any()]
    if len(shown) == 2:
        problem = f"mixes decimal marks: {column.quote(only['.'])}, {column.quote(only[','])}"
    elif not either.any():
        return shown[0] if shown else "."
    else:
        doubtful = digits.filter(either)
        marks = [mark for mark in ".," if doubtful.str.contains(mark, literal=True).any()]
        if marks == (shown or [column.origin.decimal or ""]):
            return marks[0]
        # One slip of the hand, such as 1,5 among 1.234s, must not turn the rest into thousands.
        if shown and (
            only[shown[0]].sum() >= either.sum() or digits.str.contains(r"\..*[.,]|,.*[.,]").any()
        ):
            return shown[0]
        problem = f"is ambiguous: {column.quote(either)}, whose mark may be decimal or thousands"
    fault = f"{column.name!r} {problem}. To settle it, "
    if column.origin.file is None:
        raise InputError(fault, "convert the column to numbers.")
    comma, point = (file_option("decimal", mark) for mark in ",.")
    raise InputError(fault, "pass ", comma, " for decimal commas, or ", point, " for points.")
