"""What the analyses call to get their input, from arrays, frames and files alike."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayescut.core.errors import InputError, listing
from bayescut.core.limits import MAX_CLASSES, MAX_GROUPS
from bayescut.core.types import Bools, Floats, Label
from bayescut.io.account import Account
from bayescut.io.cells.grades import check_grades, read_marker
from bayescut.io.cells.pooling import pool
from bayescut.io.columns import Column, check_order
from bayescut.io.covariates import read_covariates
from bayescut.io.kinds import refuse_kind
from bayescut.io.labels import Classes, Labels
from bayescut.io.numbers import refuse_text
from bayescut.io.records import Feature, Limits, Marker, Numbers, Points, Values
from bayescut.io.responses import TwoClasses, read_outcome
from bayescut.io.roles import Roles
from bayescut.io.survival import FollowUp
from bayescut.io.tables import array_table, is_name, is_table, open_table, pick
from bayescut.io.weighting import Weighting


def load_marker(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    positive: Label | None = None,
    grades: Sequence[str] | None = None,
    **others: Any,
) -> Marker:
    """One feature beside an outcome of two classes, or a `Survival` with a horizon.

    Each column is an array, a list or a series, or a name in `data`. The `others` are by, counts,
    weights, cluster, cost_fn and cost_fp. `grades` are those of a rule, which reads the feature as
    it did when it was made.

    >>> marker = load_marker(["<0.5", 2, None, 7], ["well", "Ill", "ill", "ill"], positive="ill")
    >>> print(marker.rows)
    4 rows read, 3 used; 1 left out: missing value; 1 pooled below a detection limit.
    """
    refuse_kind(y, but_two_classes=True)
    return marker_of(*load_scored(x, y, data=data, positive=positive, grades=grades, **others))


def marker_of(feature: Feature, outcome: TwoClasses | FollowUp) -> Marker:
    marker = Marker.of(feature, outcome.strata, *outcome.classes)
    return replace(marker, follow_up=outcome) if isinstance(outcome, FollowUp) else marker


def load_scored(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    positive: Label | None = None,
    grades: Sequence[str] | None = None,
    **others: Any,
) -> tuple[Feature, Any]:
    """One feature beside what `read_outcome` gives, with the arguments of `load_marker`.

    >>> from bayescut import Survival
    >>> feature, follow_up = load_scored([1, 2, 3], Survival([5, None, 0], [1, 0, 0]))
    >>> print(feature.rows, follow_up.time, follow_up.event)
    3 rows read, 2 used; 1 left out: missing time. [5. 0.] [ True False]
    """
    roles = Roles(data, {"x": x, "y": y} | others)
    groups, finish = read_outcome(roles, y, positive)
    numbers = roles.numbers(roles.columns["x"], partial(read_marker, grades=grades))
    responses, weighting = finish()
    return feature_of(roles, numbers, groups, weighting), responses


def feature_of(
    roles: Roles, numbers: Numbers, groups: Sequence[Labels], weighting: Weighting, role: str = "x"
) -> Feature:
    """The feature and its groups, once every role has left out the rows that lack it."""
    name, table = roles.columns[role].name, roles.table
    values, limits = _pooled(name, numbers, roles.account.keep)
    covariates = tuple(read_covariates(roles))
    feature = Feature(
        values=values,
        feature=name,
        outcome=roles.columns["y"].name,
        rows=replace(roles.account.rows(), below_limit=limits.below, above_limit=limits.above),
        lower_limit=limits.lower,
        upper_limit=limits.upper,
        file=table.origin.file if table else None,
        source=table.source if table else None,
        library=roles.library,
        notes=(*roles.account.notes(), *roles.notes, *limits.notes),
        grades=numbers.grades,
        weighting=weighting,
        given=roles.given,
        covariates=covariates,
        merged=roles.merged,
    )
    if not groups:
        return feature
    found = _at_most(MAX_GROUPS, "groups", groups[0].classes(roles.account.keep))
    by, notes = groups[0].column.name, feature.notes + found.notes()
    return replace(feature, by=by, groups=found.codes(), group_labels=found.names, notes=notes)


def load_points(X: Any, y: Any, *, data: Any = None) -> Points:
    """Several features beside two or more classes.

    `X` is a 2-D array or a frame, or the names of columns in `data`. Rows with a missing or an
    infinite value are left out, and counted.

    >>> load_points([[0, 1], [2, 3], [4, None]], ["b", "a", "a"]).codes
    array([1, 0])
    """
    refuse_kind(y)
    features = _features(X) if data is None else []
    named = {} if data is None else feature_roles(_names(X))
    roles = Roles(data, named | {"y": y}, features)
    *chosen, outcome = roles.columns.values()
    features, account, table = features or chosen, roles.account, roles.table
    [labels] = roles.labels({"y": "outcome"})
    check_grades(outcome, ())
    numbers = [roles.numbers(feature) for feature in features]
    for found in numbers:
        account.drop("infinite value", np.isinf(found.values))
    rows = account.close()
    classes = _at_most(MAX_CLASSES, "classes", labels.classes(account.keep))
    classes.need_two()
    pools = [
        _pooled(f.name, found, account.keep) for f, found in zip(features, numbers, strict=True)
    ]
    notes = [*check_order(X, y), *roles.notes, *(n for _, limits in pools for n in limits.notes)]
    return Points(
        values=np.column_stack([values for values, _ in pools]),
        codes=classes.codes(),
        classes=classes.names,
        features=_told_apart([feature.name for feature in features]),
        outcome=outcome.name,
        rows=replace(
            rows,
            below_limit=_count_pooled(pools, "below"),
            above_limit=_count_pooled(pools, "above"),
        ),
        source=table.source if table else None,
        notes=(
            *account.notes(),
            *notes,
            *classes.notes(),
            *classes.lone_notes(),
        ),
    )


def load_values(
    x: Any, *, data: Any = None, name: str | None = None, grades: Sequence[str] = ()
) -> Values:
    """New values of one feature, with limits kept as ranges and missing cells as NaN.

    `x` may also be one value, or a table, whose column `name` is then taken. With a rule's
    `grades`, each cell must be one of those words, and is read as its rank.

    >>> load_values([3, "<0.5", "n/a"]).low
    array([  3., -inf,  nan])
    """
    if isinstance(x, Values):
        return x
    if data is None and is_table(x):
        data = open_table(x, [name])
        x = "#1" if name is None or len(data.names) == 1 else name
    elif data is None and (
        x is None or isinstance(x, str) or getattr(x, "ndim", 1) == 0 or np.isscalar(x)
    ):
        x = x.reshape(1) if isinstance(x, np.ndarray) else [x]
    table = None if data is None else open_table(data, [x])
    [column] = pick(table, {name or "x": x})
    Account(len(column), table).check_summary()
    return column_values(column, grades)


def feature_roles(names: Sequence[Any]) -> dict[str, Any]:
    """Columns' names under the roles that messages call them by."""
    return {f"feature {place}": name for place, name in enumerate(names, start=1)}


