"""`sample_size`, the way in."""

from typing import Any

from bayescut.analyses.binary.result import Cutpoint
from bayescut.analyses.panel.result import MarkerPanel
from bayescut.analyses.planning.basis import Basis
from bayescut.analyses.planning.options import Assumptions, StudyAim
from bayescut.analyses.planning.result import SampleSize
from bayescut.analyses.planning.solving import least_size, simulated_size
from bayescut.analyses.settings import Settings
from bayescut.core.errors import Argument, InputError
from bayescut.core.options import documented, sort_options
from bayescut.core.summary import Result
from bayescut.io.inputs import load_marker
from bayescut.io.markers import require_two_classes
from bayescut.io.roles import RowOptions
from bayescut.outcomes.binary.study import Study

_OPTIONS = StudyAim, Assumptions, RowOptions
_LEAST_LOSS = 1e-5  # a population's finitely many values resolve no less


@documented(*_OPTIONS)
def sample_size(x: Any = None, y: Any = None, *, data: Any = None, **options: Any) -> SampleSize:
    """Find how many cases and controls a study needs.

    Give one aim: the `width` of an interval, a `floor` to show with some `power`, or the `loss`
    that the cut may have. Then give a figure to assume, or a pilot.

    Parameters
    ----------
    x, y, data
        A pilot's marker and outcome, as for `cutpoint`: two classes, or a `Survival` with a
        horizon. `x` may also be a `Cutpoint` or a panel, to plan for a rule of your own choice.
    {options}

    Examples
    --------
    >>> sample_size(sensitivity=0.9, width=0.1).cases
    158
    >>> plan = sample_size(auc=0.85, floor=0.75, power=0.9, prevalence=0.25)
    >>> plan.cases, plan.controls
    (68, 204)
    """
    aim, given, rows = sort_options(options, *_OPTIONS)
    measure = "youden" if aim.loss else aim.measure or (given.stated or ["auc"])[0]
    if unused := [name for name in given.stated if name not in ("auc", measure)]:
        fix = "Give ", Argument("auc"), " in its place."
        raise InputError(Argument(unused[0]), " has no effect on this plan. ", *fix)
    pilot = _pilot(x, y, data, rows)
    basis = Basis.of_pilot(measure, pilot, given) if pilot else Basis.assumed(measure, given)
    _check_aim(aim, basis)
    size, error = simulated_size(basis, aim) if aim.loss else (least_size(basis, aim), None)
    return SampleSize(
        aim=aim,
        given=given,
        basis=basis,
        pilot=pilot,
        has_read_pilot=y is not None,
        leading=size,
        error=error,
    )


def _pilot(x: Any, y: Any, data: Any, rows: RowOptions) -> Cutpoint | None:
    x = x.on_score if isinstance(x, MarkerPanel) else x
    if isinstance(x, Result) and not isinstance(x, Cutpoint):
        raise InputError(f"A pilot is a cutpoint of two classes, not {type(x).__name__}.")
    if x is None or isinstance(x, Cutpoint):
        for name, value in ({"y": y, "data": data} | vars(rows)).items():
            if value is not None and x is None:
                raise InputError("A pilot needs its marker. Give ", Argument("x"), ".")
            if value is not None:
                raise InputError(Argument(name), " has no effect on a result. Leave it out.")
        return x
    if y is None:
        raise InputError(
            "A pilot needs an outcome of two classes. Give ", Argument("y"), ". Or, to assume a "
            "figure, name it, as in ", Argument("auc", 0.8), ".",
        )  # fmt: skip
    require_two_classes(y, "A plan rests on the ROC curve")
    return Cutpoint.search(Study.of(load_marker(x, y, data=data, **vars(rows))), Settings())


def _check_aim(aim: StudyAim, basis: Basis) -> None:
    if aim.floor is not None and aim.floor >= basis.value:
        raise InputError(
            f"No study can show that a true {basis.measure} of {basis.value:.3g} is above "
            f"{aim.floor:g}. Lower ", Argument("floor"), ".",
        )  # fmt: skip
    if aim.floor is not None and basis.measure == "auc" and aim.floor < 0.5:
        raise InputError("Noise has an AUC of 0.5. Give at least that as ", Argument("floor"), ".")
    if aim.loss is not None and not _LEAST_LOSS <= aim.loss < basis.value:
        raise InputError(
            Argument("loss"), f" must be at least {_LEAST_LOSS:g}, and less than the best Youden "
            f"index, which is {basis.value:.3g}.",
        )  # fmt: skip
