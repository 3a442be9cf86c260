"""How sure it is that a rule meets its floors and ceilings, and what to use where it may not."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayescut.display.text.wording import chance_text, figure
from bayescut.outcomes.binary.measures import usual_name

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.outcomes.binary.floors import FloorCheck, OtherRule

_NEARLY_CERTAIN = 0.99


def chances_text(checks: Sequence["FloorCheck"]) -> str:
    def bound(check: "FloorCheck") -> str:
        is_floor = check.at_most is None
        return f">= {check.at_least:,.12g}" if is_floor else f"<= {check.at_most:,.12g}"

    return " and ".join(f"{chance_text(c.chance)} that {c.metric} {bound(c)}" for c in checks)


def _amount(name: str, value: float) -> str:
    """A metric's value, which for a count of alerts is a number of rows."""
    return f"{value:,.1f}".removesuffix(".0") if usual_name(name) == "alerts" else figure(value)


def other_rule_text(result: "Cutpoint", other: "OtherRule") -> str:
    figures = {"sensitivity": other.sensitivity, "specificity": other.specificity}
    figures |= {c.metric: c.value for c in other.floors if usual_name(c.metric) not in figures}
    listed = ", ".join(f"{name} {_amount(name, value)}" for name, value in figures.items())
    return f"{other.rule.naming(result.marker.outcome)} (on these rows: {listed})"


def floors_text(result: "Cutpoint") -> str:
    """How sure it is that the population meets the floor, and the rule to fall back on."""
    if not result.cuts:
        nearest = result.nearest and other_rule_text(result, result.nearest)
        return f"The nearest rule is {nearest}." if nearest else ""
    if not result.floors:
        return ""
    noun, chances = result.goal.criterion.noun, chances_text(result.floors)
    text = f"These rows meet the {noun}. In the population the chance is {chances}."
    sure = f"with {100 * result.settings.confidence_level:g}% confidence"
    if result.confident and result.confident.rule.printed != result.rule.printed:
        return f"{text} To meet the {noun} {sure}, use {other_rule_text(result, result.confident)}."
    if not result.nearest:
        return text
    text += f" No cut meets it {sure} on these rows."
    if (result.nearest.sensitivity, result.nearest.specificity) == (
        result.table.sensitivity,
        result.table.specificity,
    ):
        return f"{text} This rule comes nearest."
    return (
        f"{text} The nearest rule is {other_rule_text(result, result.nearest)}, whose chance is "
        f"{chances_text(result.nearest.floors)}."
    )


def saturation_text(result: "Cutpoint") -> str:
    """Where a probability was rounded to 1 on rows that a stricter cut would have to divide."""
    (lowest, highest), goal = result.sample.range, result.goal
    if not (lowest >= 0 and highest == 1) or result.stated is not None:
        return ""
    below = result.sample.gap(1)[0]
    negatives, positives = result.sample.unweighted.masses_between([1.0])[:, 1].tolist()
    is_held_back = result.cuts[-1] > below if result.cuts else bool(goal.criterion.floors)
    if not (is_held_back and below > _NEARLY_CERTAIN and negatives and positives):
        return ""
    return (
        f"{negatives + positives:,} rows have a score of exactly 1, and no cut can divide them. "
        "If it is a rounded probability, cut the log odds or the decision function instead."
    )
