"""What all figures share: colours, users' text, new axes and saving."""

import re
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, cast

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from bayescut.core.output import whole_file
from bayescut.core.state import is_off_screen, settings_lock
from bayescut.core.summary import printable
from bayescut.core.types import FilePath
from bayescut.display.plots.layout import Fitting
from bayescut.display.plots.text import add_fonts

FORMATS = (".png", ".svg", ".pdf")
_DPI = 300  # what journals ask for. A PNG records it, and so opens at the size it was drawn
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY = "#222222", "#888888"
_RED, _CYAN, _VIOLET, _BROWN, _LIME = "#C41212", "#4DE8F0", "#4B1FD1", "#6B4A00", "#6FDC1E"
_BLACK, _MAGENTA = "#262626", "#E619E6"
# For lines, colours that show on white. For classes, ones that stay apart as tints too.
LINE_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, _VIOLET, _BROWN, _MAGENTA, _BLACK)
_CLASS_COLOURS = (
    *(BLUE, ORANGE, GREEN, PURPLE, YELLOW, _RED, _CYAN, _VIOLET, _BROWN, _LIME, _BLACK, _MAGENTA),
    *("#FF6E3A", "#004D40", "#B8B8FF", "#7A0045"),
)
DASHES = ("-", "--", "-.", ":")  # line styles that stay apart in greyscale
UNIT = (-0.02, 1.02)  # the limits of an axis of proportions
_NAMED = {
    **{"blue": BLUE, "orange": ORANGE, "green": GREEN, "pink": PURPLE, "yellow": YELLOW},
    **{"red": _RED, "cyan": _CYAN, "purple": _VIOLET, "violet": _VIOLET, "brown": _BROWN},
    **{"lime": _LIME, "black": _BLACK, "magenta": _MAGENTA, "grey": GREY, "gray": GREY},
    "amber": ORANGE,
}


def class_colours(labels: Sequence[object]) -> list[str]:
    """A colour for each class. One that is named after a colour gets that colour.

    >>> class_colours(["green", "other", "Blue team"]) == [GREEN, ORANGE, BLUE]
    True
    """
    named: dict[int, str] = {}
    for index, label in enumerate(labels):
        words = re.findall(r"[a-z]+", str(label).lower())
        if own := [_NAMED[w] for w in words if w in _NAMED and _NAMED[w] not in named.values()]:
            named[index] = own[0]
    others = cycle(colour for colour in _CLASS_COLOURS if colour not in named.values())
    return [named.get(index) or next(others) for index in range(len(labels))]


def literal(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return printable(text).replace("$", r"\$")


class Sheet(Figure):
    """A figure that can write in any script that an installed font has, however it is saved."""

    def draw(self, renderer: RendererBase) -> None:
        add_fonts(self)
        super().draw(renderer)

    def save(self, path: FilePath) -> None:
        """Write a PNG, SVG or PDF file, just as the command line does."""
        save(self, path)

    def _repr_html_(self) -> Any:
        # A notebook is showing this as a cell's value, and would show it again as the cell ends.
        if self.canvas.manager and "inline" in mpl.get_backend():
            from matplotlib import pyplot

            pyplot.close(self)
        return super()._repr_html_()


def sheet(size: tuple[float, float]) -> Sheet:
    """A new figure. It is pyplot's, so that notebooks and `plt.show` find it, unless off screen."""
    if is_off_screen.get():
        return Sheet(figsize=size, layout=Fitting(size))
    from matplotlib import pyplot

    with settings_lock:  # two threads could otherwise be given the same figure
        return cast(Sheet, pyplot.figure(figsize=size, layout=Fitting(size), FigureClass=Sheet))


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """The caller's axes, or those of a new figure."""
    if ax is None:
        ax = sheet(size).add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def forest_axes(ax: Axes | None, rows: int) -> Axes:
    """Axes for so many named rows, each with an estimate and its interval."""
    return axes(ax, (7.2, 1.5 + 0.34 * max(rows, 3)))


def set_roc_axes(ax: Axes) -> None:
    """The frame of a ROC curve, with the diagonal that chance gives."""
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    ax.set(xlim=UNIT, ylim=UNIT, xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity")


def save(figure: Figure, path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Write a PNG, SVG or PDF file, whole or not at all."""
    add_fonts(figure)
    # Journals ask for TrueType fonts. With a fixed salt and no date, every run writes one file.
    with (
        whole_file(path, FORMATS, inputs) as scratch,
        settings_lock,
        mpl.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "bayescut"}),
    ):
        suffix = scratch.suffix.lower()
        # This packs a PNG in two thirds of the time, to a file that is a fifth larger.
        packing: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if suffix == ".png" else {}
        figure.savefig(scratch, dpi=_DPI, metadata=_UNDATED.get(suffix), **packing)
