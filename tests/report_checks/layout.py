"""A report in a browser: on paper, and on a phone. Each check takes a Playwright page."""

PAPERS = {"A4": 210, "Letter": 215.9}  # millimetres across
_MARGINS = 32
PHONE = {"width": 390, "height": 844}

_HELPERS = """
const shown = (query, root = document) =>
    [...root.querySelectorAll(query)].filter((one) => one.getClientRects().length);
const rangeOf = (node) => {
    const range = document.createRange();
    range.selectNodeContents(node);
    return range;
};
const box = (one) => one.getBoundingClientRect();
const width = document.documentElement.clientWidth, faults = [];
if (document.documentElement.scrollWidth > width) faults.push("the page is too wide");
"""

_ON_PAPER = """
for (const cell of shown("th, td")) {
    if (!cell.textContent) continue;
    const text = box(rangeOf(cell)), own = box(cell);
    if (own.left < -0.5 || own.right > width + 0.5) faults.push(`off the page: ${cell.innerText}`);
    if (text.left < own.left - 1 || text.right > own.right + 1)
        faults.push(`outside its cell: ${cell.innerText}`);
    for (const found of cell.firstChild.data.matchAll(/(?<!\\S)-?[\\d.,]+%?(?!\\S)/g)) {
        const range = new Range();
        range.setStart(cell.firstChild, found.index);
        range.setEnd(cell.firstChild, found.index + found[0].length);
        if (range.getClientRects().length > 1) faults.push(`a broken number: ${found[0]}`);
    }
}
for (const svg of shown("figure svg"))
    if (box(svg).right > width + 0.5) faults.push(`off the page: ${svg.closest("figure").id}`);
"""

_ON_A_PHONE = """
for (const scroller of shown(".scroll")) {
    const name = scroller.getAttribute("aria-label"), frame = box(scroller);
    const hidden = scroller.scrollWidth - scroller.clientWidth;
    const hint = box(scroller.querySelector(".hint")).width;
    if (hidden > 2 && hint < 150) faults.push(`scrolls without saying so: ${name}`);
    if (hidden <= 0 && hint > 0) faults.push(`says that it scrolls, and does not: ${name}`);
    scroller.scrollLeft = hidden;
    for (const head of shown("tbody th", scroller)) {
        const own = box(head), last = box(head.parentElement.lastElementChild);
        if (own.left < frame.left - 1) faults.push(`a name out of view: ${head.innerText}`);
        if (own.right > last.left + 1) faults.push(`a name hides its row: ${head.innerText}`);
    }
    scroller.scrollLeft = 0;
}
for (const text of shown("svg text")) {
    const {a, b} = text.getScreenCTM();
    const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    if (size < 8.95) faults.push(`text of ${size.toFixed(1)} px: ${text.textContent}`);
}
"""


def _run(page, script):
    return page.evaluate(f"() => {{ {_HELPERS} {script} return faults; }}")


def paper_faults(page):
    """Cells and figures that printing on A4 or Letter would cut, and numbers it would break."""
    page.emulate_media(media="print")
    faults = []
    for paper, millimetres in PAPERS.items():
        page.set_viewport_size({"width": int((millimetres - _MARGINS) / 25.4 * 96), "height": 950})
        faults += [f"{paper}: {fault}" for fault in _run(page, _ON_PAPER)]
    page.emulate_media(media="screen")
    return faults


def phone_faults(page):
    """Rows that lose their name, text too small to read, and scrolling that is not announced."""
    page.set_viewport_size(PHONE)
    page.evaluate("dispatchEvent(new Event('resize'))")  # the sliders redraw before, not after
    return _run(page, _ON_A_PHONE)


def name_faults(page, names):
    """Names that no heading or table has in full, and any text that was shortened."""
    texts = page.locator("header, th, td").all_text_contents()
    faults = [f"not in full: {name}" for name in names if not any(name in own for own in texts)]
    cells = page.locator("h1, th, td, svg text").all_text_contents()
    return faults + [f"shortened: {cell}" for cell in cells if "\N{HORIZONTAL ELLIPSIS}" in cell]
