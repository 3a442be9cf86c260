"""Whether a drawing agrees with its labels and with the rows.

Each check reads matplotlib's artists and text, as a reader would, and counts the rows afresh. None
uses `result.views`. A check raises AssertionError.
"""

import re

import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch, Rectangle, StepPatch
from pytest import approx  # noqa: PT013

from bayescut.display.text.wording import marked

NUMBER = r"-?\d[\d.]*(?:e[-+]?\d+)?"


def flat(text):
    return " ".join(text.get_text().split())


def entries(ax):
    """The legend's texts, each with its handle."""
    legend = ax.get_legend()
    return dict(zip(map(flat, legend.get_texts()), legend.legend_handles, strict=True))


def entry(ax, pattern):
    [found] = [match for text in entries(ax) if (match := re.search(pattern, text))]
    return found


def uprights(ax):
    """Where the lines that span the axes' height stand."""
    lines = [line for line in ax.lines if line.get_transform() == ax.get_xaxis_transform()]
    return [line.get_xdata()[0] for line in lines]


def bands(ax):
    own = [p for p in ax.patches if p.get_data_transform() == ax.get_xaxis_transform()]
    return [(patch.get_x(), patch.get_x() + patch.get_width()) for patch in own]


def bounds(text, marker):
    """The cuts that a text states, as they are written: ">60" for "≤ 60" and for "> 60"."""
    value = "|".join(map(re.escape, sorted(marker.grades, key=len, reverse=True))) or NUMBER
    found = re.findall(rf"(?:^| )([≥<≤>]) ({value})", text)
    return [f">{cut}" if sign in "≤>" else cut for sign, cut in found]


def measured(marker):
    """The finite values that lie within the detection limits."""
    low, high = marker.lower_limit, marker.upper_limit
    values = marker.values[np.isfinite(marker.values)]
    return values[
        (values >= (-np.inf if low is None else low))
        & (values <= (np.inf if high is None else high))
    ]


def step_of(marker):
    """What the values were rounded to, if that is coarse enough to be seen; otherwise 0."""
    values = measured(marker)
    steps = [10.0**-places for places in range(3) if (values.round(places) == values).all()]
    return steps[0] if steps and (steps[0] == 1 or np.ptp(values) < 60 * steps[0]) else 0


def assert_at(place, written, marker, width=0):
    """A cut is drawn at the value that is written: for rounded values, half a step under it."""
    if marker.grades:
        assert place == marker.grades.index(written) + 0.5
        return
    value, is_past, step = float(written.lstrip(">")), written[0] == ">", step_of(marker)
    if step and value / step == approx(round(value / step), abs=1e-6):
        assert place == approx(value + (step if is_past else -step) / 2, abs=step / 1e3)
    else:
        values, cut = measured(marker), np.nextafter(value, np.inf) if is_past else value
        assert np.sum(values < place) == np.sum(values < cut)
        assert abs(place - cut) <= max(np.ptp(values) / 100, width / 20)


def assert_interval(ends, text, marker):
    for place, written in zip(ends, text.split(" to "), strict=True):
        assert_at(place, written, marker, ends[1] - ends[0])


def shares_between(marker, cuts):
    """The (2, regions) share of each class in each region."""
    regions = np.searchsorted(cuts, marker.values, "right")
    own = [regions[marker.is_positive == code] for code in (0, 1)]
    return np.array([np.bincount(rows, minlength=len(cuts) + 1) / len(rows) for rows in own])


def check_cuts(ax, result):
    """The lines and the bands."""
    marker, lines = result.marker, uprights(ax)
    stated = bounds(entry(ax, " if .*")[0], marker) if result.cuts else []
    assert stated == list(result.rule.printed)
    for place, written in zip(lines, stated, strict=True):
        assert_at(place, written, marker)
        assert ax.get_xlim()[0] < place < ax.get_xlim()[1]
    texts = entry(ax, "% CI (.*)")[1].split(", and ") if result.resamples and result.cuts else []
    for ends, text in zip(bands(ax), texts, strict=True):
        assert_interval(ends, text, marker)


def class_colours(ax):
    """Those of the negatives and the positives, whose entries give their number of rows."""
    keys = [handle for text, handle in entries(ax).items() if "(n = " in text]
    return [to_rgb(k.get_edgecolor() if isinstance(k, Rectangle) else k.get_color()) for k in keys]