def column_values(column: Column, grades: Sequence[str] = ()) -> Values:
    """One column's values, each with its range. Only a rule's `grades` give ranks a meaning."""
    numbers = read_marker(column, grades=grades)
    refuse_text(column, numbers)
    low = numbers.values if numbers.low is None else numbers.low
    high = numbers.values if numbers.high is None else numbers.high
    return Values(numbers.values, low, high, column.name, numbers.notes)


def _pooled(name: str, numbers: Numbers, keep: Bools | None) -> tuple[Floats, Limits]:
    rows = slice(None) if keep is None else keep
    if numbers.low is None or numbers.high is None:
        return numbers.values[rows], Limits()
    return pool(name, numbers.values[rows], numbers.low[rows], numbers.high[rows])


def _count_pooled(pools: Sequence[tuple[Floats, Limits]], side: str) -> int:
    """The rows that are pooled on this side in any feature."""
    extreme = np.min if side == "below" else np.max
    hits = [values == extreme(values) for values, limits in pools if getattr(limits, side)]
    return int(np.any(hits, axis=0).sum())


def _at_most(limit: int, what: str, classes: Classes) -> Classes:
    if len(classes.names) > limit:
        raise InputError(
            f"{classes.labels.column.name!r} has {len(classes.names):,} different values, past the "
            f"limit of {limit} {what}: {classes.found()}. Choose a column of categories."
        )
    return classes


def _names(X: Any) -> list[Any]:
    names = [X] if is_name(X) else list(X) if np.ndim(X) == 1 else []
    if not names or not all(map(is_name, names)):
        raise InputError("With data=, X must be a list of the names of its columns.")
    return names


def _told_apart(names: list[str]) -> tuple[str, ...]:
    """A model finds its features by name, so those that share one are numbered in their order."""
    numbered = enumerate(names, 1)
    return tuple(f"{name} ({n})" if names.count(name) > 1 else name for n, name in numbered)


def _features(X: Any) -> list[Column]:
    """The columns of an array or a table."""
    if isinstance(X, str) or (
        isinstance(X, list | tuple) and X and all(isinstance(n, str) for n in X)
    ):
        raise InputError(f"To name columns ({listing([X])}), pass their table as data=.")
    table = open_table(X) if is_table(X) else array_table(X)
    if not table.names:
        raise InputError("X has no columns.")
    return table.columns(range(len(table.names)))
