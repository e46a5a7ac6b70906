"""A report as PDF, typeset by Typst from report.typ."""

import json
import re
import shutil
import tempfile
import unicodedata
from dataclasses import asdict
from pathlib import Path

import matplotlib
import typst

from recaudit.charts.files.fonts import can_be_drawn, in_main_font
from recaudit.report.column_widths import PAGE_WIDTH, column_widths
from recaudit.report.document import SIGNATURE_LINES, Document
from recaudit.report.rich_text import MARK_STYLES

_MOST_HEIGHT = 8.2  # inches
_EMOJI_STYLE = re.compile("[\ufe0e\ufe0f]")  # they only choose how the character before is drawn


def picture_size(png: bytes, most_height: float = _MOST_HEIGHT) -> tuple[float, float]:
    """Return the width and height in inches: the full width, unless that is too tall."""
    aspect = int.from_bytes(png[20:24]) / int.from_bytes(png[16:20])  # from the PNG's header
    height = min(PAGE_WIDTH * aspect, most_height)
    return height / aspect, height


def as_pdf(document: Document) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder, blocks = Path(name), []
        for place, block in enumerate(document.blocks):
            blocks.append({key: value for key, value in asdict(block).items() if key != "png"})
            if block.kind == "table":
                blocks[-1]["widths"] = column_widths(block)
            if block.png:
                (folder / f"{place}.png").write_bytes(block.png)
                blocks[-1] |= {"file": f"{place}.png", "height": picture_size(block.png)[1]}
        content = {key: getattr(document, key) for key in ("title", "byline", "banner")}
        content |= {"blocks": blocks, "marks": MARK_STYLES, "signature": SIGNATURE_LINES}
        (folder / "report.json").write_text(
            _drawable(json.dumps(content, ensure_ascii=False)), encoding="utf-8"
        )
        layout = shutil.copy(Path(__file__).with_name("report.typ"), folder)
        fonts = Path(matplotlib.get_data_path()) / "fonts" / "ttf"  # DejaVu, as in the figures
        return typst.compile(str(layout), font_paths=[str(fonts)])


def _drawable(text: str) -> str:
    """Name each emoji, and any other character that no font has, in place of an empty box."""
    text = _EMOJI_STYLE.sub("", text)
    names = {
        ord(character): f"⟨{unicodedata.name(character, f'U+{ord(character):04X}').lower()}⟩"
        for character in set(text)
        if not in_main_font(character)
        and (unicodedata.category(character) == "So" or not can_be_drawn(character))
    }
    return text.translate(names)
