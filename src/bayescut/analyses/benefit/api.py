"""What `cutpoint`, `assess` and `screen` do with a randomised trial."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from bayescut.analyses.benefit.result import TreatmentRule
from bayescut.analyses.benefit.screening import ScreenedTrial
from bayescut.analyses.scored.api import assess_scored, search_scored
from bayescut.io.benefit import Benefit
from bayescut.rules.rule import Rule

search = partial(search_scored, TreatmentRule)
screening = ScreenedTrial()


def assess(cut: Any, x: Any, y: Benefit, data: Any, given: Mapping[str, Any]) -> TreatmentRule:
    """For an outcome of its own kind, a rule says which results are good, unless the user does."""
    recorded = cut.trial if isinstance(cut, Rule) else None
    if recorded and recorded.kind == y.outcome_kind:
        y = replace(y, better=y.better or recorded.better)
        # Of 0 and 1, the good result is 1 by default. Of 1 and 2 it may be either, and is asked.
        if given.get("positive") is None and recorded.good not in (None, 1):
            given = {**given, "positive": recorded.good}
    return assess_scored(TreatmentRule, cut, x, y, data, given)
