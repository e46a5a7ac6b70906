"""The fonts of figures: DejaVu Sans, which comes with matplotlib, and installed ones for scripts that it lacks."""

from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

MAIN_FONT = "DejaVu Sans"
# Parts of file names. Any other font that has the character will do after these.
_PREFERRED = (
    "notosanscjk",
    "sourcehansans",
    "msyh",
    "malgun",
    "hiragino",
    "applesdgothic",
    "wqy",
    "notosans",
)
_UNUSABLE = ("emoji", "lastresort")  # bitmaps, and boxes for every character


def fonts_for(text: str) -> list[str]:
    """Return the families that the text needs, in the order in which they are tried."""
    found = {_installed_font_with(character) for character in set(text) if not in_main_font(character)}
    return [MAIN_FONT, *(family for _, family in sorted(filter(None, found))), "sans-serif"]


def in_main_font(character: str) -> bool:
    return ord(character) < 0x100 or ord(character) in _characters(font_manager.findfont(MAIN_FONT))


def can_be_drawn(character: str) -> bool:
    return in_main_font(character) or _installed_font_with(character) is not None


@cache
def _installed_font_with(character: str) -> tuple[int, str] | None:
    for rank, path in enumerate(_installed()):
        if ord(character) in _characters(path):
            return rank, _family(path)
    return None


@cache
def _installed() -> list[str]:
    """Search anew, as matplotlib's own list misses any font that was installed after its first run."""

    def rank(path: str) -> tuple[int, bool, str]:
        name = Path(path).name.casefold()
        place = next((place for place, part in enumerate(_PREFERRED) if part in name), len(_PREFERRED))
        return place, "regular" not in name, name

    paths = font_manager.findSystemFonts()
    return sorted(
        (path for path in paths if not any(part in path.casefold() for part in _UNUSABLE)), key=rank
    )


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())


@cache
def _family(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name
