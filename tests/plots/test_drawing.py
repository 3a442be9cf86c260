"""What the cutpoint plots show."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import bayescut as bc
from bayescut.display.plots import style
from bayescut.display.plots.cutpoint import kinds_of

Y = np.arange(120) % 2 == 0
NOISE = np.random.default_rng(0).normal(size=120)
X = NOISE + 2 * Y
GROUPS = np.arange(120) // 40
LONG = "Serum N-terminal pro-B-type natriuretic peptide at admission, before any treatment (pg/mL)"
ALONG = ("densities", "probability", "ecdf", "criterion", "resamples")


def find(x=X, y=Y, **options):
    return bc.cutpoint(x, y, **{"method": "empirical", "n_resamples": 20} | options)


def legend(ax):
    return " | ".join(text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts())


def uprights(ax):
    """Where the lines that span the axes' height stand."""
    lines = [line for line in ax.lines if line.get_transform() == ax.get_xaxis_transform()]
    return [line.get_xdata()[0] for line in lines]


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    key, page = ax.get_legend().get_window_extent(), ax.figure.bbox.padded(1)
    assert key.y0 >= ax.bbox.y1
    for box in (key, ax.xaxis.label.get_window_extent(), ax.yaxis.label.get_window_extent()):
        assert page.contains(*box.p0)
        assert page.contains(*box.p1)
    assert ax.bbox.height > 0.4 * page.height
    assert ax.bbox.width > 0.4 * page.width
    if (multiplier := ax.yaxis.get_offset_text()).get_text():
        assert not key.overlaps(multiplier.get_window_extent())


