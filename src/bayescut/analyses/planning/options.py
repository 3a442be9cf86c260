"""The options of `sample_size`."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from bayescut.core.errors import Argument, InputError, between, choose, whole_number
from bayescut.core.limits import MAX_RESAMPLES
from bayescut.core.options import option
from bayescut.core.seeds import as_seed
from bayescut.outcomes.binary.methods.catalogue import METHODS, as_method

PlannedMeasure: TypeAlias = Literal["auc", "sensitivity", "specificity"]
ASSUMED = ("auc", "sensitivity", "specificity")
_AIMS = ("width", "floor", "loss")
_USUAL: dict[str, Any] = {"power": 0.8, "method": "auto", "n_studies": 200, "rng": 0}
_SERVES = {"power": "floor", "method": "loss", "n_studies": "loss", "rng": "loss"}


@dataclass(frozen=True, kw_only=True)
class StudyAim:
    """What the study has to achieve. An option that serves the aim gets its usual value."""

    measure: PlannedMeasure | None = option(
        None,
        "The measure that the width or the floor refers to. By default the one that is assumed, "
        "or else auc.",
    )
    width: float | None = option(
        None, "The whole width of the confidence interval: 0.1 is about +/- 0.05."
    )
    floor: float | None = option(
        None, "A minimum: plan to show that the measure's lower confidence limit is above it."
    )
    power: float | None = option(
        None, "The chance that the study shows the measure to be above the floor. By default 0.8."
    )
    loss: float | None = option(
        None,
        "Plan for an estimated cut whose Youden index is, on average, this much below the best.",
    )
    confidence_level: float = option(0.95, "The confidence level of the two-sided interval.")
    method: Any = option(
        None, f"For a loss: how the cut will be estimated ({', '.join(METHODS)}). By default auto."
    )
    n_studies: int | None = option(
        None, "For a loss: how many studies are simulated. By default 200."
    )
    rng: int | None = option(None, "For a loss: the seed of the simulation. By default 0.")

    def __post_init__(self) -> None:
        if sum(getattr(self, name) is not None for name in _AIMS) != 1:
            width, floor, loss = map(Argument, _AIMS)
            raise InputError(
                "Give one aim: the ", width, " of an interval, a ", floor, " to show, or the ",
                loss, " that the cut may have.",
            )  # fmt: skip
        between(self.name, self.target, 0, 1)
        between("confidence_level", self.confidence_level, 0, 1)
        for name, aim in _SERVES.items():
            if aim == self.name and getattr(self, name) is None:
                object.__setattr__(self, name, _USUAL[name])
            elif aim != self.name and getattr(self, name) is not None:
                fix = " has an effect only with ", Argument(aim), ". Leave it out."
                raise InputError(Argument(name), *fix)
        if self.measure is not None:
            choose("measure", self.measure, dict.fromkeys(ASSUMED))
        if self.floor is not None:
            between("power", self.power, 1 - self.confidence_level, 1)
        if self.loss is not None:
            self._check_simulation()

    def _check_simulation(self) -> None:
        if self.measure is not None:
            raise InputError("A loss is of the Youden index. Leave out ", Argument("measure"), ".")
        whole_number("n_studies", self.n_studies, 100, MAX_RESAMPLES)
        object.__setattr__(self, "method", as_method(self.method))
        object.__setattr__(self, "rng", as_seed(self.rng))

    @property
    def name(self) -> str:
        """Which aim it is: width, floor or loss."""
        return next(name for name in _AIMS if getattr(self, name) is not None)

    @property
    def target(self) -> float:
        target: float = getattr(self, self.name)
        return target


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """What is known of the study in advance. A pilot gives all that is left out."""

    auc: float | None = option(None, "The AUC to assume, for normal classes with one variance.")
    sensitivity: float | None = option(None, "The sensitivity to assume.")
    specificity: float | None = option(None, "The specificity to assume.")
    prevalence: float | None = option(
        None, "The proportion of cases among the study's rows. By default the pilot's, or a half."
    )
    design_effect: float | None = option(
        None,
        "The factor by which weights or clusters enlarge a variance. By default the pilot's, or 1.",
    )
    lost: float | None = option(
        None,
        "The proportion of those recruited who will be neither case nor control, as when censored "
        "before a horizon. By default the proportion censored in the pilot, or 0.",
    )

    def __post_init__(self) -> None:
        if len(self.stated) > 1:
            first, second, *_ = map(Argument, self.stated)
            raise InputError(
                "Assume one figure: ", first, " or ", second, ". Plan for each in turn."
            )
        for name in (*self.stated, "prevalence", "lost"):
            value = getattr(self, name)
            if value is not None and (name, value) != ("lost", 0):
                between(name, value, 0.5 if name == "auc" else 0, 1)
        if self.design_effect is not None:
            between("design_effect", self.design_effect, 0.1, 1000)

    @property
    def stated(self) -> list[str]:
        """The measures that a value is assumed for."""
        return [name for name in ASSUMED if getattr(self, name) is not None]
