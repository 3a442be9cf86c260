"""Tracing and risk beside a plain grid, and the time of simulation, the lesson and the plots."""

import csv
import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from contourpy import contour_generator
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from scipy.stats import multivariate_normal
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import bayescut as bc
from bayescut.boundaries.tracing.arcs import area
from benchmarks.measure import command, peak_megabytes, print_table, seconds

WINDOW = ((-5, 5), (-5, 5))
SIDE = 1000
REFERENCE = Path(__file__).parents[2] / "shared" / "reference"


def the_book():
    """The book's mixture and points where they are at hand, and otherwise a fresh draw."""
    if not REFERENCE.is_dir():
        model = bc.esl_mixture()
        return "a draw of the book's recipe", model, *model.sample(100, rng=0)
    tables = []
    for name in ("esl-centres.csv", "esl-train.csv"):
        cells = np.array(list(csv.reader((REFERENCE / name).read_text().splitlines()))[1:])
        tables.append((cells[:, :2].astype(float), cells[:, 2]))
    (centres, labels), points = tables
    return "the book's mixture", bc.Mixture(centres, 0.2, labels), *points


def densities(model, points):
    sums = np.zeros((2, len(points)))
    for mean, covariance, code in zip(model.means, model.covariances, model.codes, strict=True):
        sums[code] += multivariate_normal(mean, covariance).pdf(points) / len(model.means)
    return sums


def log_ratio(model, points):
    return np.diff(np.log(densities(model, points)), axis=0)[0]


def grid(side, reach=5):
    ticks = np.linspace(-reach, reach, side)
    return ticks, np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)


def grid_contour(model):
    ticks, points = grid(SIDE)
    return contour_generator(ticks, ticks, log_ratio(model, points).reshape(SIDE, SIDE)).lines(0)


def furthest(model, lines):
    """How far the polylines, midpoints included, stray from the truth."""
    points = np.concatenate([*lines, *((line[1:] + line[:-1]) / 2 for line in lines)])
    slopes = [log_ratio(model, points + h) - log_ratio(model, points - h) for h in 1e-6 * np.eye(2)]
    return float(np.abs(log_ratio(model, points) / np.hypot(*slopes)).max() * 2e-6)


def mixture_rows(model) -> Iterator[tuple]:
    jobs = {
        "SciPy on a grid of 1,000, contoured": partial(grid_contour, model),
        "bc.boundary": lambda: [curve.points for curve in bc.boundary(model, WINDOW).curves],
    }
    theirs, ours = (job() for job in jobs.values())
    assert len(theirs) == len(ours)
    assert furthest(model, ours) < 1e-4
    times = [seconds(job, repeats=30) for job in jobs.values()]
    for (name, job), lines, time in zip(jobs.items(), (theirs, ours), times, strict=True):
        yield name, furthest(model, lines), time, times[0] / time, peak_megabytes(job)


def black_box_rows(classifiers, quick) -> Iterator[tuple]:
    """Accuracy is the share of the window put in the wrong class, from random points."""
    points = np.random.default_rng(0).uniform(-5, 5, (20_000 if quick else 200_000, 2))
    on_grid = np.round((points + 5) * (SIDE - 1) / 10) * 10 / (SIDE - 1) - 5
    for name, classifier in classifiers.items():
        truth = classifier.predict(points)
        grid_wrong = (classifier.predict(on_grid) != truth).mean()
        grid_time = seconds(partial(classifier.predict, grid(100 if quick else SIDE)[1]))
        for tolerance in (1e-3, 1e-5):
            edge, asked = counted(classifier, tolerance)
            rings = edge.regions[edge.classes[1]]
            turns = (np.sign(area(r @ [1, 1j])) * Outline(r).contains_points(points) for r in rings)
            wrong = ((sum(turns) > 0) != (truth == edge.classes[1])).mean()
            assert wrong <= grid_wrong
            time = seconds(partial(bc.boundary, classifier, WINDOW, tolerance=tolerance))
            faster = grid_time * (100 if quick else 1) / time
            yield name, tolerance, asked, SIDE**2 / asked, float(wrong), float(grid_wrong), faster


def tree_rows(quick) -> Iterator[tuple]:
    """An exact boundary takes longer the more corners it has, while a grid's time hardly grows."""
    cancer = load_breast_cancer(return_X_y=True)
    problems = {
        "moons, 1,000 rows": make_moons(1000, noise=0.3, random_state=0),
        "four classes, 600 rows": bc.esl_mixture(1, classes=4).sample(150, rng=0),
        "a noisy mixture, 2,000 rows": bc.esl_mixture(1).sample(1000, rng=0),
        "breast cancer, 2 features": (cancer[0][:, :2], cancer[1]),
        "breast cancer, a view of 30 features": cancer,
    }
    kinds = (
        RandomForestClassifier,
        ExtraTreesClassifier,
        GradientBoostingClassifier,
        HistGradientBoostingClassifier,
    )
    side = 100 if quick else SIDE
    for name, (X, y) in list(problems.items())[: 1 if quick else None]:
        for kind in kinds if X.shape[1] == 2 else kinds[:1]:
            trees = kind(random_state=0).fit(X, y)
            edge = bc.boundary(trees, points=X)
            ticks = (np.linspace(*span, side) for span in edge.window)
            rows = edge.rows_at(np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2))
            grid_time = seconds(partial(trees.predict, rows)) * (SIDE / side) ** 2
            time, drawn = (
                seconds(partial(bc.boundary, trees, points=X, tolerance=tolerance))
                for tolerance in (None, 1 / SIDE)
            )
            vertices = sum(len(curve.points) for curve in edge.curves)
            faster = grid_time / time, grid_time / drawn
            yield name, kind.__name__, vertices, edge.complete, time, *faster


