"""A rule for treating in words and tables."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from bayescut.core.summary import Statement, Table, p_text
from bayescut.display.text import wording
from bayescut.display.text.group_wording import SWAYED, GroupWording, Terms, amount, scale_of
from bayescut.display.text.screen_terms import ScreenTerms, condition_of
from bayescut.outcomes.benefit.study import TrialStudy
from bayescut.rules.rule import Rule

if TYPE_CHECKING:
    from bayescut.analyses.benefit.result import TreatmentRule  # noqa: F401

GAINS = "gain_over_all", "gain_over_none"
_RIVALS = dict(zip(GAINS, ("everyone", "no one"), strict=True))
_IMBALANCE = 0.001  # the p-value below which the arms are doubted
ASSUMPTION = (
    "This assumes randomised arms. Where the treatment was chosen, these differences need not be "
    "its effects."
)


class BenefitWording(GroupWording["TreatmentRule"]):
    titles: ClassVar = {
        "gain_over_all": "Gain over treating everyone",
        "gain_over_none": "Gain over treating no one",
        "effect_treated": "Effect where the rule treats",
        "effect_untreated": "Effect where it does not",
        "effect_overall": "Effect in all rows",
        "share_treated": "Share treated",
    }
    captions: ClassVar = {
        "arms": "Each arm's outcome along {feature}. If the curves are parallel, {feature} tells "
        "who does well, but not who gains from the treatment.",
        "effect": "The treatment's effect along {feature}. Treating pays where it is above the "
        "margin.",
        "statistic": "How much the effect differs between the two sides of each cut. The test "
        "rests on its peak, but the best cut is where the effect crosses the margin.",
    }
    report_titles = "Treatment benefit report", "Report on a stated rule for treating"
    heading, own_plots = "Treat if", ("arms", "effect")

    @classmethod
    def terms(cls, study: TrialStudy) -> Terms:
        margin = f"a margin of {study.margin:g}"
        return Terms(
            criterion=f"the greatest improvement in the {study.result_name}, with {margin} for "
            "treating",
            aim=f"the gain from treating on one side of it only, net of {margin} for each "
            "observation treated, unless treating everyone or no one gained as much",
            scores="contrasts",
            higher="greater benefit",
            statistic="interaction",
            tested="Interaction between the marker and the treatment",
            cites=(),
            scoring=partial(_scoring, study),
        )

    @classmethod
    def no_cut(cls, study: Any, rule: Rule, direction: str) -> str:
        side = "" if direction == "auto" else f" that treats the {direction} values"
        return (
            f"No cut{side} does better than treating {'everyone' if rule.calls[0] else 'no one'}."
        )

    @property
    def subject(self) -> str:
        study = self.result.study
        return f"{study.marker.feature} as a marker of who gains from {study.class_name(True)}"

    @cached_property
    def _scale(self) -> float:
        return _scale(self.result.study)

    def number(self, name: str, value: float | None) -> str:
        return wording.figure(value) if name == "share_treated" else amount(value, self._scale)

    def claim(self) -> str:
        return f"predicts the effect of {self.result.study.class_name(True)}"

    def side(self, direction: str) -> str:
        return f"with {direction} values gaining more"

    def reversal(self) -> str:
        untreated, treated = self.result.grouping.effects
        return "The rule treats the rows that gain less" if treated.value < untreated.value else ""

    @property
    def _overall(self) -> str:
        """The effect in all rows, and whether that settles which arm is the better one."""
        metric, margin = self.result.metrics["effect_overall"], self.result.study.margin
        text = f"In all rows the effect on the {self.result.study.result_name} is "
        text += self.figure_text("effect_overall")
        if not metric.interval or metric.interval[0] <= margin <= metric.interval[1]:
            return f"{text}, which does not settle whether it exceeds {self._margin}."
        if metric.apparent > margin:
            return f"{text}, which exceeds {self._margin}."
        return f"{text}, which falls short of {self._margin}."

    @property
    def _margin(self) -> str:
        return f"the margin of {margin:g}" if (margin := self.result.study.margin) else "zero"

    def opening(self) -> tuple[str, str]:
        result = self.result
        if not result.cuts:
            headline = f"Treat {result.treats}: {wording.rule_text(result)}."
            return headline, f"{result.reason} {self._overall} {self.evidence()} {self._assumed}"
        headline, lead = super().opening()
        if result.stated is not None and result.separates and self._beaten and not self.reversal():
            headline, lead = self._beaten, f"{headline}. {lead}"
        overall = [] if result.separates else [self._overall]
        return headline, " ".join([lead, *overall, self._assumed])

    @property
    def _assumed(self) -> str:
        """Mistaking which values are better would reverse the advice, so that is always stated."""
        study = self.result.study
        if not study.better:
            return ASSUMPTION
        sense = f"A {study.better} {study.result_name} is taken to be better"
        if study.better == "higher":
            sense += ": if it is worse, set the option 'better' to lower"
        return f"{sense}. {ASSUMPTION}"

    @property
    def _beaten(self) -> str:
        """A sentence on any one arm for all that does better than the rule on these rows."""
        rivals = (who for name, who in _RIVALS.items() if self.result.metrics[name].apparent < 0)
        who = " or ".join(rivals)
        return who and f"On these rows, treating {who} does better than the rule."

    def expectation(self) -> str:
        result, metrics = self.result, self.result.metrics
        if not all(metrics[name].interval for name in GAINS):
            return ""
        over_all, over_none = map(self.figure_text, GAINS)
        share = wording.percent(metrics["share_treated"].apparent)
        what = (
            f"the {result.study.result_name}{', net of the margin,' if result.study.margin else ''}"
        )
        verb = {"higher": "raise", "lower": "lower"}.get(result.study.better or "", "improve")
        by = f"by {over_all} over treating everyone, and by {over_none} over treating no one."
        if min(getattr(metrics[name], self.quoted) for name in GAINS) <= 0:
            text = (
                f"The rule's gain in {what} is {over_all} over treating everyone, and {over_none} "
                "over treating no one."
            )
        elif result.stated is None:
            text = f"On new rows, expect it to {verb} {what} {by}"
        else:
            text = f"It {verb}s {what} {by}"
        text = f"The rule treats {share} of the rows. {text}"
        if self._beaten:
            return text if result.stated is not None else f"{text} {self._beaten}"
        doubted = [who for name, who in _RIVALS.items() if (metrics[name].interval or [0])[0] <= 0]
        return f"{text} So treating {' or '.join(doubted)} may do as well." if doubted else text

    @property
    def has_metrics(self) -> bool:
        return True

    @property
    def is_supported(self) -> bool:
        if self.result.cuts:
            return super().is_supported and not self._beaten
        rival = "gain_over_none" if self.result.treats == "everyone" else "gain_over_all"
        return (self.result.metrics[rival].interval or [0])[0] > 0

    def main_metrics(self) -> Sequence[str]:
        return (*GAINS, "share_treated") if self.result.cuts else ("effect_overall",)

    def rows_detail(self) -> str:
        return f"{self.result.study.ordered.is_treated.sum():,} in the treated arm"

    def effect_text(self) -> str:
        kind = "" if self.result.stated is not None else f"{self.quoted} "
        treated, others = map(self.figure_text, ("effect_treated", "effect_untreated"))
        return f"{kind}effect where treated {treated}, elsewhere {others}"

    def conditions(self) -> str:
        return self.result.rule.condition or self.result.treats

    def groups_table(self) -> Table:
        study, groups = self.result.study, self.result.groups
        treated, control = study.class_name(True), study.class_name(False)
        what = "Proportion doing well" if study.responses.is_share else "Mean"
        number = partial(self.number, "effect_overall")
        return self.table_of_groups([
            [f"Rows on {treated}", *(f"{own.treated_rows:,}" for own in groups)],
            [f"Rows on {control}", *(f"{own.control_rows:,}" for own in groups)],
            [f"{what} on {treated}", *(number(own.treated_mean) for own in groups)],
            [f"{what} on {control}", *(number(own.control_mean) for own in groups)],
        ])  # fmt: skip

    def groups_key(self) -> str:
        return f"The arms are compared by the {self.result.study.result_name}."

    def metrics_key(self) -> str:
        return (
            "An effect is how much better the treated arm does than the control arm. A gain is by "
            "how much the rule improves the outcome of all rows together, with the margin counted "
            "as a cost of each treatment."
        )

    def doubts(self) -> Iterator[str]:
        result, study = self.result, self.result.study
        fewest = min(min(own.treated_rows, own.control_rows) for own in result.groups)
        where = " on one side of the cut" if len(result.groups) > 1 else ""
        if not fewest:
            yield f"An arm has no rows{where}, so the effect there is unknown."
        elif fewest < wording.FEW_ROWS:
            yield f"An arm has only {fewest} of the rows{where}, so the effect there is rough."
        yield from self._outliers()
        if result.grouping.lacks_follow_up:
            yield (
                f"No row of one arm{where} was followed to the horizon, so its last estimate is "
                "carried forward. An earlier horizon gives surer figures."
            )
        if result.balance_p_value < _IMBALANCE:
            yield (
                f"The arms differ in {study.marker.feature} ({p_text(result.balance_p_value)}), "
                "which randomised arms seldom do. If the marker was measured after the treatment "
                "began, or bore on who got it, the rule and its figures are biased."
            )
        if result.cuts and not math.isnan(result.metrics["gain_over_all"].apparent):
            yield from self.instability()

    def _outliers(self) -> Iterator[str]:
        study, grouping = self.result.study, self.result.grouping
        if not (count := study.outliers):
            return
        sides = zip(
            ("elsewhere", "where the rule treats"),
            grouping.effects,
            grouping.winsorised_effects,
            strict=True,
        )
        known = [(side, own.value, moved) for side, own, moved in sides if not math.isnan(moved)]
        size = max((abs(moved) for *_, moved in known), default=0)
        if any(abs(value - moved) > SWAYED * size for _, value, moved in known):
            effects = " and ".join(
                self.number("effect_overall", moved) + (f" {side}" if len(known) > 1 else "")
                for side, _, moved in known[::-1]
            )
            yield (
                f"The outcome of {count:,} of the rows lies far from the others, and sways every "
                f"mean and gain. With such values moved nearer, the effect would be {effects}. "
                "Check them."
            )

    def settings(self) -> list[str]:
        lower = self.result.study.responses.given.better == "lower"
        sign = "Lower outcomes are better, so an effect above zero is a fall." if lower else ""
        return [*super().settings(), sign]

    def call_parts(self) -> tuple[Any, dict[str, Any]]:
        outcome, options = super().call_parts()
        return outcome, options | {"positive": self.result.study.responses.good}


def _scoring(study: TrialStudy, method: str) -> Iterator[str]:
    result = "pseudo-value at the horizon" if study.ordered.follow_up else "outcome"
    yield (
        f"Each observation was scored by its {result}, minus its arm's mean, over the proportion "
        "of observations in that arm, and negated for the controls."
    )
    steps = "the search and the test" if method == "auto" else "the test"
    moved = ""
    if count := study.outliers:
        moved = f", and {count:,} outlying outcomes were moved to a fence"
    yield f"For {steps}, a smooth prognostic effect of the marker was first taken out{moved}."


def screen_terms(study: TrialStudy, descriptions: Mapping[str, str]) -> ScreenTerms:
    terms, treated = BenefitWording.terms(study), study.class_name(True)
    arms = f"{study.ordered.is_treated.sum():,} were in the treated arm ({treated})"
    return ScreenTerms(
        finding=("predict", f"the effect of {treated}"),
        statistic=terms.statistic,
        heading="treat if",
        titles={name: BenefitWording.titles[name].lower() for name in GAINS},
        number=partial(amount, scale=_scale(study)),
        remark=f"Effects are on the {study.result_name}, and the margin is {study.margin:g}. "
        f"{ASSUMPTION}",
        observations=f", of which {arms}, for the effect on the {study.result_name}. We "
        "assumed that the arms were randomised",
        aim=f"the cut-off that would maximise {terms.aim}",
        side=terms.side,
        descriptions=descriptions,
        scores="contrasts",
        robust="throughout",
        cites=("remark",),
        validation=Statement(
            "The validated gains are those of the held-out calls, and their intervals were "
            "widened, as folds share their observations."
        ),
        caption="Each arm's outcome in slices of each feature. A title says when to treat.",
        y_label="Proportion doing well" if study.responses.is_share else "Mean outcome",
        is_share=study.responses.is_share,
        condition=_condition,
    )


def _condition(rule: Rule) -> str:
    return condition_of(rule) if rule.cuts else ("never", "always")[rule.calls[0]]


def _scale(study: TrialStudy) -> float:
    return 0.5 if study.responses.is_share else scale_of(study.winsorised) / 2
