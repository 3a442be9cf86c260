"""The options of a panel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bayescut.analyses.settings import METHOD_HELP, Scoring, Settings
from bayescut.core.errors import choose, whole_number
from bayescut.core.limits import MAX_FOLDS
from bayescut.core.options import option, options_of
from bayescut.io.tables import is_name
from bayescut.outcomes.binary.criteria import CriterionLike
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import METHODS

MAX_TERMS = 1000
_OF_A_CUTPOINT = options_of(Settings)


@dataclass(frozen=True, kw_only=True)
class PanelSettings(Scoring):
    """How the score is made, cut and validated. `rng` becomes the seed that was used."""

    base: Sequence[str] = option(
        (),
        "Markers that are already in use. The panel's gain is then measured against them, and not "
        "against the best single marker.",
    )
    max_markers: int = option(
        30,
        "The largest number of markers in the score. If there are more, those that do best by "
        "themselves are kept.",
    )
    log: Literal["auto", "never"] = option(
        "auto",
        "'auto' takes the logarithm of each skewed marker. 'never' leaves every marker as it is.",
    )
    method: Method = option(
        METHODS["auto"], f"For the cut. {METHOD_HELP}", python="Or an object with options."
    )
    criterion: CriterionLike = option("youden", **_OF_A_CUTPOINT["criterion"].metadata)
    n_folds: int = option(
        10, "The number of folds of the cross-validation, which repeats every step in each fold."
    )
    rng: int = option(0, **_OF_A_CUTPOINT["rng"].metadata)

    def __post_init__(self) -> None:
        super().__post_init__()
        choose("log", self.log, dict.fromkeys(["auto", "never"]))
        whole_number("max_markers", self.max_markers, 2, MAX_TERMS)
        whole_number("n_folds", self.n_folds, 2, MAX_FOLDS)
        base: Any = () if self.base is None else [self.base] if is_name(self.base) else self.base
        checked = self.of_the_cut
        for name, value in (
            ("base", tuple(base)),
            ("method", checked.method),
            ("rng", checked.rng),
        ):
            object.__setattr__(self, name, value)

    @property
    def of_the_cut(self) -> Settings:
        """The score is the log odds of the positive class, so it has one cut and one direction."""
        shared = {name: own for name, own in vars(self).items() if name in _OF_A_CUTPOINT}
        return Settings(**shared, direction="higher", max_cuts=1, n_resamples=0)

    def arguments(self) -> dict[str, Any]:
        of_the_cut = self.of_the_cut.arguments()
        return {name: of_the_cut.get(name, own) for name, own in super().arguments().items()}
