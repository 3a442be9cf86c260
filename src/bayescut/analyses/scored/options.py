"""The options of a search for groups."""

from dataclasses import dataclass

from bayescut.analyses.settings import Settings
from bayescut.core.errors import Argument, InputError, between, whole_number
from bayescut.core.options import option
from bayescut.engine.scored.split import Split


@dataclass(frozen=True, kw_only=True)
class GroupOptions:
    """How many groups are made, and how small one may be."""

    min_share: float = option(0.1, "The smallest proportion of the rows that a group may hold.")
    n_groups: int | None = option(
        None, "The number of groups. 3 makes three, even if they do no better than two."
    )

    def __post_init__(self) -> None:
        if self.n_groups is not None:
            whole_number("n_groups", self.n_groups, 2, 3)
        between("min_share", self.min_share, 0, 0.5)

    def split(self, settings: Settings) -> Split:
        """What is sought first. A second cut that `max_cuts` merely allows may then be dropped."""
        if self.n_groups and settings.max_cuts != "auto":
            names = Argument("n_groups"), " or ", Argument("max_cuts")
            raise InputError("The number of groups is given twice. Leave out ", *names, ".")
        n_cuts = 1 if settings.max_cuts == "auto" else settings.max_cuts
        n_cuts = self.n_groups - 1 if self.n_groups else n_cuts
        if n_cuts > 2:
            raise InputError(
                "There can be at most three groups. Give ", Argument("max_cuts", 2), "."
            )
        if self.min_share * (n_cuts + 1) >= 1:
            raise InputError("Three groups need ", Argument("min_share"), " to be below a third.")
        return Split(n_cuts, self.min_share, settings.direction)
