"""One column of cells, and where it came from."""

import re
import unicodedata
from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.types import Bools
from bayescut.io.kinds import SURVIVAL
from bayescut.io.options import File, file_option

if TYPE_CHECKING:
    import polars as pl

# What means "missing" in any column, in lower case. Numbers have a few more.
MISSING = frozenset(
    {"", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "missing", "\\n"}
    | {"#n/a", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
    | {"#spill!", "#calc!", "#field!", "#connect!", "#blocked!", "#unknown!", "#busy!", "#python!"}
)
# Spaces of every kind, padding and the apostrophe that keeps a cell from being a formula.
_STRAY = re.compile(r"^[\s\0\ufeff\u200b]+|[\s\0\ufeff\u200b]+$|^'(?=[=+@-])")
_MANY_ROWS = 100_000


@dataclass(frozen=True)
class Origin:
    """What typing a cell, or naming it in a message, needs to know of its file.

    `decimal` is the mark that the rest of the file shows to be decimal, if it shows one.
    `typed` is false where every cell was read as text, so that "1" may stand for the number.
    `order` gives each row's place in the table, where the rows were put in another order.
    """

    file: File | None = None
    first_row: int = 1
    decimal: str | None = "."
    typed: bool = True
    order: Any = None

    @property
    def mark(self) -> str | None:
        """The decimal mark, if it is known without a look at the column."""
        return (self.file and self.file.decimal) or self.decimal

    def row(self, index: int) -> str:
        """Name a row as its owner sees it: a file's as a spreadsheet numbers it."""
        index = index if self.order is None else self.order[index]
        return f"position {index}" if self.file is None else f"row {index + self.first_row}"

    def remedy(self, name: str, value: object, otherwise: str = "") -> tuple[str | Argument, ...]:
        """The end of a sentence: the option that settles a file, or what to do without a file."""
        return ("pass ", file_option(name, value), ".") if self.file else (otherwise, ".")


NO_FILE = Origin()


@dataclass(eq=False)
class Column:
    """`cells` is a NumPy array, a polars series, or a pandas series with a dtype of its own.

    A column that the user did not name `is_private`: it may hold names, so no message quotes it.
    """

    name: str
    cells: Any
    origin: Origin = NO_FILE
    value_labels: Mapping[Any, str] | None = None
    is_private: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    def text(self, index: Any) -> str:
        """A cell as a message quotes it."""
        cell = as_python(getattr(self.cells, "iloc", self.cells)[int(index)])
        return cell_name(self.shown(cell)).strip()

    def quote(self, rows: Bools) -> str:
        """Point to the first of these rows, for a message."""
        first = int(rows.argmax())
        return self.origin.row(first) + ("" if self.is_private else f" has {self.text(first)!r}")

    def shown(self, cell: Any) -> Any:
        """A cell as its owner sees it: by its value label, if SPSS or Stata gave it one."""
        return self.value_labels.get(cell, cell) if self.value_labels else cell

    @property
    def is_factor(self) -> bool:
        """Whether its type or its value labels say that it holds categories, even of numbers."""
        if not is_polars_series(self.cells):
            return hasattr(self.cells.dtype, "categories")
        import polars as pl

        return isinstance(self.cells.dtype, pl.Categorical) or bool(self.levels())

    def levels(self) -> list[Any]:
        """The cells that the column can hold, if it has them in an order of its own."""
        dtype = self.cells.dtype
        if not is_polars_series(self.cells):
            return list(map(as_python, dtype.categories)) if getattr(dtype, "ordered", 0) else []
        import polars as pl

        if self.value_labels and dtype.is_numeric():
            codes = sorted(code for code in self.value_labels if not isinstance(code, str))
            return codes if set(self.cells.drop_nulls().unique()) <= set(codes) else []
        return dtype.categories.to_list() if isinstance(dtype, pl.Enum) else []


def trimmed(text: str) -> str:
    """Text without what is stray at its ends."""
    return _STRAY.sub("", text)


def spelling(text: str, match_case: bool = False) -> str:
    """What is left of a name or label once spaces, letter case and Unicode form are set aside.

    >>> spelling("  Tumour  Size ") == spelling("tumour size")
    True
    """
    plain = " ".join(unicodedata.normalize("NFKC", trimmed(text)).split())
    return plain if match_case else plain.casefold()


def cell_name(cell: Any) -> str:
    """A cell as text, with a workbook's whole numbers as they are shown."""
    if cell is None:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def is_pandas(value: object) -> bool:
    """Whether a value is a pandas frame or series. Dask's look like them, but must be computed."""
    return hasattr(type(value), "iloc") and not hasattr(type(value), "compute")


def is_polars_series(value: object) -> bool:
    """Whether a value is a polars series, told without the cost of importing polars."""
    return hasattr(type(value), "to_physical")


def evaluated(frame: "pl.DataFrame", expression: "pl.Expr") -> "pl.DataFrame":
    """`frame.select`, by the engine that shares a long column's rows among polars' threads."""
    engine: Any = "streaming" if frame.height > _MANY_ROWS else "in-memory"
    return frame.lazy().select(expression).collect(engine=engine)


def as_column(given: Any, name: str) -> Column:
    """Take a list, an array or a series, which keeps its own name if it has one."""
    if isinstance(given, Column):  # of another table, whose way of writing cells it keeps
        return given
    own = getattr(given, "name", None)
    return Column(own if own and isinstance(own, str) else name, as_cells(given, name))


def as_cells(given: Any, name: str) -> Any:
    """A list, an array or a series in one of the forms that a `Column` holds."""
    if hasattr(type(given), "to_native"):  # a narwhals series
        given = given.to_native()
    if isinstance(given, str | bytes | Mapping | Set) or not hasattr(type(given), "__iter__"):
        hint = " To name a column, pass the table as data=." if isinstance(given, str) else ""
        raise InputError(f"{name} must be an array, a list or a series, not {given!r:.60}.{hint}")
    if hasattr(getattr(given, "dtype", None), "pyarrow_dtype"):  # a pandas series held by Arrow
        return _of_arrow(given.array.__arrow_array__())
    if hasattr(type(given), "dictionary_encode"):
        return _of_arrow(given)
    is_series = hasattr(type(given), "factorize")  # of pandas, whose own types NumPy would lose
    is_own_type = is_series and (not isinstance(given.dtype, np.dtype) or given.dtype == object)
    if is_own_type or is_polars_series(given):
        return given
    cells = as_array(given)
    if cells.ndim == 2 and cells.shape[1] == 1:
        return cells[:, 0]
    is_pair = (cells.ndim == 2 and 2 in cells.shape) or len(cells.dtype.names or ()) == 2
    if name == "y" and is_pair:
        fix = "If they are a time and a status, give ", SURVIVAL, "."
        raise InputError("y must be one column, but it has two. ", *fix)
    if cells.ndim != 1:
        raise InputError(f"{name} must be one column, but its shape is {cells.shape}.")
    return cells


def _of_arrow(given: Any) -> Any:
    import polars as pl

    if not getattr(given.type, "ordered", False):
        return pl.Series(given)
    whole = given.combine_chunks() if hasattr(given, "chunks") else given
    levels, cells = pl.Series(whole.dictionary), pl.Series(whole.dictionary_decode())
    return cells.cast(pl.Enum(levels.drop_nulls())) if levels.dtype == pl.String else cells


def as_array(given: Any) -> Any:
    """An array in which a masked entry is missing, and no number has been turned into text."""
    if isinstance(given, np.ndarray) and hasattr(given, "mask"):
        if given.dtype.kind == "f":
            return np.ma.filled(given, np.nan)
        return np.where(np.ma.getmaskarray(given), None, np.ma.getdata(given))  # type: ignore[call-overload]
    if hasattr(given, "__array__"):
        return np.asarray(given)
    items = list(given)
    if items and isinstance(items[0], str):
        return np.fromiter(items, object, len(items))
    try:
        cells = np.asarray(items)
    except ValueError as error:
        raise InputError(
            "The rows differ in length. Give each the same number of cells."
        ) from error
    # NumPy would turn False among numbers into 0, and widen single precision by its bits.
    kinds = set(map(type, items if cells.ndim != 2 else chain.from_iterable(items)))
    is_mixed = len(kinds) > 1 and not kinds.isdisjoint({bool, np.bool_, np.float16, np.float32})
    if is_mixed and cells.ndim == 2:
        items = [list(row) for row in items]
    return np.array(items, dtype=object) if is_mixed or cells.dtype.kind in "US" else cells


def is_null(cell: object) -> bool:
    """Whether a Python value is None, NaN, or pandas' NA or NaT."""
    return cell is None or type(cell).__name__ in ("NAType", "MaskedConstant") or bool(cell != cell)


def as_python(cell: Any) -> Any:
    """A cell as a number, as text or, if it is missing, as None."""
    if is_null(cell):
        return None
    if isinstance(cell, np.datetime64):
        return str(np.datetime_as_string(cell, unit="auto"))
    if isinstance(cell, np.floating):
        return float(str(cell))  # the shortest decimal, whatever the precision
    value = cell.item() if isinstance(cell, np.generic) else cell
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str | int | float) else str(value)