def counted(classifier, tolerance):
    """The boundary and the points evaluated. Neighbours' `predict` goes through their search."""
    name = "kneighbors" if hasattr(classifier, "kneighbors") else "predict"
    asked, method = [], getattr(classifier, name)
    setattr(classifier, name, lambda X, **options: asked.append(len(X)) or method(X, **options))
    try:
        return bc.boundary(classifier, WINDOW, tolerance=tolerance), sum(asked)
    finally:
        delattr(classifier, name)


def risk_rows(model, classifiers, quick) -> Iterator[tuple]:
    side = 400 if quick else SIDE
    ticks, points = grid(side, 7)

    def on_grid(classifier):
        sums = densities(model, points) * (ticks[1] - ticks[0]) ** 2
        if classifier is None:
            return float(sums.min(axis=0).sum())
        return float(np.where(classifier.predict(points) == model.classes[0], *sums[::-1]).sum())

    for name, classifier in {"Bayes error": None, **classifiers}.items():
        job = partial(bc.risk, classifier, model) if classifier else partial(bc.bayes_error, model)
        result, summed = job(), on_grid(classifier)
        assert abs(result.value - summed) < 2e-3
        time = seconds(job)
        faster = seconds(partial(on_grid, classifier)) / time
        yield name, f"{result.value:.7f}", result.error, f"{summed:.7f}", time, faster


def other_rows(model, X, y, svc) -> Iterator[tuple]:
    def drawn(draw):
        return seconds(lambda: draw().figure.savefig(io.BytesIO(), format="png", dpi=200))

    def display():
        ax = Figure().add_subplot()
        return DecisionBoundaryDisplay.from_estimator(svc, X, grid_resolution=SIDE, ax=ax).ax_

    yield "a mixture's figure, traced and saved", drawn(partial(model.plot, points=(X, y)))
    yield "an SVC's figure, traced and saved", drawn(lambda: bc.boundary(svc, points=(X, y)).plot())
    yield "the same by scikit-learn's DecisionBoundaryDisplay, 1,000 a side", drawn(display)
    solid = bc.Mixture(np.random.default_rng(0).normal(size=(20, 10)), 1, ["a", "b"] * 10)
    yield "Bayes error of 20 components on 10 features", seconds(partial(bc.bayes_error, solid))
    for name, recipe in {
        "1,000 centres a class": {"centres": 1000},
        "12 classes": {"classes": 12},
    }.items():
        yield f"bc.boundary, {name}", seconds(partial(bc.boundary, bc.esl_mixture(**recipe)))
    yield "bc.simulate(10)", seconds(partial(bc.simulate, 10, rng=0))
    yield "bc.lesson", seconds(partial(bc.lesson, model, (X, y)))
    yield "the lesson's figure, saved", drawn(bc.lesson(model, (X, y)).plot)
    with tempfile.TemporaryDirectory() as folder:
        for options in (["--count", "10"], ["--lesson"]):
            time, _ = command("simulate", *options, "--out", folder)
            yield f"bayescut simulate {' '.join(options)}", time
        if REFERENCE.is_dir():
            files = (
                "--centres",
                REFERENCE / "esl-centres.csv",
                "--points",
                REFERENCE / "esl-train.csv",
            )
            time, _ = command("simulate", "--lesson", *files, "--out", folder)
            yield "the same on the book's centres and points", time


def run(quick: bool) -> None:
    name, model, X, y = the_book()
    classifiers = {
        "RBF SVC": SVC().fit(X, y),
        "15-NN": KNeighborsClassifier(15).fit(X, y),
        "random forest": RandomForestClassifier(random_state=0).fit(X, y),
    }
    header = ("", "furthest from the truth", "seconds", "times faster", "MB")
    print_table(f"The boundary of {name}", header, mixture_rows(model))
    header = ("", "tolerance", "points", "times fewer", "misplaced", "by the grid", "times faster")
    print_table("Black boxes beside a grid of 1,000", header, black_box_rows(classifiers, quick))
    header = ("", "", "vertices", "exact", "seconds", "times faster", "at tolerance 1e-3")
    print_table("Trees beside a grid of 1,000", header, tree_rows(quick))
    header = ("", "value", "error", "summed on a grid", "seconds", "times faster")
    print_table(f"Risk under {name}", header, risk_rows(model, classifiers, quick))
    print_table("Other jobs", ("", "seconds"), other_rows(model, X, y, classifiers["RBF SVC"]))
