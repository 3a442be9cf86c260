"""The arguments of a screen, as a source of features beside their outcome."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from bayescut.analyses.screen.cohort import Cohort
from bayescut.analyses.screen.sources import Source, in_parquet
from bayescut.core.errors import Argument, InputError
from bayescut.io.columns import as_column, check_order, is_pandas
from bayescut.io.datatable import DataTable
from bayescut.io.distinct import texts
from bayescut.io.kinds import OutcomeKind, gathered, outcome_columns
from bayescut.io.options import File
from bayescut.io.outcomes import load_outcome
from bayescut.io.records import Matrix, Outcome
from bayescut.io.tables import is_name, is_table, open_table
from bayescut.io.wide import feature_columns, load_matrix

_MOST_COUNTED = 10_000_000  # a screen repeats each row as often as its count
GIVE_LABELS = "the table of labels, as in ", Argument("labels", "samples.csv"), "."


def load_screen(
    X: Any, y: Any, data: Any, labels: Any, id: Any, exclude: Any, in_rows: bool, **roles: Any
) -> tuple[Source, Cohort]:
    """Read what `screen` was given. `roles` has `positive`, and the columns beside the outcome."""
    positive = roles.pop("positive")
    columns = {role: cells for role, cells in roles.items() if cells is not None}
    columns |= outcome_columns(y)
    load = partial(_load, y, positive)
    named = [cells for cells in columns.values() if is_name(cells)]
    _check_combination(X, columns["y"], data, labels, id)
    in_rows = in_rows or labels is not None
    given, chosen = (X, None) if data is None else (data, None if X is None else _names(X))
    left_out = _names(exclude)
    wanted = left_out if in_rows else [*left_out, *named, *(chosen or ())[:5]]
    table = open_table(given, wanted) if isinstance(given, str) or is_table(given) else given
    if named and labels is None and (in_rows or not isinstance(table, DataTable)):
        lack = f"{named[-1]!r} is a name, but X is not a table with a row for each sample. "
        raise InputError(lack, "Give that column's values, or ", *GIVE_LABELS)
    if in_rows:
        source = _source(table, chosen, left_out, in_rows=True)
        outcome = _outcome_of_samples(columns, labels, source.matrix.samples, id, load)
        # The text and the limits of a sample without a label must not bear on the others.
        is_partial = len(outcome.used) == source.rows and not outcome.used.all()
        if is_partial and (source.matrix.limits or source.matrix.skipped):
            source = _source(table, chosen, left_out, in_rows=True, used=outcome.used)
    else:
        notes = check_order(given, columns)
        outcome = load(columns, data=table if named else None)
        outcome = replace(outcome, notes=outcome.notes + notes)
        left_out += named + [name for own in columns.values() for name in _own_column(table, own)]
        source = _source(table, chosen, left_out, in_rows=False, used=outcome.used)
    if source.rows != len(outcome.used):
        hint = "" if in_rows else " If each row is a feature, pass in_rows=True."
        raise InputError(
            f"The features have {source.rows:,} values each, but there are "
            f"{len(outcome.used):,} labels.{hint}"
        )
    return source, _cohort(outcome)


def _load(y: Any, positive: Any, columns: Mapping[str, Any], **options: Any) -> Outcome:
    return load_outcome(positive=positive, **gathered(y, columns), **options)


def _cohort(outcome: Outcome) -> Cohort:
    is_positive, counts = outcome.is_positive[outcome.used], outcome.weighting.counts
    if counts is not None and counts.sum(dtype=float) > _MOST_COUNTED:
        limit = f" add up to more than {_MOST_COUNTED:,}, a screen's limit. Sampling weights go in "
        raise InputError("The ", Argument("counts"), limit, Argument("weights"), ".")
    if len(is_positive) < 2:
        raise InputError(f"A screen needs more than one row: {outcome.rows}")
    cohort = Cohort(outcome, is_positive, outcome.weighting, outcome.follow_up, outcome.responses)
    cohort.check()
    return cohort


def as_stated(argument: str, value: Any) -> Any:
    """An argument as a report may state it: a file, names, or `...` for data held in memory."""
    if value is None or isinstance(value, File):
        return value
    if isinstance(value, OutcomeKind):
        return value.with_columns({k: as_stated(k, own) for k, own in value.columns.items()})
    if argument in ("X", "data", "labels") and isinstance(value, str | PathLike):
        return File(value)
    is_flat = argument == "X" and isinstance(value, list | tuple) and all(map(is_name, value))
    if is_flat or argument == "exclude":
        return _names(value) or None
    return value if is_name(value) else ...


def check_grades(given: Mapping[str, Any], matrix: Matrix) -> None:
    """Raise if a file's grades were stated, but no column was read as them."""
    file = given["X"] if given["data"] is None else given["data"]
    if isinstance(file, File) and file.grades and file.grades not in matrix.grades.values():
        lack = " has no effect, since no column holds those words and no others. "
        fix = "To see which cell is not a grade, analyse that column by itself."
        raise InputError(Argument("grades", of_file=True), lack, fix)


