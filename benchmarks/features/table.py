"""A row for each feature: its call, its command line, its peer and its goals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import bayescut as bc
from bayescut.sklearn import CutpointClassifier
from benchmarks.features import peers
from benchmarks.features.cohort import BAND_CUTS, HORIZON, RULE_CUT, feature_names
from benchmarks.features.peers import Job, Peer
from benchmarks.thresholds import FEE

RULE = bc.Rule((RULE_CUT,), False, feature="marker", positive=1, negative=0)
_SCREENED = 500


@dataclass(frozen=True)
class Feature:
    """One job, as each interface is asked for it.

    Attributes
    ----------
    call
        From the cohort to a result, which is then printed.
    line, question
        The command line, where FILE is the cohort's columns that it names and RULE a saved rule;
        and the app's question, whose controls are the line's flags. A variant of another feature
        may have none, to keep the suite short.
    answer
        Our figure for the peer's answer. It is None where their estimands differ.
    features
        How many further features the cohort has.
    has_rows, has_million, peer_has_million
        Whether it reads a cohort at all; whether it is timed on a million rows, and its peer too.
    times_plain, times_faster, most_seconds
        The goals on 500 rows: at most so many times the plain call's time, at least so many times
        as fast as the peer, and at most so many seconds.
    """

    call: Job
    line: str = ""
    question: str = ""
    peer: Peer | None = None
    answer: Job | None = None
    features: int = 0
    has_rows: bool = True
    has_million: bool = True
    peer_has_million: bool = False
    times_plain: float | None = None
    times_faster: float = 2
    most_seconds: float | None = None


def _cut(y: Any, **options: Any) -> Job:
    return lambda table: bc.cutpoint("marker", y, data=table, **options)


def _observed(read: Callable[[Any], Any], y: Any, **options: Any) -> Job:
    """A figure of the observed optimum, which is what the peers find."""
    find = _cut(y, method="empirical", n_resamples=0, **options)
    return lambda table: read(find(table))


def _youden(y: Any = "ill", **options: Any) -> Job:
    return _observed(lambda found: found.table.youden, y, direction="higher", **options)


_CUT, _ILL = "cut FILE --x marker", "--y ill --positive 1"
_TIMES, _TRIAL = "--time months --y died --positive 1", "--arm treated --treated 1"
_SURVIVAL, _AT_HORIZON = (bc.Survival("months", "died", horizon=own) for own in (None, HORIZON))
_RELIEF = bc.Benefit(bc.Continuous("relief"), "treated", treated=1)
_OF_RELIEF = f"--y relief --continuous --better higher {_TRIAL}"


def _design(option: str, column: str, peer: Peer) -> Feature:
    line, given = f"{_CUT} {_ILL} --{option} {column}", {option: column}
    return Feature(_cut("ill", **given), line, "diagnosis", peer, _youden(**given), times_plain=2)


def _stages(count: int) -> tuple[bc.Ordered, str]:
    order = " ".join(f"--order {stage}" for stage in range(count))
    return bc.Ordered(f"stage{count}", range(count)), f"--y stage{count} {order}"


def _ordered(count: int, **goals: Any) -> Feature:
    y, flags = _stages(count)
    aucs = _observed(lambda found: [pair.auc for pair in found.neighbours], y, direction="higher")
    return Feature(_cut(y), f"{_CUT} {flags}", "stages", peers.adjacent_pairs(count), aucs, **goals)


def _benefit(y: bc.Benefit, flags: str, peer: Peer | None = None, **options: Any) -> Feature:
    return Feature(_cut(y), f"{_CUT} {flags}", "benefit", peer, times_plain=3, **options)


def _screen(y: Any, flags: str, peer: Peer, compared: str = "") -> Feature:
    """What is `compared` is the first feature's Youden index, or the value just below its cut."""

    def call(table: pl.DataFrame, **options: Any) -> Any:
        return bc.screen(feature_names(table), y, data=table, **options)

    def answer(table: pl.DataFrame) -> float:
        found, x = call(table, n_folds=0).columns, table["f1"]
        own = found[compared][list(found["feature"]).index("f1")]
        return x.filter(x < own).max() if compared == "cut" else own

    line, checked = f"screen FILE {flags}", answer if compared else None
    return Feature(call, line, "screen", peer, checked, _SCREENED, has_million=False)


