"""`bayescut boundary`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import bayescut as bc
from bayescut.boundaries.fitting.estimate import trace_model
from bayescut.boundaries.fitting.options import BoundaryOptions
from bayescut.boundaries.models.base import Model
from bayescut.cli.options import InputPath, take_file, with_flags
from bayescut.cli.outputs import (
    OutputFile,
    check_outputs,
    hand_over,
    plot_and_report,
    save_model,
)
from bayescut.cli.printing import note
from bayescut.core.errors import InputError

_Window = Annotated[tuple[float, float, float, float] | None, Parameter(allow_leading_hyphen=True)]


@with_flags({"Fitting and tracing": [BoundaryOptions]})
def boundary(
    file: InputPath,
    /,
    *,
    x: tuple[str, ...] = (),
    y: str | None = None,
    k: int | None = None,
    window: _Window = None,
    at: tuple[str, ...] = (),
    plot: Path | None = None,
    report: Path | None = None,
    curves: Path | None = None,
    save: Path | None = None,
    json: bool = False,
    **options: Any,
) -> None:
    """Fit a classifier to points and trace its boundary.

    Parameters
    ----------
    file
        A table with a row for each point. Or a saved model (.json), which is traced as it is.
    x
        A feature's column. Give at least two. Of more, those that show the classes are drawn.
    y
        The column of labels.
    k
        How many neighbours vote in knn. By default, the number that predicts best.
    window
        The area to trace, as LEFT RIGHT BOTTOM TOP. By default, that around the points.
    at
        NAME=VALUE: hold a feature at this value, and draw others. May be repeated.
    plot
        Draw the boundary in this .png, .svg or .pdf file.
    report
        Write a report to this .html file, which needs no network.
    curves
        Write the curves' coordinates to this .csv, .tsv, .parquet or .json file.
    save
        Save the model in this .json file, for `bayescut apply`. Those of knn and kde hold the rows.
    json
        Print the result as JSON.
    """
    check_outputs([file], plot=plot, report=report, curves=curves, save=save)
    frame, held = window and (window[:2], window[2:]), _held(at)
    if k is not None:
        if options.get("method") != "knn":
            raise InputError("--k counts neighbours: give --method knn too, or leave it out.")
        options["method"] = bc.Knn(k)
    result: Any
    if file.suffix.lower() == ".json":
        if x or y or save or options.keys() - {"tolerance"}:
            raise InputError(
                f"'{file}' is taken as a saved model, so nothing is fitted. Give only --window, "
                "--at, --tolerance, --plot, --report, --curves and --json, or give a table."
            )
        if not isinstance(model := bc.load(file), Model):
            raise InputError(f"'{file}' is a rule, not a model. Use `bayescut apply`.")
        result = edge = trace_model(model, frame, held, options.get("tolerance"))
    elif len(x) < 2 or y is None:
        raise InputError(
            "Name two features and the labels: --x COLUMN --x COLUMN --y COLUMN. "
            "For one feature, use `bayescut cut`."
        )
    else:
        data = take_file(options, file)
        result = bc.fit_boundary(list(x), y, data=data, window=frame, at=held, **options)
        edge = result.boundary
    own: list[OutputFile] = [
        (curves, edge.save),
        (save, lambda path: save_model(result.model, path)),
    ]
    hand_over(result, json, [*plot_and_report(result, plot, report), *own])
    if save and result.model.disclosure:
        note(result.model.disclosure)


def _held(at: tuple[str, ...]) -> dict[str, float]:
    held = {}
    for text in at:
        name, _, value = text.rpartition("=")
        try:
            held[name] = float(value)
        except ValueError:
            name = ""
        if not name:
            raise InputError(f"--at needs NAME=VALUE, such as area=500, not {text!r}.")
    if len(held) < len(at):
        raise InputError("--at names a feature twice. Give each one value.")
    return held
