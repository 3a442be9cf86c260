"""bayescut apply."""

import sys
from pathlib import Path
from typing import Any

from bayescut.analyses import apply as applying
from bayescut.analyses.risk_groups.options import RiskOptions
from bayescut.analyses.settings import Scoring
from bayescut.cli.options import InputPath, take_file, with_flags
from bayescut.cli.outcomes import OUTCOME_FLAGS, take_outcome
from bayescut.cli.printing import show
from bayescut.core.errors import InputError
from bayescut.core.output import check_target
from bayescut.core.summary import printable
from bayescut.io.datatable import DataTable
from bayescut.io.roles import RowOptions
from bayescut.io.writing import TABLE_SUFFIXES, text_blocks


@with_flags({"Validating a rule, with --y": [RowOptions, Scoring, RiskOptions], **OUTCOME_FLAGS})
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
    json: bool = False,
    **options: Any,
) -> None:
    """Classify new rows with a saved rule or model.

    The table gains a column of predicted classes, and goes to --out. With none of --out, --y and
    --json, it goes to standard output.

    Parameters
    ----------
    saved
        The file that --save wrote.
    file
        The new rows: CSV, TSV, Excel, Parquet, SPSS, Stata or SAS, or - for standard input.
    x
        The feature's column, if it is named otherwise than when saved. Repeat for each feature.
    y
        A column of known labels: validate against it, with exact intervals.
    out
        Write the table to this .csv, .tsv or .parquet file.
    column
        The name of the new column. By default, predicted.
    probabilities
        For a model, also add the probability of each class.
    json
        Print the summary as JSON.
    """
    prints_table = out is None and y is None and not json
    if out is not None:
        check_target(out, TABLE_SUFFIXES, [saved, file])
    elif probabilities and not prints_table:
        raise InputError("--probabilities adds columns to the table. Add --out to write it.")
    data, y = take_file(options, file), take_outcome(options, y)
    applied = applying.apply(
        saved, data, x=x, y=y, column=column, probabilities=probabilities, **options
    )
    if prints_table:
        _print_table(applied.output)
        print(applied, file=sys.stderr)
        return
    if out is not None:
        applied.save(out)
    show(applied, json)


def _print_table(table: DataTable) -> None:
    separator = table.separator if table.separator and table.separator != " " else ","
    for block in text_blocks(table, separator):
        if sys.stdout is None or sys.stdout.isatty():  # a terminal would obey control characters
            for line in block.decode("utf-8-sig").splitlines():
                print(*map(printable, line.split("\t")), sep="\t")
        else:
            sys.stdout.buffer.write(block)
