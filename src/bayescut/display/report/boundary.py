"""The report of a boundary, fitted to rows or traced from a model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from bayescut.core.summary import Statement, Table
from bayescut.core.types import FilePath
from bayescut.display.report import calls
from bayescut.display.report.citing import Citations, exclusions, software
from bayescut.display.report.commands import command
from bayescut.display.report.figures import narrow_axes, picture
from bayescut.display.report.page import (
    Code,
    Page,
    Part,
    Section,
    rows_section,
    write_report,
)
from bayescut.display.text.wording import figure, percent

if TYPE_CHECKING:
    from bayescut.boundaries.fitting.estimate import FittedBoundary
    from bayescut.boundaries.fitting.validation import CrossValidation
    from bayescut.boundaries.models.truth import TrueModel
    from bayescut.boundaries.risk.risk import Risk
    from bayescut.boundaries.tracing.curves import Boundary

_METHODS = {
    "auto": "averaging Bayesian Gaussian mixtures and Gaussian processes by how well they "
    "predicted observations left out",
    "kde": "a Gaussian kernel density for each class",
    "mixture": "a Gaussian mixture for each class, its size and covariance chosen by the Bayesian "
    "information criterion",
    "qda": "quadratic discriminant analysis",
    "lda": "linear discriminant analysis",
    "naive-bayes": "Gaussian naive Bayes",
    "knn": "a vote of the nearest neighbours",
    "linear": "linear regression of class membership",
}
_HEIGHT = 4.6  # inches
_CAPTION = "Each region is tinted by the class that is called in it."
_BAND_CAPTION = "In the grey band, the rows leave the call unsure."


def write_boundary_report(edge: "Boundary", path: FilePath, error: "Risk | None" = None) -> None:
    """Write the report of a traced boundary. That of a mixture comes with its Bayes `error`."""
    write_report(lambda: _traced_page(edge, error), path, *edge.sources)


def _traced_page(edge: "Boundary", error: "Risk | None") -> Page:
    page = Page(
        kind="Boundary report",
        subject=" and ".join(edge.features),
        headline=edge.summary().headline,
        verdict="This shows where the classifier's call changes, not how often the call is right.",
        sections=[
            Section(
                "Figure", [picture(edge.plot(narrow_axes(_HEIGHT)).figure, "boundary", _CAPTION)]
            ),
            Section("Curves and regions", _regions(edge)),
            Section("Methods paragraph", [Citations().prose([*_tracing(edge), software()])]),
        ],
    )
    return _of_mixture(page, edge, edge.mixture, error) if edge.mixture and error else page


def _of_mixture(page: Page, edge: "Boundary", model: "TrueModel", error: "Risk") -> Page:
    """The page of a mixture's Bayes boundary, with its error, priors and costs."""
    called = "most probable class" if model.costs is None else "class of least expected cost"
    costs = "Every mistake costs the same." if model.costs is None else ""
    least = "errs less often" if model.costs is None else "has a lower expected cost"
    over = " over all its features, not only this plane" if edge.view.size > 2 else ""
    priors = "; ".join(f"{label}: {prior:.4g}" for label, prior in model.priors.items())
    rule = (
        f"The Bayes rule, which calls the {called}, was derived from a "
        f"{'fitted' if model.fitted else 'stated'} {model.family} with class priors ({priors})."
    )
    integrated = f"Its {'error' if costs else 'expected cost'} was computed by {error.method}."
    cited = Statement(rule, ("elements",))
    methods = Citations().prose([cited, *_tracing(edge), integrated, software()])
    drawing, regions, _ = page.sections
    return replace(
        page,
        kind="Bayes boundary report",
        headline=f"The Bayes boundary of a {model.family}. {error.name} {error.text}",
        verdict=f"The Bayes rule calls the {called}. Under this model no classifier {least}{over}.",
        notes=error.notes,
        sections=[
            drawing,
            Section("Priors and costs", [model.summary(), costs]),
            Section(error.name, [replace(error.summary(), parts=error.summary().parts[:1])]),
            regions,
            Section("Methods paragraph", [methods, _tracing_call(edge)]),
        ],
    )


def write_fitted_report(result: "FittedBoundary", path: FilePath) -> None:
    """Write the report of a classifier with its error, boundary and band."""
    write_report(lambda: _fitted_page(result), path, *result.model.sources)


def _fitted_page(result: "FittedBoundary") -> Page:
    source = result.file.source if result.file else None
    model, edge, validation, cite = result.model, result.boundary, result.validation, Citations()
    caption = f"{_CAPTION} {_BAND_CAPTION}" if result.band else _CAPTION
    methods = cite.prose([*_fitting(result, cite), *_tracing(edge), *_uncertainty(result, cite)])
    return Page(
        kind="Boundary report",
        subject=f"{model.outcome} from {', '.join(model.features)}",
        headline=result.summary().headline,
        verdict=f"{_verdict(validation)} It was fitted by {_METHODS[model.method]}.",
        supported=validation.beats_baseline if validation else None,
        facts=list(_facts(result)),
        notes=model.notes,
        sections=[
            Section(
                "Figure", [picture(result.plot(narrow_axes(_HEIGHT)).figure, "boundary", caption)]
            ),
            *([Section("Performance", _performance(validation))] if validation else []),
            Section("Bayes error", [result.bayes_error_text]),
            Section("Curves and regions", [*_regions(edge), result.band_text]),
            rows_section(result.rows, source),
            Section("Methods paragraph", [methods, _reproduction(result)]),
        ],
    )


