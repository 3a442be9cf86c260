"""The metrics of risk groups, with the sentences that say how they were found."""

from collections.abc import Iterator, Sequence

from bayescut.core.summary import Statement
from bayescut.engine.records import Performance, Significance
from bayescut.engine.scored.optimism import Contrast, Optimism
from bayescut.engine.scored.split import BETWEEN, HIGH
from bayescut.engine.scored.study import group_performance, validation_methods
from bayescut.outcomes.survival.effects import UNKNOWN, Grouping, log_rate_ratio
from bayescut.outcomes.survival.significance import rule_significance


class RiskGrouping(Grouping):
    """The `Groups` of a time to an event."""

    @property
    def contrasts(self) -> Sequence[tuple[Contrast, float]]:
        return [(log_rate_ratio, self.high.log_ratio)]

    def performance(
        self, optimisms: Sequence[Optimism], stated: bool, confidence_level: float
    ) -> Performance:
        """The adjusted ratio has the unadjusted one's optimism, as one search inflated both."""
        optimism, level = next(iter(optimisms), None), confidence_level
        ratios = {"hazard_ratio": (self.high, HIGH)}
        if BETWEEN in self.present:
            ratios["intermediate_hazard_ratio"] = self.between, BETWEEN
        if self.study.marker.covariates:
            ratios["adjusted_hazard_ratio"] = self.adjusted, HIGH
        metrics = {
            name: own.metric(optimism(call) if optimism else None, level, stated)
            for name, (own, call) in ratios.items()
        }
        if len(self.present) < 2:
            return Performance(metrics | {"concordance": UNKNOWN}, {"apparent": "Estimate"}, "", ())
        metrics["concordance"] = self.concordance(metrics["hazard_ratio"], level, stated)
        methods = list(_estimation(self))
        if optimism and self.high.fit:
            others = "The concordance was lowered in step with the ratio."
            methods += validation_methods(
                "log hazard ratio", "log rate ratio", optimism, others, level
            )
        if any(own.is_penalised for own, _ in ratios.values()):
            methods.append(_PENALTY)
        return group_performance(metrics, methods, bool(optimism), stated)

    def significance(self, confidence_level: float) -> Significance:
        return rule_significance(self, confidence_level)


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
