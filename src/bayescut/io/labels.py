"""Cells as class labels: which spellings are one class, and which class is positive."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.limits import MAX_SPELLINGS
from bayescut.core.types import Bools, Ints, Label
from bayescut.io.columns import MISSING, Column, as_python, cell_name, spelling, trimmed
from bayescut.io.distinct import Codes, distinct
from bayescut.io.kinds import other_kind
from bayescut.io.marks import as_number

_TRUTH = {"true": True, "false": False}
_PADDED = re.compile(r"0\d")


def label_key(label: Any, match_case: bool = False) -> Any:
    """What two spellings of one label share.

    >>> label_key("1.0") == label_key(1) == label_key("TRUE"), label_key(" Ill") == label_key("ill")
    (True, True)
    """
    if not isinstance(label, str):
        return as_python(label) if isinstance(label, np.generic) else label
    text = spelling(label, match_case)
    if (number := as_number(text)) is not None:
        return number
    text = text if match_case or text in MISSING else text.rstrip(".,;") or text
    return _TRUTH.get(text.lower(), text)


def cell_keys(column: Column, label: Any, match_case: bool = False) -> set[Any]:
    """The keys of the cells that the user means by `label`: a value label wins over a code."""
    key, known = label_key(label, match_case), column.value_labels or {}
    codes = [code for code, name in known.items() if label_key(name, match_case) == key]
    return {label_key(code, match_case) for code in codes} or {key}


def missing_keys(column: Column, named: Iterable[Label | None] = ()) -> frozenset[Any]:
    """The keys of the cells that are missing, where those `named` only look it."""
    file = column.origin.file

    def keys(labels: Iterable[Any]) -> set[Any]:
        return {key for label in labels for key in cell_keys(column, label)}

    labelled = [name for name in (column.value_labels or {}).values() if label_key(name) in MISSING]
    kept = keys([*named, *(file.classes if file else ())])
    return ((MISSING | keys(labelled)) - kept) | keys(file.missing if file else ())


def check_label(label: Any, name: str = "positive") -> Label | None:
    """Check that a class is given as one label."""
    if label is None or isinstance(label, str | int | float | np.generic):
        return label  # type: ignore[return-value]
    raise InputError(Argument(name), f" must be one label, such as 1, not {label!r:.60}.")


@dataclass(eq=False)
class Labels:
    """A column's classes. `codes` index its distinct `cells`, which `members` group by class."""

    column: Column
    codes: Codes
    cells: list[Any]
    members: list[list[int]] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    ignored: dict[str, list[int]] = field(default_factory=dict)

    def rows(self, members: Sequence[int]) -> Bools:
        """The rows that hold any of these cells."""
        if len(members) == 1:
            return np.equal(self.codes, members[0])
        table = np.zeros(len(self.cells), bool)
        table[list(members)] = True
        return table[self.codes]

    def classes(self, keep: Bools | None) -> "Classes":
        """The classes that occur in the rows kept."""
        codes = self.codes if keep is None else self.codes[keep]
        if len(self.cells) <= 8:  # a few comparisons are several times faster than bincount
            counts = [int(np.count_nonzero(codes == code)) for code in range(len(self.cells))]
        else:
            counts = np.bincount(codes, minlength=len(self.cells)).tolist()
        groups = [found for group in self.members if (found := [i for i in group if counts[i]])]
        for group in groups:  # the commonest spelling names the class, whatever the rows' order
            group.sort(key=lambda i: (-counts[i], trimmed(str(self.cells[i]))))
        names = _named([self.cells[group[0]] for group in groups], self.column)
        order = sorted(range(len(names)), key=lambda i: (isinstance(names[i], str), names[i]))
        return Classes(
            Labels(self.column, codes, self.cells, [groups[i] for i in order], self.missing),
            tuple(names[i] for i in order),
            [sum(counts[cell] for cell in groups[i]) for i in order],
            keep,
        )


def read_labels(column: Column, named: Iterable[Label | None] = ()) -> Labels:
    """Group a column's cells into classes. A label in `named` is a class even if it is "NA"."""
    codes, cells = distinct(column)
    if len(cells) > MAX_SPELLINGS and sum(cell is not None for cell in cells) > MAX_SPELLINGS:
        some = [label_key(cell) for cell in cells[:100] if cell not in (None, "")]
        raise InputError(
            f"{column.name!r} must hold class labels, but has more than {MAX_SPELLINGS:,} "
            f"different values, such as {listing(cells[:5])}. Choose the column of classes. ",
            *other_kind(column.name, some, [1] * len(some)),
        )
    file, labels = column.origin.file, Labels(column, codes, cells)
    missing, match_case = missing_keys(column, named), bool(file and file.match_case)
    to_ignore = file.ignore if file else ()
    ignored = {key: label for label in to_ignore for key in cell_keys(column, label, match_case)}
    members = defaultdict(list)
    for code, cell in enumerate(cells):
        key = label_key(cell, match_case)
        if key in ignored:
            labels.ignored.setdefault(str(ignored[key]), []).append(code)
        elif cell is None or label_key(cell) in missing:
            labels.missing.append(code)
        else:
            members[key].append(code)
    if len(members) == 1:  # as with genotypes, case is all that tells the classes apart
        for code in members.popitem()[1]:
            members[label_key(cells[code], match_case=True)].append(code)
    labels.members = list(members.values())
    return labels


