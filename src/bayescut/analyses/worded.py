"""A result whose summary and report are put together from a `RuleWording`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from bayescut.analyses.base import RuleResult
from bayescut.core.summary import Summary, Table, plain

if TYPE_CHECKING:
    from bayescut.analyses.compare import Comparison
    from bayescut.display.report.page import Page

_SETTINGS = ("direction", "confidence_level", "method", "max_cuts", "n_resamples", "rng")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class WordedResult(RuleResult):
    """The result of any outcome but two classes, whose text comes from its `words`."""

    @property
    @abstractmethod
    def words(self) -> Any:
        """The result's `RuleWording`."""

    @abstractmethod
    def _own_dict(self) -> dict[str, Any]:
        """The entries of `to_dict` that only this kind has. Its "settings" join the others."""

    @property
    def evidence(self) -> str:
        return str(self.words.evidence())

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(self.words.doubts())

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result should know."""
        return (*self.words.findings(), *self.words.cautions(), *self.marker.notes)

    def tabulated(self, title: str, results: Mapping[Any, Self]) -> list[str | Table]:
        return [self.words.rules_table(title, results)]

    def summary(self) -> Summary:
        summary: Summary = self.words.summary()
        return summary

    def to_dict(self) -> dict[str, Any]:
        arguments, own = self.settings.arguments(), self._own_dict()
        settings = {name: arguments[name] for name in _SETTINGS if name in arguments}
        shared = {
            "feature": self.marker.feature,
            "method": self.choice.method,
            "settings": settings | own.get("settings", {}),
            "columns": self.marker.weighting.names,
            "resamples": self._resample_counts(),
            "subgroups": self.subgroups,
            "rows": self.rows,
            "notes": self.notes,
        }
        content: dict[str, Any] = plain(self._common_dict() | own | shared)
        return content

    def page(self, comparison: "Comparison[Any] | None" = None) -> "Page":
        from bayescut.display.report.groups import group_page

        return group_page(self.words, comparison)
