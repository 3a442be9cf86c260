"""The fastest other way to do each job: a package's function, or else a short script on one.

A peer's job has two parts. `once` gives the answer that ours must agree with. `tenth` is a tenth
of what it repeats, such as 100 resamples of 1,000 or one fold of ten, and its time is
multiplied by ten. Most peers do less than bayescut does: they find the observed optimum and its
percentile interval, with no validated figures and no test that allows for the search.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl
import sklearn
from scipy import integrate, stats
from scipy.special import logit
from sklearn.calibration import calibration_curve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import brier_score_loss, make_scorer, roc_curve
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_predict
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor

from benchmarks import r
from benchmarks.features.cohort import BAND_CUTS, HORIZON, RULE_CUT, feature_names
from benchmarks.fit_bayes_error import cover_hart
from benchmarks.measure import seconds
from benchmarks.thresholds import cost

Timed = tuple[float, Any]  # the seconds of the whole job, and its answer
Job = Callable[[pl.DataFrame], Any]
_RESAMPLES = 100
_BUDGET = 0.2  # seconds, after which a job is not run again


def warm_seconds(job: Job, table: pl.DataFrame) -> float:
    """Of a job that has run before, so that it loads nothing."""
    return seconds(partial(job, table), budget=_BUDGET, least=1)


@dataclass(frozen=True)
class InPython:
    name: str
    once: Job | None = None
    tenth: Job | None = None
    needs: str = "sklearn"

    @property
    def is_installed(self) -> bool:
        return find_spec(self.needs) is not None

    def timed(self, tables: Sequence[pl.DataFrame]) -> Iterator[Timed]:
        parts = (1, self.once), (10, self.tenth)
        for table in tables:
            answer = self.once and self.once(table)
            yield sum(times * warm_seconds(job, table) for times, job in parts if job), answer


@dataclass(frozen=True)
class InR:
    """Code that reads the data frame `d`. Neither R's start nor the `setup` is timed."""

    name: str
    packages: tuple[str, ...]
    once: str = "NULL"
    tenth: str = "NULL"
    setup: str = ""

    @property
    def is_installed(self) -> bool:
        return r.installed(*self.packages)

    def timed(self, tables: Sequence[pl.DataFrame]) -> Iterator[Timed]:
        named = {f"table{i}": table for i, table in enumerate(tables)}
        code = f"""
            {"; ".join(f"library({name})" for name in self.packages)}
            {self.setup}
            resampled <- function(job, d)
              replicate({_RESAMPLES}, job(d[sample(nrow(d), replace = TRUE), ]))
            lapply(list({", ".join(named)}), function(d) {{
              features <- grep("^f[0-9]+$", names(d), value = TRUE)
              some <- head(features, length(features) / 10)
              once <- function() {{ {self.once} }}
              tenth <- function() {{ {self.tenth} }}
              answer <- once()
              list(seconds(once, {_BUDGET}, 1) + 10 * seconds(tenth, {_BUDGET}, 1), answer)
            }})"""
        return map(tuple, r.run_r(code, **named))


Peer = InPython | InR


def _columns(table: pl.DataFrame, *names: str) -> list[np.ndarray]:
    return [table[name].to_numpy() for name in names]


def _features(table: pl.DataFrame) -> np.ndarray:
    return table.select(feature_names(table)).to_numpy()


def _resampled(job: Callable[..., Any], *names: str) -> Job:
    """A job on these columns, repeated on resamples of the rows."""

    def tenth(table: pl.DataFrame) -> list[Any]:
        rng, columns = np.random.default_rng(0), _columns(table, *names)
        draws = rng.integers(len(table), size=(_RESAMPLES, len(table)))
        return [job(*(own[rows] for own in columns)) for rows in draws]

    return tenth


def _bootstrapped(name: str, job: Callable[..., Any], *names: str) -> InPython:
    return InPython(name, lambda table: job(*_columns(table, *names)), _resampled(job, *names))


# Two classes

_PROC = """
curve <- function(y, x, ...) roc(y, x, direction = "<", quiet = TRUE, ...)
youden <- function(found) max(found$sensitivities + found$specificities - 1)
interval <- function(found) ci.coords(
  found, "best", ret = "threshold", best.policy = "random", boot.n = 100, progress = "none")
"""


