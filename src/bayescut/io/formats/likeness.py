"""Whether a row looks like a row of data, judged by the rows that are known to be."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from bayescut.io.columns import MISSING, cell_name

CellRows: TypeAlias = Sequence[Sequence[Any]]

_COLUMNS = 50  # the first columns of a wide table are evidence enough
_NUMBER = re.compile(r"[<>≤≥]?=? ?[-+\u2212]?[.,]?\d[\d.,'\s]*(?:e[-+]?\d+)? ?%?")
NUMBER = "0"


def filled(row: Sequence[Any]) -> int:
    """How many cells of a row hold something."""
    return sum(1 for cell in row if cell is not None and str(cell).strip())


def form(cell: Any) -> str:
    """What the cells of a column tend to share: all but the digits and the letter case.

    >>> [form(cell) for cell in ("<1,5", -2.0, "P017", " Ill", "n/a")]
    ['0', '0', 'p0', 'ill', '']
    """
    text = cell_name(cell).strip().casefold()
    if text in MISSING:
        return ""
    return NUMBER if _NUMBER.fullmatch(text) else re.sub(r"\d+", NUMBER, text)


@dataclass(frozen=True)
class Likeness:
    """The forms of the cells in some rows of data, and the columns that hold mostly numbers."""

    forms: frozenset[str]
    numeric: tuple[int, ...]

    @classmethod
    def of(cls, rows: CellRows) -> Self:
        """Learn from these rows, but not from a header that is repeated among them."""
        grid, lead = [[form(cell) for cell in row[:_COLUMNS]] for row in rows], Counter[int]()
        for row in grid:
            for place, found in enumerate(row):
                if found:
                    lead[place] += 1 if found == NUMBER else -1
        numeric = tuple(sorted(place for place in lead if lead[place] > 0))
        data = (r for r in grid if NUMBER in r or not any(r[i] for i in numeric if i < len(r)))
        return cls(frozenset({NUMBER}.union(*data) - {""}), numeric)

    def fits(self, row: Sequence[Any]) -> int:
        """How many cells are numbers, or of a form that the data have."""
        return sum(form(cell) in self.forms for cell in row[:_COLUMNS])

    def clashes(self, row: Sequence[Any]) -> int:
        """How many cells are words in a column of numbers, as the names in a header are."""
        return sum(form(row[i]) not in ("", NUMBER) for i in self.numeric if i < len(row))

    def is_data(self, row: Sequence[Any], width: int) -> bool:
        """Whether more cells fit than clash. One is enough only if `width` cells are filled."""
        fits = 0 if _is_note(row) and form(row[0]) not in self.forms else self.fits(row)
        return fits > self.clashes(row) and (fits > 1 or filled(row) >= width)


def _is_note(row: Sequence[Any]) -> bool:
    """Whether a row is a comment, or a note such as "Samples:", 40."""
    return len(row) > 0 and bool(re.search(r"^[#!]|:$", form(row[0])))


def alike(rows: CellRows) -> set[int]:
    """The rows of which three or more differ only in their numbers, as a table's do."""
    cells = {i: tuple(row[:_COLUMNS]) for i, row in enumerate(rows) if not _is_note(row)}
    forms = {row: tuple(map(form, row)) for row in cells.values()}
    counts = Counter(found for found in forms.values() if NUMBER in "".join(found))
    return {i for i, row in cells.items() if counts[forms[row]] > 2}
