"""How a result shows itself: as text, as a notebook table and as strict JSON."""

import dataclasses
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import Any

# Control characters and direction overrides, which would steer a terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH = 100


def counted(count: int, noun: str) -> str:
    """A number of things whose plural ends in s.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun if count == 1 else noun + 's'}"


def printable(text: object) -> str:
    r"""Spell out the characters that a terminal would obey.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def plain(value: Any) -> Any:
    """Convert to what strict JSON holds: NaN becomes None, infinities "inf" and "-inf"."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def p_text(p: float) -> str:
    """Write a p-value as a journal would.

    >>> p_text(0.0312), p_text(1e-9)
    ('p = 0.031', 'p < 0.0001')
    """
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def p_cell(p: float) -> str:
    """A p-value in a column of them. A test that was not made has a dash."""
    return "-" if math.isnan(p) else p_text(p).removeprefix("p = ").removeprefix("p ")


@dataclass(frozen=True)
class Statement:
    """A sentence of a methods paragraph, with the keys of the works that it `cites`."""

    text: str
    cites: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Cells that are already formatted. The first column names the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in lines
        )

    def html(self) -> str:
        head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in self.header)
        body = "".join(
            f'<tr><th scope="row">{escape(first)}</th>'
            + "".join(f"<td>{escape(cell)}</td>" for cell in rest)
            + "</tr>"
            for first, *rest in self.rows
        )
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


@dataclass(frozen=True)
class Summary:
    """A headline, which is never wrapped, then paragraphs and tables."""

    headline: str
    parts: Sequence[str | Table] = ()

    def text(self) -> str:
        blocks = [
            part.text()
            if isinstance(part, Table)
            else fill(printable(part), _WIDTH, break_long_words=False, break_on_hyphens=False)
            for part in self.parts
        ]
        return "\n\n".join([printable(self.headline), *blocks])

    def html(self) -> str:
        blocks = [p.html() if isinstance(p, Table) else f"<p>{escape(p)}</p>" for p in self.parts]
        headline = f"<p><strong>{escape(self.headline)}</strong></p>"
        # The classes keep a notebook from reading dollar signs in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{headline}{"".join(blocks)}</div>'


class Result(ABC):
    """Base of every result. Declare subclasses `@dataclass(frozen=True, repr=False, eq=False)`."""

    @abstractmethod
    def summary(self) -> Summary:
        """What `print` and a notebook show."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values that strict JSON can hold."""
        return {name: plain(value) for name, value in vars(self).items()}

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html()
