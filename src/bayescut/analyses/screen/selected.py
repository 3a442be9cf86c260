"""The full analysis of a feature that a screen chose among many."""

from dataclasses import replace
from functools import partial
from typing import Any

from bayescut.analyses.base import RuleResult
from bayescut.analyses.screen.table import TableColumns
from bayescut.core.summary import Statement
from bayescut.display.text.screen_wording import caution_text, selection_text
from bayescut.engine.records import Performance
from bayescut.outcomes.binary.measures import Metrics


def selected(alone: RuleResult, columns: TableColumns, rank: int, folds: Any) -> RuleResult:
    """The feature in a row of the table, with a verdict and figures that allow for its choice.

    The best k of m features get intervals that miss k / m times as often as usual. This is
    Benjamini and Yekutieli's (2005) false coverage rate. A feature that is no discovery was not
    chosen by that rule, and gets Bonferroni's intervals. `folds` is the winner's `validated`.
    """
    q, is_discovery = float(columns["q_value"][rank]), bool(columns["discovery"][rank])
    share = (rank + 1 if is_discovery else 1) / len(columns["feature"])
    text = selection_text(rank, len(columns["feature"]), is_validated=folds is not None)
    return replace(
        alone,
        rule=replace(alone.rule, caution=caution_text(columns, rank)),
        measure=partial(_performance, alone, share, folds, text),
        test=partial(replace, alone.significance, p_value=q, is_significant=is_discovery),
        selection=text,
    )


def _performance(
    alone: RuleResult, share: float, folds: Any, text: str, confidence_level: float
) -> Performance:
    """The bootstrap cannot see the choice of feature, so only the folds validate a figure."""
    wider = alone.measure(1 - (1 - confidence_level) * share)
    metrics = {name: replace(own, validated=None) for name, own in wider.metrics.items()}
    for name, interval in folds.intervals.items() if folds else ():
        metrics[name] = replace(metrics[name], validated=getattr(folds, name), interval=interval)
    columns = {"apparent": "Apparent"} | ({"validated": "Validated"} if folds else {})
    found = wider.metrics.unvalidated(metrics) if isinstance(wider.metrics, Metrics) else metrics
    return Performance(found, columns, text, (Statement(text, ("fdr", "fcr")),))
