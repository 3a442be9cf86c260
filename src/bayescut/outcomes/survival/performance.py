"""The metrics of risk groups, with the sentences that say how they were found."""

from collections.abc import Iterator

from bayescut.core.summary import Statement
from bayescut.engine.records import Performance
from bayescut.engine.scored import BETWEEN, HIGH, Optimism
from bayescut.outcomes.survival.effects import UNKNOWN, Grouping


def risk_performance(
    grouping: Grouping, optimism: Optimism | None, stated: bool, confidence_level: float
) -> Performance:
    """The adjusted ratio has the optimism of the plain one, as the same luck is in both."""
    ratios = {"hazard_ratio": (grouping.high, HIGH)}
    if BETWEEN in grouping.present:
        ratios["intermediate_hazard_ratio"] = grouping.between, BETWEEN
    if grouping.study.marker.covariates:
        ratios["adjusted_hazard_ratio"] = grouping.adjusted, HIGH
    metrics = {
        name: own.metric(optimism(call) if optimism else None, confidence_level, stated)
        for name, (own, call) in ratios.items()
    }
    if len(grouping.present) < 2:
        return Performance(metrics | {"concordance": UNKNOWN}, {"apparent": "Estimate"}, "", ())
    metrics["concordance"] = grouping.concordance(metrics["hazard_ratio"], confidence_level, stated)
    methods = [
        *_estimation(grouping),
        *(_validation(optimism, confidence_level) if optimism and grouping.high.fit else ()),
    ]
    if not (stated or optimism):
        methods.append(_UNVALIDATED)
    if any(own.is_penalised for own, _ in ratios.values()):
        methods.append(_PENALTY)
    columns = {"apparent": "Apparent"}
    remark = "Without resamples there are only apparent figures, which flatter the rule."
    if stated:
        columns = {"apparent": "Estimate"}
        remark = (
            "The intervals and the p-value hold only if the cut was not chosen from these rows."
        )
    elif optimism:
        columns |= {"validated": "Validated"}
        remark = (
            "Validated figures are what to expect of this rule on new rows, by resampling. "
            "The intervals allow for the search."
        )
    return Performance(metrics, columns, remark, tuple(methods))


_UNVALIDATED = Statement(
    "No resamples were drawn, so these figures are apparent ones, which the search inflates."
)
_PENALTY = Statement(
    "Where the partial likelihood had no finite maximum, as when a group has no events, the ratio "
    "was estimated with a log-F(1, 1) prior, and its limits by the profile likelihood.",
    ("log-f",),
)


def _estimation(grouping: Grouping) -> Iterator[Statement]:
    study = grouping.study
    variance = "" if study.design.is_simple else " and a robust (sandwich) variance"
    if grouping.high.fit is None and grouping.between.fit is None:
        yield Statement("No hazard ratio against the low-risk group could be estimated.")
        return
    yield Statement(
        "Hazard ratios against the low-risk group were estimated by Cox regression, with Efron's "
        f"method for ties{variance}, and discrimination by Harrell's concordance of the groups.",
        ("cox",),
    )
    if (covariates := study.marker.covariates) and grouping.adjusted.fit:
        terms = ", ".join(map(str, covariates))
        yield Statement(
            f"The ratio was also adjusted for {terms}, in the {grouping.complete.sum():,} "
            "observations with no missing covariate. Covariates had no part in choosing the groups."
        )


def _validation(optimism: Optimism, confidence_level: float) -> Iterator[Statement]:
    yield Statement(
        "The validated log hazard ratio is the apparent one less its optimism: the mean fall of "
        "each resample's log rate ratio from its own observations to all. That mean was multiplied "
        f"by {optimism.factor:.2f}, a factor calibrated by simulation for this method and this "
        "strength of association. The concordance was lowered in step with the ratio."
    )
    yield Statement(
        f"Their {100 * confidence_level:g}% confidence intervals were centred on the validated "
        "values, and widened for the uncertainty of that correction and to hold the apparent ones."
    )
