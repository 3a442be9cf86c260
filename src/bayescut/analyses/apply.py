"""Classifying a table's rows with a saved rule or model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.load import load
from bayescut.analyses.risk_groups.options import RiskOptions
from bayescut.analyses.settings import Scoring
from bayescut.boundaries.models.base import Model
from bayescut.boundaries.models.confusion import confusion
from bayescut.core.blocks import blocks
from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.options import documented, sort_options
from bayescut.core.progress import track
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import Bools, FilePath, Floats, Ints, Label
from bayescut.io import tables
from bayescut.io.account import Account
from bayescut.io.columns import is_pandas, same_length
from bayescut.io.datatable import DataTable
from bayescut.io.inputs import column_values, feature_roles
from bayescut.io.kinds import OutcomeKind, outcome_columns, refuse_kind
from bayescut.io.records import Rows, Values
from bayescut.io.roles import RowOptions
from bayescut.io.writing import as_polars, with_columns, write_table
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    import polars as pl

_STRADDLES = "detection limit straddles a cut"


@dataclass(frozen=True, repr=False, eq=False)
class Applied(Result):
    """A table with the class predicted for each row.

    Attributes
    ----------
    column
        The name of the new column.
    counts
        How many rows each class got.
    rows
        `used` counts the rows classified, and `dropped` says why the others were not.
    validation
        The performance against known labels, if they were given.
    """

    classifier: Rule | Model
    features: tuple[str, ...]
    column: str
    counts: Mapping[Label, int]
    rows: Rows
    validation: Result | None
    notes: tuple[str, ...]
    output: DataTable
    inputs: tuple[Path | None, ...]
    given: DataTable

    @property
    def table(self) -> Any:
        """Every row and column of the input, then the new ones. A text file's cells stay text.

        A pandas frame gives a pandas frame, with its index and types. Other input gives polars.
        """
        if not is_pandas(self.given.frame):
            return as_polars(self.output)
        new = self.output.columns(range(len(self.given.names), len(self.output.names)))
        return self.given.frame.assign(**{column.name: column.cells.to_list() for column in new})

    def save(self, path: FilePath) -> None:
        """Write the table as CSV, TSV or Parquet."""
        write_table(self.output, path, self.inputs)

    def summary(self) -> Summary:
        what = (
            self.classifier
            if isinstance(self.classifier, Rule)
            else f"model of {listing(self.features)}"
        )
        counts = [(str(label), f"{n:,}") for label, n in self.counts.items()]
        counts += [(f"none: {why}", f"{n:,}") for why, n in self.rows.dropped.items()]
        parts: list[str | Table] = [Table((self.column, "rows"), counts), *self.notes]
        if self.validation is not None:
            validation = self.validation.summary()
            parts += [
                part
                for part in (validation.headline, *validation.parts)
                if part not in (str(what), f"Rule: {what}.")
            ]
        return Summary(f"Classified {self.rows.used:,} of {self.rows.read:,} rows: {what}", parts)

    def to_dict(self) -> dict[str, Any]:
        rule = self.classifier if isinstance(self.classifier, Rule) else None
        names = ("features", "column", "counts", "rows", "validation", "notes")
        content = {name: getattr(self, name) for name in names}
        return dict(plain({"rule": rule, "cuts": rule and rule.cuts, **content}))


@documented(RowOptions, Scoring, RiskOptions)
def apply(
    saved: Rule | Model | FilePath,
    data: Any,
    *,
    x: str | Sequence[str] | None = None,
    y: str | OutcomeKind | None = None,
    column: str | None = None,
    probabilities: bool = False,
    **options: Any,
) -> Applied:
    """Classify each row of a table with a frozen rule or model.

    A row stays unclassified, and is counted, if a value is missing or is past a detection limit
    that leaves its class open. The other columns come through unchanged.

    Parameters
    ----------
    saved
        A rule or a model, or the file that it was saved to.
    data
        A pandas, polars or pyarrow table, a dict of columns, a path or a `File`.
    x
        The features' columns, in the saved order, where they are named otherwise than when saved.
    y
        A column of known labels to validate against, with exact intervals, or a `Survival`. The
        options from `positive` on are for validating a rule.
    column
        The name of the new column. By default "predicted", numbered if that is taken.
    probabilities
        For a model, also add P(class | x) for each class.
    {options}

    Examples
    --------
    >>> rule = Rule((2.5,), low_is_positive=False, feature="dose", positive="R", negative="NR")
    >>> applied = apply(rule, {"dose": [1, 3, None, "<2", "<5"]})
    >>> applied.table["predicted"].to_list()
    ['NR', 'R', None, 'NR', None]
    """
    path = Path(saved) if isinstance(saved, str | PathLike) else None
    classifier = saved if path is None else load(path)
    if not isinstance(classifier, Rule | Model):
        raise InputError("Give a rule (result.rule), a model, or the file that one was saved to.")
    if probabilities and isinstance(classifier, Rule):
        raise InputError("A rule gives no probabilities. Leave that option out, or use a model.")
    sort_options(options, RowOptions, Scoring, RiskOptions)
    options = {name: value for name, value in options.items() if value is not None}
    if options and (y is None or isinstance(classifier, Model)):
        fix = ("Give ", Argument("y"), ", or leave it out.") if y is None else ("Leave it out.",)
        raise InputError(Argument(next(iter(options))), " is for validating a rule. ", *fix)
    names = _feature_names(classifier, x)
    table = tables.open_table(data, [*names, *outcome_columns(y).values()])
    grades = classifier.grades if isinstance(classifier, Rule) else ()
    found = _read_features(table, names, named=x is not None, labelled=y is not None, grades=grades)
    account = Account(len(found[0].values), table)
    account.check_summary()
    account.skip_empty(np.isnan(found[0].values))
    classes, codes = _classify(classifier, found, account)
    name = _new_name(table, column)
    new: dict[str, Any] = {name: _labels(classes, codes)}
    if probabilities and isinstance(classifier, Model):
        shares = _probabilities(classifier, found, codes >= 0)
        new |= {_new_name(table, f"{name}_p_{c}"): shares[:, i] for i, c in enumerate(classes)}
    counts = np.bincount(codes + 1, minlength=len(classes) + 1)[1:].tolist()
    caution = classifier.caution if isinstance(classifier, Rule) else ""
    return Applied(
        classifier=classifier,
        features=tuple(values.name for values in found),
        column=name,
        counts=dict(zip(classes, counts, strict=True)),
        rows=account.rows(),
        validation=None
        if y is None
        else _validate(classifier, table, names[0], y, codes, found[0], options),
        notes=(
            *filter(None, [caution]),
            *account.notes(),
            *(note for values in found for note in values.notes),
        ),
        output=with_columns(table, new),
        inputs=(*classifier.sources, table.source),
        given=table,
    )


def _feature_names(classifier: Rule | Model, x: str | Sequence[str] | None) -> list[str]:
    saved = [classifier.feature] if isinstance(classifier, Rule) else list(classifier.features)
    names = saved if x is None else [x] if isinstance(x, str) else list(x)
    if len(names) != len(saved):
        raise InputError(
            "Give one column with ", Argument("x"), f" for each of {listing(saved)}, in that order."
        )
    return names


def _read_features(
    table: DataTable, names: list[str], named: bool, labelled: bool, grades: Sequence[str]
) -> list[Values]:
    file = table.origin.file
    if file and not labelled and (file.ignore or file.classes or file.match_case):
        raise InputError(
            "The reading options ",
            Argument("ignore"),
            ", ",
            Argument("classes"),
            " and ",
            Argument("match_case"),
            " act on labels: add ",
            Argument("y"),
            ", or drop them.",
        )
    try:
        columns = tables.pick(table, feature_roles(names))
    except InputError as error:
        if named or all(map(table.has, names)):
            raise
        raise InputError(*error.args, " Name the one to use with ", Argument("x"), ".") from error
    same_length(*columns)
    return [column_values(column, grades) for column in columns]


def _classify(
    classifier: Rule | Model, found: list[Values], account: Account
) -> tuple[Sequence[Label], Ints]:
    """The classes, and each row's index into them, which is -1 where it has none."""
    for cells in found:
        account.drop("missing value", np.isnan(cells.values))
    if isinstance(classifier, Rule):
        [cells] = found
        codes = classifier.classify(cells).astype(np.int64)
        account.drop(_STRADDLES, codes < 0)
        if account.keep is not None:
            codes[~account.keep] = -1
        return classifier.labels, codes
    for cells in found:
        account.drop("past a detection limit", cells.low < cells.high)
        account.drop("infinite value", np.isinf(cells.values))
    known = np.ones(account.size, bool) if account.keep is None else account.keep
    codes = np.full(account.size, -1)
    for rows, points in _blocks(found, known):
        codes[rows] = classifier.decide(points)
    return classifier.classes, codes


