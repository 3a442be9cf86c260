"""The words that a screen of scored rows takes from its kind of outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bayescut.core.summary import Statement
from bayescut.rules.rule import Rule


def condition_of(rule: Rule) -> str:
    return rule.condition.removeprefix(f"{rule.feature} ") or "no cut"


@dataclass(frozen=True, kw_only=True)
class ScreenTerms:
    """Each comment has the words that a term follows, or an example of it."""

    finding: tuple[str, str]  # "3 of 20 features": ("separate", "high risk from low risk")
    statistic: str  # "the largest ... statistic"
    heading: str  # of the column of conditions: "high risk if"
    titles: Mapping[str, str]  # of the effects, in lower case
    number: Callable[[float | None], str]  # writes an effect
    remark: str  # sentences on the outcome, for the summary
    observations: str  # "We screened 20 features in 300 observations"
    aim: str  # "We sought"
    side: Callable[[str], str]  # the same sentence, given the direction
    descriptions: Mapping[str, str]  # "by", for each method
    scores: str  # "permutations of the"
    robust: str  # "with robust variances", where rows are independent
    validation: Statement  # what the validated effects are
    caption: str  # of the grid of the best features
    y_label: str
    x_label: str = ""  # of a panel that is not along the feature
    is_share: bool = False  # whether the panels' heights are
    condition: Callable[[Rule], str] = condition_of
    cites: tuple[str, ...] = ("maxstat", "remark")
