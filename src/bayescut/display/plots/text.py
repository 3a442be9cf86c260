"""Text in a figure: the fonts that it needs, its size in points, and its line breaks."""

import re
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

LINE = 1.25  # the height of a line, as a multiple of the font's size
_HINTING = 1.04  # fitting letters to pixels widens a line by up to this factor
_LETTER = re.compile(r"\\\$|.")  # an escaped dollar sign is one letter
# A line may end at a space, but not inside "p = 0.048", "≥ 2" or a short bracket.
_PHRASE = re.compile(r"(?:[<>≤≥] )?(?:\([^()]{,40}\)|[^ ])+(?: = [^ ]+)* *")


@cache
def _advance(path: str, letter: str) -> float:
    """A letter's width as a multiple of the font's size. One that the font lacks is taken as 1."""
    font = font_manager.get_font(path)
    if not font.get_char_index(ord(letter)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100


def width_of(text: str, font: FontProperties) -> float:
    """The width of the longest line. It needs no renderer, so it is known before drawing."""
    path, lines = font_manager.findfont(font), text.replace(r"\$", "$").split("\n")
    widest = max(sum(_advance(path, letter) for letter in line) for line in lines)
    return widest * font.get_size_in_points() * _HINTING


def height_of(text: str, font: FontProperties) -> float:
    return (text.count("\n") + 1) * LINE * font.get_size_in_points() if text else 0


def extent_of(text: Text) -> tuple[float, float]:
    """The width and height of level or upright text."""
    content, font = text.get_text(), text.get_fontproperties()
    width, height = width_of(content, font), height_of(content, font)
    return (height, width) if text.get_rotation() % 180 == 90 else (width, height)


def wrap(text: str, font: FontProperties, room: float) -> str:
    """Break text into lines of at most `room` points. Nothing is left out."""
    if width_of(text, font) <= room:
        return text
    lines: list[str] = []
    for paragraph in text.split("\n"):
        lines.append("")
        for piece in _pieces(_PHRASE.findall(paragraph), font, room):
            if lines[-1] and width_of(lines[-1] + piece.rstrip(), font) > room:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


def _pieces(phrases: list[str], font: FontProperties, room: float) -> list[str]:
    """Split what is too long for a line: at spaces, then after punctuation, then anywhere."""
    for pattern in (r"[^ ]+ *", r"[^-_/.,:]*[-_/.,:]+ *|.+", _LETTER):
        phrases = [
            piece
            for whole in phrases
            for piece in (
                [whole] if width_of(whole.rstrip(), font) <= room else re.findall(pattern, whole)
            )
        ]
    return phrases


def add_fonts(owner: Artist) -> None:
    """Follow each text's font with others, where it lacks some of the letters."""
    for text in owner.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.findfont(text.get_fontproperties())
            if others := _fallbacks(own, text.get_text()):
                text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *others])))
                text.set_fontweight("normal")  # their bold faces may lack the letters


@cache
def _fallbacks(path: str, text: str) -> tuple[str, ...]:
    def lacking(path: str, letters: set[str]) -> set[str]:
        font = font_manager.get_font(path)
        return {letter for letter in letters if not font.get_char_index(ord(letter))}

    missing = lacking(path, set(text) - {"\n"})
    names: list[str] = []
    fonts = font_manager.fontManager.ttflist
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        # The Last Resort font has a box for every letter.
        is_plain = (font.style, font.weight) == ("normal", 400) and "Resort" not in font.name
        if missing and is_plain:
            with suppress(OSError, RuntimeError):  # matplotlib's list outlives a removed font
                if (rest := lacking(font.fname, missing)) != missing:
                    missing, names = rest, [*names, font.name]
    return tuple(names)
