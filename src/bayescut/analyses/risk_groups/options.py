"""The options of risk groups."""

from dataclasses import dataclass
from typing import Any

from bayescut.core.errors import between
from bayescut.core.options import option


@dataclass(frozen=True, eq=False, kw_only=True)
class RiskOptions:
    """What else is said of risk groups."""

    adjust: Any = option(
        None,
        "For risk groups: a covariate to adjust the hazard ratio for. A column of words is taken "
        "as categories.",
        python="Or a list of them, or a dict from names to arrays.",
    )
    mean_until: float | None = option(
        None,
        "For risk groups: the time up to which mean survival is taken. By default the longest that "
        "every group was followed.",
    )

    def __post_init__(self) -> None:
        if self.mean_until is not None:
            between("mean_until", self.mean_until)
