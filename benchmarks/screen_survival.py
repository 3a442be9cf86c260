"""A screen for a time to an event: its speed beside survminer, its errors and its winner."""

import time
from collections.abc import Callable, Iterator

import numpy as np

import bayescut as bc
from benchmarks.measure import peak_megabytes, print_table
from benchmarks.r import installed, run_r

LOOPED = 1000  # surv_cutpoint is timed on so many features, and scaled to all
PEER = """
job <- function() survminer::surv_cutpoint(
  rows, "time", "status", setdiff(names(rows), c("time", "status")), progressbar = FALSE)
found <- job()$cutpoint
list(seconds = min(replicate(2, sum(system.time(job())[1:2]))),
     cut = found$cutpoint, statistic = found$statistic)
"""
KINDS: dict[str, Callable] = {
    "continuous": lambda X, rng: X,
    "two decimals": lambda X, rng: X.round(2),
    "a third zeros": lambda X, rng: X.clip(-0.43),
    "genotypes (0, 1, 2)": lambda X, rng: np.digitize(X, [0, 1.1]).astype(float),
    "5% missing": lambda X, rng: np.where(rng.random(X.shape) < 0.05, np.nan, X),
}


def follow(rng: np.random.Generator, log_hazard: np.ndarray, until=3.0) -> bc.Survival:
    event, lost = rng.exponential(np.exp(-log_hazard)), rng.uniform(0, until, len(log_hazard))
    return bc.Survival(np.minimum(event, lost), event <= lost)


def processor_seconds(job: Callable[[], object], repeats: int = 4) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def beside_survminer(features: int, kind: str, in_days: bool) -> list[object]:
    """The features are noise, which leaves the winner's validation the most to do."""
    rng = np.random.default_rng(0)
    X, y = KINDS[kind](rng.normal(size=(500, features)), rng), follow(rng, np.zeros(500))
    y = bc.Survival(np.ceil(365 * y.time), y.status) if in_days else y
    own = processor_seconds(lambda: bc.screen(X, y))
    memory = peak_megabytes(lambda: bc.screen(X, y)) * 1e6 / X.nbytes
    row = [kind, "whole days" if in_days else "untied"]
    if not installed("survminer"):
        return [*row, "-", own, "-", memory, "-"]
    some = {f"x{i + 1}": [None if v != v else v for v in x] for i, x in enumerate(X.T[:LOOPED])}
    peer = run_r(PEER, rows=some | {"time": y.time, "status": y.status.astype(int)})
    found = bc.screen(X[:, :LOOPED], y, n_folds=0).columns
    order = np.argsort([int(name[1:]) for name in found["feature"]])
    agrees = np.isclose(found["statistic"][order], peer["statistic"], rtol=1e-9)
    seconds = peer["seconds"] * features / LOOPED
    return [*row, seconds, own, seconds / own, memory, f"{agrees.mean():.1%}"]


