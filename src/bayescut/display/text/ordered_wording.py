"""What is said of ordered classes."""

from collections.abc import Iterator, Mapping, Sequence
from math import factorial
from typing import TYPE_CHECKING, Any, ClassVar

from bayescut.core.summary import Statement, Table
from bayescut.display.text import wording
from bayescut.display.text.rule_wording import RuleWording
from bayescut.display.text.wording import figure, level_text, percent, span
from bayescut.outcomes.ordered.methods import ORDERED_METHODS

if TYPE_CHECKING:
    from bayescut.analyses.ordered.result import OrderedCuts

_TITLES = {
    "balanced_accuracy": "Mean correct rate",
    "vus": "Volume under the ROC surface",
    "cost": "Expected cost per row",
}
_LONGEST_HEADER = 60  # characters of labels, past which the calls are numbered


class OrderedWording(RuleWording["OrderedCuts"]):
    """The words and tables of an `OrderedCuts`."""

    captions: ClassVar = {
        "classes": "The rows of each class along {feature}. Of a large or weighted class, the "
        "dots lie at even steps of its distribution.",
        "ecdf": "The proportion of each class up to each value. A class and the next are best "
        "told apart where their curves are furthest from each other.",
    }
    report_titles = "Report on ordered classes", "Report on stated cuts of ordered classes"

    @property
    def titles(self) -> Mapping[str, str]:  # type: ignore[override]
        return {name: _TITLES.get(name, name[0].upper() + name[1:]) for name in self.result.metrics}

    def claim(self) -> str:
        return f"follows the order of {self.result.marker.outcome}"

    def side(self, direction: str) -> str:
        return f"with {direction} values more severe"

    def reversal(self) -> str:
        against = "The rule's calls run against the order of the classes"
        return against if self.result.is_reversed else ""

    def expectation(self) -> str:
        result = self.result
        mean = percent(getattr(result.metrics["balanced_accuracy"], self.quoted))
        chance = percent(1 / len(result.study.classes))
        rest = f"{mean} of each class correctly on average, where chance gives {chance}"
        if result.stated is not None:
            return f"It calls {rest}."
        doubt = ", which its interval reaches" if result.may_be_chance else ""
        return f"On new rows the rule should call about {rest}{doubt}." if result.resamples else ""

    def findings(self) -> Iterator[str]:
        """Which classes the marker swaps or cannot tell apart, and which the rule never calls."""
        result, names, level = self.result, self.result.study.names, level_text(self.result)
        feature, alike = result.marker.feature, []
        for own, lower, upper in zip(result.neighbours, names, names[1:], strict=False):
            auc = f"(AUC {figure(own.auc)}, {level} {span(own.interval)})"
            if own.are_swapped and any(other.are_told_apart for other in result.neighbours):
                yield (
                    f"Along {feature}, {lower} and {upper} lie in the wrong order {auc}. Check the "
                    "order of the classes, or merge these two."
                )
            elif not own.are_told_apart and result.separates and not self.reversal():
                alike.append(f"{lower} from {upper} {auc}")
        if alike:
            yield (
                f"These rows do not show that {feature} tells {', or '.join(alike)}. "
                "A cut between two such classes may mean nothing: consider merging them."
            )
        calls = result.confusion.sum(axis=0)
        if uncalled := [name for name, rows in zip(names, calls, strict=True) if not rows]:
            why = ": no range of values is better given that call" if result.stated is None else ""
            yield f"The rule calls no row {' or '.join(uncalled)}{why}."

    def doubts(self) -> Iterator[str]:
        result, found = self.result, self.result.resamples
        sizes = zip(result.study.names, result.sample.unweighted.sizes, strict=True)
        if few := [f"{name} has {size}" for name, size in sizes if size < wording.FEW_ROWS]:
            yield f"With so few rows in a class ({wording.listing(few)}), its figures are rough."
        if result.stated is None and result.separates and self.reversal():
            side = "lower" if result.study.tends_to_fall else "higher"
            yield (
                f"The rule runs against the trend, in which {side} values are more severe: it may "
                f"rest on a few extreme rows. To follow the trend, give the direction {side}."
            )
        if found and result.separates and found.other_shape > found.count / 10:
            yield "The direction is unstable: over a tenth of the resamples did not share it."

    def groups_table(self) -> Table:
        """The rows of each class by their call."""
        return self._by_call([[f"{n:,}" for n in row] for row in self.result.confusion.tolist()])

    def _by_call(self, cells: Sequence[Sequence[str]]) -> Table:
        classes = calls = list(map(str, self.result.study.classes))
        if len("".join(classes)) > _LONGEST_HEADER:
            calls = [f"({place})" for place in range(1, len(classes) + 1)]
            classes = [" ".join(own) for own in zip(calls, classes, strict=True)]
        header = [self.result.marker.outcome, *(f"called {label}" for label in calls)]
        return Table(header, [[label, *row] for label, row in zip(classes, cells, strict=True)])

    def further_tables(self) -> Iterator[str | Table]:
        result, level = self.result, level_text(self.result)
        which = f", {self.quoted}" if result.stated is None else ""
        yield f"The proportion of each class that gets each call{which}:"
        yield self._by_call([list(map(figure, row)) for row in getattr(result.rates, self.quoted)])
        yield "Each class beside the next. An AUC of 0.5 means that the two are not told apart."
        cuts = list(range(len(result.cuts)))[:: -1 if result.rule.low_is_positive else 1]
        rows = [
            [
                f"{pair.lower} and {pair.upper}",
                *(result.rule.printed[at], wording.interval_text(result, at)),
                *(figure(pair.auc), span(pair.interval)),
            ]
            for pair, at in zip(result.neighbours, cuts, strict=True)
        ]
        yield Table(["Classes", "Cut", level, "AUC", level], rows)

    def rules_table(self, title: str, results: Mapping[Any, "OrderedCuts"]) -> Table:
        """Several results, a row each."""
        level, name = level_text(self.result), "balanced_accuracy"
        return Table(
            [title, "Rows", "Severe if", "Cuts", level, f"{_TITLES[name]}, {self.quoted}", level],
            [
                [
                    *(str(label), f"{own.study.observations:,}", str(own.rule.direction)),
                    *(", ".join(own.rule.printed), wording.intervals_text(own)),
                    figure(getattr(own.metrics[name], self.quoted)),
                    span(own.metrics[name].interval),
                ]
                for label, own in results.items()
            ],
        )

    def main_metrics(self) -> Sequence[str]:
        return [name for name in self.result.metrics if name in _TITLES]

    def rows_detail(self) -> str:
        return f"in {len(self.result.study.classes)} classes"

    def metrics_key(self) -> str:
        return (
            "A class's correct rate is the proportion of its rows that the rule puts in that "
            "class. The volume is the chance that one row of each class has its value in the "
            "classes' order."
        )

    def settings(self) -> list[str]:
        chance = f"Chance gives a volume of 1/{factorial(len(self.result.study.classes)):,}."
        return [chance, *super().settings()]

    def further_methods(self) -> list[Statement]:
        text = "Each class was compared with the next by the area under the ROC curve (AUC)."
        return [Statement(text, ("delong",))]

    def plots(self) -> list[str]:
        further = {"resamples": self.result.resamples, "subgroups": self.result.subgroups}
        return ["classes", "ecdf", *(kind for kind, is_there in further.items() if is_there)]

    def call_parts(self) -> tuple[Any, dict[str, Any]]:
        return self.result.study.stages.given, vars(self.result.options)

    def method_description(self, other: "OrderedCuts") -> str:
        return ORDERED_METHODS[other.choice.method].description
