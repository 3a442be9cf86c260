"""A matplotlib figure as markup that can stand in a page beside others."""

import io
import math
import re
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import Collection
from matplotlib.patches import PathPatch

from bayescut.core.state import settings_lock
from bayescut.display.plots import style
from bayescut.display.plots.text import add_fonts

# Text stays text, so that it can be searched and is set in a font that has every script.
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "bayescut", "svg.image_inline": True}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_MOST_CHARACTERS = 1_000_000  # past this, points and regions become an image, to stay mailable
_TAG = re.compile(r"<[^>]*>")  # a user's text has its brackets escaped, and so is never in one
_INDENT = re.compile(r">\n *<")
_ID = re.compile(r'( id="|href="#|url\(#)')
_FONT_SIZE = re.compile(r'<(?:text|tspan) [^>]*?style="[^"]*?font(?:-size)?: [^";]*?([\d.]+)px')
_INCHES_ACROSS = 4.8
_READABLE = 9  # pixels: the least size of a figure's text on a screen


@dataclass(frozen=True)
class Picture:
    """A drawn figure. `name` prefixes its ids and names its download, so is unique in a page.

    Drawn narrower than `least_width` pixels its smallest text could not be read, so it scrolls.
    """

    name: str
    caption: str
    svg: Markup
    least_width: int


def narrow_axes(height: float = 3.9) -> Axes:
    """Axes on a figure so narrow that a phone can show it whole, with text that can be read."""
    return style.axes(None, (_INCHES_ACROSS, height))


def picture(figure: Any, name: str, caption: str) -> Picture:
    """Draw a figure, such as `result.plot().figure`. `name` has letters, digits and hyphens."""
    svg = _svg(figure)
    if len(svg) > _MOST_CHARACTERS:
        for artist in figure.findobj(lambda part: isinstance(part, Collection | PathPatch)):
            artist.set_rasterized(True)
        svg = _svg(figure)
    svg = _TAG.sub(lambda tag: _ID.sub(rf"\1{name}-", tag[0]), svg)
    smallest = min(map(float, _FONT_SIZE.findall(svg)), default=_READABLE)
    least_width = math.ceil(72 * figure.get_figwidth() * _READABLE / smallest)
    return Picture(name, caption, Markup(svg), least_width)


def _lay_out(figure: Any) -> None:
    """Fix the layout for SVG. Left to itself, `savefig` would draw the whole figure twice."""
    if engine := figure.get_layout_engine():
        FigureCanvasSVG(figure)
        figure.set_dpi(72)
        add_fonts(figure)
        engine.execute(figure)
        figure.set_layout_engine(None)


def _svg(figure: Any) -> str:
    drawn = io.StringIO()
    with settings_lock, mpl.rc_context(_SVG), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        _lay_out(figure)
        figure.savefig(drawn, format="svg", dpi=200, metadata=_NO_METADATA)
    svg = drawn.getvalue()
    return _INDENT.sub("><", svg[svg.index("<svg") :])