AWKWARD = {
    "two cuts": lambda: find(NOISE * (1 + 4 * Y), method="normal", max_cuts=2),
    "no cut": lambda: find(NOISE, method="normal", criterion="bayes", prevalence=0.001),
    "constant": lambda: find(np.zeros(120)),
    "no finite value": lambda: find([np.inf, -np.inf], [True, False]),
    "stated": lambda: bc.assess(40, X, Y),
    "infinite": lambda: find(np.where(abs(X - 1) > 2.5, np.inf * (X - 1), X), method="auto"),
    "limits": lambda: find(["<0.5" if v < 0.5 else ">3" if v > 3 else str(v) for v in X]),
    "offset": lambda: find(X + 1e9, method="kde"),
    "tiny": lambda: find(X * 1e-9, method="auto"),
    "skewed": lambda: find(np.exp(2 * X), method="boxcox"),
    "score": lambda: find(X.round(), method="kde"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_results_show_their_cuts(name):
    result = AWKWARD[name]()
    for kind in kinds_of(result):
        ax = result.plot(kind=kind)
        if kind in ALONG:
            low, high = ax.get_xlim()
            places = np.ceil(result.cuts) - 0.5 if result.study.is_whole else result.cuts
            assert uprights(ax) == list(places)
            assert all(low < cut < high for cut in places)
        assert ("no cut:" in legend(ax)) == (not result.cuts)
    assert_legible(result.plot())


@given(
    st.lists(
        st.sampled_from([0, 1, 1 + 2**-52, 2, 3.5, -7, 1e-9, 1e12, np.inf, -np.inf]),
        min_size=2,
        max_size=12,
    )
)
def test_any_few_rows_have_every_view(values):
    result = find(values, np.arange(len(values)) % 2, n_resamples=5)
    views = result.views
    axis, found = views.axis, views.densities()
    assert np.isfinite([axis.low, axis.high]).all()
    assert all(axis.low < cut < axis.high for cut in result.cuts)
    assert axis.below + axis.above == np.sum(~axis.holds(np.array(values)))
    for shares in (views.probability().observed.y, views.precision_recall().y, views.ecdf().y):
        assert ((shares >= 0) & (shares <= 1)).all()
    assert np.isfinite(found.curves).all()
    assert len(views.criterion()) == max(len(result.cuts), 1)
    assert len(views.resampled().counts) == len(result.cuts)


@pytest.mark.parametrize(("feature", "labels"), [("$a^$", ("_x", "$b_$")), (LONG, (LONG, "no"))])
def test_names_stay_text_and_fit_the_page(feature, labels):
    data = {feature: X, "y": np.where(Y, *labels), "$g^$": [f"{feature}{g}" for g in GROUPS]}
    result = find(feature, "y", data=data, positive=labels[0], by="$g^$", grey_zone=0.95)
    for kind in kinds_of(result):
        assert_legible(result.plot(kind=kind))
    assert_legible(bc.sweep(result).plot())
    ax = result.plot()
    assert "".join(ax.get_xlabel().split()) == "".join(style.literal(feature).split())
    assert labels[0][:10] in legend(ax)


def test_the_legend_gives_the_rule_its_interval_and_what_is_hidden():
    result = find(np.append(X[:-1], 1e9))
    ax = result.plot()
    [band] = ax.patches
    assert (band.get_x(), band.get_x() + band.get_width()) == pytest.approx(result.intervals[0])
    for part in (f"x ≥ {result.rule.printed[0]}", "95% CI", "out of view: 1 above", "(n = 60)"):
        assert part in legend(ax)
    assert "no evidence" not in legend(ax)
    assert "no evidence" in legend(find(np.arange(120.0)).plot())


def test_the_grey_zone_is_between_its_cuts():
    result = find(grey_zone=0.95)
    assert uprights(result.plot(kind="grey-zone")) == list(result.grey_zone.zone)


def test_the_rule_is_marked_on_the_roc_curve():
    result = find()
    dot = result.plot(kind="roc").lines[-1].get_xydata()[0]
    called = result.cut <= X
    assert dot == pytest.approx([called[~Y].mean(), called[Y].mean()])


def test_a_comparison_has_a_row_for_each_method_even_one_that_cannot_run():
    found = bc.compare(np.append(X[:-1], -np.inf), Y, methods=["empirical", "kde"], n_resamples=20)
    ax = found.plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["empirical", "kde"]
    assert ax.lines[1].get_xydata().tolist() == [[found.first.cut, 0]]
    assert ax.child_axes[0].get_yticklabels()[1].get_text() == "not analysed"


def test_subgroups_far_apart_keep_their_whole_intervals_in_view():
    groups = find(X + 100 * GROUPS, by=GROUPS).subgroups
    low, high = groups.plot().get_xlim()
    assert all(low < end < high for one in groups.results.values() for end in one.intervals[0])


def test_a_sweep_is_drawn_in_order_of_cost():
    sweep = bc.sweep(find(X + 1e9, method="logistic"), cost_ratios=[5, 1, 2], prevalences=[0.3])
    ax = sweep.plot()
    five, one, two = (rule.cuts[0] for rule in sweep.rules[0])
    assert ax.lines[0].get_xydata().tolist() == [[1, one], [2, two], [5, five]]
    assert_legible(ax)


def test_the_callers_axes_are_used_and_the_overview_fills_its_own():
    ax, result = Figure().add_subplot(), find(by=GROUPS)
    assert result.plot(ax, kind="ecdf") is ax
    panels = result.plot(kind="overview").figure.axes
    assert len(panels) == 6
    assert all(panel.has_data() for panel in panels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "rok"}, "Did you mean 'roc'"),
        ({"kind": "subgroups"}, "Give `by`"),
        ({"kind": "grey-zone"}, "Give `grey_zone`"),
        ({"kind": "resamples"}, "No resamples"),
        ({"kind": "roc", "scale": "log"}, "no effect"),
        ({"kind": "overview", "ax": Figure().add_subplot()}, "Leave ax out"),
        ({"scale": "log"}, "above zero"),
        ({"scale": "sqrt"}, "Unknown scale"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(options, message):
    with pytest.raises(bc.InputError, match=message):
        find(n_resamples=0).plot(**options)


def test_a_cut_never_parts_the_bars_of_one_score():
    x = np.concatenate([np.repeat([1, 2, 3], rows) for rows in ([60, 30, 10], [10, 31, 59])])
    result = find(x, np.arange(200) >= 100, method="logistic")
    assert abs(result.cut - 2) < 0.1
    assert uprights(result.plot()) == [np.ceil(result.cut) - 0.5]


def test_a_heap_of_zeros_does_not_make_a_score():
    drawn = find(np.where(X > 2.5, X, 0)).views.densities()
    assert (drawn.step, drawn.values.tolist()) == (None, [0])
