"""The one table from a kind of outcome to its analyses, options, methods and plots."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NoReturn

from bayescut.analyses.ordered.options import OrderedOptions
from bayescut.analyses.risk_groups.options import RiskOptions
from bayescut.analyses.scored.options import GroupOptions
from bayescut.core.errors import Argument, InputError
from bayescut.core.options import options_of
from bayescut.io.benefit import Benefit
from bayescut.io.continuous import Continuous
from bayescut.io.kinds import BENEFIT, CONTINUOUS, ORDERED, SURVIVAL
from bayescut.io.ordered import Ordered
from bayescut.io.survival import Survival
from bayescut.outcomes.binary.methods.catalogue import METHODS

_OF_TWO_CLASSES = ("criterion", "prevalence", "cost_fn", "cost_fp", "grey_zone")


@dataclass(frozen=True, kw_only=True)
class Kind:
    """What the shared analyses need to know of a kind of outcome.

    Attributes
    ----------
    name, basis
        What messages call it, and what it is cut by.
    home
        The module of `analyses` with its `search(x, y, data, options)` and
        `assess(cut, x, y, data, options)`, and its `screening`. It loads on first use.
    options, idle
        Its own classes of options, and the shared options that have no effect on it.
    plots
        The kinds of plot that its results have, the default first.
    asked_by, to_two_classes
        How a user asks for it, and how to get two classes from the same columns.
    """

    name: str
    basis: str = ""
    home: str = ""
    options: tuple[type, ...] = ()
    idle: tuple[str, ...] = _OF_TWO_CLASSES
    methods: Collection[str] = ("auto", "empirical")
    plots: tuple[str, ...] = ()
    asked_by: Argument | None = None
    to_two_classes: tuple[str | Argument, ...] = ()

    @property
    def module(self) -> Any:
        return import_module(f"bayescut.analyses.{self.home}")

    def refuse(self, name: str) -> NoReturn:
        """Raise, for an option that needs two classes."""
        raise InputError(
            Argument(name), f" has no effect on {self.name}, {self.basis}. Leave it out",
            *self._otherwise(", or "), ".",
        )  # fmt: skip

    def check_method(self, name: str) -> None:
        if self is not TWO_CLASSES and name not in self.methods:
            raise InputError(
                f"The method {name!r} needs two classes. For {self.name} choose "
                f"{' or '.join(self.methods)}", *self._otherwise(". Or "), ".",
            )  # fmt: skip

    def _otherwise(self, joint: str) -> tuple[str | Argument, ...]:
        return (joint, *self.to_two_classes) if self.to_two_classes else ()


TWO_CLASSES = Kind(
    name="two classes",
    idle=(),
    methods=METHODS.keys(),
    plots=(
        "densities", "probability", "roc", "precision-recall", "ecdf", "criterion", "resamples",
        "decision", "calibration", "thresholds", "grey-zone", "subgroups", "sweep", "overview",
    ),
)  # fmt: skip
RISK_GROUPS = Kind(
    name="risk groups",
    basis="which are cut by the log-rank statistic",
    home="risk_groups.api",
    options=(GroupOptions, RiskOptions),
    plots=("survival", "statistic", "hazard", "resamples", "subgroups", "overview"),
    asked_by=SURVIVAL,
    to_two_classes=("give ", Argument("horizon"), " to cut for the event by a stated time"),
)
ORDERED_CLASSES = Kind(
    name="ordered classes",
    basis="which are cut by their correct rates, or by prevalences and a matrix of costs",
    home="ordered.api",
    options=(OrderedOptions,),
    idle=(*_OF_TWO_CLASSES, "max_cuts"),
    plots=("classes", "ecdf", "resamples", "subgroups", "overview"),
    asked_by=ORDERED,
    to_two_classes=("merge the labels into two classes in ", Argument("order")),
)
MEANS = Kind(
    name="a continuous outcome",
    basis="which is cut by the difference in its means",
    home="continuous.api",
    options=(GroupOptions,),
    plots=("means", "statistic", "resamples", "subgroups", "overview"),
    asked_by=CONTINUOUS,
)
TREATMENT = Kind(
    name="the benefit of a treatment",
    basis="which is cut where its effect crosses the margin",
    home="benefit.api",
    options=(GroupOptions,),
    plots=("arms", "effect", "statistic", "resamples", "subgroups", "overview"),
    asked_by=BENEFIT,
)
KINDS: dict[type | None, Kind] = {
    None: TWO_CLASSES,
    Survival: RISK_GROUPS,
    Ordered: ORDERED_CLASSES,
    Continuous: MEANS,
    Benefit: TREATMENT,
}
KIND_OPTIONS = tuple(dict.fromkeys(own for kind in KINDS.values() for own in kind.options))
STATED_OPTIONS = tuple(own for own in KIND_OPTIONS if own is not GroupOptions)  # no search is made


def kind_of(y: Any) -> Kind:
    """At a horizon, a time to an event is two classes, and so are labels merged into two."""
    is_at_horizon = isinstance(y, Survival) and y.horizon is not None
    is_merged = isinstance(y, Ordered) and y.is_two_classes
    return TWO_CLASSES if is_at_horizon or is_merged else KINDS.get(type(y), TWO_CLASSES)


def own_options(y: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, checked for this kind of outcome, less those of other kinds that are None."""
    check_options(y, (name for name, value in options.items() if value is not None))
    foreign = options_of(*KIND_OPTIONS).keys() - options_of(*kind_of(y).options).keys()
    return {name: value for name, value in options.items() if name not in foreign}


def check_options(y: Any, given: Iterable[str]) -> None:
    """Raise for an option that has no effect on this kind of outcome."""
    kind = kind_of(y)
    for name in given:
        if name in kind.idle:
            kind.refuse(name)
        owners = [other for other in KINDS.values() if name in options_of(*other.options)]
        if owners and kind not in owners:
            fix = "give ", owners[0].asked_by or ""
            if isinstance(y, Survival) and RISK_GROUPS in owners:
                fix = "leave out ", Argument("horizon")
            names = " or ".join(owner.name for owner in owners)
            raise InputError(Argument(name), f" is for {names}. Leave it out, or ", *fix, ".")
