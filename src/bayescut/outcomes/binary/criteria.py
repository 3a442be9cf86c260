"""What makes one cut better than another."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np

from bayescut.core.errors import InputError, between, choose
from bayescut.core.types import Numeric
from bayescut.outcomes.binary.measures import MEASURES, beta_of, usual_name
from bayescut.outcomes.binary.table import METRICS, TwoByTwo

if TYPE_CHECKING:
    from bayescut.outcomes.binary.bounds import Bound


@dataclass(frozen=True)
class Criterion:
    """A function of the 2x2 table, and whether its best value is the largest.

    Parameters
    ----------
    function
        Takes a `TwoByTwo` and returns a number. It is given arrays, one entry a cut, and is called
        cut by cut only if it cannot take them.
    maximize
        False where the smallest value is best.
    name
        What summaries call it.

    Examples
    --------
    >>> import bayescut as bc
    >>> misses = bc.Criterion(lambda t: 3 * t.fn + t.fp, maximize=False, name="weighted misses")
    >>> x, y = [1, 2, 3, 4, 5, 6], [0, 1, 0, 0, 1, 1]
    >>> bc.cutpoint(x, y, method="empirical", criterion=misses, n_resamples=0).cut
    1.5
    """

    function: Callable[[TwoByTwo], Numeric]
    maximize: bool = field(default=True, kw_only=True)
    name: str = field(default="a function of the 2x2 table", kw_only=True)
    floors: tuple["Bound", ...] = field(default=(), kw_only=True)
    made_from: Any = field(default=None, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(
                f"A Criterion takes a function of the 2x2 table, not {self.function!r}. "
                "Give a criterion's name by itself."
            )

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """The package's own criteria hold local functions, and are pickled as what made them."""
        if self.made_from is not None:
            return as_criterion, (self.made_from,)
        return super().__reduce_ex__(protocol)

    @property
    def aim(self) -> Any:
        """What made the criterion that is optimised under any floors: a name, if it has one."""
        source = self.made_from
        return source.aim if isinstance(source, CriterionOptions) else source

    @property
    def noun(self) -> str:
        """What its floors are called together."""
        return " and ".join(dict.fromkeys(floor.noun for floor in self.floors))

    def value(self, table: TwoByTwo) -> Numeric:
        """The criterion on its own scale."""
        with np.errstate(all="ignore"):
            if self.function in _BUILT_IN:
                return self.function(table)
            table = table.tidied()  # a user's function may compare with a number
            if (shape := np.shape(table.sensitivity)) != (1,):  # this one may pass for a number
                with suppress(TypeError, ValueError, AttributeError):  # `if` refuses arrays
                    if (values := np.asarray(self.function(table), dtype=float)).shape == shape:
                        return values
            return table.once_each(lambda distinct: list(map(self._one, distinct.each())))

    def _one(self, table: TwoByTwo) -> float:
        try:
            return float(self.function(table))
        except (ArithmeticError, ValueError, TypeError, AttributeError) as error:
            has_empty_cell = not (0 < table.sensitivity < 1 and 0 < table.specificity < 1)
            if has_empty_cell and isinstance(error, ArithmeticError | ValueError):
                return np.nan  # such as the log of zero
            raise InputError(
                f"The criterion failed ({error}). It must take one 2x2 table, with attributes such "
                "as tp, fp, fn, tn, sensitivity and specificity, and return one number."
            ) from error

    def score(self, table: TwoByTwo, observed: TwoByTwo) -> Numeric:
        """Larger is better; minus infinity where it is undefined or `observed` misses a floor."""
        score = np.fmax(self.value(table) if self.maximize else -self.value(table), -np.inf)
        return self.within_floors(score, observed)

    def within_floors(self, score: Numeric, observed: TwoByTwo) -> Numeric:
        for floor in self.floors:
            score = np.where(floor.met(observed), score, -np.inf)
        return score


class CriterionOptions(ABC):
    """Options that make a criterion: an F score's beta, a floor or a ceiling."""

    @abstractmethod
    def criterion(self) -> Criterion: ...

    @property
    def aim(self) -> Any:
        """As `Criterion.aim`."""
        return self


