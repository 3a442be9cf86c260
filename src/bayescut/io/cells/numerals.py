"""Text as numbers, in the spellings that people use, with their detection limits."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from bayescut.core.errors import InputError
from bayescut.core.types import Bools, Floats
from bayescut.io.columns import MISSING, Column, evaluated
from bayescut.io.marks import assumed_mark, read_decimals
from bayescut.io.records import Numbers

_NO_NUMBER = MISSING | {"none", "-", "--", "---", "\u2014"}
_SIGNS = {
    **dict.fromkeys("\u2212\u2010\u2011\u2013", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f", " "),
    **dict.fromkeys("\0\ufeff\u200b", ""),
    **{chr(0xFEE0 + ord(sign)): sign for sign in "0123456789+-.,<>=%"},  # full width
    **{"\u2264": "<=", "\u2265": ">=", "\u2019": "'", "\u221e": "inf"},
}


def read_text(
    column: Column, cells: Any, rows: Bools | None, typed: Floats | None = None
) -> Numbers:
    """Read a column's text. `typed` has the cells that were numbers already, and NaN elsewhere."""
    text = pl.Series(cells, dtype=pl.String)
    column, mark = assumed_mark(column, text, typed)
    if typed is not None or mark is None:
        return _spelled(column, text, rows, typed)
    plain = plain_numbers(text, mark)
    if plain.null_count() == text.null_count():
        return Numbers(plain.to_numpy())
    # A few cells such as NA or <0.01 are read apart, unless they bear on the others' meaning.
    where = (plain.is_null() & text.is_not_null()).arg_true().to_numpy()
    odd = text.gather(where)
    if odd.str.contains("[,%\uff0c\uff05]" if mark == "." else ",.*,|[%\uff05\uff0e]").any():
        return _spelled(column, text, rows, None)
    part = replace(column, cells=odd, origin=replace(column.origin, order=where))
    found = _spelled(part, odd, None if rows is None else rows[where], None)
    numbers, unread = plain.to_numpy(), _put(np.zeros(len(text), bool), where, found.text)
    values, low, high = (_put(numbers, where, own) for own in (found.values, found.low, found.high))
    return Numbers(values, low, high, unread, found.notes)


def plain_numbers(text: pl.Series, mark: str) -> pl.Series:
    """The cells that are plain numbers with this decimal mark, and null for the others."""
    cells = pl.first() if mark == "." else pl.first().str.replace(",", ".", literal=True)
    return evaluated(text.to_frame(), cells.cast(pl.Float64, strict=False)).to_series()


def _put(whole: Any, where: Any, part: Any) -> Any:
    """A copy of an array with `part` in the places `where`, or None if there is no such part."""
    if part is None:
        return None
    whole = whole.copy()
    whole[where] = part
    return whole


def _spelled(column: Column, text: pl.Series, rows: Bools | None, typed: Floats | None) -> Numbers:
    text = _tidy(column, text, rows)
    below, above = (text.str.starts_with(sign).fill_null(False).to_numpy() for sign in "<>")
    has_limits = below.any() or above.any()
    digits = text.str.replace(r"^[<>]=?\s*", "") if has_limits else text
    percent = text.str.ends_with("%").fill_null(False).to_numpy()
    if percent.any():
        digits = digits.str.strip_suffix("%").str.strip_chars_end()
    values, notes = read_decimals(column, digits)
    if typed is not None:
        np.copyto(values, typed, where=np.isnan(values) & (True if rows is None else rows))
    is_number = ~np.isnan(values)
    if (signed := percent & is_number).any():
        if (bare := is_number & ~percent & (values != 0)).any():
            raise InputError(
                f"{column.name!r} has a percent sign in some cells only: {column.quote(signed)}, "
                f"{column.quote(bare)}. Write all of them with the sign, or all without."
            )
        notes += (f"{column.name!r} is in percent: 45% was read as 45.",)
    unread = text.is_not_null().to_numpy() & ~is_number
    found = Numbers(values, text=unread if unread.any() else None, notes=notes)
    if has_limits:
        closed = text.str.contains("=", literal=True).fill_null(False).to_numpy()
        below, above = below & is_number, above & is_number
        found.low, found.high = np.where(below, -np.inf, values), np.where(above, np.inf, values)
        np.nextafter(values, -np.inf, out=found.high, where=below & ~closed)
        np.nextafter(values, np.inf, out=found.low, where=above & ~closed)
    return found


def _tidy(column: Column, text: pl.Series, rows: Bools | None) -> pl.Series:
    """Trim the cells, give each sign one spelling, and blank what is missing or not wanted."""
    if text.str.contains(r"[^\x01-\x7f]").any():
        text = text.str.replace_many(list(_SIGNS), list(_SIGNS.values()))
    text = text.str.strip_chars()
    declared = column.origin.file.missing if column.origin.file else ()
    words = [*_NO_NUMBER, *(str(word).strip().lower() for word in declared)]
    blank = text.str.to_lowercase().is_in(words).fill_null(False)
    if rows is not None:
        blank |= pl.Series(~rows)
    return text.set(blank, None) if blank.any() else text