def check_order(*given: Any) -> tuple[str, ...]:
    """Rows are paired by position, where pandas users expect them to be paired by index.

    The same rows in another order are refused. For unrelated indexes, a note is returned.
    """
    parts = chain.from_iterable(x.values() if isinstance(x, Mapping) else [x] for x in given)
    indexes = [part.index for part in parts if is_pandas(part)]
    others = [index for index in indexes[1:] if not index.equals(indexes[0])]
    if any(_is_reordered(indexes[0], index) for index in others):
        raise InputError(
            "The arguments index the same rows in a different order. Pass y.loc[x.index], or "
            "y.loc[data.index], to match them by index, or y.to_numpy() to match them by position."
        )
    note = "The series have different indexes. Their rows were paired by position, not by index."
    return (note,) if others else ()


def _is_reordered(first: Any, other: Any) -> bool:
    """Whether rows that both indexes name stand in other places. 0, 1, 2... may name none."""
    if len(first) != len(other):
        return False
    shared = first.isin(other)
    if any(np.array_equal(index, np.arange(len(index))) for index in (first, other)):
        return bool(shared.all())
    return not first[shared].equals(other[shared])


def same_length(*columns: Column) -> int:
    """The length that the columns share."""
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name!r} has {len(column):,}" for column in columns)
        raise InputError(f"The columns must have the same number of rows, but {lengths}.")
    return len(columns[0])