def _check_combination(X: Any, y: Any, data: Any, labels: Any, id: Any) -> None:
    if hasattr(X, "toarray"):
        raise InputError("X is sparse. Pass X.toarray(), or a Parquet file if it is large.")
    if id is not None and labels is None:
        raise InputError(Argument("id"), " has no effect without ", *GIVE_LABELS)
    if labels is not None and not is_name(y):
        raise InputError("With labels=, y is the name of the outcome's column in that table.")
    if data is not None and (is_table(X) or getattr(X, "ndim", 1) != 1):
        raise InputError("With data=, X must be a list of the names of its columns, or None.")
    if data is None and isinstance(X, list | tuple) and X and all(isinstance(n, str) for n in X):
        raise InputError("X is a list of names. Pass their table as data=.")


def _own_column(table: Any, y: Any) -> list[str]:
    """The name of `y`, if it is a series that is still in the table, as in `screen(df, df.y)`."""
    name = getattr(y, "name", None)
    if name is None or not isinstance(table, DataTable) or table.names.count(str(name)) != 1:
        return []
    [column] = table.columns([table.index(name)])
    cells, labels = texts(column), texts(as_column(y, "y"))
    # It may have been recoded, as in `df.y == 2`.
    is_same = len(set(zip(cells, labels, strict=False))) == len(set(cells)) == len(set(labels))
    return [str(name)] if is_same else []


def _names(given: Any) -> list[Any]:
    return [] if given is None else [given] if is_name(given) else list(given)


def _source(
    given: Any, chosen: list[Any] | None, left_out: list[Any], in_rows: bool, used: Any = None
) -> Source:
    if isinstance(given, DataTable):
        indices, skipped = feature_columns(given, chosen, left_out, in_rows)
        if indices and (lazy := in_parquet(given, indices, in_rows)):
            skipped |= lazy.matrix.skipped
            return replace(lazy, matrix=replace(lazy.matrix, source=given.source, skipped=skipped))
    matrix = load_matrix(given, columns=chosen, exclude=left_out, in_rows=in_rows, rows=used)
    return Source(matrix, len(matrix.values))


def _outcome_of_samples(
    columns: dict[str, Any],
    labels: Any,
    samples: Sequence[str],
    id: Any,
    load: Callable[..., Outcome],
) -> Outcome:
    """The `columns` are matched to the samples by the table of labels, or by a series' index."""
    check_order(labels, columns)
    if labels is None:
        indexed = [own for own in columns.values() if _names_samples(own, samples)]
        if not indexed:
            return load(columns)
        if not _names_samples(y := columns["y"], samples):
            raise InputError("A series names the samples in its index, so y must be one too.")
        name = "y" if y.name is None else y.name
        labels, columns = y.to_frame(name), columns | {"y": name}
    if not samples:
        raise InputError("An array has no names to match to labels=. Pass the labels as y.")
    if _names_samples(labels, samples):
        labels = labels.reset_index(drop=labels.index.name in labels.columns)
        columns = {k: c.reset_index(drop=True) if is_pandas(c) else c for k, c in columns.items()}
    return load(columns, data=labels, samples=samples, id=id)


def _names_samples(given: Any, samples: Sequence[str]) -> bool:
    return is_pandas(given) and not set(samples).isdisjoint(map(str, given.index))
