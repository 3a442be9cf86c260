"""Text with a separator between cells."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from statistics import median_high

import numpy as np
import polars as pl

from bayescut.core.blocks import IN_CACHE, blocks
from bayescut.core.errors import InputError
from bayescut.core.progress import track
from bayescut.core.types import Bools, Ints
from bayescut.io.columns import Origin
from bayescut.io.datatable import DataTable
from bayescut.io.formats.layout import (
    HEAD_ROWS,
    check_size,
    find_header,
    header_names,
    is_sparse,
    lay_out,
    repeats_header,
)
from bayescut.io.formats.likeness import NUMBER, form
from bayescut.io.formats.splitting import Reading, checked_rows, lines_of, split
from bayescut.io.marks import file_mark
from bayescut.io.options import File, both_spellings, file_option

ASSUMED_ENCODING = (
    "The text was read as cp1252. If its letters look wrong, name its encoding with "
    f"{both_spellings(file_option('encoding'))}."
)

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|,"  # a tie goes to the first, as the comma also serves in numbers
_HEAD_BYTES = 1 << 19  # enough to find the layout
_LARGE_BYTES = 1 << 18  # from here on, polars splits the rows
_LONGEST_CELL = 1 << 24
_SPARE_COLUMNS = 20  # more empty ones at the end than this are a spreadsheet's padding


def read_delimited(raw: bytes, file: File, wanted: Sequence[str]) -> DataTable:
    """Read every cell as text."""
    content, encoding = _as_utf8(raw, file)
    reading = _best_reading(content, file, wanted)
    names = _without_padding(header_names(reading.rows, reading.header, file), reading)
    mark = file_mark(reading.rows[reading.header + 1 :], reading.separator)
    origin = Origin(file, reading.header + 2, mark, typed=False)
    # What was decoded to other bytes had a mark, or an encoding that Excel would expect again.
    table = DataTable(names, None, origin, separator=reading.separator, bom=content != raw)
    if table.bom and encoding == "cp1252" and not file.encoding:
        table.notes = (ASSUMED_ENCODING,)
    if len(content) > _LARGE_BYTES and len(names) == reading.width:
        table.frame = _regular_body(content, reading)
    if table.frame is not None:
        lay_out(table, reading.rows, wanted, file)
        return table
    frame, lengths, is_long, is_shifted = _untidy_body(content, reading, len(names))
    if table.separator != "," and not is_shifted.any() and _has_row_names(frame, lengths, is_long):
        table.names, is_long = ["", *names], np.zeros_like(is_long)
    table.frame = frame[:, : len(table.names)]
    lay_out(table, reading.rows, wanted, file)
    size = table.frame.height
    if (misfits := (is_long | is_shifted)[: size if file.footer_rows else None]).any():
        index = int(misfits.argmax())
        repeats_header(table, index, frame.row(index))
        raise _misfit(table, index, frame.row(index), lengths[index])
    named = max(i for i, name in enumerate(table.names) if name.strip())
    table.short_rows = np.flatnonzero((lengths[:size] > 0) & (lengths[:size] <= named)).tolist()
    return table


def _as_utf8(raw: bytes, file: File) -> tuple[bytes, str]:
    """The text without any byte-order mark, and the encoding that it had."""
    from charset_normalizer import from_bytes

    allowed = [re.sub(r"(?i)[-_]sig$", "", file.encoding)] if file.encoding else _ENCODINGS
    # The library rates how much a sample looks like prose, and "µ" or "±" in a table would mislead
    # it. With a sample of one byte, it goes by what decodes.
    match = from_bytes(
        raw,
        steps=1,
        chunk_size=1,
        cp_isolation=allowed,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        fault = f"Cannot read {file} as text in {file.encoding or 'UTF-8, UTF-16 or cp1252'}. "
        raise InputError(fault, "Name its encoding, as in ", file_option("encoding", "cp1250"), ".")
    is_unchanged = match.encoding == "utf_8" and not match.bom  # which saves a copy of the file
    return raw if is_unchanged else str(match).encode(), match.encoding


def _best_reading(content: bytes, file: File, wanted: Sequence[str]) -> Reading:
    """Split the top of the file by each separator, and take the one that finds the names."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = _first_lines(content, file)
    text = "".join(lines)
    if text.count("\0") > len(text) / 3 or re.search("[\x01-\x08]", text[:1000]):
        raise InputError(
            f"Cannot read {file}: it is not a table in a known format. Save it as CSV or xlsx. "
            "If it is text, name its encoding, as in ",
            file_option("encoding", "utf_16_le"),
            ".",
        )

    def read(separator: str) -> Reading:
        padded = separator == " " or f'{separator} "' in text
        try:
            rows = list(split(lines, separator, padded))
        except csv.Error as error:
            raise InputError(f"Cannot read {file} as a table: {error}.") from error
        return Reading(file, separator, padded, rows, *find_header(rows, wanted, file))

    if file.separator:
        return read(file.separator)
    present = [mark for mark in _SEPARATORS if mark in text]
    absent = [mark for mark in _SEPARATORS[::-1] if mark not in text]  # for a single column
    best = max(map(read, present + absent[:1]), key=_fit)
    # One column may have spaces in its cells, but not after a closing quote, as R writes them.
    if best.width == 1 and (not best.hits or '" ' in text):
        spaced = read(" ")
        is_table = median_high([len(row) for row in spaced.rows if row] or [0]) > 1
        if spaced.hits > best.hits or (spaced.hits == best.hits and is_table):
            return spaced
    return best


