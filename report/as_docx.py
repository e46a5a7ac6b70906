"""A report as a Word document."""

import io
from collections.abc import Sequence
from typing import Any

from docx.shared import Inches

from recaudit.report.as_pdf import picture_size
from recaudit.report.column_widths import PAGE_WIDTH, column_widths
from recaudit.report.document import SIGNATURE_LINES, Block, Document
from recaudit.report.rich_text import Line, Run
from recaudit.report.word_styles import element, styled_document

_STYLES = {
    "section": "Heading 1",
    "subsection": "Heading 2",
    "lead": "Lead",
    "aside": "Aside",
    "caption": "Figure Caption",
    "verbatim": "Verbatim",
    "paragraph": "Normal",
}
_OF_LINES = {"heading": "Answer Heading", "label": "Answer Label", "quote": "Answer Quote"}
_LABEL_WIDTH, _FILLING_HEIGHT = 1.5, 3.6  # inches


def as_docx(document: Document) -> bytes:
    writer = _Writer(document)
    for block in [Block("aside", document.byline), *document.blocks]:
        writer.add(block)
    content = io.BytesIO()
    writer.word.save(content)
    return content.getvalue()


def _set_widths(table: Any, inches: list[float], room: float) -> None:
    """Widen the columns as far as there is room, since Word's fonts vary from one computer to the next."""
    table.autofit, stretch = False, min(1.2, room / sum(inches))
    for column, width in zip(table.columns, inches, strict=True):
        column.width = Inches(width * stretch)
    margins = element("tblCellMar")
    margins.extend(element(side, w="50", type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")


class _Writer:
    def __init__(self, document: Document) -> None:
        self.word = word = styled_document()
        # python-docx searches all styles at each use of a name, which would take most of a long report's time.
        self._ids = {style.name: style.style_id for style in word.styles}
        self._sections = [block.text for block in document.blocks if block.kind == "section"]
        self._sections_written, self._starts_page = 0, False
        word.core_properties.title = document.title[:255]
        header, footer = (part.paragraphs[0] for part in (word.sections[0].header, word.sections[0].footer))
        self._styled(header, "Banner").add_run(document.banner)
        self._styled(footer, "Aside").add_run(f"{document.title} · page ")
        footer._p.append(element("fldSimple", instr="PAGE"))
        self._paragraph(document.title, "Title")

    def add(self, block: Block) -> None:
        match block.kind:
            case "bullets":
                for item in block.items:
                    self._paragraph(item, "List Bullet")
            case "picture":
                size = (
                    picture_size(block.png, _FILLING_HEIGHT) if block.fills_page else picture_size(block.png)
                )
                picture = self._paragraph().add_run().add_picture(io.BytesIO(block.png), Inches(size[0]))
                picture._inline.docPr.set(
                    "descr", block.text
                )  # python-docx has no public way to set alt text
            case "table":
                self._table(block)
            case "facts":
                self._facts(block)
            case "sides":
                self._sides(block)
            case "page":
                self._starts_page = True
            case "contents":
                self._contents()
            case "signature":
                self._paragraph(
                    "\n" + "   ".join(f"{label}: {'_' * 20}" for label in SIGNATURE_LINES), "Aside"
                )
            case "section":
                self._section(block.text)
            case _:
                self._paragraph(block.text, _STYLES[block.kind])

    def _styled(self, paragraph: Any, style: str) -> Any:
        paragraph._p.style = self._ids[style]
        return paragraph

    def _paragraph(self, text: str = "", style: str = "Normal") -> Any:
        paragraph = self._styled(self.word.add_paragraph(text), style)
        if self._starts_page:
            paragraph.paragraph_format.page_break_before, self._starts_page = True, False
        return paragraph

    def _section(self, text: str) -> None:
        self._sections_written += 1
        heading, number = self._paragraph(style="Heading 1"), str(self._sections_written)
        heading._p.append(element("bookmarkStart", id=number, name=f"_Toc{number}"))
        heading.add_run(text)
        heading._p.append(element("bookmarkEnd", id=number))

    def _contents(self) -> None:
        """Add Word's own table of contents, filled with links. Word adds the page numbers when it is updated."""
        self._paragraph("Contents", "Lead")
        for number, text in enumerate(self._sections, 1):
            entry = self._paragraph(style="toc 1")
            if number == 1:
                (instruction := element("instrText")).text = r'TOC \o "1-1" \h'
                for part in (element("fldChar", fldCharType="begin"), instruction):
                    entry.add_run()._r.append(part)
                entry.add_run()._r.append(element("fldChar", fldCharType="separate"))
            link = element("hyperlink", anchor=f"_Toc{number}")
            link.append(entry.add_run(text)._r)
            entry._p.append(link)
        entry.add_run()._r.append(element("fldChar", fldCharType="end"))

    def _new_table(self, columns: int, style: str) -> Any:
        table = self.word.add_table(0, columns, style)
        self._paragraph(style="Gap")
        return table

    def _add_head(self, table: Any, heads: Sequence[str], numeric: Sequence[bool] = ()) -> None:
        self._add_row(table, heads, numeric, bold=len(heads))
        table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))  # repeat it on every page

    def _add_row(self, table: Any, texts: Sequence[str], numeric: Sequence[bool], *, bold: int = 0) -> None:
        """Add a row whose first `bold` cells are bold."""
        for place, (cell, text) in enumerate(zip(table.add_row().cells, texts, strict=True)):
            style = "Table Number" if numeric and numeric[place] else "Table Text"
            self._styled(cell.paragraphs[0], style).add_run(text).bold = place < bold

    def _table(self, block: Block) -> None:
        table = self._new_table(len(block.items), "Light List Accent 1")
        _set_widths(table, column_widths(block), PAGE_WIDTH)
        self._add_head(table, block.items, block.numeric)
        for row in block.rows:
            self._add_row(table, row, block.numeric)

    def _facts(self, block: Block) -> None:
        table = self._new_table(2, "Table Grid")
        table.columns[0].width, table.columns[1].width = (
            Inches(_LABEL_WIDTH),
            Inches(PAGE_WIDTH - _LABEL_WIDTH),
        )
        for row in block.rows:
            self._add_row(table, row, (), bold=1)

    def _sides(self, block: Block) -> None:
        table = self._new_table(len(block.items), "Table Grid")
        self._add_head(table, block.items)
        table.autofit = False
        for row in block.sides:
            for cell, passage in zip(table.add_row().cells, row, strict=True):
                blank = cell.paragraphs[0]._p
                for line in passage:
                    self._line(cell, line)
                if passage:
                    blank.getparent().remove(blank)

    def _line(self, cell: Any, line: Line) -> None:
        if line.kind == "table":
            head, *rows = (tuple("".join(run.text for run in runs) for runs in row) for row in line.cells)
            table, room = cell.add_table(0, len(head)), PAGE_WIDTH / 2 - 0.2
            _set_widths(table, column_widths(Block("table", items=head, rows=tuple(rows)), room), room)
            table._tbl.tblPr.style = self._ids["Table Grid"]
            for place, contents in enumerate(line.cells):
                for inner, runs in zip(table.add_row().cells, contents, strict=True):
                    self._runs(self._styled(inner.paragraphs[0], "Table Text"), runs, bold=not place)
            self._styled(cell.paragraphs[-1], "Gap")
            return
        paragraph = self._styled(cell.add_paragraph(), _OF_LINES.get(line.kind, "Answer"))
        if line.depth:
            paragraph.paragraph_format.left_indent = Inches(0.18 * min(line.depth, 5))
            paragraph.paragraph_format.first_line_indent = Inches(-0.14 if line.marker else 0)
        opening = "―――" if line.kind == "rule" else f"{line.marker} " if line.marker else ""
        self._runs(paragraph, (Run(opening), *line.runs) if opening else line.runs)

    def _runs(self, paragraph: Any, runs: Sequence[Run], *, bold: bool = False) -> None:
        for run in runs:
            added = paragraph.add_run(run.text)
            if run.mark:
                added._r.style = self._ids[run.mark.capitalize()]
            settings = {"bold": bold or run.bold, "italic": run.italic, "superscript": run.raised}
            for setting, value in (settings | {"name": run.code and "Consolas"}).items():
                if value:
                    setattr(added.font, setting, value)
