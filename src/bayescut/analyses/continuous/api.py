"""What `cutpoint`, `assess` and `screen` do with a continuous outcome."""

from functools import partial

from bayescut.analyses.continuous.result import MeanGroups
from bayescut.analyses.continuous.screening import ScreenedMeans
from bayescut.analyses.scored.api import assess_scored, search_scored

search = partial(search_scored, MeanGroups)
assess = partial(assess_scored, MeanGroups)
screening = ScreenedMeans()
