"""The report of a screen."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from bayescut.core.output import check_target
from bayescut.core.state import off_screen
from bayescut.core.summary import Statement, Table
from bayescut.core.types import FilePath
from bayescut.display.report.calls import call, stated
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.methods import settings_arguments
from bayescut.display.report.page import REPORT_SUFFIXES, Code, Page, Section, rows_section
from bayescut.display.text.screen_wording import (
    effect_limits,
    limits_text,
    scored_remark,
    shown_text,
    weighting_text,
)
from bayescut.display.text.wording import figure, misfit_text, observed_text
from bayescut.outcomes.binary.significance import allowances
from bayescut.outcomes.survival import horizon

if TYPE_CHECKING:
    from bayescut.analyses.screen.result import Screened, Screening
    from bayescut.analyses.screen.scored.result import ScoredScreening
    from bayescut.analyses.screen.scored.winner import ValidatedEffects
    from bayescut.analyses.screen.winner import CrossValidated

_LISTED = 50


def write_report(found: "Screening", path: FilePath) -> None:
    positive, validated = found.study.class_name(True), found.winner.validated
    facts = [("The best's Youden index", figure(found.winner.youden, 2), "on these rows")]
    if validated:
        limits = limits_text(validated, "youden")
        facts.append(("Cross-validated", figure(validated.youden, 2), limits))
    captions = (
        "Features by evidence. Each index is optimistic, as these rows also chose its cut.",
        f"Each class's values, with the cut. A title says when {positive} is called.",
    )
    notes, aside = list(filter(None, [misfit_text(found.shape)])), observed_text(found.observed)
    _write(found, path, facts, captions, _class_methods(found), notes=notes, aside=aside)


def write_scored_report(found: "ScoredScreening", path: FilePath) -> None:
    terms, (name, value) = found.terms, next(iter(found.winner.effects.items()))
    facts = [(f"The best's {terms.titles[name]}", terms.number(value), "on these rows")]
    if validated := found.winner.validated:
        limits = effect_limits(found, validated, name)
        facts.append(("Cross-validated", terms.number(validated.effects[name]), limits))
    captions = (
        "Features by evidence. Each statistic is optimistic, as these rows also chose its cut.",
        terms.caption,
    )
    _write(found, path, facts, captions, _scored_methods(found), aside=scored_remark(found))


@off_screen()
def _write(
    found: "Screened",
    path: FilePath,
    facts: list[tuple[str, str, str]],
    captions: tuple[str, str],
    methods: Iterable[str | Statement],
    **remarks: Any,
) -> None:
    """The ranking, the best features, what was left out, and the methods."""
    check_target(path, REPORT_SUFFIXES, found.sources)
    source = found.sources[0] if found.sources else None
    grid = picture(found.plot_top(), "best-features", captions[1])
    sections = [_ranking(found, captions[0]), Section("The first features", [grid])]
    if found.analyses:
        sections.append(Section("Full analyses", [a.summary() for a in found.analyses.values()]))
    sections += _skipped(found)
    sections += [rows_section(found.rows, source, [*weighting_text(found), *found.notes])]
    prose = Citations().prose([*methods, *_top_methods(found), software(found.options.rng)])
    if not (found.winner.is_discovery and found.winner.rule.cuts):
        facts = [("Least q-value", f"{found.columns['q_value'][0]:.2g}", "of any feature")]
    Page(
        kind="Screening report",
        subject=found.outcome,
        headline=found.headline,
        verdict=found.winner_text(),
        supported=bool(found.discoveries),
        facts=[
            ("Features", f"{found.n_features:,}", f"{len(found.skipped):,} more skipped"),
            ("Discoveries", f"{len(found.discoveries):,}", f"with q at most {found.options.fdr:g}"),
            *facts,
        ],
        sections=[*sections, Section("Methods", [prose, _call(found)])],
        **remarks,
    ).write(path, found.sources)


def _ranking(found: "Screened", caption: str) -> Section:
    reading = "p allows for the search over cuts, and q for the number of features."
    if found.options.n_permutations:
        reading += " Family p is the chance that noise alone gives any feature so small a p."
    count = max(_LISTED, len(found.discoveries))
    reading += f" {shown_text(found, count)}."
    drawing = picture(found.plot(narrow_axes(3)).figure, "ranking", caption)
    return Section("Ranking", [drawing, reading, _verdict_first(found.ranking(count))])


def _verdict_first(table: Table) -> Table:
    """Put each feature's evidence beside its name, so that a narrow screen shows both."""
    first = [0, *(list(table.header).index(name, 1) for name in ("q", "discovery"))]
    order = [*first, *(i for i in range(len(table.header)) if i not in first)]
    header, *rows = ([row[i] for i in order] for row in (table.header, *table.rows))
    return Table(header, rows)