def _first_lines(content: bytes, file: File) -> list[str]:
    lines, size, header = [], 0, file.header_row or 0
    for line in islice(lines_of(content), header + HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES and len(lines) > header + 5:
            break
    return lines


def _fit(reading: Reading) -> tuple[int, bool, float]:
    widths = Counter(len(row) for row in reading.rows if row)
    return reading.hits, reading.width > 1, widths[reading.width] / max(widths.total(), 1)


def _without_padding(names: list[str], reading: Reading) -> list[str]:
    """The names, less a long run of empty columns at their end."""
    if any(names[-_SPARE_COLUMNS:]):
        return names
    rows = reading.rows[reading.header :]
    return names[: 1 + max(i for row in rows for i, cell in enumerate(row) if cell)]


def _line_ends(content: bytes) -> tuple[int, int]:
    """How many line feeds there are, and how many carriage returns that none follows.

    NumPy counts them five times faster than `bytes.count`.
    """
    codes, has_returns = np.frombuffer(content, np.uint8), b"\r" in content
    feeds, bare_returns = int(content.startswith(b"\n")), int(content.endswith(b"\r"))
    for some in blocks(len(codes) - 1, cells=4 * IN_CACHE):
        is_feed = codes[1:][some] == ord("\n")
        feeds += int(np.count_nonzero(is_feed))
        if has_returns:
            bare_returns += int(np.count_nonzero((codes[some] == ord("\r")) & ~is_feed))
    return feeds, bare_returns


def _regular_body(content: bytes, reading: Reading) -> pl.DataFrame | None:
    """The rows as polars reads them, many times faster, or None if they are too untidy for it.

    Its result is taken only if each line made one row.
    """
    feeds, bare_returns = _line_ends(content)
    lines = feeds + (not content.endswith(b"\n"))
    if reading.padded or bare_returns or lines * reading.width > 2 * len(content):
        return None
    check_size(lines, reading.width, reading.file)
    try:
        frame = pl.read_csv(
            content,
            separator=reading.separator,
            skip_lines=reading.header,
            has_header=False,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    if b'"' in content:
        # Stray quotation marks may have joined cells, which leaves a row's last one empty.
        short = frame.filter(frame.to_series(-1).is_null())
        if len(short) and any(cells.str.starts_with(reading.separator).any() for cells in short):
            return None
    has_header = [cell or "" for cell in frame.row(0)] == reading.rows[reading.header]
    return frame.slice(1) if has_header and frame.height == lines - reading.header else None


def _untidy_body(
    content: bytes, reading: Reading, width: int
) -> tuple[pl.DataFrame, Ints, Bools, Bools]:
    """The rows with a spare column, their lengths, and which are too long or have shifted."""
    ends = sum(_line_ends(content))
    check_size(ends, width, reading.file)
    if is_sparse(ends * width, len(content)):
        raise InputError(
            f"Cannot read {reading.file}: row {reading.header + 1} has {width:,} cells, but the "
            "other rows are nearly empty. Delete the columns that are not in use."
        )
    body = islice(checked_rows(content, reading), reading.header + 1, None)
    frames, lengths, is_long, is_shifted = [], list[int](), list[bool](), list[bool]()
    batches = list(blocks(ends + 2))  # room for a row after every line end
    for batch in track(batches, len(batches), "Reading"):
        rows = []
        for row, shifted in islice(body, batch.stop - batch.start):
            lengths.append(len(row))
            is_long.append(len(row) > width and bool("".join(row[width:]).strip()))
            is_shifted.append(shifted)
            del row[width + 1 :]
            rows.append(row)
        cells = ([(r[i] or None) if i < len(r) else None for r in rows] for i in range(width + 1))
        frames.append(pl.DataFrame([pl.Series(str(i), c, pl.String) for i, c in enumerate(cells)]))
    return pl.concat(frames), np.array(lengths), np.array(is_long, bool), np.array(is_shifted, bool)


def _has_row_names(frame: pl.DataFrame, lengths: Ints, is_long: Bools) -> bool:
    """Whether each row starts with a name that has no heading, as R writes them."""
    if not is_long.any() or (lengths[lengths > 0] != frame.width).any():
        return False
    return bool(frame.to_series(0).drop_nulls().n_unique() == np.count_nonzero(lengths) > 1)


def _misfit(table: DataTable, index: int, row: Sequence[str], length: int) -> InputError:
    """A cell too many, or one too few between spaces, may have moved others to the wrong column."""
    first, rest = table.origin.first_row, len(table.frame) + table.footer - index
    fault = f"has {length} cells, but the header in row {first - 1} has {len(table.names)}"
    if length == len(table.names):
        fault = f"has a cell that is not under its name in row {first - 1}"
    remedy = (
        "Put quotes around a cell that holds the separator, such as a number with a decimal comma."
    )
    if table.separator == " ":
        remedy = (
            "Spaces do not show which cell belongs where. Write NA in each empty cell and put "
            "quotes around one that holds a space, or save the table as CSV."
        )
    message = f"Row {first + index} of {table.origin.file} {fault}. {remedy}"
    if index < 5 < rest and length > len(table.names) and NUMBER not in map(form, row):
        option = table.origin.remedy("header_row", first + index)
        return InputError(message, " If it holds the names, ", *option)
    if 0 < rest <= 5 < index:
        option = table.origin.remedy("footer_rows", rest)
        return InputError(message, " If it is a footnote, ", *option)
    return InputError(message)
