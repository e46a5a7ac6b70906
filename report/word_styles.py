"""A blank Word document with the report's styles, so that restyling it in Word changes it throughout."""

from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_UNDERLINE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from recaudit.report.rich_text import MARK_STYLES

_GREY = RGBColor(0x56, 0x60, 0x70)
# A paragraph style → its font's settings, and the points after it.
_PARAGRAPHS: dict[str, tuple[dict[str, Any], int]] = {
    "Lead": ({"bold": True}, 6),
    "Aside": ({"size": Pt(9), "color": _GREY}, 6),
    "Figure Caption": ({"size": Pt(8), "color": _GREY}, 6),
    "Verbatim": ({"size": Pt(8.5), "name": "Consolas"}, 6),
    "Banner": ({"bold": True, "color": RGBColor(0x8A, 0x3C, 0x00)}, 0),
    "Table Text": ({"size": Pt(7)}, 1),
    "Table Number": ({"size": Pt(7)}, 1),
    "Answer": ({"size": Pt(8.5)}, 3),
    "Answer Heading": ({"size": Pt(8.5), "bold": True}, 3),
    "Answer Label": ({"size": Pt(7.5), "color": _GREY}, 2),
    "Answer Quote": ({"size": Pt(8.5), "italic": True}, 3),
    "Gap": ({"size": Pt(4)}, 0),
    "toc 1": ({}, 2),
}
_UNDERLINES = {"solid": WD_UNDERLINE.SINGLE, "dashed": WD_UNDERLINE.DASH, "dotted": WD_UNDERLINE.DOTTED}


def element(tag: str, **attributes: str) -> Any:
    """Return an element of the file's XML, for what python-docx has no call for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def styled_document() -> Any:
    word = docx.Document()
    word.core_properties.author = word.core_properties.comments = ""  # python-docx puts its own name there
    page, normal = word.sections[0], word.styles["Normal"]
    page.left_margin = page.right_margin = Inches(0.85)
    page.top_margin = page.bottom_margin = Inches(0.8)
    normal.font.name, normal.font.size = "Calibri", Pt(10)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(6), 1
    word.styles["Title"].font.size, word.styles["Title"].paragraph_format.space_after = Pt(18), Pt(4)
    word.styles["Heading 1"].paragraph_format.space_before = Pt(12)
    for name, (font, after) in _PARAGRAPHS.items():
        style = word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.paragraph_format.space_after = normal, Pt(after)
        for setting, value in font.items():
            setattr(*((style.font.color, "rgb") if setting == "color" else (style.font, setting)), value)
    word.styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    for name, (fill, line) in MARK_STYLES.items():
        style = word.styles.add_style(name.capitalize(), WD_STYLE_TYPE.CHARACTER)
        style.font.underline = _UNDERLINES[line]
        style.element.get_or_add_rPr().append(element("shd", val="clear", fill=fill))
    return word
