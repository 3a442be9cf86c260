"""Many features at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from bayescut.core.blocks import IN_MEMORY, blocks
from bayescut.core.errors import InputError, listing
from bayescut.core.types import Bools
from bayescut.io.cells.grades import own_grades, read_grades
from bayescut.io.cells.pooling import pool
from bayescut.io.columns import Column, as_array, is_pandas
from bayescut.io.datatable import DataTable
from bayescut.io.distinct import texts
from bayescut.io.margins import without_margins
from bayescut.io.marks import need_a_closer_look
from bayescut.io.numbers import read_numbers, widen
from bayescut.io.options import both_spellings
from bayescut.io.records import Limits, Matrix, Numbers
from bayescut.io.tables import array_table, is_table, open_table, unique_names

_MOST_NOTES = 5
_TEXT_TYPES = ("String", "Categorical", "Enum")


def load_matrix(
    data: Any,
    *,
    columns: Sequence[str] | None = None,
    exclude: Iterable[Any] = (),
    in_rows: bool = False,
    rows: Any = None,
) -> Matrix:
    """The numeric columns of a 2-D array, a frame or a file, and why each other one is skipped.

    With `in_rows`, each row is a feature, named in the first column, and each column a sample.
    Text and detection limits count only inside `rows`, a mask such as an outcome's `used`.
    """
    exclude = list(exclude)
    if not (isinstance(data, str) or is_table(data)):
        data = as_array(data) if isinstance(data, Iterable) else np.asarray(data)
        data = data.T if in_rows else data
        if data.ndim == 2 and data.dtype.kind in "biuf" and columns is None and not exclude:
            values = data if data.dtype == np.float32 else widen(data)
            return Matrix(values, tuple(f"x{i + 1}" for i in range(values.shape[1])))
        data, in_rows = array_table(data), False
    table = open_table(data, [*exclude, *(columns or ())[:5]])
    indices, skipped = feature_columns(table, columns, exclude, in_rows)
    if not indices:
        raise InputError(f"There are no features in {table.origin.file or 'the table'}.")
    matrix = (_from_rows if in_rows else _from_columns)(table, indices, rows)
    skipped |= matrix.skipped
    return replace(matrix, skipped=skipped, source=table.source, notes=table.notes + matrix.notes)


def feature_columns(
    table: DataTable, columns: Sequence[str] | None, exclude: Iterable[Any], in_rows: bool
) -> tuple[list[int], dict[str, str]]:
    """The positions of the columns to read, and why any that was not excluded is left out."""
    left_out = {table.index(name) for name in exclude}
    chosen = range(len(table.names)) if columns is None else map(table.index, columns)
    indices = [i for i in dict.fromkeys(chosen) if i not in left_out]
    return without_margins(table, indices) if columns is None and not in_rows else (indices, {})


def _plain_block(table: DataTable, indices: Sequence[int]) -> tuple[list[int], Any]:
    """The columns that hold nothing but plain numbers, converted together, and their positions."""
    file = table.origin.file
    is_coded = table.value_labels or (file and (file.missing or file.limits))
    if isinstance(table.frame, list) or is_coded:
        return [], None
    if is_pandas(table.frame):
        dtypes = table.frame.dtypes.tolist()
        numeric = [i for i in indices if isinstance(dtypes[i], np.dtype)]
        single = [i for i in numeric if dtypes[i] == np.float32]
        exact = [i for i in numeric if dtypes[i].kind in "biu" or dtypes[i] == np.float64]
        # Single precision cannot share an array with other numbers until it has been widened.
        plain = max(exact, single, key=len)
        part = table.frame if plain == list(range(len(dtypes))) else table.frame.iloc[:, plain]
        return plain, part.to_numpy(np.float32 if plain is single else np.float64)
    import polars as pl

    frame = table.polars(indices)
    if table.separator and table.origin.mark == ".":
        return _plain_text(frame, indices)
    single = [p for p, dtype in enumerate(frame.dtypes) if dtype == pl.Float32]
    exact = [p for p, dtype in enumerate(frame.dtypes) if dtype == pl.Float64 or dtype.is_integer()]
    places = max(exact, single, key=len)
    part = frame[:, places]
    if not set(part.dtypes) <= {pl.Float32, pl.Float64}:
        part = part.cast(pl.Float64)
    return [indices[p] for p in places], part.to_numpy()


def _plain_text(frame: Any, indices: Sequence[int]) -> tuple[list[int], Any]:
    import polars as pl

    from bayescut.io.cells.numerals import plain_numbers

    values = np.empty((frame.width, frame.height))
    plain: list[int] = []
    series = frame.get_columns()
    for some in blocks(frame.width, frame.height, IN_MEMORY):
        text = pl.concat(series[some], rechunk=True)
        numbers = plain_numbers(text, ".")
        unread = (numbers.is_null() & (text != "NA")).fill_null(False).to_numpy()
        block = numbers.to_numpy().reshape(-1, frame.height)
        good = np.flatnonzero(~unread.reshape(block.shape).any(axis=1) & ~need_a_closer_look(block))
        values[len(plain) : len(plain) + len(good)] = block[good]
        plain += [indices[some.start + place] for place in good.tolist()]
    return plain, values[: len(plain)].T


def _others(table: DataTable, indices: Sequence[int], plain: list[int]) -> dict[int, Column]:
    done = set(plain)
    rest = [i for i in indices if i not in done]
    return {i: replace(c, is_private=True) for i, c in zip(rest, table.columns(rest), strict=True)}


def _joined(
    plain: list[int], block: Any, others: dict[int, Any], indices: Sequence[int]
) -> tuple[list[int], Any]:
    """The block and the columns that were typed one by one, in the table's order."""
    if plain and not others:
        return plain, block
    columns = dict(zip(plain, widen(block).T, strict=True)) | others if plain else others
    if len(lengths := set(map(len, columns.values()))) > 1:
        raise InputError(f"The columns must have the same number of rows, not {listing(lengths)}.")
    order = [i for i in indices if i in columns]
    return order, np.array([columns[i] for i in order]).T