def _tracing_call(edge: "Boundary") -> Code:
    """The call for a mixture, which is loaded from its file if it has one."""
    window = None if edge.projection else edge.window  # a window would ask for a slice
    options = {"window": window, "tolerance": edge.tolerance, "at": edge.at or None}
    is_saved = len(edge.sources) == 1 and edge.sources[0].suffix.lower() == ".json"
    if not is_saved:
        return calls.call("boundary", [calls.Variable("model", "the model")], options)
    name = edge.sources[0].name
    model = calls.Variable(f"bc.load({name!r})", "")
    shell = command("boundary", [], {"data": name} | options)
    return replace(calls.call("boundary", [model], options), shell=shell)


def _verdict(validation: "CrossValidation | None") -> str:
    if validation is None:
        return "The classifier was not cross-validated, and its training error is optimistic."
    claim = "The classifier does" if validation.beats_baseline else "No evidence that it does"
    return (
        f"{claim} better than always calling the largest class (error {validation.baseline:.3f})."
    )


def _facts(result: "FittedBoundary") -> Iterator[tuple[str, str, str]]:
    if result.validation:
        error, folds = result.validation.error, result.validation.folds
        yield "Cross-validated error", figure(error), f"on rows left out, in {folds:,} folds"
    yield "Training error", figure(result.training_error), "on the rows that were fitted"
    if least := result.bayes_error:
        yield "Estimated Bayes error", figure(least.value), "the least that any classifier has"
    if band := result.band:
        level = f"in the {100 * band.confidence_level:g}% band"
        yield "Rows with an unsure call", percent(band.share_of_rows), level
    yield "Rows used", f"{result.rows.used:,}", f"in {len(result.model.classes)} classes"


def _performance(validation: "CrossValidation") -> list[Part]:
    rows = zip(validation.classes, validation.confusion, validation.class_errors, strict=True)
    header = ["True class", *(f"called {label}" for label in validation.classes), "Error"]
    cells = [[str(own), *(f"{n:,}" for n in calls), figure(error)] for own, calls, error in rows]
    how = "Each row was called by a model that was fitted, and tuned, without it."
    return [how, Table(header, cells)]


def _regions(edge: "Boundary") -> list[Part]:
    shares = [[str(label), f"{share:.1%}"] for label, share in edge.shares.items()]
    return [edge.summary(), Table(["Class called", "Proportion of the window"], shares)]


def _fitting(result: "FittedBoundary", cite: Citations) -> Iterator[str]:
    model, rows = result.model, result.rows
    classes = "; ".join(f"{c}: {n:,}" for c, n in zip(model.classes, model.counts, strict=True))
    source = "" if model.method == "auto" else f" {cite('elements')}"
    yield (
        f"We fitted a classifier of {model.outcome} from {', '.join(model.features)} to "
        f"{rows.used:,} observations ({classes}), by {_METHODS[model.method]}{source}"
        + model.description.removeprefix(model.method)
        + "."
    )
    yield from exclusions(rows)
    yield (
        "The boundary was not prespecified: it was chosen from these data, and so is exploratory "
        f"in the terms of STARD {cite('stard')} until it is tested in an independent sample."
    )


def _tracing(edge: "Boundary") -> Iterator[str]:
    held = ", ".join(f"{name} at {value:g}" for name, value in edge.at.items())
    over = " and ".join(edge.features) + (f", holding {held}," if held else "")
    if edge.projection:
        over = "the plane of Fisher's first two discriminants of the classifier's calls"
    within = f"{edge.tolerance:g} of the side of the window shown"
    yield f"The boundary was traced over {over} to within {within}."


def _uncertainty(result: "FittedBoundary", cite: Citations) -> Iterator[str]:
    if found := result.validation:
        yield (
            f"The error was estimated by stratified {found.folds:,}-fold cross-validation that "
            f"repeated any tuning in each fold, with a {100 * found.confidence_level:g}% score "
            f"interval {cite('wilson')} for {found.effective_rows:,.0f} effective observations, "
            "which allows for the dependence between folds by how much their classifiers disagreed."
        )
    if result.bayes_error:
        yield (
            "The Bayes error was estimated from an average of Bayesian Gaussian mixtures and "
            "Gaussian processes, as its approximate leave-one-out error less the excess risk "
            "expected under its posterior; the lower limit assumes class probabilities as smooth "
            "as those models."
        )
    if band := result.band:
        yield (
            f"We drew {band.n_resamples:,} classifiers from the approximate posterior."
            if band.from_posterior
            else f"The classifier was refitted, with its tuning kept, to {band.n_resamples:,} "
            f"bootstrap resamples of {band.resample_size:,} observations, stratified by class "
            f"{cite('bootstrap')}."
        )
        yield (
            f"The band is where at least {band.dissenters:,} of them called some class and at "
            f"least {band.dissenters:,} did not, which gives {100 * band.confidence_level:g}% "
            "point by point."
        )
    yield software(result.seed if found or band else None)


def _reproduction(result: "FittedBoundary") -> Code:
    model, file = result.model, result.file
    columns = [
        calls.column(result.given[0], list(model.features), file, "X"),
        calls.column(result.given[1], model.outcome, file, "y"),
    ]
    return calls.call("fit_boundary", columns, {"data": calls.data(file), **result.options})
