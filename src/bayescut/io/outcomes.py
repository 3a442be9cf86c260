"""An outcome by itself, beside its features or in a table of its own."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayescut.core.errors import Argument, InputError, listing
from bayescut.core.types import Ints, Label
from bayescut.io.columns import spelling
from bayescut.io.datatable import DataTable
from bayescut.io.distinct import texts
from bayescut.io.kinds import OutcomeKind, outcome_columns
from bayescut.io.records import Outcome
from bayescut.io.responses import read_outcome
from bayescut.io.roles import Roles
from bayescut.io.survival import FollowUp
from bayescut.io.tables import open_table

UNLABELLED = "not in the table of labels"


def load_outcome(
    y: Any,
    *,
    data: Any = None,
    positive: Label | None = None,
    samples: Sequence[str] | None = None,
    id: str | None = None,
    **others: Any,
) -> Outcome:
    """An outcome of any kind by itself, with the `others` of `load_marker`.

    With `samples`, the rows of `data` are matched to those names through the column `id`, by
    default the one that holds most of them, and the outcome comes in the order of `samples`.
    """
    table = None if data is None else open_table(data, [*outcome_columns(y).values(), id])
    roles = Roles(table, {"y": y} | others)
    column = roles.columns["y"]
    if samples is not None and table is not None:
        order = match_samples(
            samples, table, id, [roles.columns[r].name for r in outcome_columns(y)]
        )
        roles.account.skip_empty(np.array([not text for text in texts(column)]))
        roles.notes += unmatched_notes(len(column) - roles.account.empty, order)
        roles.reorder(order, UNLABELLED)
    _, finish = read_outcome(roles, y, positive)
    (found, weighting), account = finish(), roles.account
    used = np.ones(account.size, bool) if account.keep is None else account.keep
    is_positive = np.zeros(account.size, bool)
    is_positive[used] = found.strata
    return Outcome(
        is_positive=is_positive,
        used=used,
        name=column.name,
        positive=found.classes[0],
        negative=found.classes[1],
        rows=account.rows(),
        source=table.source if table else None,
        notes=(*account.notes(), *roles.notes),
        weighting=weighting,
        follow_up=found if isinstance(found, FollowUp) else None,
        responses=found if isinstance(y, OutcomeKind) and not y.has_positive_class else None,
    )


def unmatched_notes(rows: int, order: Ints) -> list[str]:
    """What to say if some of so many `rows` of labels are not in the `order` of the samples."""
    unused = rows - np.count_nonzero(order >= 0)
    return [f"Rows of the table of labels that match no sample: {unused:,}."] if unused else []


def match_samples(
    samples: Sequence[str], table: DataTable, id: str | None, outcome: list[str]
) -> Any:
    """Each sample's row in the table of labels, or -1."""
    keys = [spelling(sample) for sample in samples]
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        raise InputError(f"The samples {listing(repeated)} are each named twice. Rename them.")
    others = [i for i in range(len(table.names)) if table.name(i) not in outcome]
    columns = table.columns(others if id is None else [table.index(id)])
    wanted = set(keys)
    candidates = [[spelling(text) for text in texts(column)] for column in columns]
    overlaps = [len(wanted.intersection(ids)) for ids in candidates]
    if not any(overlaps):
        raise InputError(
            f"No column of {table.origin.file or 'the table of labels'} holds the samples' names, "
            f"which are {listing(samples, most=5)}."
        )
    best = [i for i, overlap in enumerate(overlaps) if overlap == max(overlaps)]
    ids = candidates[best[0]]
    if any(candidates[i] != ids for i in best):
        raise InputError(
            f"The columns {listing(columns[i].name for i in best)} each hold the samples' names. "
            "Choose one with ",
            Argument("id"),
            ".",
        )
    if repeated := [key for key, count in Counter(ids).items() if count > 1 and key in wanted]:
        raise InputError(f"The samples {listing(repeated)} have several rows of labels. Keep one.")
    places = {key: row for row, key in enumerate(ids)}
    return np.array([places.get(key, -1) for key in keys], np.intp)
