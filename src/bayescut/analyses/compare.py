"""The methods side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bayescut.analyses.base import RuleResult
from bayescut.analyses.cutpoint import cutpoint
from bayescut.analyses.kinds import kind_of
from bayescut.core.errors import InputError
from bayescut.core.summary import Result, Summary, Table, plain
from bayescut.core.types import FilePath
from bayescut.display.text import wording
from bayescut.outcomes.binary.methods.base import Method
from bayescut.outcomes.binary.methods.catalogue import as_method

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Compared = TypeVar("Compared", bound=RuleResult)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result, Generic[Compared]):
    """The same analysis by several methods, as `compare` returns it.

    Attributes
    ----------
    results
        Each method's result, by the method's name.
    skipped
        Why any method could not be run, by its name.
    """

    results: Mapping[str, Compared]
    skipped: Mapping[str, str]

    @property
    def first(self) -> Compared:
        """The result of the first method."""
        return next(iter(self.results.values()))

    def summary(self) -> Summary:
        parts: list[str | Table] = [
            *self.first.among_methods(self.results),
            *(f"{name} was not run. {reason}" for name, reason in self.skipped.items()),
            "Choose a method before looking: picking the best row makes its figures optimistic. "
            + wording.account(self.first, self.first.marker.notes),
        ]
        return Summary(self.first.evidence, parts)

    def to_dict(self) -> dict[str, Any]:
        """`cuts` and `rule` are those of the first method."""
        first = self.first
        shared = {"rule": str(first.rule), "cuts": first.cuts, "rows": first.rows}
        content: dict[str, Any] = plain(shared | {"methods": self.results, "skipped": self.skipped})
        return content

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw each method's cut with its interval."""
        from bayescut.display.plots.side_by_side import draw_comparison

        return draw_comparison(self.results, self.skipped, ax, label=label)

    def report(self, path: FilePath) -> None:
        """Write the first method's report, with these methods side by side."""
        self.first._write_report(path, self)


def compare(
    x: Any, y: Any, *, methods: Sequence[str | Method] | None = None, **options: Any
) -> Comparison[Any]:
    """Find the cutpoint by each of several methods, on the same rows and the same resamples.

    Parameters
    ----------
    x, y, **options
        As for `cutpoint`, except that `method`, `by` and `grey_zone` cannot be given.
    methods
        Names or objects; by default all that suit the outcome. After the first, one that cannot
        run is listed as skipped.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> x, y = [1, 2, 3, 4, 7, 8, 9, 10], [0, 0, 0, 0, 1, 1, 1, 1]
    >>> found = compare(x, y, methods=["empirical", "normal"], n_resamples=0)
    >>> {name: round(result.cut, 6) for name, result in found.results.items()}
    {'empirical': 5.5, 'normal': 5.5}
    """
    if unusable := sorted({"method", "by", "grey_zone"} & options.keys()):
        raise InputError(f"compare takes no {unusable[0]}. Give `methods`, or use `cutpoint`.")
    if methods is None:
        methods = tuple(kind_of(y).methods)
    if isinstance(methods, str | Method) or not methods:
        raise InputError("methods must be a list of one or more, such as ['auto', 'kde'].")
    first, *others = map(as_method, methods)
    return Comparison(*cutpoint(x, y, method=first, **options).beside(others))
