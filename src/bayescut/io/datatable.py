"""A table of named columns, with what is known of the file that it came from."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from bayescut.core.errors import InputError, listing
from bayescut.core.types import Bools
from bayescut.io.columns import (
    NO_FILE,
    Column,
    Origin,
    as_cells,
    is_pandas,
    spelling,
    trimmed,
)


@dataclass(eq=False)
class DataTable:
    """Columns by position, so that names may repeat.

    `frame` is a pandas or polars frame, eager or lazy, or a list of columns. A text file or a
    workbook is `laid_out` by hand, and may have empty rows. `footer` counts the rows that were
    taken off its end, and `summary` has the index and the word of a row such as "Total" that is
    still in it, and the footer that would start there. `separator` is that of a text file, whose
    `short_rows` have too few cells.
    `left_out` marks, by reason, the rows that no analysis may use. `above` counts the rows of data
    over a stated header, and `repeats` the rows that were emptied as copies of the header.
    `row_names` are the columns that the file declares as its index. `bom` says that a CSV file
    made from the table needs a byte-order mark for Excel to show it as it showed the original.
    The `coded` columns are plain text that is held as an Enum, in a sixteenth of the memory.
    """

    names: list[str]
    frame: Any
    origin: Origin = NO_FILE
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    laid_out: bool = False
    footer: int = 0
    summary: tuple[int, str, int] | None = None
    separator: str | None = None
    short_rows: Sequence[int] = ()
    left_out: Mapping[str, Bools] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    above: int = 0
    repeats: int = 0
    row_names: Sequence[int] = ()
    bom: bool = False
    coded: Sequence[int] = ()

    @property
    def source(self) -> Path | None:
        """The file's path, if there is one."""
        return self.origin.file.source if self.origin.file else None

    def index(self, name: object) -> int:
        """Find a column by its name, however spaced or cased, or by its position, as in "#3"."""
        wanted = str(name)
        alike = self._positions.get(spelling(wanted), [])
        found = [i for i in alike if trimmed(self.names[i]) == trimmed(wanted)] or alike
        if len(found) == 1:
            return found[0]
        where = self.origin.file or "the table"
        if found:
            header = f" in row {self.origin.first_row - 1}" if self.origin.first_row > 1 else ""
            raise InputError(
                f"{len(found)} columns of {where} are named {wanted!r}{header}. Give the position "
                f"of one in place of its name: {listing(f'#{i + 1}' for i in found)}."
            )
        if re.fullmatch(r"#\d{1,9}", wanted) and 1 <= int(wanted[1:]) <= len(self.names):
            return int(wanted[1:]) - 1
        names = [name for name in map(trimmed, self.names) if name]
        close = get_close_matches(wanted, names[:5000], n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(
            f"There is no column {wanted!r} in {where}.{hint} Its columns are "
            f"{listing(names, most=30) or 'unnamed'}."
        )

    def has(self, name: str) -> bool:
        """Whether any column has this name, however spaced or cased."""
        return spelling(name) in self._positions

    def name(self, index: int) -> str:
        """A column's name for a result, which is its position if it has none."""
        return trimmed(self.names[index]) or f"#{index + 1}"

    def columns(self, indices: Sequence[int]) -> list[Column]:
        """The columns at these positions. Of a lazy frame, only they are read."""
        if isinstance(self.frame, list):
            found = [self.frame[i] for i in indices]
        elif is_pandas(self.frame):
            found = [self.frame.iloc[:, i] for i in indices]
        else:
            found = self.polars(indices).get_columns() if indices else []
        names, labels = map(self.name, indices), self.value_labels
        return [
            Column(name, as_cells(cells, name), self.origin, labels.get(self.names[i]))
            for i, name, cells in zip(indices, names, found, strict=True)
        ]

    def polars(self, indices: Sequence[int]) -> Any:
        """Some columns of a polars frame, in memory."""
        import polars as pl

        if isinstance(self.frame, pl.DataFrame):
            return self.frame[:, list(indices)]
        try:
            return self.frame.select(pl.nth(list(indices))).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise InputError(f"Cannot read {self.origin.file or 'the table'}: {error}") from error

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for index, name in enumerate(self.names):
            positions[spelling(name)].append(index)
        return positions
