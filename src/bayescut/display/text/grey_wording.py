"""A grey zone in words and tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bayescut.core.summary import Statement, Summary, Table
from bayescut.display.text import accuracy_tables, cutpoint_wording, floor_wording, wording
from bayescut.rules.rule import GREY_ZONE

if TYPE_CHECKING:
    from bayescut.analyses.binary.grey_zone import GreyZone


def summary(result: "GreyZone") -> Summary:
    aim = f"sensitivity {result.sensitivity or 0:g} and specificity {result.specificity or 0:g}"
    like = result.rule_out
    if result.zone is None:
        headline = f"No grey zone: one cut on {result.rule.feature} reaches {aim}."
    else:
        title = "Grey zone" if result.sensitivity is None else f"Grey zone for {aim}"
        headline = (
            f"{title}: {result.share_text} left in doubt ({wording.level_text(like)} with these "
            f"cuts: {' to '.join(map(wording.percent, result.interval))})."
        )
    parts: list[str | Table] = [_rule_text(result), _counts_table(result), _cuts_table(result)]
    if result.zone is not None:
        parts.append(accuracy_tables.bands_table(result.bands, like))
        if result.wanted:
            parts.append("These ratios and probabilities are apparent, with the cuts as fixed.")
    if result.zone is None and result.rule_out.cuts != result.rule_in.cuts:
        parts.append("These two ranges overlap: any one cut between them meets both floors.")
    for name, found in (("rule-out", result.rule_out), ("rule-in", result.rule_in)):
        if found.nearest and not found.cuts:
            nearest = floor_wording.other_rule_text(found, found.nearest)
            parts.append(f"The nearest to a {name} cut is {nearest}.")
        elif found.floors and found.cuts:
            chance = floor_wording.chances_text(found.floors)
            parts.append(f"For the {name} cut, the chance in the population is {chance}.")
    if groups := like.subgroups:
        parts += [_groups_table(result)] if groups.results else []
        parts += groups.skipped_notes()
    if result.sensitivity is None:
        parts.append(wording.account(like, like.marker.notes))
    return Summary(headline, parts)


def methods(result: "GreyZone") -> Iterator[Statement]:
    if not result.wanted:
        return
    sensitivity, specificity = (f"{100 * floor:g}%" for floor in result.wanted)
    yield Statement(
        "We also searched the observed values for a rule-out cut-off, the most specific with a "
        f"sensitivity of at least {sensitivity}, and for a rule-in cut-off, the most sensitive "
        f"with a specificity of at least {specificity}."
    )
    sides = (("rule-out", result.rule_out), ("rule-in", result.rule_in))
    lacking = " or ".join(name for name, found in sides if not found.cuts)
    if result.zone is None:
        yield Statement("A single cut-off met both aims, so no observation was left in doubt.")
    elif lacking:
        yield Statement(f"There was no {lacking} cut-off, so the grey zone was left open.")
    else:
        yield Statement("The values between the two formed the grey zone.")


def _rule_text(result: "GreyZone") -> str:
    text = f"Rule: {result.rule.naming(result.rule_out.marker.outcome)}."
    if result.wanted and not result.rule_out.separates:
        return f"{text} {cutpoint_wording.evidence(result.rule_out)} Do not rely on these cuts."
    return text


def _counts_table(result: "GreyZone") -> Table:
    rule, (negatives, positives) = result.rule, result.counts
    order = (1, 0) if result.zone is None else (1, 2, 0)
    names = [f"called {rule.negative}", f"called {rule.positive}", GREY_ZONE]
    return Table(
        [result.rule_out.marker.outcome, *(names[call] for call in order)],
        [
            [str(label), *(f"{own[call]:,}" for call in order)]
            for label, own in ((rule.positive, positives), (rule.negative, negatives))
        ],
    )


def _cuts_table(result: "GreyZone") -> Table:
    """Each cut with the metric that it is there for."""
    like, rows = result.rule_out, []
    kind = "validated" if like.metrics["sensitivity"].validated is not None else "apparent"
    level = wording.level_text(like)
    for title, found, label, name in (
        ("Rule out", result.rule_out, result.rule.negative, "sensitivity"),
        ("Rule in", result.rule_in, result.rule.positive, "specificity"),
    ):
        metric = found.metrics[name]
        figures = (
            f"{name} {wording.figure(getattr(metric, kind))}",
            wording.span(metric.interval),
        )
        when = found.rule.when(label) or ("no cut meets the floor" if found.floors else "never")
        rows.append(
            [title, when, wording.intervals_text(found), *(figures if found.cuts else "--")]
        )
    return Table(["", "When", f"{level} of the cut", kind.capitalize(), level], rows)


def _groups_table(result: "GreyZone") -> Table:
    level, cell = wording.level_text(result.rule_out), accuracy_tables.metric_cell
    titles = "Proportion in the zone", "Rule-out sensitivity", "Rule-in specificity"
    return Table(
        [
            str(result.rule_out.marker.by),
            "Rows",
            "In the zone",
            *(f"{t} ({level})" for t in titles),
        ],
        [
            [
                str(label),
                f"{sum(map(sum, own.counts)):,}",
                f"{own.rows:,}",
                accuracy_tables.with_interval(own.share, own.interval),
                cell(own.rule_out, "sensitivity"),
                cell(own.rule_in, "specificity"),
            ]
            for label, own in result.subgroups.items()
        ],
    )