def _skipped(found: "Screened") -> list[Section]:
    # A reason may quote a cell, such as a patient's name, which a report must not hold.
    rows = [[name, reason.partition(":")[0]] for name, reason in found.skipped.items()]
    more = f"And {len(rows) - _LISTED:,} more." if len(rows) > _LISTED else ""
    table = Table(["Column", "Reason"], rows[:_LISTED])
    return [Section("Skipped", [table, more])] if rows else []


def _opening(found: "Screened", rest: str) -> Iterator[str | Statement]:
    rows = len(found.cohort.is_positive)
    yield f"We screened {found.n_features:,} features in {rows:,} observations{rest}."
    yield from (*exclusions(found.rows), *weighting_text(found))
    if follow_up := found.cohort.follow_up:
        yield from horizon.methods(follow_up, found.cohort.weighting)
    if follow_up or found.cohort.is_scored:
        yield (
            f"A feature was skipped if no cut-off left {100 * found.options.min_share:g}% of the "
            "observations on each side."
        )
    yield "Each feature was treated alike, without its own missing values."


def _control(found: "Screened", is_permuted: bool, permuted: str) -> Iterator[Statement]:
    options = found.options
    yield Statement(f"The false discovery rate was controlled at {options.fdr * 100:g}%.", ("fdr",))
    if options.n_permutations:
        draws = (
            f"permutations of the {permuted}" if is_permuted else "random sign flips of the scores"
        )
        text = f"the least p-value in each of {options.n_permutations:,} {draws}"
        yield Statement(f"Family-wise p-values came from {text}.", ("min-p",))


def _folds(found: "Screened", validated: "CrossValidated | ValidatedEffects") -> Statement:
    design = found.study.sample.design
    units = " of whole clusters" if design and design.everyone.is_clustered else ""
    return Statement(
        f"The best rule was assessed by stratified {validated.n_folds}-fold cross-validation"
        f"{units} ({validated.n_splits} held-out folds in all), with the feature and its rule "
        "chosen again in each.",
        ("selection",),
    )


def _class_methods(found: "Screening") -> Iterator[str | Statement]:
    test = "permutation p-value of that index (the Kolmogorov-Smirnov statistic) or a bound on it"
    if not found.cohort.is_simple:
        allowed = allowances(found.study.sample)
        test = f"p-value of a score test of that index that allows for {allowed}"
    had = "the" if found.cohort.follow_up else f"{found.outcome} ="
    rest = f", of which {found.cohort.is_positive.sum():,} had {had} {found.positive}"
    yield from (*_opening(found, rest), *found.choice.methods)
    if found.shape:
        yield from found.shape.methods
        yield "That check was of the first feature only."
    yield (
        "Features were ranked by p-value, and equal p-values by the largest observed Youden index."
    )
    yield f"Each p-value is the {test}, and so allows for the search over cuts."
    yield from _control(found, found.cohort.is_simple, "labels")
    if validated := found.winner.validated:
        yield _folds(found, validated)
        sizes = "" if found.study.sample.is_simple else " on effective sample sizes"
        widened = f"Its intervals are score intervals{sizes}, widened as calibrated by simulation."
        yield Statement(widened, ("wilson",))


def _scored_methods(found: "ScoredScreening") -> Iterator[str | Statement]:
    terms, options = found.terms, found.options
    yield from _opening(found, terms.observations)
    yield Statement(
        f"We sought {terms.aim}, {terms.side(options.direction)}, by "
        f"{terms.descriptions[options.method.name]}. In the terms of REMARK, no cut-off was "
        "prespecified.",
        terms.cites,
    )
    robust = terms.robust if found.is_permuted else "throughout"
    yield (
        f"Features were ranked by the p-value of their largest {terms.statistic} statistic, which "
        "allows for the search over cut-offs. It came from a saddlepoint approximation to the "
        f"permutation distribution{robust and f', with robust variances {robust}'}."
    )
    if found.p_value_factor > 1:
        yield (
            f"As rows or events were few, each p-value was multiplied by {found.p_value_factor:.3g}"
            ", the factor by which that approximation fell short of random permutations."
        )
    yield from _control(found, found.is_permuted, terms.scores)
    if validated := found.winner.validated:
        yield from (_folds(found, validated), terms.validation)


def _top_methods(found: "Screened") -> Iterator[Statement]:
    if count := len(found.analyses):
        first = "feature was" if count == 1 else f"{count:,} features were"
        yield Statement(
            f"The first {first} also analysed in full, with {found.options.n_resamples:,} "
            "bootstrap resamples, and with intervals of performance that were widened for the "
            "selection.",
            ("fcr",),
        )


def _call(found: "Screened") -> Code:
    given = {name: stated(name, value) for name, value in found.given.items()}
    arguments, options = [given.pop("X"), given.pop("y")], settings_arguments(found.options)
    if not found.options.top:
        del options["n_resamples"]
    if found.cohort.is_scored:
        del options["criterion"]
        # Of these outcomes, only a trial's may have a positive label.
        given["positive"] = getattr(found.cohort.responses, "good", None)
    else:
        given["positive"] = None if found.cohort.follow_up else found.positive
    return call("screen", arguments, given | options)
