"""The options of a screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bayescut.analyses.kinds import TWO_CLASSES, check_options, kind_of
from bayescut.analyses.settings import METHOD_HELP, Settings
from bayescut.core.errors import Argument, InputError, between, whole_number
from bayescut.core.limits import MAX_CELLS, MAX_FOLDS, MAX_RESAMPLES, MAX_TOP
from bayescut.core.options import option, options_of
from bayescut.io.kinds import SURVIVAL
from bayescut.io.survival import Survival
from bayescut.outcomes.binary.criteria import CRITERIA, as_criterion
from bayescut.outcomes.binary.goal import Goal, MaxCuts
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureOptions:
    """Where the features and their labels are."""

    exclude: Sequence[str] = option((), "Columns that are not features, such as an identifier.")
    labels: Any = option(
        None, "A table with a row for each sample, and the outcome. Features are then in rows."
    )
    id: str | None = option(None, "The column of labels that names the samples, if several could.")


@dataclass(frozen=True, kw_only=True)
class ScreenSettings(Settings):
    """The options that bear on the result."""

    method: Method = option(METHODS["empirical"], METHOD_HELP, python="Or an object with options.")
    max_cuts: MaxCuts = option(
        1, "The largest number of cuts, or auto: two where the data support them."
    )
    n_resamples: int = option(
        1000, "The number of bootstrap resamples in the full analyses of the top features."
    )
    fdr: float = option(0.05, "The false discovery rate at which a feature is a discovery.")
    n_permutations: int = option(0, "Add a family-wise p-value, from this many permutations.")
    n_folds: int = option(
        10, "The number of folds in the cross-validation of the best feature, or 0 for none."
    )
    top: int = option(0, "Analyse this many of the best features in full, allowing for the screen.")
    min_share: float = option(
        0.1,
        "For outcomes other than two classes: skip a feature if no cut leaves this proportion of "
        "the rows on each side.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        between("min_share", self.min_share, 0, 0.5)
        between("fdr", self.fdr, 0, 1)
        whole_number("n_permutations", self.n_permutations, 0, MAX_RESAMPLES)
        whole_number("top", self.top, 0, MAX_TOP)
        if whole_number("n_folds", self.n_folds, 0, MAX_FOLDS) == 1:
            raise InputError("One fold leaves no rows to choose a rule by. Give 2 or more, or 0.")
        # A criterion that does not allow so many cuts is refused once, and not for each feature.
        Goal(1, 1, as_criterion(self.criterion), max_cuts=self.max_cuts)

    def refuse_idle(self, given: set[str], y: Any) -> None:
        """Raise if one of the options `given` can have no effect."""
        if "min_share" in given and kind_of(y) is TWO_CLASSES and not isinstance(y, Survival):
            add = ". Add the time with ", SURVIVAL, ", or leave it out."
            raise InputError(Argument("min_share"), " has no effect on two classes", *add)
        if kind_of(y) is not TWO_CLASSES:
            check_options(y, sorted(given - {"min_share"}))
            kind_of(y).check_method(self.method.name)
            if self.max_cuts != 1:
                raise InputError(
                    "A screen makes two groups. Leave out ", Argument("max_cuts"),
                    ", and seek a third group in a discovery by itself.",
                )  # fmt: skip
        idle = {"n_resamples": not self.top, "confidence_level": not (self.top or self.n_folds)}
        for name in sorted(given & {name for name in idle if idle[name]}):
            fix = " has no effect here. Ask for full analyses with ", Argument("top", 3)
            raise InputError(Argument(name), *fix, ", or leave it out.")

    @property
    def is_youden(self) -> bool:
        return as_criterion(self.criterion) == CRITERIA["youden"]

    @property
    def is_scanned(self) -> bool:
        """Whether each rule is the one cut with the largest observed index, as a scan finds."""
        return self.is_youden and self.method == METHODS["empirical"] and self.max_cuts == 1

    @property
    def most_cuts(self) -> int:
        return 2 if self.max_cuts == "auto" else self.max_cuts

    @property
    def of_one_feature(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in options_of(Settings)})


@dataclass(frozen=True, kw_only=True)
class Sharing:
    """How the work is shared out. No result depends on it."""

    n_jobs: int | None = option(
        None,
        "The number of cores to use, or -1 for all.",
        python="`joblib.parallel_config` can choose Dask.",
    )
    block_size: int | None = option(None, "The number of features in each task.")

    def __post_init__(self) -> None:
        if self.block_size is not None:
            whole_number("block_size", self.block_size, 1, MAX_CELLS)
