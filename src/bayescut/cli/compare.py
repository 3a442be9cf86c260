"""`bayescut compare`."""

from pathlib import Path
from typing import Any

import bayescut as bc
from bayescut.analyses.kinds import kind_of
from bayescut.analyses.settings import Settings
from bayescut.cli.choices import (
    TUNABLE,
    CriterionFlags,
    build_criterion,
    refuse_two_class_flags,
    take_methods,
)
from bayescut.cli.options import Cells, InputPath, take_file, with_flags
from bayescut.cli.outcomes import KIND_FLAGS, OUTCOME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    hand_over,
    plot_and_report,
)
from bayescut.io.roles import RowOptions


@with_flags(
    {
        "The rows": [RowOptions],
        **OUTCOME_FLAGS,
        "What is best, and how sure it is": [Settings, CriterionFlags],
        **KIND_FLAGS,
        "Options of one method": TUNABLE,
    }
)
def compare(
    file: InputPath,
    /,
    *,
    x: str,
    y: str,
    method: Cells = (),
    json: bool = False,
    plot: Path | None = None,
    report: Path | None = None,
    **options: Any,
) -> None:
    """Find the cutpoint by each method, side by side.

    Parameters
    ----------
    file
        CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        The marker's column.
    y
        The outcome's column, with two labels. With --time, the status.
    method
        auto, empirical, window, kde, normal, boxcox, logistic or bagged. May be repeated. By
        default, all. Risk groups have the first two.
    json
        Print the result as JSON.
    plot
        Draw the cuts with their intervals in this .png, .svg or .pdf file.
    report
        Write a report, as .html.
    """
    data = take_file(options, file)
    check_outputs([data.source], plot=plot, report=report)
    y = take_outcome(options, y)
    refuse_two_class_flags(y, options)
    build_criterion(options)
    methods = take_methods(options, method or list(kind_of(y).methods))
    found = bc.compare(x, y, methods=methods, data=data, **options)
    hand_over(found, json, plot_and_report(found, plot, report))
