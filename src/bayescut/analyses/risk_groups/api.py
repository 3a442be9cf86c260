"""What `cutpoint`, `assess` and `screen` do with a time to an event and no horizon."""

from functools import partial

from bayescut.analyses.risk_groups.result import RiskGroups
from bayescut.analyses.risk_groups.screening import ScreenedRisks
from bayescut.analyses.scored.api import assess_scored, search_scored

search = partial(search_scored, RiskGroups)
assess = partial(assess_scored, RiskGroups)
screening = ScreenedRisks()
