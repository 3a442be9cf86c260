"""A measured outcome: `Continuous` names its column, and `Measurements` holds it once read."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.options import documented, option
from bayescut.core.types import Floats, Label
from bayescut.io.labels import Labels
from bayescut.io.responses import Finish, RowArrays, ScoredKind
from bayescut.io.roles import Roles
from bayescut.io.weighting import Weighting

_WIDEST = 1e100  # squares of larger numbers, or of their inverses, would overflow


@documented()
@dataclass(frozen=True, eq=False)
class Continuous(ScoredKind):
    """A measured outcome, to give in the place of `y`. A cut then parts high values from low.

    Parameters
    ----------
    y
        The measurements: an array, or a name in `data`.
    {options}

    Examples
    --------
    >>> Continuous("blood_pressure").columns
    {'y': 'blood_pressure'}
    """

    y: Any
    _: KW_ONLY
    ranks: bool = option(False, "Separate the ranks of a continuous outcome, and not its means.")

    def __post_init__(self) -> None:
        if self.y is None or isinstance(self.y, ScoredKind):
            raise InputError(f"bc.Continuous needs an array or a column's name, not {self.y!r}.")
        if not isinstance(self.ranks, bool | np.bool_):
            raise InputError(Argument("ranks"), f" must be True or False, not {self.ranks!r}.")

    @property
    def columns(self) -> dict[str, Any]:
        return {"y": self.y}

    def with_columns(self, columns: Mapping[str, Any]) -> Self:
        return replace(self, y=columns["y"])

    def read(self, roles: Roles, positive: Label | None) -> tuple[list[Labels], Finish]:
        values = read_measured(roles, positive)

        def finish() -> tuple[Measurements, Weighting]:
            weighting = roles.close()
            found = Measurements(roles.kept(values), replace(self, y=roles.columns["y"].name))
            found.check()
            return found, weighting

        return roles.labels({}), finish


@dataclass(frozen=True, eq=False)
class Measurements(RowArrays):
    """The finite `values` of the outcome on the rows in use."""

    values: Floats
    given: Continuous

    @property
    def classes(self) -> tuple[str, str]:
        return f"high {self.given.y}", f"low {self.given.y}"

    def check(self) -> None:
        check_varies(self.values, self.given.y)


def read_measured(roles: Roles, positive: Label | None) -> Floats:
    """The outcome of every row, with those that lack it left out."""
    if positive is not None:
        raise InputError(
            Argument("positive"), " has no effect on a continuous outcome. Leave it out."
        )
    return roles.measurements()


def check_varies(values: Floats, name: str) -> None:
    low, high = values.min(), values.max()
    if low == high:
        raise InputError(
            f"The outcome {name!r} is constant: every row in use has the value {low:g}. No cut "
            "can tell anything about it. Choose a column that varies."
        )
    if not 1 / _WIDEST < high / 2 - low / 2 < _WIDEST:
        raise InputError(
            f"The outcome {name!r} runs from {low:g} to {high:g}, which is too large or too small "
            "to compute variances with. Give it in other units."
        )
