"""A column's distinct cells, found without sorting its rows."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bayescut.core.errors import InputError
from bayescut.io.columns import Column, as_python, cell_name, is_polars_series, trimmed

Codes: TypeAlias = NDArray[np.signedinteger[Any]]


def distinct(column: Column) -> tuple[Codes, list[Any]]:
    """Each row's index into a list of Python values, in which None stands for a missing cell."""
    cells = column.cells
    try:
        if is_polars_series(cells):
            codes, found = _of_polars(cells)
        elif isinstance(cells.dtype, np.dtype) and (pair := _of_pair(np.asarray(cells))):
            codes, found = pair
        elif isinstance(cells, np.ndarray):
            codes, found = _of_array(cells)
        else:
            codes, uniques = cells.factorize()
            # A missing cell has the code -1. Only an array keeps single precision as it is.
            is_float = np.asarray(uniques).dtype.kind == "f"
            found = [None, *(np.asarray(uniques) if is_float else uniques.tolist())]
            codes += 1
    except TypeError as error:
        raise InputError(f"{column.name!r} must hold one label in each row ({error}).") from error
    # Identifiers may number a million, and most need no conversion.
    return codes, [cell if type(cell) in (int, str) else as_python(cell) for cell in found]


def texts(column: Column) -> list[str]:
    """Each row as text, for a column of names."""
    codes, cells = distinct(column)
    names = [trimmed(cell_name(cell)) for cell in cells]
    return [names[code] for code in codes.tolist()]


def _of_pair(cells: NDArray[Any]) -> tuple[Codes, list[Any]] | None:
    """The usual outcome, exactly two values, in a few passes over the rows."""
    if cells.dtype.kind == "b":
        return cells.view(np.int8), [False, True]
    is_text = cells.dtype == object and len(cells) and isinstance(cells[0], str)
    if not (is_text or (len(cells) and cells.dtype.kind in "iufUS")):
        return None
    with suppress(TypeError, ValueError):  # pandas' NA and arrays cannot be compared
        differs = cells != cells[0]
        second = cells[differs.argmax()]
        if is_text and isinstance(second, str):  # lists count a recurring object faster
            count = cells.compress(differs).tolist().count(second)
        else:
            count = 0 if is_text else np.count_nonzero(cells == second)
        if count == np.count_nonzero(differs) > 0:
            return differs.view(np.int8), [cells[0], second]
    return None


def _of_array(cells: NDArray[Any]) -> tuple[Codes, list[Any]]:
    if cells.dtype.kind in "iufMm":
        found = np.unique(cells)
        return found.searchsorted(cells), found.tolist() if found.dtype.kind in "iu" else list(
            found
        )
    items = cells.tolist()
    index = {cell: code for code, cell in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(index.__getitem__, items), np.intp, len(items)), list(index)


def _of_polars(cells: Any) -> tuple[Codes, list[Any]]:
    import polars as pl

    if cells.dtype.is_nested():
        raise TypeError(f"its type is {cells.dtype}")
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        is_exact = cells.dtype.is_float() or not cells.has_nulls()  # else NumPy gives floats
        return _of_array(cells.to_numpy() if is_exact else np.array(cells.to_list(), object))
    cells = cells.cast(pl.String)
    # Comparing with a few labels is five times faster than hashing. Some evenly spaced rows
    # usually hold every label, and the count of the rows that matched shows whether they did.
    found = cells.gather_every(len(cells) // 4096 + 1).drop_nulls().unique().to_list()
    if len(found) <= 8:
        found += [None] if cells.has_nulls() else []
        matches = [cells.is_null() if own is None else cells.eq_missing(own) for own in found]
        if sum(rows.sum() for rows in matches) == len(cells):
            codes = np.zeros(len(cells), np.int8)
            for code, rows in enumerate(matches[1:], start=1):
                codes += rows.to_numpy() * np.int8(code)
            return codes, found
    found = cells.drop_nulls().unique().to_list()
    physical = cells.cast(pl.Enum(found)).to_physical().cast(pl.Int32).fill_null(len(found))
    return physical.to_numpy(), [*found, None]
