"""Who should be treated, beside the truth: regret, coverage, and false alarms."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import expit

import bayescut as bc
from benchmarks.continuous import RESAMPLES
from benchmarks.measure import covers, print_table
from benchmarks.responses import TRIALS, Arms, flat

ROWS = (200, 500, 1500)


def _linear_interaction(x, arm, results, trial):
    """Whom a least-squares line in each arm would treat."""
    known = ~np.isnan(results)
    control, treated = (np.polyfit(x[known & own], results[known & own], 1) for own in (~arm, arm))
    return np.polyval(treated - control, trial.values) > trial.margin


def _regrets(trial, rows, samples, seed):
    """The mean regret of auto, of the observed optimum and of a linear interaction."""
    rng, found = np.random.default_rng([1, seed, rows]), []
    for _ in range(samples):
        x, y, arm, results = trial.sample(rows, rng)
        rules = (bc.cutpoint(x, y, method=m, n_resamples=0).rule for m in ("auto", "empirical"))
        calls = [
            *(own.is_positive(trial.values) for own in rules),
            _linear_interaction(x, arm, results, trial),
        ]
        found.append(trial.regret(np.transpose(calls)))
    return np.mean(found, axis=0)


def regret(outcome, samples):
    trials = {k: v if outcome == "normal" else v.as_chances(outcome) for k, v in TRIALS.items()}
    found = np.array(
        [
            [_regrets(own, n, samples, seed) for n in ROWS]
            for seed, own in enumerate(trials.values())
        ]
    )
    ratios = found[..., 1:] / found[..., :1]

    def cells(figures):
        return [" / ".join(f"{own:.2f}" for own in column) for column in figures.T]

    rows = [(name, *cells(own)) for name, own in zip(trials, ratios, strict=True)]
    rows.append(("geometric mean", *cells(np.exp(np.log(ratios).mean(axis=(0, 1))[None]))))
    rows.append(
        (
            "ratio of the mean regrets",
            *cells(found[..., 1:].mean(axis=(0, 1))[None] / found[..., 0].mean()),
        )
    )
    title = f"Regret over auto's at 200 / 500 / 1,500 rows, {outcome} outcome"
    print_table(title, ["effect", "observed optimum", "linear interaction"], rows)


def _judged(trial, found, figures):
    if found.cuts and np.isfinite(trial.best_gap).all():
        (low, high), (under, over) = found.intervals[0], trial.best_gap
        figures["cut covered"].append(low <= over and high > under)
    for name, truth in trial.metrics(found.rule).items():
        metric = found.metrics[name]
        if metric.interval and metric.interval[0] < metric.interval[1]:
            figures[f"{name.partition('_')[0]} covered"].append(covers(metric.interval, truth))
        if name.startswith("gain") and metric.validated is not None:
            figures["gain: apparent bias"].append(metric.apparent - truth)
            figures["validated bias"].append(metric.validated - truth)


def uncertainty(method, samples):
    shapes = list(TRIALS.values())
    families = {
        "continuous": shapes,
        "no effect": [Arms(flat)] * 4,
        "a constant effect": [Arms(lambda z: 0.25 + 0 * z)] * 4,
    }
    if method == "auto":
        families |= {
            own: [t.as_chances(own) for t in shapes[::2]] for own in ("binary", "survival")
        }
        skewed = {"outcome": "skewed, spread that grows", "treated_share": 0.67}
        families["skewed, two to one"] = [replace(own, **skewed) for own in shapes[::2]]
    names = ["cut covered", "effect covered", "gain covered", "share covered"]
    biases, table = ["gain: apparent bias", "validated bias"], []
    for seed, (family, trials) in enumerate(families.items()):
        rng, figures = np.random.default_rng([2, seed]), defaultdict(list)
        for trial in trials:
            for rows in ROWS * samples:
                x, y, *_ = trial.sample(rows, rng)
                _judged(trial, bc.cutpoint(x, y, method=method, n_resamples=RESAMPLES), figures)
        is_flat = np.ptp(trials[0].effect(trials[0].values)) == 0
        shares = (
            f"{np.mean(figures[own]):.1%}" if not (is_flat and own == names[0]) else "-"
            for own in names
        )
        errors = (f"{np.mean(figures[own]):z.4f}" for own in biases)
        table.append((family, len(trials) * len(ROWS) * samples, *shares, *errors))
    print_table(
        f"{method}, at 200, 500 and 1,500 rows", ["trial", "samples", *names, *biases], table
    )


def _constant(size):
    return lambda z: size + 0 * z


def _chance(z):
    return 0.05 + 0.7 * expit(2 * z)


_STRONG = Arms(flat, prognosis=lambda z: 1.5 * z)
_UNEVEN = "skewed, spread that grows"
NULLS = {
    "a strong linear prognosis": (_STRONG, 300),
    "the same, 60 rows": (_STRONG, 60),
    "a prognostic step, a constant effect": (
        Arms(_constant(1), prognosis=lambda z: 3.0 * (z > 0.5)),
        300,
    ),
    "an exponential prognosis, a skewed marker": (Arms(_constant(0.5), np.exp, np.exp), 300),
    "one in five treated, skewed noise": (
        replace(_STRONG, outcome="skewed", treated_share=0.2),
        300,
    ),
    "a spread that grows, a constant effect": (
        Arms(_constant(1), outcome="spread that grows"),
        300,
    ),
    "skewed and growing, three in four treated": (
        Arms(_constant(0.5), outcome=_UNEVEN, treated_share=0.75),
        300,
    ),
    "the same, 2,000 rows": (Arms(_constant(0.5), outcome=_UNEVEN, treated_share=0.75), 2000),
    "gross errors": (replace(_STRONG, outcome="2% gross errors"), 300),
    "binary": (Arms(flat, prognosis=_chance, outcome="binary"), 300),
    "binary, one in four treated, a constant effect": (
        Arms(_constant(0.2), prognosis=_chance, outcome="binary", treated_share=0.25),
        300,
    ),
    "binary, rare, one in four treated": (
        Arms(flat, prognosis=lambda z: expit(z - 2.5), outcome="binary", treated_share=0.25),
        300,
    ),
    "survival, two in three treated, a constant effect": (
        Arms(_constant(0.2), prognosis=_chance, outcome="survival", treated_share=0.67),
        300,
    ),
}


def false_alarms(samples):
    def row(seed, name):
        rng, (trial, rows) = np.random.default_rng([3, seed]), NULLS[name]
        options = {"method": "empirical", "n_resamples": 0}  # the test is that of any method
        p = np.array(
            [bc.cutpoint(*trial.sample(rows, rng)[:2], **options).p_value for _ in range(samples)]
        )
        return name, f"{np.mean(p <= 0.05):.1%}", f"{np.mean(p <= 0.01):.1%}"

    rows = (row(*own) for own in enumerate(NULLS))
    print_table(
        "False alarms of a prognostic marker, in 300 rows",
        ["trial", "p <= 0.05", "p <= 0.01"],
        rows,
    )


def designs(samples):
    """False alarms, and the coverage of a constant effect, with clusters and with weights."""

    def clustered(rng):
        site = np.arange(400) // 8  # the sites are what is randomised
        x, noise = (0.7 * (rng.normal(size=50)[site] + rng.normal(size=400)) for _ in range(2))
        return x, noise, rng.permutation(50)[site] % 2, {"cluster": site}

    def weighted(rng):
        x, noise = rng.normal(size=(2, 400))
        return x, noise, rng.integers(2, size=400), {"weights": np.where(x + noise > 0.5, 3, 1)}

    def row(name, draw):
        rng, figures = np.random.default_rng(4), []
        for _ in range(samples):
            x, noise, arm, design = draw(rng)
            y = bc.Benefit(bc.Continuous(x + 0.3 * arm + noise), arm)
            found = bc.cutpoint(x, y, method="empirical", n_resamples=0, **design)
            figures.append((found.separates, covers(found.metrics["effect_overall"].interval, 0.3)))
        return name, *(f"{own:.1%}" for own in np.mean(figures, axis=0))

    rows = row("50 randomised sites", clustered), row("weights of 1 and 3", weighted)
    print_table("Designs", ["trial", "p <= 0.05", "overall effect covered"], rows)


def screens(samples):
    """Fifty features on 300 rows. They are noise for the outcome, and prognostic in the trial."""
    rng, alarms = np.random.default_rng(5), []
    for _ in range(samples):
        z, arm = rng.normal(size=300), rng.random(300) < 0.67
        X, noise = z[:, None] / 2 + rng.normal(size=(300, 50)), rng.exponential(size=300)
        outcomes = bc.Continuous(noise), bc.Benefit(bc.Continuous(z + arm / 2 + noise), arm)
        found = (bc.screen(X, y, method="empirical", n_folds=0) for y in outcomes)
        alarms.append([bool(own.discoveries) for own in found])
    shares = (f"{own:.1%}" for own in np.mean(alarms, axis=0))
    rows = zip(("continuous", "benefit"), shares, strict=True)
    print_table(
        "Screens of 50 features that tell nothing of it", ["outcome", "any discovery"], rows
    )


def run(quick):
    scale = 6 if quick else 1
    false_alarms(600 // scale)
    designs(300 // scale)
    screens(120 // scale)
    uncertainty("auto", 12 // scale)
    uncertainty("empirical", 6 // scale)
    regret("normal", 48 // scale)
    regret("binary", 24 // scale)
