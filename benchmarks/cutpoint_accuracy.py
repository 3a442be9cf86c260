"""How far the default cut falls short of the best, beside cutpointr on the same samples."""

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy.stats import gmean

import bayescut as bc
from benchmarks import families, markers, r
from benchmarks.measure import print_table
from benchmarks.scenarios import FURTHER, REFERENCE, SIZES, Scenario

SEED = 2027
CUTPOINTR = """
unname(sapply(split(d, d$sample), function(s) suppressMessages(cutpointr::cutpointr(
  x = s$x, class = s$y, metric = cutpointr::youden, pos_class = 1, neg_class = 0,
  direction = ">=", silent = TRUE))$optimal_cutpoint[[1]][1]))
"""


def samples(scenario: Scenario, size: tuple[int, int], count: int):
    # A number of the scenario's own keeps its samples independent of the other scenarios'.
    own = int(abs(scenario.positive.cdf(0.7) - scenario.negative.cdf(0.4)) * 1e9)
    rng = np.random.default_rng([SEED, own, *size])
    return [scenario.draw(*size, rng) for _ in range(count)]


def mean_regret(scenario: Scenario, drawn, method: str) -> float:
    """The true criterion at the best cut, less that of the rule found (which may have no cut)."""
    options = {"direction": "higher", "max_cuts": 1, "n_resamples": 0, **scenario.options}
    rules = [bc.cutpoint(x, y, method=method, **options).rule for x, y in drawn]
    reached = np.mean([scenario.merit(*scenario.rule_rates(rule)) for rule in rules])
    return max(float(scenario.value(scenario.cut) - reached), 0.0)


def _peer_regret(scenario: Scenario, drawn) -> float:
    x, y = map(np.concatenate, zip(*drawn, strict=True))
    sample = np.repeat(np.arange(len(drawn)), len(drawn[0][0]))
    cuts = np.array(r.run_r(CUTPOINTR, d={"x": x, "y": y.astype(int), "sample": sample}), float)
    return float(np.nanmean(scenario.value(scenario.cut) - scenario.value(cuts)))


def _row(scenario: Scenario, size: tuple[int, int], count: int, with_peer: bool) -> list[float]:
    drawn = samples(scenario, size, count)
    other = (
        _peer_regret(scenario, drawn) if with_peer else mean_regret(scenario, drawn, "empirical")
    )
    return [mean_regret(scenario, drawn, "auto"), other]


def _regrets(scenarios: dict[str, Scenario], sizes, count: int, with_peer: bool = False):
    """Shaped (scenarios, sizes, 2): of `auto`, and of cutpointr's default or `empirical`."""
    jobs = [delayed(_row)(s, size, count, with_peer) for s in scenarios.values() for size in sizes]
    return np.reshape(Parallel(n_jobs=-1)(jobs), (len(scenarios), len(sizes), 2))


def _print_ratios(title: str, scenarios, regrets) -> None:
    # Where both find the best whole number nearly always, a ratio of zeros says nothing.
    ratios = np.maximum(regrets[..., 1], 1e-5) / np.maximum(regrets[..., 0], 1e-5)
    rows = [[name, *row.tolist()] for name, row in zip(scenarios, ratios, strict=True)]
    rows.append([f"geometric mean ({gmean(ratios, None):.2f} overall)", *gmean(ratios).tolist()])
    print_table(title, ["scenario", *(f"{a} + {b} rows" for a, b in SIZES)], rows)


def _print_families(peer: str, with_peer: bool, count: int) -> None:
    regrets = _regrets(families.members(families.TESTING, 2, SEED), SIZES, count, with_peer)
    ratios = np.maximum(regrets[..., -1], 1e-5) / np.maximum(regrets[..., 0], 1e-5)
    by_family = ratios.reshape(len(families.TESTING), -1, len(SIZES))
    named = [*zip(families.TESTING, by_family, strict=True), ("all", ratios)]
    print_table(
        f"Families not tuned on: regret of {peer} over that of `auto` ({count} samples a cell)",
        ["family", *(f"{a} + {b} rows" for a, b in SIZES), "geometric mean", "lowest cell"],
        [[name, *gmean(own).tolist(), gmean(own, None), own.min()] for name, own in named],
    )