def _blocks(found: list[Values], known: Bools) -> Iterator[tuple[Ints, Floats]]:
    """The rows that a model can classify, a few at a time, and their points."""
    where = np.flatnonzero(known)
    parts = [where[some] for some in blocks(len(where))]
    for rows in track(parts, len(parts), "Classifying"):
        yield rows, np.column_stack([cells.values[rows] for cells in found])


def _probabilities(model: Model, found: list[Values], known: Bools) -> Floats:
    shares = np.full((len(known), len(model.classes)), np.nan)
    for rows, points in _blocks(found, known):
        shares[rows] = model.predict_proba(points)
    return shares


def _labels(classes: Sequence[Label], codes: Ints) -> "pl.Series":
    import polars as pl

    mixed = len(set(map(type, classes))) > 1
    return pl.Series([*(map(str, classes) if mixed else classes), None]).gather(codes)


def _new_name(table: DataTable, column: str | None) -> str:
    if column is None:
        numbered = (f"predicted_{number}" for number in count(2))
        return next(name for name in chain(["predicted"], numbered) if not table.has(name))
    if table.has(column):
        raise InputError(
            f"There is a column {column!r} already. Choose another name with ",
            Argument("column"),
            ".",
        )
    return column


def _validate(
    classifier: Rule | Model,
    table: DataTable,
    name: str,
    y: Any,
    codes: Ints,
    cells: Values,
    options: Mapping[str, Any],
) -> Result:
    if isinstance(classifier, Model):
        refuse_kind(y)
        return confusion(classifier.classes, codes, y, table, 0.95)
    from bayescut.analyses.assess import assess

    undecided = {_STRADDLES: (codes < 0) & ~np.isnan(cells.values)}
    found: Result = assess(classifier, name, y, data=replace(table, left_out=undecided), **options)
    return found
