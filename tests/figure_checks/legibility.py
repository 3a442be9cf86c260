"""Whether a figure can be read: `assert illegible(figure) == []`."""

import warnings
from itertools import combinations
from unittest import mock

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

SMALLEST = 7  # points: what journals accept


def drawn_text(figure):
    """Each text that drawing the figure puts on the page, with its box in pixels."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = text.get_window_extent(renderer)

    if not isinstance(figure.canvas, FigureCanvasAgg):
        FigureCanvasAgg(figure)
    with mock.patch.object(Text, "draw", record), warnings.catch_warnings():
        warnings.simplefilter("error")  # a layout that collapses only warns
        figure.draw_without_rendering()
    return found


def illegible(figure, names=()):
    """What is wrong with the figure's text. Each of `names` must be there, in full."""
    boxes, faults = drawn_text(figure), []
    for text, box in boxes.items():
        frame = text.get_clip_box() if text.get_clip_on() else None
        for outer in filter(None, [figure.bbox, frame]):
            if not all(outer.padded(0.5).contains(*corner) for corner in (box.p0, box.p1)):
                faults.append(f"clipped: {text.get_text()!r}")
        if text.get_fontsize() < SMALLEST:
            faults.append(f"too small: {text.get_text()!r}")
        for ax in figure.axes:
            if text not in ax.texts and box.padded(-1).overlaps(ax.bbox):
                faults.append(f"over the data: {text.get_text()!r}")
    for (one, box), (other, other_box) in combinations(boxes.items(), 2):
        if box.padded(-0.25).overlaps(other_box.padded(-0.25)):
            faults.append(f"overprinted: {one.get_text()!r} and {other.get_text()!r}")
    written = ["".join(text.get_text().replace(r"\$", "$").split()) for text in boxes]
    for name in names:
        if not any("".join(str(name).split()) in text for text in written):
            faults.append(f"not in full: {name!r}")
    if any(min(ax.bbox.width, ax.bbox.height) < 0.4 * figure.dpi for ax in figure.axes):
        faults.append("no room for the data")
    return faults