def _held_out(marker: markers.RealMarker, size: tuple[int, int], count: int) -> np.ndarray:
    """The mean Youden index on the rows left, for `auto`, `empirical` and `bagged`."""
    rng, side, found = np.random.default_rng([SEED, *size]), marker.direction, []
    for x, y, rest in (marker.draw(*size, rng) for _ in range(count)):
        options = {"direction": side, "max_cuts": 1, "n_resamples": 0}
        rules = [bc.cutpoint(x, y, method=m, **options) for m in ("auto", "empirical", "bagged")]
        found.append(rest.youden([(*own.cuts, np.nan)[0] for own in rules], side))
    return np.mean(found, axis=0)


def _print_real(title: str, real: dict[str, markers.RealMarker], count: int) -> None:
    if not real:
        return
    jobs = [delayed(_held_out)(own, size, count) for size in markers.SIZES for own in real.values()]
    rows = []
    by_size = np.reshape(Parallel(n_jobs=-1)(jobs), (len(markers.SIZES), len(real), 3))
    for (negatives, positives), youden in zip(markers.SIZES, by_size, strict=True):
        gains = youden[:, 0] - youden[:, 1]
        worst = f"{gains.min():+.4f} ({list(real)[gains.argmin()]})"
        means = [f"{mean:.4f}" for mean in youden.mean(axis=0)]
        rows.append([f"{negatives} + {positives}", *means, f"{gains.mean():+.4f}", worst])
    print_table(
        f"{title}: held-out Youden index ({len(real)} markers, {count} draws each)",
        [
            "rows",
            "`auto`",
            "`empirical`",
            "`bagged`",
            "gain over `empirical`",
            "on the worst marker",
        ],
        rows,
    )


def _print_other_methods(ours: np.ndarray) -> None:
    """cutpointr's other methods take many minutes, so their regrets are read from a file."""
    path = markers.REFERENCE_FILE.with_name("cutpointr-regret.csv")
    if path.exists():
        theirs = pl.read_csv(path).drop("scenario", "negatives", "positives", "true_cut", "true_j")
        ratios = theirs.to_numpy() / ours.reshape(-1, 1)
        print_table(
            "Regret of each cutpointr method, on other samples, over that of `auto`",
            ["method", "geometric mean", "lowest cell"],
            zip(theirs.columns, gmean(ratios).tolist(), ratios.min(axis=0).tolist(), strict=True),
        )


def run(quick: bool) -> None:
    count, with_peer = 5 if quick else 100, r.installed("cutpointr")
    peer = "cutpointr's default" if with_peer else "`empirical`"
    _print_real("The reference markers", markers.reference_markers(), count)
    if r.installed(*{package for package, *_ in markers.TESTING}):
        _print_real("Further real markers", markers.markers_from_r(markers.TESTING), count)
    _print_families(peer, with_peer, count)
    regrets = _regrets(REFERENCE, SIZES, count, with_peer)
    title = f"Regret of {peer} over that of `auto` ({count} samples a cell)"
    _print_ratios(title, REFERENCE, regrets)
    _print_other_methods(regrets[..., 0])
    title = "Further scenarios: regret of `empirical` over that of `auto`"
    _print_ratios(title, FURTHER, _regrets(FURTHER, SIZES, count))
    awkward = {name: (REFERENCE | FURTHER)[name] for name in ("two-subtypes", "three-humps")}
    sizes = [(n, n) for n in (50, 500, 5000, 50_000)]
    growing = _regrets(awkward, sizes, count // 2)
    print_table(
        "Mean regret as rows grow, where no simple model is true: `auto` (`empirical`)",
        ["scenario", *(f"{2 * n:,} rows" for n, _ in sizes)],
        (
            [name, *(f"{ours:.1e} ({other:.1e})" for ours, other in row)]
            for name, row in zip(awkward, growing, strict=True)
        ),
    )
