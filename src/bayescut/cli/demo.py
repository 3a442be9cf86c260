"""`bayescut demo`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import bayescut as bc
from bayescut.core.output import check_folder, check_target
from bayescut.core.summary import Summary, Table, counted, printable
from bayescut.core.types import Floats
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison
    from bayescut.boundaries.models.distributions import Distributions
    from bayescut.boundaries.risk.risk import Risk
    from bayescut.boundaries.simulation import Draw
    from bayescut.boundaries.tracing.line import LineBoundary

_ROWS = 1_000
_RESAMPLES = 200  # enough for a 95% interval, and quick
_NAMES = ("demo-cutpoints.png", "demo-boundary.png", "demo-points.csv")


def demo(*, out: Path = Path("bayescut-demo")) -> None:
    """Print and draw a cutpoint and a Bayes boundary, from made-up data.

    Parameters
    ----------
    out
        The folder for the two figures and the points. Default: bayescut-demo.
    """
    folder = check_folder(out, create=True)
    cuts_path, boundary_path, points_path = (check_target(folder / name) for name in _NAMES)
    square, side = _triangles(2), _triangles(1)
    # The two triangles fill the square evenly, and a point's place tells its class.
    x1, x2 = points = np.random.default_rng(0).random((2, _ROWS))
    table = {"x1": x1, "x2": x2, "label": square.predict(points.T)}
    [true_cut] = cast("LineBoundary", bc.boundary(side)).cuts
    floors = bc.bayes_error(side), bc.bayes_error(square, accuracy=1e-3)
    found = [
        bc.compare(x, "label", data=table, positive="R", n_resamples=_RESAMPLES)
        for x in ("x1", "x2")
    ]
    [draw] = bc.simulate(1, rng=0).draws

    from bayescut.display.plots import style
    from bayescut.display.plots.demo import draw_square
    from bayescut.io.writing import write_table

    style.save(draw_square(found, true_cut), cuts_path)
    style.save(draw.plot().figure, boundary_path)  # type: ignore[arg-type]
    write_table(table, points_path)
    # The files come first, so that a reader who closes the pipe early still gets them.
    for summary in _cutpoints(found, true_cut, *floors), _boundary(draw):
        print(summary.text(), end="\n\n")
    print(printable(f"Wrote {cuts_path}, {boundary_path.name} and {points_path.name}. Next, try:"))
    command = ["bayescut", "cut", str(points_path), "--x", "x1", "--y", "label", "--positive", "R"]
    print(" ", printable(shlex.join(command)))


def _triangles(features: int) -> "Distributions":
    """R is uniform on the unit square's triangle x1 + x2 <= 1, and NR on the other one.

    With one feature, this is what either of the two shows.
    """

    def density(points: Floats) -> Any:
        left = 1 - points.sum(axis=1)
        return 2.0 * ((points >= 0).all(axis=1) & (left >= 0)) * (left if features == 1 else 1)

    def sampler(n: int, rng: np.random.Generator) -> Floats:
        return rng.dirichlet([1, 1, 1], n)[:, :features]

    mirrored = (lambda points: density(1 - points)), (lambda n, rng: 1 - sampler(n, rng))
    return bc.Distributions({"R": (density, sampler), "NR": mirrored})


def _cutpoints(
    found: Sequence["Comparison[Any]"], true_cut: float, alone: "Risk", both: "Risk"
) -> Summary:
    header, rows = ["Method"], {name: [name] for name in found[0].results}
    for comparison in found:
        header += [
            f"Cut on {comparison.first.marker.feature}",
            wording.level_text(comparison.first),
        ]
        for name, result in comparison.results.items():
            rows[name] += [f"{result.cut:.3f}", wording.span(result.intervals[0])]
            if result.misfits:
                rows[name][0] = wording.marked(name, result)
    first = found[0].first
    sensitivity, specificity = (
        wording.figure(first.metrics[name].validated) for name in ("sensitivity", "specificity")
    )
    return Summary(
        "1. A cutpoint: where on one feature do two classes divide?",
        [
            f"{_ROWS:,} points are uniform in the unit square, and R where x1 + x2 <= 1. "
            f"Seen through either feature alone, the true cut is {true_cut:.3g}. The Bayes "
            f"error is then {alone.value:.3g}, and with both features {both.value:.3g}.",
            Table(header, list(rows.values())),
            *wording.misfit_key(own for one in found for own in one.results.values()),
            f"The default method's rule is: {first.rule}. On new points, expect sensitivity "
            f"{sensitivity} and specificity {specificity} (at the true cut both are "
            f"{1 - alone.value:.3g}).",
        ],
    )


def _boundary(draw: "Draw") -> Summary:
    curves = draw.boundary.curves
    return Summary(
        "2. A Bayes boundary: where in the plane do they divide?",
        [
            f"{len(draw.X)} points come from two mixtures of ten Gaussians, by the recipe of The "
            "Elements of Statistical Learning. The mixtures are equal along "
            f"{counted(len(curves), 'curve')}, traced as "
            f"{sum(len(curve.points) for curve in curves):,} coordinates. No classifier can beat "
            f"that boundary's error, the Bayes error: {draw.bayes_error.value:.4f}."
        ],
    )
