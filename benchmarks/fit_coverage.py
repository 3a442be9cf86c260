"""How often the band holds the true boundary, and the cross-validated interval the true risk."""

from itertools import chain, starmap
from unittest.mock import patch

import numpy as np
from scipy.stats import binomtest

import bayescut as bc
from bayescut.boundaries.fitting.fit import prepare
from bayescut.boundaries.models import auto
from bayescut.io.inputs import load_points
from benchmarks.fit_shapes import FIRST_SEED, SHAPES, draw
from benchmarks.measure import print_table

_OTHERS = [shape for shape in SHAPES if shape not in ("book", "five features")]
_NEW = ["weak signal", "corner"]
_TUNING = ["five features", "clusters, 10", "skewed, 6", "turned exclusive or, 7"]


def _on_boundary(problem):
    """The 40 fresh points at which the two likeliest classes are most nearly tied."""
    second, first = np.sort(problem.posterior, axis=1)[:, -2:].T
    return problem.fresh[np.argsort(first - second)[:40]]


def _problems(shapes, draws, rows):
    return (draw(s, FIRST_SEED + seed, rows) for s in shapes for seed in range(draws))


def _mean(figures):
    return f"{np.mean(figures):.3f} ± {np.std(figures, ddof=1) / len(figures) ** 0.5:.3f}"


def _band(name, shapes, draws, rows=200, method="auto"):
    figures = []
    for problem in _problems(shapes, draws, rows):
        band = bc.fit_boundary(problem.x, problem.y, method=method, folds=0, tolerance=0.01).band
        near = band.contains(problem.fresh[problem.posterior.max(axis=1) < 0.55])
        figures.append(
            [band.contains(_on_boundary(problem)).mean(), near.mean(), band.share_of_rows]
        )
    held, near, size = np.transpose(figures)
    return name, method, rows, len(held), _mean(held), near.mean(), size.mean()


def _by_length(draws):
    """The share of the exact curve in the band, far from the rows too."""
    held = []
    for seed in range(FIRST_SEED, FIRST_SEED + draws):
        truth = bc.esl_mixture(rng=seed)
        band = bc.fit_boundary(*truth.sample(100, rng=seed + 1), folds=0, tolerance=0.01).band
        curves = [curve.points for curve in bc.boundary(truth, band.window, tolerance=1e-4).curves]
        lengths = np.concatenate([np.hypot(*np.diff(points, axis=0).T) for points in curves])
        inside = band.contains(np.vstack([points[1:] for points in curves]))
        held.append(np.average(inside, weights=lengths))
    return "book, by length in the window", "auto", 200, draws, _mean(held), "", ""


def _interval(name, shapes, draws, method="auto"):
    figures = []
    for problem in _problems(shapes, draws, 200):
        calls = bc.fit(problem.x, problem.y, method=method).predict(problem.fresh)
        risk = problem.bayes_error + problem.excess(calls)
        found = bc.cross_validate(problem.x, problem.y, method=method)
        covered = [low <= risk <= high for low, high in (found.interval, _wilson(found))]
        figures.append([*covered, 200 / found.effective_rows, risk, found.error])
    covered, *others = np.transpose(figures)
    return name, method, len(covered), _mean(covered), *np.mean(others, axis=1)


def _wilson(found):
    return binomtest(round(found.error * 200), 200).proportion_ci(method="wilson")


def _tuning(draws, floors=(0, 0.2, 0.5)):
    """The least share of draws from the processes, on shapes where the mixtures get all weight."""
    figures = {floor: [] for floor in floors}
    for problem in (draw(shape, seed, 2000) for shape in _TUNING for seed in range(draws)):
        belief = auto.auto(prepare(load_points(problem.x, problem.y), "auto")).uncertainty
        points = np.vstack([_on_boundary(problem), problem.fresh[:500]])
        for floor, own in figures.items():
            with patch.object(auto, "_LEAST_PROCESS_DRAWS", floor):
                sample, random = belief.sampler(), np.random.default_rng(0)
            votes = sum(sample(random).log_scores(points).argmax(axis=1) for _ in range(100))
            is_unsure = np.minimum(votes, 100 - votes) >= 2
            own.append([is_unsure[:40].mean(), is_unsure[40:].mean()])
    return [(floor, *np.mean(own, axis=0)) for floor, own in figures.items()]


def run(quick: bool) -> None:
    def some(draws):
        return max(draws // 10, 2) if quick else draws

    print_table(
        "Tuning: the least share of the band's draws that are processes, 2,000 rows",
        ["share", "true boundary in band", "points in band"],
        _tuning(1 if quick else 2),
    )
    bands = [
        ("book", ["book"], some(40)),
        ("19 other shapes", _OTHERS, 1 if quick else 2),
        ("2 new shapes", _NEW, some(8)),
        ("book", ["book"], some(8), 2000),
        ("19 other shapes", _OTHERS, 1, 2000),
        ("book, moons, wave", ["book", "moons", "wave"], 2, 20_000),
        ("equal Gaussians", ["equal Gaussians"], some(60), 200, "lda"),
    ]
    print_table(
        "The 95% band (± standard error)",
        ["shapes", "method", "rows", "draws", "true boundary in band", "P < 0.55", "rows in band"],
        chain(starmap(_band, bands), map(_by_length, [some(20)])),
    )
    intervals = [
        ("equal Gaussians", ["equal Gaussians"], some(400), "lda"),
        ("book", ["book"], some(400), "knn"),
        ("book", ["book"], some(60)),
        ("21 other shapes", _OTHERS + _NEW, 1 if quick else 3),
    ]
    print_table(
        "The cross-validated error's 95% interval, 200 rows (± standard error)",
        [
            *("shapes", "method", "draws", "covers", "Wilson's covers", "design effect"),
            *("true risk", "cross-validated"),
        ],
        (_interval(*trial) for trial in intervals),
    )