@dataclass(frozen=True)
class FBeta(CriterionOptions):
    """The F score that counts sensitivity `beta` times as much as PPV.

    F = (1 + beta^2) tp / ((1 + beta^2) tp + beta^2 fn + fp).

    >>> import bayescut as bc
    >>> x, y = [1, 2, 3, 4, 5, 6], [0, 1, 0, 0, 1, 1]
    >>> bc.cutpoint(x, y, method="empirical", criterion=bc.FBeta(2), n_resamples=0).cut
    1.5
    """

    beta: float = 1.0

    def __post_init__(self) -> None:
        between("beta", self.beta, 0, 1e150)  # it is squared

    def criterion(self) -> Criterion:
        return Criterion(
            lambda table: table.f_beta(self.beta), name=f"F{self.beta:g}", made_from=self
        )


CriterionLike: TypeAlias = str | Criterion | CriterionOptions | Callable[[TwoByTwo], Numeric]


def _finite_lr_positive(table: TwoByTwo) -> Numeric:
    """An empty cell counts as half a row. Else one extreme row makes an infinite optimum."""
    return table.sensitivity / np.maximum(
        1 - table.specificity, 0.5 / table.rows_behind("specificity")
    )


def _finite_odds_ratio(table: TwoByTwo) -> Numeric:
    missed = np.maximum(1 - table.sensitivity, 0.5 / table.rows_behind("sensitivity"))
    return _finite_lr_positive(table) * table.specificity / missed


_MAXIMISED: dict[str, Callable[[TwoByTwo], Numeric]] = {
    **{
        name: attrgetter(name)
        for name in (*METRICS, "jaccard", "kappa", "mcc")
        if name != "lr_negative"
    },
    "bayes": attrgetter("accuracy"),  # at equal costs; a `Goal` brings the others
    "lr_positive": _finite_lr_positive,
    "odds_ratio": _finite_odds_ratio,
    "f1": lambda t: t.f_beta(1),
    "chi_squared": lambda t: t.rows * t.mcc * abs(t.mcc),  # signed, so that a direction holds
    "sens_spec_product": lambda t: t.sensitivity * t.specificity,
    "min_sens_spec": lambda t: np.minimum(t.sensitivity, t.specificity),
    "ppv_npv_sum": lambda t: t.ppv + t.npv,
    "ppv_npv_product": lambda t: t.ppv * t.npv,
}
_MINIMISED: dict[str, Callable[[TwoByTwo], Numeric]] = {
    "roc_corner": lambda t: np.hypot(1 - t.sensitivity, 1 - t.specificity),
    "sens_spec_equal": lambda t: abs(t.sensitivity - t.specificity),
    "minimax": lambda t: np.maximum(t.fn, t.fp) / t.rows,
    "ppv_npv_equal": lambda t: abs(t.ppv - t.npv),
    "prevalence_match": lambda t: abs(t.called_positive - t.prevalence),
    "lr_negative": attrgetter("lr_negative"),
}
_ERROR_RATES = {
    name: Criterion(MEASURES[name].of, maximize=False, name=name, made_from=name)
    for name in ("fpr", "fnr", "fdr")
}
CRITERIA = {
    name: Criterion(function, maximize=name in _MAXIMISED, name=name, made_from=name)
    for name, function in sorted((_MAXIMISED | _MINIMISED).items())
}
_BUILT_IN = [criterion.function for criterion in (CRITERIA | _ERROR_RATES).values()]


def as_criterion(criterion: CriterionLike) -> Criterion:
    """Resolve a name, an object with options or a function."""
    if isinstance(criterion, Criterion):
        return criterion
    if isinstance(criterion, CriterionOptions):
        return criterion.criterion()
    if callable(criterion):
        return Criterion(criterion)
    return named_criterion(criterion)


def named_criterion(given: Any, *others: str) -> Criterion:
    """A criterion by any of its names. An error also offers the `others`, which a caller takes."""
    name = usual_name(given)
    if name != "f1" and (beta := beta_of(name)):
        return FBeta(beta).criterion()
    if name in ("alerts", "alert_rate"):
        raise InputError(f"It is always fewest to raise no alert. Put a ceiling on {name} instead.")
    if name == "auc":
        raise InputError("The AUC is the same at every cut. Name a criterion such as 'youden'.")
    names: dict[str, Any] = CRITERIA | _ERROR_RATES
    names["balanced_accuracy"] = CRITERIA["youden"]  # (1 + J) / 2, and so best at the same cut
    names |= dict.fromkeys(["f2", "precision", "recall", *others])  # only for the message
    found: Criterion = choose("criterion", name, names)
    return found
