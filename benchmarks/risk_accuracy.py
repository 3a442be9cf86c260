"""Risk groups beside the truth: regret, coverage, the validated hazard ratio, and levels."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

import bayescut as bc
from benchmarks.hazards import NOISE, TUNED, UNSEEN, Population
from benchmarks.measure import covers, print_table

ROWS = (100, 300, 1000)
METHODS = ("auto", "empirical")
RESAMPLES = 200
USUAL = list(TUNED)[:6]


def _cut(x, time, event, entry=None, **options):
    return bc.cutpoint(x, bc.Survival(time, event, entry=entry), **options)


def _ratio(metric, truth):
    """The errors of the apparent and the validated log ratio, and whether the interval covers."""
    errors = np.log([metric.apparent, metric.validated]) - truth
    return *errors, covers(metric.interval, np.exp(truth))


def _judged(population, found):
    (low, high), (under, over) = found.intervals[0], population.best_gap
    ratio = _ratio(found.metrics["hazard_ratio"], population.log_hazard_ratios(found.rule)[0])
    concordance, truth = found.metrics["concordance"], population.concordance(found.rule)
    covered = low <= over and high > under
    return covered, *ratio, concordance.validated - truth, covers(concordance.interval, truth)


def _cells(figures):
    return " / ".join(figures)


def regret(title, populations, samples):
    ratios = {}
    for seed, (name, population) in enumerate(populations.items()):
        for rows in ROWS:
            rng, cuts = np.random.default_rng([1, seed, rows]), []
            for _ in range(samples):
                own = population.sample(rows, rng)
                cuts.append([_cut(*own, method=method, n_resamples=0).cut for method in METHODS])
            auto, observed = population.regret(np.array(cuts)).mean(axis=0)
            ratios.setdefault(name, []).append(float(observed / auto))
    means = {"geometric mean": list(ratios)}
    if populations is TUNED:
        means["of the first six"] = USUAL
    table = [(name, *own) for name, own in ratios.items()]
    for name, names in means.items():
        logs = np.log([ratios[own] for own in names])
        table.append((f"{name}: {np.exp(logs.mean()):.2f}", *np.exp(logs.mean(axis=0)).tolist()))
    print_table(f"Regret of maxstat over auto's, {title}", ["hazard", *map(str, ROWS)], table)


def uncertainty(method, populations, samples):
    def rows_of_table():
        every = []
        for seed, (name, population) in enumerate(populations.items()):
            means = []
            for rows in ROWS:
                rng = np.random.default_rng([2, seed, rows])
                options = {"method": method, "n_resamples": RESAMPLES}
                found = (_cut(*population.sample(rows, rng), **options) for _ in range(samples))
                means.append(np.mean([_judged(population, own) for own in found], axis=0))
                means[-1][0] = np.nan if population is NOISE else means[-1][0]
            every.append(means)
            yield name, *_uncertainty_cells(np.transpose(means))
        yield "all", *_uncertainty_cells(np.nanmean(every, axis=0).T)

    header = [
        "cut covered",
        "apparent bias",
        "validated bias",
        "ratio covered",
        "C bias",
        "C covered",
    ]
    print_table(f"{method}, at {_cells(map(str, ROWS))} rows", ["hazard", *header], rows_of_table())


def _uncertainty_cells(columns):
    formats = ".0%", ".2f", ".2f", ".0%", ".3f", ".0%"
    for own, form in zip(columns, formats, strict=True):
        yield "-" if np.isnan(own[0]) else _cells(f"{value:z{form}}" for value in own)


def _noise(rng, rows=200, follow_up=3.0, marker=None, times=None):
    x, time, event = replace(NOISE, follow_up=follow_up).sample(rows, rng)
    event[time.argmin()] = True
    return {"x": marker(x) if marker else x, "time": times(time) if times else time, "event": event}


def _uneven(rng):
    x, death = rng.random(300), rng.exponential(size=300)
    left = rng.uniform(0, 0.3 + 5 * x**4)
    return {"x": x, "time": np.minimum(death, left), "event": death <= left}


def _late_entry(rng):
    own = _noise(rng, 300)
    entry = rng.random(300) + ndtr(own["x"])  # as when the marker rises with age
    return own | {"time": own["time"] + entry, "entry": entry}


def _paired(rng, log_hazard=lambda z: 0 * z):
    """Two rows a patient, alike in the marker and in the time. Each row is as a `Population`'s."""
    patient = np.arange(300) // 2
    x, luck = (0.8 * rng.normal(size=150)[patient] + 0.6 * rng.normal(size=300) for _ in range(2))
    death, left = -np.log(ndtr(luck)) / np.exp(log_hazard(x)), rng.uniform(0, 3, 150)[patient]
    return {"x": x, "time": np.minimum(death, left), "event": death <= left, "cluster": patient}


def _case_cohort(rng, population=NOISE):
    """Every event, and a quarter of the others with a weight of four."""
    x, time, event = replace(population, follow_up=0.5).sample(700, rng)
    kept = event | (rng.random(700) < 0.25)
    return {"x": x[kept], "time": time[kept], "event": event[kept], "weights": 4 - 3 * event[kept]}


NULLS = {
    "200 rows": _noise,
    "30 rows": lambda rng: _noise(rng, 30),
    "1,000 rows": lambda rng: _noise(rng, 1000),
    "a marker of 5 values": lambda rng: _noise(rng, marker=lambda z: z.round().clip(-2, 2)),
    "70% zeros": lambda rng: _noise(rng, marker=lambda z: (z - 0.52).clip(0)),
    "6 distinct times": lambda rng: _noise(rng, times=lambda time: np.ceil(2 * time)),
    "about 10 events": lambda rng: _noise(rng, follow_up=0.1),
    "follow-up that depends on the marker": _uneven,
    "entry that depends on the marker": _late_entry,
    "two rows a patient": _paired,
    "case-cohort weights": _case_cohort,
}