def _nulls(
    rng: np.random.Generator, features: int
) -> Iterator[tuple[str, np.ndarray, object, dict]]:
    """Features that tell nothing about the event."""

    def noise(rows: int) -> np.ndarray:
        return rng.normal(size=(rows, features))

    y = follow(rng, np.zeros(200))
    for kind, make in KINDS.items():
        yield f"200 rows, {kind}", make(noise(200), rng), y, {}
    yield "40 rows", noise(40), follow(rng, np.zeros(40)), {}
    yield "300 rows, about 15 events", noise(300), follow(rng, np.zeros(300), 0.1), {}
    yield "200 rows, 4 distinct times", noise(200), bc.Survival(y.time // 0.6, y.status), {}
    batch = np.arange(200) % 2
    uneven = follow(rng, np.zeros(200), np.where(batch, 0.6, 5))
    yield "a batch followed less long", noise(200) + 2 * batch[:, None], uneven, {}
    entry = y.time * rng.uniform(-1, 1, 200).clip(0)
    yield "delayed entry", noise(200), bc.Survival(y.time, y.status, entry=entry), {}
    yield "weights", noise(200), y, {"weights": 10 ** rng.random(200)}
    pairs = follow(rng, rng.normal(size=100).repeat(2))
    paired = noise(100).repeat(2, axis=0) + noise(200) / 2
    yield "100 pairs", paired, pairs, {"cluster": np.arange(200) // 2}
    yield "at a horizon", noise(200), bc.Survival(y.time, y.status, horizon=1.5), {}


def levels(cohorts: int) -> Iterator[list[object]]:
    found: dict[str, list[np.ndarray]] = {}
    for seed in range(cohorts):
        for name, X, y, columns in _nulls(np.random.default_rng(seed), 5000):
            found.setdefault(name, []).append(bc.screen(X, y, n_folds=0, **columns).columns)
    for name, tables in found.items():
        p = np.concatenate([table["p_value"] for table in tables])
        alarms = np.mean([table["discovery"].any() for table in tables])
        yield [name, *(f"{np.mean(p <= a) / a:.2f}" for a in (0.05, 1e-3, 1e-4)), f"{alarms:.2f}"]


def _screened(rows: int, features: int, effect: float, seed: int) -> list[float]:
    """A tenth of the features have a correlation of 0.6 with the log hazard."""
    rng, real = np.random.default_rng([rows, seed]), features // 10

    def draw(count: int, width: int):
        risk, X = rng.normal(size=count), rng.normal(size=(count, width))
        X[:, :real] = 0.6 * risk[:, None] + 0.8 * X[:, :real]
        return X, follow(rng, effect * risk)

    found = bc.screen(*draw(rows, features), rng=seed)
    is_real = [int(name[1:]) <= real and effect > 0 for name in found.columns["feature"]]
    hits, winner, truth = np.sum(is_real & found.columns["discovery"]), found.winner, 1.0
    if is_real[0]:
        X, y = draw(20_000, 1)
        truth = bc.assess(winner.rule, X[:, 0], y).metrics["hazard_ratio"].apparent
    low, high = winner.validated.intervals["hazard_ratio"]
    errors = np.log([winner.hazard_ratio / truth, winner.validated.hazard_ratio / truth])
    false = 1 - hits / len(found.discoveries) if found.discoveries else 0
    return [false, hits / real, *errors, low <= truth <= high]


def winners(count: int) -> Iterator[list[object]]:
    for case in (
        (100, 300, 0.0),
        (300, 300, 0.0),
        (100, 300, 0.7),
        (300, 300, 0.4),
        (300, 10, 0.7),
    ):
        found = np.mean([_screened(*case, seed) for seed in range(count)], axis=0)
        yield [*case, *(f"{value:.3f}" for value in found)]


def speed(features: int) -> None:
    cases = [("continuous", False), *((kind, True) for kind in KINDS)]
    print_table(
        f"Processor seconds to screen {features:,} features of 500 rows, beside surv_cutpoint",
        ["values", "times", "survminer, s", "bayescut, s", "times faster", "memory / matrix",
         "same statistic"],
        (beside_survminer(features, *case) for case in cases),
    )  # fmt: skip


def errors(cohorts: int) -> None:
    print_table(
        f"The share of noise features under a level, over that level ({cohorts} screens of 5,000)",
        ["rows", "0.05", "0.001", "0.0001", "screens with a discovery"],
        levels(cohorts),
    )


def validation(count: int) -> None:
    print_table(
        f"False discoveries, and the winner's log hazard ratio ({count} screens)",
        ["rows", "features", "effect", "false discovery rate", "power", "bias, apparent",
         "bias, validated", "coverage"],
        winners(count),
    )  # fmt: skip


def run(quick: bool) -> None:
    speed(2000 if quick else 20_000)
    errors(2 if quick else 40)
    validation(10 if quick else 400)
