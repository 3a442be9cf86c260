"""The options of the fitting functions, and of the command `boundary`."""

import math
from dataclasses import dataclass
from typing import Any

from bayescut.core.errors import Argument, InputError, between, whole_number
from bayescut.core.limits import MAX_RESAMPLES
from bayescut.core.options import option
from bayescut.core.seeds import as_seed


@dataclass(frozen=True, kw_only=True)
class BayesErrorOptions:
    """How sure the limits of the Bayes error are."""

    confidence_level: float = option(0.95, "The confidence level of the interval.")

    def __post_init__(self) -> None:
        vars(self).update(confidence_level=between("confidence_level", self.confidence_level, 0, 1))


@dataclass(frozen=True, kw_only=True)
class FoldOptions:
    """The method, and how it is cross-validated."""

    method: Any = option(
        "auto",
        "The classifier: auto, kde, mixture, qda, lda, naive-bayes, knn or linear.",
        python="See `fit`.",
    )
    folds: int | None = option(
        None,
        "The number of cross-validation folds. By default 10, or 5 for more than 1,000 rows. For "
        "a boundary, 0 leaves the validation out.",
    )
    confidence_level: float = option(
        0.95, "The confidence level of the errors' intervals and, pointwise, of any band."
    )
    rng: Any = option(0, "The seed of the folds and resamples. The model does not depend on it.")
    n_jobs: int | None = option(None, "How many fits run at once: 1, or -1 for one on each core.")

    def __post_init__(self) -> None:
        level = between("confidence_level", self.confidence_level, 0, 1)
        vars(self).update(confidence_level=level, rng=as_seed(self.rng))

    def count_folds(self, rows: int) -> int:
        """The number of folds that was asked for, checked, or the default."""
        if self.folds is None:
            return min(10, rows) if rows <= 1000 else 5
        return whole_number("folds", self.folds, 2, rows)


@dataclass(frozen=True, kw_only=True)
class BoundaryOptions(FoldOptions):
    """The same, and how the boundary and its band are found."""

    n_resamples: int | None = option(
        None,
        "The number of refits or posterior draws for the band. By default 100, or more for a "
        "level above 0.95. 0 leaves the band out.",
    )
    tolerance: float | None = option(
        None,
        "How far the curves may be from the boundary, as a proportion of the window's side. By "
        "default 0.0001, or 0.001 for knn on more than 10,000 rows.",
    )

    def count_resamples(self) -> int:
        """The number of refits that was asked for, checked, or the default."""
        least = math.ceil(2 / (1 - self.confidence_level) - 1e-6)  # for one refit in each tail
        count = self.n_resamples
        if count is None:
            count = min(max(100, 5 * least // 2), MAX_RESAMPLES)
        if 0 < (count := whole_number("n_resamples", count, 0, MAX_RESAMPLES)) < least:
            need = f"A {100 * self.confidence_level:g}% band needs at least {least:,} resamples"
            fix = "Give more, or ", Argument("n_resamples", 0), " for no band."
            raise InputError(f"{need}, not {count:,}. ", *fix)
        return count