def value_at(ax, x, marker):
    """The value that a place stands for: past a detection limit, the one whose tick is there."""
    for side, limit, value in (
        (-1, marker.lower_limit, marker.values.min()),
        (1, marker.upper_limit, marker.values.max()),
    ):
        ticks = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels(True)}
        tick = None if limit is None else ticks.get(f"{'<>'[side > 0]}{limit:zg}")
        if tick is not None and side * (x - (tick + limit) / 2) > 0:
            return value
    return x


def check_classes(ax, result, cuts):
    """Each bar and each row of a rug lies on its own side of the lines, and has its own height."""
    marker, lines = result.marker, sorted(uprights(ax))
    low, high = ax.get_xlim()
    for code, colour in enumerate(class_colours(ax)):
        own = marker.values[marker.is_positive == code]
        bars = [b for bars in ax.containers for b in bars if to_rgb(b.get_edgecolor()) == colour]
        for bar in bars:
            left, right = bar.get_x(), bar.get_x() + bar.get_width()
            values, counts = np.unique(own, return_counts=True)
            stated = value_at(ax, middle := (right, left)[code], marker)
            is_measured = np.isin(values, measured(marker))
            at = np.where(is_measured == (stated == middle), abs(values - stated), np.inf).argmin()
            sides = np.searchsorted(lines, [left, right]).tolist()
            assert sides == [np.searchsorted(cuts, values[at], "right")] * 2, "on the wrong side"
            assert low < left < right < high
            if ax.get_ylabel() == "Proportion of the class":
                assert bar.get_height() == approx(counts[at] / len(own))
            elif "Share" not in ax.get_ylabel():
                assert any(abs(100 * counts[at] / len(own) - p) <= 0.5 for p in percents(ax))
        for rug in (c for c in ax.collections if isinstance(c, LineCollection)):
            if to_rgb(rug.get_color()[0]) == colour:
                drawn = np.array([segment[0, 0] for segment in rug.get_segments()])
                seen = np.sort(own[(own >= low) & (own <= high)])
                sides = np.searchsorted(lines, drawn, "right")
                assert sides.tolist() == np.searchsorted(cuts, seen, "right").tolist()
                assert [value_at(ax, x, marker) for x in drawn] == seen.tolist()


def percents(ax):
    texts = [text for text in entries(ax) if text.startswith("bars at")]
    return [float(share) for text in texts for share in re.findall(r"([\d.]+)% of", text)]


def check_densities(ax, result):
    check_cuts(ax, result)
    check_classes(ax, result, result.cuts)


def check_grey_zone(ax, result):
    zone, marker = result.grey_zone, result.marker
    sides = [(found, name) for found, name in ((zone.rule_out, "out"), (zone.rule_in, "in"))]
    for place, (found, name) in zip(uprights(ax), [s for s in sides if s[0].cuts], strict=True):
        text = entry(ax, rf"^rule {name} if (.*) \(s")[1]
        [written] = bounds(text, marker)
        assert_at(place, written, marker)
        is_above = bool(re.search(" [≥>] ", text))
        assert is_above == (found.rule.low_is_positive == (name == "out"))
    ends = [end for band in bands(ax) for end in band]
    assert len(ends) == (2 if zone.zone else 0)
    assert all(min(abs(end - x) for x in (*uprights(ax), *ax.get_xlim())) < 1e-9 for end in ends)
    check_classes(ax, result, sorted([*zone.rule_out.cuts, *zone.rule_in.cuts]))


def check_ecdf(ax, result):
    check_cuts(ax, result)
    below = shares_between(result.marker, result.cuts).cumsum(axis=1)[:, :-1]
    for colour, shares in zip(class_colours(ax), below, strict=True):
        [(x, y)] = [line.get_data() for line in ax.lines if to_rgb(line.get_color()) == colour]
        assert y[np.searchsorted(x, uprights(ax)) - 1] == approx(shares)


def check_probability(ax, result):
    check_cuts(ax, result)
    marker, lines = result.marker, uprights(ax)
    if "observed at each value" in entries(ax):
        for x, share in ax.lines[0].get_xydata():
            value = value_at(ax, x, marker)
            assert np.searchsorted(lines, x, "right") == np.searchsorted(
                result.cuts, value, "right"
            )
            assert share == approx(marker.is_positive[marker.values == value].mean())
    for line in (line for line in ax.lines if line.get_transform() == ax.get_yaxis_transform()):
        assert line.get_ydata()[0] == approx(float(entry(ax, f"target ({NUMBER})")[1]), rel=0.006)


