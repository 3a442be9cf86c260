"""The class that a frozen rule, panel or model gives each row of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import TYPE_CHECKING, Any

import numpy as np

from bayescut.analyses.applied import Frozen, rule_of
from bayescut.boundaries.models.base import Model
from bayescut.core.blocks import blocks
from bayescut.core.errors import Argument, InputError
from bayescut.core.progress import track
from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.io import tables
from bayescut.io.account import Account
from bayescut.io.columns import Column, same_length
from bayescut.io.datatable import DataTable
from bayescut.io.distinct import Codes
from bayescut.io.inputs import column_values, feature_roles
from bayescut.io.records import Values
from bayescut.rules.panel import PanelRule
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    import polars as pl

_STRADDLES = "detection limit straddles a cut"
_UNSCORED = "a value is infinite or has no logarithm"


@dataclass(frozen=True, eq=False)
class Classified:
    """Each row's index into `classes`, which is -1 where it has none, and the `account` of why.

    `features` are the values of the columns with these `names`. `cells` are what a rule cuts, its
    feature or a panel's score, and `cut_column` is the same as a column.
    """

    classifier: Frozen
    table: DataTable
    names: list[str]
    features: list[Values]
    cells: Values
    cut_column: Column
    classes: Sequence[Label]
    codes: Codes
    account: Account

    @classmethod
    def of(
        cls, classifier: Frozen, table: DataTable, names: list[str], named: bool, labelled: bool
    ) -> "Classified":
        """The flags say whether the user `named` the columns, and whether there are labels."""
        (column, *_), found = _read_features(table, names, classifier, named, labelled)
        cells, account = found[0], Account(len(column), table)
        account.check_summary()
        account.skip_empty(np.isnan(cells.values))
        for own in found:
            account.drop("missing value", np.isnan(own.values))
        if isinstance(classifier, PanelRule):
            cells = classifier.formula.cells(found, classifier.on_score.feature)
            column = Column(cells.name, cells.values)
            account.drop(_UNSCORED, np.isnan(cells.values))
        rule = rule_of(classifier)
        calls = _by_rule(rule, cells, account) if rule else _by_model(classifier, found, account)
        return cls(classifier, table, names, found, cells, column, *calls, account)

    @property
    def counts(self) -> dict[Label, int]:
        counts = (int(np.count_nonzero(self.codes == code)) for code in range(len(self.classes)))
        return dict(zip(self.classes, counts, strict=True))

    @property
    def undecided(self) -> dict[str, Bools]:
        """By reason, the rows that a rule gave no class though no value was missing."""
        is_read = ~np.any([np.isnan(own.values) for own in self.features], axis=0)
        has_value = ~np.isnan(self.cells.values)
        return {_UNSCORED: is_read & ~has_value, _STRADDLES: (self.codes < 0) & has_value}

    def new_columns(self, column: str | None, probabilities: bool) -> tuple[str, dict[str, Any]]:
        """The name of the column of classes, and all the columns that the table gains."""
        table, cells, new = self.table, self.cells, dict[str, Any]()
        if isinstance(self.classifier, PanelRule):
            scores = np.where(cells.low == cells.high, cells.values, np.nan)
            new[_new_name(table, None, cells.name)] = scores
        if (name := _new_name(table, column)) in new:
            raise InputError(
                f"The column {name!r} is the panel's. Change ", Argument("column"), "."
            )
        new[name] = _labels(self.classes, self.codes)
        if probabilities and isinstance(self.classifier, Model):
            shares = _probabilities(self.classifier, self.features, self.codes >= 0)
            for label, own in zip(self.classes, shares.T, strict=True):
                new[_new_name(table, f"{name}_p_{label}")] = own
        return name, new


def _read_features(
    table: DataTable, names: list[str], classifier: Frozen, named: bool, labelled: bool
) -> tuple[list[Column], list[Values]]:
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
    parts = (
        classifier.formula.terms if isinstance(classifier, PanelRule) else [classifier] * len(names)
    )
    grades = (getattr(own, "grades", ()) for own in parts)
    return columns, list(map(column_values, columns, grades))


def _by_rule(rule: Rule, cells: Values, account: Account) -> tuple[Sequence[Label], Codes]:
    """The classes, and each row's index into them, which is -1 where it has none."""
    codes = rule.classify(cells)
    account.drop(_STRADDLES, codes < 0)
    if account.keep is not None:
        codes[~account.keep] = -1
    return rule.labels, codes


def _by_model(
    classifier: Any, found: list[Values], account: Account
) -> tuple[Sequence[Label], Codes]:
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


def _labels(classes: Sequence[Label], codes: Codes) -> "pl.Series":
    import polars as pl

    mixed = len(set(map(type, classes))) > 1
    labels = pl.Series(list(map(str, classes) if mixed else classes))
    dtype = pl.Enum(labels.unique()) if labels.dtype == pl.String else labels.dtype
    # For a few classes, a comparison for each takes a quarter of the time of `gather`.
    each = [pl.when(pl.first() == i).then(pl.lit(own, dtype)) for i, own in enumerate(labels)]
    return pl.Series(codes).to_frame().select(pl.coalesce(each)).to_series()


def _new_name(table: DataTable, column: str | None, usual: str = "predicted") -> str:
    if column is None:
        numbered = (f"{usual}_{number}" for number in count(2))
        return next(name for name in chain([usual], numbered) if not table.has(name))
    if table.has(column):
        raise InputError(
            f"There is a column {column!r} already. Choose another name with ",
            Argument("column"),
            ".",
        )
    return column
