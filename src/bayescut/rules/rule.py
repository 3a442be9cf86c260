"""A rule: the regions of a feature in which each class is predicted."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayescut.core.errors import InputError, listing, whole_number
from bayescut.core.saved import write_saved
from bayescut.core.summary import plain, printable
from bayescut.core.types import Bools, FilePath, Floats, Label
from bayescut.io.inputs import load_values
from bayescut.io.records import Values
from bayescut.rules.development import Deferred, Development
from bayescut.rules.printing import class_text, forms, number_text
from bayescut.rules.trial import TrialOutcome

GREY_ZONE = "grey zone"
_WHOLE_LINE = -math.inf, math.inf


@dataclass(frozen=True, repr=False)
class Rule:
    """Cuts that divide a feature into regions `[low, high)`, each with a label.

    Two classes alternate. Ordered `classes` follow one another.

    Parameters
    ----------
    cuts
        Ascending and finite. With none, everyone gets the class of the one region.
    low_is_positive
        Whether the lowest region that has a class is positive.
    feature
        The marker's name.
    positive, negative
        The labels of the two classes.
    printed
        The cuts as `str` shows them: in few digits, and dividing the rows that chose them just as
        the exact cuts do. By default, in full. The cut just above an upper detection limit is
        written as the pooled rows are, such as ">100".
    grades
        The words of an ordered grade, lowest first. The cuts then lie on their ranks 1, 2, ...
    grey, grey_label
        The index of a region that gets neither class, and its label.
    classes
        Ordered classes, from the `negative` to the `positive` one. There is one cut fewer, and
        two cuts are equal where the class between them is never predicted.
    trial
        For a rule that chooses a treatment, the kind of outcome that it was made for and which
        results are good. It is saved, and `assess` and `apply` use it unless told otherwise.
    caution
        Why the rule should not be relied on. It is saved, and `apply` repeats it.
    sources
        The files that the rule came from, which `save` will not overwrite.

    Examples
    --------
    >>> rule = Rule((2.5,), low_is_positive=False, feature="dose", positive="R", negative="NR")
    >>> print(rule)
    R if dose >= 2.5, otherwise NR
    >>> rule.predict([1, 2.5, None]).tolist()
    ['NR', 'R', None]
    >>> print(Rule((2, 4), low_is_positive=False, positive="R", negative="NR", grey=1))
    R if x >= 4, NR if x < 2, otherwise grey zone
    >>> print(Rule.ordered((2, 4), ("none", "mild", "severe")))
    none if x < 2, mild if x >= 2 and x < 4, otherwise severe
    """

    cuts: tuple[float, ...]
    low_is_positive: bool
    feature: str = "x"
    positive: Label = True
    negative: Label = False
    printed: tuple[str, ...] = ()
    grades: tuple[str, ...] = field(default=(), kw_only=True)
    grey: int | None = field(default=None, kw_only=True)
    grey_label: str = field(default=GREY_ZONE, kw_only=True)
    classes: tuple[Label, ...] = field(default=(), kw_only=True)
    trial: TrialOutcome | None = field(default=None, kw_only=True, compare=False)
    caution: str = field(default="", kw_only=True, compare=False)
    sources: tuple[Path, ...] = field(default=(), kw_only=True, compare=False)

    def __post_init__(self) -> None:
        ends = (1, math.nextafter(len(self.grades), math.inf)) if self.grades else _WHOLE_LINE
        cuts = [cut for cut, _ in groupby(self.cuts)] if self.classes else self.cuts
        if not all(a < b for a, b in pairwise((ends[0], *cuts, ends[1]))):
            where = "between two grades" if self.grades else "finite"
            raise InputError(f"A rule's cuts must be {where} and ascending, not {self.cuts}.")
        if self.grey is not None:
            whole_number("The index of a rule's grey region", self.grey, 0, len(self.cuts))
        if self.classes and (
            (self.classes[0], self.classes[-1]) != (self.negative, self.positive)
            or (len(self.cuts), self.grey) != (len(self.classes) - 1, None)
        ):
            raise InputError(
                f"A rule of the classes {listing(self.classes)} needs {len(self.classes) - 1} "
                "cuts. Make it with Rule.ordered."
            )
        if len(set(self.labels)) < len(self.labels):
            raise InputError(f"A rule needs different labels, not {listing(self.labels)}.")
        if self.grades:  # a cut is written as the lowest grade above it
            words = tuple(self.grades[math.ceil(cut) - 1] for cut in self.cuts)
            object.__setattr__(self, "printed", words)
        if not self.printed:
            object.__setattr__(self, "printed", tuple(map(number_text, self.cuts)))
        if len(self.printed) != len(self.cuts):
            raise InputError("A rule needs one printed form for each cut.")

    @classmethod
    def ordered(
        cls, cuts: Sequence[float], classes: Sequence[Label], falls: bool = False, **parts: Any
    ) -> "Rule":
        """Make a rule for ordered classes.

        Parameters
        ----------
        cuts
            In ascending order, and one fewer than the classes.
        classes
            The labels, from the least severe.
        falls
            Whether the marker is lower in the more severe classes.
        **parts
            Any other parameters of `Rule`, such as `feature`.
        """
        ends: dict[str, Any] = {"negative": classes[0], "positive": classes[-1]}
        return cls(tuple(cuts), falls, classes=tuple(classes), **ends, **parts)

    @property
    def development(self) -> Development | None:
        """The totals and metrics of the study that the rule came from, which are saved with it."""
        # It is not a field, so that `dataclasses.replace` cannot hand it on to another rule.
        held: Deferred | Development | None = vars(self).get("_development")
        return held.found if isinstance(held, Deferred) else held

    @property
    def is_developed(self) -> bool:
        """Whether there is a `development`, told without computing it."""
        return vars(self).get("_development") is not None

    def developed(self, development: Deferred | Development | None) -> "Rule":
        """This rule with those figures."""
        object.__setattr__(rule := copy(self), "_development", development)
        return rule

    @property
    def labels(self) -> tuple[Label, ...]:
        """Any ordered `classes`; or the negative label, the positive one, then any `grey_label`."""
        classes = self.classes or (self.negative, self.positive)
        return classes if self.grey is None else (*classes, self.grey_label)

    @property
    def calls(self) -> list[int]:
        """The index into `labels` of each region, from the lowest."""
        if self.classes:
            return list(range(len(self.classes)))[:: -1 if self.low_is_positive else 1]
        regions = len(self.cuts) + (self.grey is None)
        calls = [(self.low_is_positive + region) % 2 for region in range(regions)]
        return calls if self.grey is None else [*calls[: self.grey], 2, *calls[self.grey :]]

    def rises(self, index: int) -> bool:
        """Whether the region above a cut is nearer to positive than the one below it."""
        if self.classes:
            return not self.low_is_positive
        below, above = ((0, 2, 1)[call] for call in self.calls[index : index + 2])
        return above > below

    @property
    def direction(self) -> Literal["higher", "lower", "inside", "outside"] | None:
        """Where the positives lie; None for a rule with no cut, or with more than two."""
        if self.classes:
            return "lower" if self.low_is_positive else "higher"
        match self.calls:
            case [0, 1] | [0, 2, 1] | [2, 0, 1] | [0, 2] | [2, 1]:
                return "higher"
            case [1, 0] | [1, 2, 0] | [1, 0, 2] | [1, 2] | [2, 0]:
                return "lower"
            case [0, 1, 0] | [0, 1, 2] | [2, 1, 0]:
                return "inside"
            case [1, 0, 1]:
                return "outside"
        return None

    @property
    def condition(self) -> str:
        """When the positive class is predicted, such as "x >= 2"."""
        return self.when(self.positive)

    def when(self, label: Label) -> str:
        """The condition under which the rule gives a label; empty if it never or always does."""
        ends = pairwise((-math.inf, *self.cuts, math.inf))
        calls = enumerate(zip(self.calls, ends, strict=True))
        regions = (at for at, (call, (a, b)) in calls if self.labels[call] == label and a < b)
        return " or ".join(map(self.region, regions))

    def region(self, index: int) -> str:
        """The condition of one region, counted from the lowest."""
        sides = zip((True, False), (None, *self.printed, None)[index:], strict=False)
        return " and ".join(self._inequality(*side) for side in sides if side[1])

    def _inequality(self, above: bool, cut: Any) -> str:
        if cut.startswith(">") and not self.grades:
            return f"{self.feature} {'>' if above else '<='} {cut[1:]}"
        return f"{self.feature} {'>=' if above else '<'} {cut}"

    def __str__(self) -> str:
        if not self.cuts:
            return printable(f"{self.labels[self.calls[0]]} whatever the value of {self.feature}")
        order: list[Label] = [self.positive, self.negative, *self.labels[2:]]
        if self.classes:  # in the order of the cuts
            order = [self.classes[call] for call in self.calls]
        *stated, otherwise = order
        cases = [f"{label} if {self.when(label)}" for label in stated if self.when(label)]
        return printable(", ".join([*cases, f"otherwise {otherwise}"]))

    def naming(self, outcome: str) -> str:
        """The rule in words, with the outcome named beside labels such as 0 and 1."""
        positive, negative = (class_text(outcome, own) for own in (self.positive, self.negative))
        classes = tuple(class_text(outcome, own) for own in self.classes)
        return str(replace(self, positive=positive, negative=negative, classes=classes))

    def __repr__(self) -> str:
        return f"<Rule: {self}>"

    def is_positive(self, values: Floats) -> Bools:
        """Which numbers fall in a positive region."""
        return np.equal(self._codes(values), self.labels.index(self.positive))

    def _codes(self, values: Floats) -> NDArray[np.int8]:
        calls = self.calls
        codes = np.full(np.shape(values), calls[0], np.int8)
        for cut, step in zip(self.cuts, np.diff(calls).astype(np.int8), strict=True):
            codes += (values >= cut) * step
        return codes

    def classify(self, cells: Values) -> NDArray[np.int8]:
        """Each cell's index into `labels`, or -1 where its side of a cut is unknown."""
        unknown = np.isnan(cells.low)
        for cut in self.cuts:
            unknown |= (cells.low < cut) & (cut <= cells.high)
        codes = self._codes(cells.low)
        codes[unknown] = -1
        return codes

    def predict(self, x: Any, *, data: Any = None) -> NDArray[Any]:
        """Classify values of the marker.

        Parameters
        ----------
        x
            The values, a table that has the rule's feature, or the name of a column of `data`.
        data
            A table or a file, if `x` is a name.

        Returns
        -------
        numpy.ndarray
            The label of each value. It is None where the value is missing, or is past a detection
            limit that leaves its side of a cut unknown.
        """
        codes = self.classify(load_values(x, data=data, name=self.feature, grades=self.grades))
        labels = [*self.labels, None] if (codes < 0).any() else self.labels
        is_mixed = len(set(map(type, labels))) > 1
        predicted: NDArray[Any] = np.array(labels, dtype=object if is_mixed else None).take(codes)
        return predicted

    def to_dict(self) -> dict[str, Any]:
        """The rule's text and parts, as plain values that JSON can hold."""
        parts = {own.name: getattr(self, own.name) for own in fields(self) if own.name != "sources"}
        if self.grey_label == GREY_ZONE:
            del parts["grey_label"]
        for name in ("classes", "trial"):
            if not parts[name]:
                del parts[name]
        return {"text": str(self), **plain(parts)}

    def to_saved(self) -> dict[str, Any]:
        """What `from_dict` reads: `to_dict`, and any figures of the rule's development."""
        figures = self.development
        return self.to_dict() | ({"development": plain(figures)} if figures else {})

    def save(self, path: FilePath) -> None:
        """Write the rule and its `development` as JSON, for `load` and `apply`.

        Parameters
        ----------
        path
            The file to write, ending in ".json".
        """
        write_saved(path, "rule", self.to_saved(), self.sources)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Rule":
        """Rebuild a saved rule, and refuse one whose parts no longer agree."""
        match {"grades": [], "grey": None, "classes": [], **saved}:  # version 1 had none of these
            case {
                "cuts": [*cuts],
                "low_is_positive": bool(side),
                "feature": str(feature),
                "positive": str() | int() | float() as positive,
                "negative": str() | int() | float() as negative,
                "printed": [*printed],
                "grades": [*grades],
                "grey": None | int() as grey,
                "classes": [*classes],
            } if all(type(cut) in (int, float) for cut in cuts):
                exact, short = tuple(map(float, cuts)), tuple(map(str, printed))
                rule = cls(
                    *(exact, side, feature, positive, negative, short),
                    grades=tuple(map(str, grades)),
                    grey=grey,
                    grey_label=str(saved.get("grey_label", GREY_ZONE)),
                    classes=tuple(classes),
                )
                agree = grades or all(map(_is_written_as, exact, short))
                if agree and saved.get("text") == str(rule):
                    figures, given = saved.get("development"), saved.get("trial")
                    trial = TrialOutcome.from_dict(given) if given else None
                    rule = replace(rule, trial=trial, caution=str(saved.get("caution", "")))
                    return rule.developed(Development.from_dict(figures) if figures else None)
        raise InputError(
            "The saved rule is damaged: its cuts, side, labels and text are missing or disagree. "
            "Save it again."
        )


def _is_written_as(cut: float, text: str) -> bool:
    """Whether the text is a rounding of the cut, as it is unless someone edited one of the two."""
    past_limit = f">{number_text(math.nextafter(cut, -math.inf))}"
    return text == past_limit or text in forms(cut)
