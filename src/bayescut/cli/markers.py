"""`bayescut markers`."""

from pathlib import Path
from typing import Any, Literal

import bayescut as bc
from bayescut.analyses.markers.options import PairOptions
from bayescut.analyses.settings import Settings
from bayescut.cli.choices import (
    TUNABLE,
    CriterionFlags,
    build_search,
)
from bayescut.cli.options import Cells, InputPath, take_file, with_flags
from bayescut.cli.outcomes import TIME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    check_plot_options,
    hand_over,
    plot_and_report,
)
from bayescut.io.roles import RowOptions


@with_flags(
    {
        "What is compared": [PairOptions],
        "The rows": [RowOptions],
        **TIME_FLAGS,
        "What is best, and how sure it is": [Settings, CriterionFlags],
        "Options of one method": TUNABLE,
    }
)
def markers(
    file: InputPath,
    /,
    *,
    x: Cells,
    y: str,
    json: bool = False,
    plot: Path | None = None,
    plot_kind: Literal["roc", "differences"] | None = None,
    report: Path | None = None,
    **options: Any,
) -> None:
    """Compare markers on the same rows: their cuts, and paired differences in AUC and more.

    Parameters
    ----------
    file
        CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        A marker's column. Give it once for each of two or more.
    y
        The outcome's column, with two labels. With --time and --horizon, the status.
    json
        Print the result as JSON.
    plot
        Draw the result in this .png, .svg or .pdf file.
    plot_kind
        What to draw: the ROC curves by default.
    report
        Write a report, as .html.
    """
    data = take_file(options, file)
    check_plot_options(plot, plot_kind)
    check_outputs([data.source], plot=plot, report=report)
    y = take_outcome(options, y)
    build_search(options, Settings.method.name)
    found = bc.compare_markers(list(x), y, data=data, **options)
    hand_over(found, json, plot_and_report(found, plot, report, kind=plot_kind or "roc"))
