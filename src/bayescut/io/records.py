"""What the reader hands to an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from bayescut.core.types import Bools, Floats, Ints, Label
from bayescut.io.kinds import OutcomeKind
from bayescut.io.options import File
from bayescut.io.weighting import Weighting

if TYPE_CHECKING:
    from bayescut.io.survival import FollowUp


@dataclass(frozen=True)
class Rows:
    """The account of every row: `read` equals `used` plus the sum of `dropped`.

    `dropped` counts rows by a reason in words, such as "missing outcome". `below_limit` and
    `above_limit` count the used rows that were pooled at a detection limit.
    """

    read: int
    used: int
    dropped: Mapping[str, int] = field(default_factory=dict)
    below_limit: int = 0
    above_limit: int = 0

    def __str__(self) -> str:
        parts = [f"{self.read:,} rows read, {self.used:,} used"]
        parts += [f"{count:,} left out: {reason}" for reason, count in self.dropped.items()]
        for count, side in ((self.below_limit, "below"), (self.above_limit, "above")):
            if count:
                parts.append(f"{count:,} pooled {side} a detection limit")
        return "; ".join(parts) + "."


@dataclass(frozen=True)
class Limits:
    """The detection limits that a feature was pooled at, and how many rows each took."""

    lower: float | None = None
    upper: float | None = None
    below: int = 0
    above: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Covariate:
    """A column to adjust for, on the rows in use: numbers or codes of categories, or else NaN."""

    name: str
    values: Floats
    is_categorical: bool = False

    @property
    def terms(self) -> int:
        """How many coefficients it needs."""
        return len(np.unique(self.values[~np.isnan(self.values)])) - 1 if self.is_categorical else 1

    def __str__(self) -> str:
        return (
            f"{self.name} ({f'{self.terms + 1} categories' if self.is_categorical else 'linear'})"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Feature:
    """One feature on the rows in use, beside an outcome of any kind. No value is NaN.

    Rows pooled below a detection limit hold the float just under it, and rows pooled above one
    the float just over it. So they keep their rank, and no cut can fall inside a pooled range.
    `groups` indexes `group_labels`. `notes` say how the input was understood, where that matters.
    If the feature is a grade, `values` are the ranks 1 to k of the words in `grades`.
    `given` has each role's column as it was named, such as "#3", or `...` if it came as cells. It
    is empty where the rows are only a part of what was read.
    """

    values: Floats
    feature: str
    outcome: str
    rows: Rows
    lower_limit: float | None = None
    upper_limit: float | None = None
    by: str | None = None
    groups: Ints | None = None
    group_labels: tuple[Label, ...] = ()
    file: File | None = None
    source: Path | None = None
    library: str = ""  # of the caller's frame or series, which tables are given back in
    notes: tuple[str, ...] = ()
    grades: tuple[str, ...] = ()
    weighting: Weighting = field(default_factory=Weighting)
    given: Mapping[str, Any] = field(default_factory=dict)
    covariates: tuple[Covariate, ...] = ()
    merged: OutcomeKind | None = None  # the outcome, if it merged labels into two classes

    def of_rows(self, members: Bools) -> Self:
        """The feature in a subgroup."""
        values = self.values[members]
        rows = Rows(
            read=len(values),
            used=len(values),
            below_limit=self.rows.below_limit and int(np.sum(values == self.values.min())),
            above_limit=self.rows.above_limit and int(np.sum(values == self.values.max())),
        )
        return replace(
            self,
            values=values,
            rows=rows,
            groups=None,
            by=None,
            notes=(),
            given={},
            covariates=tuple(replace(own, values=own.values[members]) for own in self.covariates),
            weighting=self.weighting.of_rows(members),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Marker(Feature):
    """A feature beside an outcome of two classes, both present.

    With a `follow_up`, the positives had the event by its horizon. Some of the other rows may have
    been censored before it, and are then of neither class.
    """

    is_positive: Bools
    positive: Label
    negative: Label
    follow_up: "FollowUp | None" = None

    @property
    def kind(self) -> OutcomeKind | None:
        """The outcome with its columns' names, if it was given as an object."""
        return self.follow_up.given if self.follow_up else self.merged

    @classmethod
    def of(cls, feature: Feature, is_positive: Bools, positive: Label, negative: Label) -> "Marker":
        return cls(**vars(feature), is_positive=is_positive, positive=positive, negative=negative)


@dataclass(frozen=True, eq=False)
class Points:
    """Finite features, shaped (rows, features), beside `codes` that index two or more `classes`."""

    values: Floats
    codes: Ints
    classes: tuple[Label, ...]
    features: tuple[str, ...]
    outcome: str
    rows: Rows
    source: Path | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Values:
    """New values of one feature, each with the closed range of what it can be.

    A plain cell has `low == values == high`. For `<L`, `values` is L, `low` is minus infinity and
    `high` is the float just under L; likewise for `>L`. All three are NaN where a cell is missing.
    """

    values: Floats
    low: Floats
    high: Floats
    name: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Outcome:
    """An outcome of any kind, by itself.

    The arrays have an entry for every row, and those of `weighting` and `follow_up` one for each
    row `used`. With a `follow_up`, the positives are those who had the event by any horizon.
    An outcome with no classes has `responses` on the rows used, whose strata are the positives.
    """

    is_positive: Bools
    used: Bools
    name: str
    positive: Label
    negative: Label
    rows: Rows
    source: Path | None = None
    notes: tuple[str, ...] = ()
    weighting: Weighting = field(default_factory=Weighting)
    follow_up: "FollowUp | None" = None
    responses: Any = None


@dataclass(frozen=True, eq=False)
class Matrix:
    """A table's numeric features, shaped (rows read, features), with NaN where missing.

    Detection limits are pooled feature by feature, as in `Marker`, and kept by name in `limits`.
    `skipped` gives the reason for each column left out. `samples` names the rows, where the
    features came one to a row. `grades` has the words of each feature that is held as ranks.
    """

    values: NDArray[np.floating[Any]]
    names: tuple[str, ...]
    skipped: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, Limits] = field(default_factory=dict)
    samples: tuple[str, ...] = ()
    source: Path | None = None
    notes: tuple[str, ...] = ()
    grades: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(eq=False)
class Numbers:
    """A column's numbers, NaN where there is none.

    `low` and `high` bound each cell, and are None if no cell is a limit. `text` marks the cells
    that are neither numbers nor missing, and is None if there are none. With `grades`, the
    values are the ranks of those words.
    """

    values: Floats
    low: Floats | None = None
    high: Floats | None = None
    text: Bools | None = None
    notes: tuple[str, ...] = ()
    grades: tuple[str, ...] = ()
