"""Redraw the figures of the README and the docs: `python docs/draw_figures.py`."""

from pathlib import Path

from matplotlib.figure import Figure
from scipy import stats
from sklearn.svm import SVC

import bayescut as bc

DOCS = Path(__file__).parent
WDBC = {"data": DOCS.parent / "examples" / "wdbc.csv", "positive": "malignant"}
COHORT, DEATH = DOCS.parent / "examples" / "cohort.csv", bc.Survival("months", "status", "died")


def front_page() -> Figure:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(5, 4))
    left.spines[["top", "right"]].set_visible(False)
    bc.cutpoint("radius", "diagnosis", **WDBC).plot(left)
    bc.simulate(1, rng=0).draws[0].plot(right)
    return figure


def benefit() -> Figure:
    y, trial = bc.Benefit("response", "arm", "drug", 0.05), DOCS.parent / "examples" / "trial.csv"
    result = bc.cutpoint("eosinophils", y, data=trial, positive="yes")
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    for ax, kind in zip(figure.subplots(1, 2), ("arms", "effect"), strict=True):
        ax.spines[["top", "right"]].set_visible(False)
        result.plot(ax, kind=kind, scale="log")
    return figure


def tracing() -> Figure:
    model = bc.esl_mixture(rng=1)
    X, y = model.sample(100, rng=0)
    best = bc.boundary(model, window=((-4, 5), (-3, 4)))
    ax = bc.boundary(SVC().fit(X, y), best, points=(X, y)).plot(label="SVM")
    return best.plot(ax, label="Bayes boundary").figure


def learning() -> Figure:
    classifiers, model = ["lda", bc.Knn(5), SVC()], bc.esl_mixture(rng=1)
    return bc.learning_curve(classifiers, model, sizes=[20, 80, 320], repeats=10).plot().figure


def fitted() -> Figure:
    return bc.fit_boundary(["radius", "texture"], "diagnosis", data=WDBC["data"]).plot().figure


def figures() -> dict[str, Figure]:
    radius = bc.cutpoint("radius", "diagnosis", **WDBC, grey_zone=(0.95, 0.9))
    rare = bc.cutpoint("radius", "diagnosis", **WDBC, prevalence=0.1)
    markers = bc.compare_markers(["concave_points", "radius"], "diagnosis", **WDBC)
    fibrosis = bc.Ordered("fibrosis", order=["none", "mild", "severe"])
    stages, trial = (DOCS.parent / "examples" / name for name in ("stages.csv", "trial.csv"))
    return {
        "stages": bc.cutpoint("stiffness", fibrosis, data=stages).plot().figure,
        "continuous": bc.cutpoint("vitamin_d", bc.Continuous("pain"), data=trial).plot().figure,
        "front-page": front_page(),
        "cutpoint": radius.plot().figure,
        "grey-zone": radius.plot(kind="grey-zone").figure,
        "decision": rare.decision_curve().plot().figure,
        "markers": markers.plot().figure,
        "overview": bc.cutpoint("radius", "diagnosis", **WDBC).plot(kind="overview").figure,
        "methods": bc.compare("area", "diagnosis", **WDBC).plot().figure,
        "risk-groups": bc.cutpoint("marker", DEATH, data=COHORT).plot(kind="overview").figure,
        "densities": bc.Distributions({"a": stats.t(3), "b": stats.t(3, loc=2)}).plot().figure,
        "learning": learning(),
        "benefit": benefit(),
        "draw": bc.simulate(1, rng=1).draws[0].plot().figure,
        "tracing": tracing(),
        "fitted": fitted(),
        "lesson": bc.simulate(1, lesson=True, rng=0).draws[0].lesson.plot().figure,
    }


if __name__ == "__main__":
    for name, figure in figures().items():
        figure.savefig(DOCS / "figures" / f"{name}.png", dpi=100)
