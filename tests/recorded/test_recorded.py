"""The numbers of a spread of analyses stay as they were recorded.

This guards a change that should move none of them. After one that is meant to, and that the other
tests accept, record them again with `python tests/recorded/test_recorded.py`.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import bayescut as bc

RECORD = Path(__file__).with_name("outputs.json")
METHODS = ["auto", "empirical", "window", "kde", "normal", "boxcox", "logistic", "bagged"]
AIMS = {
    "costs": {"criterion": "bayes", "cost_fn": 3, "prevalence": 0.2},
    "f1": {"criterion": "f1"},
    "floor": {"criterion": bc.Floor("sensitivity", 0.9)},
    "sure floor": {"criterion": bc.Floor("ppv", 0.5, confidence=0.9)},
    "two cuts": {"criterion": "mcc", "max_cuts": 2},
    "three cuts": {"max_cuts": 3},
    "lower": {"direction": "lower"},
}


def rows(name):
    rng = np.random.default_rng(len(name))
    y = np.arange({"small": 24, "large sample": 40_000}.get(name, 300)) % 3 == 0
    z = rng.normal(size=len(y))
    values = {
        "skewed": np.exp(z + 1.3 * y),
        "a score": np.rint(z + y).clip(-1, 3),
        "two-sided": z * (1 + 3 * y),
        "pure noise": z,
    }
    return values.get(name, z + 1.2 * y), y


def numbers(result):
    found = [*result.cuts, *np.ravel(result.intervals), result.p_value]
    for name in ("sensitivity", "specificity", "ppv", "auc"):
        metric = result.metrics[name]
        found += [metric.apparent, metric.validated, *(metric.interval or ())]
    return [str(result.rule), *found]


def cut(name, **options):
    return numbers(bc.cutpoint(*rows(name), n_resamples=60, **options))


def extras(name):
    x, y = rows(name)
    found = bc.cutpoint(x, y, by=np.arange(len(x)) % 2, grey_zone=0.9, n_resamples=60)
    swept = bc.sweep(found, cost_ratios=[0.5, 4], prevalences=[0.3])
    zone = found.grey_zone
    return [
        *(found.subgroups.p_value, str(zone.rule), zone.share, *zone.interval),
        *numbers(zone.rule_in),
        *map(str, swept.rules[0]),
        *numbers(bc.assess(1, x, y)),
    ]


def screen(digits, **options):
    rng, y = np.random.default_rng(0), np.arange(90) % 3 == 0
    X = (rng.normal(size=(90, 12)) + np.outer(y, np.linspace(-1, 1.2, 12))).round(digits)
    X[rng.random(X.shape) < 0.05 * (digits < 9)] = np.nan
    found = bc.screen(X, y, n_permutations=50, **options)
    names = ("feature", "cut", "youden", "auc", "p_value", "family_p_value")
    columns = [cell for name in names for cell in found.table[name].to_list()]
    return [*columns, found.winner.validated.youden]


def boundary(method):
    model = bc.esl_mixture(rng=0)
    fitted = bc.fit(*model.sample(40, rng=0), method=method)
    return [bc.risk(fitted, model).value, *fitted.predict_proba([[0, 0], [1, 0.5]])[:, 0]]


MARKERS = ["small", "skewed", "a score", "two-sided", "pure noise", "large sample"]
CASES = {
    **{f"{n}, {m}": partial(cut, n, method=m) for n in MARKERS for m in METHODS},
    **{
        f"{n}, {m}, {aim}": partial(cut, n, method=m, **options)
        for n in MARKERS[1:4]
        for m in ("auto", "empirical")
        for aim, options in AIMS.items()
    },
    **{f"{n}, further analyses": partial(extras, n) for n in MARKERS[1:3]},
    **{f"screen, {digits} digits": partial(screen, digits) for digits in (0, 9)},
    "screen, kde": partial(screen, 1, method="kde", direction="higher"),
    **{f"boundary, {m}": partial(boundary, m) for m in ("auto", "qda", "kde", "mixture")},
    # A large sample's resamples are such draws, and NumPy does not keep them between versions.
    "binomial draws": lambda: [np.random.default_rng(0).binomial(np.arange(50_000), 0.01).sum()],
}


def outputs(name):
    return [
        cell
        if isinstance(cell, str)
        else None
        if cell is None or cell != cell
        else float(f"{cell:.9g}")
        for cell in CASES[name]()
    ]


@pytest.mark.parametrize("name", [name for name in CASES if name != "binomial draws"])
def test_outputs_are_as_recorded(name):
    record = json.loads(RECORD.read_text())
    if name.startswith("large sample") and outputs("binomial draws") != record["binomial draws"]:
        pytest.skip("this NumPy draws other binomial counts from a seed than the recorded one")
    recorded = record[name]
    near = [
        pytest.approx(cell, 1e-5, 1e-9) if isinstance(cell, float) else cell for cell in recorded
    ]
    assert outputs(name) == near


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(outputs(name))}" for name in CASES]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
