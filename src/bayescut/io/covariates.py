"""Columns to adjust for: a number is one term, and words or a factor are a set of categories."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.io.columns import Column
from bayescut.io.labels import read_labels
from bayescut.io.numbers import read_numbers, refuse_text
from bayescut.io.records import Covariate
from bayescut.io.roles import Roles
from bayescut.io.tables import is_name

COVARIATE = "covariate "  # what the role of each begins with
_MOST_CATEGORIES = 30


def covariate_roles(adjust: Any) -> dict[str, Any]:
    """A role for each column of one column, a list of them, or a mapping from names to cells."""
    if isinstance(adjust, Mapping):
        return {f"{COVARIATE}{name}": cells for name, cells in adjust.items()}
    if getattr(adjust, "ndim", 1) > 1 or hasattr(adjust, "columns"):
        raise InputError(Argument("adjust"), " takes a list of columns, not a table. List them.")
    is_list = isinstance(adjust, list | tuple) and all(is_name(o) or np.ndim(o) for o in adjust)
    columns = [] if adjust is None else adjust if is_list else [adjust]
    return {f"{COVARIATE}{place}": cells for place, cells in enumerate(columns, start=1)}


def read_covariates(roles: Roles) -> Iterator[Covariate]:
    """The covariates on the rows in use. A missing one leaves out no row."""
    for role, column in roles.columns.items():
        if role.startswith(COVARIATE):
            label = role.removeprefix(COVARIATE)
            name = column.name if label.isdigit() else label
            numbers = None if column.is_factor else _numbers(roles, column, name)
            yield numbers or _categories(roles, column, name)


def _numbers(roles: Roles, column: Column, name: str) -> Covariate | None:
    """None if the column is mostly words. A few words among numbers are refused."""
    numbers = read_numbers(column, roles.account.keep)
    values = roles.kept(numbers.values)
    if numbers.text is not None:
        if roles.kept(numbers.text).sum() > np.isfinite(values).sum():
            return None
        refuse_text(column, numbers)
    if numbers.low is not None and roles.kept(np.less(numbers.low, np.asarray(numbers.high))).any():
        roles.notes.append(f"In {name!r}, a value past a detection limit is taken as the limit.")
    return Covariate(name, np.where(np.isfinite(values), values, np.nan))


def _categories(roles: Roles, column: Column, name: str) -> Covariate:
    labels = read_labels(column)
    if len(labels.members) > _MOST_CATEGORIES:
        raise InputError(
            f"The covariate {name!r} has {len(labels.members):,} different labels, past the limit "
            f"of {_MOST_CATEGORIES} categories. Merge some, or leave it out of ",
            Argument("adjust"), ".",
        )  # fmt: skip
    codes = np.full(len(column), np.nan)
    for code, members in enumerate(labels.members):
        codes[labels.rows(members)] = code
    return Covariate(name, roles.kept(codes), is_categorical=True)
