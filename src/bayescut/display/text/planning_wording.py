"""A planned study in words and tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bayescut.core.summary import Summary, Table, counted
from bayescut.display.text import wording

if TYPE_CHECKING:
    from bayescut.analyses.planning.result import SampleSize

_TITLES = {"auc": "AUC", "youden": "best Youden index"}
_ROUGH_BELOW = 20  # rows of a class


def _title(plan: "SampleSize") -> str:
    return _TITLES.get(plan.basis.measure, plan.basis.measure)


def _level(plan: "SampleSize") -> str:
    return f"{100 * plan.aim.confidence_level:g}%"


def achieved_title(plan: "SampleSize") -> str:
    width = f"Width of the {_level(plan)} CI"
    return {"width": width, "floor": "Power", "loss": "Mean loss"}[plan.aim.name]


def aim_text(plan: "SampleSize") -> str:
    """What completes "Cases and controls are needed"."""
    aim = plan.aim
    if aim.loss:
        return f"for a cut that loses {aim.loss:g} of the Youden index on average"
    if aim.power:
        shown = f"the {_title(plan)} is above {aim.floor:g}"
        return f"to show with {100 * aim.power:g}% power that {shown}"
    return f"for a {_level(plan)} CI of the {_title(plan)} that is {aim.width:g} wide"


def headline(plan: "SampleSize") -> str:
    return f"{'About ' if plan.aim.loss else ''}{sizes_text(plan)} are needed {aim_text(plan)}."


def sizes_text(plan: "SampleSize") -> str:
    return f"{counted(plan.cases, 'case')} and {counted(plan.controls, 'control')}"


def recruitment(plan: "SampleSize") -> str:
    basis = plan.basis
    text = f"Recruit {plan.total:,} in all"
    if plan.clusters:
        text += f", in {plan.clusters:,} clusters of {basis.rows_a_cluster:.3g} on average"
    if basis.lost:
        text += f", as {100 * basis.lost:.3g}% are expected to be censored or lost"
    text += f". Of those with a known outcome, {100 * basis.prevalence:.3g}% are taken to be cases."
    if (interval := plan.total_interval) and not plan.is_smallest:
        ends = f"{interval[0]:,} to {interval[1]:,}"
        text += f" The simulation places the total at {ends} ({_level(plan)} CI)."
    return text


def assumptions(plan: "SampleSize") -> Iterator[str]:
    """What the plan rests on."""
    basis, pilot, auc = plan.basis, plan.pilot, plan.given.auc
    value = f"the {_title(plan)} to be {wording.figure(basis.value)}"
    if pilot:
        sizes = pilot.study.sizes
        rows = f"{sizes.positives:,} cases and {sizes.negatives:,} controls"
        yield f"We took {value}, from a pilot of {rows} on {pilot.marker.feature}."
        if basis.measure in ("sensitivity", "specificity"):
            kind = "observed" if pilot.metrics[basis.measure].validated is None else "validated"
            yield f"That is the {kind} figure of the rule {wording.rule_text(pilot)}."
        elif pilot.selection:
            yield "That is the validated figure, and the classes were taken to be normal."
    elif auc is None:
        yield f"We assumed {value}."
    else:
        classes = f"We assumed two normal classes with one variance and an AUC of {auc:g}"
        at_cut = "" if basis.measure == "youden" else " at the best cut"
        yield f"{classes}." if basis.measure == "auc" else f"{classes}, and so {value}{at_cut}."
    if basis.design_effects != (1, 1):
        cases, controls = (f"{effect:.3g}" for effect in basis.design_effects)
        effects = cases if cases == controls else f"{cases} for cases and {controls} for controls"
        whose = "" if plan.given.design_effect else ", as in the pilot"
        yield f"We allowed for a design effect of {effects}{whose}."


def calculation(plan: "SampleSize") -> str:
    """How the size was found."""
    aim, is_area = plan.aim, plan.basis.measure == "auc"
    if aim.loss:
        source = "the pilot's fitted curve" if plan.pilot else "these classes"
        return (
            f"The size was found in {aim.n_studies:,} studies simulated from {source}, each with "
            f"the direction known and one cut estimated by {aim.method.described()}."
        )
    if aim.width:
        if is_area:
            return "The width is that of a normal interval, from the variance of a U statistic."
        return "The width is that of the exact interval, for a cut that is fixed in advance."
    shown = f"The floor is shown if the two-sided {_level(plan)} CI lies above it"
    if is_area:
        return f"{shown}; the power is a normal approximation, from the variance of a U statistic."
    return (
        f"{shown}; the power is that of the exact binomial test for a cut that is fixed in "
        "advance, and no larger study has less than the stated power."
    )


def cautions(plan: "SampleSize") -> Iterator[str]:
    pilot, measure = plan.pilot, plan.basis.measure
    if plan.is_smallest:
        yield "No smaller study is planned, so this one may do better than the aim."
    elif plan.aim.width:
        yield "The width is a typical one: about half of such studies get a wider interval."
    if measure == "auc" and min(plan.cases, plan.controls) < _ROUGH_BELOW:
        yield "With so few rows the AUC is far from normal, and this size is rough."
    if plan.aim.loss:
        yield "A marker whose classes are less smooth than these needs more rows."
    if not pilot:
        return
    if not pilot.separates:
        yield f"In the pilot: {pilot.evidence}"
    span = wording.span(pilot.metrics[measure].interval)
    known = "" if span == "-" else f" ({wording.level_text(pilot)} {span})"
    yield (
        f"The pilot's {_title(plan).removeprefix('best ')} is itself uncertain{known}, and the "
        "plan takes it as known. Check the size with a less favourable figure too."
    )


def alternatives_table(plan: "SampleSize") -> Table:
    return Table(
        ["In all", "Cases", "Controls", achieved_title(plan)],
        [
            [*(f"{n:,}" for n in (own.total, own.cases, own.controls)), achieved_text(own.achieved)]
            for own in plan.alternatives
        ],
    )


def achieved_text(value: float) -> str:
    return f"{value:.2g}" if value < 0.1 else wording.figure(min(value, 0.9999))


def summary(plan: "SampleSize") -> Summary:
    """The other sizes of a loss take a simulation of their own, and are left to the report."""
    parts: list[str | Table] = [recruitment(plan)]
    parts += [] if plan.aim.loss else [alternatives_table(plan)]
    parts.append(" ".join([*assumptions(plan), calculation(plan), *plan.notes]))
    if plan.pilot:
        parts.append(f"The pilot: {wording.account(plan.pilot, plan.pilot.marker.notes)}")
    return Summary(headline(plan), parts)