def rates(result):
    """The sensitivity, specificity and PPV of the rule on the rows."""
    called, actual = result.rule.is_positive(result.marker.values), result.marker.is_positive
    return (
        called[actual].mean(),
        1 - called[~actual].mean(),
        (called & actual).sum() / max(called.sum(), 1),
    )


def check_roc(ax, result):
    (sensitivity, specificity, _), (x, y) = rates(result), ax.lines[1].get_data()
    assert ax.lines[-1].get_xydata()[0] == approx([1 - specificity, sensitivity])
    assert np.trapezoid(y, x) == approx(float(entry(ax, f"AUC ({NUMBER})")[1]), abs=6e-4)


def check_precision_recall(ax, result):
    sensitivity, _, ppv = rates(result)
    assert np.nan_to_num(ax.lines[-1].get_xydata()[0]) == approx([sensitivity, ppv])
    stated = float(entry(ax, f"prevalence ({NUMBER})")[1])
    assert ax.lines[1].get_ydata()[0] == approx(stated, rel=0.006)


def check_criterion(ax, result):
    """Where it meets each cut, the curve of the Youden index has the rule's own."""
    check_cuts(ax, result)
    colour = entries(ax)["on the rows"].get_color()
    curves = [line.get_data() for line in ax.lines if line.get_color() == colour]
    for place, (x, y) in zip(uprights(ax), curves, strict=False):
        assert y[x == place] == approx([sum(rates(result)[:2]) - 1])


def check_resamples(ax, result):
    check_cuts(ax, result)
    assert entry(ax, r"cuts of ([\d,]+) resamples")[1] == f"{result.resamples.count:,}"
    bars = [patch.get_data() for patch in ax.patches if isinstance(patch, StepPatch) and patch.fill]
    hidden = 0
    for (counts, edges, _), cuts in zip(bars, result.resamples.cuts.T, strict=True):
        cuts = cuts[np.isfinite(cuts)]
        step = step_of(result.marker)
        places = step * (np.ceil((cuts / step).round(9)) - 0.5) if step else cuts
        if result.marker.upper_limit is not None and step:
            places[cuts > result.marker.upper_limit] = result.marker.upper_limit + step / 2
        assert (counts == np.histogram(places, edges)[0]).all()
        hidden += len(cuts) - counts.sum()
    stated = [text for text in entries(ax) if "out of view" in text]
    assert hidden == sum(int(count) for text in stated for count in re.findall(r"\d+", text))


def check_forest(ax, results):
    """Each row's marks are at the figures beside it, and point to the side that those state."""
    beside = ax.child_axes[0].get_yticklabels()
    for y, name, figures in zip(ax.get_yticks(), ax.get_yticklabels(), beside, strict=True):
        if flat(figures) == "not analysed":
            continue
        [result] = [
            r for label, r in results.items() if squeezed(marked(label, r)) == squeezed(flat(name))
        ]
        row = [line for line in ax.lines if line.get_transform() == ax.transData]
        row = [line for line in row if set(line.get_ydata()) == {y}]
        stated = re.findall(r"([≥<≤>] .*?) \((.*? to .*?)\)", flat(figures)) if result.cuts else []
        assert [bounds(cut, result.marker)[0] for cut, _ in stated] == list(result.rule.printed)
        for (cut, interval), bar, dot in zip(stated, row[::2], row[1::2], strict=True):
            assert_at(dot.get_xdata()[0], bounds(cut, result.marker)[0], result.marker)
            assert_interval(bar.get_xdata(), interval, result.marker)
            assert dot.get_marker() == (">" if cut[0] in "≥>" else "<")
            assert ax.get_xlim()[0] < dot.get_xdata()[0] < ax.get_xlim()[1]


def squeezed(text):
    return "".join(str(text).replace(r"\$", "$").split())


def check_subgroups(ax, result):
    check_forest(ax, result.subgroups.results)
    stated = bounds(entry(ax, "all rows:(.*)")[1], result.marker) if result.cuts else []
    for place, written in zip(uprights(ax), stated, strict=True):
        assert_at(place, written, result.marker)


CUTPOINT_CHECKS = {
    "densities": check_densities,
    "probability": check_probability,
    "roc": check_roc,
    "precision-recall": check_precision_recall,
    "ecdf": check_ecdf,
    "criterion": check_criterion,
    "resamples": check_resamples,
    "grey-zone": check_grey_zone,
    "subgroups": check_subgroups,
}


