"""How an outcome of any kind is read, and what holds it once it is."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from bayescut.core.types import Bools, Label
from bayescut.io.kinds import OutcomeKind
from bayescut.io.labels import Labels
from bayescut.io.roles import Roles
from bayescut.io.weighting import Weighting, arrays_at


class Responses(Protocol):
    """An outcome on the rows in use: a dataclass whose arrays have an entry for each row."""

    @property
    def given(self) -> Any:
        """The outcome as it was given, with each column's name in the place of its cells."""

    @property
    def classes(self) -> tuple[Label, Label]:
        """What a rule calls the rows with the higher scores, and those with the lower."""

    @property
    def strata(self) -> Bools:
        """The rows of one of the two strata that folds are dealt within. It may hold them all."""

    def check(self) -> None:
        """Raise if these rows cannot be analysed."""

    def of_rows(self, rows: Any) -> Self: ...


class RowArrays:
    """Gives such a dataclass its `of_rows`, and one stratum."""

    @property
    def strata(self) -> Bools:
        return np.ones(len(next(v for v in vars(self).values() if isinstance(v, np.ndarray))), bool)

    def of_rows(self, rows: Any) -> Self:
        return arrays_at(self, rows)


@dataclass(frozen=True, eq=False)
class TwoClasses:
    """An outcome of two `classes`, the positive one first. Its rows are marked by `strata`."""

    strata: Bools
    classes: tuple[Label, Label]


# Reads what each row stands for, and closes the account of rows.
Finish: TypeAlias = Callable[[], tuple[Any, Weighting]]


class ScoredKind(OutcomeKind):
    """An outcome that reads its own columns into `Responses`."""

    @abstractmethod
    def read(self, roles: Roles, positive: Label | None) -> tuple[list[Labels], Finish]:
        """Leave out the rows that lack the outcome, and return any groups of `by`.

        The caller reads its feature on the rows that are left, and then calls the `Finish`.
        """


def read_outcome(roles: Roles, y: Any, positive: Label | None) -> tuple[list[Labels], Finish]:
    """`ScoredKind.read` for any outcome. Plain or merged labels give `TwoClasses`."""
    if isinstance(y, ScoredKind) and not y.is_two_classes:
        return y.read(roles, positive)
    labels, *groups = roles.labels({"y": "outcome"}, positive)

    def finish() -> tuple[TwoClasses, Weighting]:
        classes, index, weighting = roles.two_classes(labels, positive)
        roles.notes += roles.censoring_notes()
        names = classes.names[index], classes.names[1 - index]
        return TwoClasses(classes.rows(index), names), weighting

    return groups, finish
