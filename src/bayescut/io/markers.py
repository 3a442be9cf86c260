"""Several markers beside one outcome, on the rows that have them all."""

from collections.abc import Mapping
from typing import Any

from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_MARKERS
from bayescut.core.types import Label
from bayescut.io.columns import Column, as_column, check_order
from bayescut.io.inputs import feature_of, marker_of
from bayescut.io.kinds import OutcomeKind, refuse_kind
from bayescut.io.records import Marker
from bayescut.io.responses import read_outcome
from bayescut.io.roles import Roles
from bayescut.io.survival import Survival
from bayescut.io.tables import array_table, is_name, is_table, open_table, unique_names
from bayescut.io.wide import read_feature

MARKER = "marker "  # with a number, the role of each


def load_markers(
    X: Any, y: Any, *, data: Any = None, positive: Label | None = None, **others: Any
) -> list[Marker]:
    """A `Marker` for each of `X`, with the arguments of `load_marker`. Their names all differ.

    `X` is a list of columns, each of which is cells or a name in `data`, or else a table or a 2-D
    array. A row that lacks any marker is left out for all, and counted under the first it lacks.

    >>> first, second = load_markers({"a": [1, 2, 3], "b": [4, None, 6]}, [0, 0, 1])
    >>> print(first.values, first.rows)
    [1. 3.] 3 rows read, 2 used; 1 left out: missing b.
    """
    refuse_kind(y, but_two_classes=True)
    roles, names = _roles(X, data, {"y": y} | others)
    groups, finish = read_outcome(roles, y, positive)
    numbers = {
        role: roles.numbers(column, read_feature, f"missing {column.name}")
        for role, column in roles.columns.items()
        if role in names
    }
    file = roles.table and roles.table.origin.file
    if file and file.grades and all(own.grades != file.grades for own in numbers.values()):
        lack = " has no effect, since no marker holds those words. Leave it out."
        raise InputError(Argument("grades", of_file=True), lack)
    outcome, weighting = finish()
    features = (feature_of(roles, own, groups, weighting, role) for role, own in numbers.items())
    return [marker_of(feature, outcome) for feature in features]


def require_two_classes(y: Any, why: str) -> None:
    """Raise for an outcome that has no ROC curve. `why` says what needs one."""
    if isinstance(y, Survival) and y.horizon is None:
        fix = "Give ", Argument("horizon"), " to take the event by a stated time as positive."
        raise InputError(f"{why}, and so needs two classes. ", *fix)
    if isinstance(y, OutcomeKind) and not y.has_positive_class:
        raise InputError(
            f"{why}, and so needs two classes, which bc.{type(y).__name__} is not. Give a column "
            "of two labels, or a time to an event with a horizon."
        )


def _roles(X: Any, data: Any, others: Mapping[str, Any]) -> tuple[Roles, list[str]]:
    """Every column by its role, and the markers' roles."""
    if data is not None:
        X = [X] if is_name(X) else X
        if not hasattr(X, "__iter__") or getattr(X, "ndim", 1) != 1 or is_table(X):
            raise InputError("With data=, X must be a list of the names of its columns.")
        named = {f"{MARKER}{place}": own for place, own in enumerate(X, start=1)}
        roles = Roles(data, named | dict(others))
    else:
        named = {f"{MARKER}{place}": own for place, own in enumerate(_columns(X), start=1)}
        roles = Roles(None, others, list(named.values()))
        roles.columns |= named
        roles.given |= dict.fromkeys(named, ...)
        roles.notes += check_order(*(X if isinstance(X, list | tuple) else [X]), others)
    columns = [roles.columns[role] for role in named]
    names = unique_names([column.name for column in columns], range(len(columns)))
    for column, name in zip(columns, names, strict=True):
        column.name = name
    return roles, list(named)


def _columns(X: Any) -> list[Column]:
    if isinstance(X, list | tuple | str):
        listed = [X] if isinstance(X, str) else X
        if len(listed) > MAX_MARKERS:
            raise InputError(
                f"X lists {len(listed):,} markers, past the limit of {MAX_MARKERS}. If its items "
                "are rows, give np.array(X)."
            )
        return [as_column(cells, f"x{place}") for place, cells in enumerate(listed, start=1)]
    table = open_table(X) if is_table(X) else array_table(X)
    return table.columns(range(len(table.names)))