def _from_columns(table: DataTable, indices: Sequence[int], rows: Any) -> Matrix:
    plain, block = _plain_block(table, indices)
    names = dict(zip(indices, unique_names([table.name(i) for i in indices], indices), strict=True))
    others, skipped, limits, notes, length = {}, {}, {}, list[str](), 0
    grades = {}
    for index, column in _others(table, indices, plain).items():
        name, length = names[index], len(column)
        used = rows if rows is not None and len(rows) == length else np.ones(length, bool)
        try:
            numbers = read_feature(column, used)
            if numbers.text is not None:
                mixed = f"text among its numbers, first in {column.quote(numbers.text)}"
                skipped[name] = "text" if np.isnan(numbers.values).all() else mixed
                continue
            values = numbers.values
            if numbers.low is not None and numbers.high is not None:
                low, high = np.where(used, [numbers.low, numbers.high], np.nan)
                values, limits[name] = pool(name, values, low, high)
            others[index] = values
            if numbers.grades:
                grades[name] = numbers.grades
            else:
                notes += numbers.notes
        except InputError as error:
            skipped[name] = error.spelled(both_spellings)
    order, values = _joined(plain, block, others, indices)
    values = values if order else np.empty((length, 0))
    if more := len(notes[_MOST_NOTES:]):
        notes[_MOST_NOTES:] = [f"Further notes on how numbers were read: {more:,}."]
    kept = tuple(names[i] for i in order)
    return Matrix(values, kept, skipped, limits, notes=tuple(notes), grades=grades)


def read_feature(column: Column, used: Bools | None) -> Numbers:
    """Among many columns, stated grades apply to those that hold such words and no others.

    A column that is neither is read in the way that leaves fewer cells to complain of.
    """
    file, own = column.origin.file, own_grades(column)
    numbers = read_grades(column, own, used) if own else read_numbers(column, used)
    if not (file and file.grades and (own or numbers.text is not None)):
        return numbers
    stated = read_grades(column, file.grades, used)
    return min(stated, numbers, key=lambda read: 0 if read.text is None else read.text.sum())