def _named(cells: list[Any], column: Column) -> list[Label]:
    """The labels as their owner would type them: a text file's "1" is the number."""
    labels = [column.shown(cell) for cell in cells]
    if len({label_key(label, True) for label in labels}) < len(labels):
        labels = cells  # two codes have one value label
    labels = [trimmed(label) if isinstance(label, str) else label for label in labels]
    if column.origin.typed:
        return labels
    keys = [label_key(str(label)) for label in labels]
    if any(isinstance(key, str) for key in keys) or any(_PADDED.match(str(x)) for x in labels):
        return [unicodedata.normalize("NFC", cell_name(label)) for label in labels]
    return keys


@dataclass(eq=False)
class Classes:
    """The classes of the rows in use, sorted by `names`, with the number of rows in each."""

    labels: Labels
    names: tuple[Label, ...]
    counts: list[int]
    keep: Bools | None

    def codes(self) -> Ints:
        """Each row's index into `names`."""
        table = np.zeros(len(self.labels.cells), np.int64)
        for code, members in enumerate(self.labels.members):
            table[members] = code
        return table[self.labels.codes]

    def rows(self, index: int) -> Bools:
        """The rows of one class."""
        return self.labels.rows(self.labels.members[index])

    def find(self, label: Label) -> int | None:
        """The class that the user means by `label`."""
        cells = [self.labels.cells[members[0]] for members in self.labels.members]
        for match_case in (True, False):
            keys = cell_keys(self.labels.column, label, match_case)
            found = [i for i, cell in enumerate(cells) if label_key(cell, match_case) in keys]
            if len(found) == 1:
                return found[0]
        return None

    def notes(self) -> tuple[str, ...]:
        """Which different spellings were taken as one class."""
        column, cells = self.labels.column, self.labels.cells
        return tuple(
            f"In {column.name!r}, {listing(cells[i] for i in members)} were read as one label."
            for members in self.labels.members
            if len(members) > 1 and len({label_key(cells[i], True) for i in members}) > 1
        )

    def lone_notes(self) -> tuple[str, ...]:
        """A class of one row among several is often a slip in typing."""
        lone = [i for i, count in enumerate(self.counts) if count == 1 and len(self.counts) > 2]
        return tuple(
            f"The class {self.names[i]!r} has one row only ({self.first_row(i)}). Check its label."
            for i in lone[:3]
        )

    def found(self, most: int = 12) -> str:
        """The labels with their counts, for a message."""
        shown = [
            f"{listing([name])} ({count:,} {'row' if count == 1 else 'rows'})"
            for name, count in zip(self.names[:most], self.counts, strict=False)
        ]
        more = len(self.names) - len(shown)
        return ", ".join(shown) + (f" and {more:,} more" if more else "")

    def first_row(self, index: int) -> str:
        """Name the first row of one class."""
        row = int(self.rows(index).argmax())
        row = row if self.keep is None else int(np.flatnonzero(self.keep)[row])
        return self.labels.column.origin.row(row)

    def rarest(self, named: Sequence[int | None]) -> int:
        """The class with the fewest rows among those not `named`, as the likeliest slip."""
        others = [index for index in range(len(self.names)) if index not in named]
        return min(reversed(others), key=self.counts.__getitem__)

    def need_two(self) -> None:
        """Raise if there is one class only."""
        if len(self.names) > 1:
            return
        column, cells = self.labels.column, self.labels.cells
        message = f"{column.name!r} has only one class, {self.found()}, and two are needed."
        shown = (cell_name(column.shown(cells[i])).strip() for i in self.labels.missing)
        words = [word for word in shown if label_key(word) in MISSING - {""}]
        if words:
            message += f" {words[0]!r} was taken as missing: if it is a class, "
            raise InputError(message, *column.origin.remedy("classes", words[:1], "rename it"))
        if self.keep is not None:
            message += " Rows with a missing value do not count."
        raise InputError(message)

    def positive(self, label: Label | None) -> int:
        """The index of the positive one of exactly two classes."""
        self.need_two()
        name, origin = self.labels.column.name, self.labels.column.origin
        index = None if label is None else self.find(label)
        if len(self.names) > 2:
            rarest = self.rarest([index])
            fault = f"{name!r} must have two classes, but has {len(self.names):,} labels: "
            if advice := other_kind(name, self.names, self.counts):
                raise InputError(f"{fault}{self.found(5)}. ", *advice)
            raise InputError(
                f"{fault}{self.found()}. The first {listing([self.names[rarest]])} is in "
                f"{self.first_row(rarest)}. Correct it or, to leave that label out, ",
                *origin.remedy("ignore", [self.names[rarest]], "drop those rows first"),
            )
        if label is None and [label_key(x) for x in self.names] == [0, 1]:
            return 1
        if label is None:
            question = f"Say which label of {name!r} is positive, with "
            raise InputError(question, Argument("positive"), f". Its labels are {self.found()}.")
        if index is None:
            raise InputError(
                f"The positive label {label!r} is not in {name!r}, whose labels are {self.found()}."
            )
        return index
