"""What a rule for choosing a treatment records of the outcome that it was made to improve."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bayescut.core.errors import InputError
from bayescut.core.types import Label


@dataclass(frozen=True)
class TrialOutcome:
    """The outcome of a trial. Validating with its sense reversed would reverse every effect.

    Attributes
    ----------
    kind
        "binary", "continuous" or "survival".
    better
        For a continuous outcome, whether "higher" or "lower" values are better. Otherwise None.
    good
        For a binary outcome, the label of the good result. Otherwise None.
    """

    kind: Literal["binary", "continuous", "survival"]
    better: Literal["higher", "lower"] | None = None
    good: Label | None = None

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "TrialOutcome":
        match saved["kind"], saved["better"], saved["good"]:
            case (
                ("binary", None, str() | int() | float())
                | ("continuous", "higher" | "lower", None)
                | ("survival", None, None)
            ):
                return cls(saved["kind"], saved["better"], saved["good"])
        raise InputError("its record of the trial's outcome is not one that bayescut writes")
