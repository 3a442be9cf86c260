"""Ordered classes: `Ordered` names them from the least to the most severe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.limits import MAX_ORDERED
from bayescut.core.options import documented, option
from bayescut.core.types import Ints, Label
from bayescut.io.columns import as_python
from bayescut.io.labels import Classes, Labels, check_label, label_key
from bayescut.io.responses import Finish, RowArrays, ScoredKind
from bayescut.io.roles import Roles
from bayescut.io.weighting import Weighting


@documented()
@dataclass(frozen=True, eq=False)
class Ordered(ScoredKind):
    """Classes in order, such as stages, to give in the place of `y`.

    There is a cut between each class and the next. With two classes the second is the positive
    one, and every criterion and method of two classes applies.

    Parameters
    ----------
    y
        The labels: an array, or a name in `data`.
    {options}

    Examples
    --------
    >>> Ordered("stage", order=[["none", "mild"], "severe"]).labels
    ('none', 'mild', 'severe')
    """

    y: Any
    order: Sequence[Any] = option(
        (),
        "The outcome's labels, from the least severe to the most. Labels joined by commas, as in "
        "none,mild, are one class.",
        python="So are those in an inner list.",
    )

    def __post_init__(self) -> None:
        order = _listed(self.order)
        if not 2 <= len(order) <= MAX_ORDERED:
            raise InputError(
                Argument("order"), f" must list 2 to {MAX_ORDERED} classes, from the least severe "
                f"to the most, but has {len(order)}.",
            )  # fmt: skip
        groups = [[check_label(own, "order") for own in _listed(entry)] for entry in order]
        if any(not group or None in group for group in groups):
            raise InputError(Argument("order"), " has a class with no label. Leave that out.")
        order = [group[0] if len(group) == 1 else tuple(group) for group in groups]
        object.__setattr__(self, "order", tuple(order))

    @property
    def columns(self) -> dict[str, Any]:
        return {"y": self.y}

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, y=columns["y"])

    @property
    def is_two_classes(self) -> bool:
        return len(self.order) == 2

    @property
    def labels(self) -> tuple[Label, ...]:
        named = [label for entry in self.order for label in _listed(entry)]
        return tuple(dict.fromkeys([*named, *(part for own in named for part in _parts(own))]))

    def read(self, roles: Roles, positive: Label | None) -> tuple[list[Labels], Finish]:
        if positive is not None:
            fix = " has no effect on ordered classes. Leave it out."
            raise InputError(Argument("positive"), fix)
        labels, *groups = roles.labels({"y": "outcome"})

        def finish() -> tuple[Stages, Weighting]:
            weighting = roles.close()
            found = labels.classes(roles.account.keep)
            roles.notes += found.notes()
            classes, given = self.arranged(found), replace(self, y=labels.column.name)
            return Stages(classes.codes(), classes.names, given), weighting

        return groups, finish

    def two_classes(self, found: Classes, positive: Label | None) -> tuple[Classes, int]:
        """The two merged classes, and the positive one's index: by default the second."""
        classes = self.arranged(found)
        keys = [label_key(name) for name in classes.names]
        if positive is not None and label_key(positive) not in keys:
            raise InputError(
                f"The positive class {positive!r} is neither of {listing(classes.names)}, the "
                "classes of ", Argument("order"), ". Leave it out: the second is positive.",
            )  # fmt: skip
        return classes, 1 if positive is None else keys.index(label_key(positive))

    def arranged(self, found: Classes) -> Classes:
        """The classes that were found, merged and in this order. Each must have one place."""
        groups = [
            [index for label in _listed(entry) for index in _indices(label, found)]
            for entry in self.order
        ]
        places = np.bincount([index for group in groups for index in group], None, len(found.names))
        column = found.labels.column
        for index in np.flatnonzero(places != 1).tolist():
            label = listing([found.names[index]])
            if places[index]:
                raise InputError(Argument("order"), f" has the label {label} twice. Keep one.")
            raise InputError(
                f"{column.name!r} has the label {label} (first in {found.first_row(index)}), ",
                "which is not in ", Argument("order"), f". Its labels are {found.found()}. Give "
                "it a place or, to leave it out, ",
                *column.origin.remedy("ignore", [found.names[index]], "drop those rows first"),
            )  # fmt: skip
        names = [[found.names[index] for index in group] for group in groups]
        members = [[cell for i in group for cell in found.labels.members[i]] for group in groups]
        return Classes(
            replace(found.labels, members=members),
            tuple(own[0] if len(own) == 1 else " or ".join(map(str, own)) for own in names),
            [sum(found.counts[index] for index in group) for group in groups],
            found.keep,
        )


@dataclass(frozen=True, eq=False)
class Stages(RowArrays):
    """Each row's index into the `names` of the ordered classes."""

    codes: Ints
    names: tuple[Label, ...]
    given: Ordered

    @property
    def classes(self) -> tuple[Label, Label]:
        return self.names[-1], self.names[0]

    def check(self) -> None:
        counts = np.bincount(self.codes, minlength=len(self.names))
        if not counts.all():
            raise InputError(f"No row has {self.given.y} = {self.names[counts.argmin()]}.")


def _listed(given: Any) -> list[Any]:
    """A set has no order, and a text is one label."""
    is_one = isinstance(given, str | set | frozenset) or not np.iterable(given)
    cells = [] if given is None else [given] if is_one else given
    return [as_python(cell) if isinstance(cell, np.generic) else cell for cell in cells]


def _parts(label: Label) -> list[Label]:
    return [part.strip() for part in label.split(",")] if isinstance(label, str) else [label]


def _named(label: Label, found: Classes) -> list[Label]:
    """Split at commas, but keep together each longest run that is the name of a class."""
    if not isinstance(label, str) or found.find(label) is not None:
        return [label]
    pieces, names = label.split(","), list[Label]()
    while pieces:
        runs = (
            n
            for n in range(len(pieces), 1, -1)
            if found.find(",".join(pieces[:n]).strip()) is not None
        )
        length = next(runs, 1)
        names.append(",".join(pieces[:length]).strip())
        del pieces[:length]
    return names


def _indices(label: Label, found: Classes) -> list[int]:
    """The classes that a label means. A comma joins two only if no class has it in its name."""
    indices = []
    for part in _named(label, found):
        if (index := found.find(part)) is None:
            raise InputError(
                f"The class {part!r} has no rows: the labels of {found.labels.column.name!r} in "
                f"the rows that can be used are {found.found()}. Correct it in ",
                Argument("order"), ", or leave it out.",
            )  # fmt: skip
        indices.append(index)
    return indices