def _proc(name: str, once: str, tenth: str = "NULL") -> InR:
    return InR(name, ("pROC",), once, tenth, _PROC)


def _youden(x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    false_alarms, hits, _ = roc_curve(y, x, sample_weight=weights, drop_intermediate=False)
    return (hits - false_alarms).max()


def _resampled_clusters(table: pl.DataFrame) -> list[float]:
    x, y, patient = _columns(table, "marker", "ill", "patient")
    count = patient.max() + 1
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    return [_youden(x, y, drawn[patient]) for drawn in draws]


def _least_cost(x: np.ndarray, y: np.ndarray, of_a_miss: np.ndarray) -> float:
    costs = np.where(y, of_a_miss, 1)
    false_alarms, hits, _ = roc_curve(y, x, sample_weight=costs, drop_intermediate=False)
    return np.min(false_alarms * (costs @ (1 - y)) + (1 - hits) * (costs @ y)) / len(y)


PLAIN = _proc("pROC", "youden(curve(d$ill, d$marker))", "interval(curve(d$ill, d$marker))")
_EXPANDED = "curve(rep(d$ill, d$count), rep(d$marker, d$count))"
COUNTS = _proc("pROC, on repeated rows", f"youden({_EXPANDED})", f"interval({_EXPANDED})")
WEIGHTS = _bootstrapped("script: roc_curve", _youden, "marker", "ill", "weight")
CLUSTERS = InPython(
    "script: roc_curve", lambda t: _youden(*_columns(t, "marker", "ill")), _resampled_clusters
)
COSTS = _bootstrapped("script: roc_curve", _least_cost, "marker", "ill", "cost")

# Other outcomes

RISK_GROUPS = InR(
    "maxstat and coxph",
    ("survival", "maxstat"),
    'search(d, pmethod = "none")$estimate[[1]]',
    """cut <- search(d, pmethod = "condMC", B = 999)$estimate
    resampled(function(d) coxph(Surv(months, died) ~ I(marker > cut), d), d)""",
    """search <- function(d, ...)
      maxstat.test(Surv(months, died) ~ marker, d, smethod = "LogRank", ...)""",
)
_AT_HORIZON = f"""
censoring_weights <- function(d) {{
  followed <- survfit(Surv(months, 1 - died) ~ 1, d, se.fit = FALSE)
  chance <- c(1, followed$surv)[findInterval(pmin(d$months, {HORIZON}), followed$time) + 1]
  cbind(d$months > {HORIZON}, d$died & d$months <= {HORIZON}) / chance
}}
youden <- function(x, weights) {{
  at <- rowsum(weights, x)
  max(abs(cumsum(at[, 1]) / sum(at[, 1]) - cumsum(at[, 2]) / sum(at[, 2])))
}}
whole <- function(d) youden(d$marker, censoring_weights(d))
"""
AT_HORIZON = InR("script: survfit", ("survival",), "whole(d)", "resampled(whole, d)", _AT_HORIZON)


def adjacent_pairs(count: int) -> InR:
    each = f"lapply(1:{count - 1}, function(k) curve(d$stage{count}, d$marker, levels = k - 1:0))"
    return _proc("pROC, on each pair", f"sapply({each}, auc)", f"lapply({each}, interval)")


def _stump(x: np.ndarray, y: np.ndarray) -> int:
    """How many rows lie below the least-squares cut."""
    tree = DecisionTreeRegressor(max_depth=1, min_samples_leaf=0.1).fit(x[:, None], y)
    return tree.tree_.n_node_samples[1]


STUMP = _bootstrapped("script: DecisionTreeRegressor", _stump, "marker", "score")


def interaction(outcome: str, fit: str) -> InR:
    """Where the two arms' lines cross. This is another estimand, so no answer is checked."""
    setup = f"""crossing <- function(d) {{
      fitted <- {fit}(cbind(1, d$marker, d$treated, d$marker * d$treated), d${outcome})
      -fitted$coefficients[3] / fitted$coefficients[4]
    }}
    logistic <- function(X, y) glm.fit(X, y, family = binomial())"""
    name = "script: glm.fit" if fit == "logistic" else f"script: {fit}"
    return InR(name, ("stats",), "crossing(d)", "resampled(crossing, d)", setup)


# Several markers, and planning

_PAIR = "a <- curve(d$ill, d$marker); b <- curve(d$ill, d$rival)"
ROC_TEST = _proc(
    "pROC's roc.test",
    f"{_PAIR}; a$auc[1] - b$auc[1]",
    f'{_PAIR}; roc.test(a, b, method = "bootstrap", boot.n = 100, progress = "none")',
)


def _ridge(table: pl.DataFrame, kept: int) -> np.ndarray:
    """Tune and fit on so many tenths of the rows, and score them all."""
    X, y = scale(np.log(_features(table))), table["ill"].to_numpy()
    rows = np.arange(len(y)) % 10 < kept
    return LogisticRegressionCV(scoring="neg_log_loss").fit(X[rows], y[rows]).decision_function(X)


NESTED = InPython(
    "LogisticRegressionCV, in ten folds", partial(_ridge, kept=10), partial(_ridge, kept=9)
)
POWER = _proc("pROC's power.roc.test", "power.roc.test(auc = 0.7, power = 0.8)$ncases")

# What a paper gives beside its cut


def _every_cut(table: pl.DataFrame) -> np.ndarray:
    """The score intervals of four proportions. The answer is the set of sensitivities."""
    from statsmodels.stats.proportion import proportion_confint

    x, y = _columns(table, "marker", "ill")
    false_alarms, hits, _ = (own[1:-1] for own in roc_curve(y, x, drop_intermediate=False))
    tp, fp = hits * y.sum(), false_alarms * (1 - y).sum()
    fn, tn = y.sum() - tp, (1 - y).sum() - fp
    for right, wrong in ((tp, fn), (tn, fp), (tp, fp), (tn, fn)):
        proportion_confint(right, right + wrong, method="wilson")
    return hits[::-1]


def _likelihood_ratios(table: pl.DataFrame) -> list[float]:
    x, y = _columns(table, "marker", "ill")
    well, ill = (np.histogram(x[y == code], [0, *BAND_CUTS, np.inf])[0] for code in (0, 1))
    ratios = []
    for positives, negatives in zip(ill, well, strict=True):
        ratio = stats.contingency.relative_risk(positives, ill.sum(), negatives, well.sum())
        ratio.confidence_interval()
        stats.binomtest(positives, positives + negatives).proportion_ci()
        ratios.append(ratio.relative_risk)
    return ratios


def _held_out_risks(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    x, y = _columns(table, "marker", "ill")
    risks = cross_val_predict(LogisticRegression(), x[:, None], y, cv=10, method="predict_proba")
    return y, risks[:, 1]


def _net_benefit(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    (y, risks), thresholds = _held_out_risks(table), np.arange(1, 100)[:, None] / 100
    gains = (risks >= thresholds) * np.where(y, 1, -thresholds / (1 - thresholds))
    return gains.mean(axis=1), stats.sem(gains, axis=1)


def _calibration(table: pl.DataFrame) -> tuple[Any, ...]:
    y, risks = _held_out_risks(table)
    slope = LogisticRegression(C=np.inf).fit(logit(risks.clip(1e-9, 1 - 1e-9))[:, None], y).coef_
    groups = calibration_curve(y, risks, n_bins=10, strategy="quantile")
    return groups, slope, brier_score_loss(y, risks)


EVERY_CUT = InPython("script: roc_curve, statsmodels", _every_cut, needs="statsmodels")
BANDS = InPython("script: SciPy", _likelihood_ratios)
NET_BENEFIT = InPython("script: cross_val_predict", _net_benefit)
CALIBRATION = InPython("script: cross_val_predict", _calibration)
VALIDATION = _proc(
    "script: binom.test, pROC",
    f"""cells <- table(d$marker >= {RULE_CUT}, d$ill); ci.auc(curve(d$ill, d$marker))
    fisher.test(cells); binom.test(cells[1, 1], sum(cells[, 1]))
    for (k in 1:2) binom.test(cells[k, k], sum(cells[k, ]))
    binom.test(cells[2, 2], sum(cells[, 2]))$conf.int[1:2]""",
)

# Screens: a loop over the features, with a cut for each and, but at a horizon, a p-value


def _maxstat_loop(outcome: str, scores: str) -> InR:
    setup = f"""one <- function(name, d) maxstat.test(
      {outcome} ~ x, cbind(d[!grepl("^f", names(d))], x = d[[name]]), smethod = "{scores}",
      pmethod = "Lau92")$estimate[[1]]"""
    loop = "lapply(some, one, d)"
    return InR("maxstat, in a loop", ("survival", "maxstat"), 'one("f1", d)', loop, setup)


def _each_feature(job: Callable[..., Any], *names: str) -> Job:
    def tenth(table: pl.DataFrame) -> list[Any]:
        features, columns = feature_names(table), _columns(table, *names)
        return [job(x, *columns) for x in _columns(table, *features[: len(features) // 10])]

    return tenth


def _stages(x: np.ndarray, stage: np.ndarray) -> tuple[Any, ...]:
    pairs = (np.isin(stage, [k - 1, k]) for k in (1, 2))
    cuts = [_youden(x[rows], stage[rows] == k) for k, rows in enumerate(pairs, 1)]
    return cuts, stats.spearmanr(x, stage).pvalue


SCREEN_OF_TIMES = _maxstat_loop("Surv(months, died)", "LogRank")
SCREEN_OF_SCORES = _maxstat_loop("score", "Data")
SCREEN_AT_HORIZON = InR(
    "script: survfit",
    ("survival",),
    "youden(d$f1, censoring_weights(d))",
    "lapply(d[some], youden, censoring_weights(d))",
    _AT_HORIZON,
)
SCREEN_OF_STAGES = InPython("script: roc_curve, spearmanr", tenth=_each_feature(_stages, "stage3"))
SCREEN_OF_TRIALS = InR(
    "script: lm",
    ("stats",),
    tenth="lapply(d[some], function(x) coef(summary(lm(d$relief ~ x * d$treated))))",
)

# True models and classifiers

SKEWED = {"well": stats.gamma(4), "ill": stats.lognorm(0.4, scale=7)}


def _overlap(_: pl.DataFrame) -> float:
    well, ill = SKEWED.values()
    return integrate.quad(lambda x: min(well.pdf(x), ill.pdf(x)) / 2, 0, np.inf, limit=200)[0]


def _learning(table: pl.DataFrame) -> np.ndarray:
    """Twenty fits at each of three sizes, judged on enough new rows for an error of 0.005."""
    rng = np.random.default_rng(0)

    def draw(rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = [own.rvs(rows // 2, random_state=rng) for own in SKEWED.values()]
        return np.concatenate(x)[:, None], np.repeat([0, 1], rows // 2)

    new, sizes = draw(50_000), np.repeat(learning_sizes(table), 20)
    return 1 - np.array([LinearDiscriminantAnalysis().fit(*draw(n)).score(*new) for n in sizes])


def learning_sizes(table: pl.DataFrame) -> list[int]:
    return [len(table) // 4, len(table) // 2, len(table)]


def log_markers(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return np.log(table.select("marker", "rival").to_numpy()), table["ill"].to_numpy()


def _recall_under_ceiling(y: np.ndarray, called: np.ndarray) -> float:
    return called[y == 1].mean() if called[y == 0].mean() <= 0.1 else 0


def _tuned_to_ceiling(table: pl.DataFrame) -> Any:
    scoring = make_scorer(_recall_under_ceiling)
    return TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring).fit(
        *log_markers(table)
    )


def _tuned_to_costs(table: pl.DataFrame) -> Any:
    with sklearn.config_context(enable_metadata_routing=True):
        scoring = make_scorer(cost, greater_is_better=False).set_score_request(amount=True)
        tuner = TunedThresholdClassifierCV(LogisticRegression(), scoring=scoring)
        return tuner.fit(*log_markers(table), amount=table["cost"].to_numpy())


OVERLAP = InPython("SciPy's quad", _overlap)
COVER_HART = InPython("script: Cover-Hart bounds", lambda table: cover_hart(*log_markers(table)))
LEARNING = InPython("script: scikit-learn", _learning)
TUNED_TO_CEILING = InPython("TunedThresholdClassifierCV", _tuned_to_ceiling)
TUNED_TO_COSTS = InPython("TunedThresholdClassifierCV", _tuned_to_costs)