def _panel(markers: int, **options: Any) -> Feature:
    def call(table: pl.DataFrame) -> Any:
        return bc.panel(feature_names(table), "ill", data=table)

    return Feature(call, f"panel FILE {_ILL}", "panel", peers.NESTED, features=markers, **options)


def _plan(flags: str, peer: Peer | None = None, **aim: float) -> Feature:
    line = f"sample-size {flags}"
    return Feature(
        lambda _: bc.sample_size(**aim), line, "plan", peer, has_rows=False, most_seconds=1
    )


def _of_a_paper(call: Job, flags: str, peer: Peer, answer: Job | None = None) -> Feature:
    return Feature(call, f"{_CUT} {_ILL} {flags}", "diagnosis", peer, answer, most_seconds=1)


def _markers(table: pl.DataFrame, **options: Any) -> Any:
    return bc.compare_markers(["marker", "rival"], "ill", data=table, **options)


def _bands(table: pl.DataFrame) -> Any:
    return bc.assess(BAND_CUTS, "marker", "ill", data=table, bands=True)


def _validated(table: pl.DataFrame) -> Any:
    return bc.apply(RULE, table, y="ill")


def _classifier(table: pl.DataFrame, criterion: Any, cost_fp: float = 1, **costs: Any) -> Any:
    tuner = CutpointClassifier(LogisticRegression(), criterion=criterion, cost_fp=cost_fp)
    return tuner.fit(*peers.log_markers(table), **costs).metrics_


def _bayes_error(_: pl.DataFrame) -> Any:
    return bc.bayes_error(bc.Distributions(peers.SKEWED))


_thresholds = _observed(lambda found: found.thresholds(), "ill")
_BY_ROW = {"criterion": "bayes", "cost_fn": "cost"}
PLAIN = Feature(_cut("ill"), f"{_CUT} {_ILL}", "diagnosis", peers.PLAIN, _youden())

