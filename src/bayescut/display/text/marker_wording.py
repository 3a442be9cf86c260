"""A comparison of markers in words and tables."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from bayescut.core.summary import Summary, Table, p_cell, p_text
from bayescut.display.text import cutpoint_wording, floor_wording, wording
from bayescut.display.text.accuracy_tables import with_interval
from bayescut.engine.records import Metric, is_significant
from bayescut.outcomes.binary.paired import PairedDifference

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.markers.result import MarkerComparison

Said = TypeVar("Said")

MEASURES = {
    "auc": "AUC",
    "partial_auc": "Partial AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "youden": "Youden index",
}


def differs(found: "MarkerComparison", difference: PairedDifference) -> bool:
    return is_significant(difference.adjusted_p_value, found.first.settings.confidence_level)


def headline(found: "MarkerComparison") -> str:
    """The finding on the AUCs alone: picking among five measures would inflate the error rate."""
    if math.isnan(found.p_value):
        return "The AUCs were not compared: a class has only one row."
    aucs = {pair: own["auc"] for pair, own in found.differences.items()}
    if len(aucs) > 1:
        count = sum(differs(found, auc) for auc in aucs.values())
        test = f"least adjusted {p_text(found.p_value)}"
        if count:
            return f"The AUCs differ in {count} of {len(aucs)} pairs of markers ({test})."
        return f"No evidence that the AUCs differ in any of {len(aucs)} pairs of markers ({test})."
    [((first, second), auc)] = aucs.items()
    if differs(found, auc) and auc.estimate < 0:
        first, second, auc = second, first, auc.reversed()
    interval = wording.level_and_span(found.first, auc.interval)
    figures = f"difference {wording.figure(auc.estimate)}, {interval}, {p_text(auc.p_value)}"
    if differs(found, auc):
        return f"{first} has a higher AUC than {second} ({figures})."
    return f"No evidence that the AUCs of {first} and {second} differ ({figures})."


def _cell(metric: Metric) -> str:
    """The validated figure, where there is one."""
    value = metric.apparent if metric.validated is None else metric.validated
    return with_interval(value, metric.interval)


def areas_table(found: "MarkerComparison") -> Table:
    level = wording.level_text(found.first)
    return Table(
        ["Marker", "Positive values", f"AUC ({level})", f"Partial AUC ({level})"],
        [
            [name, found.directions[name], *(_cell(own[m]) for m in ("auc", "partial_auc"))]
            for name, own in found.metrics.items()
        ],
    )


def rule_tables(found: "MarkerComparison") -> Iterator[Table]:
    """Each marker's rule, then its figures."""
    first, names = found.first, ("sensitivity", "specificity", "youden")
    level = wording.level_text(first)
    yield Table(
        ["Marker", f"{first.study.class_name(True)} if", f"{level} of the cut"],
        [
            [name, result.rule.condition or "no cut", wording.intervals_text(result)]
            for name, result in found.results.items()
        ],
    )
    yield Table(
        ["Validated" if first.resamples else "Apparent", *(MEASURES[name] for name in names)],
        [[x, *(_cell(own[name]) for name in names)] for x, own in found.metrics.items()],
    )


def difference_tables(found: "MarkerComparison") -> Iterator[Table]:
    """For one pair a row for each measure. For more, a table for each measure."""
    if len(found.differences) == 1:
        [((first, second), own)] = found.differences.items()
        yield _differences(found, f"{first} - {second}", {MEASURES[m]: own[m] for m in MEASURES})
        return
    for measure, title in MEASURES.items():
        rows = [(f"{a} - {b}", own[measure]) for (a, b), own in found.differences.items()]
        yield _differences(found, title, dict(rows))


