"""`bayescut apply`."""

import sys
from pathlib import Path
from typing import Any

from bayescut.analyses import apply as applying
from bayescut.analyses.kinds import STATED_OPTIONS
from bayescut.cli.labels import take_files
from bayescut.cli.options import InputPath, with_flags
from bayescut.cli.outcomes import OUTCOME_FLAGS, take_outcome
from bayescut.cli.outputs import (
    check_outputs,
    hand_over,
    plot_and_report,
)
from bayescut.core.errors import InputError
from bayescut.core.summary import printable
from bayescut.io.datatable import DataTable
from bayescut.io.writing import text_blocks


@with_flags(
    {
        "Validating a rule or a panel, with --y": applying.VALIDATING,
        **OUTCOME_FLAGS,
        "Options of one kind of outcome": STATED_OPTIONS,
    }
)
def apply(
    saved: Path,
    file: InputPath,
    /,
    *,
    x: tuple[str, ...] | None = None,
    y: str | None = None,
    out: Path | None = None,
    column: str | None = None,
    probabilities: bool = False,
    in_rows: bool = False,
    labels: Path | None = None,
    id: str | None = None,
    report: Path | None = None,
    plot: Path | None = None,
    json: bool = False,
    **options: Any,
) -> None:
    """Classify new rows with a saved rule, panel or model, and validate it on them.

    Parameters
    ----------
    saved
        The file that --save wrote.
    file
        The new rows: CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        The marker's column, if its name differs from the saved one. Repeat it for each marker.
    y
        A column of known labels: validate against it, with exact intervals.
    out
        Write the table to this .csv, .tsv or .parquet file.
    column
        The name of the new column. By default, predicted.
    probabilities
        For a model, also add the probability of each class.
    in_rows
        The file has a row for each marker and a column for each sample.
    labels
        For such a file: a second table, with a row for each sample and the column --y.
    id
        The column of --labels that names the samples, if several could.
    report
        With --y, write a report of the validation, as .html.
    plot
        With --y, draw development beside validation in this .png, .svg or .pdf file.
    json
        Print the summary as JSON.
    """
    prints_table = out is None and y is None and not json
    if y is None and (report or plot):
        raise InputError(f"--{'report' if report else 'plot'} is of a validation. Add --y.")
    check_outputs([saved, file, labels], plot=plot, report=report, out=out)
    if probabilities and out is None and not prints_table:
        raise InputError("--probabilities adds columns to the table. Add --out to write it.")
    options |= {"labels": labels} if labels else {}
    data, y = take_files(options, file), take_outcome(options, y)
    options |= {"column": column, "probabilities": probabilities, "in_rows": in_rows, "id": id}
    applied = applying.apply(saved, data, x=x, y=y, **options)
    if prints_table:
        _print_table(applied.output)
        print(applied, file=sys.stderr)
        return
    hand_over(applied, json, [*plot_and_report(applied, plot, report), (out, applied.save)])


def _print_table(table: DataTable) -> None:
    separator = table.separator if table.separator and table.separator != " " else ","
    for block in text_blocks(table, separator):
        if sys.stdout is None or sys.stdout.isatty():  # a terminal would obey control characters
            for line in block.decode("utf-8-sig").splitlines():
                print(*map(printable, line.split("\t")), sep="\t")
        else:
            sys.stdout.buffer.write(block)
