"""A rule's development beside its validation, in words and in one table."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from bayescut.core.summary import Summary, Table
from bayescut.core.types import Interval
from bayescut.display.text import accuracy_tables
from bayescut.display.text.wording import ci_text, figures_within
from bayescut.rules.development import Development

if TYPE_CHECKING:
    from bayescut.analyses.replication import Replication

# The conditions that the user states, and that change what a metric means.
_TERMS = "Better values", "Margin", "Prevalences", "Costs"
SAME_ROWS = "These look like the very rows of the development, which cannot validate the rule."


def metric_title(found: "Replication", name: str) -> str:
    titles = found.words.titles if found.words else accuracy_tables.FURTHER_TITLES
    return titles.get(name) or accuracy_tables.metric_title(name)


def is_ratio(name: str) -> bool:
    """Whether a metric is on a scale where differences mean little."""
    return name.endswith("_ratio") or name.startswith("lr_")


def _cell(found: "Replication", name: str, value: float, interval: Interval | None) -> str:
    if math.isnan(value):
        return "-"
    text, span = figures_within([value], interval)
    if found.words and span != "-":
        text, span = found.words.number(name, value), found.words.span(name, interval)
    return text if span == "-" else f"{text} ({span})"


def table(then: Development, found: "Replication") -> Table:
    now, changes = found.validation, found.changes
    facts = [
        {"Outcome": own.outcome, **{k: f"{n:,}" for k, n in own.counts.items()}, **own.conditions}
        for own in (then, now)
    ]
    rows = [[name, *(own.get(name, "-") for own in facts), ""] for name in facts[0] | facts[1]]
    for name, own in now.metrics.items():
        cell = partial(_cell, found, name)
        old, change = then.metrics.get(name), changes.get(name)
        cells = cell(old.expected, old.interval) if old else "-", cell(own.expected, own.interval)
        rows.append(
            [
                metric_title(found, name),
                *cells,
                cell(change.estimate, change.interval) if change else "",
            ]
        )
    before, after = (ci_text(own.confidence_level) for own in (then, now))
    return Table(["", f"Development ({before})", f"Validation ({after})", "Change"], rows)


def key(then: Development, found: "Replication") -> Iterator[str]:
    """What the development's figures are, and what keeps the two columns from being alike."""
    now = found.validation
    shown = {name: own for name, own in then.metrics.items() if name in now.metrics}
    apparent = [name for name, own in shown.items() if own.validated is None]
    if not then.searched:
        yield "The development figures are from earlier rows, for which the rule was stated."
    elif not apparent:
        yield "The development figures are the validated ones: what was expected on new rows."
    elif len(apparent) == len(shown):
        yield "The development figures were not validated, and so are optimistic."
    else:
        names = ", ".join(metric_title(found, name) for name in apparent)
        yield f"The development figures were validated, except these optimistic ones: {names}."
    yield "Change is validation minus development, for studies that share no rows."
    if found.repeats_rows:
        yield SAME_ROWS
    shares = (own.conditions.get("Prevalence", "").split(",")[0] for own in (then, now))
    if len(set(shares)) > 1:
        yield "Predictive values and accuracy also move with the prevalence."
    unlike = (
        name.lower() for name in _TERMS if then.conditions.get(name) != now.conditions.get(name)
    )
    if names := ", and in the ".join(unlike):
        yield (
            f"The two differ in the {names}, so the figures that rest on that cannot be compared. "
            "Give those of the development again."
        )


def summary(found: "Replication") -> Summary:
    if (then := found.development) is None:
        return Summary(str(found.reason))
    parts = table(then, found), " ".join(key(then, found))
    return Summary("Development beside validation", parts)
