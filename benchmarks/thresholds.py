"""A cost-sensitive threshold for a rare event, beside scikit-learn's TunedThresholdClassifierCV.

A missed fraud costs its amount, and a false alarm a fixed fee. Both tuners get the same model,
folds and costs.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn
from scipy.special import expit, logit, ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB

import bayescut as bc
from bayescut.sklearn import CutpointClassifier
from benchmarks.measure import print_table

FEE, PREVALENCE, FEATURES = 5, 0.001, 8


def payments(rows: int, seed: int, prevalence: float = PREVALENCE) -> tuple[Any, Any, Any]:
    """The features share a factor, which naive Bayes counts many times: its scores saturate."""
    rng = np.random.default_rng(seed)
    fraud = rng.random(rows) < prevalence
    X = rng.normal(3.5 * fraud)[:, None] + rng.normal(0, 0.7, (rows, FEATURES))
    return X, fraud.astype(int), rng.lognormal(4, 1, rows)


def cost(y: Any, called: Any, amount: Any) -> float:
    return float(amount[(y == 1) & (called == 0)].sum() + FEE * np.sum((y == 0) & (called == 1)))


def tuned(model: Any, X: Any, y: Any, amount: Any) -> list[Any]:
    """Our tuner and scikit-learn's, fitted."""
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = make_scorer(cost, greater_is_better=False).set_score_request(amount=True)
        return [
            CutpointClassifier(model, criterion="bayes", cost_fp=FEE).fit(X, y, cost_fn=amount),
            TunedThresholdClassifierCV(model, scoring=scorer).fit(X, y, amount=amount),
        ]


def costs(rows: int, samples: int) -> Iterator[list[object]]:
    """The expected cost of 1,000 new rows, from a million negatives and 100,000 positives."""
    negatives, positives = payments(10**6, 10**6, 0)[0], payments(10**5, 10**6 + 1, 1)[0]
    mean_amount = np.exp(4.5)

    def on_new_rows(tuner: Any) -> float:
        alarms, misses = tuner.predict(negatives).mean(), 1 - tuner.predict(positives).mean()
        return float(1000 * ((1 - PREVALENCE) * FEE * alarms + PREVALENCE * mean_amount * misses))

    for model in (LogisticRegression(), GaussianNB()):
        found = np.zeros((samples, 2))
        for seed in range(samples):
            found[seed] = [on_new_rows(own) for own in tuned(model, *payments(rows, seed))]
        saved = found[:, 1] - found[:, 0]
        saving = f"{saved.mean():+.2f} ± {saved.std(ddof=1) / samples**0.5:.2f}"
        means = [f"{mean:.2f}" for mean in found.mean(axis=0)]
        yield [type(model).__name__, rows, samples, *means, saving]


def coverage(samples: int) -> Iterator[list[object]]:
    """A saturating single-precision score on 50,000 rows, whose true rates are known at any cut."""
    rows, prevalence, shift = 50_000, 0.002, 3.0
    criteria: dict[str, Any] = {
        "f2": "f2",
        "alerts <= 100": bc.Ceiling("alerts", 100),
        "fpr <= 0.001": bc.Ceiling("fpr", 0.001),
        "precision >= 0.5": bc.Floor("precision", 0.5),
    }

    def truth(cut: float) -> dict[str, float]:
        z = logit(cut) / 8 + 2.5
        hits, alarms = prevalence * ndtr(shift - z), (1 - prevalence) * ndtr(-z)
        called = hits + alarms
        return {
            "recall": hits / prevalence,
            "precision": hits / called,
            "f2": 5 * hits / (4 * prevalence + called),
            "alerts": rows * called,
            "fpr": ndtr(-z),
        }

    def meets(floor: Any, cut: float) -> bool:
        return bool(floor.sign * (truth(cut)[floor.metric] - floor.value) >= 0)

    for name, criterion in criteria.items():
        found = []
        for seed in range(samples):
            rng = np.random.default_rng(seed)
            y = rng.random(rows) < prevalence
            score = expit(8 * (rng.normal(shift * y) - 2.5)).astype(np.float32)
            result = bc.cutpoint(score, y, criterion=criterion, direction="higher", n_resamples=100)
            limits = {own: result.metrics[own].interval for own in truth(0.5)}
            row = [
                limits[own][0] <= true <= limits[own][1] for own, true in truth(result.cut).items()
            ]
            if result.floors:
                sure = (
                    meets(criterion, result.confident.rule.cuts[0]) if result.confident else np.nan
                )
                row += [result.floors[0].chance, meets(criterion, result.cut), sure]
            found.append(row)
        shares = [f"{share:.2f}" for share in np.nanmean(found, axis=0)]
        yield [name, *shares, *["-"] * (8 - len(shares))]


def run(quick: bool) -> None:
    cases = [(50_000, 3)] if quick else [(100_000, 12), (1_000_000, 4)]
    print_table(
        "Cost of 1,000 new rows, with one in 1,000 a fraud",
        ["model", "rows", "samples", "ours", "theirs", "saved"],
        (row for case in cases for row in costs(*case)),
    )
    print_table(
        "Coverage of 95% intervals with 100 positives in 50,000 rows, and how often a bound holds",
        ["criterion", "recall", "precision", "F2", "alerts", "FPR", "stated chance", "met",
         "by the confident rule"],
        coverage(10 if quick else 150),
    )  # fmt: skip
