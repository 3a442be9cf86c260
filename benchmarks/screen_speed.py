"""Screening beside a loop over `roc_curve`, the cost of a block, and the threshold classifier."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_curve
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB

import bayescut as bc
from bayescut.sklearn import CutpointClassifier
from benchmarks.measure import command, peak_megabytes, print_table, process, seconds

KINDS = {
    "continuous": lambda X, rng: X,
    "two decimals": lambda X, rng: X.round(2),
    "genotypes (0, 1, 2)": lambda X, rng: np.digitize(X, [0, 1.3]).astype(float),
    "5% missing": lambda X, rng: np.where(rng.random(X.shape) < 0.05, np.nan, X),
}
LOOPED = 1000  # the loop is timed on so many features, and scaled to all

PEER_COMMAND = """
import sys, numpy as np, polars as pl
from sklearn.metrics import roc_curve
frame = (pl.read_csv if sys.argv[1].endswith("csv") else pl.read_parquet)(sys.argv[1])
y = frame["y"].to_numpy()
for x in frame.drop("y").to_numpy().T:
    false, true, _ = roc_curve(y, x)
    print(np.abs(true - false).max())
"""


def matrix(rows: int, features: int, kind: str = "continuous"):
    """One feature in a hundred is shifted by a quarter to half of a standard deviation."""
    rng = np.random.default_rng(rows)
    y, X = rng.random(rows) < 0.45, rng.normal(size=(rows, features))
    X[:, ::100] += np.outer(y, rng.uniform(0.25, 0.5, len(X.T[::100])))
    return KINDS[kind](X, rng), y


def loop(X, y):
    indexes = []
    for x in X.T:
        present = ~np.isnan(x)
        false, true, _ = roc_curve(y[present], x[present])
        indexes.append(np.abs(true - false).max())
    return np.array(indexes)


def beside_the_loop(rows: int, features: int, kind: str) -> list[object]:
    X, y = matrix(rows, features, kind)
    some = X[:, : min(LOOPED, 2_000_000 // rows)]
    found = bc.screen(X, y).columns
    indexes = dict(zip(found["feature"], found["youden"], strict=True))
    ours = [indexes[f"x{i + 1}"] for i in range(some.shape[1])]
    np.testing.assert_allclose(ours, loop(some, y), atol=1e-12)
    peer = seconds(lambda: loop(some, y), repeats=3) * features / some.shape[1]
    own = seconds(lambda: bc.screen(X, y))
    memory = peak_megabytes(lambda: bc.screen(X, y)) * 1e6 / X.nbytes
    return [rows, features, kind, peer, own, peer / own, memory]


def files(folder: Path, features: int) -> Iterator[list[object]]:
    X, y = matrix(500, features)
    frame = pl.DataFrame(X.round(4)).with_columns(y=pl.Series(y.astype(int)))
    for name, write in (("wide.csv", frame.write_csv), ("wide.parquet", frame.write_parquet)):
        write(folder / name)
        peer, _ = process("-c", PEER_COMMAND, folder / name, repeats=1)
        own, memory = command("screen", folder / name, "--y", "y", "--out", folder / "table.csv")
        yield [name, peer, own, peer / own, memory]


def block_costs(folder: Path) -> Iterator[list[object]]:
    """The time of a block of 4,000 features, and of a million features at that rate."""
    X, y = matrix(500, 4000)
    pl.DataFrame(X).with_columns(y=pl.Series(y)).write_parquet(folder / "block.parquet")
    jobs = {
        "in memory": partial(bc.screen, X, y),
        "from Parquet": partial(bc.screen, folder / "block.parquet", "y"),
        "with 1,000 permutations": partial(bc.screen, X, y, n_permutations=1000),
    }
    for method in ("kde", "auto"):
        jobs[f"method {method}"] = partial(bc.screen, X, y, method=method)
        jobs[f"method {method}, no validation"] = partial(bc.screen, X, y, method=method, n_folds=0)
    for name, job in jobs.items():
        cost = seconds(job, repeats=3)
        yield [name, cost, cost * 250]


def classifiers(samples: int) -> Iterator[list[object]]:
    """Balanced accuracy on 20,000 held-out rows, one in ten of them positive."""
    for model, rows in [(m, n) for m in (LogisticRegression(), GaussianNB()) for n in (200, 5000)]:
        tuners = CutpointClassifier(model), TunedThresholdClassifierCV(model)
        scores, times = np.zeros((2, 2, samples))
        for seed in range(samples):
            X, y = make_classification(rows + 20_000, 10, weights=[0.9], random_state=seed)
            for which, tuner in enumerate(tuners):
                start = time.process_time()
                tuner.fit(X[:rows], y[:rows])
                times[which, seed] = time.process_time() - start
                scores[which, seed] = balanced_accuracy_score(y[rows:], tuner.predict(X[rows:]))
        gain, (own, peer) = scores[0] - scores[1], np.median(times, axis=1)
        difference = f"{gain.mean():+.4f} ± {gain.std(ddof=1) / samples**0.5:.4f}"
        means = [f"{mean:.4f}" for mean in scores.mean(axis=1)]
        yield [type(model).__name__, rows, *means, difference, own, peer, peer / own]


def run(quick: bool) -> None:
    features = 4000 if quick else 20_000
    cases = [(500, features, kind) for kind in KINDS] + [(60, 50, "continuous")]
    if not quick:
        shapes = [(60, 20_000), (500, 200_000), (5000, 20_000), (1_000_000, 10)]
        cases += [(*shape, "continuous") for shape in shapes]
    print_table(
        "Screening, with p-values and validation, beside a loop over roc_curve",
        ["rows", "features", "values", "loop, s", "bayescut, s", "times faster", "memory / matrix"],
        (beside_the_loop(*case) for case in cases),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"bayescut screen on 500 rows of {features:,} features, beside a script with that loop",
            ["file", "script, s", "bayescut, s", "times faster", "MB"],
            files(Path(folder), features),
        )
        print_table(
            "The cost of a block of 4,000 features of 500 rows",
            ["work", "a block, s", "a million features at that rate, s"],
            block_costs(Path(folder)),
        )
    print_table(
        "CutpointClassifier beside TunedThresholdClassifierCV: balanced accuracy on new rows",
        ["model", "rows", "ours", "theirs", "gain", "ours, s", "theirs, s", "times faster"],
        classifiers(5 if quick else 40),
    )
