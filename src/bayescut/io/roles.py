"""The one way to load columns by their roles, with an account of every row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_COUNT
from bayescut.core.options import option
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.io.account import Account, check_ignored
from bayescut.io.columns import (
    MISSING,
    Column,
    as_column,
    cell_name,
    check_order,
    same_length,
    spelling,
)
from bayescut.io.datatable import DataTable
from bayescut.io.distinct import distinct
from bayescut.io.frames import library_of
from bayescut.io.kinds import OutcomeKind, censoring_notes, outcome_columns
from bayescut.io.labels import Classes, Labels, check_label, read_labels
from bayescut.io.numbers import read_numbers, refuse_text
from bayescut.io.records import Numbers
from bayescut.io.tables import is_name, open_table, pick
from bayescut.io.weighting import Weighting

COSTS = ("cost_fn", "cost_fp")
Reader: TypeAlias = Callable[[Column, Bools | None], Numbers]


@dataclass(frozen=True, eq=False, kw_only=True)
class RowOptions:
    """What the rows mean. Each column is an array, or a name in the table."""

    positive: Label | None = option(
        None, "The positive label. May be left out where the labels are 0/1 or true/false."
    )
    counts: Any = option(None, "A column of how many independent rows each row stands for.")
    weights: Any = option(None, "A column of sampling weights. Their scale changes nothing.")
    cluster: Any = option(
        None, "A column whose value is shared by the rows that come from one patient."
    )


class Roles:
    """Columns by role. Reading one leaves out, and counts, the rows that lack it.

    `given` maps each role to cells or to a name in `data`, and `features` are columns already.
    An outcome of several columns brings a role for each. The attribute `given` keeps the names,
    with `...` for cells.
    """

    def __init__(
        self, data: Any, given: Mapping[str, Any], features: Sequence[Column] = ()
    ) -> None:
        y = given.get("y")
        self.kind: OutcomeKind | None = y if isinstance(y, OutcomeKind) else None
        given = {
            name: cells
            for role, own in given.items()
            if own is not None or role in ("x", "y")
            for name, cells in (outcome_columns(own) if role == "y" else {role: own}).items()
        }
        self.table: DataTable | None = None if data is None else open_table(data, given.values())
        self.library = library_of(given.get("x") if data is None else data)
        self.given = {role: cells if is_name(cells) else ... for role, cells in given.items()}
        # A cost may be the marker too, or serve for both classes. Other roles may not share.
        apart = {role: cells for role, cells in given.items() if role not in COSTS}
        self.columns = dict(zip(apart, pick(self.table, apart), strict=True))
        for role in (role for role in COSTS if role in given):
            is_named = self.table is not None and is_name(given[role])
            [self.columns[role]] = (
                pick(self.table, {role: given[role]})
                if is_named
                else [as_column(given[role], role)]
            )
        self.account = Account(same_length(*features, *self.columns.values()), self.table)
        self.notes = list(check_order(data, given))
        self._order: Any = slice(None)

    @property
    def merged(self) -> OutcomeKind | None:
        """The outcome with its column's name, if it merges labels into two classes."""
        if not (self.kind and self.kind.is_two_classes):
            return None
        return self.kind.with_columns({"y": self.columns["y"].name})

    def reorder(self, order: Ints, reason: str) -> None:
        """Take the rows in this order from now on. Where it has -1, a row is left out."""
        self._order, self.account = order, Account(len(order))
        self.account.drop(reason, order < 0)

    def kept(self, cells: Any) -> Any:
        """The cells of the rows still in use."""
        return cells if self.account.keep is None else cells[self.account.keep]

    def row(self, index: int) -> str:
        """Name a row for a message."""
        return self.columns["y"].origin.row(np.arange(len(self.columns["y"]))[self._order][index])

    def labels(self, reasons: Mapping[str, str], *named: Label | None) -> list[Labels]:
        """The outcome, given with the word for a missing one, then the groups if there are any.

        A label of an outcome or an arm that the user has `named` counts even if it looks missing.
        """
        named = (*map(check_label, named), *(self.kind.labels if self.kind else ()))
        reasons = {**reasons, **({"by": "group"} if "by" in self.columns else {})}
        found = [read_labels(self.columns[r], () if r == "by" else named) for r in reasons]
        check_ignored(self.table, found)
        for labels, reason in zip(found, reasons.values(), strict=True):
            if not isinstance(self._order, slice):
                origin = replace(labels.column.origin, order=self._order)
                labels.codes = labels.codes[self._order]
                labels.column = replace(labels.column, origin=origin)
            self.account.drop_unlabelled(f"missing {reason}", labels)
        return found

    def numbers(
        self, column: Column, read: Reader = read_numbers, reason: str = "missing value"
    ) -> Numbers:
        """A feature. Text that cannot be read is refused, and an empty cell is the `reason`."""
        numbers = read(column, self.account.keep)
        empty = np.isnan(numbers.values)
        self.account.drop(reason, empty if numbers.text is None else empty & ~numbers.text)
        if numbers.text is not None:
            self.account.check_summary()
            refuse_text(column, numbers)
        self.notes += numbers.notes
        return numbers

    def two_classes(self, labels: Labels, positive: Label | None) -> tuple[Classes, int, Weighting]:
        """Read what each row stands for. Then the classes, and the positive one's index."""
        found = self.design()
        classes, index = self._closed(labels, positive)
        if self.columns.keys() & COSTS:
            is_positive = labels.rows(classes.labels.members[index])
            found |= self.costs(is_positive, ~is_positive)
            classes, index = self._closed(labels, positive)
        # Labels that the user merged are not spellings of one.
        self.notes += (labels.classes(self.account.keep) if self.kind else classes).notes()
        return classes, index, self.weighting(found)

    def censoring_notes(self) -> tuple[str, ...]:
        """A caution, where two classes look like a status whose time is in the table."""
        used = {column.name for column in self.columns.values()}
        others = (name for name in self.table.names if name not in used) if self.table else ()
        return censoring_notes(self.columns["y"].name, others)

    def design(self) -> dict[str, Any]:
        """The counts, weights and clusters that were given, for `weighting`."""
        found: dict[str, Any] = {
            role: self.amounts(role) for role in ("counts", "weights") if role in self.columns
        }
        if "cluster" in self.columns:
            found["clusters"] = self._clusters(self.columns["cluster"])
        return found

    def costs(self, is_positive: Bools, is_negative: Bools) -> dict[str, Floats]:
        """What misclassifying each row costs, for `weighting`."""
        costs = np.ones(self.account.size)
        for role, own in zip(COSTS, (is_positive, is_negative), strict=True):
            if role in self.columns:
                costs[own] = self.amounts(role, own)[own]
        return {"costs": costs}

    def weighting(self, found: Mapping[str, Any]) -> Weighting:
        """What each row in use stands for. No row may be left out after this."""
        arrays = {name: self.kept(cells) for name, cells in found.items()}
        if "counts" in arrays:
            arrays["counts"] = arrays["counts"].clip(max=MAX_COUNT + 1).astype(np.int32)
            if self.account.keep is not None:
                lost = found["counts"][~self.account.keep]
                arrays["left_out"] = int(lost[np.isfinite(lost) & (lost > 0)].sum())
        roles = [role for role in ("counts", "weights", "cluster", *COSTS) if role in self.columns]
        return Weighting(**arrays, names={r: self.columns[r].name for r in roles})

    def close(self) -> Weighting:
        """Read what each row stands for, for an outcome with no costs, and close the account."""
        found = self.design()
        self.account.close()
        return self.weighting(found)

    def _closed(self, labels: Labels, positive: Label | None) -> tuple[Classes, int]:
        self.account.close()
        classes = labels.classes(self.account.keep)
        if self.kind:
            return self.kind.two_classes(classes, positive)
        return classes, classes.positive(positive)

    def amounts(
        self, role: str, needed: Bools | bool = True, read: Reader = read_numbers
    ) -> Floats:
        """Counts, weights, costs or times, on the rows where they are `needed`."""
        column, noun = self.columns[role], "cost" if role in COSTS else role.removesuffix("s")
        places, in_use, numbers = self._read(column, needed, read)
        values = numbers.values
        is_wrong = (values < 0) | _is_unbounded(numbers)
        if role == "counts":
            is_wrong |= np.floor(values) < values
        if (wrong := np.flatnonzero(is_wrong & in_use)).size:
            kind = "a whole number" if role == "counts" else "a finite number"
            hint = (" Give sampling weights as ", Argument("weights"), ".")
            raise InputError(
                "Each value of ", Argument(role), f" must be {kind} that is not negative, but "
                f"{column.origin.row(wrong[0])} of {column.name!r} has {column.text(wrong[0])!r}. "
                "Correct it, or leave the cell empty.", *(hint if role == "counts" else ()),
            )  # fmt: skip
        self.account.drop(f"missing {noun}", np.isnan(values[places]) & needed)
        if role in ("time", "entry"):
            self.notes += numbers.notes
        if role in ("counts", "weights"):
            self.account.drop(f"{noun} of zero", values[places] == 0)
        amounts: Floats = values[places]
        return amounts

    def measurements(self) -> Floats:
        """An outcome that is a finite number."""
        column = self.columns["y"]
        places, in_use, numbers = self._read(column, True, read_numbers)
        if (wrong := np.flatnonzero(_is_unbounded(numbers) & in_use)).size:
            raise InputError(
                f"A mean needs a finite number in each row, but {column.origin.row(wrong[0])} of "
                f"{column.name!r} has {column.text(wrong[0])!r}. Write the number that is to stand "
                "for it, or leave the cell empty."
            )
        values: Floats = numbers.values[places]
        self.account.skip_empty(np.isnan(values))
        self.account.drop("missing outcome", np.isnan(values))
        self.notes += numbers.notes
        return values

    def _read(
        self, column: Column, needed: Bools | bool, read: Reader
    ) -> tuple[Ints, Bools, Numbers]:
        """Each row's place in a column, which of its cells are in use, and its numbers."""
        places = np.arange(len(column))[self._order]
        in_use = np.zeros(len(column), bool)
        in_use[self.kept(places)[self.kept(np.broadcast_to(needed, places.shape))]] = True
        numbers = read(column, in_use)
        refuse_text(column, numbers)
        return places, in_use, numbers

    def _clusters(self, column: Column) -> Ints:
        """A number for each identifier. Only spaces and letter case are set aside."""
        codes, cells = distinct(column)
        stated = column.origin.file.missing if column.origin.file else ()
        numbers = dict.fromkeys([*MISSING, *(spelling(cell_name(cell)) for cell in stated)], -1)
        names = (spelling(cell) if isinstance(cell, str) else cell_name(cell) for cell in cells)
        numbered = np.array([numbers.setdefault(name, len(numbers)) for name in names])
        if len(set(numbered[numbered >= 0].tolist())) < np.count_nonzero(numbered >= 0):
            self.notes.append(
                f"Names in {column.name!r} that differ only in spaces or case are one cluster."
            )
        clusters: Ints = numbered[codes[self._order]]
        self.account.drop("missing cluster", clusters < 0)
        return clusters


def _is_unbounded(numbers: Numbers) -> Bools:
    """The cells that are infinite, or that lie past a detection limit."""
    is_unbounded: Bools = np.isinf(numbers.values)
    if numbers.low is not None and numbers.high is not None:
        is_unbounded |= numbers.low < numbers.high
    return is_unbounded
