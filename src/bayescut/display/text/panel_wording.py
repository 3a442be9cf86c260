"""A panel in words and tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bayescut.core.summary import Statement, Summary, Table, p_text
from bayescut.display.text import cutpoint_wording, wording
from bayescut.display.text.wording import figure, figures_within, percent, span
from bayescut.rules.formula import Formula
from bayescut.rules.printing import number_text

if TYPE_CHECKING:
    from bayescut.analyses.binary.result import Cutpoint
    from bayescut.analyses.panel.result import MarkerPanel

FITTED = "The score was fitted to these rows, so any figure that is not validated is optimistic."
_MOST_NAMED = 4
_OVERFITTED = 0.05  # an AUC that falls by more on validation gets a caution


def caution(on_score: "Cutpoint") -> str:
    """What a saved panel says of itself, if its own rows did not support it."""
    if on_score.separates:
        return ""
    return (
        "The rows that made this panel gave no evidence that it separates the classes "
        f"({p_text(on_score.p_value)})."
    )


def rival_name(result: "MarkerPanel") -> str:
    over = result.gain.over
    if not result.gain.is_base:
        return f"the best single marker, {over[0]}"
    if len(over) > _MOST_NAMED:
        return f"the {len(over)} base markers"
    return wording.joined(over)


def evidence(result: "MarkerPanel") -> str:
    own, auc = result.on_score, result.metrics["auc"]
    claim = f"panel separates {cutpoint_wording.classes_text(own)}"
    figures = (
        f"validated AUC {figure(auc.validated)} ({wording.level_text(own)} {span(auc.interval)}; "
        f"{p_text(result.p_value)})"
    )
    return f"{'The' if result.separates else 'No evidence that the'} {claim}: {figures}."


def gain_text(result: "MarkerPanel", subject: str = "It") -> str:
    """The gain, and whether the rows show that there is one."""
    gain, level = result.gain, wording.level_text(result.on_score)
    low, high = gain.interval
    value, interval = figures_within([gain.validated], gain.interval)
    verdict = "does better than" if low > 0 else "does worse than" if high < 0 else ""
    return (
        f"{subject} {verdict or 'is not shown to do better than'} {rival_name(result)}: the gain "
        f"in AUC is {value} ({level} {interval})."
    )


def opening(result: "MarkerPanel") -> tuple[str, str]:
    """The headline and the sentences after it. The rule comes first only where it is supported."""
    own = result.on_score
    rule = wording.rule_text(own) if result.cuts else f"No cut. {result.reason}"
    if not result.separates:
        lead = f"The best rule for these rows: {rule}." if result.cuts else rule
        return f"{evidence(result)} Do not rely on it.", f"{lead} {gain_text(result)}"
    youden = result.metrics["youden"].interval
    is_sure = bool(youden and youden[0] > 0)
    does = cutpoint_wording.expectation(own) if is_sure else ""
    if result.cuts and not is_sure:
        does = "But its cut may do no better than chance."
    return rule, " ".join(filter(None, [evidence(result), gain_text(result), does]))


def members_table(result: "MarkerPanel") -> Table:
    printed = {term.marker: term for term in result.formula.printed.terms}
    is_chosen = result.n_candidates > len(result.members)
    rows = [
        [
            str(printed[own.marker]),
            number_text(printed[own.marker].coefficient),
            f"{own.per_sd:.2g}" if abs(own.per_sd) < 0.1 else f"{own.per_sd:.2f}",
            figure(own.auc) if own.auc >= 0.5 else f"{figure(1 - own.auc)} (lower)",
            *([percent(own.chosen)] if is_chosen else []),
        ]
        for own in result.members
    ]
    header = ["Term", "Coefficient", "Per SD", "AUC alone", *(["In folds"] if is_chosen else [])]
    return Table(header, rows)


def gain_table(result: "MarkerPanel") -> Table:
    gain, name = result.gain, rival_name(result).removeprefix("the ")
    rows = {"Panel": result.metrics["auc"], "Base markers" if gain.is_base else "": gain.auc}
    return Table(
        ["AUC", "Apparent", "Validated", wording.level_text(result.on_score)],
        [
            *(
                [
                    title or name[0].upper() + name[1:],
                    *figures_within([m.apparent, m.validated], m.interval),
                ]
                for title, m in rows.items()
            ),
            ["Gain", *figures_within([gain.apparent, gain.validated], gain.interval)],
        ],
    )


def choice_text(result: "MarkerPanel") -> str:
    """How the markers of the score, and the single one, were chosen."""
    gain, kept, sentences = result.gain, len(result.members), []
    if result.n_candidates > kept:
        others = "the base markers and those others" if gain.is_base else "those"
        sentences.append(
            f"Of {result.n_candidates:,} markers the score has {kept}: {others} with the best AUC "
            "alone."
        )
    if not gain.is_base:
        sentences.append(
            f"Each fold chose its own best single marker: {gain.over[0]} in "
            f"{percent(gain.chosen)} of them."
        )
    return " ".join(sentences)


def terms_text(formula: Formula) -> Iterator[str]:
    """What the functions in the formula mean."""
    terms = formula.terms
    if any(term.shift is not None for term in terms):
        yield "log is the natural logarithm."
    if zeros := [f"{number_text(own.zero)} for {own.marker}" for own in terms if own.zero]:
        yield (
            "Zero has no logarithm, so in new rows it is replaced by about the lowest value seen "
            f"here: {', '.join(zeros)}."
        )
    for term in (term for term in terms if term.grades):
        ranks = ", ".join(f"{word} = {rank}" for rank, word in enumerate(term.grades, start=1))
        yield f"The ranks of {term.marker} are {ranks}."


def cautions(result: "MarkerPanel") -> Iterator[str]:
    own, auc = result.on_score, result.metrics["auc"]
    yield from own.choice.notes
    yield from own.doubts
    if result.separates and auc.apparent - (auc.validated or 0) > _OVERFITTED:
        yield "The score is overfitted to these rows: quote only the validated figures."
    for floor in own.goal.criterion.floors if result.cuts else ():
        value = result.metrics[floor.metric].validated
        if value is not None and floor.sign * (value - floor.value) < 0:
            yield (
                f"The cut meets the bound on {floor.metric} ({floor.value:g}) only on the rows "
                f"that chose it: on held-out rows it was {figure(value)}."
            )


def reading_notes(result: "MarkerPanel") -> Iterator[str]:
    if result.skipped:
        reasons = [f"{name} ({why.rstrip('.')})" for name, why in result.skipped.items()]
        yield f"Columns that are no markers: {wording.listing(reasons)}."
    yield from result.on_score.marker.notes


def summary(result: "MarkerPanel") -> Summary:
    own, (headline, lead) = result.on_score, opening(result)
    how = [cutpoint_wording.settings_text(own), own.performance.remark, choice_text(result)]
    return Summary(
        headline,
        [
            result.rule.definition,
            *filter(None, [" ".join(terms_text(result.formula))]),
            lead,
            members_table(result),
            cutpoint_wording.metrics_table(own),
            gain_table(result),
            " ".join(filter(None, how)),
            wording.account(own, result.notes),
        ],
    )


def fitting_methods(result: "MarkerPanel") -> Iterator[Statement]:
    """How the score was made."""
    terms, kept = result.formula.terms, len(result.members)
    if result.n_candidates > kept:
        base = " beside the base markers" if result.gain.is_base else ""
        yield Statement(
            f"Of {result.n_candidates:,} candidate markers we kept {kept}, choosing{base} those "
            "whose own AUC lay furthest from 0.5."
        )
    yield Statement(
        f"The score is the linear predictor of a logistic regression on {kept} standardised "
        f"markers, with a ridge penalty ({result.penalty:.3g}) that was chosen by approximate "
        "marginal likelihood.",
        ("ridge",),
    )
    if logged := [term.marker for term in terms if term.shift is not None]:
        yield Statement(
            f"Skewed markers ({', '.join(logged)}) entered by their logarithm, which was decided "
            "without the outcome."
        )
    if any(term.lower is not None or term.upper is not None for term in terms):
        yield Statement("Values past a detection limit entered as the limit's value.")


def gain_methods(result: "MarkerPanel") -> Statement:
    rival = "the best single marker, which was chosen again in each fold"
    if result.gain.is_base:
        how = ", fitted in the same way" if len(result.gain.over) > 1 else ""
        rival = f"{', '.join(result.gain.over)} alone{how}"
    return Statement(
        f"The gain in AUC is the paired difference on the held-out observations from {rival}, "
        "with a variance that was raised likewise."
    )