def _differences(found: "MarkerComparison", title: str, rows: dict[str, PairedDifference]) -> Table:
    cells = {
        "Difference": [wording.figure(own.estimate) for own in rows.values()],
        "Validated": [wording.figure(own.validated) for own in rows.values()],
        wording.level_text(found.first): [wording.span(own.interval) for own in rows.values()],
        "p": [p_cell(own.p_value) for own in rows.values()],
        "Holm's p": [p_cell(own.adjusted_p_value) for own in rows.values()],
    }
    if all(own.validated is None for own in rows.values()):
        del cells["Validated"]
    if len(found.differences) == 1:
        del cells["Holm's p"]
    return Table([title, *cells], [list(row) for row in zip(rows, *cells.values(), strict=True)])


def region_text(found: "MarkerComparison") -> str:
    region = found.options.region
    return (
        f"The partial AUC is the area where {region.metric} is at least {region.at_least:g}: "
        f"{region.width:.4g} for a perfect marker, {region.width**2 / 2:.4g} for noise."
    )


def differences_text(found: "MarkerComparison") -> str:
    """How to read the differences."""
    text, resamples = "Areas are compared by DeLong's paired test.", found.first.resamples
    if resamples and not math.isnan(next(iter(found.differences.values()))["youden"].p_value):
        text += (
            f" For the other measures every cut was chosen again in each of {resamples.count:,} "
            f"shared resamples (seed {resamples.seed}). Validated figures are what to expect of "
            "the rules on new rows."
        )
    else:
        text += " The other differences need more resamples for an interval or a test."
    if len(found.differences) > 1:
        text += " Holm's p allows for the number of pairs, and the intervals do not."
    return text


def owners(said: Mapping[str, Iterable[Said]]) -> dict[Said, list[str]]:
    """Each thing that is said of any marker, with the markers that it is said of."""
    found: dict[Said, list[str]] = {}
    for name, sentences in said.items():
        for sentence in sentences:
            found.setdefault(sentence, []).append(name)
    return found


def attributed(found: "MarkerComparison", text: str, names: list[str]) -> str:
    """A sentence, with the markers that it holds for unless that is all of them."""
    return text if len(names) >= len(found.results) else f"For {wording.joined(names)}: {text}"


def cautions(found: "MarkerComparison") -> Iterator[str]:
    for result in found.results.values():
        if not result.separates:
            yield result.evidence + (" Do not rely on its cut." if result.cuts else "")
    doubts = {name: _doubts(own, found.directions[name]) for name, own in found.results.items()}
    yield from (attributed(found, *pair) for pair in owners(doubts).items())


def _doubts(result: "Cutpoint", direction: str) -> Iterator[str]:
    yield from filter(None, [result.reason, floor_wording.floors_text(result)])
    yield from cutpoint_wording.cautions(result)
    if result.rule.direction in {"higher", "lower"} - {direction}:
        yield (
            f"The rule calls {result.rule.direction} values positive, but the areas take "
            f"{direction} ones, which makes the AUC at least 0.5."
        )


def limits_text(found: "MarkerComparison") -> Iterator[str]:
    for name, result in found.results.items():
        yield from (f"For {name}: {text}" for text in result.study.limits_text())


def reading_notes(found: "MarkerComparison") -> list[str]:
    """How the input was understood."""
    notes = (note for result in found.results.values() for note in result.marker.notes)
    return list(dict.fromkeys([*limits_text(found), *notes]))


def weighting_text(found: "MarkerComparison") -> list[str]:
    """What the rows stand for. Effective sizes and the assumption on censoring vary by marker."""
    texts = {
        name: [
            text.replace(f"unrelated to {name} and", "unrelated to the markers and")
            for text in result.study.weighting_text()
        ]
        for name, result in found.results.items()
    }
    return [attributed(found, *pair) for pair in owners(texts).items()]


def summary(found: "MarkerComparison") -> Summary:
    how = [differences_text(found), region_text(found), cutpoint_wording.settings_text(found.first)]
    parts: list[str | Table] = [areas_table(found), *rule_tables(found), *difference_tables(found)]
    account = [str(found.rows), *weighting_text(found), *reading_notes(found)]
    parts += [" ".join(how), *cautions(found), " ".join(account)]
    return Summary(headline(found), parts)
