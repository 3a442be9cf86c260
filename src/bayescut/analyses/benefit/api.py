"""What `cutpoint`, `assess` and `screen` do with a randomised trial."""

from functools import partial

from bayescut.analyses.benefit.result import TreatmentRule
from bayescut.analyses.benefit.screening import ScreenedTrial
from bayescut.analyses.scored.api import assess_scored, search_scored

search = partial(search_scored, TreatmentRule)
assess = partial(assess_scored, TreatmentRule)
screening = ScreenedTrial()
