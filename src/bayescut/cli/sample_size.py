"""`bayescut sample-size`."""

from pathlib import Path
from typing import Any

import bayescut as bc
from bayescut.analyses.planning.options import Assumptions, StudyAim
from bayescut.cli.options import InputPath, take_file, with_flags
from bayescut.cli.outcomes import TIME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    hand_over,
    plot_and_report,
)
from bayescut.core.errors import InputError
from bayescut.core.options import flag, options_of
from bayescut.io.roles import RowOptions


@with_flags(
    {
        "The aim: give --width, --floor or --loss": [StudyAim],
        "What is assumed": [Assumptions],
        "The pilot's rows": [RowOptions],
        **TIME_FLAGS,
    }
)
def sample_size(
    file: InputPath | None = None,
    /,
    *,
    x: str | None = None,
    y: str | None = None,
    json: bool = False,
    plot: Path | None = None,
    report: Path | None = None,
    **options: Any,
) -> None:
    """Find how many cases and controls a study needs, from an assumed figure or a pilot.

    Parameters
    ----------
    file
        A pilot's rows: CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        The pilot's marker.
    y
        The pilot's outcome, with two labels. With --time and --horizon, the status.
    json
        Print the result as JSON.
    plot
        Draw the width, the power or the loss against the size, in this .png, .svg or .pdf file.
    report
        Write a report, as .html.
    """
    if file is None:
        named = [name for name, column in (("x", x), ("y", y)) if column is not None]
        if unused := named + [n for n in options if n not in options_of(StudyAim, Assumptions)]:
            raise InputError(f"{flag(unused[0])} is for a pilot. Give its file, or leave that out.")
    data = take_file(options, file) if file else None
    check_outputs([data.source] if data else [], plot=plot, report=report)
    y = take_outcome(options, y)
    plan = bc.sample_size(x, y, data=data, **options)
    hand_over(plan, json, plot_and_report(plan, plot, report))
