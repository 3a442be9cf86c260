"""Whether intervals cover, validated figures are unbiased and tests hold their level."""

import numpy as np
from joblib import Parallel, delayed
from scipy import stats

import bayescut as bc
from benchmarks import families, r
from benchmarks.cutpoint_accuracy import SEED, samples
from benchmarks.measure import print_table
from benchmarks.scenarios import FURTHER, REFERENCE, SIZES, Scenario

RESAMPLES = 200
NOISE = {
    "continuous": Scenario(stats.norm(), stats.norm()),
    "five values": Scenario(stats.binom(4, 0.3), stats.binom(4, 0.3), step=1),
}
PROC = f"""
set.seed(1)
unname(lapply(split(d, d$sample), function(s) {{
  curve <- pROC::roc(s$y, s$x, direction = "<", quiet = TRUE)
  limits <- pROC::ci.coords(curve, "best", ret = "threshold", best.policy = "random",
    boot.n = {RESAMPLES}, progress = "none")$threshold
  unname(limits[c(1, 3)])
}}))
"""


def covers(scenario: Scenario, interval) -> bool:
    low, high = scenario.effective(np.array(interval, dtype=float))
    return bool(low - 1e-6 <= scenario.cut <= high + 1e-6)


def _one(scenario: Scenario, x, y, seed: int) -> list[float]:
    options = {"direction": "higher", "n_resamples": RESAMPLES, "rng": seed, **scenario.options}
    ours, plain = (bc.cutpoint(x, y, method=m, **options) for m in ("auto", "empirical"))
    youden, truth = ours.metrics["youden"], sum(scenario.rule_rates(ours.rule)) - 1
    cut = [np.nan] * 3
    if ours.cuts and plain.cuts:
        widths = np.ptp(np.clip([ours.intervals[0], plain.intervals[0]], x.min(), x.max()), axis=1)
        cut = [covers(scenario, ours.intervals[0]), *widths]
    low, high = youden.interval
    return [*cut, youden.apparent - truth, youden.validated - truth, low <= truth <= high]


def _cell(scenario: Scenario, size: tuple[int, int], count: int) -> list[float]:
    drawn = samples(scenario, size, count)
    found = np.nanmean([_one(scenario, *pair, seed) for seed, pair in enumerate(drawn)], axis=0)
    return [found[0], found[1] / found[2], *found[3:]]


def _print_coverage(title: str, scenarios: dict[str, Scenario], count: int, sizes=SIZES) -> None:
    jobs = [delayed(_cell)(s, size, count) for s in scenarios.values() for size in sizes]
    cells = np.reshape(Parallel(n_jobs=-1)(jobs), (len(scenarios), len(sizes), -1))

    def row(name: str, own) -> list[str]:
        by_size = (" / ".join(f"{value:.2f}" for value in own[:, column]) for column in (0, 1))
        covered, width, apparent, validated, youden = own.mean(axis=0)
        coverages, widths = by_size
        return [
            name,
            f"{covered:.3f} ({coverages})",
            f"{width:.2f} ({widths})",
            f"{apparent:+.3f}",
            f"{validated:+.3f}",
            f"{youden:.2f}",
        ]

    print_table(
        f"{title} ({count} samples a size, {RESAMPLES} resamples; in brackets, by size)",
        ["scenario", "cut covered", "width over `empirical`'s", "bias of apparent Youden",
         "bias of validated", "Youden covered"],
        [*map(row, scenarios, cells), row("mean", cells.mean(axis=0))],
    )  # fmt: skip


def _beside_proc(scenario: Scenario, count: int) -> list[float]:
    drawn = samples(scenario, SIZES[1], count)
    x, y = map(np.concatenate, zip(*drawn, strict=True))
    sample = np.repeat(np.arange(count), sum(SIZES[1]))
    theirs = r.run_r(PROC, d={"x": x, "y": y.astype(int), "sample": sample})
    options = {"direction": "higher", "n_resamples": RESAMPLES}
    ours = [bc.cutpoint(*pair, rng=i, **options).intervals[0] for i, pair in enumerate(drawn)]
    covered = [np.mean([covers(scenario, one) for one in found]) for found in (ours, theirs)]
    return [*covered, np.ptp(ours, axis=1).mean() / np.ptp(theirs, axis=1).mean()]


def _noise(name: str, size: tuple[int, int], count: int) -> list[object]:
    drawn = samples(NOISE[name], size, 10 * count)
    level = np.mean([bc.cutpoint(*pair, n_resamples=0).p_value <= 0.05 for pair in drawn])
    youden = [
        bc.cutpoint(*pair, n_resamples=200, rng=seed).metrics["youden"]
        for seed, pair in enumerate(drawn[: 2 * count])
    ]
    apparent, validated = np.mean([(m.apparent, m.validated) for m in youden], axis=0)
    return [name, "{} + {}".format(*size), f"{level:.3f}", f"{apparent:+.3f}", f"{validated:+.3f}"]


def _two_sided(positive, count: int) -> float:
    drawn = samples(Scenario(stats.norm(), positive), (100, 100), count)
    return float(np.mean([len(bc.cutpoint(*pair, n_resamples=0).cuts) == 2 for pair in drawn]))


def run(quick: bool) -> None:
    count, parallel = 10 if quick else 100, Parallel(n_jobs=-1)
    _print_coverage("The default 95% interval", REFERENCE, count)
    _print_coverage("Further scenarios", FURTHER, count)
    untuned = families.members(families.TESTING, 1, SEED)
    _print_coverage("Families not tuned on", untuned, count // 2)
    rough = {name: (REFERENCE | FURTHER)[name] for name in ("gamma", "two-subtypes", "cauchy")}
    _print_coverage("10,000 and 100,000 rows", rough, count // 2, [(5000, 5000), (50_000, 50_000)])
    few = {f"N({mean}, 1)": Scenario(stats.norm(), stats.norm(mean)) for mean in (1, 2, 3)}
    _print_coverage("2, 3 and 5 cases against 100", few, count, [(100, n) for n in (2, 3, 5)])
    if r.installed("pROC"):
        found = parallel(delayed(_beside_proc)(s, count // 2) for s in REFERENCE.values())
        print_table(
            f"Beside pROC's `ci.coords`, on {count // 2} samples of 150 + 50 rows a scenario",
            ["covered by `auto`", "covered by pROC", "width over pROC's"],
            [np.mean(found, axis=0).tolist()],
        )
    print_table(
        f"Pure noise ({10 * count:,} samples for p, {2 * count} for Youden)",
        ["marker", "rows", "share with p <= 0.05", "apparent Youden", "validated Youden"],
        parallel(delayed(_noise)(name, size, count) for name in NOISE for size in SIZES),
    )
    positives = {"N(0, sd 3)": (0, 3), "N(1, 1)": (1, 1), "N(0.3, 1)": (0.3, 1), "N(0, 1)": (0, 1)}
    print_table(
        f"Two-sided rules against N(0, 1), in {5 * count:,} samples of 100 + 100 rows",
        ["positives", "share with two cuts"],
        ([name, _two_sided(stats.norm(*own), 5 * count)] for name, own in positives.items()),
    )
