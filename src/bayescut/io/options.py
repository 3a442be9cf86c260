"""A file, with the options that say how to read it."""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from pathlib import Path

from bayescut.core.errors import Argument, InputError, listing, whole_number
from bayescut.core.limits import MAX_CELLS
from bayescut.core.options import documented, option
from bayescut.core.output import expanded
from bayescut.core.types import FilePath, Label

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def file_option(name: str, value: object = None) -> Argument:
    """An option of `File` for a message to name, perhaps with a value to give it."""
    return Argument(name, value, of_file=True)


def both_spellings(option: Argument) -> str:
    """An option for a note in a result, which the command line and Python both show.

    >>> print(both_spellings(file_option("missing", ["not done"])))
    --missing 'not done' (in Python, bc.File(path, missing=['not done']))
    """
    given = option.value if isinstance(option.value, list) else [option.value]
    values = [str(value) for value in given if value is not None]
    return f"{shlex.join(['--' + option.name.replace('_', '-'), *values])} (in Python, {option})"


@documented()
@dataclass(frozen=True)
class File:
    """A file to pass as `data=`, with the options that settle what the file leaves open.

    Parameters
    ----------
    path
        A CSV, TSV, Excel, OpenDocument, Parquet, SPSS, Stata or SAS file, or "-" for
        standard input.
    {options}

    Examples
    --------
    >>> File("study.xlsx", sheet="Visit 1", missing=[-999]).missing
    (-999,)
    """

    path: FilePath
    _: KW_ONLY
    sheet: str | int | None = option(
        None, "A workbook's sheet, by name or counted from 1. By default the one with the columns."
    )
    encoding: str | None = option(
        None, "The encoding of a text file that is not UTF-8, UTF-16 or cp1252."
    )
    separator: str | None = option(None, 'The character between cells, or "tab" or "space".')
    decimal: str | None = option(None, 'The decimal mark, "." or ",".')
    header_row: int | None = option(None, "The row of column names, counted from 1.")
    footer_rows: int | None = option(
        None, 'How many rows at the end are not data. 0 says that a last row named "Total" is data.'
    )
    ignore: Sequence[Label] = option((), "Labels whose rows are left out, and counted.")
    missing: Sequence[Label] = option((), 'Further cells that mean "missing", such as -999 or ND.')
    classes: Sequence[Label] = option((), "Labels that are classes but look missing, such as NA.")
    match_case: bool = option(False, "Keep apart the labels that differ only in letter case.")
    grades: Sequence[str] = option((), "The words of an ordered grade, from the lowest.")
    above: Mapping[Label, float] | None = option(
        None,
        "Words for a value over a limit, each with its limit, as Undetermined=40.",
        python='With `{"Undetermined": 40}`, that word is read as ">40".',
        hash=False,
    )
    below: Mapping[Label, float] | None = option(
        None, "Words for a value under a limit, each with its limit, as ND=0.5.", hash=False
    )

    def __post_init__(self) -> None:
        for name in ("ignore", "missing", "classes", "grades"):
            given = getattr(self, name)
            labels = (given,) if isinstance(given, str | int | float) else tuple(given)
            object.__setattr__(self, name, labels)
        object.__setattr__(self, "grades", tuple(str(word).strip() for word in self.grades))
        if self.grades and len(set(self.grades) - {""}) < max(len(self.grades), 2):
            raise InputError(
                f"The grades must be two or more different words, not {listing(self.grades)}. "
                "Give each by itself, from the lowest: ",
                file_option("grades", ["low", "medium", "very high"]),
            )
        self._check_limits()
        if self.decimal not in (None, ".", ","):
            raise InputError(Argument("decimal"), f" must be '.' or ',', not {self.decimal!r}.")
        if self.separator is not None:
            mark = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
                raise InputError(
                    Argument("separator"),
                    f" must be one character such as ';', or 'tab', not {mark!r}.",
                )
            object.__setattr__(self, "separator", mark)
        for name, least in (("header_row", 1), ("footer_rows", 0)):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), least, MAX_CELLS)

    def _check_limits(self) -> None:
        words = {str(word).casefold() for word in self.missing}
        for name in ("above", "below"):
            given = getattr(self, name) or {}
            if not isinstance(given, Mapping) or not all(
                isinstance(limit, Real) and math.isfinite(limit) for limit in given.values()
            ):
                raise InputError(
                    f"Each word needs a finite limit, not {given!r}. Give it as in ",
                    file_option(name, {"ND": 5}),
                )
            for word in given:
                if str(word).casefold() in words:
                    raise InputError(f"Give {word!r} one meaning only: missing, above or below.")
                words.add(str(word).casefold())
            # By way of text, a limit in single precision is its shortest decimal.
            object.__setattr__(self, name, {k: float(str(v)) for k, v in given.items()} or None)

    @property
    def limits(self) -> list[tuple[Label, float, int]]:
        """Each word that lies past a limit, with the limit, and 1 for above or -1 for below."""
        sides = ((self.above or {}, 1), (self.below or {}, -1))
        return [(word, limit, side) for given, side in sides for word, limit in given.items()]

    @property
    def source(self) -> Path | None:
        """The path, or None for standard input."""
        return None if str(self.path) == "-" else expanded(self.path).absolute()

    def __str__(self) -> str:
        return "standard input" if self.source is None else f"'{self.path}'"
