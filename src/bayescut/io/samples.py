"""A few features of a table that has one to a row, and their samples' labels, as plain tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayescut.core.errors import InputError, listing
from bayescut.io.columns import Origin, spelling
from bayescut.io.datatable import DataTable
from bayescut.io.outcomes import UNLABELLED, match_samples, unmatched_notes
from bayescut.io.tables import open_table
from bayescut.io.wide import names_and_samples
from bayescut.io.writing import as_polars


@dataclass(frozen=True)
class _BySample(Origin):
    """A message names the sample, as the file's rows are now columns."""

    samples: tuple[str, ...] = ()

    def row(self, index: int) -> str:
        return f"the sample {self.samples[index]!r}"


def turned(data: Any, features: Sequence[str]) -> DataTable:
    """A row for each sample: its name, then the cells of these features as they were written."""
    table = open_table(data)
    names, columns, notes = names_and_samples(table)
    spelled, places = list(map(spelling, names)), []
    for name in features:
        found = [i for i, own in enumerate(spelled) if own == spelling(name)]
        found = [i for i in found if names[i] == name] or found
        if len(found) != 1:
            count = f"are {len(found)} rows" if found else "is no row"
            raise InputError(
                f"There {count} named {name!r} in {table.origin.file or 'the table'}. Its rows are "
                f"{listing(names, most=8)}."
            )
        places += found
    samples = tuple(map(table.name, columns))
    cells = as_polars(DataTable(list(samples), [c.cells for c in table.columns(columns)]), True)
    first = "sample" if "sample" not in map(spelling, features) else "sample name"
    return DataTable(
        [first, *(names[place] for place in places)],
        [np.array(samples, object), *cells[places].transpose()],
        _BySample(**vars(table.origin), samples=samples),
        separator=table.separator,
        notes=table.notes + notes,
        bom=table.bom,
    )


def labels_of(samples: DataTable, labels: Any, outcome: Sequence[Any], id: str | None) -> DataTable:
    """The table of labels with a row for each of the `samples`, which `turned` gave."""
    table = open_table(labels, [*outcome, id])
    names = [table.name(table.index(name)) for name in outcome]
    order = match_samples(samples.frame[0].tolist(), table, id, names)
    frame = as_polars(table, for_text=True)
    return DataTable(
        table.names,
        [cells.clone().extend_constant(None, 1).gather(order) for cells in frame],
        replace(table.origin, order=order),
        table.value_labels,
        left_out={UNLABELLED: order < 0},
        notes=(*table.notes, *unmatched_notes(frame.height, order)),
    )
