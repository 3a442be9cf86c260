"""Find where classes divide, and how sure that is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayescut.analyses.apply import apply as apply
    from bayescut.analyses.assess import assess as assess
    from bayescut.analyses.benefit.result import TreatmentRule as TreatmentRule
    from bayescut.analyses.binary.result import Cutpoint as Cutpoint
    from bayescut.analyses.binary.sweep import sweep as sweep
    from bayescut.analyses.compare import compare as compare
    from bayescut.analyses.continuous.result import MeanGroups as MeanGroups
    from bayescut.analyses.cutpoint import cutpoint as cutpoint
    from bayescut.analyses.load import load as load
    from bayescut.analyses.markers.api import compare_markers as compare_markers
    from bayescut.analyses.ordered.result import OrderedCuts as OrderedCuts
    from bayescut.analyses.panel.api import panel as panel
    from bayescut.analyses.planning.api import sample_size as sample_size
    from bayescut.analyses.risk_groups.result import RiskGroups as RiskGroups
    from bayescut.analyses.screen.api import screen as screen
    from bayescut.boundaries.fitting.bayes_error import estimate_bayes_error as estimate_bayes_error
    from bayescut.boundaries.fitting.estimate import fit_boundary as fit_boundary
    from bayescut.boundaries.fitting.fit import fit as fit
    from bayescut.boundaries.fitting.validation import cross_validate as cross_validate
    from bayescut.boundaries.models.distributions import Distributions as Distributions
    from bayescut.boundaries.models.esl import esl_mixture as esl_mixture
    from bayescut.boundaries.models.mixture import Mixture as Mixture
    from bayescut.boundaries.models.neighbours import Knn as Knn
    from bayescut.boundaries.risk.learning import learning_curve as learning_curve
    from bayescut.boundaries.risk.lesson import lesson as lesson
    from bayescut.boundaries.risk.risk import bayes_error as bayes_error
    from bayescut.boundaries.risk.risk import risk as risk
    from bayescut.boundaries.simulation import simulate as simulate
    from bayescut.boundaries.tracing.boundary import boundary as boundary
    from bayescut.core.errors import InputError as InputError
    from bayescut.io.benefit import Benefit as Benefit
    from bayescut.io.continuous import Continuous as Continuous
    from bayescut.io.options import File as File
    from bayescut.io.ordered import Ordered as Ordered
    from bayescut.io.survival import Survival as Survival
    from bayescut.outcomes.binary.bounds import Ceiling as Ceiling
    from bayescut.outcomes.binary.bounds import Floor as Floor
    from bayescut.outcomes.binary.criteria import CRITERIA as CRITERIA
    from bayescut.outcomes.binary.criteria import Criterion as Criterion
    from bayescut.outcomes.binary.criteria import FBeta as FBeta
    from bayescut.outcomes.binary.methods.bagged import Bagged as Bagged
    from bayescut.outcomes.binary.methods.kde import Kde as Kde
    from bayescut.outcomes.binary.methods.window import Window as Window
    from bayescut.outcomes.binary.table import TwoByTwo as TwoByTwo
    from bayescut.rules.rule import Rule as Rule

__version__ = "0.2.0"

# A name's module loads on first use, so that a command pays only for what it runs.
_HOMES = {
    "screen": "analyses.screen.api",
    "panel": "analyses.panel.api",
    "cutpoint": "analyses.cutpoint",
    "compare": "analyses.compare",
    "compare_markers": "analyses.markers.api",
    "sample_size": "analyses.planning.api",
    "assess": "analyses.assess",
    "sweep": "analyses.binary.sweep",
    "Cutpoint": "analyses.binary.result",
    "RiskGroups": "analyses.risk_groups.result",
    "MeanGroups": "analyses.continuous.result",
    "TreatmentRule": "analyses.benefit.result",
    "Kde": "outcomes.binary.methods.kde",
    "Window": "outcomes.binary.methods.window",
    "Bagged": "outcomes.binary.methods.bagged",
    "Rule": "rules.rule",
    "TwoByTwo": "outcomes.binary.table",
    "Criterion": "outcomes.binary.criteria",
    "FBeta": "outcomes.binary.criteria",
    "Floor": "outcomes.binary.bounds",
    "Ceiling": "outcomes.binary.bounds",
    "CRITERIA": "outcomes.binary.criteria",
    "apply": "analyses.apply",
    "File": "io.options",
    "Survival": "io.survival",
    "Ordered": "io.ordered",
    "OrderedCuts": "analyses.ordered.result",
    "Continuous": "io.continuous",
    "Benefit": "io.benefit",
    "InputError": "core.errors",
    "Mixture": "boundaries.models.mixture",
    "Distributions": "boundaries.models.distributions",
    "learning_curve": "boundaries.risk.learning",
    "bayes_error": "boundaries.risk.risk",
    "risk": "boundaries.risk.risk",
    "lesson": "boundaries.risk.lesson",
    "simulate": "boundaries.simulation",
    "boundary": "boundaries.tracing.boundary",
    "esl_mixture": "boundaries.models.esl",
    "load": "analyses.load",
    "fit": "boundaries.fitting.fit",
    "Knn": "boundaries.models.neighbours",
    "estimate_bayes_error": "boundaries.fitting.bayes_error",
    "fit_boundary": "boundaries.fitting.estimate",
    "cross_validate": "boundaries.fitting.validation",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bayescut' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"bayescut.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
