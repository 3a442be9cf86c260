"""The report of a screen."""

from typing import TYPE_CHECKING, Any

from bayescut.core.output import check_target
from bayescut.core.state import off_screen
from bayescut.core.summary import Statement, Table
from bayescut.core.types import FilePath
from bayescut.display.report.calls import Variable, call, data
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.methods import settings_arguments
from bayescut.display.report.page import REPORT_SUFFIXES, Code, Page, Prose, Section, rows_section
from bayescut.display.screen_wording import limits_text, shown_text, weighting_text
from bayescut.display.wording import figure, misfit_text, observed_text
from bayescut.io.kinds import OutcomeKind
from bayescut.io.options import File
from bayescut.outcomes.survival import horizon

if TYPE_CHECKING:
    from bayescut.analyses.screen.result import Screening

_LISTED = 50
_MEANINGS = {"X": "features", "y": "labels", "data": "table", "labels": "table of labels"}


@off_screen()
def write_report(found: "Screening", path: FilePath) -> None:
    """The ranking, the best features, what was left out, and the methods."""
    check_target(path, REPORT_SUFFIXES, found.sources)
    source = found.sources[0] if found.sources else None
    positive = found.study.class_name(True)
    caption = f"Each class's values, with the cut. A title says when {positive} is called."
    grid = picture(found.plot_top(), "best-features", caption)
    sections = [_ranking(found), Section("The first features", [grid])]
    if found.analyses:
        sections.append(Section("Full analyses", [a.summary() for a in found.analyses.values()]))
    sections += _skipped(found)
    sections += [rows_section(found.rows, source, [*weighting_text(found), *found.notes])]
    sections += [Section("Methods", [_methods(found), _call(found)])]
    Page(
        kind="Screening report",
        subject=found.outcome,
        headline=found.headline,
        verdict=found.winner_text(),
        supported=bool(found.discoveries),
        facts=_facts(found),
        notes=list(filter(None, [misfit_text(found.shape)])),
        aside=observed_text(found.observed),
        sections=sections,
    ).write(path, found.sources)


def _facts(found: "Screening") -> list[tuple[str, str, str]]:
    winner, rate = found.winner, found.options.fdr
    facts = [
        ("Features", f"{found.n_features:,}", f"{len(found.skipped):,} more skipped"),
        ("Discoveries", f"{len(found.discoveries):,}", f"with q at most {rate:g}"),
    ]
    if not (winner.is_discovery and winner.rule.cuts):
        return [*facts, ("Least q-value", f"{found.columns['q_value'][0]:.2g}", "of any feature")]
    facts.append(("The best's Youden index", figure(winner.youden, 2), "on these rows"))
    if validated := winner.validated:
        facts.append(
            ("Cross-validated", figure(validated.youden, 2), limits_text(validated, "youden"))
        )
    return facts


def _ranking(found: "Screening") -> Section:
    caption = "Features by evidence. Each index is flattered by the rows that chose its cut."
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


def _skipped(found: "Screening") -> list[Section]:
    # A reason may quote a cell, such as a patient's name, which a report must not hold.
    rows = [[name, reason.partition(":")[0]] for name, reason in found.skipped.items()]
    more = f"And {len(rows) - _LISTED:,} more." if len(rows) > _LISTED else ""
    table = Table(["Column", "Reason"], rows[:_LISTED])
    return [Section("Skipped", [table, more])] if rows else []


def _methods(found: "Screening") -> Prose:
    options, validated, sample = found.options, found.winner.validated, found.study.sample
    test = "permutation p-value of that index (the Kolmogorov-Smirnov statistic) or a bound on it"
    if not (is_simple := found.cohort.is_simple):
        test = "p-value of a score test of that index that allows for weights and clusters"
    had = f"{found.outcome} = {found.positive}"
    if follow_up := found.cohort.follow_up:
        had = f"the {found.positive}"
    sentences: list[str | Statement] = [
        f"We screened {found.n_features:,} features in {len(found.cohort.is_positive):,} "
        f"observations, of which {found.cohort.is_positive.sum():,} had {had}.",
        *exclusions(found.rows),
        *weighting_text(found),
        *(horizon.methods(follow_up) if follow_up else ()),
        "Each feature was treated alike, without its own missing values.",
        *found.choice.methods,
        *(found.shape.methods if found.shape else ()),
        *(["That check was of the first feature only."] if found.shape else []),
        "Features were ranked by p-value, and equal p-values by the largest observed Youden index.",
        f"Each p-value is the {test}, and so allows for the search over cuts.",
        Statement(f"The false discovery rate was controlled at {options.fdr * 100:g}%.", ("fdr",)),
    ]
    if options.n_permutations:
        draws = "permutations of the labels" if is_simple else "random sign flips of the scores"
        text = f"the least p-value in each of {options.n_permutations:,} {draws}"
        sentences.append(Statement(f"Family-wise p-values came from {text}.", ("min-p",)))
    if validated:
        units = " of whole clusters" if sample.design and sample.design.is_clustered else ""
        sizes = "" if sample.is_simple else " on effective sample sizes"
        folds = (
            f"The best rule was assessed by stratified {validated.n_folds}-fold cross-validation"
            f"{units} ({validated.n_splits} held-out folds in all), with the feature and its rule "
            "chosen again in each."
        )
        widened = f"Its intervals are score intervals{sizes}, widened as calibrated by simulation."
        sentences += [Statement(folds, ("selection",)), Statement(widened, ("wilson",))]
    if count := len(found.analyses):
        first = "feature was" if count == 1 else f"{count:,} features were"
        text = (
            f"The first {first} also analysed in full, with {options.n_resamples:,} bootstrap "
            "resamples, and with intervals of performance that were widened for the selection."
        )
        sentences.append(Statement(text, ("fcr",)))
    return Citations().prose([*sentences, software(options.rng)])


def _call(found: "Screening") -> Code:
    given = {name: _stated(name, value) for name, value in found.given.items()}
    arguments, options = [given.pop("X"), given.pop("y")], settings_arguments(found.options)
    if not found.options.top:
        del options["n_resamples"]
    given["positive"] = None if found.cohort.follow_up else found.positive
    return call("screen", arguments, given | options)


def _stated(name: str, value: Any) -> Any:
    if isinstance(value, OutcomeKind):
        roles = {"y": "status"}
        return value.with_columns(
            {k: _stated(roles.get(k, k), v) for k, v in value.columns.items()}
        )
    if value is ...:
        return Variable(name, f"the {_MEANINGS.get(name, name)}, as given")
    return data(value) if isinstance(value, File) else value
