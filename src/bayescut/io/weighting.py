"""What each row stands for: its count, its sampling weight, its cluster and its cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from bayescut.core.errors import Argument, InputError
from bayescut.core.limits import MAX_COUNT, MAX_SAMPLE
from bayescut.core.types import Bools, Floats, Ints, Masses

# With fewer, a variance between clusters is too rough for an interval to hold its level.
_FEWEST_CLUSTERS, _FEWEST_IN_A_CLASS = 10, 3
_WIDEST = 1e12

Record = TypeVar("Record")


def arrays_at(record: Record, rows: Any, **changes: Any) -> Record:
    """A copy of a dataclass, each of whose arrays has an entry for each row, on these rows."""
    arrays = {k: v[rows] for k, v in vars(record).items() if isinstance(v, np.ndarray)}
    return replace(record, **arrays, **changes)  # type: ignore[type-var]


@dataclass(frozen=True, eq=False)
class Weighting:
    """An entry for each row, or None where none was given. `names` has the columns' by role.

    `costs` holds what misclassifying the row costs, as a false negative or a false positive.
    """

    counts: Masses | None = None
    weights: Floats | None = None
    clusters: Ints | None = None
    costs: Floats | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    left_out: int = 0  # the counts of the rows that are not used

    @property
    def has_design(self) -> bool:
        """Whether rows with one value and one class still have to be told apart."""
        return not (self.weights is None and self.clusters is None and self.costs is None)

    def count(self, rows: Bools) -> int:
        """How many observations these rows stand for."""
        return int(np.count_nonzero(rows) if self.counts is None else self.counts[rows].sum())

    def of_rows(self, rows: Any) -> "Weighting":
        return arrays_at(self, rows, left_out=0)

    def check(self, is_positive: Bools, is_weighted: bool = False, part: str = "class") -> None:
        """Raise if these rows cannot be analysed together. `is_weighted` says they will be.

        `part` is what a message calls the rows that are positive, or the others.
        """
        limit = MAX_SAMPLE if self.has_design or is_weighted else MAX_COUNT
        if self.counts is not None and (total := self.counts.sum(dtype=float)) > limit:
            raise InputError(
                f"The counts add up to {total:,.0f}, past the limit of {limit:,}. If they are ",
                "sampling weights, give them as ", Argument("weights"), ".",
            )  # fmt: skip
        for role, own in (("cost_fn", is_positive), ("cost_fp", ~is_positive)):
            if self.costs is not None and not self.costs[own].any():
                raise InputError("Every row's ", Argument(role), " is zero. Give some a cost.")
        for noun, amounts in (("weight", self.weights), ("cost", self.costs)):
            if amounts is not None and amounts[amounts > 0].min() < amounts.max() / _WIDEST:
                raise InputError(
                    f"The largest {noun} ({amounts.max():g}) is over {_WIDEST:g} times the "
                    "smallest, so that rows would be lost in rounding. Check the column."
                )
        if self.clusters is None:
            return
        sizes = np.bincount(self.clusters, self.counts)
        total = np.count_nonzero(sizes)
        classes = [own for own in (is_positive, ~is_positive) if own.any()]
        fewer = min(len(np.unique(self.clusters[own])) for own in classes)
        if sizes.max() > 1 and (total < _FEWEST_CLUSTERS or fewer < _FEWEST_IN_A_CLASS):
            needed = f"where {_FEWEST_CLUSTERS}"
            if len(classes) > 1:
                needed = (
                    f"of which {fewer} hold the rarer {part}, {needed} and {_FEWEST_IN_A_CLASS}"
                )
            raise InputError(
                f"There are too few clusters in {self.names.get('cluster')!r} for intervals or a "
                f"test: {total}, {needed} are needed. Give as ", Argument("cluster"),
                " the patient that each row comes from. To compare a few sites, use ",
                Argument("by"), ".",
            )  # fmt: skip
