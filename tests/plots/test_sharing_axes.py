"""Plots on the same axes add up."""

from functools import cache

import numpy as np
import pytest
from figure_checks.agreement import entries, flat
from figure_checks.legibility import illegible
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import bayescut as bc
from bayescut.display.plots import style
from bayescut.display.plots.cutpoint import kinds_of

Y = np.arange(120) % 2 == 0
NOISE = np.random.default_rng(0).normal(size=(2, 120))
MARKERS = {"near": NOISE[0] + 2 * Y, "far": NOISE[1] + Y + 3}
QUICK = {"data": MARKERS, "n_resamples": 20}
MODELS = {
    "near": bc.Mixture([[0, 0], [2, 1]], 1, ["a", "b"]),
    "far": bc.Mixture([[1, 4], [3, 0]], 2, ["b", "a"]),
}


@cache
def found(name):
    by = np.arange(120) // 60
    return bc.cutpoint(name, Y, method="empirical", by=by, grey_zone=0.95, **QUICK)


def colours(ax):
    lines = [to_hex(line.get_color()) for line in ax.lines]
    return {*lines, *(to_hex(patch.get_facecolor()) for patch in ax.patches)}


PLOTS = {
    **{
        kind: lambda name, *ax, kind=kind, **label: found(name).plot(*ax, kind=kind, **label)
        for kind in kinds_of(found("near"))
    },
    **{
        kind: lambda name, *ax, make=make, **label: make(name).plot(*ax, **label)
        for kind, make in {
            "compare": lambda name: bc.compare(name, Y, methods=["normal"], **QUICK),
            "sweep": lambda name: bc.sweep(found(name), cost_ratios=[1, 2], prevalences=[0.5]),
            "screen": lambda name: bc.screen(np.c_[MARKERS[name], NOISE[0]], Y),
            "risk": lambda name: bc.bayes_error(MODELS[name]),
        }.items()
    },
}


@pytest.mark.parametrize("kind", PLOTS)
def test_a_second_plot_has_its_own_colour_and_entry_and_hides_nothing(kind):
    ax = PLOTS[kind]("near", label="$first$")
    before, views, count = colours(ax), (ax.get_xlim(), ax.get_ylim()), len(entries(ax))
    assert PLOTS[kind]("far", ax, label="_second") is ax
    assert colours(ax) > before
    texts = list(map(flat, ax.get_legend().get_texts()))
    assert texts[0].startswith(r"\$first\$: ")
    assert [text for text in texts[count:] if text.startswith("_second: ")]
    for old, new in zip(views, (ax.get_xlim(), ax.get_ylim()), strict=True):
        assert min(new) <= min(old) < max(old) <= max(new)
    assert illegible(ax.figure) == []


def test_roc_curves_on_plain_subplots_are_named_after_their_markers():
    ax, below = Figure((6.4, 8)).subplots(2)
    found("far").plot(below)
    for name in ("near", "far", "near"):
        found(name).plot(ax, kind="roc")
    ax.set_title("Three curves")
    curves = {text.split(":")[0]: line for text, line in entries(ax).items() if "AUC" in text}
    assert list(curves) == ["near (1)", "far", "near (3)"]
    assert len({line.get_color() for line in curves.values()}) == 3
    assert len({line.get_linestyle() for line in curves.values()}) == 3
    assert illegible(ax.figure) == []


def test_cleared_axes_start_afresh_and_the_users_lines_keep_their_entries():
    ax = found("near").plot(kind="roc")
    ax.clear()
    ax.plot([0, 1], [1, 1], label="perfect")
    texts = list(entries(found("far").plot(ax, kind="roc")))
    assert (len(texts), texts[0][:3], texts[-1]) == (3, "AUC", "perfect")


def test_a_second_boundary_keeps_the_view_the_regions_and_the_classes_colours():
    ax = MODELS["near"].plot(label="true")
    view, regions = ax.axis(), len(ax.patches)
    X, y = MODELS["far"].sample(20, rng=0)
    bc.fit_boundary(X, y, method="lda", n_resamples=0).plot(ax, label="fitted")
    MODELS["far"].plot(ax)
    assert (ax.axis(), len(ax.patches), ax.get_title()) == (view, regions, "")
    keys = entries(ax)
    assert len({to_hex(keys[name].get_color()) for name in ("true", "fitted", "boundary")}) == 3
    assert any(text.startswith("fitted: Cross-validated error") for text in keys)
    [dots] = [
        own for own in ax.collections if X[y == "a"][0].tolist() in own.get_offsets().tolist()
    ]
    assert to_hex(dots.get_facecolor()[0]) == to_hex(keys["a"].get_edgecolor())
    assert illegible(ax.figure) == []


def test_a_second_plot_takes_the_scale_of_the_first():
    skewed = bc.cutpoint(np.exp(3 * MARKERS["near"]), Y, method="empirical", n_resamples=0)
    assert skewed.plot().get_xscale() == "log"
    assert skewed.plot(found("near").plot()).get_xscale() == "linear"
    with pytest.raises(bc.InputError, match="already hold a plot on a linear scale"):
        skewed.plot(found("near").plot(), scale="log")


def test_a_class_named_after_a_colour_has_that_colour():
    keys = entries(bc.Mixture([[0, 0], [2, 0], [0, 2]], 1, ["green", "other", "red"]).plot())
    assert to_hex(keys["green"].get_edgecolor()) == to_hex(style.GREEN)
    result = bc.cutpoint(NOISE[0], np.where(Y, "blue", "orange"), positive="blue", n_resamples=0)
    assert to_hex(entries(result.plot())["blue (n = 60)"].get_edgecolor()) == to_hex(style.BLUE)
