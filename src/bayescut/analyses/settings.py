"""The options of the analyses of one marker. Each class adds to the one before."""

from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Self

from bayescut.core.errors import Argument, InputError, between, choose, whole_number
from bayescut.core.limits import MAX_CUTS, MAX_RESAMPLES
from bayescut.core.options import option
from bayescut.core.seeds import as_seed
from bayescut.core.types import Direction
from bayescut.io.roles import COSTS
from bayescut.outcomes.binary.criteria import CRITERIA, CriterionLike, as_criterion
from bayescut.outcomes.binary.floors import counted_among
from bayescut.outcomes.binary.goal import Goal, MaxCuts
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS, as_method
from bayescut.outcomes.binary.study import Study

METHOD_HELP = f"How the classes are estimated: {', '.join(METHODS)}."


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """How a rule is measured. Once the rows are read, a cost that was a column is 1 here."""

    prevalence: float | None = option(
        None, "The proportion of positives where the rule will be used. By default the sample's."
    )
    cost_fn: Any = option(
        1, "The cost of a miss (a false negative): a number, or a column with one for each row."
    )
    cost_fp: Any = option(1, "The cost of a false alarm (a false positive): a number, or a column.")
    confidence_level: float = option(
        0.95, "The confidence level of every interval. With 0.95, tests are at the 5% level."
    )

    def __post_init__(self) -> None:
        if self.prevalence is not None:
            between("prevalence", self.prevalence, 0, 1)
        for name in set(COSTS) - self.cost_columns.keys():
            between(name, getattr(self, name))
        between("confidence_level", self.confidence_level, 0, 1)

    @property
    def cost_columns(self) -> dict[str, Any]:
        """The costs that are given for each row, by role."""
        given = {name: getattr(self, name) for name in COSTS}
        return {name: cost for name, cost in given.items() if not isinstance(cost, Real | None)}

    @property
    def has_costs(self) -> bool:
        return bool(self.cost_columns) or (self.cost_fn, self.cost_fp) != (1, 1)

    def without_columns(self) -> Self:
        columns = self.cost_columns
        return replace(self, **dict.fromkeys(columns, 1)) if columns else self

    def arguments(self) -> dict[str, Any]:
        """The options as plain values, with an object written as the code that makes it."""
        return {own.name: getattr(self, own.name) for own in fields(self)}


@dataclass(frozen=True, kw_only=True)
class AssessSettings(Scoring):
    """The options of `assess`."""

    direction: Direction = option(
        "auto",
        "Which values are positive: the higher or the lower ones. auto decides from the data.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        choose("direction", self.direction, dict.fromkeys(["auto", "higher", "lower"]))

    def goal(self, study: Study) -> Goal:
        has_costs = self.has_costs or study.marker.weighting.costs is not None
        return self._goal(study, "bayes" if has_costs else "youden", "auto")

    def _goal(self, study: Study, criterion: CriterionLike, max_cuts: MaxCuts) -> Goal:
        criterion = as_criterion(criterion)
        if criterion.floors:
            criterion = as_criterion(counted_among(criterion, study.observations))
        sample, costs = study.sample, [1, 1]
        if criterion.aim == "bayes":
            sample = study.by_cost
            costs = (study.mean_costs * [self.cost_fp, self.cost_fn]).tolist()
        is_counted = sample is study.sample and sample.is_simple
        return Goal(
            negatives=sample.sizes[0],
            positives=sample.sizes[1],
            criterion=criterion,
            prevalence=self.prevalence,
            cost_fn=costs[1],
            cost_fp=costs[0],
            direction=self.direction,
            max_cuts=max_cuts,
            share=None if is_counted else float(study.sample.class_shares[1]),
        )


@dataclass(frozen=True, kw_only=True)
class Settings(AssessSettings):
    """The options of a search for a cut. `rng` becomes the seed that was used."""

    method: Method = option(
        METHODS["auto"], METHOD_HELP, python='Or an object with options, such as `Kde("sj")`.'
    )
    criterion: CriterionLike = option(
        "youden",
        f"What is best: {', '.join(CRITERIA)}. Costs are for bayes. "
        "Also precision, recall, fpr, fnr, fdr, balanced_accuracy, and F scores such as f2.",
        python="Or a `Floor`, `Ceiling`, `FBeta` or `Criterion`, "
        "or a function of a `TwoByTwo` to maximise.",
    )
    max_cuts: MaxCuts = option(
        "auto",
        "The largest number of cuts. auto gives one, or two if no direction is stated and the "
        "data support two.",
    )
    n_resamples: int = option(
        1000,
        "The number of resamples for the intervals and the validation. 0 gives the estimate alone.",
    )
    rng: int = option(0, "The random seed. The same call gives the same numbers.")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "method", as_method(self.method))
        object.__setattr__(self, "rng", as_seed(self.rng))
        whole_number("n_resamples", self.n_resamples, 0, MAX_RESAMPLES)
        if self.max_cuts != "auto":
            whole_number("max_cuts", self.max_cuts, 1, MAX_CUTS)
        criterion = as_criterion(self.criterion)
        if self.cost_columns and criterion.floors and criterion.aim == "bayes":
            raise InputError(
                "A floor or a ceiling needs one cost for each kind of error, and not one for each "
                "row. Give the mean as ", Argument(next(iter(self.cost_columns))), ".",
            )  # fmt: skip
        if self.has_costs and criterion.aim != "bayes":
            raise InputError(
                f"Costs have no effect on the criterion '{criterion.name}'. Use the criterion "
                "'bayes', or leave ",
                *(Argument("cost_fn"), " and ", Argument("cost_fp"), " out."),
            )

    def for_rows(self, rows: int) -> Self:
        """With any budget of alerts tied to these rows, so that a part of them gets its share."""
        criterion = counted_among(self.criterion, rows)
        return self if criterion is self.criterion else replace(self, criterion=criterion)

    def goal(self, study: Study) -> Goal:
        return self._goal(study, self.criterion, self.max_cuts)

    def arguments(self) -> dict[str, Any]:
        is_named = METHODS.get(self.method.name) == self.method
        method = self.method.name if is_named else f"bc.{self.method!r}"
        return super().arguments() | {
            "method": method,
            "criterion": as_criterion(self.criterion).name,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped:
    """Subgroups, for a searched cut or a stated one."""

    by: Any = option(
        None, "A column of groups: repeat the analysis in each, and test whether they differ."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Further(Grouped):
    """What `cutpoint` can find beside the cut."""

    grey_zone: Any = option(
        None,
        "Find a rule-out cut, a rule-in cut, and the proportion of rows between them. Give the "
        "minimum sensitivity of the first and specificity of the second, or one number for both.",
    )