def levels(samples):
    def row(seed, name, draw):
        rng, p = np.random.default_rng([3, seed]), []
        for _ in range(samples):
            own = draw(rng)
            found = _cut(**own, method="empirical", n_resamples=0)
            p.append(
                (found.p_value, _naive_p_value(found, own) if len(p) < samples // 5 else np.nan)
            )
        ours, naive = np.transpose(p)
        rates = (
            np.mean(ours <= 0.05),
            np.mean(ours <= 0.01),
            np.mean(naive[: samples // 5] <= 0.05),
        )
        return name, *(f"{rate:.1%}" for rate in rates)

    header = ["noise, with", "p <= 0.05", "p <= 0.01", "log-rank at the best cut, p <= 0.05"]
    print_table("Level", header, (row(seed, *own) for seed, own in enumerate(NULLS.items())))


def _naive_p_value(found, own):
    design = {role: own[role] for role in ("weights", "cluster") if role in own}
    y = bc.Survival(own["time"], own["event"], entry=own.get("entry"))
    return bc.assess(found.rule, own["x"], y, **design).p_value


def _plain(population, rows, **options):
    def draw(rng):
        return (
            dict(zip(("x", "time", "event"), population.sample(rows, rng), strict=True)) | options
        )

    return population, draw


def further(samples):
    """The default method in harder designs."""
    line = TUNED["linear, 0.5 z"]
    steps = Population(lambda z: 0.7 * np.searchsorted([-0.6, 0.5], z))
    designs = {
        "three groups, noise": _plain(NOISE, 300, n_groups=3),
        "three groups, linear": _plain(line, 300, n_groups=3),
        "three groups, two steps": _plain(steps, 300, n_groups=3),
        "three groups, U shape": _plain(Population(lambda z: 0.35 * z**2), 300, n_groups=3),
        "two rows a patient": (line, lambda rng: _paired(rng, line.log_hazard)),
        "case-cohort weights": (replace(line, follow_up=0.5), lambda rng: _case_cohort(rng, line)),
        "about 15 events": _plain(replace(line, follow_up=0.1), 300),
        "ratio of 12, about 12 events": _plain(
            Population(lambda z: 2.5 * (z >= 0), follow_up=0.15), 100
        ),
        "10,000 rows, sigmoid": _plain(TUNED["sigmoid, skewed marker"], 10_000),
    }

    def row(seed, name, population, draw):
        rng, figures = np.random.default_rng([4, seed]), []
        for _ in range(samples):
            found = _cut(**draw(rng), n_resamples=RESAMPLES)
            covered, *ratio = _judged(population, found)[:4]
            figures.append((covered, *ratio, not all(group.events for group in found.groups)))
        covered, apparent, validated, ratio, empty = np.mean(figures, axis=0)
        cut = "-" if name.startswith("three") else f"{covered:.0%}"
        return name, cut, f"{apparent:z.2f}", f"{validated:z.2f}", f"{ratio:.0%}", f"{empty:.0%}"

    header = ["design", "cut covered", "apparent bias", "validated bias", "ratio covered"]
    rows = (row(seed, name, *own) for seed, (name, own) in enumerate(designs.items()))
    print_table("Further designs", [*header, "a group with no events"], rows)


def adjusted(samples):
    """A marker that is only a covariate's proxy, so that the true adjusted ratio is 1."""
    rng, figures = np.random.default_rng(5), []
    for _ in range(samples):
        age, time, event = TUNED["linear, 0.5 z"].sample(300, rng)
        found = _cut(age / 2 + rng.normal(size=300), time, event, adjust=age, n_resamples=RESAMPLES)
        figures.append(_ratio(found.metrics["adjusted_hazard_ratio"], 0))
    apparent, validated, covered = np.mean(figures, axis=0)
    row = f"{apparent:z.2f}", f"{validated:z.2f}", f"{covered:.0%}"
    print_table("The adjusted ratio", ["apparent bias", "validated bias", "covered"], [row])


def third_groups(samples):
    populations = {
        "one step of 0.8": TUNED["step of 0.8"],
        "one step of 1.5": Population(lambda z: 1.5 * (z >= -0.3)),
        "two steps of 0.7": Population(lambda z: 0.7 * np.searchsorted([-0.6, 0.5], z)),
        "U shape": Population(lambda z: 0.35 * z**2),
    }

    def kept(population, rows):
        rng, options = np.random.default_rng(rows), {"max_cuts": 2, "n_resamples": 0}
        found = (
            _cut(*population.sample(rows, rng), method="empirical", **options)
            for _ in range(samples)
        )
        return f"{np.mean([len(own.cuts) == 2 for own in found]):.1%}"

    rows = ((name, kept(own, 200), kept(own, 500)) for name, own in populations.items())
    print_table("How often a third group is kept", ["hazard", "200 rows", "500 rows"], rows)


def run(quick):
    scale = 10 if quick else 1
    regret("on shapes that it was tuned on", TUNED, 200 // scale)
    regret("on other shapes", UNSEEN, 200 // scale)
    populations = {"noise": NOISE} | {name: TUNED[name] for name in USUAL}
    uncertainty("auto", populations | UNSEEN, 200 // scale)
    uncertainty("empirical", populations, 200 // scale)
    further(200 // scale)
    adjusted(400 // scale)
    levels(1500 // scale)
    third_groups(400 // scale)
