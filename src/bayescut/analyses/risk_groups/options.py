"""The options of risk groups, and the errors for options of another kind of outcome."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bayescut.analyses.scored import GroupOptions
from bayescut.core.errors import Argument, InputError, between
from bayescut.core.options import option, options_of
from bayescut.engine.scored_average import AveragedScores
from bayescut.engine.scored_methods import ObservedScores, ScoredMethod
from bayescut.io.kinds import SURVIVAL
from bayescut.io.survival import Survival
from bayescut.outcomes.survival.prior import PRIOR

RISK_METHODS: dict[str, ScoredMethod] = {
    "auto": AveragedScores(PRIOR),
    "empirical": ObservedScores(),
}
_OF_TWO_CLASSES = ("criterion", "prevalence", "cost_fn", "cost_fp", "grey_zone")


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskOptions:
    """What else is said of risk groups."""

    adjust: Any = option(
        None,
        "For risk groups: a covariate to adjust the hazard ratio for. Words are categories.",
        python="Or a list of them, or a dict from names to arrays.",
    )
    mean_until: float | None = option(
        None,
        "For risk groups: the time up to which mean survival is taken. By default the longest that "
        "every group was followed.",
    )

    def __post_init__(self) -> None:
        if self.mean_until is not None:
            between("mean_until", self.mean_until)


def wants_risk_groups(y: Any) -> bool:
    return isinstance(y, Survival) and y.horizon is None


def check_options(y: Any, options: Mapping[str, Any]) -> None:
    """Raise for an option that has no effect on this kind of outcome."""
    given = [name for name, value in options.items() if value is not None]
    if wants_risk_groups(y):
        for name in (name for name in given if name in _OF_TWO_CLASSES):
            refuse_for_risk_groups(name)
        return
    for name in (name for name in given if name in options_of(GroupOptions, RiskOptions)):
        fix = (
            ("leave out ", Argument("horizon")) if isinstance(y, Survival) else ("give ", SURVIVAL)
        )
        raise InputError(Argument(name), " is for risk groups. Leave it out, or ", *fix, ".")


def refuse_for_risk_groups(name: str) -> None:
    """Raise, for an option that needs two classes."""
    raise InputError(
        Argument(name), " has no effect on risk groups, which are cut by the log-rank statistic. "
        "Leave it out, or give ", Argument("horizon"), " to cut for the event by a stated time.",
    )  # fmt: skip


def risk_method(name: str) -> ScoredMethod:
    if name not in RISK_METHODS:
        raise InputError(
            f"The method {name!r} needs two classes. For risk groups choose auto or empirical. "
            "Or give ", Argument("horizon"), " to cut for the event by a stated time.",
        )  # fmt: skip
    return RISK_METHODS[name]