FEATURES = {
    "plain": PLAIN,
    "counts": _design("counts", "count", peers.COUNTS),
    "weights": _design("weights", "weight", peers.WEIGHTS),
    "clusters": _design("cluster", "patient", peers.CLUSTERS),
    "costs": Feature(
        _cut("ill", **_BY_ROW),
        f"{_CUT} {_ILL} --criterion bayes --cost-fn cost",
        "diagnosis",
        peers.COSTS,
        _observed(lambda found: found.metrics["cost"].apparent, "ill", **_BY_ROW),
        times_plain=2,
    ),
    "risk-groups": Feature(
        _cut(_SURVIVAL),
        f"{_CUT} {_TIMES}",
        "survival",
        peers.RISK_GROUPS,
        _observed(lambda found: found.optima[0][0], _SURVIVAL),
        times_faster=10,
    ),
    "risk-groups-3": Feature(_cut(_SURVIVAL, n_groups=3), has_million=False),
    "horizon": Feature(
        _cut(_AT_HORIZON),
        f"{_CUT} {_TIMES} --horizon {HORIZON}",
        "survival",
        peers.AT_HORIZON,
        _youden(_AT_HORIZON),
    ),
    "ordered": _ordered(3, times_plain=3),
    "ordered-5": replace(_ordered(5), line="", has_million=False),
    "ordered-10": _ordered(10),
    "continuous": Feature(
        _cut(bc.Continuous("score")),
        f"{_CUT} --y score --continuous",
        "measured",
        peers.STUMP,
        _observed(lambda found: np.sum(found.marker.values < found.cut), bc.Continuous("score")),
        times_plain=3,
    ),
    "benefit": _benefit(
        bc.Benefit("responded", "treated", treated=1),
        f"--y responded --positive 1 {_TRIAL}",
        peers.interaction("responded", "logistic"),
    ),
    "benefit-measured": _benefit(
        _RELIEF, _OF_RELIEF, peers.interaction("relief", "lm.fit"), has_million=False
    ),
    "benefit-horizon": _benefit(
        bc.Benefit(_AT_HORIZON, "treated", treated=1), f"{_TIMES} --horizon {HORIZON} {_TRIAL}"
    ),
    "markers": Feature(
        _markers,
        f"markers FILE --x marker --x rival {_ILL}",
        "markers",
        peers.ROC_TEST,
        lambda table: _markers(table, n_resamples=0).difference("marker", "rival")["auc"].estimate,
        most_seconds=1,
    ),
    "panel": _panel(10, most_seconds=1),
    "plan": _plan("--auc 0.7 --floor 0.5", peers.POWER, auc=0.7, floor=0.5),
    "plan-loss": _plan("--auc 0.8 --loss 0.005", auc=0.8, loss=0.005),
    "plan-pilot": Feature(
        lambda table: bc.sample_size("marker", "ill", data=table, measure="sensitivity", width=0.1),
        f"sample-size FILE --x marker {_ILL} --measure sensitivity --width 0.1",
        "plan",
        has_million=False,
        most_seconds=1,
    ),
    "thresholds": Feature(
        _thresholds,
        f"{_CUT} {_ILL} --method empirical --resamples 0 --table OUT",
        peer=peers.EVERY_CUT,
        answer=lambda table: _thresholds(table)["sensitivity"],
        most_seconds=1,
    ),
    "bands": _of_a_paper(
        _bands,
        " ".join(f"--at {cut}" for cut in BAND_CUTS) + " --bands",
        peers.BANDS,
        lambda table: [band.likelihood_ratio for band in _bands(table).bands],
    ),
    "decision-curve": _of_a_paper(
        lambda table: _cut("ill", n_resamples=0)(table).decision_curve(),
        "--resamples 0 --decision-curve",
        peers.NET_BENEFIT,
    ),
    "calibration": _of_a_paper(
        lambda table: _cut("ill", n_resamples=0)(table).calibration(),
        "--resamples 0 --calibration",
        peers.CALIBRATION,
    ),
    "validation": Feature(
        _validated,
        "apply RULE FILE --x marker --y ill",
        "validate",
        peers.VALIDATION,
        lambda table: _validated(table).validation.metrics["sensitivity"].interval,
        most_seconds=1,
    ),
    "screen-survival": _screen(_SURVIVAL, _TIMES, peers.SCREEN_OF_TIMES, "cut"),
    "screen-horizon": _screen(
        _AT_HORIZON,
        f"{_TIMES} --horizon {HORIZON}",
        peers.SCREEN_AT_HORIZON,
        "youden",
    ),
    "screen-ordered": _screen(*_stages(3), peers.SCREEN_OF_STAGES),
    "screen-continuous": _screen(
        bc.Continuous("score"),
        "--y score --continuous",
        peers.SCREEN_OF_SCORES,
        "cut",
    ),
    "screen-benefit": _screen(_RELIEF, _OF_RELIEF, peers.SCREEN_OF_TRIALS),
    "bayes-error": Feature(
        _bayes_error,
        peer=peers.OVERLAP,
        answer=lambda table: _bayes_error(table).value,
        has_rows=False,
    ),
    "bayes-error-estimate": Feature(
        lambda table: bc.estimate_bayes_error(*peers.log_markers(table)),
        peer=peers.COVER_HART,
        has_million=False,
    ),
    "learning-curve": Feature(
        lambda table: bc.learning_curve(
            "lda", bc.Distributions(peers.SKEWED), sizes=peers.learning_sizes(table)
        ),
        peer=peers.LEARNING,
        has_million=False,
    ),
    "classifier-ceiling": Feature(
        lambda table: _classifier(table, bc.Ceiling("fpr", 0.1)),
        peer=peers.TUNED_TO_CEILING,
        has_million=False,
    ),
    "classifier-costs": Feature(
        lambda table: _classifier(table, "bayes", FEE, cost_fn=table["cost"].to_numpy()),
        peer=peers.TUNED_TO_COSTS,
        peer_has_million=True,
    ),
}