def _row_names(table: DataTable, indices: Sequence[int]) -> tuple[list[str], Sequence[int]]:
    """The names of features that come in rows, and the columns that are left."""
    if is_pandas(table.frame):
        index = table.frame.index
        numeric = table.frame.dtypes.iloc[indices[0]].kind in "biuf"
        if index.dtype.kind == "O" or (
            numeric and (index.name or type(index).__name__ != "RangeIndex")
        ):
            return [str(name) for name in index], indices
    if declared := [i for i in table.row_names if i in indices]:
        return texts(table.columns(declared)[0]), [i for i in indices if i not in declared]
    first, last = table.columns([indices[0]])[0], table.columns([indices[-1]])[0]
    if [str(c.cells.dtype).startswith(_TEXT_TYPES) for c in (first, last)] == [False, True]:
        return texts(last), indices[:-1]  # where pandas puts its index in a Parquet file
    return texts(first), indices[1:]


def names_and_samples(table: DataTable) -> tuple[list[str], list[int], tuple[str, ...]]:
    """The names of features that come in rows, the columns that are samples, and any note."""
    features, indices = _row_names(table, range(len(table.names)))
    unnamed = [i for i in indices if not table.names[i].strip()]  # as a trailing separator gives
    empty = {
        i for i, own in zip(unnamed, table.columns(unnamed), strict=True) if not any(texts(own))
    }
    indices = [i for i in indices if i not in empty]
    plain = _plain_block(table, indices)[0] if indices else []
    others = _others(table, indices, plain).items()
    samples = sorted([*plain, *(i for i, own in others if _is_sample(read_numbers(own)))])
    if not samples:
        raise InputError(f"There is no column of numbers in {table.origin.file or 'the table'}.")
    kept = set(samples)
    return features, samples, _no_samples([table.name(i) for i in indices if i not in kept])


def _no_samples(names: Sequence[str]) -> tuple[str, ...]:
    return (f"Columns that hold no sample: {listing(names)}.",) if names else ()


def _is_sample(numbers: Numbers) -> bool:
    """Whether a column has more numbers than text, as one of annotations has not."""
    text = 0 if numbers.text is None else np.count_nonzero(numbers.text)
    return bool(text < np.count_nonzero(~np.isnan(numbers.values)))


def _from_rows(table: DataTable, indices: Sequence[int], used: Any) -> Matrix:
    features, indices = _row_names(table, indices)
    names = unique_names(features, range(len(features)))
    plain, block = _plain_block(table, indices) if indices else ([], None)
    typed, words, annotations = {}, {}, []
    for index, column in _others(table, indices, plain).items():
        numbers = read_numbers(column)
        text: list[int] = [] if numbers.text is None else np.flatnonzero(numbers.text).tolist()
        if not _is_sample(numbers):
            annotations.append(column.name)
            continue
        typed[index] = numbers
        words[index] = dict.fromkeys(text, f"text among its numbers, for {column.name!r}")
    order, values = _joined(plain, block, {i: n.values for i, n in typed.items()}, indices)
    if not order:
        raise InputError(f"There is no column of numbers in {table.origin.file or 'the table'}.")
    used = np.ones(len(order), bool) if used is None else used
    reasons = {i: why for index in compress(order, used) for i, why in words.get(index, {}).items()}
    limits, refusals = _pool_rows(values, [typed.get(i) for i in order], used, names)
    reasons |= refusals
    if table.summary:
        reasons[table.summary[0]] = "a summary of the other rows"
    kept = [i for i in range(len(names)) if i not in reasons]
    return Matrix(
        values=(values[kept] if reasons else values).T,
        names=tuple(names[i] for i in kept),
        skipped={names[i]: reason for i, reason in sorted(reasons.items())},
        limits=limits,
        samples=tuple(table.name(i) for i in order),
        notes=_no_samples(annotations),
    )


def _pool_rows(
    values: Any, typed: Sequence[Numbers | None], used: Bools, names: Sequence[str]
) -> tuple[dict[str, Limits], dict[int, str]]:
    """Pool, in place, each row that has a detection limit. Return the limits, and the refusals."""
    limited = {place: n for place, n in enumerate(typed) if n and n.low is not None and used[place]}
    if not limited:
        return {}, {}
    low, high = (np.where(used, values, np.nan) for _ in range(2))
    for place, numbers in limited.items():
        low[:, place], high[:, place] = numbers.low, numbers.high
    limits, refusals = {}, {}
    for row in np.flatnonzero((low < high).any(axis=1)).tolist():
        try:
            values[row], limits[names[row]] = pool(names[row], values[row], low[row], high[row])
        except InputError as error:
            refusals[row] = str(error)
    return limits, refusals