def check_sweep(ax, sweep, marker):
    """The points in a prevalence's colour are the cuts of its column in the summary."""
    for prevalence, rules in zip(sweep.prevalences, sweep.rules, strict=True):
        colour = entries(ax)[f"prevalence {prevalence:.3g}"].get_color()
        points = [p for line in ax.lines if line.get_color() == colour for p in line.get_xydata()]
        for ratio, rule in zip(sweep.cost_ratios, rules, strict=True):
            places = sorted(y for x, y in points if x == ratio and not np.isnan(y))
            for place, written in zip(places, rule.printed, strict=True):
                assert_at(place, written, marker)


def check_ranking(ax, found):
    rows = {name: row for row, name in enumerate(map(squeezed, found.columns["feature"]))}
    dots = {y: (x, l) for l in ax.lines if l.get_marker() == "o" for x, y in l.get_xydata()}  # noqa: E741
    beside = ax.child_axes[0].get_yticklabels()
    for y, name, figures in zip(ax.get_yticks(), ax.get_yticklabels(), beside, strict=True):
        row, (x, line) = rows[squeezed(flat(name))], dots[y]
        assert x == np.nan_to_num(found.columns["youden"][row])
        stated = float(re.search(NUMBER, flat(figures))[0])
        assert stated == approx(found.columns["q_value"][row], rel=0.05)
        assert (line.get_markerfacecolor() != "white") == found.columns["discovery"][row]


def check_leader(ax, rule, marker):
    """The line is at the title's cut, and the bars on each side of it hold that side's rows."""
    lines = uprights(ax)
    for place, written in zip(lines, bounds(flat(ax.title), marker), strict=True):
        assert_at(place, written, marker)
    hidden = ((marker.values < ax.get_xlim()[0]) | (marker.values > ax.get_xlim()[1])).sum()
    for bars, shares in zip(ax.patches, shares_between(marker, rule.cuts), strict=True):
        heights, edges, _ = bars.get_data()
        assert set(lines) <= set(edges)
        drawn = np.bincount(np.searchsorted(lines, edges[:-1], "right"), heights, len(shares))
        assert drawn == approx(shares, abs=1e-9 + hidden / min(np.bincount(marker.is_positive)))


def check_boundary(ax, predict, legend=None):
    """Each region's label names the class that `predict` calls there, and has its legend's tint."""
    legend = legend or ax.get_legend()
    keys = dict(zip(map(flat, legend.get_texts()), legend.legend_handles, strict=True))
    regions = [p for p in ax.patches if isinstance(p, PathPatch) and p.get_alpha() is None]
    tints = set()
    for text in ax.texts:
        [called] = predict(np.array([text.get_position()]))
        tag = re.fullmatch(r"\[\d+\]", flat(text))
        name = squeezed(f"{tag[0]} {called}" if tag else called)
        assert tag or squeezed(flat(text)) == name
        [swatch] = [handle for key, handle in keys.items() if squeezed(key) == name]
        [region] = [p for p in regions if p.get_facecolor() == swatch.get_facecolor()]
        assert region.get_path().contains_point(text.get_position())
        tints.add(region.get_facecolor())
    assert len(tints) == len(regions), "a class has no label, or the tint of another"


def check_points(ax, X, y):
    """Every row is drawn once, in the colour that the legend gives its class."""
    for label in set(y):
        pattern = rf"(\[\d+\])?{re.escape(squeezed(label))}(\(noregion.*)?"
        [key] = [key for text, key in entries(ax).items() if re.fullmatch(pattern, squeezed(text))]
        drawn = [
            point
            for dots in ax.collections
            if isinstance(dots, PathCollection)
            and key.get_edgecolor()[:3]
            in map(to_rgb, [*dots.get_facecolor(), *dots.get_edgecolor()])
            for point in dots.get_offsets().tolist()
        ]
        assert sorted(drawn) == sorted(X[y == label].tolist())


def check_risk(ax, risk):
    beside = ax.child_axes[0].get_yticklabels()
    for bar, name, part in zip(ax.patches, ax.get_yticklabels(), beside, strict=True):
        [value] = [
            v for label, v in risk.by_class.items() if squeezed(label) == squeezed(flat(name))
        ]
        assert bar.get_y() + bar.get_height() / 2 == approx(name.get_position()[1])
        assert bar.get_width() == value == approx(float(flat(part)), rel=0.006)
